"""The git repository that a folder belongs to."""

import os
from pathlib import Path


def repo_name(folder: str) -> str | None:
    """The name of the checkout around `folder`. For a linked worktree, that of its main checkout."""
    start = Path(folder)
    if not start.is_absolute():
        return None
    for parent in (start, *start.parents):
        marker = parent / ".git"
        if os.path.isdir(marker):  # noqa: PTH112 (Path.is_dir raises on a folder that we may not enter)
            return parent.name or None
        try:
            with marker.open(errors="replace") as file:
                main, linked, _ = file.readline(4096).removeprefix("gitdir: ").partition("/.git/worktrees/")
        except OSError:
            continue
        return (parent / main).resolve().name if linked else parent.name
    return None
