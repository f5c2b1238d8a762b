"""vigilo classify and vigilo capture."""

import asyncio
import json

import pytest
from click.testing import CliRunner

from benchmarks.accuracy import PANES
from vigilo.cli import vigilo

DIALOG = PANES / "claude" / "v21-ask-bash-rm-80x24.ansi"


def run(*arguments):
    return CliRunner().invoke(vigilo, list(map(str, arguments)))


def classify(*arguments):
    return [json.loads(line) for line in run("classify", "--json", *arguments).stdout.splitlines()]


def test_one_line_for_each_file_in_order():
    asking, working = classify(DIALOG, PANES / "shell" / "sleep.ansi")
    assert (asking["agent"], asking["state"], asking["ask"]["options"][3]["label"]) == ("claude", "ask", "No")
    assert (working["agent"], working["state"], working["ask"]) == (None, "work", None)


@pytest.mark.parametrize("facts", [None, '\ufeff{"state": "idle", "agent": "codex", "title": null}'])
def test_labels_missing_facts_and_line_endings_change_nothing(tmp_path, facts):
    copy = tmp_path / "copy.ansi"
    copy.write_bytes(b"\xef\xbb\xbf" + DIALOG.read_bytes().replace(b"\n", b"\r\n"))
    if facts:
        copy.with_suffix(".json").write_text(facts)
    copied, original = classify(copy, DIALOG)
    assert (copied["agent"], copied["fingerprint"]) == ("claude", original["fingerprint"])


def test_mistakes_get_a_sentence(tmp_path):
    missing = run("classify", tmp_path / "a.ansi")
    assert (missing.exit_code, "No such file" in missing.stderr) == (1, True)
    (tmp_path / "a.ansi").touch()
    (tmp_path / "a.json").write_text('{"width": "wide"}')
    assert "width" in run("classify", tmp_path / "a.ansi").stderr
    assert run("classify").exit_code == 2


async def test_a_live_pane_is_classified_and_saved_only_when_asked(tmux, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmux.session("job", "bash", "-c", "read -p 'Deploy? [y/N] '")
    await tmux.shows("job", "Deploy?")

    async def on_pane(*arguments):
        return await asyncio.to_thread(run, *arguments, "--tmux-socket", tmux.socket)

    assert "decided by  line question" in (await on_pane("classify", "--pane", "job")).stdout
    assert "no session or pane" in (await on_pane("capture", "jo")).stderr
    assert list(tmp_path.iterdir()) == []
    await on_pane("capture", "job")
    assert classify("job.ansi")[0]["ask"]["prompt"] == "Deploy?"
    assert "exists already" in (await on_pane("capture", "job")).stderr
