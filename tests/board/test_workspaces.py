import shutil
import subprocess
from pathlib import Path

import pytest

from vigilo.board.workspaces import Workspaces
from vigilo.errors import VigiloError


def git(folder, *arguments):
    who = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    return subprocess.check_output(["git", *who, "-C", folder, *arguments], text=True).strip()


@pytest.fixture
def repo(home):
    (folder := home / "my repo; $(x)" / "api").mkdir(parents=True)
    (folder / "app.py").write_text("1\n")
    (folder / ".gitignore").write_text(".env\n")
    git(folder.parent, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Begin")
    return folder


async def test_a_worktree_is_kept_from_one_attempt_to_the_next(board, repo):
    task = await board.add("a", profile="puppet", workspace=f"worktree:{repo}")
    folder = Path((await board.worker(task)).folder)
    assert folder.name == "api" and folder != repo
    (folder / "app.py").write_text("2\n")
    await board.order("retry", task)
    assert (await board.worker(task, 2)).folder == str(folder)
    assert [(each / "app.py").read_text() for each in (repo, folder)] == ["1\n", "2\n"]


async def test_gc_clears_only_what_is_finished_and_needed_no_more(board, repo):
    spaces = ("scratch", "scratch", f"dir:{repo}", f"worktree:{repo}")
    tasks = [await board.add("a", profile="puppet", workspace=each, auto_accept=True) for each in spaces]
    await board.add("Needs the first", parents=[tasks[0]])
    for task in tasks:
        await (await board.worker(task)).order("complete", summary="Done.")
    for task in tasks:
        await board.released(task)
    folders = [Path(board.workers(task)[0].folder) for task in tasks]

    planned = (await board.server.call("POST", "/api/board/gc", {"dry_run": True})).json
    assert all(folder.exists() for folder in folders)
    assert (await board.server.call("POST", "/api/board/gc", {})).json == planned
    assert [folder.exists() for folder in folders] == [True, False, True, False]


@pytest.mark.parametrize(
    "work",
    [
        "echo 2 > app.py",
        "echo 2 > app.py; git add app.py",
        "echo 2 > new.py; git config status.showUntrackedFiles no",
        "echo secret > .env",
        "git update-index --assume-unchanged app.py; echo 2 > app.py",
        "git checkout -q --detach; git -c user.name=a -c user.email=a@b commit -qm Lost --allow-empty",
        "rm ../.git",
    ],
)
async def test_uncommitted_work_is_never_deleted(home, repo, work):
    workspaces = Workspaces(home / "spaces")
    folder = await workspaces.prepare(f"worktree:{repo}", "t1")
    subprocess.run(["sh", "-ec", work], cwd=folder, check=True)
    assert await workspaces.clear(folder.parent, dry_run=False)
    assert (folder / "app.py").exists()


async def test_a_scratch_folder_with_anything_in_it_stays(home):
    workspaces = Workspaces(home / "spaces")
    folder = await workspaces.prepare("scratch", "t1")
    (folder / ".notes").touch()
    assert await workspaces.clear(folder, dry_run=False) == "it holds files"


@pytest.mark.parametrize("by_hand", [False, True])
async def test_committed_work_comes_back_after_its_worktree_was_removed(home, repo, by_hand):
    workspaces = Workspaces(home / "spaces")
    folder = await workspaces.prepare(f"worktree:{repo}", "t1")
    (folder / "app.py").write_text("2\n")
    git(folder, "commit", "-qam", "Work")
    shutil.rmtree(folder.parent) if by_hand else await workspaces.clear(folder.parent, dry_run=False)
    assert not folder.exists()
    assert (await workspaces.prepare(f"worktree:{repo}", "t1") / "app.py").read_text() == "2\n"


async def test_a_checkout_that_was_cut_short_is_made_again(home, repo):
    (repo / ".gitattributes").write_text("app.py filter=fatal\n")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Filter")
    git(repo, "config", "filter.fatal.smudge", "kill -9 0")
    workspaces = Workspaces(home / "spaces")
    with pytest.raises(VigiloError):
        await workspaces.prepare(f"worktree:{repo}", "t1")
    assert list(workspaces.root.glob("*/.git"))
    git(repo, "config", "--unset", "filter.fatal.smudge")

    assert (await workspaces.prepare(f"worktree:{repo}", "t1") / "app.py").read_text() == "1\n"
