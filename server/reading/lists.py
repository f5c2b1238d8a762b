"""The list under a "? question" heading, however the library marks its current row and its ticks."""

import re

from vigilo.reading.headings import last_heading, runs_on
from vigilo.reading.items import TICK, UNTICKED, Item, Menu, odd_one
from vigilo.reading.patterns import Agent
from vigilo.reading.screen import RULE, Screen, indent
from vigilo.reading.styles import INVERSE, UNDERLINE, is_faint

NUMBERED = re.compile(r"\d{1,3}[.)] ")
ROW = re.compile(rf" *(?:([❯›▶▸➤→>»‣↑↓]) *)?(?:({TICK}|[●○✔✓√⬚]|\([ •*]\)) +(?:([↑↓]) +)?)?")
SEPARATOR = re.compile(r" *[-=_]{4}")


def find_headed_list(screen: Screen, agent: Agent) -> Menu | None:
    heading = last_heading(screen)
    if heading is None:
        return None
    rows = [_item(screen, y) for y in range(heading.rows.stop, screen.end) if screen.rows[y]]
    model = next((row for row in rows if _is_pointed(row, agent)), None)
    model = model or next((row for row in rows if row.tick), None) or next(iter(rows), None)
    if model is None or not model.column or NUMBERED.match(screen.rows[model.y], model.column):
        return None
    items = _aligned(screen, agent, rows, model)
    pointed = [index for index, item in enumerate(items) if _is_pointed(item, agent)]
    # One pointed row is also how a text prompt complains about its value, and an unmarked list is just output.
    if len(items) < 2 or len(pointed) > 1 or not (pointed or heading.is_open):
        return None
    _settle_ticks(screen, items, beside_pointer=bool(pointed))
    selected = pointed[0] if pointed else _highlighted(screen, items)
    hidden = screen.facts.cursor_visible is False
    if not pointed and not (hidden and (model.tick or selected is not None)):
        return None
    is_open = heading.holds_cursor or (hidden and heading.is_open)
    return Menu(items, selected, "pointer menu", under_open_heading=is_open)


def _item(screen: Screen, y: int) -> Item:
    match = ROW.match(screen.rows[y])
    assert match  # every part of it is optional
    return Item(y, match.end(), None, match[1] or match[3] or "", match[2] or "", y + 1)


def _is_pointed(item: Item, agent: Agent) -> bool:
    return item.mark in agent.pointers


def _aligned(screen: Screen, agent: Agent, rows: list[Item], model: Item) -> list[Item]:
    """The rows whose labels line up with the model's, past instructions and separators."""
    items: list[Item] = []
    faint = {row.y for row in rows if is_faint(screen.look(row.y, row.column))}
    # Unless every other option is faint too, faint rows under the pointer describe its option.
    describes = any(row.column == model.column and row is not model and row.y not in faint for row in rows)
    for item in rows:
        row = screen.rows[item.y]
        marked = item.mark or item.tick
        if RULE.match(row) or SEPARATOR.match(row) or item.column >= len(row):
            continue
        if not marked and (agent.hints.search(row) or agent.more_options.search(row)):
            continue
        if describes and not marked and item.y in faint and model.mark and model.stop == item.y:
            model.stop = item.stop
        elif item.column == model.column and bool(item.tick) == bool(model.tick):
            items.append(item)
        elif items and items[-1].stop == item.y and (indent(row) >= model.column or runs_on(screen, item.y)):
            items[-1].stop = item.stop
    return items


def _settle_ticks(screen: Screen, items: list[Item], beside_pointer: bool) -> None:
    """A dot beside a pointer of its own is no radio button, and a faint tick is an empty one."""
    for item in items:
        if item.tick in ("✔", "✓", "√", "⬚"):
            look = screen.look(item.y, screen.rows[item.y].index(item.tick))
            item.tick = "◯" if item.tick == "⬚" or is_faint(look) else "◉"
        elif beside_pointer and item.tick in ("●", "○"):
            item.tick = "◉" if item.tick == "●" else "◯"


def _highlighted(screen: Screen, items: list[Item]) -> int | None:
    looks = [screen.look(item.y, item.column) for item in items]
    for values in (
        [look.style & UNDERLINE for look in looks],
        [look.style & INVERSE for look in looks],
        [look.background is not None for look in looks],
        [look.foreground is not None and not is_faint(look) for look in looks],
    ):
        index = odd_one(values)
        if index is not None and values[index]:
            item = items[index]
            # A style that covers a ticked row's tick as well may only mean that it is ticked.
            tick = screen.look(item.y, indent(screen.rows[item.y]))
            return None if item.tick and item.tick not in UNTICKED and tick == looks[index] else index
    return None
