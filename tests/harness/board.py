"""A board whose workers do nothing by themselves: each logs how it was started and becomes a shell."""

import json
import sys
from contextlib import asynccontextmanager
from typing import NamedTuple

import aiohttp

from tests.harness.server import Answer, Server, write_config
from tests.harness.waiting import eventually
from vigilo import paths

_PUPPET = """
import json, os, sys
pane, task, token = (os.environ[name] for name in ("TMUX_PANE", "VIGILO_TASK", "VIGILO_RUN"))
with open(sys.argv[1], "a") as log:
    print(json.dumps([task, token, pane, os.getpid(), os.getcwd(), sys.argv[2]]), file=log)
os.execv(sys.argv[3], sys.argv[3:])
"""
SHELL = ("/bin/sh",)
AGENT = (sys.executable, "-m", "vigilo.demo.agent", "run: make")


class Worker(NamedTuple):
    task: str
    token: str
    pane: str
    pid: int
    folder: str
    prompt: str

    async def call(self, method, path, body=None):
        """As the command line would send it from inside this worker."""
        connector = aiohttp.UnixConnector(str(paths.cli_socket()))
        headers = {"Authorization": f"Bearer {self.token}"}
        async with (
            aiohttp.ClientSession(connector=connector, headers=headers) as http,
            http.request(method, f"http://localhost{path}", json=body) as response,
        ):
            return Answer(response.status, await response.json())

    async def order(self, verb, task=None, **body):
        return await self.call("POST", f"/api/tasks/{task or self.task}/{verb}", body)

    async def add(self, title, **fields):
        return await self.call("POST", "/api/tasks", {"title": title, **fields})


class Board:
    def __init__(self, server, log):
        self.server = server
        self._log = log

    async def add(self, title, **fields):
        """The id of a new task."""
        answer = await self.server.call("POST", "/api/tasks", {"title": title, **fields})
        assert answer.status == 200, answer
        return answer.json["id"]

    async def order(self, verb, task, **body):
        return await self.server.call("POST", f"/api/tasks/{task}/{verb}", body)

    async def task(self, task, where=lambda task: True, **fields):
        """Wait for the task to have these fields."""
        seen = {}

        async def probe():
            seen.update((await self.server.call("GET", f"/api/tasks/{task}")).json)
            return fields.items() <= seen.items() and where(seen) and seen

        try:
            return await eventually(probe)
        except AssertionError:
            raise AssertionError(f"no {fields} in {seen}") from None

    async def released(self, task, **fields):
        return await self.task(task, lambda it: it["runs"][-1]["phase"] == "released", **fields)

    def workers(self, task=None):
        started = [Worker(*json.loads(line)) for line in self._log.read_text().split("\n")[:-1]]
        return [worker for worker in started if task in (None, worker.task)]

    async def worker(self, task, attempt=1):
        """Wait until that attempt's worker runs and has its card."""
        (worker,) = await eventually(lambda: self.workers(task)[attempt - 1 : attempt])
        await self.task(task, lambda it: any(run["card"] for run in it["runs"][attempt - 1 :]))
        return worker


@asynccontextmanager
async def running_board(tmux, config=""):
    """With the profiles `puppet` and `other`, which become a shell, and `asker`, the scripted agent."""
    log = tmux.folder / "workers.jsonl"
    log.touch()
    puppet = [sys.executable, "-ISc", _PUPPET, str(log), "{prompt}"]
    programs = {"puppet": SHELL, "other": SHELL, "asker": AGENT}
    profiles = (
        f"[profiles.{name}]\ncommand = {json.dumps([*puppet, *then])}" for name, then in programs.items()
    )
    write_config("\n".join([config, *profiles]))
    async with Server(tmux) as server:
        yield Board(server, log)
