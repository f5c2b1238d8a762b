"""Prompts that read a line at the cursor: yes or no, a letter from a list, or a number from a menu."""

import re
from textwrap import dedent

from msgspec import Struct

from vigilo.reading.dialogs import Dialog
from vigilo.reading.model import Ask, Entry, Key, Option, Recipe
from vigilo.reading.patterns import Agent, Programs
from vigilo.reading.screen import Screen
from vigilo.reading.styles import BOLD, cells, is_faint
from vigilo.reading.text import digest

CLEAR_LINE: tuple[Key, ...] = ("C-u",)
LONGEST_LINE = 8  # rows
ENDING = r"(?: ?[\[(](?P<default>[^\[\]()]{1,20})[\])])?(?P<end> ?[?:>]{0,2}) ?(?P<typed>[^ ]{0,12})$"
# [y/N], (yes/no/[fingerprint]), [J/n], [y,n,q,a,d,?]
LISTED = re.compile(
    r"[\[(](?P<keys>(?:\w{1,8}|\[\w{1,3}\]|[?/])(?:(?: ?[/|] ?|,| or )(?:\[?\w{1,12}\]?|[?/])){1,16})[\])]"
    + ENDING
)
# (Y)es/(N)o, and [y]es, [n]o, [A]ll
SPELLED_ONE = r"[\[(](\w)[\])]([\w' ]{0,24}[\w'])"
SPELLED = re.compile(rf"(?P<keys>{SPELLED_ONE}(?:(?:/|, ){SPELLED_ONE}){{1,8}})" + ENDING)
DEFAULTED = re.compile(r"(?<=\?) [\[(](?P<default>yes|no|y|n)[\])]:? ?(?P<typed>[^ ]{0,12})$", re.IGNORECASE)
# inquirer's expand prompt: (ynH)
PACKED = re.compile(r" \((?P<keys>[a-zA-Z]{1,12}H)\) ?(?P<typed>[^ ]{0,12})$")
# zsh's [nyae]
RUN_TOGETHER = re.compile(r" \[(?P<keys>(?=[a-z]*y)(?=[a-z]*n)[a-z]{2,8})\]\? ?(?P<typed>[^ ]{0,12})$")
# enquirer shows its default after a separator, where typed text would be.
SHOWN_DEFAULT = re.compile(r"(?<=\)) [‣»…] (?:true|false)$")
# nano's " Y Yes" and "^C Cancel"
SHORTCUT = re.compile(r"(?:^ |(?<=  ))(\^?[A-Z]) ([A-Z][a-z]+)")
CONTINUATION = re.compile(r"[\[(]|[^ A-Z]+(?:\?| [^ ])")
ENTRY = re.compile(r"(?:^[ *]{0,8}|(?<=  ))[\[(]?(\d{1,3})[).:\]] +(\S+(?: \S+)*)")
YES_AND_NO = {"y": "Yes", "yes": "Yes", "n": "No", "no": "No"}
PLAIN_YES_NO = [("y", "Yes"), ("n", "No")]


class Line(Struct, frozen=True):
    """The line that the cursor is on, from its start to the cursor."""

    rows: range
    text: str
    rest: str  # after the cursor
    last: str = ""  # the cursor's row alone, since a long row of output can look like the start of this line

    @property
    def asks(self) -> bool:
        return self.text.rstrip().endswith((":", "?", "]", ")"))


class Question(Struct, frozen=True):
    prompt: str
    answers: list[tuple[str, str]]  # what to type, and its label
    default: str | None
    typed: str


def cursor_line(screen: Screen) -> Line:
    """Where tmux did not say, the cursor is taken to follow the last text."""
    y, x = screen.cursor_y, screen.cursor_index
    if y is None:
        y = max(screen.end - 1, 0)
    row = screen.rows[y]
    if x is None or (row.startswith("? ") and SHOWN_DEFAULT.search(row)):
        x = len(row) + bool(row)
    top, text = y, row[:x].ljust(x)
    while top and y - top < LONGEST_LINE and x and not _is_echo(screen, top - 1):
        # A line that wraps at a space leaves a row one short, since tmux drops that space.
        at_space = cells(screen.rows[top - 1]) == screen.width - 1 and CONTINUATION.match(text)
        if not (at_space or screen.is_full(top - 1)):
            break
        top -= 1
        text = screen.rows[top] + " " * bool(at_space) + text
    return Line(range(top, y + 1), text, row[x:], row[:x].ljust(x))


