"""How a terminal ends, and what it holds while it is open."""

import asyncio
import signal
import sys

import psutil
import pytest

from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.terminal.rig import back_to, everything, terminal, terminal_socket

FLOOD = "base64 < /dev/urandom\r"


@pytest.fixture
async def card(tmux, server):
    tmux.session("other")
    tmux.session("work")
    return await server.card("work")


async def test_an_exit_ends_it_without_wiping_the_screen(tmux, server, card):
    async with terminal(server, card) as phone:
        await phone.type("exit\r")
        await phone.hears("ended", reason="gone")
        await eventually(lambda: phone.socket.close_code == 4410)
        assert b"[exited]" not in phone.output and b"\x1b[?1049l" not in phone.output
    await eventually(lambda: "vigilo" not in tmux("list-sessions") + tmux("list-keys"))


async def test_a_dead_pane_is_shown_and_then_ends(tmux, server, card):
    tmux("set", "-w", "-t", "work", "remain-on-exit", "on")
    async with terminal(server, card, cols=80, rows=24) as phone:
        await phone.type("clear; echo; echo; echo last-$((6*7)); sleep 0.2; exit\r")
        await phone.hears("ended", reason="dead")
    async with terminal(server, card, ready=False) as phone:
        await phone.say("paste", text="this would crash tmux 3.3a")
        await phone.hears("ended", reason="dead")
        await phone.sees("last-42")
    assert tmux.value("work", "pane_dead") == "1"


async def test_a_killed_session_does_not_live_on(tmux, server, card):
    shell = int(tmux.value("work", "pane_pid"))
    async with terminal(server, card) as phone:
        tmux("kill-session", "-t", "=work")
        await phone.hears("ended", reason="gone")
    await eventually(lambda: not psutil.pid_exists(shell))


async def test_a_killed_tmux_ends_it(tmux, server, card):
    async with terminal(server, card) as phone:
        tmux.stop()
        await phone.hears("ended", reason="gone")


@pytest.mark.parametrize(
    ("card_id", "hello", "code"),
    [("nope", {}, 4404), (None, {"cols": 10**6}, 4400), (None, {"token": "x"}, 4401)],
)
async def test_a_refused_terminal_touches_nothing(tmux, server, card, card_id, hello, code):
    before = everything(tmux)
    async with terminal(server, {"id": card_id or card["id"]}, ready=False, **hello) as phone:
        await eventually(lambda: phone.socket.close_code == code)
        assert everything(tmux) == before


async def test_a_view_that_reconnects_replaces_its_old_terminal(server, card):
    async with terminal(server, card, view="a") as old, terminal(server, card, view="a", cols=50) as new:
        await old.hears("ended", reason="replaced")
        await new.hears("layout", fitted=True, cols=50)


async def test_unacknowledged_output_stops_and_ctrl_c_still_works(tmux, server, card):
    async with terminal(server, card, acks=True, cols=200, rows=50) as phone:
        await phone.type(FLOOD)
        await eventually(lambda: len(phone.output) > 128 * 1024)
        await asyncio.sleep(1)
        await phone.type("\x03")
        await phone.type("clear; echo $((6*7))-ok\r")
        await tmux.shows("work", "42-ok")
        assert len(phone.output) < 200 * 1024
        await phone.say("ack", bytes=len(phone.output))

        async def caught_up():
            await phone.say("ack", bytes=len(phone.output))
            return b"42-ok" in phone.output

        await eventually(caught_up)


async def test_a_client_that_never_reads_costs_no_memory(tmux, server, card):
    process = psutil.Process(server.process.pid)
    async with terminal_socket(server, card, cols=200, rows=50) as socket:
        await socket.send_bytes(b"echo $((6*7))-ready\r")
        await tmux.shows("work", "42-ready")
        before = process.memory_info().rss
        await socket.send_bytes(b"head -c 30000000 /dev/urandom | base64; touch sent; " + FLOOD.encode())
        await eventually((tmux.folder / "sent").exists, 90)
        assert process.memory_info().rss - before < 6_000_000
        await socket.send_json({"type": "ping"})
        await socket.send_bytes(b"\x03")
        await eventually(lambda: tmux.value("work", "pane_current_command") == "bash")


async def test_a_phone_that_vanishes_is_given_up(tmux, server, card):
    before = everything(tmux)
    # A socket that is never read answers no heartbeat.
    async with terminal_socket(server, card):
        await eventually(lambda: tmux.value("work", "pane_width") == "45")
        await eventually(lambda: "vigilo-terminal" not in tmux("list-sessions"), 60, interval=0.5)
        await back_to(tmux, before)


COUNTING_TASKS = """
import asyncio, pathlib, runpy, signal
signal.signal(signal.SIGUSR1, lambda *_: (pathlib.Path.home() / "tasks").write_text(str(len(asyncio.all_tasks()))))
runpy.run_module("vigilo", run_name="__main__")
"""


@pytest.mark.timeout(400)
async def test_500_terminals_leave_nothing(tmux, home):
    tmux.session("work")
    async with Server(tmux, program=(sys.executable, "-c", COUNTING_TASKS)) as server:
        card, process = await server.card("work"), psutil.Process(server.process.pid)

        async def count_tasks():
            (home / "tasks").write_text("")
            process.send_signal(signal.SIGUSR1)
            return int(await eventually((home / "tasks").read_text))

        async def open_and_close(count):
            for number in range(count):
                # Every other one leaves while its terminal is still being set up.
                async with terminal_socket(server, card) as socket:
                    while number % 2 and not isinstance((await socket.receive()).data, bytes):
                        assert not socket.closed

        before, descriptors, tasks = everything(tmux), process.num_fds(), await count_tasks()
        await asyncio.gather(*(open_and_close(125) for _ in range(4)))
        await back_to(tmux, before)
        # The watcher's own tmux call, with its pipes and tasks, comes and goes.
        await eventually(lambda: process.num_fds() <= descriptors + 3 and len(process.children()) <= 1)
        await eventually(lambda: len(psutil.Process(int(tmux.value("work", "pid"))).children()) == 1)
        assert await count_tasks() <= tasks + 3
