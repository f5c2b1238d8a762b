"""Finding the lowest menu on a screen: numbered, pointed at, ticked, or a row of buttons."""

import re
from itertools import pairwise

from vigilo.reading.items import KEYS_ONLY, RADIOS, TICK, UNTICKED, Item, Menu, odd_one
from vigilo.reading.lists import find_headed_list
from vigilo.reading.memo import by_row
from vigilo.reading.patterns import Agent
from vigilo.reading.screen import RULE, Screen, indent
from vigilo.reading.styles import INVERSE, is_faint
from vigilo.reading.text import wraps

NUMBERED = re.compile(
    rf" *(?:([^\w\s(\[]) *)?(?:({TICK}) )?(\d{{1,3}})[.)](?: +|$|(?=[^\W\d]))(?:({TICK}) *)?"
)
UNNUMBERED = re.compile(rf" *(?:([^\w\s(\[●○◉◯◼◻☐☑☒⬢⬡■□]) *)?(?:✔ |({TICK}|[●○]|\([ •*]\)) +)?")
INLINE_RADIOS = re.compile(r"([●○]) ([^●○]+?)(?: / |$)")
BUTTON = re.compile(r"[^ ]+(?: [^ ]+)*")
# How far above the last row a menu may end, and how many rows one option may take.
LONGEST_TAIL = 40
SHORT_TAIL = 24
TALLEST_OPTION = 12
DEEPEST_MENU = 12  # columns
LONGEST_SEPARATOR = 30


_numbered_row = by_row(NUMBERED.match)


def find_menus(screen: Screen, agent: Agent, end: int) -> list[Menu]:
    """Candidates that end above row `end`, the lowest first."""
    if not agent.pointers and not agent.colour_menus:
        return []
    if agent.name is None and end == screen.end and (headed := find_headed_list(screen, agent)):
        return [headed]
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


def _numbered_at(screen: Screen, row: str, y: int) -> re.Match[str] | None:
    """A label that wraps can squeeze out the space after its number. Only its look tells that from "1.txt"."""
    match = _numbered_row(row)
    if match and match.end() == match.end(3) + 1 < len(row):
        return match if screen.look(y, match.end(3)) != screen.look(y, match.end()) else None
    return match


def _numbered(screen: Screen, agent: Agent, rows: list[str], lowest: list[int]) -> Menu | None:
    unpointed, covered = None, len(rows)
    for y in lowest:
        last = _numbered_at(screen, rows[y], y) if y < covered else None
        if last and (items := _count_down(screen, agent, rows, y, last)):
            menu = Menu(items, None, "numbered menu")
            _set_extents(menu, agent, rows)
            # The top of a list is no menu of its own, but a list inside a preview may stand beside one.
            covered = items[0].y if last.start(3) < DEEPEST_MENU else covered
            pointed = [
                index
                for index, item in enumerate(items)
                if item.mark in agent.pointers
                # Ink centres the pointer on a label of several rows.
                or any(_is_pointer(agent, row, item.left) for row in rows[item.y + 1 : item.stop])
            ]
            if len(pointed) == 1:
                menu.selected = pointed[0]
            elif not pointed and agent.colour_menus:
                menu.selected = odd_one([screen.look(item.y, last.start(3)).background for item in items])
            if menu.selected is not None or menu.on_submit or agent.draft_blocks.first(rows[y:]):
                return menu
            below = [row for row in rows[menu.stop :] if row and not RULE.match(row)]
            if agent.name and not (pointed or unpointed) and covered < y and agent.hints.first(below[-2:]):
                # A narrow column can squeeze the pointer out, which leaves the colour.
                menu.selected = odd_one([screen.look(item.y, item.column).foreground for item in items])
                unpointed = menu if menu.selected is not None and len(below) <= 4 else None
    return unpointed


def _is_pointer(agent: Agent, row: str, before: int) -> bool:
    return row[:before].strip() in agent.pointers


def _count_down(screen: Screen, agent: Agent, rows: list[str], y: int, last: re.Match[str]) -> list[Item]:
    items: list[Item] = []
    expected = int(last[3])
    for above in range(y, -1, -1):
        row = rows[above]
        match = _numbered_at(screen, row, above)
        if match and int(match[3]) == expected and abs(match.end(3) - last.end(3)) <= 1:
            tick, left = match[2] or match[4] or "", min(match.start(3), last.start(3))
            items.append(Item(above, match.end(), expected, match[1] or "", tick, left=left))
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


def _set_extents(menu: Menu, agent: Agent, rows: list[str]) -> None:
    limits = [item.y for item in menu.items[1:]] + [len(rows)]
    for item, limit in zip(menu.items, limits, strict=True):
        item.stop = item.y + 1
        for y in range(item.y + 1, limit):
            row = rows[y]
            pointed = _is_pointer(agent, row, item.left)
            text = row[item.left :].strip() if pointed else row.strip()
            if item.tick and agent.submit_rows.search(text):
                menu.submit_y, menu.on_submit = y, pointed
                break
            if not row or RULE.match(row) or agent.more_options.search(row) or agent.subject_cut.search(row):
                break
            if not pointed and indent(row) < item.left:
                break
            if (
                limit == len(rows)
                and indent(row) < item.column - 4 * bool(item.tick)
                and agent.hints.search(row)
            ):
                break
            item.stop = y + 1


