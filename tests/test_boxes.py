"""Several servers and boxes on one sheet, with real sshd processes on loopback."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import asynccontextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness.push import PushService
from tests.harness.server import Server, run_cli, write_config
from tests.harness.sshd import SshBox
from tests.harness.tmux import TmuxServer
from tests.harness.waiting import eventually
from tests.terminal.rig import Recorder, back_to, everything, terminal
from vigilo.alerts.transitions import UNREACHABLE_SECONDS
from vigilo.tmux.capture import list_panes, sweep
from vigilo.tmux.machine import find_repos
from vigilo.tmux.server import Unreachable
from vigilo.tmux.ssh import for_any_shell
from vigilo.watching.repos import repo_name

SHELLS = [
    pytest.param(shell, marks=pytest.mark.skipif(not shutil.which(shell), reason=f"{shell} is not installed"))
    for shell in ("sh", "bash", "zsh", "tcsh", "fish")
]
AWKWARD = """a'b"c \\' $(touch ran) `touch ran` #(touch ran) !! %s ō; -n *;"""


@pytest.fixture
def box(home):
    with SshBox(home) as running:
        yield running


@asynccontextmanager
async def watching(tmux, *boxes, poll=0.5):
    write_config("".join([f"poll_seconds = {poll}\n", *(box.toml for box in boxes)]))
    async with Server(tmux) as server:
        yield server


async def status_of(server, name, wanted):
    async def probe():
        servers = (await server.call("GET", "/api/sessions")).json["servers"]
        return next((each for each in servers if (each["name"], each["status"]) == (name, wanted)), None)

    return await eventually(probe, 40)


@pytest.mark.parametrize("shell", SHELLS)
@settings(max_examples=30)
@given(text=st.text("'\"\\!%$`\n\t ;#*~{}()-aō"))
def test_a_command_means_the_same_to_every_login_shell(shell, text):
    script = "printf %s '" + text.replace("'", "'\\''") + "'"
    assert subprocess.check_output([shell, "-c", for_any_shell(script)]).decode() == text


@pytest.mark.parametrize("shell", SHELLS)
async def test_a_box_is_read_and_answered_behind_a_talkative_login_shell(home, tmux, shell):
    with SshBox(home, shell=shell, login_script="printf 'Welcome\\nto far'; printf 'no mail' >&2") as box:
        box.tmux.socket = f"{box.home}/it's a! $ock"
        box.settings["tmux_socket"] = "~/it's a! $ock"
        async with watching(tmux, box) as server:
            await status_of(server, "far", "no_server")
            agent = box.tmux.agent("$(touch ran) 'x';y")
            card = await server.card("$(touch ran) 'x';y", state="wait", server="far")
            assert "Welcome" not in str(card["snapshot"])
            assert (await server.reply(card, text=f"{AWKWARD}\nsecond line")).json["echo"] == "seen"
            assert agent.prompts == [f"{AWKWARD}\nsecond line"]
            assert not list(home.rglob("ran"))


async def test_namesakes_on_three_servers_are_told_apart(home, tmux, box):
    second = TmuxServer(home, "second")
    agents = {
        name: each.agent("work", "run both scripts")
        for name, each in {None: tmux, "second": second, "far": box.tmux}.items()
    }
    write_config(f'tmux_sockets = ["~/second"]\n{box.toml}')
    try:
        async with Server(tmux) as server:
            cards = {name: await server.card("work", state="ask", server=name) for name in agents}
            assert (await server.reply(cards["far"], option=1)).json["echo"] == "seen"
            assert (await server.reply(cards["far"], option=1)).status == 409
            assert [agent.received for agent in agents.values()] == ["", "", "1"]
            assert "work @far" in (await run_cli("ls")).out
    finally:
        second.stop()


