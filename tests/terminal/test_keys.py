"""What is typed reaches the card's pane as it was typed, and no other pane."""

import asyncio
from contextlib import suppress

import pytest

from tests.harness.waiting import eventually
from tests.terminal.rig import Recorder, back_to, everything, terminal

MOUSE = "\x1b[?1000h\x1b[?1006h"
BRACKETS = "\x1b[?2004h"


async def alone(tmux, server, setup=""):
    mine = await Recorder(tmux, "mine", setup=setup).ready()
    return mine, await server.card("mine")


async def pair(tmux, server, desk, setup=""):
    """The card's pane on the left, and an active neighbour on the right, seen from a desk."""
    mine, card = await alone(tmux, server, setup)
    await desk("mine")
    return mine, await Recorder(tmux, "other", beside=mine, setup=setup).ready(), card


async def test_every_kind_of_key_arrives(tmux, server):
    mine, card = await alone(tmux, server)
    tmux("bind", "-n", "M-x", "kill-server")
    keys = [
        "a",
        "ō",
        "日本",
        "😀",
        "\r",
        "\t",
        "\x1b[Z",
        "\x7f",
        "\x02",
        "\x03",
        "\x00",
        "\x1b",
        "\x1bx",
        ";",
    ]
    keys += ["\x1b[A", "\x1b[1;5C", "\x1bOP", "\x1b[5~", "\x1b", "\x1b", "z"]
    async with terminal(server, card) as phone:
        for key in keys:
            await phone.type(key)
        await mine.receives("".join(keys))


async def test_keys_sent_before_tmux_is_ready_arrive(tmux, server):
    mine, card = await alone(tmux, server)
    async with terminal(server, card, ready=False) as phone:
        await phone.type("early\r")
        await mine.receives("early\r")


async def test_colours_come_through(tmux, server):
    _, card = await alone(tmux, server, "\x1b[38;2;1;2;3m")
    async with terminal(server, card) as phone:
        await phone.sees("38;2;1;2;3m")


async def test_a_long_burst_arrives_whole(tmux, server):
    mine, card = await alone(tmux, server)
    text = "".join(f"{number}é\x1b[A " for number in range(2000))
    async with terminal(server, card) as phone:
        await phone.type(text)
        await mine.receives(text)


@pytest.mark.parametrize("setup", ["", BRACKETS], ids=["plain", "bracketed"])
async def test_a_paste_is_one_paste_in_its_place(tmux, server, setup):
    mine, card = await alone(tmux, server, setup)
    start, end = ("\x1b[200~", "\x1b[201~") if setup else ("", "")
    async with terminal(server, card) as phone:
        await phone.type("a")
        await phone.say("paste", text="one\r\ntwo\x1b[201~;", enter=True)
        await phone.type("b\x1b[200~thr")
        await phone.type("ee\x1b[201~c")
        await mine.receives(f"a{start}one\rtwo[201~;{end}\rb{start}three{end}c")
        await phone.hears("pasted", ok=True)


async def test_bad_messages_are_named_and_change_nothing(tmux, server):
    mine, card = await alone(tmux, server)
    async with terminal(server, card) as phone:
        await phone.say("resize", cols=0, rows=10)
        assert "cols" in (await phone.hears("error", error="bad_request"))["message"]
        await phone.say("paste", text="x" * (256 * 1024 + 1), enter=True)
        await phone.hears("error", error="too_long")
        await phone.type("still here")
        await mine.receives("still here")


async def test_keys_reach_an_inactive_pane(tmux, server, desk):
    mine, other, card = await pair(tmux, server, desk)
    async with terminal(server, card) as phone:
        await phone.type("hello")
        await mine.receives("hello")
        assert tmux.value(other.pane, "pane_active") == "1"
    assert other.received == ""


async def test_a_click_in_the_neighbour_reaches_nobody(tmux, server, desk):
    tmux.session("options")
    tmux("set", "-g", "mouse", "on")
    mine, other, card = await pair(tmux, server, desk, MOUSE)
    async with terminal(server, card) as phone:
        await phone.type("\x1b[<0;120;5M\x1b[<0;120;5ma\x1b[<0;3;4Mb")
        await mine.receives("a\x1b[<0;3;4Mb")
    assert other.received == ""


async def test_keys_stay_put_through_a_split(tmux, server, desk):
    mine, card = await alone(tmux, server)
    await desk("mine")
    async with terminal(server, card) as phone:
        other = Recorder(tmux, "other", beside=mine)
        await phone.type("after")
        await mine.receives("after")
        assert tmux.value(other.pane, "pane_active") == "1"
    assert (await other.ready()).received == ""


@pytest.mark.parametrize("scope", ["-w", "-p"])
async def test_synchronized_panes_get_no_copy(tmux, server, desk, scope):
    mine, other, card = await pair(tmux, server, desk)
    async with terminal(server, card) as phone:
        for pane in (mine, other):
            tmux("set", scope, "-t", pane.pane, "synchronize-panes", "on")
        await phone.type("one\x1b")
        await phone.say("paste", text="two", enter=True)
        await mine.receives("one\x1btwo\r")
        tmux("send-keys", "-t", mine.pane, "desk")
        await other.receives("desk")
        assert ("synchronize-panes" in tmux("show", "-p", "-t", mine.pane)) == (scope == "-p")


@pytest.mark.parametrize(
    ("command", "reason"), [(("kill-pane", "-t"), "gone"), (("break-pane", "-d", "-s"), "moved")]
)
async def test_a_stream_of_keys_stops_with_its_pane(tmux, server, desk, command, reason):
    mine, other, card = await pair(tmux, server, desk)

    async def stream(phone):
        with suppress(ConnectionError):
            while True:
                for _ in range(20):
                    await phone.type("x")
                await asyncio.sleep(0.001)

    async with terminal(server, card) as phone:
        streaming = asyncio.create_task(stream(phone))
        await eventually(lambda: len(mine.received) > 500)
        await asyncio.to_thread(tmux, *command, mine.pane)
        await phone.hears("ended", reason=reason)
        streaming.cancel()
    tmux("send-keys", "-t", other.pane, "desk")
    await other.receives("desk")
    await eventually(lambda: "vigilo-terminal" not in tmux("list-sessions"))
    assert (mine.pane in tmux("list-panes", "-a", "-F", "#{pane_id}").split()) == (reason == "moved")


async def test_nothing_is_typed_behind_a_zoomed_neighbour(tmux, server, desk):
    mine, other, card = await pair(tmux, server, desk)
    tmux("resize-pane", "-Z", "-t", other.pane)
    before = everything(tmux)
    async with terminal(server, card) as phone:
        await phone.hears("layout", hidden=True)
        await phone.type("blind")
        await phone.say("paste", text="blind")
        await phone.hears("pasted", ok=False)
        assert tmux.value(other.pane, "window_zoomed_flag") == "1"
        await phone.say("fit", on=True)
        await phone.hears("layout", hidden=False, fitted=True)
        await phone.type("seen")
        await mine.receives("seen")
    await back_to(tmux, before)
    assert other.received == ""


async def test_keys_are_recorded_nowhere(tmux, server):
    mine, card = await alone(tmux, server)
    async with terminal(server, card) as phone:
        await phone.type("ǯ")
        await phone.say("paste", text="ǯ")
        await mine.receives("ǯǯ")
        assert "ǯ" not in tmux("show-messages")
    receipts = (server.state / "receipts.jsonl").read_text()
    assert receipts.count('"action":"terminal"') == 1
    assert "ǯ" not in receipts + server.log.read_text()
