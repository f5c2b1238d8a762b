"""Folders and programs on the machine of a tmux server. Names travel on stdin, so no shell parses them."""

import os
from collections.abc import Iterable
from pathlib import PurePosixPath

from vigilo.errors import VigiloError
from vigilo.tmux.server import NoServer, Tmux

SLOW_LOGIN_SECONDS = 10

_FIND_FOLDER = """
IFS= read -r folder
cd || cd /
case $folder in "~" | "~/"*) folder=$HOME${folder#?} ;; /*) ;; *) folder=./$folder ;; esac
cd "$folder" && pwd
"""
_FIND_PROGRAMS = """
IFS= read -r folder; IFS= read -r first; IFS= read -r login
cd "$folder" 2>/dev/null
[ -n "$login" ] && first=$("${SHELL:-sh}" -l -c 'printenv PATH' </dev/null 2>/dev/null | tail -n 1)
PATH=${first:+$first:}$PATH:$HOME/.local/bin
printf '%s\\n' "$PATH"
while IFS= read -r program; do
  case $program in
    */*) [ -f "$program" ] && [ -x "$program" ] ;;
    *) command -v -- "$program" >/dev/null ;;
  esac && printf '%s\\n' "$program"
done
"""
# For each folder, a line with its checkout and a line with what .git says if it is a file.
_FIND_CHECKOUTS = """
while IFS= read -r folder; do
  while [ -n "$folder" ] && [ ! -e "$folder/.git" ]; do folder=${folder%/*}; done
  link=; [ -f "$folder/.git" ] && IFS= read -r link <"$folder/.git"
  printf '%s\\n%s\\n' "$folder" "$link"
done
"""


async def find_folder(tmux: Tmux, folder: str) -> str:
    """The absolute path of a folder that can be entered. `~` and relative paths start at the home folder."""
    found = [] if "\n" in folder or "\0" in folder else await _ask(tmux, _FIND_FOLDER, [folder])
    if not found:
        where = f" on {tmux.label}" if tmux.box else ""
        raise VigiloError("no_folder", f"There is no folder {folder!r}{where} that can be entered.", 422)
    return "\n".join(found)


async def find_programs(tmux: Tmux, programs: Iterable[str], folder: str = "/") -> tuple[str, set[str]]:
    """The PATH for a new session, and those of `programs` that it finds.

    A service and an ssh command both get a bare PATH. The person's own is the one that they started tmux
    with, or else that of their login shell.
    """
    try:
        setting = (await tmux.run("show-environment", "-g", "PATH")).output.decode(errors="surrogateescape")
        own = setting.partition("=")[2].partition("\n")[0]
    except NoServer:
        own = ""
    lines = await _ask(tmux, _FIND_PROGRAMS, [folder, own, "" if own else "login", *programs])
    folders = lines[0].split(":") if lines else []
    return ":".join(dict.fromkeys(filter(os.path.isabs, folders))), set(lines[1:])


async def find_repos(tmux: Tmux, folders: Iterable[str]) -> dict[str, str | None]:
    """The name of the checkout around each folder. For a linked worktree, that of its main checkout."""
    names: dict[str, str | None] = dict.fromkeys(folders)
    asked = [folder for folder in names if folder.startswith("/") and "\n" not in folder]
    lines = await _ask(tmux, _FIND_CHECKOUTS, asked)
    for folder, checkout, link in zip(asked, lines[::2], lines[1::2], strict=False):
        main, linked, _ = link.removeprefix("gitdir: ").partition("/.git/worktrees/")
        names[folder] = (
            PurePosixPath(os.path.normpath(PurePosixPath(checkout, main if linked else ""))).name or None
        )
    return names


async def _ask(tmux: Tmux, script: str, lines: Iterable[str]) -> list[str]:
    stdin = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
    return (
        (await tmux.shell(script, stdin=stdin, patience=SLOW_LOGIN_SECONDS))
        .output.decode(errors="replace")
        .split("\n")[:-1]
    )
