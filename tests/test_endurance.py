import asyncio
import logging
import os
import signal
import socket
import subprocess
import sys

import aiohttp
import psutil
import pytest

from tests.harness.push import PushService
from tests.harness.server import Server, run_cli
from tests.harness.waiting import eventually
from vigilo.logs import WithoutExceptionText
from vigilo.tmux.capture import sweep
from vigilo.tmux.server import Tmux


async def next_question_is_the_only_alert(server, phone, agent):
    await server.reply(await server.card("resting", state="wait"), text="run: make")
    await server.question("resting")
    assert "resting" in (await phone.next()).title
    assert len(phone.pushes) == 1
    assert agent.answers == []


async def test_a_canary_in_a_pane_and_in_replies_reaches_no_file_log_or_push(home, tmux):
    canary = "c4n4ry-7f3a9"
    async with Server(tmux) as server, PushService() as pushes:
        phone = await pushes.subscribe(server)
        tmux.session("a", sys.executable, "-m", "vigilo.demo.agent")
        await server.reply(await server.card("a", state="wait"), text=f"run: echo {canary}")
        card = await server.question("a", canary)
        push = await phone.next()
        await server.call("POST", f"/api/sessions/{card['id']}/history", {"fingerprint": card["fingerprint"]})
        await server.reply(card, text=canary)
        await server.reply(card, option=canary)
        await server.reply(card, option=3, text=canary, headers={"Idempotency-Key": canary})
        await server.reply(card, option=3, text=canary)
        async with server.socket(f"/api/sessions/{card['id']}/terminal", cols=80, rows=24) as terminal:
            while canary.encode() not in (
                data if isinstance(data := (await terminal.receive()).data, bytes) else b""
            ):
                pass
            await terminal.send_bytes(canary.encode())
            await server.card("a", draft=canary)
        assert "option_text" in (await run_cli("receipts", "--json")).out

    assert canary.encode() not in push.raw
    assert [path for path in home.rglob("*") if path.is_file() and canary.encode() in path.read_bytes()] == []


def test_a_logged_fault_says_where_but_not_what():
    secret = "pane " + "text"
    with pytest.raises(ValueError, match=secret) as raised:
        int(secret)
    fault = (raised.type, raised.value, raised.tb)
    for name, message in (
        ("vigilo", "A request failed"),
        ("asyncio", f"Exception in callback f({secret!r})"),
    ):
        logged = WithoutExceptionText().format(
            logging.LogRecord(name, logging.ERROR, "", 0, message, (), fault)
        )
        assert "ValueError" in logged
        assert "int(secret)" in logged
        assert secret not in logged


async def test_a_sheet_that_never_reads_holds_up_nobody_and_leaves_nothing(tmux, server):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait")
    process = psutil.Process(server.process.pid)

    def connections():
        return len(process.net_connections("tcp"))

    before = connections()
    async with aiohttp.ClientSession() as http:
        deaf = await http.ws_connect(f"{server.url}/api/live")
        deaf.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        transport = deaf._response.connection.transport
        await deaf.send_json({"token": server.token})
        transport.pause_reading()
        async with server.socket() as attentive:
            for number in range(150):  # 9 MB, which is more than the kernel buffers for the deaf one
                shortcuts = [f"{number:02000}"] * 30
                await server.call("PUT", "/api/shortcuts", {"shortcuts": shortcuts})
                while (await attentive.receive_json()).get("topics", {}).get("shortcuts") != shortcuts:
                    pass
        assert (await server.reply(card, text="hello")).json["echo"] == "seen"
        transport.abort()
    assert agent.prompts == ["hello"]
    await eventually(lambda: connections() <= before)


async def test_sweeps_leak_no_memory_in_the_tmux_server(tmux):
    busy = [tmux.agent(f"busy-{index}", "keep working").pane for index in range(3)]
    process = psutil.Process(int(tmux("display", "-p", "#{pid}")))
    records, sizes = [], []
    for _ in range(60):
        records.clear()
        await sweep(Tmux(socket=tmux.socket), busy, 4, 25, 0, records.append)
        sizes.append(process.memory_info().rss)
    assert len(records) == 4 * (1 + 25 * 4)
    # tmux 3.2 loses some 35 bytes on any command at all.
    bytes_per_tick = 600 if tmux("-V").startswith("tmux 3.2") else 150
    assert sizes[-1] - sizes[9] < 5000 * bytes_per_tick


async def test_waking_from_sleep_raises_no_alert(tmux, server):
    agent = tmux.agent("resting")
    busy = tmux.agent("busy", "keep streaming")
    await server.card("resting", state="wait")
    await server.card("busy", state="work")
    async with PushService() as pushes:
        phone = await pushes.subscribe(server)
        resume = tmux.freeze()
        os.kill(server.process.pid, signal.SIGSTOP)
        await asyncio.sleep(8)  # longer than any of the watcher's timeouts
        os.kill(server.process.pid, signal.SIGCONT)
        resume()
        await server.card("busy", state="work", unreachable=None)
        await next_question_is_the_only_alert(server, phone, agent)
    assert busy.received == ""


@pytest.mark.skipif(sys.platform != "linux", reason="preloads libfaketime")
@pytest.mark.parametrize("step", ["+3h", "-3h"])
async def test_the_clock_stepping_raises_no_alert_and_hides_no_question(home, tmux, monkeypatch, step):
    (offset := home / "clock").write_text("+0")
    monkeypatch.setenv("LD_PRELOAD", subprocess.getoutput("faketime -f +0 printenv LD_PRELOAD"))
    monkeypatch.setenv("FAKETIME_TIMESTAMP_FILE", str(offset))
    monkeypatch.setenv("FAKETIME_NO_CACHE", "1")
    monkeypatch.setenv("FAKETIME_DONT_FAKE_MONOTONIC", "1")
    agent = tmux.agent("resting")
    tmux.agent("busy", "keep working")
    async with Server(tmux) as server, PushService() as pushes:
        await server.card("busy", state="work")
        await server.card("resting", state="wait")
        phone = await pushes.subscribe(server)
        before = int(tmux("display", "-p", "%s"))
        (home / "stepped").write_text(step)
        (home / "stepped").replace(offset)
        assert abs(int(tmux("display", "-p", "%s")) - before) > 10_000

        assert (await server.card("busy", state="work"))["since"] in range(120)
        await next_question_is_the_only_alert(server, phone, agent)
