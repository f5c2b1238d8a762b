import asyncio
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.harness.server import Server, write_config
from tests.harness.tmux import SHELL, TmuxServer
from tests.harness.waiting import eventually
from vigilo.watching.repos import repo_name


async def status(server):
    return (await server.call("GET", "/api/sessions")).json["servers"][0]


async def has_status(server, wanted):
    async def probe():
        return (now := await status(server))["status"] == wanted and now

    return await eventually(probe, 30)


async def has_names(server, *names):
    async def probe():
        return sorted(card["name"] for card in await server.cards()) == sorted(names)

    await eventually(probe)


def text_of(card):
    return "\n".join(
        "".join(run if isinstance(run, str) else run[0] for run in row) for row in card["snapshot"]
    )


async def test_all_five_states_with_those_that_need_you_first(tmux, server):
    tmux.session("idle")
    tmux("set", "-g", "remain-on-exit", "on")
    tmux.agent("work", "keep working")
    tmux.agent("wait")
    tmux.session("dead", "false")
    tmux.agent("ask", "run both scripts")
    for state in ("idle", "work", "wait", "dead", "ask"):
        await server.card(state, state=state)
    assert [card["name"] for card in await server.cards()] == ["ask", "dead", "wait", "work", "idle"]


async def test_a_cards_fields_come_from_their_sources(home, tmux):
    write_config('[clients]\nacme = ["billing*"]')
    (folder := home / "billing-api" / "src").mkdir(parents=True)
    (folder.parent / ".git").mkdir()
    pane = tmux.agent("billing ō", "keep working", folder=folder).pane
    tmux.session("other", folder="/")
    async with Server(tmux) as server:
        card = await server.card("billing ō", lambda card: "todos" in card["signals"], repo="billing-api")
        other = await server.card("other")
    assert (card["client"], card["agent"]) == ("acme", "claude")
    assert card["created"] == int(tmux.value(pane, "session_created"))
    assert card["command"] == tmux.value(pane, "pane_current_command")
    assert "Update(src/orders.py)" in text_of(card)
    assert (other["repo"], other["client"], other["agent"], other["task"]) == (None, None, None, None)