async def test_a_frozen_box_delays_no_other_and_comes_back_as_it_was(home, tmux, box):
    asking = box.tmux.agent("asking", "run both scripts")
    box.tmux.agent("working", "keep working")
    with SshBox(home, "near") as near:
        async with watching(tmux, box, near) as server:
            question = await server.question("asking")
            await server.card("working", state="work")
            box.freeze()
            unanswered = asyncio.ensure_future(server.reply(question, option=1))
            lost = await server.card("working", lambda card: card["unreachable"] is not None)
            assert (lost["state"], lost["unreachable"] >= 4) == ("work", True)
            assert (await unanswered).json["error"] == "unreachable"

            for name, other in (("here", tmux), ("there", near.tmux)):
                other.agent(name, "run both scripts")
                assert (await server.reply(await server.question(name), option=1)).json["echo"] == "seen"

            box.resume()
            back = await server.card("asking", unreachable=None)
            assert (back["id"], back["fingerprint"], asking.received) == (
                question["id"],
                question["fingerprint"],
                "",
            )
            assert (await server.reply(back, option=1)).json["echo"] == "seen"
            assert "dead" not in [card["state"] for card in await server.cards()]


async def test_a_box_that_is_down_says_why_and_returns(tmux, box):
    box.tmux.agent("working", "keep working")
    async with watching(tmux, box) as server:
        card = await server.card("working", state="work")
        box.stop()
        await server.card("working", lambda card: card["unreachable"] is not None, state="work")
        with pytest.raises(Unreachable, match="Connection refused"):
            await list_panes(box.client())
        box.start()
        await server.card("working", id=card["id"], state="work", unreachable=None)


async def test_a_sweep_is_one_call_on_one_login(box):
    for number in range(5):
        box.tmux.session(f"shell-{number}")
    client, records = box.client(), []
    for _ in range(3):
        await sweep(client, (), 1, 2, 0.05, records.append)
    assert (box.calls, box.logins) == (3, 1)
    assert len(records[0].places) == 5


async def test_a_quiet_box_costs_no_call_but_its_sweeps(tmux, box):
    box.tmux.session("shell")
    async with watching(tmux, box, poll=1) as server:
        await server.card("shell")
        await asyncio.sleep(4)  # for this long, the shell's first prompt counts as recent output
        settled, began = box.calls, time.monotonic()
        await eventually(lambda: box.calls >= settled + 3, 60)
        assert time.monotonic() - began > 3  # more than a sweep for each call


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (lambda box: box.known_hosts.write_text(""), "host key of far is not known. Run `ssh -F"),
        (lambda box: box.trust(box.new_key("another")), "host key of far has changed"),
        (lambda box: box.authorized_keys.write_text(""), "far refused the login"),
    ],
)
async def test_a_refused_login_is_explained_and_not_hammered(box, fault, advice):
    fault(box)
    known, client = box.known_hosts.read_text(), box.client()
    for _ in range(20):
        with pytest.raises(Unreachable, match=advice):
            await list_panes(client)
    assert (box.calls, box.known_hosts.read_text()) == (0, known)
    assert (box.folder / "log").read_text().count("[preauth]") < 5


async def test_a_missing_or_old_tmux_is_named(home, tmux, box):
    box.settings["tmux"] = "~/own-tmux"
    with pytest.raises(Unreachable, match="`~/own-tmux` was not found on far"):
        await list_panes(box.client())
    old = box.home / "own-tmux"
    old.write_text(
        '#!/bin/sh\n[ "$1" = -V ] && exec echo tmux 3.0a\necho "tmux: unknown option -- N" >&2; exit 1\n'
    )
    old.chmod(0o755)
    async with watching(tmux, box) as server:
        assert "tmux 3.0a on far is too old" in (await status_of(server, "far", "unreachable"))["message"]


async def test_calls_beyond_max_sessions_still_work(home, tmux):
    with SshBox(home, settings="MaxSessions 1") as box:
        agent = box.tmux.agent("work", "run both scripts")
        async with watching(tmux, box, poll=3) as server:
            assert (await server.reply(await server.question("work"), option=1)).json["echo"] == "seen"
        assert (agent.received, box.logins > 1) == ("1", True)


async def test_a_control_socket_left_behind_is_replaced(box):
    box.tmux.session("shell")
    client = box.client()
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(client.link.control_socket))
    assert all([(await list_panes(client)).places for _ in range(2)])
    assert box.logins == 1


