import json
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.usage.samples import claude_line, codex_line, sample
from vigilo.errors import VigiloError
from vigilo.usage import scan
from vigilo.usage.ledger import open_ledger
from vigilo.usage.model import Tokens
from vigilo.usage.records import digest


class Logs:
    def __init__(self, root):
        self.folder = root.resolve() / "logs"
        self.folder.mkdir()
        self.database = root / "usage.db"

    def append(self, name, *texts):
        with (self.folder / f"{name}.jsonl").open("ab") as file:
            file.writelines(text if isinstance(text, bytes) else text.encode() for text in texts)

    def read(self, *folders):
        """Scan, and return the totals of all time by provider."""
        self.scan = scan.Scan([str(each) for each in folders or [self.folder]])
        with open_ledger(self.database) as ledger:
            ledger.keep_only(set(map(digest, self.scan.folders)))
            self.scan.run(ledger)
            self.windows = {each.window: each.utilisation for each in ledger.windows()}
            self.totals = {(each.provider, each.period): each for each in ledger.totals(time.time())}
        return {provider: each.tokens for (provider, period), each in self.totals.items() if period == "all"}


@pytest.fixture
def logs(home):
    return Logs(home)


def test_claude_total_is_the_one_that_claude_code_gave(logs):
    logs.append("session", sample("claude/transcript.jsonl"))
    logs.append("resumed copy", sample("claude/transcript.jsonl"))
    assert logs.read() == {"claude": 68_151}
    assert logs.totals["claude", "all"].parts == Tokens(4800, 60_000, 3200, 151)


def test_a_response_counts_with_its_final_output(logs):
    logs.append("a", claude_line("m", 1), claude_line("m", 70), claude_line("m", 1))
    assert logs.read() == {"claude": 70}


def test_codex_counts_neither_repeats_nor_cached_input_twice(logs):
    counts = sample("codex/token-counts.jsonl")
    logs.append("a", sample("codex/other-records.jsonl"), counts, counts.splitlines(True)[-1])
    assert logs.read() == {"codex": 388_800}
    assert logs.totals["codex", "all"].parts == Tokens(128_000, 256_000, 0, 4800)
    assert logs.windows == {"five_hour": 0.42, "weekly": 0.17}


def test_codex_sessions_resumed_forked_and_archived(logs):
    for name in ("resumed", "parent", "fork"):
        logs.append(name, sample(f"codex/{name}.jsonl"))
    logs.append(
        "copy with new times", sample("codex/parent.jsonl").replace('"timestamp":"2027', '"timestamp":"2026')
    )
    assert logs.read() == {"codex": 4 * 12_150}


def test_a_fork_that_got_no_response_spent_nothing(logs):
    started, _, inherited = sample("codex/fork.jsonl").splitlines(True)
    logs.append("fork", started, inherited)
    assert logs.read() == {}


def test_a_codex_total_that_starts_again(logs):
    logs.append("a", codex_line(100), codex_line(130, 30), codex_line(7))
    assert logs.read() == {"codex": 137}


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"primary": {"used_percent": 5, "window_minutes": 10_079}}, {"weekly": 0.05}),
        ({"primary": {"used_percent": 104, "window_minutes": 60}}, {"60_minutes": 1}),
        ({"primary": {"remaining_percent": 5, "window_minutes": 300}}, {"unknown": None}),
        ({"percent": -1}, {"unknown": None}),
        ({"percent": 99, "limit_id": "one_model"}, {"five_hour": 0.42}),
        ({"percent": 99, "at": 1_700_000_000}, {"five_hour": 0.42}),
    ],
)
def test_codex_windows(logs, limits, expected):
    logs.append("a", codex_line(1, at=time.time() - 60))
    logs.append("b", codex_line(1, **limits))
    logs.read()
    assert logs.windows == expected


@pytest.mark.parametrize(
    "usage",
    [
        None,
        {"prompt_tokens": 5},
        *({"input_tokens": bad, "output_tokens": 1} for bad in ("5", -5, 10**30, True)),
    ],
)
def test_an_unrecognised_record_makes_only_its_periods_unknown(logs, usage):
    logs.append("a", claude_line("old", at=time.time() - 3 * 86400, usage=usage), claude_line("new", 10))
    assert logs.read() == {"claude": None}
    assert [logs.totals["claude", period].tokens for period in ("today", "week")] == [10, None]


