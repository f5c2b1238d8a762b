"""One real agent in the rig, and a vigilō that watches it."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.harness.server import Server
from tests.harness.tmux import TmuxServer
from tests.harness.waiting import eventually

RIG = Path(__file__).parent / "rig"
CLAUDE = "{cache}/claude-%s/node_modules/.bin/claude"
TARGETS = {
    "claude": CLAUDE % "2.1.358" + " --permission-mode manual --model claude-sonnet-4-5",
    "claude_classic": CLAUDE % "2.1.358" + """ --permission-mode manual --settings '{{"tui": "default"}}'""",
    "claude_20": CLAUDE % "2.0.30",
    "claude_10": CLAUDE % "1.0.100",
    "codex": "codex --no-daemon",
    "gemini": "gemini",
    "opencode": "opencode",
    "qwen": "qwen",
    "aider": "aider --no-gitignore --no-show-release-notes src/app.py",
}
FIRST_RUN_ANSWERS = ("Trust folder", "Trust and continue", "Yes, continue", "Use Gemini API")
START_SECONDS = 120


def only(*names):
    def mark(test):
        test.agents = names
        return test

    return mark


def all_but(*names):
    return only(*(name for name in TARGETS if name not in names))


def number(card, start):
    """The first option whose label starts so."""
    options = card["ask"]["options"]
    return next((each["n"] for each in options if each["label"].startswith(start)), None)


class Session:
    def __init__(self, name, command, tmux, server):
        self.name, self.command, self.tmux, self.server = name, command, tmux, server
        self.project = tmux.folder / "demo-app"
        self.log = tmux.folder / "requests.jsonl"
        self.session, self.pane, self.spoiled = "agent", None, True

    @classmethod
    @asynccontextmanager
    async def rigged(cls, name, folder, cache):
        tmux = TmuxServer(folder)
        node = Path(subprocess.getoutput("command -v node")).parent
        path = f"{cache}/npm/node_modules/.bin:{cache}/node/bin:{cache}/venv/bin:{node}"
        try:
            subprocess.run([RIG / "up.sh", folder, path, sys.executable], check=True)
            async with Server(tmux) as server:
                yield cls(name, TARGETS[name].format(cache=cache), tmux, server)
        finally:
            tmux.stop()

    async def prepare(self):
        for name in ("build", "dist"):
            (self.project / name).mkdir(exist_ok=True)
        if self.spoiled:
            await self._start()
        await self.idle()
        self.log.write_text("")

    async def _start(self):
        if self.pane:
            self.tmux("kill-session", "-t", self.pane)
        subprocess.run(["git", "checkout", "-q", "."], cwd=self.project, check=True)
        self.session += "+"  # one that ends in the middle of a turn leaves a dead card under its name
        self.pane = self.tmux.session(self.session, "bash", size=(80, 30), folder=self.project)
        self.tmux.type(self.pane, self.command)

        async def ready():
            card = await self.card()
            if card["ask"]:
                await self.server.reply(card, option=number(card, FIRST_RUN_ANSWERS))
            elif card["secret"]:
                await self.server.reply(card, text="made-up")
            return card["agent"] and card["accepts_text"] and card["state"] == "wait" and card["since"] >= 2

        await eventually(ready, START_SECONDS, interval=0.5)
        self.spoiled = False

    async def card(self, where=lambda card: True, **fields):
        try:
            return await self.server.card(self.session, where, seconds=25, **fields)
        except AssertionError:
            found = [
                {**card, "snapshot": None}
                for card in await self.server.cards()
                if card["name"] == self.session
            ]
            raise AssertionError(f"waited for {fields}, and have {found}") from None

    async def idle(self):
        return await self.card(lambda card: not card["secret"], state="wait", accepts_text=True)

    async def question(self, subject=""):
        return await self.card(lambda card: subject in json.dumps(card["ask"]), state="ask")

    async def reply(self, card, **body):
        answer = await self.server.reply(card, **body)
        assert (answer.status, answer.json.get("echo")) == (200, "seen"), {
            **answer.json,
            "card": {**answer.json["card"], "snapshot": None},
        }
        return answer.json["card"]

    async def say(self, text):
        card = await self.idle()
        return await self.reply(card, text=text, **({"draft": "replace"} if card["draft"] else {}))

    async def history(self, card):
        path = f"/api/sessions/{card['id']}/history"
        answer = await self.server.call("POST", path, {"fingerprint": card["fingerprint"]})
        assert answer.status == 200, answer.json["message"]
        return answer.json

    async def model_gets(self, *words):
        """The first request to the model whose newest message has all these words."""

        def find():
            for request in map(json.loads, self.log.read_text().splitlines()):
                if all(word in (request["user"] + request["result"]) for word in words):
                    return request
            return None

        return await eventually(find, 30)

    async def at_desk(self, *keys, paste=None):
        if paste:
            self.tmux("set-buffer", paste, ";", "paste-buffer", "-p", "-d", "-t", self.pane)
            await self.tmux.shows(self.pane, paste.split()[-1])
        for key in keys:
            await asyncio.sleep(0.15)  # keys in one read would count as a paste
            self.tmux("send-keys", "-t", self.pane, key)

    async def states_during(self, action):
        """The states that the live feed shows while `action` runs, and its result."""
        card_id, states = (await self.card())["id"], []

        async def listen(socket):
            async for message in socket:
                cards = message.json().get("cards", ())
                states.extend(card["state"] for card in cards if card["id"] == card_id and "state" in card)

        async with self.server.socket() as socket:
            listener = asyncio.create_task(listen(socket))
            await eventually(lambda: states)
            result = await action
            await asyncio.sleep(2)  # a flap would come now
            listener.cancel()
        return states, result

    def has(self, name):
        return (self.project / name).exists()