def _unnumbered(screen: Screen, agent: Agent, rows: list[str], lowest: list[int]) -> Menu | None:
    covered = len(rows)
    for y in lowest[:SHORT_TAIL]:
        item = _item(rows, y)
        pointed = item.mark in agent.pointers
        if y >= covered or not (pointed or item.tick) or item.column >= len(rows[y]):
            continue
        if agent.history.search(screen.rows[y]) and y != screen.cursor_y:
            continue
        if item.tick in RADIOS and len(radios := list(INLINE_RADIOS.finditer(rows[y]))) > 1:
            items = [Item(y, radio.start(2), stop=y + 1, label=radio[2]) for radio in radios]
            return Menu(items, odd_one([radio[1] == "●" for radio in radios]), "buttons")
        spaced = _spaced(screen, agent, rows, item)
        items = spaced or _join_wrapped(screen, agent, rows, _around(screen, agent, rows, item))
        if (len(items) < 2 and not (spaced and y == screen.cursor_y)) or not agent.pointers:
            continue
        marked = [index for index, each in enumerate(items) if each.mark in agent.pointers]
        if len(marked) > 1:
            covered = items[0].y  # a quotation or a list of bullets, from whichever row it is read
        if not marked and item.tick in RADIOS:
            marked = [index for index, each in enumerate(items) if each.tick not in UNTICKED]
        if not marked and item.tick:
            marked = [i for i, each in enumerate(items) if not is_faint(screen.look(each.y, each.column))]
        if len(marked) == 1:
            return Menu(items, marked[0], "pointer menu")
    return None


def _item(rows: list[str], y: int) -> Item:
    match = UNNUMBERED.match(rows[y])
    assert match  # every part of it is optional
    return Item(y, match.end(), None, match[1] or "", match[2] or "", y + 1)


def _around(screen: Screen, agent: Agent, rows: list[str], item: Item, gaps: bool = False) -> list[Item]:
    return [
        *reversed(_siblings(screen, agent, rows, item, -1, gaps)),
        item,
        *_siblings(screen, agent, rows, item, 1, gaps),
    ]


def _spaced(screen: Screen, agent: Agent, rows: list[str], pointed: Item) -> list[Item]:
    """Options of two rows each, a label over a faint description, with blank rows between them."""
    if not agent.name or pointed.tick:
        return []
    items: list[Item] = []
    for item in _around(screen, agent, rows, pointed, gaps=True):
        if item.mark or not is_faint(screen.look(item.y, item.column)):
            items.append(item)
        elif items and items[-1].stop == item.y:
            items[-1].stop = item.stop
    described = any(item.stop > item.y + 1 for item in items)
    if described and all(a.stop < b.y for a, b in pairwise(items)):
        return items
    pointed.stop = pointed.y + 1
    return []


def _siblings(screen: Screen, agent: Agent, rows: list[str], item: Item, step: int, gaps: bool) -> list[Item]:
    siblings = []
    for y in range(item.y + step, len(rows) if step > 0 else -1, step):
        row, sibling = rows[y], _item(rows, y)
        if (gaps and not row and rows[y - step]) or (not agent.name and _is_separator(rows, y, step, item)):
            continue
        if not row or RULE.match(row) or agent.hints.search(row) or agent.more_options.search(row):
            break
        if indent(row) >= item.column:
            sibling = Item(y, indent(row), stop=y + 1)
        elif step > 0 and not agent.name and _spills(screen, y):
            sibling = Item(y, item.column + 1, stop=y + 1)
        elif sibling.column != item.column or sibling.mark not in ("", "↑", "↓", *agent.pointers):
            break
        siblings.append(sibling)
    return siblings


def _is_separator(rows: list[str], y: int, step: int, item: Item) -> bool:
    """A short rule with more of the list beyond it."""
    if not 0 < y < len(rows) - 1 or len(rows[y]) > item.column + LONGEST_SEPARATOR or not RULE.match(rows[y]):
        return False
    return rows[y].lstrip()[0] == "─" and _item(rows, y + step).column == item.column < len(rows[y + step])


def _spills(screen: Screen, y: int) -> bool:
    """A label in a box can wrap to the box's margin, left of where it began."""
    row = screen.bare(y)
    return (
        row != screen.rows[y]
        and row.lstrip()[0].isalnum()
        and wraps(screen.bare(y - 1), row, screen.width, 3)
    )


def _join_wrapped(screen: Screen, agent: Agent, rows: list[str], items: list[Item]) -> list[Item]:
    """Fold into each option the rows that continue or describe it."""
    model = next(item for item in items if item.mark in agent.pointers or item.tick)
    if model.tick == "●" and not any(item.tick == "○" for item in items):
        for item in items:  # a lone dot is a pointer, not a radio button
            item.mark, item.tick = item.tick, ""
    joined: list[Item] = []
    for item in items:
        continues = (
            not (item.mark or item.tick)
            and (
                bool(model.tick)
                or item.column > model.column
                # A row that a preview box fills was not wrapped.
                or (
                    wraps(rows[item.y - 1], rows[item.y], screen.width, 2)
                    and rows[item.y - 1][-1:] not in "│╮╯┐┘"
                )
            )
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
