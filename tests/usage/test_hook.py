import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

from tests.harness.server import VIGILO, run_cli
from tests.usage.samples import hook, seat_of, status, usage


async def test_it_is_silent_with_the_server_down():
    assert await hook(status()) == (0, "", "")


@pytest.mark.parametrize("given", ["", "not JSON ō", "x" * 1_000_000], ids=["empty", "text", "large"])
async def test_the_wrapped_command_gets_the_same_input(given):
    assert await run_cli("usage", "statusline", "cat", stdin=given) == (0, given, "")


@pytest.mark.parametrize(
    ("wrapped", "expected"),
    [
        (["echo out | tr a-z A-Z; echo err >&2; exit 3"], (3, "OUT\n", "err\n")),
        (["printf", "%s|", "--help", "$HOME; x"], (0, "--help|$HOME; x|", "")),
        (["--", "echo", "-h"], (0, "-h\n", "")),
        (["yes | head -1"], (0, "y\n", "")),
    ],
)
async def test_the_wrapped_command_runs_as_it_did(wrapped, expected):
    assert await hook(status(), *wrapped) == expected


async def test_a_command_may_leave_its_input_unread(home):
    (script := home / "my line.sh").write_text("echo line\n")
    script.chmod(0o700)
    assert await hook("x" * 1_000_000, script) == (0, "line\n", "")


async def test_it_does_not_wait_for_a_frozen_server(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        assert await hook(status(), "echo line") == (0, "line\n", "")
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_it_loads_no_large_library():
    command = [sys.executable, "-X", "importtime", *VIGILO[1:], "usage", "statusline"]
    imports = subprocess.run(command, input="{}", capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "vigilo.usage.hook" in loaded
    assert not loaded & {"aiohttp", "asyncio", "msgspec", "http.client"}


async def test_figures_go_to_the_card_of_their_pane_and_leave_with_it(server, tmux):
    tmux.session("other")
    pane = tmux.session("billing")
    card = await server.card("billing")
    tmux.type(pane, f"echo {shlex.quote(json.dumps(status(1.5)))} | {shlex.join(VIGILO)} usage statusline")
    [session] = (await usage(server, lambda report: report["sessions"]))["sessions"]
    assert (session["card"], session["readings"][0]["value"]) == (card["id"], 1.5)
    tmux("kill-pane", "-t", pane)
    await usage(server, lambda report: not report["sessions"])


async def test_the_same_pane_id_on_another_tmux_server_is_not_this_card(server, tmux):
    pane = tmux.session("billing")
    await server.card("billing")
    await hook(status(), env={**os.environ, **seat_of(tmux, pane), "TMUX": "/else,where,1,0"})
    [session] = (await usage(server, lambda report: report["sessions"]))["sessions"]
    assert session["card"] is None


async def test_unrecognised_input_is_unknown(server):
    await run_cli("usage", "statusline", stdin="cost=5")
    [session] = (await usage(server, lambda report: report["sessions"]))["sessions"]
    assert [each["value"] for each in session["readings"]] == [None] * 3
    assert "unknown" in (await run_cli("usage")).out


def test_the_command_still_runs_when_no_process_can_be_started():
    script = """
import os
from vigilo.usage import hook

def refuse():
    raise BlockingIOError

os.fork = refuse
hook.run(["cat", "-"])
"""
    assert (
        subprocess.run([sys.executable, "-c", script], input=b"line", capture_output=True).stdout == b"line"
    )