def test_a_worktree_belongs_to_its_main_checkout(home):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "-q", home / "shop"], check=True)
    subprocess.run([*git, "-C", home / "shop", "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run([*git, "-C", home / "shop", "worktree", "add", "-q", home / "fix-7"], check=True)
    assert repo_name(str(home / "fix-7")) == "shop"
    assert repo_name("") is None


async def test_which_panes_get_a_card(tmux, server):
    tmux.session("shells")
    tmux("new-window", "-d", "-t", "shells:", "sleep", "600")
    agent = tmux.agent("mixed")
    tmux("new-window", "-t", "mixed:", *SHELL)
    tmux("new-session", "-d", "-s", "grouped", "-t", "shells")
    await has_names(server, "shells", "mixed")
    assert (await server.card("mixed", agent="claude"))["state"] == "wait"

    tmux("new-window", "-d", "-t", "mixed:", *agent.command)
    await has_names(server, "shells", "mixed:0.0", "mixed:2.0")


async def test_no_server_is_an_ordinary_state_and_ids_are_not_reused_after_a_restart(tmux, server):
    assert "Start one" in (await has_status(server, "no_server"))["message"]
    tmux.session("a")
    before = await server.card("a")
    tmux.stop()
    await has_status(server, "no_server")
    assert await server.cards() == []

    tmux.session("a")
    assert (await server.card("a"))["id"] != before["id"]
    assert (await server.reply(before, text="echo hello")).status == 409


async def test_a_frozen_server_is_unreachable_not_dead_and_takes_no_late_reply(tmux, server):
    agent = tmux.agent("a", "run both scripts")
    card = await server.question("a")
    resume = tmux.freeze()
    try:
        answer = await server.reply(card, option=1)
        await has_status(server, "unreachable")
        [frozen] = await server.cards()
    finally:
        resume()
    assert answer.status == 503
    assert (frozen["state"], frozen["unreachable"] >= 5) == ("ask", True)
    assert (await server.card("a", unreachable=None))["fingerprint"] == card["fingerprint"]
    assert agent.received == ""


async def test_a_pane_that_vanishes_at_work_leaves_a_dead_card_until_dismissed(tmux, server):
    tmux.session("shell")
    busy, resting = tmux.agent("busy", "keep working"), tmux.agent("resting")
    await server.card("busy", state="work", agent="claude")
    await server.card("resting", state="wait")
    for agent in (busy, resting):
        tmux("kill-pane", "-t", agent.pane)

    dead = await server.card("busy", state="dead", accepts_text=False)
    await has_names(server, "shell", "busy")
    assert (await server.call("POST", f"/api/sessions/{dead['id']}/dismiss")).status == 200
    await has_names(server, "shell")


@pytest.mark.parametrize(("ending", "state"), [("killed", "dead"), ("exits", "idle")])
async def test_an_agent_that_falls_back_to_its_shell(home, tmux, server, ending, state):
    pane = tmux.session("a", size=(80, 40))
    launcher = home / "agent"
    launcher.write_text(f"echo $$ > pid; exec {sys.executable} -m vigilo.demo.agent 'keep working'")
    tmux.type(pane, "sh agent")
    await server.card("a", state="work", agent="claude")
    if ending == "killed":
        os.kill(int((home / "pid").read_text()), signal.SIGKILL)
    else:
        tmux("send-keys", "-t", pane, "C-d")
    await server.card("a", state=state, command="bash")


async def test_a_turn_is_one_work_then_one_unseen_wait(tmux, server):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait", unseen=False)
    states = []
    async with server.socket() as live:
        await live.receive_json()
        await server.reply(card, text="stream")
        # With a draft, a streaming agent shows no sign of work but the movement of its output.
        tmux("send-keys", "-t", agent.pane, "-l", "next")
        while states[-1:] != ["wait"]:
            states += [
                each["state"] for each in (await live.receive_json()).get("cards", []) if "state" in each
            ]
    assert states == ["work", "wait"]
    assert "batch 12" in tmux.screen(agent.pane)
    await server.card("a", unseen=True)
    await server.call("POST", f"/api/sessions/{card['id']}/seen")
    await server.card("a", unseen=False, seconds=0)


async def test_the_live_feed_sends_only_what_changed(tmux, server):
    pane = tmux.session("moving")
    tmux.session("still")
    tmux.type(pane, "echo first")
    await server.card("still", state="idle")
    await server.card("moving", lambda card: "\nfirst" in text_of(card), state="idle", repo=None)
    async with server.socket() as live:
        cards = {card["id"]: card for card in (await live.receive_json())["cards"]}
        [moving] = [card for card in cards.values() if card["name"] == "moving"]
        tmux.type(pane, "echo second")
        while "\nsecond" not in text_of(moving):
            [change] = (await live.receive_json())["cards"]
            assert change["id"] == moving["id"]
            assert "name" not in change
            rows = change.get("snapshot", moving["snapshot"])
            assert "snapshot" not in change or rows[:2] == [0, 1]
            moving["snapshot"] = [moving["snapshot"][row] if isinstance(row, int) else row for row in rows]
    assert text_of(moving).startswith("dev@box:~$ echo first\nfirst\ndev@box:~$ echo second")


async def test_a_change_with_no_output_is_found_by_the_sweep(tmux, server):
    pane = tmux.session("a")
    await server.card("a", columns=80)
    tmux("rename-session", "-t", pane, "b")
    tmux("resize-window", "-t", pane, "-x", "60")
    await server.card("b", columns=60)


async def test_watching_and_replying_leave_no_trace(tmux):
    tmux.agent("a", "run both scripts", size=(100, 30))
    views = [
        "list-sessions",
        "list-clients",
        "list-buffers",
        "show-hooks -g",
        "show -g",
        "show -gw",
        "show -s",
        "show",
    ]
    traces = [tmux(*view.split()) for view in views], tmux("list-windows", "-F", "#{window_layout}")
    async with Server(tmux) as server, server.socket():
        await server.reply(await server.question("a"), option=3, text="not now")
        assert (
            [tmux(*view.split()) for view in views],
            tmux("list-windows", "-F", "#{window_layout}"),
        ) == traces


async def test_watching_does_not_keep_an_empty_server_alive(tmux, server):
    tmux.session("a")
    pid = int(tmux("display", "-p", "#{pid}"))
    async with server.socket():
        await server.card("a")
        tmux("kill-session", "-t", "a")
        ps = ["ps", "-o", "stat=", "-p", str(pid)]
        await eventually(lambda: subprocess.run(ps, capture_output=True, text=True).stdout[:1] in ("", "Z"))


async def test_several_sockets_share_one_sheet(home, tmux):
    second = TmuxServer(home, "second")
    try:
        tmux.session("a")
        agent = second.agent("b", "run both scripts")
        async with Server(tmux, "--tmux-socket", second.socket) as server:
            assert (await server.card("a"))["server"] is None
            card = await server.question("b")
            await server.reply(card, option=1)
        assert (card["server"], agent.received) == ("second", "1")
    finally:
        second.stop()


async def test_history_reaches_past_the_screen(tmux, server):
    pane = tmux.session("a")
    tmux.type(pane, "seq 1000 1200; printf '%0200d\\n' 7")
    card = await server.card("a", lambda card: "007" in text_of(card))
    history = (await server.call("POST", f"/api/sessions/{card['id']}/history", {})).json
    assert "\n1000\n1001\n" in history["text"]
    assert f"\n{7:0200}\n" in history["text"]
    assert history["complete"]


async def test_panes_that_come_and_go_during_captures_break_nothing(tmux, server):
    tmux.agent("steady", "run both scripts")
    card = await server.question("steady")
    async with server.socket():
        until = time.monotonic() + 4
        while time.monotonic() < until:
            tmux("new-session", "-d", "echo hello; sleep 0.1")
            await asyncio.sleep(0.05)
        await has_names(server, "steady")
    assert (await server.reply(card, option=1)).json["echo"] == "seen"


async def test_a_server_that_stays_without_sessions_is_asked_at_leisure(tmux, server):
    tmux.session("a")
    tmux("set", "-s", "exit-empty", "off")
    await server.card("a")
    tmux("kill-session", "-t", "a")
    await has_names(server)
    tmux("set-hook", "-g", "after-list-clients", "set -ga @sweeps x")
    tmux.session("b")
    await server.card("b")
    tmux("kill-session", "-t", "b")
    await has_names(server)
    before, started = len(tmux("show", "-gqv", "@sweeps")), time.monotonic()
    await asyncio.sleep(3)
    assert 0 < before <= len(tmux("show", "-gqv", "@sweeps")) <= before + 5 + time.monotonic() - started


async def test_a_folder_that_hangs_hides_no_question(home, tmux, server):
    (folder := home / "hung").mkdir()
    os.mkfifo(folder / ".git")  # opening it blocks, as a dead network mount does
    try:
        tmux.session("stuck", folder=folder)
        await server.card("stuck")
        tmux.agent("a", "run both scripts")
        await server.question("a", "npm run lint")
    finally:
        release = os.open(folder / ".git", os.O_RDWR)
        (folder / ".git").unlink()
        os.close(release)
