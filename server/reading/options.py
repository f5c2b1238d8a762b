"""A menu's rows as options: labels, descriptions, ticks and text fields."""

import re
from textwrap import dedent

from msgspec import Struct

from vigilo.reading.menus import RADIOS, UNTICKED, Item, Menu
from vigilo.reading.model import Option
from vigilo.reading.patterns import Agent, TextOption
from vigilo.reading.screen import Screen, indent, unframe
from vigilo.reading.styles import INVERSE, cells, index_at, is_faint
from vigilo.reading.text import unwrap, wraps

GAP = re.compile(r"(?<=[^ ])  +")
PREVIEW = re.compile(r"  [┌╭]─")
REFUSAL = re.compile(r"(?:Cancel|No|Back)\b")
CURRENT = re.compile(r" ?[✔✓]$")


class Choice(Struct):
    option: Option
    identity: str  # what the fingerprint takes of it
    text_rule: TextOption | None
    typed: str | None = None  # what its field holds, when that has the focus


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
    choices = []
    for index, item in enumerate(menu.items):
        label, description = (item.label, "") if item.label else _words(screen, agent, item, edge)
        rule = next((rule for rule in rules if rule.label.search(label)), None)
        identity, typed = "".join((label + "\0" + description).split()), None
        if index == menu.selected and not item.label:
            rule, identity, typed = _focused_field(screen, item, label, rules, rule, identity)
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
        )
        choices.append(Choice(option, identity, rule, typed))
    return choices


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
    if any(rule.via == "field" and rule.label.search(previous.strip()) for rule in agent.text_options):
        return False
    if is_faint(screen.look(y, indent(row))) and not is_faint(screen.look(y - 1, len(previous) - 1)):
        return row.lstrip().startswith(("·", "(")) and wraps(previous, row, screen.width, 12)
    return edge is not None or wraps(previous, row, screen.width, 12)


def _focused_field(
    screen: Screen, item: Item, label: str, rules: list[TextOption], rule: TextOption | None, identity: str
) -> tuple[TextOption | None, str, str | None]:
    """The selected option's rule, identity and typed text. A field shows itself by its one-cell cursor."""
    carets = [
        (y, x)
        for y in range(item.y, item.stop)
        for x, look in enumerate(screen.looks(y))
        if look.style & INVERSE
    ]
    field = rule or next((rule for rule in rules if rule.via == "field"), None)
    if field and label.partition(" ")[0] == ">":
        return field, identity, screen.typed(item.y, item.column + 1)
    if len(carets) != 1:
        below = screen.facts.cursor_visible and rule and item.y < (screen.cursor_y or 0) < item.stop
        return rule, identity, screen.typed(screen.cursor_y or 0, 0) if below else None
    y, x = carets[0]
    ghost = x + 2 < len(screen.bare(y)) and is_faint(screen.look(y, x + 2))
    answer, comma, reason = label.partition(",")
    if comma and any(rule.via == "amend" for rule in rules) and answer in ("Yes", "No"):
        return rule, answer + "\0", "" if ghost else reason.strip()
    return field, identity, "" if ghost or (rule and x <= item.column) else label
