"""A board of 10,000 tasks: listing it, a dispatch pass, and from a task being ready to its process."""

import asyncio
import json
import random
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.load import megabytes, milliseconds, private_tmux, timed
from tests.harness.server import Server, run_cli, write_config
from tests.harness.waiting import eventually
from vigilo import paths
from vigilo.board import deciding, runs, writing
from vigilo.board.database import Database
from vigilo.board.dispatcher import dispatch
from vigilo.board.requests import Completion, NewTask
from vigilo.board.tables import Tables
from vigilo.board.turns import Turns
from vigilo.config import Config, load_config
from vigilo.devices import Actor

TASKS = 10_000
ROUNDS = 20
PERSON = Actor("benchmark", is_person=True)
# Each shape gives the fields of a task from its number. The profile `held` has a cap of none.
SHAPES: dict[str, Callable[[int], dict]] = {
    "half_done": lambda n: {"auto_accept": n % 2 == 0, "parents": (f"t{n - 1}",) if n % 4 == 3 else ()},
    "all_ready": lambda n: {},
    "each_at_its_own_time": lambda n: {"start_at": time.time() + 9999 + n},
}


def fill(path: Path, config: Config, shape: Callable[[int], dict]) -> dict[str, float]:
    """Make the board, and time dispatch passes on it."""
    chance, seconds = random.Random(1), []
    with closing(Database.create(path)) as database:
        with database.transaction() as connection:
            tables = Tables(connection, PERSON, time.time() - 9999)
            for number in range(1, TASKS + 1):
                words = {"title": f"Move endpoint {number} to the new client", "body": "Some detail. " * 80}
                new = NewTask(profile="held", priority=chance.randrange(5), **words, **shape(number))
                task = writing.add(tables, config, new)
                if new.auto_accept:
                    runs.release(tables, runs.claim(tables, task, "held", None).run)
                    deciding.complete(tables, task.id, Completion(summary="Moved. " * 30))
        for _ in range(ROUNDS):
            started = time.perf_counter()
            with database.transaction() as connection:
                tables = Tables(connection, PERSON, time.time())
                dispatch(tables, Turns(tables, config, []), None)
            seconds.append(time.perf_counter() - started)
    return milliseconds(seconds)


async def starts(server: Server, stamp: Path) -> dict[str, float]:
    """From sending a new task to its worker's first command."""
    seconds = []
    for _ in range(ROUNDS):
        stamp.unlink(missing_ok=True)
        sent = time.time()
        task = (await server.call("POST", "/api/tasks", {"title": "Go", "profile": "stamp"})).json
        seconds.append(float(await eventually(lambda: stamp.exists() and stamp.read_text())) - sent)
        await server.call("POST", f"/api/tasks/{task['id']}/cancel", {})
        await asyncio.sleep(0.6)
    return milliseconds(seconds)


async def measure_shape(shape: Callable[[int], dict]) -> dict:
    with private_tmux() as tmux:
        stamp = tmux.folder / "stamp"
        command = json.dumps(["sh", "-c", 'date +%s.%N >"$0"; exec sleep 99', str(stamp)])
        write_config(
            "[board]\nstarts_per_hour = 999\n"
            f'[profiles.stamp]\ncommand = {command}\n[profiles.held]\ncommand = ["true"]\nmax_running = 0'
        )
        path = paths.private_folder(paths.state_folder()) / "board.db"
        figures = {"dispatch_pass_ms": fill(path, load_config(), shape)}
        async with Server(tmux) as server:

            async def get(path: str) -> None:
                headers = {"Authorization": f"Bearer {server.token}"}
                async with server.http.get(server.url + path, headers=headers) as response:
                    assert response.status == 200 and await response.read()

            async def command_line(*arguments: str) -> None:
                assert (await run_cli("task", *arguments)).status == 0

            figures["start_with_no_tmux_server_ms"] = await starts(server, stamp)
            tmux.session("desk")
            return figures | {
                "start_ms": await starts(server, stamp),
                "list_all_ms": await timed(lambda: get("/api/tasks")),
                "list_as_the_app_ms": await timed(lambda: get("/api/tasks?per_status=50")),
                "search_ms": await timed(lambda: get("/api/tasks?per_status=50&search=endpoint+777")),
                "show_ms": await timed(lambda: get("/api/tasks/t5000")),
                "add_ms": await timed(lambda: server.call("POST", "/api/tasks", {"title": "One more"})),
                "cli_list_ms": await timed(lambda: command_line("list"), 5),
                "cli_list_all_as_json_ms": await timed(lambda: command_line("list", "--json"), 5),
                "cli_show_ms": await timed(lambda: command_line("show", "t5000"), 5),
                "memory_mb": megabytes(server.process.pid),
            }


async def measure() -> dict:
    return {name: await measure_shape(shape) for name, shape in SHAPES.items()}
