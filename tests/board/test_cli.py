"""`vigilo task`, as a person and a worker type it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.server import VIGILO, run_cli
from vigilo import paths
from vigilo.board.model import BlockKind, Status
from vigilo.cli.task import wording
from vigilo.cli.task.arguments import BLOCK_KINDS, STATUSES
from vigilo.cli.task.times import parse_duration, parse_moment


async def said(*arguments, **options):
    ran = await run_cli("task", *arguments, **options)
    assert ran.status == 0, ran.err
    return ran.out


async def task(*arguments, **options):
    return json.loads(await said(*arguments, "--json", **options))


async def refused(*arguments, status=1, **options):
    ran = await run_cli("task", *arguments, **options)
    assert (ran.status, "Traceback" in ran.err) == (status, False), ran
    return ran.err


def inside(worker, socket=None):
    """With another home, so that the person's token and socket are not to be found."""
    return os.environ | {
        "XDG_STATE_HOME": f"{os.environ['HOME']}/elsewhere",
        "VIGILO_TASK": worker.task,
        "VIGILO_RUN": worker.token,
        "VIGILO_SOCKET": str(socket or paths.cli_socket()),
    }


@pytest.fixture
async def worker(board):
    return await board.worker(await board.add("work", profile="puppet"))


async def test_a_person_takes_a_task_from_start_to_end(board):
    assert "no profile, so it will not start" in await said("add", "first", "--idempotency-key", "k")
    assert "nothing was added" in await said("add", "again", "--idempotency-key", "k")
    second = await task("add", "second", "--priority", "-3", "--max-runtime", "1h30m", "--at", "+2h")
    assert (second["id"], second["priority"], second["max_runtime"], second["runs"]) == ("t2", -3, 5400, [])
    assert "t2 waits for t1." in await said("link", "t2", "t1")
    assert "cycle" in await refused("link", "t1", "--parent", "t2")
    assert "Lacks a capability: no key" in await said("block", "1", "no key", "--kind", "capability")
    assert (await task("unblock", "t1"))["status"] == "ready"
    assert (await task("complete", "t1", "--metadata", '{"n": 1}'))["metadata"] == {"n": 1}
    assert (await task("retry", "t1", "--note", "more tests"))["comments"][0]["text"] == "more tests"
    await said("complete", "t1", "--summary", "all of it")

    assert "t9" in await refused("approve", "t9", "t1")
    assert "start time has not come" in await said("edit", "t2", "--profile", "puppet")
    assert "all of it" in await said("context", "t2")
    cleared = await task("edit", "t2", "--profile", "", "--at", "none", "--max-runtime", "")
    assert [cleared[name] for name in ("profile", "start_at", "max_runtime")] == [None] * 3
    assert "1 ready, 1 done" in await said("stats")
    await said("archive", "t1", "t2")
    assert (await task("list"))["tasks"] == []
    assert len((await task("list", "--archived"))["tasks"]) == 2


async def test_a_body_reads_the_same_however_it_was_saved(board, home):
    saved = home / "body.md"
    saved.write_bytes("\ufeffone\r\ntwō\r\n".encode())
    assert (await task("add", "a", "--body-file", saved))["body"] == "one\ntwō\n"
    assert (await task("add", "b", "--body", "-", stdin="\ufeffone\r\ntwō\r\n"))["body"] == "one\ntwō\n"
    saved.write_bytes(b"\xff\xfe")
    assert "not UTF-8" in await refused("add", "c", "--body-file", saved)
    assert "too long" in await refused("add", "c", "--body-file", "/dev/zero")


async def test_workspaces(board, home, monkeypatch):
    (home / ".git").mkdir()
    monkeypatch.chdir(home)
    assert (await task("add", "a", "--workspace", "worktree"))["workspace"] == f"worktree:{home.resolve()}"
    assert "absolute" in await refused("add", "b", "--workspace", "dir:.")


async def test_a_task_does_not_start_before_its_files_are_there(board, home):
    files = [home / "spec.md", home / "data.csv"]
    for file in files:
        file.write_text(file.name)
    arguments = (
        "add",
        "a",
        "--profile",
        "puppet",
        "--idempotency-key",
        "k",
        *(f"--attach={it}" for it in files),
    )
    added = await task(*arguments)

    prompt = (await board.worker(added["id"])).prompt
    assert ("spec.md" in prompt, "data.csv" in prompt, added["start_at"]) == (True, True, None)
    assert len((await task(*arguments))["attachments"]) == 2
    assert "empty" in await refused("add", "b", "--attach", os.devnull)
    assert await board.add("the next") == "t2"