async def test_a_shared_connection_that_hangs_is_given_up(box):
    box.tmux.session("shell")
    client = box.client()
    await list_panes(client)
    asking = ["ssh", *box.settings["ssh_options"], "-S", client.link.control_socket, "-O", "check", "far"]
    master = int(subprocess.run(asking, capture_output=True, text=True).stderr.split("=")[1].strip(")\r\n"))
    os.kill(master, signal.SIGSTOP)
    try:
        with pytest.raises(Unreachable, match="stopped answering"):
            await client.run("list-sessions", patience=0.5)
        assert (await list_panes(client)).places
    finally:
        os.kill(master, signal.SIGKILL)


async def test_an_ssh_config_made_for_logging_in_does_not_get_in_the_way(box):
    box.tmux.session("shell")
    with (box.folder / "ssh_config").open("a") as config:
        config.write("RemoteCommand tmux attach\nRequestTTY force\nControlPath none\n")
    assert (await list_panes(box.client())).places


async def test_a_box_is_reached_through_a_jump_host(home, box):
    box.tmux.session("shell")
    with SshBox(home, "gate") as gate:
        with (box.folder / "ssh_config").open("a") as config:
            config.write(f"ProxyJump gate\n{(gate.folder / 'ssh_config').read_text()}")
        assert all([(await list_panes(box.client())).places for _ in range(2)])
        assert (gate.logins, box.logins) == (1, 1)


async def test_repositories_are_named_as_they_are_here(box):
    for folder in ("shop; x/.git/worktrees/fix", "shop; x/src/deep", "fix", "module", "plain"):
        (box.home / folder).mkdir(parents=True)
    (box.home / "fix/.git").write_text("gitdir: ../shop; x/.git/worktrees/fix\n")
    (box.home / "module/.git").write_text("gitdir: ../.git/modules/module\n")
    folders = ["", *(f"{box.home}/{each}" for each in ("shop; x/src/deep", "plain", "fix", "module", "a\nb"))]
    found = await find_repos(box.client(), folders)
    assert found == {folder: repo_name(folder) for folder in folders}
    assert list(found.values()) == [None, "shop; x", None, "shop; x", "module", None]


@pytest.mark.timeout(240)
async def test_an_outage_is_one_push_and_its_end_is_none(tmux, box):
    box.tmux.agent("working", "keep working")
    async with PushService() as service, watching(tmux, box) as server:
        phone = await service.subscribe(server)
        await server.card("working", state="work")
        box.tmux.agent("asking", "run both scripts")
        assert "asking" in (await phone.next()).title
        box.freeze()
        outage = await phone.next(UNREACHABLE_SECONDS + 40)
        assert ("far" in outage.title, "not answering" in outage.body) == (True, True)
        box.resume()
        await server.card("asking", state="ask", unreachable=None)
        box.tmux.agent("later", "run both scripts")
        assert "later" in (await phone.next()).title
        assert len(phone.pushes) == 3


async def test_the_terminal_works_on_a_box_and_leaves_nothing(home, tmux):
    with SshBox(home, login_script="echo Welcome") as box:
        pane = await Recorder(box.tmux, "mine").ready()
        before = everything(box.tmux)
        async with watching(tmux, box) as server:
            async with terminal(server, await server.card("mine")) as phone:
                await phone.sees("mine")
                await phone.type("ō\r~.\x03")  # ssh would take `~.` as the order to hang up
                await pane.receives("ō\r~.\x03")
                await phone.hears("layout", fitted=True)
                assert box.tmux.value("mine", "pane_width") == "45"
            await back_to(box.tmux, before)
            async with terminal(server, await server.card("mine")) as phone:
                box.stop()
                await phone.hears("ended")
            await back_to(box.tmux, before)


async def test_a_card_on_a_box_has_its_repository_and_is_named_in_receipts(tmux, box):
    (box.home / "shop/.git").mkdir(parents=True)
    box.tmux.session("work", "sh", "-c", "printf 'Your name: '; read -r name", folder=box.home / "shop")
    tmux.session("work")
    async with watching(tmux, box) as server:
        card = await server.card("work", server="far", repo="shop", state="wait")
        assert (await server.reply(card, text="x" * 5000)).json["error"] == "long_line"
        assert "work @far" in (await run_cli("receipts")).out
        assert "Renamed" in (await run_cli("rename", "work@far", "other")).out
