"""Workers in real panes: how they start, end, fail and are stopped."""

import asyncio
import os
import re
import signal
import time
from pathlib import Path

import psutil
import pytest

from tests.harness.board import running_board
from tests.harness.push import PushService
from tests.harness.waiting import eventually
from vigilo.cli.client import call


def statuses(task):
    return [run["status"] for run in task["runs"]]


def is_alive(worker):
    try:
        return psutil.Process(worker.pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_a_pipeline_hands_its_work_on_once_a_person_approves(board):
    first = await board.add("Write it", body="In Rust.", profile="puppet")
    second = await board.add("Check it", profile="puppet", parents=[first])
    worker = await board.worker(first)
    assert "Write it" in worker.prompt and "In Rust." in worker.prompt
    card = await board.server.card(f"task-{first}")
    assert (await board.task(first))["runs"][0]["card"] == card["id"]

    await worker.order("complete", summary="Written.", metadata={"files": ["a.rs"]})

    assert statuses(await board.released(first, status="review")) == ["completed"]
    assert not is_alive(worker)
    assert (await board.task(second))["status"] == "todo"
    await board.order("approve", first)
    prompt = (await board.worker(second)).prompt
    assert "Written." in prompt and '{"files":["a.rs"]}' in prompt and worker.folder in prompt
    assert [card["name"] for card in await board.server.cards()] == [f"task-{second}"]


async def test_a_worker_whose_shell_has_reset_its_path_is_told_where_vigilo_is(tmux, board):
    worker = await board.worker(task := await board.add("a", profile="puppet"))
    launcher = re.search(r"find `vigilo`, it is (.+)\.", worker.prompt)[1]
    tmux.type(worker.pane, f"PATH=/usr/bin:/bin; {launcher} task complete --summary Done")
    await board.task(task, status="review")


async def test_auto_accept_skips_the_review(board):
    task = await board.add("a", profile="puppet", auto_accept=True)
    answer = await (await board.worker(task)).order("complete", summary="Done.")
    assert answer.json["status"] == "done"


async def test_a_worker_asks_and_is_answered_like_any_session(board):
    task = await board.add("a", profile="asker")
    card = await board.server.question(f"task-{task}", "make")
    assert (await board.server.reply(card, option=1)).json["echo"] == "seen"
    await board.server.card(f"task-{task}", state="wait")
    assert (await board.task(task))["status"] == "running"


@pytest.mark.parametrize("ending", ["exit 0", "exit 3", "kill -9 $$", "tmux kill-pane", "tmux kill-server"])
async def test_an_exit_is_never_done_and_two_in_a_row_trip_the_breaker(tmux, board, ending):
    task = await board.add("a", profile="puppet")
    for attempt in (1, 2):
        tmux.type((await board.worker(task, attempt)).pane, ending)

    blocked = await board.released(task, status="blocked", block_kind="gave_up")

    assert statuses(blocked) == ["crashed", "crashed"]
    assert "Attempt 1: crashed" in board.workers()[1].prompt
    await board.order("unblock", task)
    tmux.type((await board.worker(task, 3)).pane, ending)
    await board.worker(task, 4)


async def test_the_last_words_of_a_worker_that_was_given_up_stay_on_its_card_and_off_the_disk(tmux, board):
    task = await board.add("a", profile="puppet")
    for attempt in (1, 2):
        tmux.type((await board.worker(task, attempt)).pane, "echo out of $((6*7))luck; exit 3")
    card = (await board.released(task, status="blocked"))["runs"][-1]["card"]

    await eventually(lambda: tmux("list-panes", "-a", "-F", "#{pane_id}") == board.workers()[1].pane)
    assert "42luck" in tmux.screen(board.workers()[1].pane)
    assert card in [each["id"] for each in await board.server.cards()]
    assert b"42luck" not in (board.server.state / "board.db").read_bytes()
    await board.order("cancel", task)
    await eventually(lambda: not tmux("list-panes", "-a", check=False))


async def test_an_overrun_is_ended_and_tried_again(board):
    task = await board.add("a", profile="puppet", max_runtime=0.5)
    assert statuses(await board.released(task, block_kind="gave_up")) == ["timed_out", "timed_out"]
    assert not any(map(is_alive, board.workers()))


async def test_a_new_time_limit_applies_to_the_running_attempt(board):
    await board.worker(task := await board.add("a", profile="puppet", max_runtime=3600))
    await board.server.call("PATCH", f"/api/tasks/{task}", {"max_runtime": 0.001})
    await board.task(task, lambda it: statuses(it)[0] == "timed_out")


@pytest.mark.parametrize("server_runs", [False, True])
async def test_a_worker_starts_under_a_tmux_that_destroys_unattached_sessions(tmux, home, board, server_runs):
    (home / ".tmux.conf").write_text("set -g destroy-unattached on")
    if server_runs:
        tmux("set", "-t", tmux.session("desk"), "destroy-unattached", "off")
        tmux("set", "-g", "destroy-unattached", "on")
    worker = await board.worker(await board.add("a", profile="puppet"))
    assert tmux("show", "-gv", "destroy-unattached") == "on"
    assert statuses((await worker.order("complete", summary="Done.")).json) == ["completed"]


async def test_a_start_that_fails_says_why(tmux):
    async with running_board(tmux, '[profiles.gone]\ncommand = ["no-such-agent"]') as board:
        task = await board.released(await board.add("a", profile="gone"), block_kind="gave_up")
    assert statuses(task) == ["start_failed", "start_failed"]
    assert "`no-such-agent` was not found" in task["block_reason"]


@pytest.mark.parametrize(
    ("verb", "status"),
    [("pause", "blocked"), ("cancel", "archived"), ("triage", "triage"), ("complete", "review")],
)
async def test_moving_a_running_task_ends_its_worker_and_refuses_its_orders(board, verb, status):
    task = await board.add("a", profile="puppet")
    worker = await board.worker(task)

    await board.order(verb, task)

    assert (await worker.order("complete", summary="Late.")).json["error"] == "run_over"
    assert statuses(await board.released(task, status=status)) == ["stopped"]
    assert not is_alive(worker)


async def test_a_new_worker_waits_for_one_that_ignores_its_hangup(tmux, board):
    task = await board.add("a", profile="puppet")
    old = await board.worker(task)
    tmux.type(old.pane, "trap '' HUP TERM; echo deaf-$((1+1)); exec sleep 100")
    await tmux.shows(old.pane, "deaf-2")

    retried = (await board.order("retry", task)).json

    assert retried["verdict"]["code"] == "claimed"
    await eventually(lambda: len(board.workers()) == 2, interval=0.005)
    assert not is_alive(old)
    assert (await old.order("comments", text="Still here.")).json["error"] == "run_over"


async def test_ending_the_session_from_the_sheet_pauses_the_task(board):
    task = await board.add("a", profile="puppet")
    await board.worker(task)
    card = await board.server.card(f"task-{task}")
    await board.server.call("POST", f"/api/sessions/{card['id']}/end", {})
    assert statuses(await board.released(task, block_kind="paused")) == ["stopped"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_a_worker_outlives_the_server_and_keeps_its_claim(tmux, board, how):
    living, dying = [await board.add(name, profile="puppet") for name in "ab"]
    worker, other = await board.worker(living), await board.worker(dying)
    tmux("rename-session", "-t", worker.pane, "mine-now")

    await board.server.stop(how)
    tmux("kill-pane", "-t", other.pane)
    await board.server.start()

    await board.worker(dying, 2)
    assert statuses((await worker.order("complete", summary="Done.")).json) == ["completed"]
    assert len(board.workers(living)) == 1


async def test_a_claim_stands_while_tmux_is_frozen(tmux, board):
    task = await board.add("a", profile="puppet")
    await board.worker(task)
    thaw = tmux.freeze()
    try:
        await board.order("comments", task, text="This makes it look.")
        await board.server.card(f"task-{task}", lambda card: card["unreachable"] is not None)
        assert statuses(await board.task(task)) == ["running"]
    finally:
        thaw()


async def test_a_claim_stands_when_tmux_loses_its_socket(tmux, board):
    task = await board.add("a", profile="puppet")
    worker = await board.worker(task)
    server_pid = int(tmux.value(worker.pane, "pid"))
    Path(tmux.socket).unlink()
    try:
        witness = await board.add("b", profile="puppet")
        await board.worker(witness)
        assert statuses(await board.task(task)) == ["running"]
        await board.order("retry", task)
        await board.worker(task, 2)
        assert not is_alive(worker)
    finally:
        if psutil.pid_exists(server_pid):
            os.kill(server_pid, signal.SIGTERM)


async def test_a_pane_that_vigilo_did_not_launch_is_neither_adopted_nor_ended(tmux, board):
    stranger = tmux.session("task-t1")
    tmux("set", "-p", "-t", stranger, "@vigilo_run", "0" * 24)
    task = await board.add("a", profile="puppet")
    worker = await board.worker(task)
    beside = tmux("split-window", "-P", "-F", "#{pane_id}", "-t", worker.pane, "sh")
    tmux.type(beside, 'echo "[$VIGILO_RUN$VIGILO_TASK]"')
    await tmux.shows(beside, "[]")

    await board.order("cancel", task)

    await board.released(task)
    assert set(tmux("list-panes", "-a", "-F", "#{pane_id}").split()) == {stranger, beside}


async def test_text_that_is_code_to_a_shell_or_tmux_reaches_the_worker_as_text(tmux, board):
    text = f"$(touch {tmux.folder}/ran) `id` #(touch {tmux.folder}/ran) #{{pid}} '; kill-server ; \" é 😀 {{prompt}} \\"
    worker = await board.worker(await board.add(text, body=text, profile="puppet"))
    assert worker.prompt.count(text) == 2
    assert not (tmux.folder / "ran").exists()


async def test_a_context_too_long_for_an_argument_is_pointed_to(board):
    worker = await board.worker(await board.add("Long", body="é" * 100_000, profile="puppet"))
    assert "vigilo task context" in worker.prompt
    assert "é" * 100_000 in (await worker.call("GET", f"/api/tasks/{worker.task}/context")).json["text"]


async def test_caps_hold_tasks_back_in_order_of_priority(tmux):
    async with running_board(tmux, "[board]\nmax_per_profile = 1\nstarts_per_hour = 3") as board:
        first = await board.worker(await board.add("first", profile="puppet"))
        low = await board.add("low", profile="puppet")
        high = await board.add("high", profile="puppet", priority=5)
        assert (await board.task(low))["verdict"]["code"] == "profile_cap"
        await board.worker(await board.add("beside", profile="other"))
        assert (await board.task(low))["verdict"]["code"] == "running_cap"

        await first.order("complete", summary="Done.")

        await board.worker(high)
        assert (await board.task(low, status="ready"))["verdict"]["code"] == "hourly_cap"


async def test_a_task_starts_by_itself_at_its_time_and_never_without_a_profile(board):
    unassigned = await board.add("a")
    start_at = time.time() + 1.5
    task = await board.add("b", profile="puppet", start_at=start_at)
    await board.worker(task)
    assert (await board.task(task))["runs"][0]["started_at"] >= start_at
    assert (await board.task(unassigned, runs=[]))["verdict"]["code"] == "no_profile"


async def test_a_full_quota_holds_a_task_until_it_has_room(board):
    async def report(percent, hours_left):
        limits = {"five_hour": {"used_percentage": percent, "resets_at": time.time() + 3600 * hours_left}}
        status = {"session_id": "s", "rate_limits": limits}
        await asyncio.to_thread(call, "POST", "/api/usage/statusline", {"status": status})

    await report(95, 1)
    task = await board.add("a", profile="puppet")
    assert "95% used" in (await board.task(task, runs=[]))["verdict"]["reason"]
    await report(5, 5)
    await board.worker(task)


async def test_review_block_and_giving_up_each_push_once_with_no_content(tmux, board):
    async with PushService() as service:
        phone = await service.subscribe(board.server)
        accepted = await board.add("SECRET", profile="puppet", auto_accept=True)
        await (await board.worker(accepted)).order("complete", summary="SECRET")
        done, blocked, failing = [await board.add("SECRET", profile="puppet") for _ in range(3)]
        await (await board.worker(done)).order("complete", summary="SECRET")
        await phone.next()
        await (await board.worker(blocked)).order("block", reason="SECRET")
        await phone.next()
        for attempt in (1, 2):
            tmux.type((await board.worker(failing, attempt)).pane, "exit 1")
        await phone.next()
        tmux.agent("last", "run: make")
        await phone.next()

    assert [(push.title, push.link.partition("#")[2].partition("=")[0]) for push in phone.pushes] == [
        *((f"Task {task}", "task") for task in (done, blocked, failing)),
        ("last", "card"),
    ]
    assert all(push.badge >= waiting for waiting, push in enumerate(phone.pushes, 1))
    assert not any(b"SECRET" in push.raw for push in phone.pushes)
