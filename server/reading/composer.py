"""An agent's input box: where it is, whether it is live, and what it holds."""

import re

from msgspec import Struct

from vigilo.reading.model import Entry
from vigilo.reading.patterns import Agent, InputBox
from vigilo.reading.screen import RULE, Screen, unframe
from vigilo.reading.styles import INVERSE, is_faint
from vigilo.reading.text import glue, wraps

# Without the cursor to vouch for a box, this many rows of status line may follow it.
TALLEST_FOOTER = 14
DRAWN_CARET = "▋"
OPTION = re.compile(r" *\d+[.)] ")


class Composer(Struct, frozen=True):
    rows: range  # with its rules
    text_rows: range
    column: int
    holds_cursor: bool
    has_focus: bool = True
    secret: bool = False


def find_composer(screen: Screen, agent: Agent) -> Composer | None:
    for box in sorted(agent.input_boxes, key=lambda box: not box.bottom):
        if box.secret and not box.secret.first(screen.rows[: screen.end]):
            continue
        if composer := _framed(screen, agent, box) if box.bottom else _unframed(screen, box):
            return composer
    return None


def _framed(screen: Screen, agent: Agent, box: InputBox) -> Composer | None:
    rows, cursor = screen.rows, screen.cursor_y
    # Some programs park the cursor below all that they drew. Otherwise it is where the keys go.
    parked = cursor is None or (not screen.facts.cursor_visible and cursor >= screen.end)
    below = range(0) if cursor is None else range(cursor + 1, screen.end)
    bottom = next((y for y in (*below, *reversed(range(screen.end))) if box.bottom.search(rows[y])), None)
    if not bottom:
        return None
    if box.side:
        top = next((y for y in reversed(range(bottom)) if not box.side.search(rows[y])), -1) + 1
    else:
        top = next((y for y in reversed(range(bottom)) if box.top.search(rows[y])), bottom)
    text_rows = range(top + 1, bottom - box.status_rows)
    if not text_rows or not (prompt := box.prompt.search(rows[top + 1])):
        return None
    holds_cursor = cursor is not None and top < cursor < bottom
    if not holds_cursor:
        footer = [row for row in rows[bottom + 1 : screen.end] if row]
        elsewhere = cursor is not None and (screen.facts.cursor_visible or cursor <= bottom)
        too_tall = len(footer) > TALLEST_FOOTER and not all(row.startswith(" ") for row in footer)
        # A box for a secret stands in a dialog, whose own frame closes below it.
        if elsewhere or too_tall or any(map(RULE.match, footer[: -1 if box.secret else None])):
            return None
        # A boxed menu also begins with a pointer, but has no text cursor.
        may_be_menu = (
            len(text_rows) > 1
            and not box.side
            and (not agent.name or OPTION.match(rows[top + 1], prompt.end()))
        )
        if may_be_menu and not any(_has_caret(screen, y) for y in text_rows):
            return None
    column = prompt.end() if box.side else len(prompt[0].rstrip()) + 1
    return Composer(
        range(top, bottom + 1), text_rows, column, holds_cursor, holds_cursor or parked, bool(box.secret)
    )


def _has_caret(screen: Screen, y: int) -> bool:
    return DRAWN_CARET in screen.rows[y] or sum(1 for look in screen.looks(y) if look.style & INVERSE) == 1


def _unframed(screen: Screen, box: InputBox) -> Composer | None:
    """Past prompts look just the same, so only the cursor tells the live one."""
    cursor = screen.cursor_y
    if screen.facts.cursor_visible is False or (cursor is None and not box.last):
        return None
    if cursor is None:
        cursor = max(screen.end - 1, 0)
    elif screen.facts.cursor_x == 0:
        return None
    top = cursor
    while not (prompt := box.prompt.search(screen.rows[top])):
        continues = screen.is_full(top - 1) if box.last else not screen.rows[top][:2].strip()
        if (
            not top
            or not continues
            or RULE.match(screen.rows[top])
            or not any(screen.rows[top - 1 : top + 1])
        ):
            return None
        top -= 1
    while box.last and top and box.prompt.search(screen.rows[top - 1]):
        top -= 1
    bottom = cursor + 1
    while not box.last and bottom < screen.end and screen.rows[bottom].startswith("  "):
        bottom += 1
    while box.last and bottom < screen.end and box.prompt.search(screen.rows[bottom]):
        bottom += 1
    return Composer(range(top, bottom), range(top, bottom), len(prompt[0].rstrip()) + 1, True)


def composer_entry(screen: Screen, agent: Agent, composer: Composer) -> Entry:
    text = _draft(screen, agent, composer)
    return Entry(
        "composer",
        text,
        secret=composer.secret,
        multiline=agent.multiline and not composer.secret,
        pasted=bool(agent.pasted.search(text)),
        enter_delay=agent.enter_delay,
        clear=agent.clear,
        next_row=agent.next_row,
    )


def _draft(screen: Screen, agent: Agent, composer: Composer) -> str:
    pieces: list[str] = []
    previous = ""
    for y in composer.text_rows:
        row = unframe(screen.rows[y])
        spills = bool(pieces) and agent.line_based and screen.is_full(y - 1)
        start = 0 if spills and not row.startswith("> ") else composer.column
        row = row[: _ghost_start(screen, y, row, start)].rstrip()
        if spills:
            pieces.append("")
        elif pieces:
            wrapped = row.strip() and wraps(previous, row, screen.width)
            pieces.append(glue(previous, row, screen.width, agent.breaks_after) if wrapped else "\n")
        pieces.append(row[start:])
        previous = row
    text = "".join(pieces).replace(DRAWN_CARET, "").strip()
    cursor_at_start = not composer.holds_cursor or (screen.cursor_index or 0) <= composer.column + 2
    return "" if cursor_at_start and agent.placeholders.search(text) else text


def _ghost_start(screen: Screen, y: int, row: str, start: int) -> int:
    """Where a suggestion begins: faint text to the end of the row, with no typed text or cursor after it."""
    if y == screen.cursor_y:
        start = max(start, screen.cursor_index or 0)
    if len(row) <= start or (screen.facts.cursor_visible and y < (screen.cursor_y or 0)):
        return len(row)
    looks = screen.looks(y)
    end = min(len(row), len(looks))
    while end > start and (row[end - 1] == " " or is_faint(looks[end - 1])):
        end -= 1
    if start < end < len(row) and looks[end - 1].style & INVERSE:
        end -= 1
    return end
