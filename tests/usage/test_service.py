import asyncio
import json
import os
import signal
import time

import pytest

from tests.harness.push import PushService
from tests.harness.server import run_cli
from tests.usage.samples import FIXTURES, claude_line, codex_line, hook, sample, seat_of, status, usage
from vigilo.cli.client import call


@pytest.fixture
def folder(home):
    (logs := home.resolve() / "logs").mkdir()
    return logs


def tokens(report):
    return {each["provider"]: each["tokens"] for each in report["totals"] if each["period"] == "all"}


async def test_unused_it_reads_stores_and_sends_nothing(server, home):
    (projects := home / ".claude" / "projects").mkdir(parents=True)
    (projects / "a.jsonl").write_text(claude_line("m"))
    await server.stop()
    await server.start()
    assert not any((await usage(server)).values())
    async with server.socket() as socket:
        assert "usage" not in (await socket.receive_json())["topics"]
    assert not (server.state / "usage.db").exists()
    assert "vigilo usage allow" in (await run_cli("usage")).out


async def test_allow_follow_restart_and_forget(server, folder):
    (folder / "a.jsonl").write_text(sample("claude/transcript.jsonl"))
    allowed = await run_cli("usage", "allow", folder)
    assert "68,151" in allowed.out and "log, reported" in allowed.out
    (folder / "b.jsonl").write_text(codex_line(5))
    await usage(server, lambda report: tokens(report) == {"claude": 68_151, "codex": 5})

    await server.stop(signal.SIGKILL)
    await server.start()
    await usage(server, lambda report: not report["importing"])
    report = json.loads((await run_cli("usage", "--json")).out)
    assert tokens(report) == {"claude": 68_151, "codex": 5}
    assert [(each["utilisation"], each["source"]) for each in report["windows"]] == [(0.42, "log")]

    assert (await run_cli("usage", "forget", folder)).status == 0
    assert not any((await usage(server)).values())
    assert not (server.state / "usage.db").exists()


async def test_folders_with_nothing_to_count_say_so(server, folder):
    (folder / "a.jsonl").write_text('{"spent": 5}\n')
    assert "unknown" in (await run_cli("usage", "allow", folder)).out
    (folder / "a.jsonl").write_text(claude_line("m"))
    await run_cli("usage", "allow", folder)
    folder.rename(folder.with_name("moved"))
    report = await usage(server, lambda report: report["folders"][0]["problem"])
    assert "No such file" in report["folders"][0]["problem"]
    assert {each["stale"] for each in report["totals"]} == {True}


async def test_refusals(server, folder):
    assert (await server.call("POST", "/api/usage/folders", {"path": str(folder)})).status == 403
    assert (await server.call("POST", "/api/usage/statusline", {"status": status()})).status == 403
    assert "does not exist" in (await run_cli("usage", "allow", folder / "missing")).err
    assert "not an allowed folder" in (await run_cli("usage", "forget", folder)).err


async def test_sources_stand_side_by_side(server, tmux, folder):
    pane = tmux.replay("billing", FIXTURES.parent / "panes" / "claude" / "v21-work-tool-80x24.ansi")
    card = await server.card("billing", lambda card: "tokens" in card["signals"])
    (folder / "a.jsonl").write_text(sample("claude/transcript.jsonl"))
    await run_cli("usage", "allow", folder)
    await hook(status(), env={**os.environ, **seat_of(tmux, pane)})
    report = await usage(server, lambda report: len(report["sessions"]) == 2)
    figures = {
        (session["card"], each["source"], each["metric"]): each["value"]
        for session in report["sessions"]
        for each in session["readings"]
    }
    assert figures[card["id"], "screen", "tokens"] == 51
    assert figures[card["id"], "statusline", "context_tokens"] == 17_000
    assert tokens(report) == {"claude": 68_151}


async def test_a_redrawn_status_line_is_no_new_observation(server):
    observed = []
    for cost in (1, 1, 2):
        await asyncio.to_thread(call, "POST", "/api/usage/statusline", {"status": status(cost)})
        observed.append((await usage(server))["sessions"][0]["readings"][0]["observed_at"])
    assert observed[0] == observed[1] < observed[2]


async def test_one_push_for_each_window_even_across_a_restart(server, folder):
    async with PushService() as service:
        phone = await service.subscribe(server)
        (folder / "old.jsonl").write_text(codex_line(5, percent=99, at=time.time() - 3600))
        assert "stale" in (await run_cli("usage", "allow", folder)).out
        await hook(status(five_hour=91, seven_day=50))
        push = await phone.next()
        assert "Claude 5-hour limit has passed 90%" in f"{push.title} {push.body}"
        assert push.link.endswith("#usage")

        await server.stop()
        await server.start()
        assert (await usage(server))["windows"][0]["utilisation"] == 0.91
        await hook(status(five_hour=97, seven_day=50, resets_in=7560))
        await usage(server, lambda report: report["windows"][0]["utilisation"] == 0.97)
        await hook(status(five_hour=98, seven_day=90))
        assert "weekly" in (await phone.next()).title
        assert len(phone.pushes) == 2