def split_styled(screen: Screen, line: Line) -> tuple[str, str]:
    """A bold question, and what was typed after it and its faint default."""
    looks = screen.looks(line.rows[-1])
    offset = len(line.text) - len(line.last)
    drawn = [
        x for x, look in enumerate(looks[: len(line.text) - offset]) if look.style & BOLD or is_faint(look)
    ]
    end = offset + drawn[-1] + 1 if drawn else len(line.text)
    return line.text[:end], line.text[end:].strip()


def _is_echo(screen: Screen, y: int) -> bool:
    """A resize can leave the start of a prompt above its redrawn self. A rule is no part of one either."""
    row = screen.rows[y]
    return row.startswith("──") or (len(row) > 20 and screen.rows[y + 1].startswith(row))


def _question(programs: Programs, text: str) -> Question | None:
    text = SHOWN_DEFAULT.sub("", text.rstrip())
    start = max(len(text) - 200, 0)
    if match := SPELLED.search(text, start):
        answers = [(key, key + rest) for key, rest in re.findall(SPELLED_ONE, match["keys"])]
        bracketed = re.findall(r"\[(\w)\]", match["keys"])  # vim's [Y]es, (N)o
        default = next(
            (key for key, label in answers if label == match["default"] or [key] == bracketed), None
        )
        return Question(text[: match.start()], answers, default, match["typed"])
    if (match := LISTED.search(text, start)) and (question := _listed(match)):
        return question
    if match := PACKED.search(text, start):
        return Question(
            text[: match.start()], [(key.lower(), key) for key in match["keys"]], None, match["typed"]
        )
    if match := RUN_TOGETHER.search(text, start):
        answers = PLAIN_YES_NO if match["keys"] == "yn" else [(key, key) for key in match["keys"]]
        return Question(text[: match.start()], answers, None, match["typed"])
    if match := DEFAULTED.search(text, start):
        answers = PLAIN_YES_NO if len(match["default"]) == 1 else [("yes", "Yes"), ("no", "No")]
        return Question(text[: match.start()], answers, match["default"], match["typed"])
    if match := programs.bare_questions.search(text):
        return Question(match[match.re.groups and 1], PLAIN_YES_NO, None, text[match.end() :])
    return None


def _listed(match: re.Match[str]) -> Question | None:
    """Keys between brackets. A path or a count looks alike, as in (src/app) and (3/10)."""
    text, commas = match.string, "," in match["keys"]
    spelled = match["keys"].split(",") if commas else re.split(r" ?[/|] ?| or ", match["keys"])
    # ssh's "[fingerprint]" stands for something to type, whereas conda's "[y]" is the default.
    spelled = [key for key in spelled if key and not (key.startswith("[") and len(key) > 5)]
    keys = [key.strip("[]") for key in spelled]
    asks = (
        match["end"].strip() or "?" in text or all(len(key) == 1 or key.lower() in YES_AND_NO for key in keys)
    )
    if len(keys) < 2 or not asks or all(re.search(r"\d", key) for key in keys):
        return None
    marked = [key.strip("[]") for key in spelled if key[0].isupper() or key[0] == "["]
    default = match["default"] or (marked[0] if len(marked) == 1 and not commas else None)
    named = not commas and {YES_AND_NO.get(key.lower()) for key in keys[:2]} == {"Yes", "No"}
    answers = [
        (key.lower(), YES_AND_NO[key.lower()]) if named and key.lower() in YES_AND_NO else (key, key)
        for key in keys
    ]
    return Question(text[: match.start()], answers, default, match["typed"])


def find_line_question(screen: Screen, agent: Agent, programs: Programs, line: Line) -> Dialog | None:
    top = line.rows.start
    numbers = None
    question = _question(programs, line.text)
    below = _numbered_above(screen, screen.end) if line.text.startswith("? ") else None
    if question is None and below and below[0] == line.rows.stop:  # as inquirer prints its list
        numbers = sorted(below[1])
        words, typed = split_styled(screen, line)
        question = Question(words, [(str(number), below[1][number]) for number in numbers], None, typed)
    if question is None:
        prompt = programs.line_prompts.search(line.text)
        if agent.name or not prompt or not (listed := _numbered_above(screen, top)):
            return None
        top, entries = listed
        numbers = sorted(entries)
        heading = screen.rows[top - 1] if top else ""
        asks = heading.endswith(("?", ":")) and not any(map(str.isalpha, prompt[0]))
        answers = [(str(number), entries[number]) for number in numbers]
        question = Question(heading if asks else prompt[0], answers, None, line.text[prompt.end() :].strip())
        top -= asks
    first, context, cut = _context(screen, agent, programs, top)
    options = tuple(
        Option(numbers[index] if numbers else index + 1, label, lasting=bool(agent.lasting.search(label)))
        for index, (_, label) in enumerate(question.answers)
    )
    keys = {option.n: key for option, (key, _) in zip(options, question.answers, strict=True)}
    default = (question.default or "").lower()
    selected = next((n for n, key in keys.items() if key.lower() == default), None)
    words = question.prompt.strip().removeprefix("? ").removesuffix(" ›")
    typed = question.typed + line.rest
    return Dialog(
        Ask(words, dedent("\n".join(context)).strip("\n"), options, selected, cut=cut),
        Recipe("key" if programs.instant_questions.search(line.text) else "line", keys),
        Entry("line", typed, clear=CLEAR_LINE),
        digest(words, question.answers, _identity(screen, agent, context)),
        tuple(y for y in range(first, screen.end if below else line.rows.stop) if screen.rows[y]),
        "line question",
    )


