"""What a reading takes, and what it gives."""

from enum import IntFlag
from typing import Literal

from msgspec import Struct

State = Literal["ask", "wait", "work", "idle", "dead"]

# The terminal's default, one of its 256 colours, or "#rrggbb".
Colour = int | str | None
# Unstyled narrow text, or (text, foreground, background, Style bits).
Run = str | tuple[str, Colour, Colour, int]
Row = tuple[Run, ...]

# The names that may be sent as keys, besides single printable characters.
Key = Literal[
    "Up", "Down", "Left", "Right", "Enter", "Escape", "Space", "Tab", "BTab", "BSpace",
    "PageUp", "PageDown", "Home", "End", "C-a", "C-c", "C-e", "C-f", "C-k", "C-o", "C-s", "C-t", "C-u",
]  # fmt: skip


class Style(IntFlag):
    BOLD = 1
    DIM = 2
    ITALIC = 4
    UNDERLINE = 8
    INVERSE = 16
    STRIKE = 32
    WIDE = 64  # every character of the run takes two cells


class PaneFacts(Struct, frozen=True):
    """What tmux knows about a pane besides its text. Any of it may be unknown."""

    command: str | None = None
    title: str | None = None
    width: int | None = None
    height: int | None = None
    cursor_x: int | None = None
    cursor_y: int | None = None
    cursor_visible: bool | None = None
    alternate_screen: bool | None = None
    pane_dead: bool | None = None
    pane_dead_status: int | None = None
    # The terminal reads whole lines and does not echo them, as at a password prompt.
    hides_input: bool | None = None
    # The command is blocked reading the terminal. Known for sure only of a shell, which reads no sockets.
    reads_line: bool | None = None


class Option(Struct, frozen=True, omit_defaults=True):
    n: int
    label: str
    description: str = ""
    takes_text: bool = False
    needs_text: bool = False  # means nothing without text, as "Type something else"
    lasting: bool = False  # outlives this question: "don't ask again", a saved default
    cut: bool = False  # the program shortened the label
    checked: bool = False
    alone: bool = False  # in a multi-select, it has no box: choosing it is the whole answer


class Ask(Struct, frozen=True):
    """A question as the person is shown it."""

    prompt: str
    context: str
    options: tuple[Option, ...]
    selected: int | None = None
    multi: bool = False
    cut: bool = False  # part of the subject is out of view
    more: bool = False  # some options are scrolled out of view
    blocked: str | None = None  # why options cannot be chosen from the card, in a sentence for the person


class Recipe(Struct, frozen=True):
    """How the keys of the dialog on screen work."""

    # key: the option's key alone. line: its key, then Enter. arrows: move to it, then Enter.
    pick: Literal["key", "line", "arrows"]
    keys: dict[int, str] = {}  # by option number, where it is not the digit itself
    horizontal: bool = False
    # Multi-select: tick with the option's key, or with Space on its row; then go to `submit_row`, where
    # the dialog has such a row among its options, and press `submit`.
    toggle: Literal["key", "space"] = "space"
    submit_row: int | None = None
    has_submit_row: bool = False  # also while it is scrolled out of view
    submit: tuple[Key, ...] = ("Enter",)
    tick_all: int | None = None  # the option that ticks all the others, and is ticked when they are
    free_keys: Key | None = None  # gives the list the keys, which a draft or a field has now
    # By option number. field: choosing it opens a field. amend: Tab on its row does.
    # composer: choosing it ends the turn, and the text goes to the agent's input box.
    text_via: dict[int, Literal["field", "amend", "composer"]] = {}


class Entry(Struct, frozen=True):
    """The place where typed text would appear: an input box, a dialog's focused field or a prompt row."""

    kind: Literal["composer", "field", "line"]
    text: str = ""  # what it already holds, without ghost text or the prompt itself
    secret: bool = False
    multiline: bool = False  # known to take a bracketed paste as one piece
    pasted: bool = False  # `text` has a placeholder that stands for pasted text
    enter_delay: float = 0.0  # seconds after a paste during which this program loses an Enter
    clear: tuple[Key, ...] = ()  # removes some or all of `text`, and is harmless when it is empty
    next_row: tuple[Key, ...] = ()  # takes the cursor a row down, and does nothing on the last


class Reading(Struct, frozen=True):
    """One frame, understood. What takes several frames to tell is the watcher's business."""

    state: State
    agent: str | None
    fingerprint: str  # of the content alone: the same for as long as the same thing would take the answer
    decided_by: str  # the signature or rule that settled the state
    lines: tuple[str, ...]  # the screen as plain text, exactly as tmux would search it
    preview: range  # the meaningful rows: without trailing blanks, and for an agent an empty input box
    guard_rows: tuple[int, ...]  # the rows that must still stand when a key is sent; none that animate
    progress: int  # a hash of the output, leaving out spinners, timers, blinks, status lines and the draft
    ask: Ask | None = None
    recipe: Recipe | None = None  # None: this dialog cannot be driven with certainty
    entry: Entry | None = None  # None: text has nowhere safe to go
    unsure: bool = False  # an agent with no input box, spinner or dialog that we recognise
    interrupt: tuple[Key, ...] = ()
    task: str | None = None
    # In `ask`: the fingerprint without the options, which holds while a long list is scrolled.
    subject: str = ""
    signals: dict[str, str] = {}  # todos, subagents, tokens, context, cost, error, limit
