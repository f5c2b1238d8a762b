"""Finding the lowest menu on a screen: numbered, pointed at, ticked, or a row of buttons."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from vigilo.reading.patterns import Agent
from vigilo.reading.screen import RULE, Screen, indent
from vigilo.reading.styles import INVERSE, is_faint
from vigilo.reading.text import wraps

TICK = r"\[[ xX✔✓√*•]\]|[◉◯◼◻☐☑☒⬢⬡■□]"
NUMBERED = re.compile(rf" *(?:([^\w\s(\[]) *)?(?:({TICK}) )?(\d{{1,3}})[.)](?: +|$)(?:({TICK}) *)?")
UNNUMBERED = re.compile(rf" *(?:([^\w\s(\[●○◉◯◼◻☐☑☒⬢⬡■□]) *)?(?:✔ |({TICK}|[●○]|\([ •*]\)) +)?")
INLINE_RADIOS = re.compile(r"([●○]) ([^●○]+?)(?: / |$)")
BUTTON = re.compile(r"[^ ]+(?: [^ ]+)*")
UNTICKED = ("[ ]", "◯", "◻", "☐", "⬡", "□", "○", "( )")
RADIOS = ("●", "○", "( )", "(•)", "(*)")
# How far above the last row a menu may end, and how many rows one option may take.
LONGEST_TAIL = 40
SHORT_TAIL = 24
TALLEST_OPTION = 12
KEYS_ONLY = "dialog without a list"
DEEPEST_MENU = 12  # columns


class Item(Struct):
    y: int
    column: int  # of its label
    number: int | None = None
    mark: str = ""
    tick: str = ""
    stop: int = 0  # the row after its last
    label: str | None = None  # known already, for a button


class Menu(Struct):
    items: list[Item]
    selected: int | None  # an index into `items`
    kind: str
    submit_y: int | None = None
    on_submit: bool = False

    @property
    def stop(self) -> int:
        return max(self.items[-1].stop, (self.submit_y or 0) + 1)


@lru_cache(maxsize=2048)
def _numbered_row(row: str) -> re.Match[str] | None:
    return NUMBERED.match(row)


def find_menus(screen: Screen, agent: Agent, end: int) -> list[Menu]:
    """Candidates that end above row `end`, the lowest first."""
    if not agent.pointers and not agent.colour_menus:
        return []
    rows = [screen.bare(y) for y in range(end)]
    lowest = [y for y in reversed(range(end)) if rows[y]][:LONGEST_TAIL]
    numbered = _numbered(screen, agent, rows, lowest)
    if numbered:
        lowest = [y for y in lowest if y >= numbered.stop]
    found = (_buttons(screen, agent, rows, lowest), _unnumbered(screen, agent, rows, lowest), numbered)
    return [menu for menu in (*found, _confirmation(agent, rows, lowest)) if menu]


def _confirmation(agent: Agent, rows: list[str], lowest: list[int]) -> Menu | None:
    """A page with no list, known by its key hint. Its one option is the hint's group, if that has any."""
    for y in lowest[:3]:
        if hint := agent.confirmations.search(rows[y]):
            item = Item(y, indent(rows[y]), stop=y + 1, label=hint[1] if hint.re.groups else "keys")
            return Menu([item], 0, "confirmation" if hint.re.groups else KEYS_ONLY)
    return None


def _numbered(screen: Screen, agent: Agent, rows: list[str], lowest: list[int]) -> Menu | None:
    unpointed, covered = None, len(rows)
    for y in lowest:
        if y < covered and (last := _numbered_row(rows[y])) and (items := _count_down(agent, rows, y, last)):
            menu = Menu(items, None, "numbered menu")
            _set_extents(menu, agent, rows, last.start(3))
            # The top of a list is no menu of its own, but a list inside a preview may stand beside one.
            covered = items[0].y if last.start(3) < DEEPEST_MENU else covered
            pointed = [
                index
                for index, item in enumerate(items)
                if item.mark in agent.pointers
                # Ink centres the pointer on a label of several rows.
                or any(_is_pointer(agent, row, last.start(3)) for row in rows[item.y + 1 : item.stop])
            ]
            if len(pointed) == 1:
                menu.selected = pointed[0]
            elif not pointed and agent.colour_menus:
                menu.selected = _odd_one([screen.look(item.y, last.start(3)).background for item in items])
            if menu.selected is not None or menu.on_submit or agent.draft_blocks.first(rows[y:]):
                return menu
            below = [row for row in rows[menu.stop :] if row and not RULE.match(row)]
            if agent.name and not (pointed or unpointed) and covered < y and agent.hints.first(below[-2:]):
                # A narrow column can squeeze the pointer out, which leaves the colour.
                menu.selected = _odd_one([screen.look(item.y, item.column).foreground for item in items])
                unpointed = menu if menu.selected is not None and len(below) <= 4 else None
    return unpointed


