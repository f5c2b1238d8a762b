"""CPU, bytes and memory under the standard load, beside the reference poller."""

import asyncio
import gzip
import os

from benchmarks.load import cpu_percent, megabytes, open_sheet, standard_load
from benchmarks.reference import poller
from tests.harness.server import Server
from tests.harness.tmux import TmuxServer

# A minute holds exactly one of the sweeps that capture every pane.
SECONDS = float(os.environ.get("BENCHMARK_SECONDS", 60))
WARM_UP_SECONDS = 5
# The busy panes cost tmux more until their screens have filled.
FILLING_SECONDS = 80


async def reference_cost(tmux: TmuxServer, unwatched_tmux: float) -> dict[str, float]:
    fetched: list[bytes] = []

    async def fetch() -> None:
        async for line in process.stdout:
            fetched.append(line)

    async with poller(tmux.socket) as process:
        await process.stdout.readline()
        fetching = asyncio.create_task(fetch())
        cpu = sum(await cpu_percent(SECONDS, tmux, process.pid)) - unwatched_tmux
        fetching.cancel()
    return {
        "cpu_percent": round(cpu, 2),
        "bytes_per_minute": round(sum(map(len, fetched)) * 60 / SECONDS),
        "bytes_per_minute_if_gzipped": round(
            sum(len(gzip.compress(line)) for line in fetched) * 60 / SECONDS
        ),
    }


async def own_cost(tmux: TmuxServer, server: Server, unwatched_tmux: float) -> dict[str, float]:
    await asyncio.sleep(WARM_UP_SECONDS)
    in_tmux, own = await cpu_percent(SECONDS, tmux, server.process.pid)
    in_tmux -= unwatched_tmux
    return {"cpu_percent": round(in_tmux + own, 2), "of_which_in_tmux": round(in_tmux, 2)}


async def cost_of(panes: int) -> dict[str, dict[str, float]]:
    with standard_load(panes) as tmux:
        await asyncio.sleep(FILLING_SECONDS)
        unwatched_tmux, _ = await cpu_percent(SECONDS, tmux)
        reference = await reference_cost(tmux, unwatched_tmux)
        async with Server(tmux) as server:
            alone = await own_cost(tmux, server, unwatched_tmux)
            async with open_sheet(server) as phone:
                first_sheet = phone.received_bytes
                watched = await own_cost(tmux, server, unwatched_tmux)
                sent = round((phone.received_bytes - first_sheet) * 60 / (SECONDS + WARM_UP_SECONDS))
            watched |= {
                "first_sheet_bytes": first_sheet,
                "bytes_per_minute": sent,
                "mb": megabytes(server.process.pid),
            }
    for figures in (alone, watched):
        figures["times_less_cpu"] = round(reference["cpu_percent"] / figures["cpu_percent"], 1)
    watched["times_fewer_bytes"] = round(reference["bytes_per_minute"] / sent, 1)
    return {"reference": reference, "nobody_watching": alone, "sheet_open": watched}


async def still_bytes() -> int:
    with standard_load(busy=0) as tmux:
        async with Server(tmux) as server:
            await asyncio.sleep(WARM_UP_SECONDS)
            async with open_sheet(server) as phone:
                before = phone.received_bytes
                await asyncio.sleep(15)
                return (phone.received_bytes - before) * 4


async def measure() -> dict[str, object]:
    return {**await cost_of(50), "bytes_per_minute_when_nothing_changes": await still_bytes()}
