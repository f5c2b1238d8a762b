"""Escape sequences in a capture: removing them, and turning them into styled runs."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from vigilo.reading.memo import LONGEST_ROW, Memo, by_row
from vigilo.reading.model import Colour, Row, Run, Style
from vigilo.width import character_width

# Colours, links, and the shifts into and out of the line-drawing character set.
ESCAPE = re.compile(r"\x1b(?:\[[0-9;:?]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)?")
TOKEN = re.compile(rf"({ESCAPE.pattern}|[\x0e\x0f])")
NARROW = re.compile(r"[\x00-\u02ff\u2500-\u25fc]+")
ONE_COLOUR = re.compile(r"\x1b\[[34]8;(?:5|2;\d+;\d+);\d+m")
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


_character_cells = by_row(character_width)


@by_row
def cells(text: str) -> int:
    """How many columns `text` takes."""
    doubtful = "" if text.isascii() else NARROW.sub("", text)
    return len(text) - len(doubtful) + sum(map(_character_cells, doubtful))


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


def _restyle(change: tuple[Look, str]) -> Look:
    look, token = change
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


_restyled = Memo(_restyle, lambda change: 0 if len(change[1]) > LONGEST_ROW else 350 + 2 * len(change[1]))


def parse_row(row: str, look: Look) -> tuple[Spans, Look]:
    """The row's text in pieces of one look, with tabs as spaces, and the look that the next row inherits."""
    return _parsed[row, look]


def look_after(row: str, look: Look) -> Look:
    """The look that the next row inherits."""
    if len(row) <= LONGEST_ROW:
        return _parsed[row, look][1]
    # Of the colours, only the last of each kind can matter.
    last = min((at for at in (row.rfind("\x1b[38;"), row.rfind("\x1b[48;")) if at >= 0), default=0)
    for token in TOKEN.findall(ONE_COLOUR.sub("", row[:last]) + row[last:]):
        look = _restyled[look, token]
    return look


def _parse(styled: tuple[str, Look]) -> tuple[Spans, Look]:
    row, look = styled
    spans = []
    column = 0
    tabbed = "\t" in row
    for position, piece in enumerate(TOKEN.split(row)):
        if position % 2:
            look = _restyled[look, piece]
        elif piece:
            if tabbed:
                piece = expand_tabs(piece, column)
                column += cells(piece)
            spans.append((piece.translate(LINE_DRAWING) if look.drawing else piece, look))
    return tuple(spans), look


def _styled_size(styled: tuple[str, Look]) -> int:
    row = styled[0]
    pieces = row.count("\x1b") + row.count("\x0e") * 2
    return 0 if len(row) > LONGEST_ROW else 450 + 4 * len(row) + 16 * row.count("\t") + 110 * pieces


_parsed = Memo(_parse, _styled_size)


def expand_tabs(text: str, column: int = 0) -> str:
    *leading, last = text.split("\t")
    pieces = []
    for piece in leading:
        column += cells(piece)
        pieces.append(piece + " " * (8 - column % 8))
        column += 8 - column % 8
    return "".join(pieces) + last


def styled_rows(capture: str, rows: Sequence[int]) -> tuple[Row, ...]:
    """Those rows of a capture as snapshot runs."""
    look = PLAIN
    result = []
    for y, row in enumerate(capture.split("\n")[: max(rows, default=-1) + 1]):
        if y in rows:
            runs, look = _drawn[row, look]
            result.append(runs)
        else:
            look = look_after(row, look)
    return tuple(result)


def _draw(styled: tuple[str, Look]) -> tuple[Row, Look]:
    spans, look = _parsed[styled]
    return _runs(spans), look


_drawn = Memo(_draw, _styled_size)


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