def _is_pointer(agent: Agent, row: str, before: int) -> bool:
    return row[:before].strip() in agent.pointers


def _count_down(agent: Agent, rows: list[str], y: int, last: re.Match[str]) -> list[Item]:
    items: list[Item] = []
    expected = int(last[3])
    for above in range(y, -1, -1):
        row = rows[above]
        match = _numbered_row(row)
        if match and int(match[3]) == expected and abs(match.end(3) - last.end(3)) <= 1:
            items.append(Item(above, match.end(), expected, match[1] or "", match[2] or match[4] or ""))
            expected -= 1
            if not expected:
                break
        elif items[-1].y - above > TALLEST_OPTION or (
            row
            and indent(row) < last.start(3) - 2
            and not RULE.match(row)
            and row.lstrip()[0] not in agent.pointers
        ):
            break
    return items[::-1] if len(items) > 1 or items[0].mark in agent.pointers else []


def _set_extents(menu: Menu, agent: Agent, rows: list[str], left: int) -> None:
    limits = [item.y for item in menu.items[1:]] + [len(rows)]
    for item, limit in zip(menu.items, limits, strict=True):
        item.stop = item.y + 1
        for y in range(item.y + 1, limit):
            row = rows[y]
            pointed = _is_pointer(agent, row, left)
            text = row[left:].strip() if pointed else row.strip()
            if item.tick and agent.submit_rows.search(text):
                menu.submit_y, menu.on_submit = y, pointed
                break
            if not row or RULE.match(row) or agent.more_options.search(row) or agent.subject_cut.search(row):
                break
            if not pointed and indent(row) < left:
                break
            if (
                limit == len(rows)
                and indent(row) < item.column - 4 * bool(item.tick)
                and agent.hints.search(row)
            ):
                break
            item.stop = y + 1


def _odd_one(values: Sequence[object]) -> int | None:
    """The index of the only value that differs from the rest. Of two, the one that is set."""
    if len(values) == 2:
        return next((i for i in (0, 1) if values[i] and not values[1 - i]), None)
    counts = Counter(values)
    odd = [index for index, value in enumerate(values) if counts[value] == 1]
    return odd[0] if len(odd) == 1 and len(counts) == 2 else None


def _unnumbered(screen: Screen, agent: Agent, rows: list[str], lowest: list[int]) -> Menu | None:
    for y in lowest[:SHORT_TAIL]:
        item = _item(rows, y)
        pointed = item.mark in agent.pointers
        if not (pointed or item.tick) or item.column >= len(rows[y]):
            continue
        if agent.history.search(screen.rows[y]) and y != screen.cursor_y:
            continue
        if item.tick in RADIOS and len(radios := list(INLINE_RADIOS.finditer(rows[y]))) > 1:
            items = [Item(y, radio.start(2), stop=y + 1, label=radio[2]) for radio in radios]
            return Menu(items, _odd_one([radio[1] == "●" for radio in radios]), "buttons")
        spaced = _spaced(screen, agent, rows, item)
        items = spaced or _join_wrapped(screen, agent, rows, _around(agent, rows, item))
        if (len(items) < 2 and not (spaced and y == screen.cursor_y)) or not agent.pointers:
            continue
        marked = [index for index, each in enumerate(items) if each.mark in agent.pointers]
        if not marked and item.tick in RADIOS:
            marked = [index for index, each in enumerate(items) if each.tick not in UNTICKED]
        if not marked and item.tick:
            marked = [i for i, each in enumerate(items) if not is_faint(screen.look(each.y, each.column))]
        if len(marked) == 1:
            if items[marked[0]].mark in agent.pointers and all(each.tick in ("●", "○") for each in items):
                for each in items:  # with a pointer of its own, the dots are ticks
                    each.tick = "[x]" if each.tick == "●" else "[ ]"
            return Menu(items, marked[0], "pointer menu")
    return None


