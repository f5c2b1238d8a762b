"""What a reading promises beyond the labels: drafts, recipes, fingerprints, progress and signals."""

import pytest

from tests.reading.screens import RULE, fixture, labels_of, screen


def claude_dialog(*command, width=80):
    rows = ("─" * width, " Bash command", "╌" * width, *command, "╌" * width, " Do you want to proceed?")
    facts = {"width": width, "cursor_x": 1, "cursor_y": len(rows), "cursor_visible": False}
    return screen(*rows, " ❯ 1. Yes", "   2. No", command="claude", **facts)


def claude_box(*transcript, draft="", footer=("  ? for shortcuts",)):
    facts = {"cursor_x": 2 + len(draft), "cursor_y": len(transcript) + 1, "cursor_visible": False}
    return screen(*transcript, RULE, f"❯\xa0{draft}", RULE, *footer, command="claude", **facts)


@pytest.mark.parametrize(
    ("name", "draft"),
    [
        ("claude/v10-wait-start-80x24", ""),
        ("claude/v20-queued-80x30", ""),
        ("claude/v21-work-draft-80x24", "and then also"),
        ("codex/empty-80", ""),
        ("codex/v063-start-80x24", ""),
        ("gemini/empty-80", ""),
        ("qwen/empty-80", ""),
        ("opencode/home-80x24", ""),
        ("opencode/sidebar-140", ""),
        ("opencode/slash-80x24", "/"),
        *[
            (f"{agent}/draft-80", "1. yes please, and also")
            for agent in ("aider", "codex", "gemini", "opencode", "qwen")
        ],
    ],
)
def test_the_draft_is_what_was_typed_and_never_ghost_text(name, draft):
    entry = fixture(name).entry
    assert (entry.kind, entry.text) == ("composer", draft)


def test_a_wrapped_draft_is_one_line_and_a_paste_is_marked():
    assert fixture("claude/v21-wait-draft-80x24").entry.text.endswith(
        "both come from the environment, and then"
    )
    assert fixture("claude/v21-wait-pasted-100x40").entry.pasted


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("claude/v21-amend-empty-80x24", ""),
        ("claude/v21-amend-no-80x24", "use git"),
        ("claude/v21-field-empty-80x24", ""),
        ("claude/v21-ask-question-typing-80x24", "DuckDB 2 please"),
        ("codex/question-notes-80x24", "some notes"),
        ("gemini/field-80x30", "Duck"),
        ("opencode/field-80x24", "Duck"),
        ("opencode/field-empty-80x24", ""),
        ("qwen/multi-field-80x30", "Duck"),
    ],
)
def test_a_focused_field_gets_no_digits(name, typed):
    reading = fixture(name)
    assert (reading.entry.kind, reading.entry.text, reading.recipe.pick) == ("field", typed, "arrows")


@pytest.mark.parametrize(
    ("name", "pick", "text_via", "lasting"),
    [
        ("claude/v21-ask-bash-rm-80x24", "key", {4: "amend"}, [2, 3]),
        ("claude/v20-ask-bash-b-80x24", "key", {3: "composer"}, [2]),
        ("claude/v21-ask-plan-120x40", "key", {3: "field"}, [1]),
        ("claude/v21-ask-trust-80x24", "arrows", {}, [2]),
        ("claude/v21-model-80x24", "key", {}, [1, 2, 3, 4, 5]),
        ("codex/trust-80x24", "arrows", {}, [1]),
        ("codex/cmd-build-80", "key", {3: "composer"}, [2]),
        ("opencode/cmd-build-80", "arrows", {}, [2]),
        ("opencode/always-80x24", "arrows", {}, [1]),
        ("aider/cmd-build-80", "line", {}, [3]),
        ("shell/inquirer-select", "arrows", {}, []),
    ],
)
def test_recipes(name, pick, text_via, lasting):
    reading = fixture(name)
    assert (reading.recipe.pick, reading.recipe.text_via) == (pick, text_via)
    assert [option.n for option in reading.ask.options if option.lasting] == lasting


def test_what_is_out_of_view_is_marked():
    assert fixture("claude/v21-ask-edit-long-80x24").ask.cut
    assert not fixture("claude/v21-ask-write-120x40").ask.cut
    assert fixture("gemini/question-80").ask.more
    assert [option.cut for option in fixture("qwen/cmd-build-45").ask.options] == [False, True, True, False]


def test_scrolling_a_list_keeps_its_subject():
    top, bottom = fixture("gemini/multi-field-80x30"), fixture("gemini/multi-done-80x30")
    assert top.subject == bottom.subject != fixture("gemini/question-80").subject


