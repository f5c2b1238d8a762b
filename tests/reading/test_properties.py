"""Seeded properties of the parser and the reader."""

import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.screens import DIALOGS, FIXTURES, fixture, labels_of, screen
from vigilo.patterns_file import shipped_patterns
from vigilo.reading import read, styled_rows
from vigilo.reading.model import PaneFacts

PIECES = [
    *"❯›●>│┃╭╰╹─▄▀▔◆◻?:$ \t\n\n界\u0301\xa0\x0e\x0f\x1b",
    *(
        "1. ",
        "2. ",
        "[x] ",
        "  ",
        "Yes",
        "[y/N] ",
        "─" * 9,
        "me@box:~$ ",
        "esc to cancel",
        "\x1b[7m",
        "\x1b[38;5m",
    ),
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join)
maybe_number, maybe = st.none() | st.integers(-1, 90), st.none() | st.booleans()
commands = st.sampled_from(
    [None, "bash", "node", "claude", "codex", "gemini", "opencode", "qwen", "aider", "x"]
)
facts = st.builds(PaneFacts, commands, st.none(), *[maybe_number] * 4, maybe, maybe)
words = st.lists(st.text("abcdefghij0123456789", min_size=1, max_size=12), min_size=1, max_size=25).map(
    " ".join
)


def check(capture, facts):
    reading = read(capture, facts, shipped_patterns())
    assert (reading.state == "ask") == (reading.ask is not None)
    assert all(0 <= y < len(reading.lines) for y in (*reading.guard_rows, *reading.preview))
    assert not (reading.unsure and reading.entry)
    assert not reading.ask or (reading.guard_rows and (reading.recipe or reading.ask.blocked))


@settings(max_examples=400)
@given(noise, facts)
def test_any_screen_has_a_consistent_reading(capture, facts):
    check(capture, facts)


@settings(max_examples=400)
@given(st.sampled_from(sorted(FIXTURES)), st.integers(0, 40), st.integers(0, 12), noise, st.none() | facts)
def test_a_half_drawn_screen_has_a_consistent_reading(name, start, count, junk, other_facts):
    capture, own_facts, _ = FIXTURES[name]
    rows = capture.split("\n")
    rows[start : start + count] = [junk]
    check("\n".join(rows), other_facts or own_facts)


@given(st.lists(st.tuples(st.lists(st.integers(0, 110), max_size=5), st.text("ab 界é", max_size=5))))
def test_runs_hold_exactly_the_text(parts):
    capture = "".join(f"\x1b[{';'.join(map(str, codes))}m{text}" for codes, text in parts)
    (row,) = styled_rows(capture, range(1))
    shown = "".join(run if isinstance(run, str) else run[0] for run in row)
    assert shown.rstrip() == "".join(text for _, text in parts).rstrip()


def dialog(command, label, width, selected):
    rows = [
        "─" * width,
        " Bash command",
        "",
        *textwrap.wrap(command, width - 2, initial_indent=" ", subsequent_indent=" "),
    ]
    rows += ["", " Proceed?"]
    for number, text in enumerate([label, "No"], 1):
        lead = f" {'❯' if number == selected else ' '} {number}. "
        rows += textwrap.wrap(text, width, initial_indent=lead, subsequent_indent=" " * 6)
    return screen(*rows, "", command="claude", width=width, cursor_visible=False)


@given(words, words, st.integers(40, 200), st.integers(1, 2))
def test_width_and_cursor_row_change_neither_labels_nor_fingerprint(command, label, width, selected):
    reading = dialog(command, label, width, selected)
    assert (labels_of(reading), reading.ask.selected) == ([label, "No"], selected)
    assert reading.fingerprint == dialog(command, label, 400, 1).fingerprint


@given(words, st.integers(0, 400), st.sampled_from("x /"), st.integers(40, 200))
def test_one_more_character_is_another_question(command, position, character, width):
    position %= len(command)
    changed = command[:position] + character + command[position:]
    if changed.split() != command.split():
        assert dialog(changed, "Yes", width, 1).fingerprint != dialog(command, "Yes", width, 1).fingerprint


@given(st.sampled_from(DIALOGS), st.sampled_from(["me@box:~$ ", "bash-5.2# ", "❯ "]))
def test_no_dialog_survives_a_shell_prompt_below_it(name, prompt):
    lines = fixture(name).lines
    assert screen(*lines, prompt, known=FIXTURES[name][2]["agent"]).state in ("idle", "dead")
