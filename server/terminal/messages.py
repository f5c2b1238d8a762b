"""The JSON that travels beside a terminal's bytes."""

from typing import Annotated

from msgspec import Meta, Struct

Cols = Annotated[int, Meta(ge=2, le=1000)]
Rows = Annotated[int, Meta(ge=2, le=500)]


class Hello(Struct):
    cols: Cols
    rows: Rows
    fit: bool = False
    acks: bool = False
    view: Annotated[str, Meta(max_length=64)] = ""


class Resize(Struct, tag="resize"):
    cols: Cols
    rows: Rows


class Fit(Struct, tag="fit"):
    on: bool


class Ack(Struct, tag="ack"):
    bytes: Annotated[int, Meta(ge=0)]


class Paste(Struct, tag="paste"):
    text: str
    enter: bool = False


class Scroll(Struct, tag="scroll"):
    lines: Annotated[int, Meta(ge=-200, le=200)]  # negative goes back


class Live(Struct, tag="live"):
    """Leave the history."""


class Ping(Struct, tag="ping"):
    pass


Control = Resize | Fit | Ack | Paste | Scroll | Live | Ping


class Area(Struct, frozen=True):
    left: int
    top: int
    cols: int
    rows: int

    def holds(self, column: int, row: int) -> bool:
        return 0 <= column - self.left < self.cols and 0 <= row - self.top < self.rows


class Layout(Struct, frozen=True, tag="layout"):
    cols: int
    rows: int
    pane: Area
    fitted: bool
    shared: bool
    hidden: bool
    scrolled: bool


class Pong(Struct, tag="pong"):
    pass


class PasteResult(Struct, tag="pasted"):
    ok: bool


class Problem(Struct, tag="error"):
    error: str
    message: str


class Ended(Struct, tag="ended"):
    reason: str
    message: str
