"""Each feature through the API and the command line, on small and on awkwardly large input."""

import asyncio
import os
import sys
import time
from contextlib import AsyncExitStack

from benchmarks.cpu import own_percent
from benchmarks.load import (
    PANES,
    megabytes,
    milliseconds,
    open_sheet,
    private_tmux,
    standard_load,
    timed,
)
from tests.harness.server import Server, run_cli

HUGE = (400, 120)
PAINTER = """
import random, sys, time
glyph, cells = sys.argv[1], int(sys.argv[2])
frames = [
    "".join(f"\\x1b[38;2;{random.randrange(256)};{n % 256};9;48;2;9;{n % 251};{k}m{glyph}" for n in range(cells))
    for k in range(7)
]
for count in range(10**9):
    print(frames[count % 7], flush=True)
    time.sleep(0.5)
"""


async def everyday() -> dict[str, object]:
    async def api(method: str, path: str, body: object = None, **options: object) -> dict:
        answer = await server.call(method, path, body, **options)
        assert answer.status == 200, answer
        return answer.json

    async def cli(*arguments: object) -> None:
        ran = await run_cli(*arguments)
        assert ran.status == 0, ran

    async def say(text: str) -> None:
        answer = await server.reply(await server.card("agent", accepts_text=True), text=text)
        assert answer.json["echo"] == "seen", answer

    async def start_and_end() -> None:
        await cli("new", "shell", "--name", "brief")
        await cli("end", "brief", "--yes")

    with standard_load() as tmux:
        tmux("set", "-g", "history-limit", 6000)
        tmux.session("long", "sh", "-c", "seq -f '%0110g' 5000; cat", size=(120, 40))
        tmux.agent("agent")
        async with Server(tmux) as server:
            card = f"/api/sessions/{(await server.card('long'))['id']}"
            upload = os.urandom(25_000_000)
            screens = sorted(PANES.glob("*/*.ansi"))
            figures = {
                "api: list 50 cards": await timed(lambda: api("GET", "/api/sessions")),
                "api: 5,000 lines of history": await timed(lambda: api("POST", f"{card}/history", {})),
                "api: short text, to its echo": await timed(lambda: say("hello")),
                "api: 256 KiB of text, to its echo": await timed(lambda: say("x" * 256 * 1024), 5),
                "api: save shortcuts": await timed(
                    lambda: api("PUT", "/api/shortcuts", {"shortcuts": [str(time.time())]})
                ),
                "api: upload 25 MB": await timed(lambda: api("POST", f"{card}/uploads", data=upload), 5),
                "api: receipts": await timed(lambda: api("GET", "/api/receipts")),
                "cli: ls": await timed(lambda: cli("ls")),
                "cli: pair": await timed(lambda: cli("pair")),
                "cli: receipts": await timed(lambda: cli("receipts")),
                "cli: usage": await timed(lambda: cli("usage")),
                "cli: new, then end": await timed(start_and_end, 5),
                "cli: classify one screen": await timed(lambda: cli("classify", "--json", screens[0]), 5),
                f"cli: classify {len(screens)} screens": await timed(
                    lambda: cli("classify", "--json", *screens), 5
                ),
                "cli: --help": await timed(lambda: cli("--help"), 5),
            }
            async with AsyncExitStack() as phones:
                for _ in range(10):
                    await phones.enter_async_context(open_sheet(server))
                cpu = await own_percent(15, server.process.pid)
            return {
                **figures,
                "10 phones": {"own_cpu_percent": round(cpu, 1), "mb": megabytes(server.process.pid)},
            }


async def repainting(glyph: str, cells: int) -> dict[str, object]:
    """A 400x120 pane that twice a second gives every cell new true colours."""
    with private_tmux() as tmux:
        tmux.session("huge", sys.executable, "-c", PAINTER, glyph, cells, size=HUGE)
        async with Server(tmux) as server, open_sheet(server) as phone:

            async def ping() -> None:
                await server.call("GET", "/api/shortcuts")

            await asyncio.sleep(3)
            before = phone.received_bytes
            cpu = await own_percent(15, server.process.pid)
            sent = (phone.received_bytes - before) * 4
            delays = []
            for _ in range(200):
                await asyncio.sleep(0.013)
                started = time.perf_counter()
                await ping()
                delays.append(time.perf_counter() - started)
            return {
                "own_cpu_percent": round(cpu, 1),
                "mb": megabytes(server.process.pid),
                "bytes_per_minute": sent,
                "other_requests": milliseconds(delays),
            }


async def measure() -> dict[str, object]:
    cells = HUGE[0] * HUGE[1]
    return {
        **await everyday(),
        "true colour in every cell": await repainting("#", cells),
        "the same in CJK": await repainting("語", cells // 2),
    }
