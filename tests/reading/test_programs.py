"""Shells, line prompts and running commands."""

import pytest

from tests.reading.screens import FIXTURES, fixture, labels_of, screen
from vigilo.patterns_file import shipped_patterns
from vigilo.reading import read
from vigilo.reading.model import PaneFacts


@pytest.mark.parametrize(
    "prompt",
    [
        "me@box:~$ ",
        "(venv) [me@box app]$ ",
        "me@mac app % ",
        "bash-5.2# ",
        "$ ",
        "❯ ",
        "➜  app git:(main) ",
        "~/app > ",
    ],
)
def test_shell_prompts_are_idle(prompt):
    assert screen("1. Yes", "2. No", prompt).state == "idle"


@pytest.mark.parametrize("draft", ["echo sure? [y/N] ", "1. Yes", "git commit -m 'fix: "])
@pytest.mark.parametrize("prompt", ["me@box:~$ ", "❯ "])
def test_a_draft_is_no_question_and_leaves_the_fingerprint(prompt, draft):
    reading = screen(prompt + draft)
    assert (reading.state, reading.entry.text) == ("idle", draft.strip())
    assert reading.fingerprint == screen(prompt).fingerprint


@pytest.mark.parametrize(
    ("line", "keys", "selected"),
    [
        ("Do you want to continue? [Y/n] ", ["y", "n"], 1),
        ("Is this ok [y/N]: ", ["y", "n"], 2),
        ("Proceed ([y]/n)? ", ["y", "n"], 1),
        ("Continuer ? [O/n] ", ["O", "n"], 1),
        ("続けますか (y/n) ", ["y", "n"], None),
        ("Continue connecting (yes/no/[fingerprint])? ", ["yes", "no"], None),
        ("replace a.txt? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", ["y", "n", "A", "N", "r"], None),
        ("Ok to proceed? (y) ", ["y", "n"], 1),
        ("*** sshd_config (Y/I/N/O/D/Z) [default=N] ? ", ["Y", "I", "N", "O", "D", "Z"], None),
    ],
)
def test_line_questions(line, keys, selected):
    reading = screen(line, command="apt", cursor_x=None)
    assert (list(reading.recipe.keys.values()), reading.ask.selected) == (keys, selected)


def test_typing_an_answer_keeps_the_question():
    typed = screen("Deploy? [y/N] y")
    assert (typed.entry.text, typed.fingerprint) == ("y", screen("Deploy? [y/N] ").fingerprint)


def test_the_same_words_about_another_thing_are_another_question():
    assert (
        screen("Target: a", "Deploy? [y/N] ").fingerprint != screen("Target: b", "Deploy? [y/N] ").fingerprint
    )


def test_a_select_menu_in_columns_is_in_number_order():
    assert labels_of(screen("1) a\t3) c", "2) b\t4) d", "#? ")) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "rows",
    [
        ("Deploy? [y/N] y", ""),
        ("Receiving objects:  45% (9/20)",),
        ("Compiling (3/10) ",),
        ("Writing build (src/app)",),
        ("######## ",),
        ("lodash@4.17.21 45% ",),
        ("Proceed?", "❯ 1. Yes", "  2. No", ""),
    ],
)
def test_output_is_not_a_question(rows):
    reading = screen(*rows, command="python3")
    assert (reading.state, reading.entry) == ("work", None)


@pytest.mark.parametrize(
    "name", ["claude/v20-ask-bash-b-80x24", "gemini/cmd-build-80", "opencode/cmd-build-80"]
)
@pytest.mark.parametrize("command", ["bash", "sleep", "ssh"])
def test_a_printed_dialog_is_not_live(name, command):
    capture = FIXTURES[name][0] + "\n"
    facts = PaneFacts(command, width=80, cursor_x=0, cursor_y=24, cursor_visible=True)
    assert read(capture, facts, shipped_patterns()).ask is None


@pytest.mark.parametrize(
    "rows",
    [
        ("? Pick one  [Use arrows to move, type to filter]", "> Red", "  Green"),
        ("? Pick one › - Use arrow-keys. Return to submit.", "❯   Red", "    Green"),
        ("? Pick one (Use arrow keys)", " » Red", "   Green"),
        ("Pick one", "> 1. Red", "  2. Green"),
    ],
)
def test_menus_of_other_prompt_libraries(rows):
    reading = screen(*rows, "", command="tool", cursor_visible=False)
    assert (reading.ask.prompt, labels_of(reading), reading.ask.selected) == ("Pick one", ["Red", "Green"], 1)


def test_a_secret_prompt_differs_from_one_that_echoes():
    hidden, shown = screen("Code: ", hides_input=True), screen("Code: ", hides_input=False)
    assert (hidden.entry.secret, shown.entry.secret) == (True, False)
    assert hidden.fingerprint != shown.fingerprint


def test_a_password_prompt_behind_ssh_is_secret():
    assert screen("[sudo] password for me: ", command="ssh", hides_input=False).entry.secret


def test_an_unknown_full_screen_program_takes_no_text():
    assert screen("Allow   Deny", command="tool", alternate_screen=True, cursor_visible=False).entry is None


@pytest.mark.parametrize(
    "name", ["vim-80x24", "htop", "man", "git-log-pager", "git-rebase-editor", "nano-save"]
)
def test_no_text_goes_where_letters_are_commands(name):
    assert fixture(f"shell/{name}").entry is None


def test_an_editor_takes_text_while_it_inserts():
    facts = {"command": "vim", "alternate_screen": True, "cursor_x": 0, "cursor_y": 0}
    assert screen("", "~", "-- INSERT --", **facts).entry.kind == "line"


def test_a_text_prompt_is_known_by_what_it_is_about():
    four, nine = (screen(f"Destroy {count} resources?", "Enter a value: ") for count in (4, 9))
    assert (four.state, four.guard_rows) == ("wait", (0, 1))
    assert four.fingerprint != nine.fingerprint


def test_a_command_that_an_unknown_agent_shortens_is_cut():
    assert fixture("unknown/continue-heredoc").ask.cut


def test_output_under_an_answered_heading_is_no_menu():
    assert screen("? Name … app", "  copying", "  linking", command="node", cursor_visible=False).ask is None


@pytest.mark.parametrize("mark", "+- ")
@pytest.mark.parametrize("words", ["echo 'Go on? [y/N] y'", "me@box:~$ make"])
@pytest.mark.parametrize("after", [[], [" fi"]])
def test_a_prompt_inside_a_diff_does_not_end_the_subject(mark, words, after):
    rows = ["me@box:~$ git add -p", "@@ -1,2 +1,3 @@", "+rm -rf data", mark + words, *after]
    reading = screen(*rows, "(1/1) Stage this hunk [y,n,q,a,d,e,?]? ", command="git")
    assert reading.ask.context == "\n".join(rows)


def test_a_file_name_is_no_squeezed_option():
    reading = screen("? Which file?", "❯ 1.txt", "  2.txt", command="node", cursor_visible=False)
    assert labels_of(reading) == ["1.txt", "2.txt"]


@pytest.mark.parametrize(
    ("rows", "secret"),
    [
        (["? Paste it here: ", "ctrl+t toggle visibility"], True),
        (["? Paste it here: [input is masked]"], True),
        (["? Paste it here: ******"], True),
        (["Access key: "], True),
        (["Private key file: "], False),
        (["? Paste it here: ", "ctrl+t toggle help"], False),
    ],
)
def test_a_field_is_secret_by_its_words_or_by_its_mask(rows, secret):
    assert screen(*rows, command="node", cursor_y=0, cursor_x=len(rows[0])).entry.secret is secret
