"""A capture as rows of text, with styles parsed only where somebody asks."""

import re

from vigilo.reading.memo import by_row
from vigilo.reading.model import PaneFacts
from vigilo.reading.styles import (
    INVERSE,
    PLAIN,
    Look,
    cells,
    expand_tabs,
    index_at,
    is_faint,
    look_after,
    parse_row,
    strip_styles,
)

NARROWEST = 40
SIDES = "│┃║▌"
LEFT_SIDES = re.compile(rf"(?: *[{SIDES}](?= |$))+")
RULE = re.compile(r" *[╭╰┌└├╔╚┏┗╹]?[─━═╌┄▔▁▄▀]{4}| *[└╰]$")


@by_row
def _plain(raw: str) -> tuple[str, str]:
    line = strip_styles(raw).rstrip(" \t\r")
    row = expand_tabs(line) if "\t" in line else line
    if "\x0e" in raw:
        row = "".join(text for text, _ in parse_row(raw, PLAIN)[0])
    return line, row.replace("\xa0", " ").replace("\u200b", " ").rstrip()


@by_row
def unframe(row: str) -> str:
    """The row with the sides of any boxes around it blanked, and its columns unchanged."""
    sides = LEFT_SIDES.match(row)
    if not sides:
        return row
    inside = row[sides.end() :]
    for _ in sides[0].split():
        if inside.endswith(("│", "║", "┃")):
            inside = inside[:-1].rstrip()
    return " " * sides.end() + inside if inside else ""


def indent(row: str) -> int:
    return len(row) - len(row.lstrip(" "))


class Screen:
    """`lines` are as tmux has them; `rows` have ordinary spaces only, and are what patterns are tried on."""

    def __init__(self, capture: str, facts: PaneFacts) -> None:
        self.facts = facts
        self._raw = capture.removesuffix("\n").split("\n")
        lines, rows = zip(*map(_plain, self._raw), strict=True)
        self.lines: tuple[str, ...] = lines
        self.rows: list[str] = list(rows)
        self.end = len(rows)
        while self.end and not rows[self.end - 1]:
            self.end -= 1
        ruled = facts.width or any(map(RULE.match, rows))
        self.width = facts.width or max(NARROWEST, *map(cells, rows))
        # Without a rule across the screen, its longest row is no proof of its edge.
        self._edge = self.width if ruled else max(self.width + 1, 80)
        self.cursor_y = facts.cursor_y if facts.cursor_y is not None and facts.cursor_y >= 0 else None
        if self.cursor_y is not None and self.cursor_y >= len(rows):
            self.cursor_y = None
        self._inherited = [PLAIN]
        self._looks: dict[int, list[Look]] = {}

    @property
    def cursor_index(self) -> int | None:
        """Where the cursor is in its row's text."""
        if self.cursor_y is None or self.facts.cursor_x is None:
            return None
        return index_at(self.rows[self.cursor_y], min(max(self.facts.cursor_x, 0), 10_000))

    def bare(self, y: int) -> str:
        return unframe(self.rows[y])

    def is_full(self, y: int) -> bool:
        """The terminal itself may have wrapped this row."""
        return len(self.rows[y]) * 2 >= self._edge and cells(self.rows[y]) >= self._edge

    def looks(self, y: int) -> list[Look]:
        """The look of each character of a row, trailing blanks included."""
        if y in self._looks:
            return self._looks[y]
        while len(self._inherited) <= y:
            self._inherited.append(look_after(self._raw[len(self._inherited) - 1], self._inherited[-1]))
        looks: list[Look] = []
        spans, last = parse_row(self._raw[y], self._inherited[y])
        for text, look in spans:
            looks += [look] * len(text)
        # tmux trims a drawn caret at the end of a row like any blank, but keeps the style that began it.
        if looks and last.style & ~looks[-1].style & INVERSE:
            looks.append(last)
        self._looks[y] = looks
        return looks

    def look(self, y: int, index: int) -> Look:
        looks = self.looks(y)
        return looks[index] if 0 <= index < len(looks) else PLAIN

    def typed(self, y: int, start: int) -> str:
        """A field's text from `start` on, or nothing if it ends faint, as a placeholder does."""
        row = self.bare(y)
        return "" if is_faint(self.look(y, len(row) - 1)) else row[start:].strip()

    def drop_furniture(self, scrollbar: str, panel: str) -> None:
        if scrollbar:
            self._drop_scrollbar(scrollbar)
        if panel:
            self._drop_sidebar(panel)

    def _drop_scrollbar(self, glyphs: str) -> None:
        ends = tuple(glyphs)
        self.rows = [
            row[:-1].rstrip() if row.endswith(ends) and self.is_full(y) else row
            for y, row in enumerate(self.rows)
        ]

    def _drop_sidebar(self, side: str) -> None:
        """Cut every row where the lowest panel's background ends, if there is room for a sidebar beyond."""
        y = next((y for y in reversed(range(self.end)) if self.rows[y].lstrip().startswith(side)), None)
        if y is None or self.width < 100:
            return
        looks = self.looks(y)
        start = indent(self.rows[y]) + 1
        shade = self.look(y, start).background
        edge = next((x for x in range(start, len(looks)) if looks[x].background != shade), self.width)
        if self.width // 2 < edge < self.width - 30 and start < 8:
            self.rows = [row[: index_at(row, edge)].rstrip() for row in self.rows]
            self.width = edge
