import asyncio
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import aiohttp
import pytest

from tests.harness.server import VIGILO, Server, run_cli, write_config
from tests.harness.waiting import eventually
from vigilo.cli import vigilo
from vigilo.config import Config, load_config

DOCS = "\n".join(path.read_text() for path in Path(__file__).parents[1].glob("docs/*.md"))


def assert_one_sentence(ran, *words):
    assert ran.status == 1
    assert ran.err.startswith("vigilo: ")
    assert ran.err.count("\n") == 1, ran.err
    assert all(word in ran.err for word in words), ran.err


async def test_ls(tmux, server):
    tmux.agent("billing", "run both scripts")
    card = await server.question("billing")

    table, listed = await run_cli("ls"), await run_cli("ls", "--json")

    assert re.search(
        rf"{card['id']} +billing +ask +\d+s +claude +Do you want to proceed.*npm run lint", table.out
    )
    assert json.loads(listed.out)["sessions"][0]["fingerprint"] == card["fingerprint"]


async def test_reply_shows_the_question_and_sends_only_when_confirmed(tmux, server):
    agent = tmux.agent("billing", "run both scripts")
    await server.question("billing")

    for no in ("n\n", ""):
        declined = await run_cli("reply", "billing", "--option", 1, stdin=no)
        assert (declined.status, agent.received) == (1, "")
    confirmed = await run_cli("reply", "billing", "--option", 1, stdin="y\n")

    assert "npm run lint" in confirmed.err
    assert (confirmed.status, agent.received) == (0, "1")


async def test_reply_by_fingerprint_answers_once(tmux, server):
    agent = tmux.agent("a")
    card = await server.card("a", state="wait")
    arguments = ("reply", card["id"], "--json", "--fingerprint", card["fingerprint"], "--", "-n;")

    first, second = await run_cli(*arguments), await run_cli(*arguments)

    assert (first.status, json.loads(first.out)["echo"]) == (0, "seen")
    assert (second.status, json.loads(second.out)["error"]) == (1, "stale")
    assert agent.prompts == ["-n;"]


async def test_an_unknown_or_ambiguous_name(tmux, server):
    agent = tmux.agent("a")
    tmux("new-window", *agent.command)
    ids = [(await server.card(name))["id"] for name in ("a:0.0", "a:1.0")]
    assert_one_sentence(await run_cli("reply", "a", "hello"), *ids)
    assert_one_sentence(await run_cli("reply", "b", "hello"), "'b'", "vigilo ls")


async def test_pair_list_and_revoke(server):
    pairing = json.loads((await run_cli("pair", "--json")).out)
    assert pairing["url"] == f"{server.url}/#pair={pairing['code']}"
    paired = await server.call(
        "POST", "/api/pair", {"code": pairing["code"], "name": "ph\x1b[2Jone"}, token=""
    )

    assert "ph[2Jone" in (await run_cli("devices")).out
    assert (await run_cli("devices", "revoke", "ph[2Jone")).status == 0

    assert (await server.call("GET", "/api/sessions", token=paired.json["token"])).status == 401
    assert len(json.loads((await run_cli("devices", "list", "--json")).out)["devices"]) == 1
    assert_one_sentence(await run_cli("devices", "revoke", "nobody"), "nobody")


async def test_serve_prints_a_code_only_to_a_terminal(tmux):
    pane = tmux.session("serve", *VIGILO, "serve", "--port", 0, "--tmux-socket", tmux.socket)
    await tmux.shows(pane, "#pair=")
    tmux("send-keys", "-t", pane, "C-c")
    await eventually(lambda: not tmux("list-sessions", check=False))

    command = Server(tmux).command
    process = await asyncio.create_subprocess_exec(*command, "--port", "0", stdout=subprocess.PIPE)
    first = await process.stdout.readline()
    process.terminate()
    assert b"pair=" not in first + (await process.communicate())[0]
    assert process.returncode == 0


async def test_server_not_running():
    assert_one_sentence(await run_cli("ls"), "not running", "vigilo serve")


async def test_port_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_sentence(await run_cli("serve", "--port", port), f"Port {port} is taken")


async def test_a_second_server_is_refused_and_harms_nothing(server):
    assert_one_sentence(await run_cli("serve", "--port", 0), "already running")
    assert (await run_cli("ls")).status == 0


async def test_tmux_too_old_or_missing(home):
    (old := home / "old-tmux").write_text("#!/bin/sh\necho tmux 3.1c")
    old.chmod(0o700)
    assert_one_sentence(await run_cli("serve", "--tmux", old), "3.1c", "3.2")
    assert_one_sentence(await run_cli("serve", "--tmux", home / "none"), "not found")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("prot = 1", "`prot`"),
        ("port = 'x'", "`port`"),
        ("poll_seconds = 0", "`poll_seconds`"),
        ("\n\nport = = 1", "line 3"),
        ("[profiles.work]\ncommand = 'claude'", "profiles.work.command"),
        ("[boxes.big]\nssh = '-oProxyCommand=x'", "boxes.big.ssh"),
    ],
)
async def test_bad_config_names_its_key_or_line(text, word):
    path = write_config(text)
    assert_one_sentence(await run_cli("serve"), str(path), word)


def test_config_reads_the_same_as_windows_saves_it():
    path = write_config("")
    path.write_bytes(b'\xef\xbb\xbfport = 9000\r\n[clients]\r\nacme = ["a*"]\r\n')
    assert load_config() == Config(port=9000, clients={"acme": ("a*",)})


async def test_a_state_folder_too_deep_for_a_socket(home, tmux, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(home / ("deep" * 30)))
    async with Server(tmux):
        assert (await run_cli("ls")).status == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
async def test_demo_runs_on_its_own_server_and_removes_it(home, ending):
    demo = await asyncio.create_subprocess_exec(*VIGILO, "demo", stdout=subprocess.PIPE)
    try:
        said = (await demo.stdout.readuntil(b"vigilo ls")).decode()
        url, code = re.search(r"(http\S+)#pair=(\S+)", said).groups()
        folder = Path(re.search(r"XDG_STATE_HOME=(\S+)", said)[1])
        async with (
            aiohttp.ClientSession() as http,
            http.post(f"{url}api/pair", json={"code": code}) as response,
        ):
            assert response.status == 200

        async def states():
            ran = await run_cli("ls", "--json", env={**os.environ, "XDG_STATE_HOME": str(folder)})
            return {card["state"] for card in json.loads(ran.out)["sessions"]} == {
                "ask",
                "wait",
                "work",
                "idle",
            }

        await eventually(states, 60)
    finally:
        demo.send_signal(ending)
        await demo.communicate()
    assert demo.returncode == 0
    assert not folder.exists()
    assert list(home.iterdir()) == []
    await eventually(lambda: str(folder) not in subprocess.check_output(["ps", "axww"], text=True))


def test_every_command_and_setting_is_documented():
    assert [name for name in vigilo.list_commands(None) if f"vigilo {name}" not in DOCS] == []
    assert [name for name in Config.__struct_fields__ if not re.search(rf"`\[?{name}\b", DOCS)] == []
