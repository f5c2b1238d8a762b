"""How many keys reach the wrong dialog when dialogs swap every 50-150 ms."""

import asyncio
import random
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from benchmarks.load import private_tmux
from tests.harness.server import Server
from tests.harness.tmux import TmuxServer

KEYS = 2000


def key_for(text: str) -> int:
    return 1 if "lint" in text else 2


async def wrong_keys(
    tmux: TmuxServer, name: str, answer: Callable[[str], Awaitable[None]]
) -> dict[str, float]:
    log, moments = tmux.folder / name, random.Random(4)
    pane = tmux.session(name, sys.executable, Path(__file__).with_name("swapper.py"), log)
    await tmux.shows(pane, "proceed")
    tries = 0
    while log.stat().st_size < KEYS:
        await asyncio.sleep(moments.uniform(0, 0.05))
        await answer(name)
        tries += 1
    results = log.read_bytes()
    return {
        "tries": tries,
        "keys": len(results),
        "wrong_per_1000": round(1000 * results.count(b"X") / len(results), 1),
    }


async def measure() -> dict[str, object]:
    async def capture_then_send(name: str) -> None:
        tmux("send-keys", "-t", name, key_for(tmux.screen(name)))

    async def through_the_api(name: str) -> None:
        card = await server.question(name)
        await server.reply(card, option=key_for(card["ask"]["context"]))

    with private_tmux() as tmux:
        naive = await wrong_keys(tmux, "naive", capture_then_send)
    with private_tmux() as tmux:
        async with Server(tmux) as server:
            guarded = await wrong_keys(tmux, "guarded", through_the_api)
    return {"capture_then_send": naive, "vigilo": guarded}
