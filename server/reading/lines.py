"""Prompts that read a line at the cursor: yes or no, a letter from a list, or a number from a menu."""

import re
from textwrap import dedent

from msgspec import Struct

from vigilo.reading.dialogs import Dialog
from vigilo.reading.model import Ask, Entry, Key, Option, Recipe
from vigilo.reading.patterns import Agent, Programs
from vigilo.reading.screen import Screen
from vigilo.reading.styles import BOLD, INVERSE, cells, is_faint
from vigilo.reading.text import NEVER_WRAPPED, digest

CLEAR_LINE: tuple[Key, ...] = ("C-u",)
LONGEST_LINE = 8  # rows
ENDING = r"(?: ?[\[(](?P<default>[^\[\]()]{1,20})[\])])?(?P<end> ?[?:>]{0,2}) ?(?P<typed>[^ ]{0,12})$"
# [y/N], (yes/no/[fingerprint]), [J/n], [y,n,q,a,d,?]
LISTED = re.compile(
    r"[\[(](?P<keys>(?:\w{1,8}|\[\w{1,3}\]|[?/])(?:(?: ?[/|] ?|,| or )(?:\[?\w{1,12}\]?|[?/])){1,16})[\])]"
    + ENDING
)
# (Y)es/(N)o, and [y]es, [n]o, Save (A)ll
SPELLED_ONE = r"([\[(])(\w)[\])]([\w' -]{0,24}[\w'])"
SPELLED = re.compile(rf"(?P<keys>{SPELLED_ONE}(?:(?:/|, (?:\w{{1,12}} )?){SPELLED_ONE}){{1,8}})" + ENDING)
SPELLED_ANSWER = re.compile(r"((?:\w+ )?)" + SPELLED_ONE)
# [yn], [nyae], [Ynesfdaq?]
LETTERS = re.compile(r"(?<= )\[(?P<keys>[a-zA-Z]{2,12}\??)\]" + ENDING)
DEFAULTED = re.compile(r"(?<=\?) [\[(](?P<default>yes|no|y|n)[\])]:? ?(?P<typed>[^ ]{0,12})$", re.IGNORECASE)
# inquirer's expand prompt: (ynH)
PACKED = re.compile(r" \((?P<keys>[a-zA-Z]{1,12}H)\) ?(?P<typed>[^ ]{0,12})$")
DIFF_ROW = re.compile(r"[-+ ]|@@ ")
DEFAULT_ENTRY = re.compile(r"[\[(](\w{1,3})[\])] ?[?:>]? *$")
CONTINUATION = re.compile(r"[\[(]|[^ A-Z]+(?:\?| [^ ])")
ENTRY = re.compile(
    r"(?:^[ *]{0,8}|(?<=  ))[\[(]?(\d{1,3}(?=[.:])|(?:\d{1,3}|[a-zA-Z])(?=[)\]]))([).:\]]) +(\S+(?: \S+)*)"
)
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


class Context(Struct, frozen=True):
    """What was printed since the command or the last answer."""

    top: int
    text: str
    identity: str
    cut: bool


def cursor_line(screen: Screen) -> Line:
    """Where tmux did not say, the cursor is taken to follow the last text."""
    y, x = screen.cursor_y, screen.cursor_index
    if y is None:
        y = max(screen.end - 1, 0)
    row = screen.rows[y]
    if x is None:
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


def line_question(programs: Programs, text: str) -> Question | None:
    text = text.rstrip()
    start = max(len(text) - 200, 0)
    if match := SPELLED.search(text, start):
        spelled = SPELLED_ANSWER.findall(match["keys"])
        answers = [(key, before + key + rest) for before, _, key, rest in spelled]
        squared = [key for _, bracket, key, _ in spelled if bracket == "["]
        default = next((key for key, label in answers if label == match["default"]), None)
        default = default or (squared[0] if len(squared) == 1 else None)
        return Question(text[: match.start()], answers, default, match["typed"])
    if (match := LETTERS.search(text, start)) and (question := _letters(match)):
        return question
    if (match := LISTED.search(text, start)) and (question := _listed(match)):
        return question
    if match := PACKED.search(text, start):
        return Question(
            text[: match.start()], [(key.lower(), key) for key in match["keys"]], None, match["typed"]
        )
    if match := DEFAULTED.search(text, start):
        answers = PLAIN_YES_NO if len(match["default"]) == 1 else [("yes", "Yes"), ("no", "No")]
        return Question(text[: match.start()], answers, match["default"], match["typed"])
    if match := programs.bare_questions.search(text):
        return Question(match[match.re.groups and 1], PLAIN_YES_NO, None, text[match.end() :])
    return None


