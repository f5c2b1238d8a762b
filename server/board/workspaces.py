"""Where a worker works: a scratch folder, a folder of the person's, or a git worktree."""

import asyncio
import shutil
from pathlib import Path

from vigilo.errors import VigiloError
from vigilo.paths import make_durable, private_folder, write_private
from vigilo.tmux.process import Finished, run_process

# git says nothing while it checks a large repository out.
GIT_SECONDS = 600


def checked_workspace(workspace: str, *, must_exist: bool) -> str:
    if workspace == "scratch":
        return workspace
    kind, _, path = workspace.partition(":")
    if kind not in ("dir", "worktree") or not path.startswith("/") or not path.isprintable():
        message = (
            f"A workspace is scratch, dir:/absolute/folder or worktree:/absolute/repo, not {workspace!r}."
        )
        raise VigiloError("bad_workspace", message, 422)
    folder = Path(path)
    try:
        if must_exist and not folder.is_dir():
            raise VigiloError("bad_workspace", f"There is no folder {path}.", 422)
        if must_exist and kind == "worktree" and not any(map(_is_repository, (folder, *folder.parents))):
            raise VigiloError("bad_workspace", f"{path} is not in a git repository.", 422)
    except OSError as error:
        raise VigiloError("bad_workspace", f"Cannot use {path}: {error.strerror}.", 422) from None
    return f"{kind}:{folder}"


class Workspaces:
    """A task keeps its workspace from one attempt to the next."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = asyncio.Lock()  # so that none is removed while it is prepared

    async def prepare(self, workspace: str, name: str) -> Path:
        kind, _, source = workspace.partition(":")
        if kind == "dir":
            return Path(source)
        async with self.lock:
            if kind == "scratch":
                return private_folder(private_folder(self.root) / name)
            try:
                return await self._worktree(source, name)
            except OSError as error:
                raise VigiloError("storage", f"Cannot use {self.root}: {error.strerror}.", 507) from None

    async def clear(self, folder: Path, *, dry_run: bool) -> str | None:
        """Remove one of ours that holds nothing to lose, or else say why it stays."""
        try:
            if not (folder / ".git").is_file():
                if any(folder.iterdir()):
                    return "it holds files"
                if not dry_run:
                    folder.rmdir()
                return None
            changes = (
                "status",
                "--porcelain",
                "--ignored",
                "--untracked-files=all",
                "--ignore-submodules=none",
            )
            if await _git(folder, *changes):
                return "it holds uncommitted or ignored files"
            # git reports no change in a file that it was told to take as unchanged.
            if any(line[:1] != "H" for line in (await _git(folder, "ls-files", "-v")).splitlines()):
                return "git does not track changes to some of its files"
            if not await _git(folder, "for-each-ref", "--contains", "HEAD", "refs/heads"):
                return "its commits are on no branch"
            if not dry_run:
                await _git(folder, "worktree", "remove", str(folder))
        except OSError as error:
            return str(error.strerror)
        except VigiloError as error:
            return error.message
        return None

    async def _worktree(self, source: str, name: str) -> Path:
        top = Path(await _git(source, "rev-parse", "--show-toplevel"))
        folder, branch = private_folder(self.root) / f"{name}-{top.name}", f"vigilo/{name}"
        unfinished = self.root / f".{name}.unfinished"
        if unfinished.exists():  # a checkout that was cut short, in which no worker has been
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        if not folder.exists():
            write_private(unfinished, b"")
            exists = await _git(source, "for-each-ref", f"refs/heads/{branch}")
            place = (str(folder), branch) if exists else ("-b", branch, str(folder))
            # Forced, because git still lists one that was deleted by hand, and locks one that was cut short.
            await _git(source, "worktree", "add", "--quiet", "--force", "--force", *place)
            unfinished.unlink()
            make_durable(self.root)
        # A workspace that names a folder within the repository starts in the same one.
        within = folder / await _git(source, "rev-parse", "--show-prefix")
        return within if within.is_dir() else folder


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


async def _git(folder: str | Path, *arguments: str) -> str:
    try:
        finished = await run_process(["git", "-C", str(folder), *arguments], patience=GIT_SECONDS)
    except OSError as error:
        finished = Finished(1, b"", error.strerror or "it did not finish")
    if finished.status:
        cause = finished.complaint.rpartition("\n")[2].removeprefix("fatal: ").rstrip(".")
        raise VigiloError("git_failed", f"git {arguments[0]} failed in {folder}: {cause}.", 409)
    return finished.output.decode(errors="surrogateescape").rstrip("\n")
