"""Echo and flood throughput of the terminal, side by side with ttyd on `tmux attach`.

Without ttyd on PATH, only vigilō is measured.
"""

import asyncio
import base64
import random
import shutil
import socket
import statistics
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from time import perf_counter

import aiohttp

from tests.harness.home import throwaway_home
from tests.harness.server import Server
from tests.harness.tmux import TmuxServer
from tests.harness.waiting import eventually

COLS, ROWS = 120, 40
KEYS = 600
KEY_PAUSE = 0.01
FLOODS = 21
FLOOD_BYTES = 8_000_000


class Client:
    """`prefix` is the byte by which ttyd tells terminal data from its other messages."""

    def __init__(self, connection: aiohttp.ClientWebSocketResponse, prefix: bytes = b"") -> None:
        self._connection = connection
        self._prefix = prefix

    async def exchange(self, typed: bytes, awaited: bytes) -> float:
        """Seconds from typing until `awaited` comes."""
        seen = b""
        started = perf_counter()
        await self._connection.send_bytes(self._prefix + typed)
        while awaited not in seen:
            message = await self._connection.receive(timeout=60)
            if message.type == aiohttp.WSMsgType.BINARY:
                seen = seen[-len(awaited) :] + message.data.removeprefix(self._prefix)
            elif message.type != aiohttp.WSMsgType.TEXT:
                raise ConnectionError("the terminal closed")
        return perf_counter() - started


@asynccontextmanager
async def _vigilo(server: Server, tmux: TmuxServer) -> AsyncIterator[Client]:
    tmux.session("vigilo", size=(COLS, ROWS))
    card = await server.card("vigilo")
    async with server.socket(f"/api/sessions/{card['id']}/terminal", cols=COLS, rows=ROWS) as connection:
        yield Client(connection)


@asynccontextmanager
async def _ttyd(binary: str, tmux: TmuxServer, http: aiohttp.ClientSession) -> AsyncIterator[Client]:
    tmux.session("ttyd", size=(COLS, ROWS))
    tmux("set", "-t", "ttyd", "status", "off")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # --once: it hands out a shell, so it takes no client but this one.
    options = "--writable", "--once", "--debug", "0", "--interface", "127.0.0.1", "--port", str(port)
    process = await asyncio.create_subprocess_exec(
        binary, *options, "tmux", "-u", "-S", tmux.socket, "attach", "-t", "ttyd"
    )

    async def connect() -> aiohttp.ClientWebSocketResponse | None:
        with suppress(aiohttp.ClientConnectorError):
            return await http.ws_connect(f"http://127.0.0.1:{port}/ws", protocols=["tty"])
        return None

    try:
        async with await eventually(connect) as connection:
            await connection.send_json({"columns": COLS, "rows": ROWS})
            await eventually(lambda: tmux.value("ttyd", "session_attached") == "1")
            yield Client(connection, b"0")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _compare(clients: dict[str, Client], folder: Path) -> dict[str, dict[str, float]]:
    """The clients take turns, so that a noisy moment hits them alike."""
    (folder / "flood").write_bytes(base64.encodebytes(random.Random(0).randbytes(FLOOD_BYTES))[:FLOOD_BYTES])
    floods: dict[str, list[float]] = {name: [] for name in clients}
    echoes: dict[str, list[float]] = {name: [] for name in clients}
    for client in clients.values():
        await client.exchange(b"echo $((6*7))-ready\r", b"42-ready")
    for number in range(FLOODS):
        for name, client in clients.items():
            command = b"clear; cat flood; echo; echo $((%d+1000))-done\r" % number
            floods[name].append(await client.exchange(command, b"%d-done" % (number + 1000)))
    for client in clients.values():
        await client.exchange(b"clear; stty raw -echo; echo $((6*7))-raw; cat\r", b"42-raw")
    for number in range(KEYS):
        key = b"~_"[number % 2 :][:1]  # in none of tmux's escape sequences
        for name, client in clients.items():
            await asyncio.sleep(KEY_PAUSE)
            echoes[name].append(await client.exchange(key, key))
    return {
        name: {
            "echo_p50_ms": round(statistics.median(echoes[name]) * 1000, 3),
            "echo_p95_ms": round(statistics.quantiles(echoes[name], n=20)[-1] * 1000, 3),
            "flood_mb_per_s": round(FLOOD_BYTES / 1e6 / statistics.median(floods[name]), 2),
        }
        for name in clients
    }


async def measure() -> dict[str, object]:
    async with AsyncExitStack() as stack:
        home = stack.enter_context(throwaway_home())
        # A tmux server each, so that ttyd's does not pay for vigilō's watching.
        ours, theirs = TmuxServer(home), TmuxServer(home, "ttyd.sock")
        stack.callback(ours.stop)
        stack.callback(theirs.stop)
        server = await stack.enter_async_context(Server(ours))
        clients = {"vigilo": await stack.enter_async_context(_vigilo(server, ours))}
        if binary := shutil.which("ttyd"):
            clients["ttyd"] = await stack.enter_async_context(_ttyd(binary, theirs, server.http))
        figures = await _compare(clients, home)
    if "ttyd" not in figures:
        return {**figures, "ttyd": None}
    mine, other = figures["vigilo"], figures["ttyd"]
    return {
        **figures,
        "echo_ratio": round(mine["echo_p50_ms"] / other["echo_p50_ms"], 2),
        "flood_ratio": round(mine["flood_mb_per_s"] / other["flood_mb_per_s"], 2),
    }