async def test_what_others_wrote_cannot_drive_the_terminal(board):
    nasty = "a\x1b]0;x\x07\x9b2J\u202eb"
    await board.add(nasty, body=nasty, board=nasty)
    await board.order("comments", "t1", text=nasty)
    await board.order("block", "t1", reason=nasty)
    for arguments in (["list"], ["show", "t1"], ["context", "t1"], ["runs", "t1"], ["stats"]):
        shown = await said(*arguments)
        assert "2J b" in shown
        assert shown.replace("\n", "").isprintable()
    assert "\x9b" not in await said("show", "t1", "--json")


async def test_a_worker_acts_on_its_own_task_and_is_never_the_person(board, worker):
    env = inside(worker)
    assert (await task("comment", "half way", env=env))["comments"][0]["author"] == "worker of t1"
    assert (await task("heartbeat", "still at it", env=env))["runs"][0]["heartbeat_at"]
    assert (await task("add", "part", env=env))["created_by"] == "t1"
    assert (await task("link", "--parent", "t2", env=env))["parents"] == ["t2"]
    assert len((await task("swarm", "goal", "--angle", "x", "--angle", "y", env=env))["tasks"]) == 4
    assert "reason is missing" in await refused("block", "t2", env=env, status=2)
    assert "no task" in (await refused("complete", "t1x", env=env)).lower()
    at_home = os.environ | {"VIGILO_RUN": worker.token}
    assert "Only a person" in await refused("approve", "t2", env=at_home)
    assert "Only a person" in (await run_cli("pair", env=at_home)).err

    blocked = await task("block", "--reason", "which one?", "--kind", "needs input", env=env)
    assert (blocked["status"], blocked["block_kind"]) == ("blocked", "needs_input")
    assert "is over" in await refused("complete", "--summary", "late", env=env)


async def test_the_task_variable_alone_only_names_a_task(board):
    await board.add("mine")
    commented = await task("comment", "hello", env=os.environ | {"VIGILO_TASK": "t1"})
    assert commented["comments"][0]["author"] == "command line"


@asynccontextmanager
async def losing_first_answers(socket):
    """Passes requests on to the server, and hangs up on the first answer to each POST."""
    seen = set()

    async def relay(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"Content-Length: ")[2].partition(b"\r")[0] or 0)
        answers, requests = await asyncio.open_unix_connection(paths.cli_socket())
        requests.write(head[:-2] + b"Connection: close\r\n\r\n" + await reader.readexactly(length))
        answer = await answers.read()
        if head in seen or not head.startswith(b"POST"):
            writer.write(answer)
        seen.add(head)
        requests.close()
        writer.close()

    async with await asyncio.start_unix_server(relay, socket):
        yield seen


async def test_an_order_whose_answer_was_lost_is_carried_out_once(board, worker, home):
    env = inside(worker, home / "lossy.sock")
    (home / "notes.txt").write_text("notes")
    async with losing_first_answers(home / "lossy.sock"):
        assert not (await task("add", "part", env=env))["existing"]
        await said("swarm", "goal", "--workers", 1, env=env)
        await said("comment", "once", env=env)
        await said("attach", home / "notes.txt", env=env)
        await said("cancel", "t2", env=env)
        assert await task("complete", "did it all", env=env) == {"id": "t1", "outcome": "completed"}

    done = await board.task("t1", status="review", summary="did it all")
    assert (len(done["comments"]), len(done["attachments"])) == (1, 1)
    assert len((await task("list", "--archived"))["tasks"]) == 5


async def test_a_lost_answer_is_no_success_if_the_run_was_stopped(board, worker, home):
    await board.order("pause", worker.task)
    async with losing_first_answers(home / "lossy.sock"):
        assert "stopped" in await refused("complete", "did it all", env=inside(worker, home / "lossy.sock"))


