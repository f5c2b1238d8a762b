"""The state of an agent's screen."""

import re

from vigilo.reading.composer import Composer, composer_entry, find_composer
from vigilo.reading.dialogs import find_dialog, serves_dialog
from vigilo.reading.frame import asking, reading
from vigilo.reading.lines import cursor_line, find_line_question
from vigilo.reading.memo import by_row
from vigilo.reading.model import Reading
from vigilo.reading.patterns import Agent, Programs
from vigilo.reading.screen import Screen
from vigilo.reading.signals import read_signals, read_task
from vigilo.reading.text import digest

# Todos, tips and queued messages can stand between a spinner and the input box.
SPINNER_REACH = 16
ANIMATED = re.compile(r"^ *[●⏺•◦⠁-⣿⊶⊷]|[⠁-⣿]|\b\d[\d.]{0,5} ?(?:ms|[hms])\b")


def read_live(screen: Screen, agent: Agent, programs: Programs) -> Reading | None:
    """The reading of a screen that has a dialog, an input box or a known view."""
    screen.drop_furniture(agent.scrollbar, agent.panel)
    last_rows = screen.rows[max(screen.end - 2, 0) : screen.end]
    if view := agent.views.first(last_rows):
        busy = agent.busy_footer.search(view.string)
        return _without_input(screen, agent, f"views: {view.re.pattern}", busy=bool(busy), unsure=False)
    composer = find_composer(screen, agent)
    dialog = find_dialog(screen, agent, programs, composer)
    if composer and not dialog and not composer.holds_cursor:
        # A box with no cursor in it gives way to a numbered menu below it.
        lower = find_dialog(screen, agent, programs, None)
        if lower and lower.kind == "numbered menu" and lower.guard_rows[0] >= composer.rows.stop:
            dialog = lower
    if not dialog and not composer and agent.line_based and screen.facts.cursor_visible is not False:
        dialog = find_line_question(screen, agent, programs, cursor_line(screen))
    if dialog:
        return asking(screen, agent, dialog)
    if not composer or serves_dialog(screen, agent, composer):
        return None
    return _with_composer(screen, agent, composer)


def read_unrecognised(screen: Screen, agent: Agent) -> Reading:
    """An agent with no input box or dialog. One that prints line by line is then simply at work."""
    if agent.line_based and (screen.facts.cursor_visible is False or not cursor_line(screen).asks):
        return _without_input(screen, agent, "output with no prompt", busy=True, unsure=False)
    return _without_input(screen, agent, "nothing recognised", busy=False, unsure=True)


def _without_input(screen: Screen, agent: Agent, why: str, busy: bool, unsure: bool) -> Reading:
    progress = _output(agent, screen.rows[: screen.end])
    return reading(
        screen,
        "work" if busy else "wait",
        agent.name,
        # Keys sent to a screen that we cannot read are guarded by all of it.
        digest(agent.name, "unsure", progress) if unsure else digest(agent.name, "no input"),
        why,
        progress=hash(progress),
        unsure=unsure,
        interrupt=agent.interrupt if busy else (),
        task=read_task(screen, agent, screen.end),
        signals=read_signals(screen, agent, screen.rows[max(screen.end - 1, 0) : screen.end], screen.end),
    )


def _with_composer(screen: Screen, agent: Agent, composer: Composer) -> Reading:
    rows, top = screen.rows, composer.rows.start
    footer = rows[composer.rows.stop : screen.end]
    above = _status_above(screen, agent, top)
    spinner = next((y for y in above if agent.busy.search(rows[y])), None)
    why = "input box"
    for name, match in (
        ("busy", None if spinner is None else agent.busy.search(rows[spinner])),
        ("busy_footer", agent.busy_footer.first(footer)),
        ("busy_titles", agent.busy_titles.search(screen.facts.title or "")),
    ):
        if match:
            why = f"{name}: {match.re.pattern}"
            break
    entry = composer_entry(screen, agent, composer)
    shell_mode = agent.shell_mode.first(
        rows[composer.text_rows.start : composer.rows.stop : _stride(composer)]
    )
    last = next((y for y in above if screen.bare(y) and not agent.status_rows.search(rows[y])), top - 1)
    status = [rows[y] for y in above if y >= last or y == spinner or agent.line_based]
    return reading(
        screen,
        "wait" if why == "input box" else "work",
        agent.name,
        digest(agent.name or screen.facts.command, "shell mode" if shell_mode else "input box", entry.secret),
        why,
        preview=range(composer.rows.stop if entry.text or entry.secret or last < 0 else last + 1),
        guard_rows=tuple(composer.text_rows if agent.panel else composer.rows),
        progress=hash(_output(agent, rows[: top if spinner is None else spinner])[-6:]),
        entry=entry if composer.has_focus else None,
        interrupt=agent.interrupt,
        task=read_task(screen, agent, top),
        signals=read_signals(screen, agent, footer + status, top),
    )


def _stride(composer: Composer) -> int:
    """Steps from a box's first row of text to its own status row, if it has one, or else out of it."""
    has_status = composer.rows.stop - composer.text_rows.stop > 1
    return composer.rows.stop - composer.text_rows.start - 2 * has_status


def _status_above(screen: Screen, agent: Agent, top: int) -> list[int]:
    """The rows from the input box up to the transcript's last entry, nearest first."""
    found = []
    for y in reversed(range(top)):
        row = screen.rows[y]
        if row:
            found.append(y)
            if len(found) >= (SPINNER_REACH if agent.name else 4):
                break
            if agent.history.search(row) and not agent.queued.search(row):
                break
        elif not agent.name and found and found[-1] < top - len(found):
            break  # we cannot tell its history from its status, so only the nearest paragraph counts
    return found


def _output(agent: Agent, rows: list[str]) -> tuple[str, ...]:
    return tuple(_still(row) for row in rows if row and not agent.status_rows.search(row))


@by_row
def _still(row: str) -> str:
    return ANIMATED.sub("", row).strip()
