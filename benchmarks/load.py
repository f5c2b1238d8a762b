"""The loads that are measured, and the meters."""

import asyncio
import itertools
import json
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import psutil

from tests.harness.home import throwaway_home
from tests.harness.server import Server
from tests.harness.tmux import TmuxServer

PANES = Path(__file__).parents[1] / "fixtures" / "panes"
SIZE = (120, 40)


@contextmanager
def private_tmux() -> Iterator[TmuxServer]:
    with throwaway_home() as home:
        tmux = TmuxServer(home)
        try:
            yield tmux
        finally:
            tmux.stop()


@contextmanager
def standard_load(panes: int = 50, busy: int = 5) -> Iterator[TmuxServer]:
    """Panes of 120x40 that show real captures, and some in which an agent spins or streams."""
    labels = {path: json.loads(path.read_bytes()) for path in sorted(PANES.glob("*/*.json"))}
    screens = [
        path.with_suffix(".ansi")
        for path, facts in labels.items()
        if (facts["width"], facts["height"]) == SIZE and not facts["pane_dead"]
    ]
    with private_tmux() as tmux:
        for index, screen in zip(range(panes - busy), itertools.cycle(screens)):
            tmux.replay(f"still-{index}", screen)
        for index, prompt in zip(range(busy), itertools.cycle(("keep working", "keep streaming"))):
            tmux.agent(f"busy-{index}", prompt, size=SIZE)
        yield tmux


class Phone:
    """An open sheet: it keeps its cards current, pings as the app does, and counts what it is sent."""

    def __init__(self) -> None:
        self.cards: dict[str, dict] = {}
        self.received_bytes = 0
        self.changed = asyncio.Event()

    async def card(self, name: str, subject: str) -> dict:
        while True:
            for card in self.cards.values():
                if card["name"] == name and card["ask"] and subject in card["ask"]["context"]:
                    return card
            self.changed.clear()
            await asyncio.wait_for(self.changed.wait(), 30)


@asynccontextmanager
async def open_sheet(server: Server) -> AsyncIterator[Phone]:
    phone = Phone()

    async def listen() -> None:
        async for message in socket:
            phone.received_bytes += len(message.data.encode())
            for change in json.loads(message.data).get("cards", ()):
                phone.cards[change["id"]] = phone.cards.get(change["id"], {}) | change
            phone.changed.set()

    async def ping() -> None:
        while True:
            await asyncio.sleep(1.5)
            await socket.send_json({"type": "ping"})

    async with server.socket() as socket:
        tasks = [asyncio.create_task(listen()), asyncio.create_task(ping())]
        await phone.changed.wait()
        try:
            yield phone
        finally:
            for task in tasks:
                task.cancel()


def tmux_pid(tmux: TmuxServer) -> int:
    return int(tmux("display", "-p", "#{pid}"))


def megabytes(pid: int) -> float:
    return round(psutil.Process(pid).memory_info().rss / 1e6, 1)


def milliseconds(samples: Sequence[float]) -> dict[str, float]:
    cuts = statistics.quantiles(samples, n=20, method="inclusive")
    return {"p50_ms": round(cuts[9] * 1000, 1), "p95_ms": round(cuts[18] * 1000, 1), "samples": len(samples)}


async def timed(action: Callable[[], Awaitable[object]], times: int = 20) -> dict[str, float]:
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        await action()
        samples.append(time.perf_counter() - started)
    return milliseconds(samples)