def _letters(match: re.Match[str]) -> Question | None:
    """Keys with nothing between them. A word looks alike, as in [sync], unless it starts with y and n."""
    keys = match["keys"].lower()
    if set(keys[:2]) != {"y", "n"} or len(set(keys)) < len(keys):
        return None
    capitals = [key for key in match["keys"] if key.isupper()]
    answers = [(key, YES_AND_NO[key] if len(keys) == 2 else key) for key in keys]
    default = match["default"] or (capitals[0] if len(capitals) == 1 else None)
    return Question(match.string[: match.start()], answers, default, match["typed"])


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
    question = line_question(programs, line.text)
    below = _numbered_above(screen, screen.end) if line.text.startswith("? ") else None
    if question is None and below and below[0] == line.rows.stop:  # as inquirer prints its list
        numbers = _numbers(below[1])
        words, typed = split_styled(screen, line)
        question = Question(words, list(below[1].items()), None, typed)
    if question is None:
        prompt = programs.line_prompts.search(line.text)
        if agent.name or not prompt or not (listed := _numbered_above(screen, top)):
            return None
        top, entries = listed
        numbers = _numbers(entries)
        heading = screen.rows[top - 1] if top else ""
        asks = heading.endswith(("?", ":")) and not any(map(str.isalpha, prompt[0]))
        answers = list(entries.items())
        offered = DEFAULT_ENTRY.search(prompt[0])
        typed = line.text[prompt.end() :].strip()
        question = Question(heading if asks else prompt[0], answers, offered[1] if offered else None, typed)
        top -= asks
    context = context_above(screen, agent, programs, top)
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
        Ask(words, context.text, options, selected, cut=context.cut),
        Recipe("key" if programs.instant_questions.search(line.text) else "line", keys),
        Entry("line", typed, clear=CLEAR_LINE),
        digest(words, question.answers, context.identity),
        tuple(y for y in range(context.top, screen.end if below else line.rows.stop) if screen.rows[y]),
        "line question",
    )


def _numbered_above(screen: Screen, y: int) -> tuple[int, dict[str, str]] | None:
    """A list that ends just above row `y`, in one column or several: its top, and its labels by key."""
    entries: dict[str, str] = {}
    marks: set[str] = set()
    if y and not screen.rows[y - 1]:
        y -= 1
    top = y
    while y:
        found = ENTRY.findall(screen.rows[y - 1]) if ENTRY.match(screen.rows[y - 1]) else []
        if not found and y > 1 and top - y < LONGEST_LINE and screen.is_full(y - 2):
            y -= 1  # the end of a label that the terminal wrapped
            continue
        if not found or any(key in entries for key, _, _ in found):
            break
        found[-1] = (*found[-1][:2], found[-1][2] + "".join(screen.rows[y:top]))
        entries = {key: label for key, _, label in found} | entries
        marks.update(mark for _, mark, _ in found)
        top = y = y - 1
    numbers = sorted(filter(str.isdigit, entries), key=int)
    # Search results and listings also have rising numbers, but no brackets.
    counts = not numbers or (
        int(numbers[0]) <= 1
        and (int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1 or marks <= {")", "]"})
    )
    in_order = {key: entries[key] for key in numbers} | entries
    return (top, in_order) if len(entries) > 1 and counts else None


def _numbers(entries: dict[str, str]) -> list[int]:
    """Options with a letter for a key are counted on from those with a number."""
    numbers = [int(key) for key in entries if key.isdigit()]
    following = max(numbers, default=0) + 1
    return numbers + list(range(following, following + len(entries) - len(numbers)))


def context_above(screen: Screen, agent: Agent, programs: Programs, stop: int, floor: int = 0) -> Context:
    """`floor` is the highest row to take."""
    top, lines, cut = _context(screen, agent, programs, stop, floor)
    if agent.name:  # it pads and wraps a subject itself
        identity = " ".join(line.strip() for line in lines)
    else:  # a line that happens to fill its row cannot be told from one that runs on
        identity = "".join(line + "\n" * (cells(line) < NEVER_WRAPPED) for line in lines if line)
    return Context(top, dedent("\n".join(lines)).strip("\n"), identity, cut)


def _is_quoted(screen: Screen, agent: Agent, y: int) -> bool:
    """A row of a diff, or of an agent's block in inverse video, is subject even if it reads like a prompt."""
    if DIFF_ROW.match(screen.rows[y]):
        return True
    if not agent.name:
        return False
    above = y
    while above and not screen.rows[above]:
        above -= 1
    below = next((below for below in range(y, screen.end) if screen.rows[below]), y)
    return all(screen.look(each, 0).style & INVERSE for each in (above, below))


def _context(
    screen: Screen, agent: Agent, programs: Programs, stop: int, floor: int
) -> tuple[int, list[str], bool]:
    while stop and stop < len(screen.rows) and _is_echo(screen, stop - 1) and screen.rows[stop - 1][0] != "─":
        stop -= 1
    lines: list[str] = []
    y = stop
    while y and not agent.name and not _is_quoted(screen, agent, y - 1):
        answered = line_question(programs, screen.rows[y - 1])
        if not (answered and answered.typed):
            break
        y -= 1
    if y < stop:  # a run of questions with nothing between them is all about the command
        return (
            stop,
            [row for row in screen.rows[max(y - 1, 0) : y] if programs.shell_prompts.search(row)],
            False,
        )
    while y > floor:
        top = y - 1
        while top > floor and y - top < LONGEST_LINE and screen.is_full(top - 1) and not agent.name:
            top -= 1
        text = "".join(screen.rows[top:y])
        if _is_quoted(screen, agent, top):
            lines.append(text)
            y = top
            continue
        if agent.name and (not text or text.startswith("──")):
            break
        earlier = line_question(programs, text) if "?" in text or "]" in text or "/" in text[-20:] else None
        if earlier and (earlier.typed or agent.name):
            break
        lines.append(text)
        y = top
        if programs.shell_prompts.search(text):
            break
    else:
        return y, lines[::-1], screen.end >= len(screen.rows) - 1
    return y, lines[::-1], False
