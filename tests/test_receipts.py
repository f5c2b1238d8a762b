import asyncio
import json
import stat
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.harness.server import run_cli
from vigilo import receipts as module
from vigilo.errors import VigiloError
from vigilo.receipts import Receipt, Receipts
from vigilo.tmux.server import Unreachable


def receipt(session="work", **fields):
    return Receipt(device="d", device_name="phone", card="c", session=session, action="text", **fields)


async def test_replies_are_receipted_without_their_text(server, tmux):
    tmux.agent("billing")
    await server.reply(await server.card("billing", state="wait"), text="run both scripts")
    question = await server.question("billing")
    await server.reply(question, option=1)
    await server.reply(question, option=1)

    listed = (await server.call("GET", "/api/receipts")).json
    assert [(each["action"], each["options"], each["outcome"]) for each in listed["receipts"]] == [
        ("option", [1], "stale"),
        ("option", [1], "seen"),
        ("text", [], "seen"),
    ]
    assert {(each["device_name"], each["session"]) for each in listed["receipts"]} == {
        ("test device", "billing")
    }
    first = (await server.call("GET", "/api/receipts?limit=1")).json
    assert (first["receipts"], first["more"], listed["more"]) == (listed["receipts"][:1], True, False)
    assert (await server.call("GET", "/api/receipts?limit=-1")).status == 400
    log = server.state / "receipts.jsonl"
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
    assert not any(text in log.read_text() for text in ("scripts", question["ask"]["prompt"], "Yes"))

    await server.stop()
    assert json.loads((await run_cli("receipts", "--json")).out)["receipts"] == listed["receipts"]
    assert (await run_cli("receipts", "-n", "1")).out.splitlines()[1].endswith("option 1  refused as stale")


async def test_a_retry_after_a_restart_does_not_unsay_the_first_try(server, tmux):
    tmux.agent("billing", "run both scripts")
    question, key = await server.question("billing"), {"Idempotency-Key": "once"}
    assert (await server.reply(question, option=1, headers=key)).json["echo"] == "seen"
    await server.stop()
    await asyncio.sleep(1)  # receipts count whole seconds
    await server.start()
    await server.question("billing")
    assert (await server.reply(question, option=1, headers=key)).status == 409
    assert [each.outcome for each in Receipts(server.state).latest()] == ["stale", "seen"]


def test_a_correction_is_a_new_line(home):
    log, first = Receipts(home), receipt()
    log.add(first)
    before = (home / "receipts.jsonl").read_bytes()
    log.add(replace(first, outcome="seen"))
    assert (home / "receipts.jsonl").read_bytes().startswith(before)
    assert log.latest() == [replace(first, outcome="seen")]


@given(name=st.text(), lost=st.integers(2, 100))
def test_a_torn_last_line_loses_nothing_else(name, lost):
    with tempfile.TemporaryDirectory() as folder:
        log, path = Receipts(Path(folder)), Path(folder, "receipts.jsonl")
        before, torn, after = (receipt(name) for _ in range(3))
        log.add(before)
        log.add(torn)
        path.write_bytes(path.read_bytes()[:-lost])
        log.add(after)
        assert log.latest() == [after, before]


def test_rotation_keeps_one_older_file(home, monkeypatch):
    monkeypatch.setattr(module, "ROTATE_BYTES", 2000)
    log = Receipts(home)
    for number in range(100):
        log.add(receipt(str(number)))
    kept = [int(each.session) for each in log.latest()]
    assert kept == list(range(99, 99 - len(kept), -1))
    assert 10 < len(kept) < 30
    assert sorted(path.name for path in home.iterdir()) == ["receipts.1.jsonl", "receipts.jsonl"]


@pytest.mark.parametrize(
    ("error", "outcome"), [(VigiloError("bad_name", ""), "refused"), (Unreachable(""), "unconfirmed")]
)
def test_a_failure_is_called_refused_only_if_nothing_happened(home, error, outcome):
    log = Receipts(home)
    with pytest.raises(VigiloError), log.recording(receipt()):
        raise error
    assert [each.outcome for each in log.latest()] == [outcome]


async def test_a_log_that_cannot_be_written_is_reported_and_stops_no_reply(server, tmux):
    (server.state / "receipts.jsonl").mkdir()
    tmux.agent("billing", "run both scripts")
    assert (await server.reply(await server.question("billing"), option=1)).json["echo"] == "seen"
    assert "Receipts cannot be written" in (await server.call("GET", "/api/sessions")).json["problems"][0]
    assert "Cannot read" in (await run_cli("receipts")).err
