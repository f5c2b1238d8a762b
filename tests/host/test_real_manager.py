"""Setup under a real `systemd --user`, in a throwaway home and namespaces of its own.

It needs root and makes a cgroup for as long as it runs, so it has to be asked for: REAL_SYSTEMD=1.
"""

import asyncio
import os
import shutil
import socket
import subprocess
from pathlib import Path

import aiohttp
import pytest

from tests.harness.waiting import eventually
from vigilo.cli.client import call

pytestmark = pytest.mark.skipif(not os.environ.get("REAL_SYSTEMD"), reason="set REAL_SYSTEMD=1, as root")

SYSTEMCTL = shutil.which("systemctl")
INSIDE = """mount -t tmpfs none /run && mkdir -p /run/systemd/system && mount -t cgroup2 none /sys/fs/cgroup &&
exec /lib/systemd/systemd --user --log-target=null"""


def systemctl(*arguments):
    return subprocess.run([SYSTEMCTL, "--user", *arguments], capture_output=True, text=True).stdout.strip()


def tmux(*arguments):
    return subprocess.run(["tmux", "-N", *arguments], capture_output=True, text=True).stdout.strip()


@pytest.fixture(autouse=True)
async def manager(box, home, monkeypatch):
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
    group = Path(next(place for _, place, kind, *_ in mounts if kind == "cgroup2") + own) / home.name
    awkward = home / 't 100%h $HOME "q" ō'
    for folder in (group, awkward, home / "run"):
        folder.mkdir(mode=0o700)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home / "run"))
    monkeypatch.setenv("TMUX_TMPDIR", str(awkward))
    # Only the question about the system's own manager is still answered by a stand-in.
    script = f'#!/bin/sh\n[ "$1" = --user ] && exec {SYSTEMCTL} "$@"\necho running\n'
    (box.bin / "systemctl").write_text(script)
    box.environment["PATH"] += ":/usr/bin:/bin"
    enter = 'echo $$ > "$0/cgroup.procs" && exec unshare --mount --cgroup sh -c "$1"'
    bare = {name: os.environ[name] for name in ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME")}
    bare["PATH"] = "/usr/bin:/bin"
    process = await asyncio.create_subprocess_exec("sh", "-c", enter, group, INSIDE, env=bare)
    try:
        await eventually(lambda: systemctl("is-active", "default.target") == "active")
        yield
    finally:
        process.terminate()
        await process.wait()
        await eventually(lambda: "populated 0" in (group / "cgroup.events").read_text())
        for folder, _, _ in os.walk(group, topdown=False):
            Path(folder).rmdir()


async def test_a_session_started_from_the_phone_outlives_the_service_and_can_sudo(box):
    box.configure('[profiles.plain]\ncommand = ["sh"]')
    await box.set_up()
    body = {"profile": "plain", "name": "made", "folder": str(box.home)}
    await asyncio.to_thread(call, "POST", "/api/sessions", body)
    pane = tmux("display", "-p", "-t", "made", "#{pane_pid}")
    assert "NoNewPrivs:\t0" in Path(f"/proc/{pane}/status").read_text()
    systemctl("restart", "vigilo")
    await box.set_up()
    assert "made" in (await box.vigilo("ls")).out
    assert (await box.vigilo("doctor")).status == 0
    await box.set_up("--remove")
    assert systemctl("is-active", "vigilo") == "inactive"
    assert tmux("display", "-p", "-t", "made", "#{pane_pid}") == pane


async def test_the_port_stays_held_while_the_service_is_stopped_or_keeps_failing(box):
    def is_held():
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with pytest.raises(OSError, match="in use"):
                probe.bind(("127.0.0.1", box.port))
        return systemctl("is-active", "vigilo.socket") == "active"

    await box.set_up("--loopback")
    systemctl("stop", "vigilo")
    assert is_held()
    async with aiohttp.request("GET", f"http://127.0.0.1:{box.port}/") as response:
        assert response.status == 200
    box.configure("broken")
    for _ in range(8):
        systemctl("restart", "vigilo")
    await eventually(lambda: systemctl("is-active", "vigilo") != "active")
    assert is_held()