def _item(rows: list[str], y: int) -> Item:
    match = UNNUMBERED.match(rows[y])
    assert match  # every part of it is optional
    return Item(y, match.end(), None, match[1] or "", match[2] or "", y + 1)


def _around(agent: Agent, rows: list[str], item: Item, gaps: bool = False) -> list[Item]:
    return [*reversed(_siblings(agent, rows, item, -1, gaps)), item, *_siblings(agent, rows, item, 1, gaps)]


def _spaced(screen: Screen, agent: Agent, rows: list[str], pointed: Item) -> list[Item]:
    """Options of two rows each, a label over a faint description, with blank rows between them."""
    if not agent.name or pointed.tick:
        return []
    items: list[Item] = []
    for item in _around(agent, rows, pointed, gaps=True):
        if item.mark or not is_faint(screen.look(item.y, item.column)):
            items.append(item)
        elif items and items[-1].stop == item.y:
            items[-1].stop = item.stop
    described = any(item.stop > item.y + 1 for item in items)
    if described and all(a.stop < b.y for a, b in pairwise(items)):
        return items
    pointed.stop = pointed.y + 1
    return []


def _siblings(agent: Agent, rows: list[str], item: Item, step: int, gaps: bool) -> list[Item]:
    siblings = []
    for y in range(item.y + step, len(rows) if step > 0 else -1, step):
        row, sibling = rows[y], _item(rows, y)
        if gaps and not row and rows[y - step]:
            continue
        if not agent.name and RULE.match(row) and 0 < indent(row) <= item.column and len(row) < 30:
            continue  # a separator between groups of options
        if not row or RULE.match(row) or agent.hints.search(row) or agent.more_options.search(row):
            break
        if indent(row) >= item.column:
            sibling = Item(y, indent(row), stop=y + 1)
        elif sibling.column != item.column or sibling.mark not in ("", "↑", "↓", *agent.pointers):
            break
        siblings.append(sibling)
    return siblings


def _join_wrapped(screen: Screen, agent: Agent, rows: list[str], items: list[Item]) -> list[Item]:
    """Fold into each option the rows that continue or describe it."""
    model = next(item for item in items if item.mark in agent.pointers or item.tick)
    if model.tick == "●" and not any(item.tick == "○" for item in items):
        for item in items:  # a lone dot is a pointer, not a radio button
            item.mark, item.tick = item.tick, ""
    joined: list[Item] = []
    for item in items:
        continues = not (item.mark or item.tick) and (
            bool(model.tick)
            or item.column > model.column
            or wraps(rows[item.y - 1], rows[item.y], screen.width, 2)
        )
        if continues and joined:
            joined[-1].stop = item.stop
        elif item.column == model.column and bool(item.tick) == bool(model.tick):
            joined.append(item)
    return joined


def _buttons(screen: Screen, agent: Agent, rows: list[str], lowest: list[int]) -> Menu | None:
    """Short labels side by side, of which exactly one has a background of its own."""
    if not agent.colour_menus:
        return None
    for position, y in enumerate(lowest[:5]):
        labels = list(BUTTON.finditer(rows[y]))
        # Tabs look the same, but have their page below them.
        if len(labels) < 2 or not all(
            agent.hints.search(rows[b]) or RULE.match(rows[b]) for b in lowest[:position]
        ):
            continue
        looks = screen.looks(y)
        # Key hints share the row. They are drawn in two colours, and a button in one.
        count = next((i for i, m in enumerate(labels) if looks[m.start()] != looks[m.end() - 1]), len(labels))
        labels = [label for label in labels[:count] if len(label[0]) < 40 and any(map(str.isalpha, label[0]))]
        if len(labels) < 2 or len(labels) < count:
            continue
        page = looks[max(labels[0].start() - 2, 0)].background
        lit = [
            index
            for index, label in enumerate(labels)
            if looks[label.start()].background != page or looks[label.start()].style & INVERSE
        ]
        if len(lit) == 1:
            return Menu([Item(y, m.start(), stop=y + 1, label=m[0]) for m in labels], lit[0], "buttons")
    return None
