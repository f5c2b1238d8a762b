"""Every captured screen against its labels."""

from collections import defaultdict
from itertools import combinations

import pytest

from benchmarks.accuracy import differ, mistakes
from tests.reading.screens import AGENT_SCREENS, DIALOGS, FIXTURES, fixture
from vigilo.patterns_file import compile_patterns

NO_SIGNATURES = {"replace": ["pointers", "confirmations"], "colour_menus": False}
WITH_MENUS = ("claude", "codex", "gemini", "opencode", "qwen")
WITHOUT_DIALOGS = compile_patterns(f"AGENTS = {dict.fromkeys(WITH_MENUS, NO_SIGNATURES)}".encode())


@pytest.mark.parametrize("name", FIXTURES)
def test_reading_agrees_with_the_labels(name):
    assert mistakes(fixture(name), FIXTURES[name][2]) == {}


@pytest.mark.parametrize("command", ["ssh", "docker", "node", "bash"])
@pytest.mark.parametrize("name", AGENT_SCREENS)
def test_an_agent_is_read_behind_another_command(name, command):
    labels = FIXTURES[name][2]
    assert mistakes(fixture(name, command=command, known=labels["agent"]), labels) == {}


@pytest.mark.parametrize("name", [name for name in AGENT_SCREENS if name in DIALOGS])
def test_a_dialog_needs_neither_command_nor_title(name):
    assert fixture(name, command="ssh", title="devbox").state == "ask"


@pytest.mark.parametrize("name", [name for name in AGENT_SCREENS if name in DIALOGS and "aider" not in name])
def test_a_dialog_without_its_signatures_is_unsure(name):
    reading = fixture(name, patterns=WITHOUT_DIALOGS, known=FIXTURES[name][2]["agent"])
    assert (reading.state, reading.unsure, reading.entry) == ("wait", True, None)


def test_only_one_question_has_each_fingerprint():
    names = defaultdict(list)
    for name in DIALOGS:
        names[fixture(name).fingerprint].append(name)
    pairs = [pair for shared in names.values() for pair in combinations(shared, 2)]
    assert [(a, b) for a, b in pairs if differ(FIXTURES[a][2], FIXTURES[b][2])] == []


def test_a_question_keeps_its_fingerprint_while_the_same_words_are_visible():
    fingerprints = defaultdict(set)
    for name in DIALOGS:
        reading, labels = fixture(name), FIXTURES[name][2]
        whole = not reading.ask.cut and not any(option.cut for option in reading.ask.options)
        if labels.get("question_id") and whole and "fingerprint_differs" not in labels:
            fingerprints[labels["agent"], labels["question_id"]].add(reading.fingerprint)
    assert [question for question, seen in fingerprints.items() if len(seen) > 1] == []


@pytest.mark.parametrize("name", DIALOGS)
def test_the_guard_covers_the_subject_and_no_dialog_takes_a_message(name):
    reading, labels = fixture(name), FIXTURES[name][2]
    guarded = "".join("".join(reading.lines[y].split()) for y in reading.guard_rows)
    for option in reading.ask.options:
        assert option.label in ("Yes", "No") or option.label.split()[0][1:6] in guarded
    if labels.get("keys_blocked"):
        assert reading.ask.blocked or reading.recipe.pick == "arrows" or reading.recipe.free_keys
    if reading.entry and reading.entry.kind == "composer":
        assert reading.ask.blocked or reading.recipe.free_keys
