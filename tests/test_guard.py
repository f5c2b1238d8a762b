"""The conditional send and its escaping, against a real tmux."""

import asyncio
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.harness.waiting import eventually
from vigilo.tmux import guard
from vigilo.tmux.capture import capture_panes
from vigilo.tmux.escape import literal, quoted
from vigilo.tmux.records import FRAME_FORMAT, RecordParser
from vigilo.tmux.server import Tmux

PIECES = [
    *"#,{}[]()\\'\";:$~%^.*+?|-= aé日",
    "##",
    "#[",
    "#{pane_id}",
    "#(touch pwned)",
    "e\u0301",
    "\xa0",
    "%s",
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
on_one_server = settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
RECORDER = """
import os, sys, tty
tty.setraw(0)
os.write(1, sys.argv[2].encode() + b"ready")
with open(sys.argv[1], "wb", buffering=0) as log:
    while True:
        log.write(os.read(0, 65536))
"""


class Recorder:
    def __init__(self, tmux, setup=""):
        self.tmux = tmux
        self.server = Tmux(socket=tmux.socket)
        self.log = tmux.folder / "received"
        self.pane = tmux.session("r", sys.executable, "-c", RECORDER, self.log, setup, size=(200, 10))
        self.tty = tmux.value(self.pane, "pane_tty")

    async def draw(self, text):
        await eventually(self.log.exists)
        with open(self.tty, "w", encoding="utf-8") as tty:  # noqa: PTH123
            tty.write(f"\x1b[H\x1b[2K{text}\x1b[5Hdone\x1b[9H")
        await eventually(
            lambda: self.tmux.screen(self.pane).split("\n")[:5:4] == [text.rstrip(" "), "done"], 5, 0
        )
        [raw] = await capture_panes(self.server, [self.pane])
        frame = raw.decode()
        return frame, guard.condition(frame, frame.capture.split("\n"), [0, 4])

    async def received(self):
        """Everything that arrived before this call."""
        self.tmux("send-keys", "-t", self.pane, "-l", "@")
        await eventually(lambda: self.log.read_bytes().endswith(b"@"))
        return self.log.read_bytes()[:-1]


@pytest.fixture
def recorder(tmux):
    return Recorder(tmux)


@on_one_server
@given(row=hostile, other=hostile)
def test_the_guard_holds_for_the_same_row_and_for_no_other(recorder, row, other):
    async def check():
        frame, condition = await recorder.draw(f">{row}")
        assert await guard.send_key(recorder.server, frame, condition, "1")
        await recorder.draw(f">{other}")
        same = row.rstrip(" ") == other.rstrip(" ")
        assert await guard.send_key(recorder.server, frame, condition, "1") == same

    asyncio.run(check())
    assert not list(recorder.tmux.folder.glob("pwned"))


@on_one_server
@given(text=st.lists(st.sampled_from([*PIECES, "\n"]), max_size=8).map("".join))
def test_quoted_text_reaches_tmux_unchanged(recorder, text):
    asyncio.run(recorder.server.script(f"set-buffer -b probe -- {quoted(f'<{text}>')}"))
    assert recorder.tmux("show-buffer", "-b", "probe") == f"<{text}>"


@on_one_server
@given(text=hostile)
def test_a_literal_equals_the_text_that_it_stands_for(recorder, text):
    check = quoted(f"#{{==:#{{@probe}},{literal(text)}}}")
    script = f"set -g -- @probe {quoted(text)}\nif -F {check} 'display -p same' 'display -p differs'"
    assert asyncio.run(recorder.server.script(script)).output == b"same\n"


async def test_a_look_alike_row_is_stale(recorder):
    frame, condition = await recorder.draw("ls # rm x")
    await recorder.draw("ls ; rm x")
    assert not await guard.send_key(recorder.server, frame, condition, "1")
    assert not await guard.send_text(recorder.server, frame, condition, "hello")
    assert await recorder.received() == b""
    assert recorder.tmux("list-buffers") == ""


@pytest.mark.parametrize("row", ["a\tb", "trailing\xa0", "🎉 👩‍💻 ✳︎"])
async def test_unusual_rows_hold(recorder, row):
    await eventually(recorder.log.exists)
    with open(recorder.tty, "w", encoding="utf-8") as tty:  # noqa: PTH123
        tty.write(f"\x1b[2J\x1b[H{row}\r\ndone")
    await recorder.tmux.shows(recorder.pane, "done")
    [raw] = await capture_panes(recorder.server, [recorder.pane])
    frame = raw.decode()
    assert await guard.send_key(
        recorder.server, frame, guard.condition(frame, frame.capture.split("\n"), [0]), "1"
    )


@pytest.mark.parametrize(("setup", "down"), [("", b"\x1b[B"), ("\x1b[?1h", b"\x1bOB")])
async def test_keys_arrive_as_a_terminal_sends_them(tmux, setup, down):
    recorder = Recorder(tmux, setup)
    frame, condition = await recorder.draw("menu")
    for key in ("Down", "Enter", "Escape", "C-c", ";", "-", "é"):
        assert await guard.send_key(recorder.server, frame, condition, key)
    assert await recorder.received() == down + "\r\x1b\x03;-é".encode()


@pytest.mark.parametrize("fate", ["dies", "vanishes", "is muted"])
async def test_nothing_is_pasted_into_a_pane_that_changed_after_the_look(tmux, recorder, fate):
    bystander = tmux.session("bystander", "cat")
    tmux("set", "-g", "remain-on-exit", "on")
    frame, _ = await recorder.draw("menu")
    if fate == "dies":
        tmux("run-shell", f"kill {frame.pane_pid}")
        await eventually(lambda: tmux.value(recorder.pane, "pane_dead") == "1")
    else:
        tmux(*(["kill-pane"] if fate == "vanishes" else ["select-pane", "-d"]), "-t", recorder.pane)

    loosest = guard.condition(frame, [], [])
    assert not await guard.send_key(recorder.server, frame, loosest, "1")
    assert not await guard.send_text(recorder.server, frame, loosest, "hello")
    assert tmux.screen(bystander).strip() == ""
    assert tmux("list-buffers") == ""


async def test_a_vanished_pane_does_not_spoil_its_batch_and_odd_paths_and_locales_survive(tmux, monkeypatch):
    folder = tmux.folder / "tab\tand\nline ō"
    folder.mkdir()
    pane = tmux.session("a", "sh", "-c", "echo vigilō; cat", folder=folder)
    await tmux.shows(pane, "vigil")
    monkeypatch.setenv("LANG", "C")

    [raw] = await capture_panes(Tmux(socket=tmux.socket), ["%999", pane])

    assert raw.decode().capture.startswith("vigilō\n")
    assert raw.decode().path.endswith("line ō")


async def test_records_read_the_same_however_the_output_is_split(recorder):
    await recorder.draw("日本語")
    script = f"capture-pane -p -e ; display -p {quoted(FRAME_FORMAT)}\n"
    output = (await recorder.server.script(script * 3)).output
    whole = list(RecordParser().feed(output))
    assert len(whole) == 3
    for size in (1, 2, 7, 19, 100):
        parser = RecordParser()
        assert [r for at in range(0, len(output), size) for r in parser.feed(output[at : at + size])] == whole
