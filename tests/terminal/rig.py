"""The two ends of a terminal: a client of the WebSocket, and panes that record what reaches them."""

import asyncio
import json
import os
import shlex
import subprocess
import termios
from contextlib import asynccontextmanager

from aiohttp import WSMsgType

from tests.harness.waiting import eventually


class Phone:
    def __init__(self, socket):
        self.socket = socket
        self.output = bytearray()
        self.messages = []

    async def read(self):
        async for message in self.socket:
            if message.type == WSMsgType.BINARY:
                self.output += message.data
            else:
                self.messages.append(json.loads(message.data))

    async def type(self, text):
        await self.socket.send_bytes(text.encode())

    async def say(self, kind, **fields):
        await self.socket.send_json({"type": kind, **fields})

    async def sees(self, text):
        await eventually(lambda: text.encode() in self.output)

    async def hears(self, kind, **fields):
        """Wait until the latest message of that kind has these fields."""

        def probe():
            latest = next((each for each in reversed(self.messages) if each["type"] == kind), {})
            return fields.items() <= latest.items() and latest

        try:
            return await eventually(probe)
        except AssertionError:
            raise AssertionError(f"no {kind} with {fields} among {self.messages}") from None

    async def settle(self):
        """Wait until the server has dealt with everything sent so far."""
        self.messages[:] = [each for each in self.messages if each["type"] != "pong"]
        await self.say("ping")
        await self.hears("pong")


def terminal_socket(server, card, **hello):
    return server.socket(f"/api/sessions/{card['id']}/terminal", **{"cols": 45, "rows": 30, **hello})


@asynccontextmanager
async def terminal(server, card, *, ready=True, **hello):
    async with terminal_socket(server, card, **hello) as socket:
        phone = Phone(socket)
        reading = asyncio.create_task(phone.read())
        try:
            if ready:
                await phone.settle()
            yield phone
        finally:
            reading.cancel()
            await asyncio.wait([reading])


class Recorder:
    """A raw pane that writes what it receives to a file, after printing `setup`."""

    def __init__(self, tmux, name, *, beside=None, setup=""):
        self.file = tmux.folder / f"{name}.received"
        script = f"stty raw -echo; printf {shlex.quote(setup + name)}; exec cat > {self.file}"
        command = "sh", "-c", script
        if beside:
            self.pane = tmux("split-window", "-h", "-P", "-F", "#{pane_id}", "-t", beside.pane, *command)
        else:
            self.pane = tmux.session(name, *command, size=(120, 40))

    async def ready(self):
        await eventually(self.file.exists)
        return self

    @property
    def received(self):
        return self.file.read_bytes().decode(errors="replace")

    async def receives(self, text):
        try:
            await eventually(lambda: self.received == text)
        except AssertionError:
            assert self.received == text


class Desk:
    def __init__(self, tmux, session, size):
        self._tmux = tmux
        self._pty, inner = os.openpty()
        self._tty = os.ttyname(inner)
        termios.tcsetwinsize(inner, size[::-1])
        command = "tmux", "-u", "-S", tmux.socket, "attach", "-t", session
        environment = {**os.environ, "TERM": "xterm-256color"}
        self._client = subprocess.Popen(command, stdin=inner, stdout=inner, stderr=inner, env=environment)
        self._drain = subprocess.Popen(
            "cat", stdin=self._pty, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        os.close(inner)

    async def ready(self):
        await eventually(lambda: self._tty in self._tmux("list-clients", "-F", "#{client_tty}").split())

    def leave(self):
        if self._client.returncode is None:
            for process in (self._client, self._drain):
                process.kill()
                process.wait()
            os.close(self._pty)


def everything(tmux):
    """All that a terminal must leave as it found it."""
    panes = "#{session_name} #{window_id} #{window_active} #{window_layout} #{window_zoomed_flag} "
    panes += "#{pane_id} #{pane_active} #{pane_in_mode} #{pane_width}x#{pane_height}"
    state = [tmux("list-panes", "-a", "-F", panes), tmux("list-clients", "-F", "#{client_tty}")]
    state += [tmux("list-buffers"), tmux("list-keys"), tmux("show", "-gH"), tmux("show", "-gwH")]
    for pane in tmux("list-panes", "-a", "-F", "#{pane_id}").split():
        state += [tmux("show", "-H", *scope, "-t", pane, check=False) for scope in ((), ("-w",), ("-p",))]
    return state


async def back_to(tmux, before):
    try:
        await eventually(lambda: everything(tmux) == before, interval=0.1)
    except AssertionError:
        assert everything(tmux) == before
