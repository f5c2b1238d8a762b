"""Sorting what a terminal sends into keys, mouse reports, its own reports and pastes."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from vigilo.errors import VigiloError
from vigilo.tmux.escape import without_controls
from vigilo.tmux.keytable import ESCAPE, PRIVATE_KEYS

PASTE_LIMIT = 256 * 1024
# tmux has to read a piece and its check together.
PIECE_CHARACTERS = 200

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_WITHOUT_PRIVATE_KEYS = dict.fromkeys(map(ord, PRIVATE_KEYS))
_SEQUENCE = re.compile(
    r"""(?P<mouse> \x1b\[<\d{1,4};(?P<column>\d{1,5});(?P<row>\d{1,5})[Mm] )
    | (?P<other_mouse> \x1b\[M.{0,3} | \x1b\[<[\d;]*[Mm]? )
    | (?P<report> \x1b\[(?:[IO] | [?>][\d;]{0,64}(?:[cn]|\$y) | [\d;]{1,32}t)
        | \x1b[P\]][^\x07\x1b]{1,128}(?:\x07|\x1b\\) )
    | (?P<key> \x1b\x1b?(?:\[[\d;]{0,32}[@-~] | O[@-~]) | \x1b[^\x1b] )
    | (?P<escape> \x1b )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)


class Keys(NamedTuple):
    text: str


class Report(NamedTuple):
    """The terminal's answer to tmux, or news of its focus. No person is behind it."""

    text: str


class Mouse(NamedTuple):
    text: str
    column: int  # from 0, in the window
    row: int


class Pasted(NamedTuple):
    text: str


Input = Keys | Report | Mouse | Pasted


def pastable(text: str) -> str:
    _check_length(text)
    return without_controls(text)


class InputParser:
    """A character or a paste may span frames. A key's escape sequence comes whole, as terminals send it."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        self._paste: str | None = None

    def is_plain_key(self, byte: int) -> bool:
        """Whether a frame of this one byte is just that key, and need not be fed."""
        return byte < 0x80 and byte != 0x1B and self._paste is None

    def feed(self, data: bytes) -> Iterator[Input]:
        text = self._decoder.decode(data)
        while text:
            if self._paste is None:
                typed, started, text = text.partition(_PASTE_START)
                yield from _typed(typed.translate(_WITHOUT_PRIVATE_KEYS))
                self._paste = "" if started else None
            else:
                self._paste, ended, text = (self._paste + text).partition(_PASTE_END)
                _check_length(self._paste)
                if ended:
                    pasted, self._paste = self._paste, None
                    yield Pasted(pasted)


def _typed(text: str) -> Iterator[Input]:
    position = 0
    for found in _SEQUENCE.finditer(text):
        yield from _pieces(text[position : found.start()])
        position = found.end()
        if found["mouse"]:
            yield Mouse(found[0], int(found["column"]) - 1, int(found["row"]) - 1)
        elif found["report"]:
            yield Report(found[0])
        elif not found["other_mouse"]:
            yield Keys(found["key"] or ESCAPE)
    yield from _pieces(text[position:])


def _pieces(text: str) -> Iterator[Keys]:
    for start in range(0, len(text), PIECE_CHARACTERS):
        yield Keys(text[start : start + PIECE_CHARACTERS])


def _check_length(text: str) -> None:
    if len(text.encode()) > PASTE_LIMIT:
        raise VigiloError(
            "too_long", f"A paste can be {PASTE_LIMIT // 1024} KiB at most. Nothing was pasted.", 413
        )
