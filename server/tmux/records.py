"""The formats in which tmux reports panes, and the parser for what comes back."""

import re
import secrets
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from vigilo.reading.model import PaneFacts

# Pane text, titles and paths can hold anything but this. The `#` is doubled in a format, so the mark as
# printed does not appear in `tmux show-messages` either.
_MARK = f"{secrets.token_hex(4)}#{secrets.token_hex(4)}"
_OPEN, _NEXT, _CLOSE = (f"{_MARK}{sign}".encode() for sign in ("<", "|", ">\n"))
_ACTIVITY = re.compile(rb"^(%\d+) (\d+)$", re.MULTILINE)

# The stamp of the last output, and what can change without any. Each word costs tmux a search for each pane.
_LISTED_WORDS = (
    "window_activity pane_pid pane_width pane_height cursor_x cursor_y "
    "pane_dead pane_dead_status history_size pane_input_off"
)
_PANE_WORDS = f"pane_id pid start_time {_LISTED_WORDS} cursor_flag alternate_on keypad_cursor_flag pane_tty"
_PANE_TEXTS = "pane_current_command pane_title pane_current_path"
_PLACE_WORDS = (
    "pane_id session_id session_created window_id window_index pane_index window_active pane_active"
)


def _fields(words: str, texts: str = "") -> list[str]:
    return [" ".join(f"#{{{name}}}" for name in words.split()), *(f"#{{{name}}}" for name in texts.split())]


def _format(kind: str, *fields: str) -> str:
    mark = _MARK.replace("#", "##")
    return f"{mark}<{f'{mark}|'.join([kind, *fields])}{mark}>"


# `%s` is the server's own clock, which is the one that window_activity uses.
FRAME_FORMAT = _format("frame", "%s", *_fields(_PANE_WORDS, _PANE_TEXTS))
# The texts cost tmux a look into each process, and change along with output, so a listing leaves them out.
PLACE_FORMAT = _format("place", *_fields(_PLACE_WORDS, "session_name"), *_fields(_LISTED_WORDS))
CLIENT_FORMAT = _format("client", *_fields("client_created client_activity"))
LISTED_FORMAT = _format("listed", "%s", *_fields("pid start_time"))
ACTIVITY_FORMAT = "#{pane_id} #{window_activity}"
TICK_FORMAT = _format("tick", "%s")  # follows lines of ACTIVITY_FORMAT


class Frame(Struct, frozen=True):
    """A pane's screen and facts at one instant."""

    capture: str
    facts: PaneFacts
    pane_id: str
    server_pid: int
    pane_pid: int
    history_size: int
    application_cursor: bool
    input_off: bool
    tty: str
    path: str


class RawFrame(NamedTuple):
    """A frame as it arrived. Most are like the one before, and are never decoded."""

    pane_id: str
    capture: bytes
    header: bytes
    second: int

    @property
    def server_id(self) -> str:
        return b" ".join(self.header.split(b" ", 3)[1:3]).decode()

    def is_current(self, listed_header: bytes) -> bool:
        # window_activity counts whole seconds, so it hides more output in the second of the capture.
        words = self.header.split(b" ", 3)[3]
        return words.startswith(listed_header + b" ") and not words.startswith(b"%d " % self.second)

    def looks_like(self, other: "RawFrame") -> bool:
        return (
            self.capture == other.capture and self.header.split(b" ", 4)[4] == other.header.split(b" ", 4)[4]
        )

    def decode(self) -> Frame:
        words, command, title, path = (text.decode(errors="replace") for text in self.header.split(_NEXT))
        value = dict(zip(_PANE_WORDS.split(), words.split(" "), strict=True))
        facts = PaneFacts(
            command=command,
            title=title,
            width=int(value["pane_width"]),
            height=int(value["pane_height"]),
            cursor_x=int(value["cursor_x"]),
            cursor_y=int(value["cursor_y"]),
            cursor_visible=value["cursor_flag"] == "1",
            alternate_screen=value["alternate_on"] == "1",
            pane_dead=value["pane_dead"] == "1",
            pane_dead_status=int(value["pane_dead_status"]) if value["pane_dead_status"] else None,
        )
        return Frame(
            capture=self.capture.decode(errors="replace"),
            facts=facts,
            pane_id=self.pane_id,
            server_pid=int(value["pid"]),
            pane_pid=int(value["pane_pid"]),
            history_size=int(value["history_size"]),
            application_cursor=value["keypad_cursor_flag"] == "1",
            input_off=value["pane_input_off"] == "1",
            tty=value["pane_tty"],
            path=path,
        )


class Place(NamedTuple):
    """Where a pane is shown. A linked window gives its panes several places."""

    pane_id: str
    session_id: str
    session_name: str
    session_created: int
    window_id: str
    position: str  # window.pane, as tmux numbers them
    active: bool  # the pane that its session shows


class Listing(NamedTuple):
    server_id: str
    places: list[Place]
    headers: dict[str, bytes]  # by pane id; for RawFrame.is_current
    typed_ago: int | None  # seconds since a key was pressed at any attached client


class Tick(NamedTuple):
    """The end of one round of captures."""

    second: int  # on the server's clock
    activity: dict[str, int]  # by pane id, the second of its window's last output

    def active(self, seconds: int) -> frozenset[str]:
        """The panes with output in the last `seconds`. A stamp lies ahead once the clock has been set back."""
        return frozenset(
            pane for pane, stamp in self.activity.items() if -1 <= self.second - stamp <= seconds
        )


Record = RawFrame | Listing | Tick


class RecordParser:
    """Takes tmux's output in pieces of any size."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._places: list[Place] = []
        self._headers: dict[str, bytes] = {}
        self._typed: list[int] = []

    def feed(self, data: bytes) -> Iterator[Record]:
        searched = max(0, len(self._buffer) - len(_CLOSE))
        self._buffer += data
        end = self._buffer.rfind(_CLOSE, searched)
        if end < 0:
            return
        complete = bytes(self._buffer[:end])
        del self._buffer[: end + len(_CLOSE)]
        for text in complete.split(_CLOSE):
            capture, _, trailer = text.rpartition(_OPEN)
            kind, _, fields = trailer.partition(_NEXT)
            if (record := self._record(kind, fields, capture)) is not None:
                yield record

    def _record(self, kind: bytes, fields: bytes, capture: bytes) -> Record | None:
        if kind == b"frame":
            second, _, header = fields.partition(_NEXT)
            return RawFrame(header.partition(b" ")[0].decode(), capture, header, int(second))
        if kind == b"place":
            words, name, header = fields.split(_NEXT, 2)
            pane, session, created, window, window_index, pane_index, *active = words.decode().split(" ")
            position = f"{window_index}.{pane_index}"
            session_name = name.decode(errors="replace")
            self._places.append(
                Place(pane, session, session_name, int(created), window, position, "0" not in active)
            )
            self._headers[pane] = header
        elif kind == b"client":
            attached, activity = map(int, fields.split())
            if activity > attached:  # attaching sets it too, and proves nobody's presence
                self._typed.append(activity)
        elif kind == b"listed":
            second, _, server_id = fields.partition(_NEXT)
            typed_ago = min(
                (int(second) - typed for typed in self._typed if typed <= int(second)), default=None
            )
            listing = Listing(server_id.decode(), self._places, self._headers, typed_ago)
            self._places, self._headers, self._typed = [], {}, []
            return listing
        elif kind == b"tick":
            stamps = {pane.decode(): int(stamp) for pane, stamp in _ACTIVITY.findall(capture)}
            return Tick(int(fields), stamps)
        return None
