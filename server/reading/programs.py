"""The state of a screen that is not an agent's: shells, line prompts, viewers and running commands."""

import re

from vigilo.reading.frame import asking, reading
from vigilo.reading.identity import by_screen, last_command_row
from vigilo.reading.lines import (
    CLEAR_LINE,
    LONGEST_LINE,
    Line,
    context_above,
    find_line_question,
    split_styled,
)
from vigilo.reading.model import Entry, Reading, State
from vigilo.reading.patterns import Patterns
from vigilo.reading.screen import Screen
from vigilo.reading.text import digest
from vigilo.reading.viewers import read_dialog_box, read_viewer
from vigilo.reading.widgets import find_hidden_choice

PROGRESS = re.compile(r"[%…|/\[=#]|\.\.|^\d|\d ")
# After these, even a path or a number was typed.
REQUEST = re.compile(r"(?i)[?？] $|[\])]: $|^\W*(?:please )?(?:enter|type|choose|select)\b")
CLACK_QUESTION = re.compile(r"[◆▲]  (\S.*)")


def shell_prompt(
    screen: Screen, patterns: Patterns, line: Line, is_shell: bool, is_host: bool
) -> re.Match[str] | None:
    programs = patterns.programs
    if screen.facts.hides_input or (screen.cursor_y is None and not is_host):
        return None
    if match := programs.shell_prompts.first((line.last, line.text)):
        return match
    believable = is_shell or (is_host and screen.facts.cursor_visible is not False)
    return programs.short_prompts.first((line.text, line.last)) if believable else None


def read_shell(
    screen: Screen, patterns: Patterns, line: Line, prompt: re.Match[str] | None, known: str | None
) -> Reading:
    words = prompt[0] if prompt else line.text
    typed = prompt.string[prompt.end() :] if prompt else ""
    if crash := _crash(screen, patterns, line.rows[-1], known):
        return reading(screen, "dead", crash[0], digest("crashed", words.strip()), crash[1])
    why = f"shell prompt: {prompt.re.pattern}" if prompt else "a shell with text before the cursor"
    return _at_line(
        screen, patterns, "idle", line, words, Entry("line", typed.strip(), clear=("C-e", "C-u")), why
    )


def _crash(screen: Screen, patterns: Patterns, y: int, known: str | None) -> tuple[str | None, str] | None:
    """The agent whose remains are directly above the prompt in row `y`, and what gave its end away."""
    programs, facts = patterns.programs, screen.facts
    previous = last_command_row(screen, patterns, y)
    last_words = [row for row in screen.rows[0 if previous is None else previous + 1 : y] if row]
    if not last_words or programs.suspended.first(last_words[-3:]):
        return None
    crash = programs.crashes.first(last_words[-8:])
    abandoned = facts.cursor_visible is False or bool(facts.alternate_screen)
    if not crash and not abandoned:
        return None
    agent, weight = by_screen(screen, patterns, known, y)
    if agent is None or (not abandoned and agent.exits.first(last_words[-6:])):
        return None
    # The prompt may be drawn over the last of what the agent left.
    weight += abandoned and any(mark in row for row in screen.lines[y : screen.end] for mark in agent.marks)
    started = previous is not None and any(map(agent.commands.search, screen.rows[previous].split()))
    if weight < 2 and not started:
        return None
    return agent.name, f"crashes: {crash.re.pattern}" if crash else "the terminal was left in an agent's mode"