def find_editor_question(screen: Screen, agent: Agent, programs: Programs, line: Line) -> Dialog | None:
    """A question in an editor's last rows, which acts on a single key."""
    y = line.rows[-1]
    shortcuts = [pair for row in screen.rows[y + 1 : screen.end] for pair in SHORTCUT.findall(row)]
    if line.last.rstrip().endswith("?") and [key for key, _ in shortcuts[:2]] == ["Y", "N"]:
        answers = [(key.lower().replace("^", "C-"), label) for key, label in shortcuts]
        question: Question | None = Question(line.last, answers, None, "")
    else:
        question = _question(programs, line.last) if y == len(screen.rows) - 1 else None
    if question is None or question.typed:
        return None
    top = y if question.prompt.strip() else max(y - 1, 0)
    words = question.prompt.strip() or screen.rows[top].strip()
    options = tuple(
        Option(n, label, lasting=bool(agent.lasting.search(label)))
        for n, (_, label) in enumerate(question.answers, 1)
    )
    keys = {n: key for n, (key, _) in enumerate(question.answers, 1)}
    selected = next((n for n, key in keys.items() if key == question.default), None)
    return Dialog(
        Ask(words, "", options, selected),
        Recipe("key", keys),
        None,
        digest(words, question.answers, screen.lines[:top]),
        tuple(row for row in range(top, screen.end) if screen.rows[row]),
        "editor's question",
    )


def _identity(screen: Screen, agent: Agent, context: list[str]) -> object:
    # An agent pads and wraps a subject itself.
    return " ".join(row.strip() for row in context) if agent.name else "".join(context)


def _numbered_above(screen: Screen, y: int) -> tuple[int, dict[int, str]] | None:
    """A list that counts from 0 or 1, perhaps with gaps, and ends just above row `y`, in one column or several."""
    entries: dict[int, str] = {}
    if y and not screen.rows[y - 1]:
        y -= 1
    while y and ENTRY.match(screen.rows[y - 1]):
        found = {int(number): label for number, label in ENTRY.findall(screen.rows[y - 1])}
        if found.keys() & entries.keys():
            break
        entries |= found
        y -= 1
    counts = len(entries) > 1 and {1} <= entries.keys() and bool({0, 2} & entries.keys())
    return (y, entries) if counts else None


def _context(screen: Screen, agent: Agent, programs: Programs, stop: int) -> tuple[int, list[str], bool]:
    """What was printed since the command or the last answer: its first row, its lines, and if it is cut."""
    while stop and stop < len(screen.rows) and _is_echo(screen, stop - 1) and screen.rows[stop - 1][0] != "─":
        stop -= 1
    lines: list[str] = []
    y = stop
    while y and not agent.name and (answered := _question(programs, screen.rows[y - 1])) and answered.typed:
        y -= 1
    if y < stop:  # a run of questions with nothing between them is all about the command
        return (
            stop,
            [row for row in screen.rows[max(y - 1, 0) : y] if programs.shell_prompts.search(row)],
            False,
        )
    while y:
        top = y - 1
        while top and y - top < LONGEST_LINE and screen.is_full(top - 1) and not agent.name:
            top -= 1
        text = "".join(screen.rows[top:y])
        if agent.name and (not text or text.startswith("──")):
            break
        earlier = _question(programs, text) if "?" in text or "]" in text or "/" in text[-20:] else None
        if earlier and (earlier.typed or agent.name):
            break
        lines.append(text)
        y = top
        if programs.shell_prompts.search(text):
            break
    else:
        return 0, lines[::-1], screen.end >= len(screen.rows) - 1
    return y, lines[::-1], False
