"""Undoing a program's wrapping, and naming what is left."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import pairwise

from vigilo.reading.styles import cells

# No program wraps a line this short, so a break within it is the author's at any width.
NEVER_WRAPPED = 24
# Boxes and padding take at most this many columns on the right.
MARGIN = 6


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def first_word(row: str) -> str:
    return row.lstrip(" ").partition(" ")[0]


def wraps(row: str, following: str, width: int, margin: int = MARGIN) -> bool:
    """The next row's first word would not have fitted on this one."""
    return cells(row) + 1 + cells(first_word(following)) > width - margin


def glue(row: str, following: str, width: int, breaks_after: str = "") -> str:
    """What stood between two wrapped rows: a space, or nothing where a word was split."""
    if not row or not wraps(row, following, width):
        return " "
    tail, head = row.rpartition(" ")[2], first_word(following)
    if row[-1] in breaks_after and len(tail.strip(breaks_after)) > 0:
        return ""
    at_edge = cells(row) >= width - MARGIN
    if at_edge and cells(row[-1]) == 2:
        return ""
    room = cells(row) - (len(following) - len(following.lstrip(" ")))
    return "" if at_edge and cells(tail + head) > room else " "


def unwrap(rows: Sequence[str], width: int, breaks_after: str = "") -> str:
    """One paragraph's rows as a single line."""
    pieces = [rows[0].strip()] if rows else []
    for row, following in pairwise(rows):
        pieces += glue(row, following, width, breaks_after), following.strip()
    return "".join(pieces)


def canonical(rows: Iterable[str], width: int, breaks_after: str = "") -> str:
    """The same text whatever the width that it was wrapped to, keeping the spaces inside each row."""
    pieces: list[str] = []
    previous, length = "", 0
    for row in filter(None, rows):
        text = row.strip()
        if length + 1 + len(first_word(text)) <= NEVER_WRAPPED and cells(previous) < width - MARGIN:
            joint, length = "\n", 0
        else:
            joint = glue(previous, row, width, breaks_after)
        pieces += joint, text
        previous, length = row, length + len(joint.strip("\n")) + cells(text)
    return "".join(pieces)
