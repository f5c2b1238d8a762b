"""Typing into a pane only if it still shows what was read, checked and sent in one tmux command."""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from vigilo.errors import VigiloError
from vigilo.tmux.escape import literal, quoted, quoted_bytes, row_search
from vigilo.tmux.records import Frame
from vigilo.tmux.server import Tmux, Unreachable

_CURSOR_KEYS = {"Up": "A", "Down": "B", "Right": "C", "Left": "D"}
_KEYS = {
    "Enter": "\r",
    "Escape": "\x1b",
    "Space": " ",
    "Tab": "\t",
    "BTab": "\x1b[Z",
    "BSpace": "\x7f",
    "Home": "\x1b[1~",
    "End": "\x1b[4~",
    "PageUp": "\x1b[5~",
    "PageDown": "\x1b[6~",
}


def key_bytes(key: str, application_cursor: bool) -> bytes:
    """What a terminal sends for a key named as in tmux. Any other string is sent as it is."""
    if key in _CURSOR_KEYS:
        return f"\x1b{'O' if application_cursor else '['}{_CURSOR_KEYS[key]}".encode()
    if len(key) == 3 and key.startswith("C-"):
        return bytes([ord(key[2]) & 0x1F])
    return _KEYS.get(key, key).encode()


def condition(frame: Frame, lines: Sequence[str], rows: Sequence[int]) -> str:
    """A format that is true while the pane is the same live one, and `rows` of `lines` stand where they did.

    With no rows the output may scroll freely, as when a running command is interrupted.
    """
    facts = frame.facts
    expected: dict[str, object] = {
        "#{pid}": frame.server_pid,
        "#{pane_id}": frame.pane_id,  # `if -F` does not fail on a pane that is gone
        "#{pane_pid}": frame.pane_pid,
        "#{pane_dead}": 0,  # a paste into a dead pane crashes tmux 3.3a
        "#{pane_input_off}": 0,
        "#{keypad_cursor_flag}": int(frame.application_cursor),
    }
    if rows:
        expected["#{cursor_x}"] = facts.cursor_x
        expected["#{cursor_y}"] = facts.cursor_y
        expected["#{history_size}"] = frame.history_size
    trimmed = [line.rstrip(" \t") for line in lines]
    for row in rows:
        if trimmed[row]:
            expected[row_search(trimmed[row])] = trimmed.index(trimmed[row]) + 1
    actual = " ".join([*expected, "#{pane_current_command}"])
    wanted = " ".join([*map(str, expected.values()), literal(facts.command or "")])
    return f"#{{==:{actual},{wanted}}}"


async def send_key(tmux: Tmux, frame: Frame, guard: str, key: str) -> bool:
    """Whether the key was sent. It goes as a paste, since `send-keys` obeys copy mode and synchronized panes."""
    buffer = _buffer_name()
    data = quoted_bytes(key_bytes(key, frame.application_cursor))
    send = f"set-buffer -b {buffer} -- {data} ; paste-buffer -d -r -b {buffer} -t {frame.pane_id}"
    return await _send_if(tmux, frame, guard, send, buffer)


async def send_text(tmux: Tmux, frame: Frame, guard: str, text: str) -> bool:
    """Whether the text was pasted. It is loaded from stdin, which keeps it out of tmux's command log."""
    buffer = _buffer_name()
    # In copy mode a paste would lose its brackets, and each line would be submitted.
    send = f"copy-mode -q -t {frame.pane_id} ; paste-buffer -d -p -b {buffer} -t {frame.pane_id}"
    sent = False
    try:
        await tmux.run("load-buffer", "-b", buffer, "-", stdin=text.encode())
        sent = await _send_if(tmux, frame, guard, send, buffer)
    finally:
        if not sent:
            with suppress(VigiloError):
                await tmux.run("delete-buffer", "-b", buffer)
    return sent


async def _send_if(tmux: Tmux, frame: Frame, guard: str, send: str, buffer: str) -> bool:
    branches = f"{{ {send} ; display -p sent }} {{ display -p stale }}"
    finished = await tmux.script(f"if -F -t {frame.pane_id} {quoted(guard)} {branches}")
    if finished.output not in (b"sent\n", b"stale\n"):
        await tmux.run("delete-buffer", "-b", buffer)
        raise Unreachable(f"{tmux.label} did not say whether it typed the reply.")
    return finished.output == b"sent\n"


def _buffer_name() -> str:
    return f"vigilo-{secrets.token_hex(6)}"
