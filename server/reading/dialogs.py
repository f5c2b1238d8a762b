"""A live menu as a question, with the keys that answer it."""

from msgspec import Struct
from msgspec.structs import replace

from vigilo.reading.composer import Composer, composer_entry
from vigilo.reading.items import KEYS_ONLY, Menu
from vigilo.reading.menus import find_menus
from vigilo.reading.model import Ask, Entry, Recipe
from vigilo.reading.options import Choice, preview_column, read_choices
from vigilo.reading.patterns import Agent, DialogRule, Programs
from vigilo.reading.screen import RULE, SIDES, Screen, indent
from vigilo.reading.subject import read_subject
from vigilo.reading.text import digest

DRAFT_IN_THE_WAY = (
    "A draft in the agent's input box takes the keys. Enter sends it as a message; the terminal can clear it."
)
NO_CURSOR = "The highlighted option cannot be seen, so use the keys or the terminal."
NO_LIST = "This dialog has no list of options, so use the keys or the terminal."
NO_QUESTION = "The start of this menu cannot be seen, so use the keys or the terminal."
# These also begin quotations, bullets and log lines, so alone they prove nothing.
WEAK_POINTERS = ">●→▸»"


class Dialog(Struct, frozen=True):
    ask: Ask
    recipe: Recipe | None
    entry: Entry | None
    fingerprint: str
    guard_rows: tuple[int, ...]
    kind: str
    subject: str = ""


def find_dialog(screen: Screen, agent: Agent, programs: Programs, composer: Composer | None) -> Dialog | None:
    """A menu above a live input box is history, unless the agent says that a draft is in its way."""
    if composer and not serves_dialog(screen, agent, composer):
        return None
    for menu in find_menus(screen, agent, composer.rows.start if composer else screen.end):
        if composer or _is_live(screen, agent, programs, menu):
            return _dialog(screen, agent, programs, menu, composer)
    return None


def serves_dialog(screen: Screen, agent: Agent, composer: Composer) -> bool:
    """The agent says that a dialog is open above this input box."""
    above = screen.rows[max(composer.rows.start - 5, 0) : composer.rows.start]
    return agent.draft_blocks.first(above) is not None or _is_field(screen, agent, composer)


def _is_field(screen: Screen, agent: Agent, composer: Composer) -> bool:
    """The box belongs to the dialog above it."""
    return agent.field_hints.first(screen.rows[composer.rows.stop : screen.end]) is not None


def _is_live(screen: Screen, agent: Agent, programs: Programs, menu: Menu) -> bool:
    first, cursor = menu.items[0], screen.cursor_y
    tail = screen.rows[menu.stop : screen.end]
    if programs.shell_prompts.first(tail):
        return False
    if menu.under_open_heading:
        return True
    holds_cursor = cursor is not None and first.y <= cursor < menu.stop
    hinted = agent.hints.first(screen.rows[max(first.y - 2, 0) : screen.end]) is not None
    # A menu that was merely printed is followed by a cursor that shows.
    if (
        screen.facts.cursor_visible
        and not holds_cursor
        and not agent.commands.search(screen.facts.command or "")
    ):
        return False
    words = [row for row in map(screen.bare, range(menu.stop, screen.end)) if row and not RULE.match(row)]
    boxed = screen.rows[first.y].lstrip()[0] in SIDES
    if agent.name is None:
        mark = menu.items[menu.selected or 0].mark
        visible = screen.facts.cursor_visible
        distinct = mark not in WEAK_POINTERS or (first.number is not None and visible is False)
        convincing = hinted or boxed or (distinct and not visible)
        return convincing and len(words) <= 6
    if menu.kind == "pointer menu" and not (hinted or boxed):
        return False
    if holds_cursor or preview_column(screen, menu):
        return True
    later = any(
        agent.history.search(row) and not RULE.match(row) and indent(row) < first.column - 5 for row in tail
    )
    return (
        not later
        and len(words) <= (14 if hinted or boxed else 6)
        and not agent.dialog_top.first(tail[2 if first.number else 0 :])
    )


