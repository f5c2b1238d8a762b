"""Screens of something that scrolls, joined into one text."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct

from vigilo.reading.composer import find_composer
from vigilo.reading.model import PaneFacts
from vigilo.reading.patterns import Agent
from vigilo.reading.screen import Screen

# Rows at the edge of a page that a pinned heading or a "jump to bottom" label may cover.
MARGIN = 3


class Page(Struct, frozen=True):
    lines: tuple[str, ...]  # the whole screen, as tmux has it
    rows: tuple[str, ...]  # down to the input box, without scrollbar or sidebar
    still: tuple[str, ...]  # the same without the bullets, which blink


def read_page(capture: str, facts: PaneFacts, agent: Agent) -> Page:
    screen = Screen(capture, facts)
    screen.drop_furniture(agent.scrollbar, agent.panel)
    composer = find_composer(screen, agent)
    rows = screen.rows[: composer.rows.start if composer else screen.end]
    rows = [row[: mark.start()].rstrip() if (mark := agent.scroll_marks.search(row)) else row for row in rows]
    return Page(screen.lines, tuple(rows), tuple(row.lstrip(" ●⏺•◦") for row in rows))


def stitch(pages: Sequence[Page]) -> tuple[str, bool]:
    """The text of pages in reading order, and whether each overlapped the next. In doubt, rows are repeated."""
    text, overlapped = list(pages[0].rows), True
    for earlier, later in pairwise(page.rows for page in pages):
        head = _shared(earlier, later)
        foot = _shared(earlier[head:][::-1], later[head:][::-1])
        above, below = earlier[head : len(earlier) - foot], later[head : len(later) - foot]
        start, resume, size = SequenceMatcher(None, above, below, autojunk=False).find_longest_match()
        covered = len(above) - start - size
        dropped = any(above[start + size :]) or any(below[:resume])
        # A line or two can recur by chance, and must not cost the rows around them.
        proven = len(set(above[start : start + size])) >= MARGIN or not dropped
        if size and start > resume and max(covered, resume) <= MARGIN and proven:
            text[len(text) - foot - covered :] = later[head + resume + size :]
        else:
            text[len(text) - foot :] = later[head:]
            overlapped = False
    return "\n".join(text), overlapped


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many rows both begin with."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
