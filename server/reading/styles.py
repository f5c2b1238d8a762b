"""Escape sequences in a capture: removing them, and turning them into styled runs."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from vigilo.reading.model import Colour, Row, Run, Style

# Colours, links, and the shifts into and out of the line-drawing character set.
ESCAPE = re.compile(r"\x1b(?:\[[0-9;:?]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)?")
TOKEN = re.compile(rf"({ESCAPE.pattern}|[\x0e\x0f])")
LINE_DRAWING = str.maketrans("`afgjklmnqtuvwx~", "◆▒°±┘┐┌└┼─├┤┴┬│·")
BOLD, DIM, UNDERLINE, INVERSE, WIDE = map(
    int, (Style.BOLD, Style.DIM, Style.UNDERLINE, Style.INVERSE, Style.WIDE)
)
SETS = {1: BOLD, 2: DIM, 3: int(Style.ITALIC), 4: UNDERLINE, 7: INVERSE, 9: int(Style.STRIKE), 21: UNDERLINE}
CLEARS = {22: BOLD | DIM, 23: SETS[3], 24: UNDERLINE, 27: INVERSE, 29: SETS[9]}


class Look(NamedTuple):
    foreground: Colour = None
    background: Colour = None
    style: int = 0
    drawing: bool = False


PLAIN = Look()
Spans = tuple[tuple[str, Look], ...]


def strip_styles(text: str) -> str:
    return ESCAPE.sub("", text).replace("\x0e", "").replace("\x0f", "")


@lru_cache(maxsize=4096)
def cells(text: str) -> int:
    """How many columns `text` takes."""
    if text.isascii():
        return len(text)
    return sum(map(_character_cells, text))


@lru_cache(maxsize=4096)
def _character_cells(character: str) -> int:
    # Nothing between these bounds is wide or combining, and wcwidth's tables are slow to import.
    if character < "\u0300" or "\u2500" <= character < "\u25fd":
        return 1
    from wcwidth import wcwidth

    return max(int(wcwidth(character)), 0)


def index_at(text: str, column: int) -> int:
    """The index of the character in `column`, counting on past the end of `text`."""
    if text.isascii():
        return column
    for index, character in enumerate(text):
        width = _character_cells(character)
        if column <= 0 and width:
            return index
        column -= width
    return len(text) + max(column, 0)


def is_red(look: Look) -> bool:
    colour = look.foreground
    if isinstance(colour, str):
        red, green, blue = bytes.fromhex(colour[1:])
    elif colour is not None and 16 <= colour < 232:
        red, green, blue = (51 * ((colour - 16) // place % 6) for place in (36, 6, 1))
    else:
        return colour in (1, 9)
    return red > max(green, blue) + 50 and abs(green - blue) < 60


@lru_cache(maxsize=4096)
def is_faint(look: Look) -> bool:
    """Dim or grey: how programs draw hints, descriptions and ghost text."""
    colour = look.foreground
    if look.style & DIM:
        return True
    if isinstance(colour, str):
        channels = bytes.fromhex(colour[1:])
        return max(channels) - min(channels) < 32 and 70 < max(channels) < 190
    return colour is not None and (colour in (8, 59, 102, 145) or 239 <= colour <= 249)


def _colour(arguments: list[int]) -> Colour:
    if arguments[:1] == [5] and len(arguments) > 1:
        return min(arguments[1], 255)
    if arguments[:1] == [2] and len(arguments) > 3:
        return "#" + bytes(min(channel, 255) for channel in arguments[-3:]).hex()
    return None


@lru_cache(maxsize=4096)
def _restyle(look: Look, token: str) -> Look:
    if token in "\x0e\x0f":
        return look._replace(drawing=token == "\x0e")
    if not (token.startswith("\x1b[") and token.endswith("m")) or "?" in token:
        return look
    foreground, background, style, drawing = look
    groups = ([int(part[:4] or 0) for part in group.split(":")] for group in token[2:-1].split(";"))
    for code, *arguments in groups:
        if code in (38, 48, 58):
            if not arguments:
                arguments = next(groups, [0])[:1]
                arguments += [next(groups, [0])[0] for _ in range(3 if arguments == [2] else 1)]
            foreground = _colour(arguments) if code == 38 else foreground
            background = _colour(arguments) if code == 48 else background
        elif code == 0:
            foreground, background, style = None, None, 0
        elif code == 4 and arguments == [0]:
            style &= ~UNDERLINE
        elif code // 10 in (3, 9):
            foreground = None if code % 10 > 7 else code % 10 + 8 * (code >= 90)
        elif code // 10 in (4, 10):
            background = None if code % 10 > 7 else code % 10 + 8 * (code >= 100)
        else:
            style = (style | SETS.get(code, 0)) & ~CLEARS.get(code, 0)
    return Look(foreground, background, style, drawing)


@lru_cache(maxsize=4096)
def parse_row(row: str, look: Look) -> tuple[Spans, Look]:
    """The row's text in pieces of one look, with tabs as spaces, and the look that the next row inherits."""
    spans = []
    column = 0
    tabbed = "\t" in row
    for position, piece in enumerate(TOKEN.split(row)):
        if position % 2:
            look = _restyle(look, piece)
        elif piece:
            if tabbed:
                piece = expand_tabs(piece, column)
                column += cells(piece)
            spans.append((piece.translate(LINE_DRAWING) if look.drawing else piece, look))
    return tuple(spans), look


def expand_tabs(text: str, column: int = 0) -> str:
    *leading, last = text.split("\t")
    pieces = []
    for piece in leading:
        column += cells(piece)
        pieces.append(piece + " " * (8 - column % 8))
        column += 8 - column % 8
    return "".join(pieces) + last


def styled_rows(capture: str, rows: range) -> tuple[Row, ...]:
    """Those rows of a capture as snapshot runs."""
    look = PLAIN
    result = []
    for y, row in enumerate(capture.split("\n")[: rows.stop]):
        spans, look = parse_row(row, look)
        if y in rows:
            result.append(_runs(spans))
    return tuple(result)


@lru_cache(maxsize=2048)
def _runs(spans: Spans) -> Row:
    pieces: list[tuple[str, tuple[Colour, Colour, int]]] = [
        (part, (look.foreground, look.background, look.style | wide))
        for text, look in spans
        for part, wide in _split_by_width(text)
    ]
    while pieces and pieces[-1][1][1] is None and not pieces[-1][1][2] & (INVERSE | UNDERLINE):
        text, drawn = pieces.pop()
        if text := text.rstrip(" "):
            pieces.append((text, drawn))
            break
    runs: list[Run] = []
    for drawn, group in groupby(pieces, key=lambda piece: piece[1]):
        text = "".join(part for part, _ in group)
        runs.append(text if drawn == (None, None, 0) else (text, drawn[0], drawn[1], drawn[2]))
    return tuple(runs)


def _split_by_width(text: str) -> list[tuple[str, int]]:
    if text.isascii():
        return [(text, 0)]
    wide = 0

    def flag(character: str) -> int:
        nonlocal wide
        if width := _character_cells(character):  # a combining mark stays with its base
            wide = WIDE if width == 2 else 0
        return wide

    return [("".join(part), bit) for bit, part in groupby(text, key=flag)]
