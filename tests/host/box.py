"""A made-up box: an account, a service manager and a Tailscale, none of them this machine's."""

import asyncio
import json
import os
import pty
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tests.harness.server import Ran, write_config
from tests.harness.waiting import eventually

HERE = Path(__file__).parent
HOST = "box.tail1234.ts.net"
STATES = {
    "account": {"name": "dev", "uid": 1000, "groups": [], "sudo": "with password", "on_macos": False},
    "tailscale": {
        "version": "1.102.3",
        "backend": "Running",
        "host": HOST,
        "tun": True,
        "certificates": True,
        "operator": "dev",
        "shows_prefs": True,
        "serve": {},
    },
    "manager": {
        "booted": True,
        "reachable": True,
        "linger": False,
        "may_linger": True,
        "enabled": [],
        "loaded": {},
        "socket": False,
        "pid": None,
    },
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Box:
    def __init__(self, home, monkeypatch):
        self.home = home
        self.folder = home / "box"
        self.bin = self.folder / "bin"
        self.bin.mkdir(parents=True)
        self.units = home / "config" / "systemd" / "user"
        self.web_socket = home / "state" / "vigilo" / "web.sock"
        self.program = (sys.executable, "-P", str(HERE / "as_account.py"), str(self.folder))
        for name, state in STATES.items():
            (self.folder / f"{name}.json").write_text(json.dumps(state))
        for name in ("tailscale", "systemctl", "loginctl", "launchctl", "sudo"):
            self.install(name)
        (self.bin / "tmux").symlink_to(shutil.which("tmux"))
        monkeypatch.setenv("PATH", f"{self.bin}:{os.environ['PATH']}")
        # Setup and doctor get nothing else on their PATH, so a stand-in that is taken away is really absent.
        self.environment = {"PATH": str(self.bin), "SUDO_USER": "root"}
        self.port = free_port()
        self.configure()

    def configure(self, text=""):
        return write_config(f"port = {self.port}\n{text}")

    def install(self, name):
        command = shlex.join([sys.executable, "-IS", str(HERE / "stand_ins.py"), str(self.folder), name])
        (self.bin / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (self.bin / name).chmod(0o755)

    def uninstall(self, name):
        (self.bin / name).unlink()

    def get(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def set(self, name, **changes):
        draft = self.folder / "draft"
        draft.write_text(json.dumps({**self.get(name), **changes}))
        draft.replace(self.folder / f"{name}.json")

    def lines(self, name):
        """`changes` has every command that changed something, and `questions` every run of tailscale."""
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def snapshot(self):
        files = (path for path in self.home.rglob("*") if self.folder not in path.parents)
        return self.lines("changes"), {path: path.is_file() and path.read_bytes() for path in files}

    def as_admin(self, line):
        subprocess.run(
            shlex.split(line.removeprefix("sudo ")), env={**os.environ, "AS_ADMIN": "1"}, check=True
        )

    def serve(self, target, port=443, path="/", *, funnel=False):
        self.as_admin(
            shlex.join(["tailscale", "serve", "--bg", f"--https={port}", f"--set-path={path}", str(target)])
        )
        if funnel:
            self.open_funnel(port)

    def open_funnel(self, port):
        self.set(
            "tailscale", serve={**self.get("tailscale")["serve"], "AllowFunnel": {f"{HOST}:{port}": True}}
        )

    def handlers(self):
        sites = self.get("tailscale")["serve"].get("Web", {})
        return {
            site.removeprefix(f"{HOST}:") + path: handler.get("Proxy")
            for site, served in sites.items()
            for path, handler in served["Handlers"].items()
        }

    async def _spawn(self, arguments, **streams):
        environment = {**os.environ, **self.environment}
        return await asyncio.create_subprocess_exec(
            *self.program, *map(str, arguments), env=environment, **streams
        )

    async def vigilo(self, *arguments):
        pipe = asyncio.subprocess.PIPE
        process = await self._spawn(arguments, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe)
        out, err = await process.communicate()
        assert b"Traceback" not in err, err.decode()
        return Ran(process.returncode, out.decode(), err.decode())

    async def set_up(self, *arguments):
        ran = await self.vigilo("setup", *arguments)
        assert ran.status == 0, (ran, self.lines("journal"))
        return ran

    @asynccontextmanager
    async def terminal(self, *arguments):
        ours, theirs = pty.openpty()
        os.set_blocking(ours, False)
        process = await self._spawn(arguments, stdin=theirs, stdout=theirs, stderr=theirs)
        try:
            yield Terminal(process, ours)
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()
            os.close(ours)
            os.close(theirs)

    def close(self):
        if pid := self.get("manager")["pid"]:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)


class Terminal:
    def __init__(self, process, descriptor):
        self.process = process
        self._descriptor = descriptor
        self._shown = b""

    @property
    def text(self):
        with suppress(BlockingIOError):
            while chunk := os.read(self._descriptor, 65536):
                self._shown += chunk
        return self._shown.decode(errors="replace")

    async def shows(self, text):
        try:
            await eventually(lambda: text in self.text, 60)
        except AssertionError:
            raise AssertionError(f"{text!r} is not in {self.text}") from None

    def type(self, text):
        os.write(self._descriptor, text.encode())
