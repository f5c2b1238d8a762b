"""Starting, renaming and ending sessions in real tmux servers, here and through ssh."""

import asyncio
import json
import os
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.harness.sshd import SshBox
from tests.harness.waiting import eventually
from vigilo.errors import VigiloError
from vigilo.tmux.capture import list_panes
from vigilo.tmux.lifecycle import end_panes, rename_session, session_names, start_session
from vigilo.tmux.server import Tmux

RECORD = (
    "import json, os, sys, time; "
    "print(json.dumps([os.getcwd(), os.environ.get('NOTE'), sys.argv[2:]]), file=open(sys.argv[1], 'w'), flush=True); "
    "time.sleep(60)"
)
PIECES = [
    *"#{}[](),;:'\"\\$~%!*?&|<>=- \t\nō界",
    "#(touch ran)",
    "$(touch ran)",
    "`touch ran`",
    "#{pid}",
    "$HOME",
]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)


@pytest.fixture(params=["local", "ssh"])
def place(request, home, tmux, monkeypatch):
    """A server as vigilō reaches it, and as the test does."""
    monkeypatch.delenv("INVOCATION_ID", raising=False)
    monkeypatch.chdir(home)
    if request.param == "local":
        yield Tmux(socket=tmux.socket), tmux
    else:
        with SshBox(home) as box:
            yield box.client(), box.tmux


async def recorded(path):
    return json.loads(await eventually(lambda: path.exists() and path.read_text()))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=awkward)
@example(text=";")
@example(text="a;")
@example(text="-x ##[a] #[#(touch ran)] ###")
@example(text="$1")
def test_text_stays_text_in_a_name_a_folder_an_argument_and_an_option(place, text):
    client, tmux = place
    name = text.replace("\n", "").replace("\t", "").replace(":", "").strip() or "plain"
    folder = tmux.folder / "folders" / text.replace("\n", "")
    folder.mkdir(parents=True, exist_ok=True)
    record = tmux.folder / "record"
    record.unlink(missing_ok=True)
    if not tmux("list-sessions", check=False):
        tmux.session("other")

    async def check():
        argv = [sys.executable, "-ISc", RECORD, str(record), text, "", text]
        pane = await start_session(
            client, name, folder, argv, environment={"NOTE": text}, options={"@task": text}
        )
        assert await recorded(record) == [str(folder), text, [text, "", text]]
        assert await session_names(client) == {"other", name}
        if not {"$", "\\"} & set(text):  # which some versions of tmux escape as they print
            assert tmux("show-options", "-pv", "-t", pane, "@task") == text
        server_id = (await list_panes(client)).server_id
        await rename_session(client, server_id, tmux.value(pane, "session_id"), f"{name}+{name}")
        assert await session_names(client) == {"other", f"{name}+{name}"}
        await end_panes(client, server_id, [pane])
        assert await session_names(client) == {"other"}

    asyncio.run(check())
    assert not list(tmux.folder.rglob("ran"))


async def test_a_server_is_started_with_nothing_but_the_session(place):
    client, tmux = place
    pane = await start_session(client, "first", "~")
    assert (
        tmux("list-panes", "-a", "-F", "#{session_name} #{pane_id} #{session_path}")
        == f"first {pane} {tmux.folder}"
    )


async def test_a_long_prompt_arrives_whole_and_a_longer_one_is_refused(place):
    client, tmux = place
    record, prompt = tmux.folder / "record", "a line; of 'text'\n" * 6000
    await start_session(client, "long", "", [sys.executable, "-ISc", RECORD, str(record), prompt])
    assert (await recorded(record))[2] == [prompt]
    with pytest.raises(VigiloError, match="over 120 KiB"):
        await start_session(client, "longer", "", ["echo", prompt * 2])


async def test_a_command_of_one_word_is_not_given_to_a_shell(place):
    client, tmux = place
    program = tmux.folder / "my agent; touch ran"
    program.write_text("#!/bin/sh\necho started; exec sleep 60\n")
    program.chmod(0o755)
    await tmux.shows(await start_session(client, "one", "~", [str(program)]), "started")
    assert not (tmux.folder / "ran").exists()


async def test_a_program_is_found_on_the_path_that_tmux_was_started_with(place):
    client, tmux = place
    tmux.session("desk")
    (tmux.folder / "tools").mkdir()
    (tmux.folder / "tools" / "own-echo").symlink_to("/bin/echo")
    tmux("set-environment", "-g", "PATH", f"{tmux.folder}/tools:/usr/bin:/bin")
    pane = await start_session(client, "found", "~", ["sh", "-c", "own-echo here; sleep 60"])
    await tmux.shows(pane, "here")
    await start_session(client, "direct", "~", ["own-echo"])


async def test_a_program_that_fails_at_once_leaves_its_complaint(place):
    client, tmux = place
    fail = ["sh", "-c", "echo no such flag; exit 2"]
    panes = [await start_session(client, f"broken-{number}", "~", fail) for number in range(20)]
    await eventually(lambda: all(tmux.value(pane, "pane_dead") == "1" for pane in panes))
    assert all("no such flag" in tmux.screen(pane) for pane in panes)


