"""Prompt libraries, editors and other ordinary programs, beyond what their captured screens show."""

import pytest

from tests.reading.screens import fixture, labels_of, screen

HIDDEN = {"command": "node", "cursor_visible": False}
EDITOR = {"command": "vim", "alternate_screen": True}


def styled(code):
    return lambda text: f"\x1b[{code}m{text}\x1b[0m"


dim, underlined, inverse, cyan, red = map(styled, (2, 4, 7, 36, 31))
HEADING = f"? Pick {dim('›')}"


@pytest.mark.parametrize("mark", [underlined, inverse, cyan])
@pytest.mark.parametrize("tick", ["◯", "[ ]", "⬚", dim("✔")])
def test_a_style_alone_marks_the_current_row(tick, mark):
    ask = screen(HEADING, f"{tick} a", f"{tick} {mark('b')}", f"{tick} c", **HIDDEN).ask
    assert (ask.prompt, ask.multi, ask.selected, ask.blocked) == ("Pick", True, 2, None)
    assert not any(option.checked for option in ask.options)


def test_a_ticked_row_is_not_taken_for_the_current_one():
    reading = screen(HEADING, cyan("◉ a"), "◯ b", "◯ c", **HIDDEN)
    assert (reading.state, reading.recipe) == ("ask", None)


@pytest.mark.parametrize("separator", [" ──────────", "  ----------", dim(" = More =")])
def test_a_list_goes_on_past_a_separator(separator):
    assert labels_of(screen("? Pick", "  a", separator, "❯ b", "  c", **HIDDEN)) == ["a", "b", "c"]


def test_a_list_under_a_filter_that_shows_its_cursor_takes_no_text():
    reading = screen("? Pick ", "> a", "  b", command="tool", cursor_x=7, cursor_y=0)
    assert (labels_of(reading), reading.entry) == (["a", "b"], None)


def test_rows_that_cannot_be_read_get_keys_and_no_text():
    reading = screen(HEADING, "name : a", "mail : b", **HIDDEN)
    assert (reading.state, reading.ask.options, reading.entry) == ("ask", (), None)


def test_a_question_above_arrow_hints_gets_keys():
    reading = screen("Are you sure?", "", "  Yes   No", "", "←→ toggle • enter submit", **HIDDEN)
    assert (reading.ask.prompt, reading.recipe) == ("Are you sure?", None)


@pytest.mark.parametrize(
    "rows",
    [
        ("? Name app", "  ✔ copied", "  ✔ linked"),
        ("? Name app", "  copying", f"  {cyan('linking')}", "  later"),
        (HEADING, "◯ a", f"◯ {underlined('b')}", "me@box:~$ npm i", "⠋ installing"),
    ],
)
def test_what_follows_an_answered_heading_is_output(rows):
    assert screen(*rows, **HIDDEN).state == "work"


def test_a_complaint_under_a_text_prompt_is_no_list():
    assert screen(HEADING + " x", red("› Too short"), **HIDDEN, cursor_x=10, cursor_y=0).state == "wait"


def test_a_hint_on_the_current_row_leaves_the_fingerprint():
    first = screen("? Pick", f"❯ a {dim('- fast')}", "  b", **HIDDEN)
    second = screen("? Pick", "  a", f"❯ b {dim('- safe')}", **HIDDEN)
    assert (first.fingerprint, first.ask.options[0].description) == (second.fingerprint, "fast")


def test_a_description_under_the_current_row_is_no_option():
    assert labels_of(screen("? Pick", "❯ a", dim("  about a"), "  b", **HIDDEN)) == ["a", "b"]
    assert labels_of(screen("? Pick", "❯ a", dim("  b"), dim("  c"), **HIDDEN)) == ["a", "b", "c"]


def test_a_wrapped_heading_is_one_question():
    rows = ("? Allow which bumps (Use arrow keys to m", "ove, <space> to select)", " » ○ a", "   ● b")
    ask = screen(*rows, **HIDDEN, width=40).ask
    assert (ask.prompt, ask.context, ask.multi) == ("Allow which bumps", "", True)


def test_a_menu_with_no_question_in_view_is_not_driven():
    assert screen("❯ a", "  b", **HIDDEN).ask.blocked


@pytest.mark.parametrize(
    ("rows", "keys"),
    [
        (("record this change? [Ynesfdaq?] ",), list("ynesfdaq?")),
        (("y) Yes this is OK", "e) Edit", "d) Delete", "Choice: "), list("yed")),
        (("(1) Keep", "(4) Drop", "(Q) Quit", "Your selection? "), list("14Q")),
        (("1) " + "a" * 77, "bc", "2) d", "#? "), list("12")),
        (("[Y]es, (N)o, Save (A)ll, (C)ancel: ",), list("YNAC")),
    ],
)
def test_keys_of_line_questions(rows, keys):
    assert list(screen(*rows, command="tool").recipe.keys.values()) == keys


@pytest.mark.parametrize("rows", [("Branch [sync]: ",), ("1: import a", "2: import b", "9: a()", "File: ")])
def test_text_prompts_that_resemble_choices(rows):
    assert screen(*rows, command="tool").state == "wait"


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("Downloading layers:", "work"),
        ("Step 3/7 compiling:", "work"),
        ("Name:", "wait"),
        ("String:", "wait"),
    ],
)
def test_a_colon_after_progress_is_no_prompt(line, state):
    assert screen(line, command="python3").state == state


def test_typing_keeps_a_prompts_fingerprint_though_the_screen_scrolls():
    output = [f"resource {number}" for number in range(40)]
    facts = {"command": "tool", "hides_input": False}
    before = screen(*output, "Value: ", **facts)
    typed = screen(*output[1:], "Value: " + "x" * 73, "yz", **facts)
    assert (typed.state, typed.fingerprint) == ("wait", before.fingerprint)


@pytest.mark.parametrize("typed", ["42", "/srv/app", "50% of 3 items"])
@pytest.mark.parametrize("prompt", ["  Enter a value: ", "Where to? ", "Port [80]: "])
def test_text_that_resembles_progress_keeps_an_evident_prompt(prompt, typed):
    assert screen(prompt + typed, command="tool").fingerprint == screen(prompt, command="tool").fingerprint


def test_short_lines_of_a_subject_are_not_run_together():
    assert screen("a", "b", "Delete? [y/N] ").fingerprint != screen("ab", "Delete? [y/N] ").fingerprint


def test_a_question_in_the_edited_file_is_not_asked():
    reading = screen("Continue? [y/N] ", "-- INSERT --", **EDITOR, cursor_x=16, cursor_y=0)
    assert (reading.state, reading.entry.kind) == ("idle", "line")


def test_leaving_insert_mode_changes_the_fingerprint():
    assert fixture("shell/vim-insert").fingerprint != fixture("shell/vim-insert", ("INSERT", "")).fingerprint


@pytest.mark.parametrize("name", ["vim-confirm", "nano-save"])
@pytest.mark.parametrize("command", ["git", "ssh", "sudo"])
def test_an_editor_asks_behind_another_command(name, command):
    assert labels_of(fixture(f"shell/{name}", command=command)) == ["Yes", "No", "Cancel"]


def test_a_password_prompt_on_the_alternate_screen_is_secret():
    assert screen("Password: ", command="ssh", alternate_screen=True).entry.secret


def test_a_box_asks_whatever_its_buttons_say():
    assert fixture("shell/whiptail-menu", ("<Ok>", "<Go>")).ask.prompt == "Pick a locale"


def test_an_agent_is_dead_under_a_prompt_that_is_drawn_over_it():
    assert fixture("codex/v177-killed").state == "dead"
