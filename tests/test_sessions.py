"""Starting, renaming and ending sessions through the API and the command line."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.server import Server, run_cli, write_config
from tests.harness.sshd import SshBox
from tests.harness.waiting import eventually
from tests.terminal.rig import terminal
from vigilo.config import Config, Profile
from vigilo.errors import VigiloError
from vigilo.profiles import DEFAULT_PROFILES, profile_argv, takes_prompt

AGENT = [sys.executable, "-m", "vigilo.demo.agent"]


def with_profile(*command):
    return Config(profiles={"own": Profile(command)})


@pytest.fixture(params=[None, "far"])
async def place(request, home, tmux, monkeypatch):
    """A running vigilō, the tmux server under test, and that server's name."""
    monkeypatch.delenv("INVOCATION_ID", raising=False)
    profile = (
        f"[profiles.scripted]\ncommand = {json.dumps([*AGENT, '--log', f'{home}/log', '--', '{prompt}'])}\n"
    )
    with SshBox(home) as box:
        write_config(profile + box.toml)
        async with Server(tmux) as server:
            yield server, box.tmux if request.param else tmux, request.param


def sessions(tmux):
    return tmux("list-sessions", "-F", "#{session_name}", check=False).splitlines()


async def test_a_session_is_started_answered_renamed_and_ended(place):
    server, tmux, where = place
    (tmux.folder / "shop.example").mkdir()
    body = {"profile": "scripted", "folder": "~/shop.example", "prompt": "run both scripts", "server": where}
    started = (await server.call("POST", "/api/sessions", body)).json["card"]
    assert (started["name"], started["server"]) == ("shop_example", where)
    assert (await server.reply(await server.question("shop_example"), option=1)).json["echo"] == "seen"

    path = f"/api/sessions/{started['id']}"
    renamed = await server.call("POST", f"{path}/rename", {"name": "#(x) $(y);"})
    assert (renamed.json["card"]["name"], sessions(tmux)) == ("#(x) $(y);", ["#(x) $(y);"])

    await server.card("#(x) $(y);", state="ask")
    assert (await server.call("POST", f"{path}/end", {})).status == 200
    assert (await server.cards(), sessions(tmux)) == ([], [])
    receipts = (await server.call("GET", "/api/receipts")).json["receipts"]
    assert [(each["action"], each["outcome"]) for each in receipts] == [
        ("end", "done"),
        ("rename", "done"),
        ("option", "seen"),
        ("start", "done"),
    ]
    assert receipts[0]["server"] == where
    assert not any(b"both scripts" in file.read_bytes() for file in server.state.iterdir() if file.is_file())


async def test_installed_agents_and_recent_folders_are_offered(place):
    server, tmux, where = place
    for folder in (".local/bin", "api"):
        (tmux.folder / folder).mkdir(parents=True)
    (tmux.folder / ".local/bin/qwen").symlink_to("/bin/cat")
    for _ in range(2):
        await server.call("POST", "/api/sessions", {"profile": "shell", "folder": "api", "server": where})
    assert sessions(tmux) == ["api", "api-2"]
    tmux.stop()
    await server.stop()
    await server.start()
    choices = (await server.call("GET", f"/api/profiles?server={where or 'tmux'}")).json
    offered = {each["name"]: each["takes_prompt"] for each in choices["profiles"]}
    assert offered.items() >= {"scripted": True, "qwen": True, "shell": False}.items()
    assert choices["folders"] == [f"{tmux.folder}/api"]
    if where:  # its PATH is the test's own
        assert "aider" not in offered


