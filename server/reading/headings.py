"""The "? question" line that prompt libraries share, and whether it is still open."""

import re

from msgspec import Struct

from vigilo.reading.screen import Screen
from vigilo.reading.styles import Look, is_faint
from vigilo.reading.text import wraps

OPENING = re.compile(r" ?\? {1,2}(?=\S)")
SEPARATORS = "›»‣…"
KEY_HINT = r"[(\[](?:Use (?:arrow|shortcuts)|Press <)"
HINTED = re.compile(KEY_HINT)
TALLEST_LIST = 60
TALLEST_HEADING = 8


class Heading(Struct, frozen=True):
    rows: range
    text: str
    looks: list[Look]
    holds_cursor: bool

    @property
    def separator(self) -> int | None:
        """The index of the faint mark between the question and its answer."""
        marks = (x for x, character in enumerate(self.text) if character in SEPARATORS)
        return next((x for x in marks if self.text[x - 1] == " " and is_faint(self.looks[x])), None)

    @property
    def is_open(self) -> bool:
        """Some libraries keep the "?" once it is answered, but none the cursor, the separator or the hint."""
        return self.holds_cursor or self.separator is not None or bool(HINTED.search(self.text))


def last_heading(screen: Screen) -> Heading | None:
    rows = screen.rows
    reach = range(max(screen.end - TALLEST_LIST, 0), screen.end)
    top = next((y for y in reversed(reach) if "?" in rows[y][:2] and OPENING.match(rows[y])), None)
    if top is None:
        return None
    stop = top + 1
    while stop < min(screen.end, top + TALLEST_HEADING) and runs_on(screen, stop):
        stop += 1
    pieces, looks = [], []
    for y in range(top, stop):
        piece = rows[y] + " " * (y + 1 < stop and not screen.is_full(y))
        pieces.append(piece)
        looks += (screen.looks(y) + [Look()] * len(piece))[: len(piece)]
    return Heading(range(top, stop), "".join(pieces), looks, screen.cursor_y in range(top, stop))


def runs_on(screen: Screen, y: int) -> bool:
    """The row continues the one above from the left edge, as the terminal or a library wraps it."""
    row, above = screen.rows[y], screen.rows[y - 1]
    if screen.is_full(y - 1):
        return bool(row) and not row.startswith(("  ", " »", " ❯", "❯", "▸"))
    return row[:1].isalnum() and wraps(above, row, screen.width, 0)
