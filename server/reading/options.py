"""A menu's rows as options: labels, descriptions, ticks and text fields."""

import re
from textwrap import dedent

from msgspec import Struct

from vigilo.reading.items import RADIOS, UNTICKED, Item, Menu
from vigilo.reading.model import Option
from vigilo.reading.patterns import Agent, TextOption
from vigilo.reading.screen import Screen, indent, unframe
from vigilo.reading.styles import INVERSE, cells, index_at, is_faint
from vigilo.reading.subject import HEADING
from vigilo.reading.text import unwrap, wraps

# A description stands in a column of its own, but a key in brackets belongs to the label.
GAP = re.compile(r"(?<=[^ ])  +(?! |\((?:\w|esc|tab|enter|\w+\+\w+)\)$)")
PREVIEW = re.compile(r"  [┌╭]─")
REFUSAL = re.compile(r"(?:Cancel|No|Back)\b")
CURRENT = re.compile(r" ?[✔✓]$")


class Choice(Struct):
    option: Option
    identity: str  # what the fingerprint takes of it
    text_rule: TextOption | None
    typed: str | None = None  # what its field holds, when that has the focus


def numbered(agent: Agent, labels: list[str]) -> tuple[Option, ...]:
    """Plain labels as options, counted from 1."""
    return tuple(
        Option(n, label, lasting=bool(agent.lasting.search(label))) for n, label in enumerate(labels, 1)
    )


def preview_column(screen: Screen, menu: Menu) -> int | None:
    """Where a box beside the options begins."""
    first = menu.items[0]
    for y in range(max(first.y - 1, 0), first.y + 1):
        if box := PREVIEW.search(screen.rows[y], first.column):
            return cells(screen.rows[y][: box.start() + 2])
    return None


def read_choices(screen: Screen, agent: Agent, menu: Menu, dialog: list[str], lasting: bool) -> list[Choice]:
    edge = preview_column(screen, menu)
    rules = [rule for rule in agent.text_options if not rule.when or rule.when.first(dialog)]
    headed = agent.name is None and bool(dialog and HEADING.match(dialog[0]))
    choices = []
    for index, item in enumerate(menu.items):
        label, description = (item.label, "") if item.label else _words(screen, agent, item, edge)
        rule = next((rule for rule in rules if rule.label.search(label)), None)
        identity, typed = "".join((label + "\0" + description).split()), None
        if headed and not item.label:
            label, description = _without_hint(screen, item, label, description)
            identity = "".join(label.split())
        if (
            index == menu.selected
            and not item.label
            and (focus := _focused_field(screen, agent, item, label, rules))
        ):
            rule, typed = focus
            identity = label.partition(",")[0] + "\0"
        if rule and rule.via == "field":
            identity = ""
        if edge and index == menu.selected:
            description = f"{description}\n{_preview(screen, menu, edge)}".strip("\n")
        option = Option(
            index + 1 if item.number is None else item.number,
            label,
            description,
            takes_text=rule is not None,
            needs_text=bool(rule and rule.needs_text),
            lasting=(lasting and not REFUSAL.match(label)) or bool(agent.lasting.search(label)),
            cut="…" in label and not rule,
            checked=bool(item.tick) and item.tick not in UNTICKED + RADIOS,
            alone=menu.is_multi and not item.tick and not rule,
        )
        choices.append(Choice(option, identity, rule, typed))
    return choices


def _without_hint(screen: Screen, item: Item, label: str, description: str) -> tuple[str, str]:
    """Prompt libraries show a faint hint after the current row's label only, so it is no part of that."""
    row, looks = screen.bare(item.y), screen.looks(item.y)
    start = min(len(row), len(looks))
    while start > item.column and is_faint(looks[start - 1]):
        start -= 1
    words = row[item.column : start].strip()
    if start == len(row) or not words or not label.startswith(words) or " " not in row[start - 1 : start + 1]:
        return label, description
    return words, f"{label[len(words) :]} {description}".strip().removeprefix("- ")


def _preview(screen: Screen, menu: Menu, edge: int) -> str:
    """The box beside the options, which shows the highlighted one."""
    beside = (row[index_at(row, edge) :] for row in screen.rows[menu.items[0].y : screen.end])
    return dedent("\n".join(unframe(row) for row in beside if row.startswith("│"))).rstrip()


def _words(screen: Screen, agent: Agent, item: Item, edge: int | None) -> tuple[str, str]:
    label: list[str] = []
    description: list[str] = []
    beside = None
    for y in range(item.y, item.stop):
        row = screen.rows[y]
        row = unframe(row[: index_at(row, edge)].rstrip() if edge else row)
        start = item.column if y == item.y else indent(row)
        if y > item.y and row[start : start + 1] in agent.pointers and start < item.column - 2:
            start += 1 + indent(row[start + 1 :])
        row = " " * start + row[start:]
        if not row.strip():
            continue
        if beside is not None and (start >= beside - 1 or start < item.column):
            description.append(row)
        elif (
            not label
            or beside is not None
            or (not description and _continues(screen, agent, label[-1], y, row, edge))
        ):
            if gap := GAP.search(row):
                beside = gap.end()
                description.append(" " * beside + row[beside:])
            label.append(row[: gap.start()] if gap else row)
        else:
            description.append(row)
    return (
        CURRENT.sub("", unwrap(label, screen.width, agent.breaks_after)),
        unwrap(description, screen.width, agent.breaks_after),
    )


def _continues(screen: Screen, agent: Agent, previous: str, y: int, row: str, edge: int | None) -> bool:
    """The row carries on a label rather than describing it."""
    if not row.startswith(" "):
        return True
    if any(rule.via == "field" and rule.label.search(previous.strip()) for rule in agent.text_options):
        return False
    if is_faint(screen.look(y, indent(row))) and not is_faint(screen.look(y - 1, len(previous) - 1)):
        return row.lstrip().startswith(("·", "(")) and wraps(previous, row, screen.width, 12)
    return edge is not None or wraps(previous, row, screen.width, 12)


def _caret(screen: Screen, agent: Agent, item: Item) -> tuple[int, int] | None:
    """The row and index of a text cursor inside an option: one inverse cell, or else the terminal's own."""
    rows = range(item.y, item.stop)
    inverse = [(y, x) for y in rows for x, look in enumerate(screen.looks(y)) if look.style & INVERSE]
    if len(inverse) == 1:
        return inverse[0]
    y, x = screen.cursor_y, screen.cursor_index
    if (agent.cursor_in_fields or screen.facts.cursor_visible) and y is not None and x is not None:
        return (y, x) if y in rows and (y > item.y or x >= item.column) else None
    return None


def _focused_field(
    screen: Screen, agent: Agent, item: Item, label: str, rules: list[TextOption]
) -> tuple[TextOption, str] | None:
    """The rule of the selected option and the text typed into it, if it is a field that has the keys."""
    by_route = {rule.via: rule for rule in rules}
    caret = _caret(screen, agent, item)
    answer, comma, reason = label.partition(",")
    if caret and comma and answer in ("Yes", "No") and "amend" in by_route:
        y, x = caret
        ghost = x + 2 < len(screen.bare(y)) and is_faint(screen.look(y, x + 2))
        return by_route["amend"], "" if ghost else reason.strip()
    if not (field := by_route.get("field")):
        return None
    if label.partition(" ")[0] == ">":
        return field, screen.typed(item.y, item.column + 1)
    untouched = field.label.search(label)
    if caret and untouched and caret[0] > item.y:
        return field, screen.typed(caret[0], 0)
    if caret or agent.field_hints.first(screen.rows[item.stop : screen.end]):
        return field, "" if untouched else label
    return None
