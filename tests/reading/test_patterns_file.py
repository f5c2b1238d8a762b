"""The user's own state_patterns.py."""

import re
from pathlib import Path

import pytest

from tests.reading.screens import fixture, labels_of, screen
from vigilo.patterns_file import PatternsFile
from vigilo.reading.patterns import Agent, Programs

MANUAL = (Path(__file__).parents[2] / "docs" / "reading.md").read_text()
WAITING = "claude/v21-wait-done-80x24"


@pytest.fixture
def own(tmp_path):
    return PatternsFile(tmp_path / "state_patterns.py")


def save(own, source):
    draft = own.path.with_suffix(".new")
    draft.write_bytes(source.encode())
    draft.replace(own.path)
    return own.refresh()


def test_the_manual_adds_an_agent(own):
    def acme(*rows, **facts):
        return screen(*rows, command="acme", patterns=own.patterns, **facts)

    menu = ("== Approval ==", "make deploy", "Run it?", "* 1) Run", "  2) Skip and explain", "")
    assert acme(*menu, cursor_visible=False).ask is None
    assert save(own, re.search(r"```python\n(AGENTS.*?)```", MANUAL, re.DOTALL)[1])
    asking = acme(*menu, cursor_visible=False)
    assert (asking.agent, labels_of(asking), asking.recipe.pick) == (
        "acme",
        ["Run", "Skip and explain"],
        "key",
    )
    assert "make deploy" in asking.ask.context
    assert acme("Done.", "acme» hello").entry.text == "hello"
    assert acme("Crunching...", "acme» ").state == "work"


def test_the_manual_names_every_entry():
    fields = {*Agent.__struct_fields__, *Programs.__struct_fields__} - {"name"}
    assert [field for field in fields if f"`{field}`" not in MANUAL] == []


def test_lists_extend_unless_replaced(own):
    save(own, 'AGENTS = {"claude": {"busy": ["Churned"]}}')
    assert fixture(WAITING, patterns=own.patterns).state == "work"
    assert fixture("claude/v21-work-draft-80x24", patterns=own.patterns).state == "work"
    save(own, 'AGENTS = {"claude": {"replace": ["busy"], "busy": ["Churned"]}}')
    assert fixture("claude/v21-work-draft-80x24", patterns=own.patterns).state == "wait"


def test_an_agent_can_be_removed_and_deleting_the_file_restores_it(own):
    save(own, '\ufeffAGENTS = {\r\n"claude": None}\r\n')
    assert "claude" not in own.patterns.agents
    assert not own.refresh()
    own.path.unlink()
    assert own.refresh()
    assert "claude" in own.patterns.agents


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ('AGENTS = {\n"a": {"busy": ["x"}}', 2, "parenthesis"),
        ('AGENTS = {"a": {\n"busy": ["x",\n"(y"]}}', 3, "regular expression"),
        ('AGENTS = {"a": {\n"bussy": []}}', 2, "bussy"),
        ('AGENTS = {"a": {\n"pick": "guess"}}', 2, "pick"),
        ('AGENTS = {"a": {\n"interrupt": ["rm -rf"]}}', 2, "interrupt"),
        ('AGENTS = {"a": {\n"replace": ["bussy"]}}', 2, "bussy"),
        ('AGENTS = {"a": {"input_boxes": [\n{"prompt": 3}]}}', 1, "input_boxes"),
        ('AGENTS = {\n"a": 3}', 2, "dict"),
        ('COMMON = {"busy": [\nopen("ran", "w")]}', 2, "plain"),
        ("\n\nimport os", 3, "expected"),
    ],
)
def test_a_broken_file_is_reported_and_changes_nothing(own, source, line, cause):
    save(own, 'COMMON = {"busy_footer": ["auto mode"]}')
    good = own.patterns
    assert save(own, source)
    assert f"line {line}:" in own.problem
    assert cause in own.problem
    assert own.patterns is good
    assert save(own, "")
    assert own.problem is None
