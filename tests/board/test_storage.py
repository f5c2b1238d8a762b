"""The board's file: when it exists, who owns it, and what happens when it is damaged."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.harness.waiting import eventually
from vigilo.board.database import Database


async def topics(server):
    async with server.socket() as socket:
        return (await socket.receive_json())["topics"]


async def test_there_is_no_file_and_no_tab_until_a_task_is_added(board):
    server = board.server
    assert (await server.call("GET", "/api/tasks")).json["tasks"] == []
    assert (await server.call("GET", "/api/board/stats")).status == 200
    assert (await server.call("POST", "/api/tasks", {"title": "a", "profile": "nope"})).status == 422
    assert not list(server.state.glob("board*")) and "board" not in await topics(server)

    await board.add("a")

    assert (server.state / "board.db").stat().st_mode & 0o777 == 0o600
    assert "board" in await topics(server)


def test_the_server_loads_only_the_boards_types_until_it_is_used():
    script = """
import sys
from vigilo.web.app import route_modules
route_modules()
print(*sorted(name for name in sys.modules if name.startswith("vigilo.board.")))
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["vigilo.board.model", "vigilo.board.requests"]


def change(query):
    def damage(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(query)

    return damage


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda path: path.write_bytes(b""), "damaged_board"),
        (lambda path: path.write_bytes(b"not a database\n" * 99), "damaged_board"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "damaged_board"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096), "damaged_board"),
        (change("DROP TABLE links"), "damaged_board"),
        (change("PRAGMA user_version = 99"), "newer_board"),
    ],
    ids=["empty", "text", "cut short", "a bad page", "a table gone", "newer"],
)
async def test_a_damaged_board_is_refused_and_kept_and_watching_goes_on(tmux, board, damage, code):
    server, path = board.server, board.server.state / "board.db"
    await board.add("a")
    await server.stop()
    damage(path)
    damaged = path.read_bytes()
    tmux.agent("billing", "run: make")
    await server.start()

    for answer in (
        await server.call("GET", "/api/tasks"),
        await server.call("POST", "/api/tasks", {"title": "b"}),
    ):
        assert (answer.status, answer.json["error"]) == (503, code)
    assert (await server.reply(await server.question("billing"), option=1)).status == 200
    assert str(path) in (await topics(server))["problems"][0]
    await server.stop()
    assert path.read_bytes() == damaged


async def test_an_earlier_owner_of_the_database_can_order_nothing(board):
    task = await board.add("a")
    with closing(Database(board.server.state / "board.db")) as newer:
        answer = await board.order("cancel", task)
        with newer.transaction() as connection:
            assert connection.execute("SELECT status FROM tasks").fetchall() == [("ready",)]
    assert (answer.status, answer.json["error"]) == (409, "not_owner")


async def test_a_board_that_cannot_be_written_says_so_and_then_carries_on(board):
    server = board.server
    task = await board.add("a")
    with closing(sqlite3.connect(server.state / "board.db", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        answer = await board.order("cancel", task)
    assert (answer.status, answer.json["error"]) == (507, "storage")
    assert (await board.order("cancel", task)).json["status"] == "archived"
    assert (await topics(server))["problems"] == []


async def test_an_attachment_is_private_and_comes_back_as_it_went(board):
    server, content = board.server, bytes(range(256)) * 1000
    task = await board.add("a")
    answer = await server.call("POST", f"/api/tasks/{task}/attachments?name=../../<b>.html", data=content)
    (attachment,) = answer.json["attachments"]
    (stored,) = (server.state / "attachments").iterdir()
    assert attachment == {
        "id": attachment["id"],
        "name": "<b>.html",
        "path": str(stored),
        "size": len(content),
    }
    assert stored.stat().st_mode & 0o777 == 0o600
    url, headers = (
        f"/api/tasks/{task}/attachments/{attachment['id']}",
        {"Authorization": f"Bearer {server.token}"},
    )
    async with server.http.get(server.url + url, headers=headers) as response:
        assert (response.content_type, await response.read()) == ("application/octet-stream", content)
    assert (await server.call("POST", "/api/tasks/t9/attachments", data=content)).status == 404
    assert list(stored.parent.iterdir()) == [stored]


async def test_a_change_reaches_an_open_sheet_and_whoever_waits_for_events(board):
    server = board.server
    task = await board.add("a")
    last = (await server.call("GET", "/api/board/stats")).json["last_event"]
    assert (await server.call("GET", f"/api/board/events?after={last}")).json["events"] == []
    async with server.socket() as socket:
        before = (await socket.receive_json())["topics"]["board"]
        waiting = asyncio.create_task(server.call("GET", f"/api/board/events?after={last}&wait=30"))
        await board.order("comments", task, text="Hello.")

        async def changed():
            return (await socket.receive_json()).get("topics", {}).get("board", before) != before

        await eventually(changed)
    assert [event["kind"] for event in (await waiting).json["events"]] == ["comment"]


async def test_whoever_waits_for_events_is_answered_when_the_server_stops(board):
    server = board.server
    await board.add("a")
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    head = f"Host: localhost\r\nAuthorization: Bearer {server.token}"
    writer.write(f"GET /api/board/events?after=99&wait=30 HTTP/1.0\r\n{head}\r\n\r\n".encode())
    await writer.drain()
    await board.add("By now the server has read that request")
    await server.stop()
    assert (await reader.read()).endswith(b'{"events":[]}')
    writer.close()
    await writer.wait_closed()


async def test_a_restored_board_neither_doubles_a_worker_nor_reuses_a_workspace(tmux, board):
    server, path = board.server, board.server.state / "board.db"
    task = await board.add("a")
    backup = path.read_bytes()
    await server.call("PATCH", f"/api/tasks/{task}", {"profile": "puppet"})
    forgotten, lost = await board.worker(task), await board.worker(await board.add("b", profile="puppet"))
    await server.stop()
    path.write_bytes(backup)
    await server.start()

    await server.call("PATCH", f"/api/tasks/{task}", {"profile": "puppet"})
    namesake = await board.add("c", profile="puppet")

    assert namesake == lost.task
    assert (await eventually(lambda: board.workers(namesake)[1:]))[0].folder != lost.folder
    assert (await board.task(task, runs=[]))["verdict"]["code"] == "claimed"
    assert task in (await topics(server))["problems"][0]
    tmux("kill-pane", "-t", forgotten.pane)
    await board.task(task, status="running")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"title": ""}, "`title` cannot be empty."),
        ({"title": "a" * 301}, "`title` can have at most 300 characters."),
        ({"priority": 5000}, "`priority` must be at most 1,000."),
        ({"max_runtime": 0}, "`max_runtime` must be more than 0."),
    ],
)
async def test_a_value_past_its_limit_is_refused_in_plain_words(board, fields, message):
    answer = await board.server.call("POST", "/api/swarms", {"task": {"title": "a", **fields}})
    assert (answer.status, answer.json["message"]) == (400, message)