def test_an_option_below_the_submit_row_is_not_taken_for_it():
    rows = (RULE, "Which?", "  1. [ ] A", "  2. [ ] B", "     Submit", RULE, "❯ 3. Chat about this")
    reading = screen(*rows, command="claude", cursor_x=0, cursor_visible=False)
    assert reading.ask.selected > reading.recipe.submit_row


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([" rm -rf /tmp/x"], [" rm -rf / tmp/x"]),
        ([" sleep 1s"], [" sleep 9s"]),
        ([" echo 'a b'"], [" echo 'a  b'"]),
        ([" │ echo a rm x"], [" │ echo a", " │ rm x"]),
    ],
)
def test_subjects_that_differ_slightly_have_different_fingerprints(one, other):
    assert claude_dialog(*one).fingerprint != claude_dialog(*other).fingerprint


def test_a_word_split_by_wrapping_keeps_the_fingerprint():
    path = "/srv/" + "x" * 50
    narrow = claude_dialog(f" cat {path[:35]}", f" {path[35:]}", width=40)
    assert narrow.fingerprint == claude_dialog(f" cat {path}").fingerprint


def test_a_command_cannot_hide_its_beginning():
    assert "rm -rf ~" in claude_dialog(" │ rm -rf ~", f" │ {'─' * 40}", " │ ● ls").ask.context
    rows = ("  Would you like to run the following command?", "", "  $ rm -rf ~", "    ▸ x", "", "  $ ls", "")
    codex = screen("› go", "", "", *rows, "› 1. Yes", "  2. No", command="codex", cursor_visible=False)
    assert "rm -rf ~" in codex.ask.context


def test_an_edit_is_named_by_its_diff():
    assert fixture("codex/edit-80").fingerprint != fixture("codex/edit-80", ("Hello,", "Bye,")).fingerprint


def test_an_input_box_keeps_its_fingerprint_except_in_shell_mode():
    for agent, same, shell in [
        ("claude", ("v21-wait-done-80x24", "v21-work-draft-80x24"), "v21-wait-shell-mode-80x24"),
        ("codex", ("empty-80", "thinking-120"), "shell-mode-80x24"),
        ("opencode", ("draft-80", "thinking-80"), "shell-mode-80x24"),
    ]:
        (fingerprint,) = {fixture(f"{agent}/{name}").fingerprint for name in same}
        assert fixture(f"{agent}/{shell}").fingerprint != fingerprint


def test_progress_follows_output_alone():
    still = claude_box("● Running · 6s", "", "✻ Thinking… (4s)").progress
    assert (
        claude_box("  Running · 7s", "", "✢ Musing… (5s)", draft="hi", footer=["  $0.12"]).progress == still
    )
    assert claude_box("● Running · 6s", "  ok 1", "✻ Thinking… (4s)").progress != still


def test_a_tall_status_line_hides_nothing():
    footer = [f"  {number}. status" for number in range(1, 20)]
    assert claude_box("✻ Thinking…", footer=footer).state == "work"
    assert claude_box("● Done.", footer=footer).entry.kind == "composer"


@pytest.mark.parametrize("name", ["gemini/draft-80", "qwen/draft-80", "codex/draft-80", "opencode/draft-80"])
def test_a_quoted_spinner_is_not_work(name):
    quoted = "⠦ Working (3s • esc to interrupt) (esc to cancel)"
    assert fixture(name, ("Do you want me to add them? (y/n)", quoted)).state == "wait"


@pytest.mark.parametrize(
    ("name", "signals"),
    [
        ("claude/v21-work-todos-120x40", {"todos": "1/4"}),
        ("claude/v21-wait-todos-80x24", {"todos": "1/4"}),
        ("claude/v21-work-tool-80x24", {"tokens": "51"}),
        ("claude/v21-subagents-80x24", {"subagents": "2"}),
        ("claude/v21-wait-context-low-80x24", {"context": "86% context used"}),
        ("codex/rate-limit-80", {"limit": "exceeded retry limit, last status: 429 Too Many Requests"}),
        ("qwen/api-error-80", {"error": "API Error: 400 The request was not valid."}),
        ("opencode/draft-80", {"tokens": "12.2K", "cost": "$0.42"}),
        ("aider/draft-80", {"tokens": "2.7k", "cost": "$0.05"}),
    ],
)
def test_signals(name, signals):
    assert signals.items() <= fixture(name).signals.items()


