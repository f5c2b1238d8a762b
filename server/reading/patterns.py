"""The compiled form of state_patterns.py."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from vigilo.reading.memo import by_row
from vigilo.reading.model import Key


class Signatures:
    """A list of regular expressions. Rows mostly outlive a frame, so the answer for each is remembered."""

    def __init__(self, sources: Iterable[str] = ()) -> None:
        self._patterns = [re.compile(source) for source in sources]
        self.search = by_row(self._search) if self._patterns else self._search

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def _search(self, text: str) -> re.Match[str] | None:
        for pattern in self._patterns:
            if match := pattern.search(text):
                return match
        return None

    def first(self, rows: Iterable[str]) -> re.Match[str] | None:
        return next(filter(None, map(self.search, rows)), None) if self._patterns else None


NONE = Signatures()
Pick = Literal["key", "line", "arrows"]


class Entries(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class InputBox(Entries, frozen=True):
    prompt: Signatures
    top: Signatures = NONE
    bottom: Signatures = NONE
    side: Signatures = NONE
    status_rows: int = 0
    last: bool = False
    secret: Signatures = NONE


class TextOption(Entries, frozen=True):
    label: Signatures
    via: Literal["field", "amend", "composer"]
    needs_text: bool = False
    when: Signatures = NONE


class DialogRule(Entries, frozen=True):
    when: Signatures
    pick: Pick | None = None
    lasting: bool = False
    blocked: str | None = None


class Pager(Entries, frozen=True):
    shows: Literal["subject", "transcript"]
    when: Signatures = NONE
    open: Key | None = None
    opened: Signatures = NONE
    turn: Literal["PageUp", "PageDown", "WheelUp", "WheelDown"] | None = None
    more: Signatures = NONE
    close: Key | Literal["q"] | None = None


class Agent(Entries, frozen=True):
    name: str | None = None
    commands: Signatures = NONE
    titles: Signatures = NONE
    marks: tuple[str, ...] = ()
    line_based: bool = False
    panel: str = ""
    scrollbar: str = ""

    input_boxes: tuple[InputBox, ...] = ()
    placeholders: Signatures = NONE
    pasted: Signatures = NONE
    shell_mode: Signatures = NONE
    views: Signatures = NONE
    busy: Signatures = NONE
    busy_footer: Signatures = NONE
    busy_titles: Signatures = NONE
    history: Signatures = NONE
    status_rows: Signatures = NONE
    queued: Signatures = NONE
    exits: Signatures = NONE

    pointers: tuple[str, ...] = ()
    colour_menus: bool = False
    cursor_in_fields: bool = False
    hints: Signatures = NONE
    dialog_top: Signatures = NONE
    subject_start: Signatures = NONE
    subject_cut: Signatures = NONE
    prompts: Signatures = NONE
    headings: Signatures = NONE
    noise: Signatures = NONE
    tabs: Signatures = NONE
    confirmations: Signatures = NONE
    field_hints: Signatures = NONE
    more_options: Signatures = NONE
    submit_rows: Signatures = NONE
    tick_all: Signatures = NONE
    draft_blocks: Signatures = NONE
    stash_full: Signatures = NONE
    lasting: Signatures = NONE
    breaks_after: str = ""
    tallest_dialog: int = 0

    pick: Pick = "arrows"
    toggle: Literal["key", "space"] = "space"
    scrolls_to_submit: bool = False
    submit: tuple[Key, ...] = ()
    text_options: tuple[TextOption, ...] = ()
    dialogs: tuple[DialogRule, ...] = ()
    interrupt: tuple[Key, ...] = ()
    clear: tuple[Key, ...] = ()
    clear_field: tuple[Key, ...] = ()
    next_row: tuple[Key, ...] = ()
    stash: Key | None = None
    leave_field: Key | None = None
    pagers: tuple[Pager, ...] = ()
    scroll_marks: Signatures = NONE
    multiline: bool = False
    enter_delay: float = 0.0

    signals: dict[str, Signatures] = {}
    errors: Signatures = NONE
    red_errors: Signatures = NONE
    limits: Signatures = NONE
    request: Signatures = NONE
    task_titles: Signatures = NONE
    todo_done: Signatures = NONE
    todo_open: Signatures = NONE


class Programs(Entries, frozen=True):
    shells: Signatures = NONE
    hosts: Signatures = NONE
    viewers: Signatures = NONE
    shell_prompts: Signatures = NONE
    short_prompts: Signatures = NONE
    repl_prompts: Signatures = NONE
    inserting: Signatures = NONE
    never_read: Signatures = NONE
    progress_lines: Signatures = NONE
    pager_prompts: Signatures = NONE
    line_prompts: Signatures = NONE
    secret_prompts: Signatures = NONE
    masked_fields: Signatures = NONE
    bare_questions: Signatures = NONE
    instant_questions: Signatures = NONE
    crashes: Signatures = NONE
    suspended: Signatures = NONE


class Patterns(Struct, frozen=True):
    agents: dict[str, Agent]
    common: Agent  # reads the boxes and menus of programs that have no entry
    programs: Programs