async def test_watch_and_a_workers_order_outlast_a_restart(board, worker):
    pipes = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.PIPE)
    watch = await asyncio.create_subprocess_exec(*VIGILO, "task", "watch", "--json", **pipes)
    try:
        assert b"Watching" in await watch.stderr.readline()
        await board.order("comments", worker.task, text="before")
        await board.server.stop(signal.SIGKILL)
        order = asyncio.create_task(task("complete", "--summary", "after", env=inside(worker)))
        assert b"away" in await watch.stderr.readline()
        assert "not running" in await refused("list")
        await board.server.start()
        assert (await order)["status"] == "review"

        kinds = []
        while "complete" not in kinds:
            kinds.append(json.loads(await watch.stdout.readline())["kind"])
        assert (kinds.count("comment"), kinds.count("add")) == (1, 0)
    finally:
        watch.terminate()
        await watch.communicate()


async def test_the_command_works_in_a_workers_own_pane(board, worker, tmux):
    tmux.type(worker.pane, "vigilo task complete --summary typed")
    await board.released(worker.task, status="review", summary="typed")
    assert "completed" in await said("runs", worker.task)
    await said("approve", worker.task)
    assert (await said("gc")).startswith("Removed")
    assert not Path(worker.folder).exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show"], "Name a task"),
        (["comment", "t1", "two", "words"], "in quotes"),
        (["complete", "t1", "--metadata", "[1]"], "JSON object"),
        (["complete", "t1", "--metadata", '{"a": NaN}'], "not JSON"),
        (["add", "a", "--at", "1800"], "not a time"),
        (["add", "a", "--max-runtime", "soon"], "duration"),
        (["block", "t1", "why", "--kind", "stuck"], "needs_input"),
        (["link", "t1"], "--parent"),
        (["edit", "t1"], "what to change"),
    ],
)
async def test_a_wrong_command_line_names_its_fault(arguments, cause):
    assert cause in await refused(*arguments, status=2)


def test_an_unconfirmed_start_says_what_settles_it():
    unconfirmed = {"id": "t4", "block_kind": None, "runs": [{"status": "start_unknown"}]}
    assert "`vigilo task retry t4` or `vigilo task cancel t4`" in wording.situation(unconfirmed)


def test_the_words_that_it_offers_are_the_servers():
    assert (set(BLOCK_KINDS), STATUSES) == (set(get_args(BlockKind)), get_args(Status))


def test_it_loads_neither_the_board_nor_its_libraries():
    script = "import sys, vigilo.cli.commands.task, vigilo.cli.commands.mcp; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"msgspec", "aiohttp", "asyncio", "mcp", "vigilo.board"} & set(loaded)


@pytest.fixture
def new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("90s", "2031-03-08T12:01:30-05:00"),
        ("+2h", "2031-03-08T14:00-05:00"),
        ("in 1 hour 30 min", "2031-03-08T13:30-05:00"),
        ("18:05", "2031-03-08T18:05-05:00"),
        ("9:30", "2031-03-09T09:30-04:00"),  # the clocks go forward that night
        ("2031-07-01 08:00", "2031-07-01T08:00-04:00"),
        ("2031-07-01T08:00Z", "2031-07-01T08:00+00:00"),
        ("2000000000", "2033-05-18T03:33:20+00:00"),
    ],
)
def test_times(new_york, typed, meant):
    now = datetime.fromisoformat("2031-03-08T12:00-05:00").timestamp()
    assert parse_moment(typed, now) == datetime.fromisoformat(meant).timestamp()


@given(st.integers(0, 999), st.integers(0, 999), st.integers(0, 999))
def test_the_parts_of_a_duration_add_up(hours, minutes, seconds):
    assert parse_duration(f"{hours}h{minutes}m{seconds}s") == hours * 3600 + minutes * 60 + seconds


@given(st.text("0123456789:-+TZ.smhd ", max_size=25))
def test_any_text_is_a_time_or_is_refused_in_words(text):
    try:
        assert isinstance(parse_moment(text, 2e9), float)
    except ValueError as error:
        assert "is not a time" in str(error)


async def test_a_long_list_says_what_it_leaves_out_and_json_leaves_out_nothing(board):
    for number in range(102):
        await board.add(f"{number}")
    ran = await run_cli("task", "list")
    assert (len(ran.out.splitlines()), ran.err.partition(":")[0]) == (101, "2 more in ready")
    assert len((await task("list"))["tasks"]) == 102


async def test_a_swarm_says_when_its_key_was_in_use(board):
    swarm = ("swarm", "goal", "--idempotency-key", "k")
    assert ["nothing was added" in await said(*swarm) for _ in range(2)] == [False, True]
