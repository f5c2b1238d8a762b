"""CPU, bytes and memory under the standard load, beside the reference poller."""

import asyncio
import gzip
import os

from benchmarks.cpu import own_percent, tmux_percent, whole_tmux_percent
from benchmarks.load import megabytes, open_sheet, standard_load
from benchmarks.reference import poller
from tests.harness.server import Server
from tests.harness.tmux import TmuxServer

# A minute holds exactly one of the sweeps that capture every pane.
SECONDS = float(os.environ.get("BENCHMARK_SECONDS", 60))
WARM_UP_SECONDS = 5
# The busy panes cost tmux more until their screens have filled.
FILLING_SECONDS = 80


async def cpu_percent(
    tmux: TmuxServer, pid: int, earlier_baseline: float | None = None
) -> tuple[float, float, float]:
    """That of `pid`, what it adds to tmux, and what tmux uses by itself."""
    own, in_tmux = await asyncio.gather(
        own_percent(SECONDS, pid), tmux_percent(SECONDS, pid, tmux, earlier_baseline)
    )
    return own, *in_tmux


async def reference_cost(tmux: TmuxServer) -> dict[str, float]:
    fetched: list[bytes] = []

    async def fetch() -> None:
        async for line in process.stdout:
            fetched.append(line)

    # With hundreds of panes, one round of the poller runs into the next.
    baseline = await whole_tmux_percent(SECONDS / 4, tmux)
    async with poller(tmux.socket) as process:
        await process.stdout.readline()
        fetching = asyncio.create_task(fetch())
        own, in_tmux, _ = await cpu_percent(tmux, process.pid, baseline)
        fetching.cancel()
    return {
        "cpu_percent": round(own + in_tmux, 2),
        "of_which_in_tmux": round(in_tmux, 2),
        "bytes_per_minute": round(sum(map(len, fetched)) * 60 / SECONDS),
        "bytes_per_minute_if_gzipped": round(
            sum(len(gzip.compress(line)) for line in fetched) * 60 / SECONDS
        ),
    }


async def own_cost(tmux: TmuxServer, server: Server, panes: int) -> dict[str, float]:
    await asyncio.sleep(WARM_UP_SECONDS)
    own, in_tmux, baseline = await cpu_percent(tmux, server.process.pid)
    # Our waiting client hides in the baseline, as one more descriptor for tmux to poll. It counts as a pane.
    in_tmux += baseline / panes
    return {
        "cpu_percent": round(in_tmux + own, 3),
        "of_which_in_tmux": round(in_tmux, 3),
        "tmux_by_itself": round(baseline, 2),
    }


async def cost_of(panes: int) -> dict[str, dict[str, float]]:
    with standard_load(panes) as tmux:
        await asyncio.sleep(FILLING_SECONDS)
        reference = await reference_cost(tmux)
        async with Server(tmux) as server:
            alone = await own_cost(tmux, server, panes)
            async with open_sheet(server) as phone:
                first_sheet = phone.received_bytes
                watched = await own_cost(tmux, server, panes)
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
