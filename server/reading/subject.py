"""What stands above a menu: the question, and what it is about."""

import re
from textwrap import dedent

from msgspec import Struct

from vigilo.reading.headings import KEY_HINT, SEPARATORS, last_heading
from vigilo.reading.patterns import Agent, Programs
from vigilo.reading.screen import RULE, SIDES, Screen, indent
from vigilo.reading.styles import cells
from vigilo.reading.text import canonical, digest, unwrap, wraps

# The question of a clack or inquirer prompt. Everything above it is an earlier answer.
HEADING = re.compile(r" ?[?◆▲] {1,2}(?=\S)")
TRAILING_HINT = re.compile(rf" +(?:{KEY_HINT}.*|[{SEPARATORS}](?: +- .*)?) *$")
SHORTENED = re.compile(r"(?:\.\.\.|…)[)\]\"'`]?$")
QUESTION = re.compile(r"(?<=\S)\?(?= |$)|(?<= )\?$|[？؟]")
# An explanation this long after the question mark is context.
LONGEST_ASIDE = 80


class Subject(Struct, frozen=True):
    top: int
    prompt: str
    context: str
    identity: str
    cut: bool


def read_subject(screen: Screen, agent: Agent, programs: Programs, first: int) -> Subject:
    """`first` is the row of the first option."""
    top, whole = _top(screen, agent, programs, first)
    rows = [_without_noise(agent, screen.bare(y)) for y in range(top, first)]
    opening = HEADING.match(rows[0]) if rows and agent.name is None else None
    if opening:
        heading = last_heading(screen)
        if heading and heading.rows.start == top and heading.rows.stop <= first:
            rows[: len(heading.rows)] = [heading.text]
        rows[0] = " " * opening.end() + heading_words(rows[0])
    # A heading asks whatever follows it, and so does the first paragraph of a box with buttons.
    leads = bool(opening) or (agent.name is None and bool(agent.confirmations.search(screen.bare(first))))
    question, prompt = _question(screen, agent, rows, leads)
    aside = []
    if (
        (mark := QUESTION.search(prompt))
        and len(rest := prompt[mark.end() :]) > LONGEST_ASIDE
        and "?" not in rest
    ):
        prompt, aside = prompt[: mark.end()], [" " * indent(rows[question.start]) + rest.strip()]
    context = "\n".join(rows[: question.start] + aside + rows[question.stop :])
    context = re.sub(r"\n{3,}", "\n\n", dedent(context)).strip("\n")
    tabs = [re.findall(r"\w+", row) for row in screen.rows[top:first] if agent.tabs.search(row)]
    identity = digest(tabs, canonical(rows, screen.width, agent.breaks_after))
    # An agent with an entry says there how it marks what it leaves out.
    shortened = agent.name is None and any(map(SHORTENED.search, context.split("\n")))
    return Subject(top, prompt, context, identity, cut=shortened or not whole)


def heading_words(text: str) -> str:
    opening = HEADING.match(text)
    return TRAILING_HINT.sub("", text[opening.end() if opening else 0 :]).strip()


def _top(screen: Screen, agent: Agent, programs: Programs, first: int) -> tuple[int, bool]:
    """The dialog's first row, and whether its beginning is in view."""
    rows = screen.rows
    column = indent(rows[first])
    if rows[first][column] in SIDES:
        for y in reversed(range(first)):
            divides = agent.name is None and rows[y].startswith("├", column)
            if not divides and rows[y][column : column + 1] != rows[first][column]:
                return (y if RULE.match(rows[y]) or HEADING.match(rows[y]) else y + 1), True
        return 0, False
    for y in reversed(range(first)):
        row = rows[y]
        if agent.dialog_top.search(row):
            return y + 1, True  # a passing notice can be drawn over the rule
        if agent.subject_start.search(row):
            return y, True
        if agent.name is None and HEADING.match(row):
            return y, True
        if programs.shell_prompts.search(row):
            return y + 1, True
        if agent.history.search(row) and not agent.dialog_top.first(rows[max(y - 1, 0) : y]):
            return _opening(agent, rows, _after_history(rows, y, first)), True
    return 0, agent.name is None or screen.end < len(rows) - 2


def _after_history(rows: list[str], y: int, first: int) -> int:
    """Past the rest of the transcript entry that begins in row `y`."""
    last = next((row for row in reversed(range(y, first)) if rows[row]), y)
    gaps = [row for row in range(y + 1, last) if not rows[row]]
    return next((row for row in gaps if not rows[row + 1]), gaps[0] if gaps else y) + 1


def _opening(agent: Agent, rows: list[str], top: int) -> int:
    """A command can hold a line that looks like history, and must not hide its own beginning that way."""
    for y in reversed(range(top)):
        if rows[y][:1].strip():
            break
        if agent.prompts.search(rows[y].lstrip()):
            top = y
    return top


def _without_noise(agent: Agent, row: str) -> str:
    if noise := agent.noise.search(row):
        row = (row[: noise.start()] + row[noise.end() :]).rstrip()
    is_rule = RULE.match(row) and not any(map(str.isalnum, row))
    return "" if is_rule or agent.more_options.search(row) or agent.tabs.search(row) else row


def _question(screen: Screen, agent: Agent, rows: list[str], leads: bool) -> tuple[range, str]:
    """The rows that ask: those a signature names, else the last with a question mark, else the heading."""
    sentences: list[range] = []
    for y, row in enumerate(rows):
        if not row:
            continue
        above = rows[y - 1] if y else ""
        if (
            above
            and 0 <= indent(row) - indent(above) <= 1
            and wraps(above, row, screen.width)
            and above[-1] != "?"
            and not (leads and RULE.match(above))
            and cells(above) <= screen.width
        ):
            sentences[-1] = range(sentences[-1].start, y + 1)
        else:
            sentences.append(range(y, y + 1))
    texts = [
        (each, unwrap(rows[each.start : each.stop], screen.width, agent.breaks_after)) for each in sentences
    ]
    for sentence, text in texts:
        if named := agent.prompts.search(text):
            return sentence, named[1] if named.re.groups else text
    first = next((each for each in texts if not RULE.match(each[1])), None) if leads else None
    if first and (QUESTION.search(first[1]) or not any(row.endswith("?") for row in rows)):
        return first
    for sentence, text in reversed(texts):
        if QUESTION.search(text):
            return sentence, text
    if texts and (not agent.name or texts[-1][1].endswith(":") or agent.headings.search(texts[0][1])):
        return texts[-1]
    # A summary of answers has no heading.
    return texts[0] if texts and ": " not in texts[0][1] else (range(0), "")
