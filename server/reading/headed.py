"""Choices under or beside a "? question" heading that mark the current one by underlining it."""

import re

from vigilo.reading.dialogs import NO_CURSOR, Dialog
from vigilo.reading.model import Ask, Option, Recipe
from vigilo.reading.patterns import Agent, Programs
from vigilo.reading.screen import Screen
from vigilo.reading.styles import UNDERLINE, is_faint
from vigilo.reading.text import digest

HEADING = re.compile(r"\? (?P<prompt>\S.*?)(?: [›‣»…](?: (?P<beside>.*))?)?$")
CHOICE = re.compile(r"(?:[❯›▸>] | {2})?(?:(?P<tick>[◉◯✔]) +)?(?P<label>\S.*)")
BESIDE = re.compile(r"[^/ ](?:[^/]*[^/ ])?")
TALLEST = 30


def find_headed(screen: Screen, agent: Agent, programs: Programs) -> Dialog | None:
    if screen.facts.cursor_visible is not False:
        return None
    for y in reversed(range(max(screen.end - TALLEST, 0), screen.end)):
        if programs.shell_prompts.search(screen.rows[y]) or screen.rows[y].startswith(("└", "✖")):
            break
        if heading := HEADING.match(screen.rows[y]):
            return (
                _beside(screen, agent, heading, y)
                if y == screen.end - 1
                else _below(screen, agent, heading, y)
            )
    return None


def _beside(screen: Screen, agent: Agent, heading: re.Match[str], y: int) -> Dialog | None:
    if " / " not in (heading["beside"] or ""):
        return None
    labels = list(BESIDE.finditer(heading.string, heading.start("beside")))
    lit = [n for n, label in enumerate(labels, 1) if screen.look(y, label.start()).style & UNDERLINE]
    options = [_option(agent, n, label[0]) for n, label in enumerate(labels, 1)]
    return _dialog(screen, heading, y, options, lit, multi=False) if len(lit) == 1 else None


def _below(screen: Screen, agent: Agent, heading: re.Match[str], top: int) -> Dialog | None:
    rows = [(y, match) for y in range(top + 1, screen.end) if (match := CHOICE.match(screen.rows[y]))]
    ticked = [(y, match) for y, match in rows if match["tick"]]
    rows = ticked or rows
    lit = [
        n for n, (y, match) in enumerate(rows, 1) if screen.look(y, match.start("label")).style & UNDERLINE
    ]
    # With neither ticks nor a highlight, these may be the output that followed an answer.
    if len(rows) < 2 or not (ticked or lit):
        return None
    options = [
        _option(
            agent,
            n,
            match["label"],
            match["tick"] in ("◉", "✔") and not is_faint(screen.look(y, match.start("tick"))),
        )
        for n, (y, match) in enumerate(rows, 1)
    ]
    return _dialog(screen, heading, top, options, lit, multi=bool(ticked))


def _option(agent: Agent, number: int, label: str, checked: bool = False) -> Option:
    return Option(number, label, lasting=bool(agent.lasting.search(label)), checked=checked)


def _dialog(
    screen: Screen, heading: re.Match[str], top: int, options: list[Option], lit: list[int], multi: bool
) -> Dialog:
    prompt, sure = heading["prompt"], len(lit) == 1
    more = len(options) >= 10  # these libraries scroll a longer list with no sign
    return Dialog(
        Ask(
            prompt,
            "",
            tuple(options),
            lit[0] if sure else None,
            multi,
            more=more,
            blocked=None if sure else NO_CURSOR,
        ),
        Recipe("arrows", horizontal=top == screen.end - 1) if sure else None,
        None,
        digest(prompt, multi, [option.label for option in options]),
        tuple(y for y in range(top, screen.end) if screen.rows[y]),
        "choices at a heading",
        digest(prompt),
    )