def read_program(screen: Screen, patterns: Patterns, line: Line, is_shell: bool) -> Reading:
    programs, facts = patterns.programs, screen.facts
    command = facts.command or ""
    if programs.viewers.search(command) or programs.pager_prompts.search(line.last.rstrip()):
        return read_viewer(screen, patterns, line)
    if dialog := find_hidden_choice(screen, patterns):
        return asking(screen, patterns.common, dialog)
    if boxed := read_dialog_box(screen, patterns, line):
        return boxed
    if facts.alternate_screen:
        return read_viewer(screen, patterns, line)
    if facts.hides_input:
        entry = Entry("line", secret=True)
        return _at_line(screen, patterns, "wait", line, line.text, entry, "the terminal hides input")
    if clack := _clack_field(screen, patterns):
        return clack
    waits = line.text.strip() and screen.end <= line.rows.stop + 3
    if waits and (facts.cursor_visible is not False or line.text.startswith("? ")):
        if repl := programs.repl_prompts.first((line.text, line.last)):
            entry = Entry("line", repl.string[repl.end() :].strip(), clear=CLEAR_LINE)
            return _at_line(
                screen, patterns, "idle", line, repl[0], entry, f"repl_prompts: {repl.re.pattern}"
            )
        if dialog := find_line_question(screen, patterns.common, programs, line):
            return asking(screen, patterns.common, dialog)
        if prompt := _line_prompt(screen, patterns, line):
            # Behind ssh, or in a program that reads keys itself, the terminal's mode says nothing.
            field = screen.rows[line.rows.start : screen.end]
            secret = bool(programs.secret_prompts.search(prompt) or programs.masked_fields.first(field))
            typed = "" if secret else line.text[len(prompt) :].strip()
            return _at_line(
                screen,
                patterns,
                "wait",
                line,
                prompt,
                Entry("line", typed, secret, clear=CLEAR_LINE),
                "line prompt",
            )
        if is_shell and line.text.endswith(" ") and not line.text.rstrip().endswith((".", "…")):
            return read_shell(screen, patterns, line, None, None)
    if is_shell and facts.reads_line and (asked := _asked_above(screen, patterns, line)):
        return asked
    if is_shell and not screen.end:
        return reading(screen, "idle", None, digest(command, "starting"), "a shell that has printed nothing")
    return reading(screen, "work", None, digest(command, "running"), "a running command", interrupt=("C-c",))


def _asked_above(screen: Screen, patterns: Patterns, line: Line) -> Reading | None:
    """A script that printed its question, and reads the answer on the next row."""
    top = line.rows.start - 1
    if top < 0 or not (prompt := screen.rows[top]):
        return None
    whole = Line(range(top, line.rows.stop), f"{prompt} {line.text}", line.rest, line.last)
    if dialog := find_line_question(screen, patterns.common, patterns.programs, whole):
        return asking(screen, patterns.common, dialog)
    entry = Entry("line", line.text.strip(), clear=CLEAR_LINE)
    return _at_line(screen, patterns, "wait", whole, prompt, entry, "a script is reading a line")


def _line_prompt(screen: Screen, patterns: Patterns, line: Line) -> str | None:
    """The prompt, if the line ends in one, or in one and a little typing. "Receiving: 45%" is progress."""
    if line.text.startswith("? "):
        return split_styled(screen, line)[0]
    programs = patterns.programs
    if programs.never_read.search(screen.facts.command or "") or programs.progress_lines.search(line.text):
        return None
    end = 0
    while prompt := programs.line_prompts.search(line.text[end:]):
        if not prompt.end() or (end and not prompt[0].endswith(" ")):
            break
        end += prompt.end()
    typed = line.text[end:].strip()
    if not end or (PROGRESS.search(typed) and not REQUEST.search(line.text[:end])):
        return None
    return line.text[:end]


def _clack_field(screen: Screen, patterns: Patterns) -> Reading | None:
    """A text prompt that hides the cursor: a question, one row of input, and a closing corner."""
    y = screen.end - 3
    if (
        y < 0
        or not screen.rows[y + 2].startswith("└")
        or not (question := CLACK_QUESTION.match(screen.rows[y]))
    ):
        return None
    secret = "▪" in screen.rows[y + 1]
    entry = Entry("line", "" if secret else screen.typed(y + 1, 3).rstrip("█_"), secret, clear=CLEAR_LINE)
    return _at_line(
        screen, patterns, "wait", Line(range(y, y + 2), "", ""), question[1], entry, "line prompt"
    )


def _at_line(
    screen: Screen, patterns: Patterns, state: State, line: Line, prompt: str, entry: Entry, why: str
) -> Reading:
    top, subject = line.rows.start, ""
    if state == "wait":
        # Text that is typed can scroll the highest rows away.
        floor = max(top - max(len(screen.rows) - LONGEST_LINE - 1, 1), 0)
        context = context_above(screen, patterns.common, patterns.programs, top, floor)
        top, subject = context.top, context.identity
    fingerprint = digest(screen.facts.command, prompt.strip(), entry.secret, subject)
    guard_rows = (*(y for y in range(top, line.rows.start) if screen.rows[y]), *line.rows)
    progress = hash(screen.lines[: line.rows.start])
    return reading(
        screen, state, None, fingerprint, why, guard_rows=guard_rows, entry=entry, progress=progress
    )
