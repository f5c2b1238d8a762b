"""What a watcher costs in CPU: itself, and inside the tmux server.

The busy panes alone cost tmux several times what watching adds, and that drifts by more than all of it from
one minute to the next, even between twin servers. So the baseline comes from the same minute. It is cut into
short slots, and those in and around which the watcher did not run show what tmux uses by itself.
"""

import asyncio
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.load import tmux_pid
from tests.harness.tmux import TmuxServer

SLOT_SECONDS = 0.01
# tmux works before its output wakes the watcher, and after the watcher has handed it a script.
MARGIN_SLOTS = 3


class Reading(NamedTuple):
    at: float
    tmux: float
    watcher: float


def _running_seconds(pid: int) -> float:
    """Linux counts these in nanoseconds, where the usual CPU times are cut off at 10 ms."""
    return int(Path(f"/proc/{pid}/schedstat").read_bytes().split()[0]) / 1e9


def _family_seconds(pid: int) -> float:
    process = psutil.Process(pid)
    while True:
        # A child that has just ended has passed its time to its parent.
        with suppress(FileNotFoundError, ProcessLookupError):
            children = process.children()
            seconds = sum(process.cpu_times()[:4]) + sum(_running_seconds(child.pid) for child in children)
            if process.children() == children:
                return seconds


async def own_percent(seconds: float, pid: int) -> float:
    """The share of one core that `pid` uses with its children."""
    before, started = _family_seconds(pid), time.monotonic()
    await asyncio.sleep(seconds)
    return 100 * (_family_seconds(pid) - before) / (time.monotonic() - started)


async def whole_tmux_percent(seconds: float, tmux: TmuxServer) -> float:
    server = tmux_pid(tmux)
    before, started = _running_seconds(server), time.monotonic()
    await asyncio.sleep(seconds)
    return 100 * (_running_seconds(server) - before) / (time.monotonic() - started)


async def tmux_percent(
    seconds: float, pid: int, tmux: TmuxServer, earlier_baseline: float | None = None
) -> tuple[float, float]:
    """The shares of one core that the tmux server uses because of `pid`, and by itself.

    `earlier_baseline` serves for a watcher that hardly rests.
    """
    server = tmux_pid(tmux)
    readings: list[Reading] = []
    until = time.monotonic() + seconds
    while (now := time.monotonic()) < until:
        readings.append(Reading(now, _running_seconds(server), _running_seconds(pid)))
        await asyncio.sleep(SLOT_SECONDS)
    slots = [
        Reading(*(now - then for now, then in zip(end, start, strict=True)))
        for start, end in pairwise(readings)
    ]
    calm = [
        slot
        for index, slot in enumerate(slots)
        if not any(near.watcher for near in slots[max(0, index - MARGIN_SLOTS) : index + MARGIN_SLOTS + 1])
    ]
    baseline = _tmux_share(calm) if len(calm) > len(slots) / 10 else earlier_baseline
    assert baseline is not None, "the watcher hardly rests, so there is no baseline"
    return _tmux_share(slots) - baseline, baseline


def _tmux_share(slots: list[Reading]) -> float:
    return 100 * sum(slot.tmux for slot in slots) / sum(slot.at for slot in slots)