async def test_a_session_starts_even_if_the_server_leaves_at_that_moment(place, monkeypatch):
    client, tmux = place
    server_pid = int(tmux.value(tmux.session("last"), "pid"))

    async def names_and_then_no_server(asked):
        monkeypatch.undo()
        names = await session_names(asked)
        tmux("kill-server")
        await eventually(lambda: tmux("display", "-p", "#{pid}", check=False) != str(server_pid))
        return names

    monkeypatch.setattr("vigilo.tmux.lifecycle.session_names", names_and_then_no_server)
    await start_session(client, "next", "~", ["sleep", "60"])
    assert await session_names(client) == {"next"}


async def test_a_program_is_the_panes_command_and_outlives_a_ctrl_z(place):
    client, tmux = place
    pane = await start_session(client, "upper", "~", ["tr", "a-z", "A-Z"])
    await eventually(lambda: tmux.value(pane, "pane_current_command") == "tr")
    tmux("send-keys", "-t", pane, "C-z")
    await tmux.shows(pane, "^Z")
    tmux.type(pane, "still here")
    await tmux.shows(pane, "STILL HERE")


@pytest.mark.parametrize(
    ("name", "folder", "argv", "code"),
    [
        ("desk", "~", [], "name_taken"),
        ("", "~", [], "bad_name"),
        ("two\nlines", "~", [], "bad_name"),
        ("vigilo-terminal-1", "~", [], "bad_name"),
        ("new", "~/missing", [], "no_folder"),
        ("new", "/tmp\n/missing", [], "no_folder"),
        ("new", "-", [], "no_folder"),
        ("new", "~", ["no-such-agent"], "no_program"),
    ],
)
async def test_a_refused_start_leaves_nothing(place, name, folder, argv, code):
    client, tmux = place
    tmux.session("desk")
    with pytest.raises(VigiloError) as refused:
        await start_session(client, name, folder, argv)
    assert refused.value.code == code
    assert tmux("list-sessions", "-F", "#{session_name}") == "desk"


async def test_of_two_starts_with_one_name_only_one_succeeds(place):
    client, tmux = place
    results = await asyncio.gather(
        *(start_session(client, "same", "~") for _ in "ab"), return_exceptions=True
    )
    assert [each.code for each in results if isinstance(each, Exception)] == ["name_taken"]
    assert tmux("list-sessions", "-F", "#{session_name}") == "same"


async def test_ids_from_before_a_restart_hit_nothing(place):
    client, tmux = place
    pane = tmux.session("work")
    old_server = (await list_panes(client)).server_id
    tmux.stop()
    await eventually(lambda: tmux("new-session", "-dP", "-s", "work", check=False))
    assert tmux.value("work", "pane_id") == pane
    await end_panes(client, old_server, [pane], "$0")
    with pytest.raises(VigiloError, match="gone"):
        await rename_session(client, old_server, "$0", "renamed")
    assert tmux("list-sessions", "-F", "#{session_name}") == "work"


@pytest.fixture
def systemd_run(home, monkeypatch):
    """As under a service, with a stand-in for systemd-run that runs the script given to this function."""
    monkeypatch.setenv("INVOCATION_ID", "1")
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    program = home / "systemd-run"
    program.touch(0o755)
    return lambda script: program.write_text(f"#!/bin/sh\n{script}\n")


async def test_under_systemd_the_server_gets_a_unit_of_its_own(tmux, home, systemd_run):
    systemd_run(f'echo "$@" >{home}/asked; while [ "$1" != -- ]; do shift; done; shift; exec "$@"')
    await start_session(Tmux(socket=tmux.socket), "first", "~")
    assert {"--user", "--property=Type=forking", f"--setenv=TMUX_TMPDIR={home}"} < set(
        (home / "asked").read_text().split()
    )
    assert tmux("list-sessions", "-F", "#{session_name}") == "first"


async def test_no_server_is_started_that_would_die_with_the_service(tmux, systemd_run):
    systemd_run("echo Failed to connect to bus >&2; exit 1")
    with pytest.raises(VigiloError, match="Failed to connect to bus"):
        await start_session(Tmux(socket=tmux.socket), "first", "~")
    assert not tmux("list-sessions", check=False)


async def test_a_socket_folder_that_a_reboot_removed_is_made_again(home, tmux, monkeypatch):
    monkeypatch.delenv("INVOCATION_ID", raising=False)
    tmux.socket = str(home / "gone" / "work")
    await start_session(Tmux(socket=tmux.socket), "first", "~")
    assert (tmux.value("first", "session_name"), (home / "gone").stat().st_mode & 0o777) == ("first", 0o700)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
async def test_a_socket_of_another_account_is_not_used(place):
    client, tmux = place
    tmux.session("desk")
    os.chown(tmux.socket, 54321, -1)
    with pytest.raises(VigiloError, match="belongs to another account"):
        await list_panes(client)


async def test_a_global_manual_window_size_does_not_crash_the_server(home, tmux):
    tmux.session("desk")
    tmux("set", "-gw", "window-size", "manual")
    await start_session(Tmux(socket=tmux.socket), "new", home, ["cat"])
    assert tmux("list-sessions", "-F", "#S").split() == ["desk", "new"]
    assert tmux("show", "-gwv", "window-size") == "manual"