def test_periods(logs):
    logs.append(
        "a", *(claude_line(f"m{days}", days + 1, at=time.time() - days * 86400) for days in (0, 2, 9))
    )
    logs.read()
    assert [each.tokens for each in logs.totals.values()] == [1, 4, 14]


def test_odd_lines_cost_nothing_else(logs):
    logs.append(
        "a",
        "\ufeff" + claude_line("first", 1).replace("\n", "\r\n"),
        b"\xff\x00\n\n[1]\n" + b"[" * 100_000 + b"\n",
        claude_line("torn")[:200] + "\n",
        json.dumps({"type": "user", "image": "x" * scan.LONGEST_LINE}) + "\n",
        claude_line("half an emoji", 2, text="\ud83d"),
        claude_line("no newline", 4).rstrip(),
    )
    assert logs.read() == {"claude": 7}


def test_only_what_is_new_is_read(logs):
    logs.append("a", *(claude_line(f"m{n}") for n in range(1000)))
    assert logs.read() == logs.read() == {"claude": 10_000}
    assert logs.scan.progress.done == 0
    logs.append("a", line := claude_line("next"))
    assert logs.read() == {"claude": 10_010}
    assert logs.scan.progress.done == len(line)


def test_a_rewritten_or_deleted_log(logs):
    logs.append("a", claude_line("one", 1))
    logs.read()
    (logs.folder / "a.jsonl").write_text(claude_line("two", 2) + claude_line("one", 1))
    assert logs.read() == {"claude": 3}
    (logs.folder / "a.jsonl").unlink()
    assert logs.read() == {"claude": 3}


@settings(max_examples=25)
@given(st.lists(st.floats(0, 1), max_size=5))
def test_where_the_writer_pauses_makes_no_difference(pauses):
    names = "claude/transcript", "codex/resumed", "codex/fork"
    texts = {name.replace("/", "-"): sample(f"{name}.jsonl") for name in names}
    with tempfile.TemporaryDirectory() as root:
        logs, cuts = Logs(Path(root)), [0, *sorted(pauses), 1]
        for start, end in pairwise(cuts):
            for name, text in texts.items():
                logs.append(name, text[int(start * len(text)) : int(end * len(text))])
            totals = logs.read()
        assert totals == {"claude": 68_151, "codex": 3 * 12_150}


def test_nothing_outside_the_folder_or_beside_the_logs_is_read(logs, home):
    (outside := home.resolve() / "outside").mkdir()
    (outside / "a.jsonl").write_text(claude_line("outside"))
    (logs.folder / "file.jsonl").symlink_to(outside / "a.jsonl")
    (logs.folder / "folder").symlink_to(outside)
    (logs.folder / "auth.json").write_text(claude_line("not a log"))
    os.mkfifo(logs.folder / "pipe.jsonl")
    assert logs.read() == {}
    assert logs.read(logs.folder / "folder") == {}
    assert "link" in logs.scan.problems[str(logs.folder / "folder")]


def test_forgetting_a_folder_keeps_what_another_also_holds(logs):
    (inner := logs.folder / "inner").mkdir()
    logs.append("a", claude_line("outer", 1), claude_line("both", 2))
    logs.append("inner/a", claude_line("both", 2), claude_line("inner", 4))
    assert logs.read(logs.folder, inner) == {"claude": 7}
    assert logs.read(inner) == {"claude": 6}


def test_no_text_of_a_log_is_stored(logs):
    logs.append("walrus", claude_line("walrus", text="walrus"), claude_line("b", usage="walrus"))
    logs.append("codex", codex_line(5, plan_type="walrus"))
    assert logs.read() == {"claude": None, "codex": 5}
    assert b"walrus" not in logs.database.read_bytes()
    assert logs.database.stat().st_mode & 0o777 == 0o600


def test_a_newer_or_damaged_ledger_is_named_and_kept(logs):
    with closing(sqlite3.connect(logs.database)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(VigiloError, match="newer vigilo"):
        logs.read()
    logs.database.write_text("rubbish" * 100)
    with pytest.raises(VigiloError, match=r"usage\.db"):
        logs.read()
    assert logs.database.read_text() == "rubbish" * 100