def _dialog(
    screen: Screen, agent: Agent, programs: Programs, menu: Menu, composer: Composer | None
) -> Dialog:
    end = composer.rows.start if composer else screen.end
    subject = read_subject(screen, agent, programs, menu.items[0].y)
    rows = [screen.bare(y) for y in range(subject.top, end)]
    rule = next((rule for rule in agent.dialogs if rule.when.first(rows)), None)
    choices = read_choices(screen, agent, menu, rows, lasting=bool(rule and rule.lasting))
    options = tuple(choice.option for choice in choices)
    multi = menu.is_multi
    typed = next((choice.typed for choice in choices if choice.typed is not None), None)
    if composer and _is_field(screen, agent, composer):
        typed, composer = composer_entry(screen, agent, composer).text, None
    more = (
        options[0].n > 1
        or any(item.mark in ("↑", "↓") for item in menu.items)
        or agent.more_options.first(rows[max(menu.items[0].y - subject.top - 1, 0) :]) is not None
    )
    recipe = _recipe(agent, menu, choices, rule, multi, in_field=typed is not None)
    selected = None if menu.selected is None else options[menu.selected].n
    if menu.on_submit:
        selected = recipe.submit_row
    elif selected and recipe.submit_row and selected >= recipe.submit_row:
        selected += 1  # an option below the submit row must never be taken for it
    entry, blocked = None, rule.blocked if rule else None
    if composer:
        entry = composer_entry(screen, agent, composer)
        # A second stash would overwrite the first.
        if agent.stash and not agent.stash_full.first(screen.rows[composer.rows.stop : screen.end]):
            recipe = replace(recipe, free_keys=agent.stash)
        else:
            blocked = DRAFT_IN_THE_WAY
    elif typed is not None:
        entry = Entry("field", typed, enter_delay=agent.enter_delay, clear=agent.clear_field)
        if agent.leave_field:
            recipe = replace(recipe, free_keys=agent.leave_field, toggle=agent.toggle)
    if not blocked and not composer and selected is None and (recipe.pick == "arrows" or multi):
        blocked = NO_CURSOR
    if not (blocked or agent.name or subject.prompt or menu.items[0].number):
        blocked = NO_QUESTION
    if menu.kind == KEYS_ONLY:
        options, selected, blocked = (), None, NO_LIST
    cut = subject.cut or bool(agent.subject_cut.first(rows)) or _is_clipped(screen, agent, menu, subject.top)
    ask = Ask(subject.prompt, subject.context, options, selected, multi, cut, more, blocked)
    fingerprint = digest(subject.identity, multi, [(choice.option.n, choice.identity) for choice in choices])
    # Below the options only the key hints are the dialog's own, and sure to stand still.
    guard_rows = tuple(
        y
        for y in range(subject.top, end)
        if screen.rows[y] and (y < menu.stop or agent.hints.search(screen.rows[y]))
    )
    return Dialog(
        ask,
        None if blocked else recipe,
        entry,
        fingerprint,
        guard_rows,
        menu.kind,
        subject.identity,
    )


def _is_clipped(screen: Screen, agent: Agent, menu: Menu, top: int) -> bool:
    """A panel at its full height and filled to the buttons drops the rest of its subject without a sign."""
    if not agent.tallest_dialog or menu.kind != "buttons":
        return False
    height = sum(row.lstrip().startswith(agent.panel) for row in screen.rows[top : screen.end])
    return height >= agent.tallest_dialog and bool(screen.bare(max(menu.items[0].y - 3, 0)))


def _recipe(
    agent: Agent, menu: Menu, choices: list[Choice], rule: DialogRule | None, multi: bool, in_field: bool
) -> Recipe:
    digits_work = not in_field and all(item.number is not None and item.number < 10 for item in menu.items)
    submit_row = None
    if menu.submit_y is not None:
        # The row has no number of its own, and is reached as the one after the option above it.
        above = [choice for choice, item in zip(choices, menu.items, strict=True) if item.y < menu.submit_y]
        submit_row = above[-1].option.n + 1
    return Recipe(
        ((rule and rule.pick) or agent.pick) if digits_work else "arrows",
        horizontal=menu.kind == "buttons",
        toggle=agent.toggle if digits_work else "space",
        submit_row=submit_row,
        has_submit_row=multi and (submit_row is not None or agent.scrolls_to_submit),
        tick_all=next((each.option.n for each in choices if agent.tick_all.search(each.option.label)), None),
        submit=agent.submit or ("Enter",),
        text_via={choice.option.n: choice.text_rule.via for choice in choices if choice.text_rule},
    )