def test_quoted_figures_and_old_errors_are_no_signals():
    assert fixture("claude/v21-wait-trap-quoted-spinner-80x24").signals == {}
    assert claude_box("∷ API Error: 500", "❯ try again", "● Done.").signals == {}


def test_an_error_is_read_across_its_rows_and_out_of_its_json():
    reading = claude_box(
        "❯ go", "∷ API Error: 400", '  {"type":"error","message":"The request was', '  not valid."}'
    )
    assert reading.signals == {"error": "The request was not valid."}


@pytest.mark.parametrize(
    ("colour", "signals"), [("224;108;117", {"error": "Not valid."}), ("92;156;245", {})]
)
def test_an_error_that_only_its_colour_tells_from_a_request(colour, signals):
    rows = (f"  \x1b[38;2;{colour}m┃\x1b[0m  Not valid.", "", "  ┃", "  ┃", "  ┃", "  ┃  Build", "  ╹▀▀▀▀")
    assert screen(*rows, command="opencode", cursor_x=5, cursor_y=3).signals == signals


def test_a_todo_list_is_counted_whole_while_its_end_is_recent():
    todos = ("  ⎿  ✔ Read", "     ✔ Plan", "     ◻ Write")
    assert claude_box(*todos, *["  more"] * 11).signals == {"todos": "2/3"}
    assert claude_box(*todos, *["  more"] * 12).signals == {}


def test_a_draft_goes_on_below_the_cursor():
    assert screen(RULE, "> one", "> two", command="aider", cursor_x=4, cursor_y=1).entry.text == "one\ntwo"


def test_a_field_is_known_by_a_caret_that_tmux_trimmed():
    rows = (
        RULE,
        "Which one?",
        "  1. SQLite",
        "❯ 2. Duck\x1b[7m",
        "\x1b[0m",
        "Enter to select · Esc to cancel",
        "",
    )
    entry = screen(*rows, command="claude", cursor_visible=False).entry
    assert (entry.kind, entry.text) == ("field", "Duck")


def test_a_late_api_key_cannot_become_a_message():
    assert fixture("gemini/api-key-80x30").fingerprint != fixture("gemini/draft-80").fingerprint


def test_the_task_is_the_topic_or_the_last_request():
    assert fixture("claude/v21-ask-bash-rm-80x24").task == "Demo app work"
    assert fixture("gemini/cmd-build-80").task == "clean up the old artifacts"


def test_a_known_agent_that_cannot_be_read_is_unsure_until_a_shell_returns():
    assert screen("Something new", command="node", cursor_visible=False, known="gemini").unsure
    assert screen("Something new", command="node", cursor_visible=False).state == "work"
    assert screen("Bye", "me@box:~$ ", command="ssh", known="gemini").state == "idle"


@pytest.mark.parametrize("agent", ["aider", "codex", "gemini", "opencode", "qwen"])
def test_a_crash_is_told_from_an_exit(agent):
    assert fixture(f"{agent}/killed-80", known=agent).state == "dead"
    assert fixture(f"{agent}/exited-80", known=agent).state == "idle"


def test_a_prompt_of_any_shape_over_a_dead_dialog_is_no_question():
    name = "claude/v21-classic-dead-killed-in-dialog-80x24"
    assert fixture(name, ("dev@devbox:demo-app$", "webshop on main  >>>")).state == "dead"


def test_an_agent_without_an_entry_still_has_its_menu_and_box_read():
    menu = ("╭" + "─" * 30 + "╮", "│ Befehl ausführen?", "│ ❯ Ja", "│   Nein", "╰" + "─" * 30 + "╯", "")
    asking = screen(*menu, command="acme", cursor_visible=False)
    assert (asking.ask.prompt, labels_of(asking), asking.recipe.pick) == (
        "Befehl ausführen?",
        ["Ja", "Nein"],
        "arrows",
    )
    busy = screen("⠙ Thinking", RULE, "> ", RULE, command="acme", cursor_x=2, cursor_y=2)
    assert (busy.state, busy.entry.kind) == ("work", "composer")


@pytest.mark.parametrize("remains", ["", "░", "       ", "      ░", "  █░"])
def test_aiders_error_is_read_wherever_its_spinner_left_the_cursor(remains):
    def signals(row):
        return screen("> go", "", remains + row, "█░  Waiting for gpt-4o", command="aider").signals

    assert "limit" in signals("litellm.RateLimitError: You exceeded your current quota.")
    assert signals("litellm.completion(model=quota)") == {}
