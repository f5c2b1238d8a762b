import asyncio
import json
import os
import re
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp

from tests.harness.waiting import eventually
from vigilo.cli.client import call

VIGILO = (sys.executable, "-m", "vigilo")


class Answer(NamedTuple):
    status: int
    json: Any


class Ran(NamedTuple):
    status: int
    out: str
    err: str


async def run_cli(*arguments, stdin="", env=None):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(*VIGILO, *map(str, arguments), env=env, **pipes)
    out, err = await process.communicate(stdin.encode())
    return Ran(process.returncode, out.decode(), err.decode())


def write_config(text):
    path = Path(os.environ["XDG_CONFIG_HOME"]) / "vigilo" / "config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class Server:
    """`vigilo serve` in a process of its own, and one paired device. It can be stopped and started again."""

    def __init__(self, tmux, *arguments, program=VIGILO):
        self.command = [*program, "serve", "--tmux-socket", tmux.socket, *map(str, arguments)]
        self.log = tmux.folder / "server.log"
        self.state = Path(os.environ["XDG_STATE_HOME"]) / "vigilo"
        self.port = 0
        self.process = self.token = self.http = None

    async def __aenter__(self):
        self.http = aiohttp.ClientSession()
        try:
            await self.start()
            self.token = await self.pair("test device")
        except BaseException:
            await self.__aexit__(True)
            raise
        return self

    async def __aexit__(self, failed, *_):
        await self.http.close()
        await self.stop()
        assert failed or 'File "' not in self.log.read_text(), self.log.read_text()

    async def start(self):
        with self.log.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *self.command, "--port", str(self.port), stdout=asyncio.subprocess.PIPE, stderr=log
            )
        line = (await self.process.stdout.readline()).decode()
        found = re.search(r"http://127.0.0.1:(\d+)", line)
        assert found, self.log.read_text()
        self.url, self.port = found[0], int(found[1])

    async def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
        await self.process.communicate()

    async def code(self):
        return (await asyncio.to_thread(call, "POST", "/api/pairing-codes"))["code"]

    async def pair(self, name, headers=None):
        body = {"code": await self.code(), "name": name}
        return (await self.call("POST", "/api/pair", body, token="", headers=headers)).json["token"]

    async def call(self, method, path, body=None, *, token=None, headers=None, data=None):
        token = self.token if token is None else token
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        async with self.http.request(
            method, self.url + path, json=body, data=data, headers=headers
        ) as response:
            text = await response.text()
            return Answer(
                response.status,
                json.loads(text) if text and response.content_type == "application/json" else text,
            )

    async def cards(self):
        return (await self.call("GET", "/api/sessions")).json["sessions"]

    async def card(self, name, where=lambda card: True, seconds=20, **fields):
        """Wait for the card of that name to have these fields."""
        cards = []

        async def probe():
            cards[:] = await self.cards()
            wanted = {"name": name, **fields}.items()
            return next((card for card in cards if wanted <= card.items() and where(card)), None)

        try:
            return await eventually(probe, seconds)
        except AssertionError:
            raise AssertionError(f"no card {name} with {fields} among {cards}") from None

    async def question(self, name, subject=""):
        return await self.card(
            name, lambda card: subject in card["ask"]["context"] + card["ask"]["prompt"], state="ask"
        )

    async def reply(self, card, *, headers=None, token=None, **body):
        path = f"/api/sessions/{card['id']}/reply"
        return await self.call(
            "POST", path, {"fingerprint": card["fingerprint"], **body}, headers=headers, token=token
        )

    @asynccontextmanager
    async def socket(self, path="/api/live", *, token=None, headers=None, **hello):
        async with self.http.ws_connect(self.url + path, headers=headers, max_msg_size=0) as socket:
            await socket.send_json({"token": self.token if token is None else token, **hello})
            yield socket