async def test_a_session_of_several_panes_ends_only_as_far_as_asked(place):
    server, tmux, _ = place
    tmux.agent("work", "keep working")
    tmux.session("work-long")
    others = [tmux("new-window", "-dP", "-F", "#{pane_id}", "-t", "=work:") for _ in range(3)]
    tmux("link-window", "-d", "-s", others[2], "-t", "=work-long:")
    card = await server.card("work", state="work")
    refused = await server.call("POST", f"/api/sessions/{card['id']}/end", {})
    assert (refused.status, refused.json["error"], refused.json["panes"]) == (409, "several_panes", 4)

    assert (await run_cli("end", "work", "--pane", "--yes")).status == 0
    assert tmux("list-panes", "-s", "-t", "=work:", "-F", "#{pane_id}").split() == others
    assert (await run_cli("end", "work", "--all", "--yes")).status == 0
    assert sessions(tmux) == ["work-long"]
    assert others[2] in tmux("list-panes", "-a", "-F", "#{pane_id}").split()
    assert [card["name"] for card in await server.cards()] == ["work-long"]


async def test_a_namesake_is_neither_renamed_nor_ended(place):
    server, tmux, _ = place
    tmux.session("keep")
    tmux.session("work")
    card = await server.card("work")
    tmux("kill-session", "-t", "work", ";", "new-session", "-d", "-s", "work")
    for action, body in (("rename", {"name": "other"}), ("end", {"scope": "session"})):
        assert (await server.call("POST", f"/api/sessions/{card['id']}/{action}", body)).status == 404
    assert sessions(tmux) == ["keep", "work"]


async def test_the_command_line_starts_renames_and_asks_before_ending(place, home, monkeypatch):
    server, tmux, where = place
    on_server = ("--server", where) if where else ()
    (home / "here").mkdir()
    monkeypatch.chdir(home / "here")
    assert "scripted" in (await run_cli("new", *on_server)).out
    assert "Started one" in (await run_cli("new", "shell", "--name", "one", *on_server)).out
    assert tmux.value("one", "session_path") == str(tmux.folder if where else home / "here")
    assert "already called" in (await run_cli("new", "shell", "--name", "one", *on_server)).err
    assert "takes no first prompt" in (await run_cli("new", "shell", "ls", *on_server)).err
    assert "tmux, far" in (await run_cli("new", "shell", "--server", "elsewhere")).err
    assert (await run_cli("rename", "one", "v1.2")).out == "Renamed one to v1_2.\n"
    for answer in ("", "n\n"):
        assert (await run_cli("end", "v1_2", stdin=answer)).status == 1
    assert sessions(tmux) == ["v1_2"]
    assert (await run_cli("end", "v1_2", stdin="y\n")).status == 0
    assert await server.cards() == []


@given(st.text("-ab ={}\n", min_size=1).filter(str.strip))
def test_a_prompt_is_one_argument_and_never_a_flag(prompt):
    config = with_profile("agent", "{prompt}")
    for name in ("own", *(name for name, command in DEFAULT_PROFILES.items() if takes_prompt(command))):
        *fixed, last = profile_argv(config, name, prompt)
        assert fixed == profile_argv(config, name)
        assert prompt.rstrip("\n") in last
        assert (
            fixed[-1] == "--"
            or not last.startswith("-")
            or last.startswith(("--prompt=", "--prompt-interactive="))
        )


@pytest.mark.parametrize(
    "command", [("bash", "-lc", "agent {prompt}"), ("env", "/bin/sh", "-c", "{prompt}"), ("{prompt}",)]
)
def test_a_profile_may_not_run_the_prompt(command):
    with pytest.raises(VigiloError, match="as a command"):
        profile_argv(with_profile(*command), "own", "hello")


def test_a_script_may_take_the_prompt_as_a_parameter():
    command = ("bash", "-lc", 'agent -c "$1"', "bash")
    assert profile_argv(with_profile(*command, "{prompt}"), "own", "a; b") == [*command, "a; b"]


async def test_an_open_terminal_does_not_keep_an_ended_session_alive(place):
    server, tmux, _ = place
    tmux.session("work")
    card = await server.card("work")
    async with terminal(server, card) as phone:
        assert (await server.call("POST", f"/api/sessions/{card['id']}/end", {})).status == 200
        await phone.hears("ended")
        await eventually(lambda: not sessions(tmux))
