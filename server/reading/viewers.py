"""Editors, pagers and other full-screen programs, where a letter is usually a command."""

import re

from msgspec.structs import replace

from vigilo.reading.dialogs import Dialog
from vigilo.reading.frame import asking, reading
from vigilo.reading.lines import CLEAR_LINE, Line, find_line_question, line_question
from vigilo.reading.model import Ask, Entry, Reading, Recipe
from vigilo.reading.options import numbered
from vigilo.reading.patterns import Patterns
from vigilo.reading.screen import RULE, Screen
from vigilo.reading.styles import INVERSE
from vigilo.reading.text import digest
from vigilo.reading.widgets import keys_only

# " Y Yes" and "^C Cancel", under a status bar that asks.
LEGEND = re.compile(r"(?:^ ?|(?<=  ))(\^C|\w) (\w+(?: \w+)?)(?=  |$)")
TALLEST_MESSAGE = 12
BLANK_FIELD = re.compile(r"(.*?)_{3,}")


def read_viewer(screen: Screen, patterns: Patterns, line: Line) -> Reading:
    command = screen.facts.command or ""
    shows_cursor = screen.facts.cursor_visible is not False
    if shows_cursor and (dialog := _question(screen, patterns, line)):
        return asking(screen, patterns.common, dialog)
    field, entry = _field(screen, patterns, line) if shows_cursor else ("", None)
    fingerprint = digest(command, "viewer", field)
    guard_rows = _last_rows(screen) if entry else ()
    return reading(screen, "idle", None, fingerprint, "editor or pager", entry=entry, guard_rows=guard_rows)


def _last_rows(screen: Screen) -> tuple[int, ...]:
    """Where an editor shows its mode. A multiplexer's status line below it has a clock, and is left out."""
    y = screen.cursor_y
    rows = range(max(screen.end - 3, 0), screen.end)
    return tuple(row for row in rows if row == y or screen.rows[row].startswith(("-- ", "^")))


def _on_status_bar(screen: Screen, line: Line) -> bool:
    y = line.rows[-1]
    looks = screen.looks(y) if y >= len(screen.rows) - 3 else []
    return bool(looks and screen.rows[y]) and all(look.style & INVERSE for look in looks)


def _question(screen: Screen, patterns: Patterns, line: Line) -> Dialog | None:
    """Only the last row and a status bar are the program's own. Any other may be a line of the file."""
    programs, words = patterns.programs, line.text.strip()
    if line.rest.strip() or not words or words[0] in ":/?" or programs.pager_prompts.search(words):
        return None
    if _on_status_bar(screen, line):
        return _on_legend(screen, patterns, line) if words.endswith("?") else None
    is_viewer = programs.viewers.search(screen.facts.command or "")
    if line.rows.stop < len(screen.rows):
        if (
            (is_viewer and screen.facts.alternate_screen)
            or not line.text.endswith(" ")
            or _is_editing(screen, patterns)
        ):
            return None
        # A script, or a shell inside another multiplexer, asks wherever its output has got to.
        follows = any(screen.rows[line.rows.stop : -1])
        return None if follows else find_line_question(screen, patterns.common, programs, line)
    message = _message(screen, line.rows.start)
    question = line_question(programs, line.text)
    if question is None:
        rows = range(message.start, line.rows.stop)
        return keys_only(screen, words, rows, list(message)) if is_viewer and words.endswith("?") else None
    context = [screen.rows[y] for y in message]
    prompt = question.prompt.strip() or (context.pop() if context else "")
    keys = {n: key for n, (key, _) in enumerate(question.answers, 1)}
    options = numbered(patterns.common, [label for _, label in question.answers])
    selected = next((n for n, key in keys.items() if key.lower() == (question.default or "").lower()), None)
    instant = is_viewer and all(len(key) == 1 for key in keys.values())
    return Dialog(
        Ask(prompt, "\n".join(context), options, selected),
        Recipe("key" if instant else "line", keys),
        None if instant else Entry("line", question.typed, clear=CLEAR_LINE),
        digest(prompt, question.answers, context),
        tuple(range(message.start, line.rows.stop)),
        "line question",
    )


