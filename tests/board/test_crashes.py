"""The server is killed in the middle of things."""

import asyncio
import json
import random
import signal
import sqlite3
import sys
from contextlib import closing, suppress

import aiohttp
import pytest

from tests.harness.board import running_board
from tests.harness.push import PushService
from tests.harness.waiting import eventually

# It holds a lock on its task for as long as it lives, and completes it through any number of restarts.
WORKER = """
import fcntl, os, socket, time
task, token, path = (os.environ[name] for name in ("VIGILO_TASK", "VIGILO_RUN", "VIGILO_SOCKET"))
try:
    fcntl.flock(lock := open(f"{task}.lock", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError:
    open(f"{task}.twice", "w")
time.sleep(int(task[1:]) % 5 / 10)
body = '{"summary": "Done."}'
head = f"Host: localhost\\r\\nAuthorization: Bearer {token}\\r\\nContent-Length: {len(body)}"
while os.path.isdir(os.path.dirname(path)):
    try:
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(path)
            server.sendall(f"POST /api/tasks/{task}/complete HTTP/1.0\\r\\n{head}\\r\\n\\r\\n{body}".encode())
            if server.recv(99):
                break
    except OSError:
        time.sleep(0.1)
"""


async def left_in(board, phase):
    """Kill the server, and leave its one run as a kill at that point of the start would."""
    await board.server.stop(signal.SIGKILL)
    with closing(sqlite3.connect(board.server.state / "board.db")) as database, database:
        database.execute(
            "UPDATE runs SET phase = ?, server_id = NULL, pane_pid = NULL, card = NULL", (phase,)
        )


async def test_an_unconfirmed_start_is_settled_by_its_mark(board):
    await board.worker(task := await board.add("a", profile="puppet"))
    await left_in(board, "starting")
    await board.server.start()

    shown = await board.task(task, lambda it: it["runs"][0]["card"])

    assert [run["status"] for run in shown["runs"]] == ["running"]
    assert "run_start_unknown" in [event["kind"] for event in shown["events"]]


async def test_an_unconfirmed_start_with_no_mark_waits_for_a_person(tmux, board):
    async with PushService() as service:
        phone = await service.subscribe(board.server)
        worker = await board.worker(task := await board.add("a", profile="puppet"))
        await left_in(board, "starting")
        tmux("set", "-pu", "-t", worker.pane, "@vigilo_run")  # a pane of the right name proves nothing
        await board.server.start()
        assert "not confirmed" in (await phone.next()).body
    await board.worker(await board.add("Dispatch goes on", profile="puppet"))
    assert [run["status"] for run in (await board.task(task))["runs"]] == ["start_unknown"]

    await board.order("retry", task)

    await board.worker(task, 2)
    assert tmux.value(worker.pane, "pane_dead") == "0"
    assert (await worker.order("complete", summary="Late.")).json["error"] == "run_over"


async def test_a_run_that_never_reached_its_start_is_tried_again_without_blame(tmux, board):
    worker = await board.worker(task := await board.add("a", profile="puppet"))
    await left_in(board, "preparing")
    tmux("kill-pane", "-t", worker.pane)
    await board.server.start()
    await board.worker(task, 2)
    assert (await board.task(task, failures=0))["runs"][0]["status"] == "interrupted"


async def test_a_pane_that_turns_up_with_the_mark_of_a_released_run_is_ended(tmux, board):
    await board.worker(task := await board.add("a", profile="puppet"))
    mark = tmux.value(board.workers()[0].pane, "@vigilo_run")
    await board.order("retry", task)
    current = await board.worker(task, 2)
    tmux("set", "-p", "-t", tmux.session("late"), "@vigilo_run", mark)
    await current.order("heartbeat")
    await eventually(lambda: tmux("list-panes", "-a", "-F", "#{pane_id}") == current.pane)


@pytest.mark.timeout(600)
async def test_200_tasks_with_the_server_killed_at_random(tmux, home):
    (folder := home / "locks").mkdir()
    command = json.dumps([sys.executable, "-ISc", WORKER])
    caps = "max_running = 6\nmax_per_profile = 6\nstarts_per_hour = 9999"
    chance, acknowledged, kills = random.Random(8), {}, 0
    async with running_board(tmux, f"[board]\n{caps}\n[profiles.quick]\ncommand = {command}") as board:
        server = board.server

        async def be_the_person():
            for number in range(len(acknowledged), 200):
                parents = [acknowledged[number - 1]] if number % 4 == 3 else []
                how = {
                    "profile": "quick",
                    "workspace": f"dir:{folder}",
                    "auto_accept": True,
                    "parents": parents,
                }
                acknowledged[number] = await board.add(f"{number}", idempotency_key=f"{number}", **how)
            while (listing := (await server.call("GET", "/api/tasks")).json)["counts"]["done"] < 200:
                for task in (task for task in listing["tasks"] if task["status"] == "running"):
                    if task["runs"][-1]["status"] == "start_unknown" or chance.random() < 0.02:
                        await board.order("retry", task["id"], revision=task["revision"])
                await asyncio.sleep(0.1)
            return listing["tasks"]

        while True:
            person = asyncio.create_task(be_the_person())
            # The lives grow longer, so that a slow machine gets there too.
            if (await asyncio.wait([person], timeout=chance.uniform(0.02, 0.6 + kills / 40)))[0]:
                break
            await server.stop(signal.SIGKILL)
            kills += 1
            with suppress(aiohttp.ClientError):
                await person
            await server.start()

    tasks = person.result()
    assert {task["id"]: task["title"] for task in tasks} == {id: str(n) for n, id in acknowledged.items()}
    assert all([run["status"] for run in task["runs"]].count("completed") == 1 for task in tasks)
    assert (len(list(folder.glob("*.lock"))), list(folder.glob("*.twice"))) == (200, [])
    assert kills >= 5
    with closing(sqlite3.connect(server.state / "board.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []


async def test_a_push_that_was_kept_back_survives_a_restart_and_one_that_went_is_not_repeated(board):
    server = board.server
    async with PushService() as service:
        phone = await service.subscribe(server)
        told, owed, last = [await board.add(name, profile="puppet") for name in "abc"]
        await (await board.worker(told)).order("complete", summary="Done.")
        await phone.next()
        await server.call("POST", "/api/push/snooze", {"minutes": 60})
        await (await board.worker(owed)).order("complete", summary="Done.")
        worker = await board.worker(last)
        await server.stop()
        await server.start()

        await server.call("POST", "/api/push/snooze", {"minutes": 0})

        await phone.next()
        await worker.order("complete", summary="Done.")
        await phone.next()
    assert [push.title for push in phone.pushes] == [f"Task {task}" for task in (told, owed, last)]
