"""Questions with a hidden cursor and no list: a toggle, a confirm that shows its value, or rows we cannot read."""

import re

from msgspec.structs import replace

from vigilo.reading.dialogs import NO_LIST, Dialog
from vigilo.reading.headings import Heading, last_heading
from vigilo.reading.items import KEYS_ONLY
from vigilo.reading.lines import Line, context_above, find_line_question
from vigilo.reading.model import Ask, Recipe
from vigilo.reading.options import numbered
from vigilo.reading.patterns import Patterns
from vigilo.reading.screen import Screen
from vigilo.reading.styles import INVERSE, UNDERLINE, is_red
from vigilo.reading.subject import QUESTION, heading_words
from vigilo.reading.text import digest

SIDE = re.compile(r"[^/ ](?:[^/]*[^/ ])?")
ARROWS = re.compile(r"[←→↑↓]")
# A question stands at most this far above its key hints.
HINT_REACH = 8


def find_hidden_choice(screen: Screen, patterns: Patterns) -> Dialog | None:
    if screen.facts.cursor_visible is not False:
        return None
    heading = last_heading(screen)
    if not heading or not heading.is_open:
        return _hinted(screen, patterns)
    below = [y for y in range(heading.rows.stop, screen.end) if screen.rows[y]]
    if patterns.programs.shell_prompts.first(screen.rows[y] for y in below):
        return None
    if not below:
        return _toggle(screen, patterns, heading) or _confirm(screen, patterns, heading)
    is_complaint = len(below) == 1 and is_red(screen.look(below[0], len(screen.rows[below[0]]) - 1))
    is_hint = all(patterns.common.hints.search(screen.rows[y]) for y in below)
    # Text that fills its row and runs on may look like a row below.
    is_typed = heading.separator is not None and screen.is_full(heading.rows.stop - 1)
    if is_complaint or is_typed or (is_hint and not any(ARROWS.search(screen.rows[y]) for y in below)):
        return None
    return keys_only(screen, heading_words(heading.text), range(heading.rows.start, screen.end), below)


def keys_only(screen: Screen, prompt: str, rows: range, context: list[int]) -> Dialog:
    lines = [screen.bare(y).strip() for y in context]
    return Dialog(
        Ask(prompt, "\n".join(lines).strip("\n"), (), blocked=NO_LIST),
        None,
        None,
        digest(prompt, [line for line in lines if line]),
        tuple(y for y in rows if screen.rows[y]),
        KEYS_ONLY,
    )


def _toggle(screen: Screen, patterns: Patterns, heading: Heading) -> Dialog | None:
    """Labels with " / " between them, of which one is underlined."""
    start = heading.separator
    if start is None or " / " not in heading.text[start:]:
        return None
    sides = list(SIDE.finditer(heading.text, start + 1))
    lit = [n for n, side in enumerate(sides, 1) if heading.looks[side.start()].style & (UNDERLINE | INVERSE)]
    if len(lit) != 1 or len(sides) < 2:
        return None
    prompt = heading_words(heading.text[:start])
    context = context_above(screen, patterns.common, patterns.programs, heading.rows.start)
    options = numbered(patterns.common, [side[0] for side in sides])
    return Dialog(
        Ask(prompt, context.text, options, lit[0], cut=context.cut),
        Recipe("arrows", horizontal=True),
        None,
        digest(prompt, [side[0] for side in sides], context.identity),
        tuple(y for y in range(context.top, heading.rows.stop) if screen.rows[y]),
        "buttons",
    )


def _confirm(screen: Screen, patterns: Patterns, heading: Heading) -> Dialog | None:
    """What follows the separator is the default, and the parked cursor says nothing about the line."""
    end = heading.separator
    shown = "" if end is None else heading.text[end + 1 :].strip()
    if shown not in ("", "true", "false", "yes", "no"):
        return None
    line = Line(heading.rows, heading.text[:end], "")
    dialog = find_line_question(screen, patterns.common, patterns.programs, line)
    if dialog and dialog.recipe and shown in ("true", "false"):
        return replace(dialog, recipe=replace(dialog.recipe, pick="key"))
    return dialog


def _hinted(screen: Screen, patterns: Patterns) -> Dialog | None:
    """A question above a last row that names the arrows and Enter."""
    last = screen.rows[screen.end - 1]
    if not (ARROWS.search(last) and "enter" in last.lower() and patterns.common.hints.search(last)):
        return None
    reach = range(max(screen.end - HINT_REACH, 0), screen.end - 1)
    y = next((y for y in reversed(reach) if QUESTION.match(row := screen.bare(y), len(row) - 1)), None)
    if y is None:
        return None
    return keys_only(screen, screen.bare(y).strip(), range(y, screen.end), list(range(y + 1, screen.end - 1)))