def _message(screen: Screen, stop: int) -> range:
    """The rows above a question, back to the file's end or a gap."""
    top = stop
    while top > max(stop - TALLEST_MESSAGE, 0) and screen.rows[top - 1] not in ("", "~"):
        top -= 1
    return range(top, stop)


def _on_legend(screen: Screen, patterns: Patterns, line: Line) -> Dialog:
    rows = range(line.rows.start, screen.end)
    dialog = keys_only(screen, line.text.strip(), rows, [0])  # the title bar names the file
    legend = [pair for y in rows[len(line.rows) :] for pair in LEGEND.findall(screen.rows[y])]
    title = " ".join(dialog.ask.context.split())
    ask = replace(dialog.ask, context=title)
    dialog = replace(
        dialog, ask=ask, fingerprint=digest(ask.prompt, title), guard_rows=(0, *dialog.guard_rows)
    )
    if len(legend) < 2:
        return dialog
    options = numbered(patterns.common, [label for _, label in legend])
    keys = {n: "C-c" if key == "^C" else key.lower() for n, (key, _) in enumerate(legend, 1)}
    ask = replace(ask, options=options, blocked=None)
    return replace(dialog, ask=ask, recipe=Recipe("key", keys), kind="line question")


def _is_editing(screen: Screen, patterns: Patterns) -> bool:
    return patterns.programs.inserting.first(screen.rows[max(screen.end - 3, 0) : screen.end]) is not None


def _field(screen: Screen, patterns: Patterns, line: Line) -> tuple[str, Entry | None]:
    """What would take text, if anything evidently does, and its entry."""
    programs = patterns.programs
    prompt = programs.line_prompts.search(line.text)
    if _on_status_bar(screen, line):
        if not prompt or not prompt[0].endswith(": "):
            return "", None
        return prompt[0], Entry("line", (line.text[prompt.end() :] + line.rest).strip())
    if _is_editing(screen, patterns):
        return "text", Entry("line")
    if programs.viewers.search(screen.facts.command or "") or line.rest.strip():
        return "", None
    prompt = programs.repl_prompts.search(line.text) or (prompt if line.text.endswith(" ") else None)
    if not prompt or not prompt[0].endswith(" ") or not screen.facts.cursor_visible:
        return "", None
    secret = bool(screen.facts.hides_input or programs.secret_prompts.search(prompt[0]))
    return prompt[0], Entry(
        "line", "" if secret else line.text[prompt.end() :].strip(), secret, clear=CLEAR_LINE
    )


def read_dialog_box(screen: Screen, patterns: Patterns, line: Line) -> Reading | None:
    """A box with buttons below the cursor, as whiptail and dialog draw for a field or a checklist."""
    cursor = line.rows[-1]
    if not screen.facts.cursor_visible or screen.bare(cursor) == screen.rows[cursor]:
        return None
    framed = (y for y in range(cursor, screen.end) if screen.bare(y) != screen.rows[y])
    buttons = next((y for y in framed if patterns.common.confirmations.search(screen.bare(y))), None)
    if buttons is None:
        return None
    top = next((y for y in reversed(range(cursor)) if screen.rows[y].lstrip()[:1] in "┌╭╔"), -1) + 1
    said = [y for y in range(top, buttons) if screen.bare(y) and not RULE.match(screen.bare(y))]
    if not said or cursor in (said[0], buttons):
        return None
    prompt = screen.bare(said[0]).strip()
    rows = range(top, buttons + 1)
    blanks = BLANK_FIELD.fullmatch(screen.bare(cursor).strip())
    if not blanks and not (RULE.match(screen.bare(cursor - 1)) and RULE.match(screen.bare(cursor + 1))):
        return asking(screen, patterns.common, keys_only(screen, prompt, rows, said[1:]))
    words = [screen.bare(y).strip() for y in said if y != cursor]
    secret = patterns.programs.secret_prompts.first(words) is not None
    typed = blanks[1] if blanks else screen.bare(cursor).strip()
    entry = Entry("line", "" if secret else typed, secret, clear=CLEAR_LINE)
    return reading(
        screen, "wait", None, digest(words, secret), "boxed field", entry=entry, guard_rows=tuple(rows)
    )
