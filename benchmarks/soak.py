"""The standard load with constant comings and goings: memory, descriptors and children must stay flat."""

import asyncio
import os
import time

import psutil

from benchmarks.load import megabytes, open_sheet, standard_load, tmux_pid
from tests.harness.push import PushService
from tests.harness.server import Server

MINUTES = float(os.environ.get("SOAK_MINUTES", 20))
SAMPLES = 10


async def measure() -> dict[str, object]:
    samples: list[dict[str, float]] = []
    with standard_load() as tmux:
        async with Server(tmux) as server, PushService() as pushes:
            phone = await pushes.subscribe(server)
            process, started, rounds = psutil.Process(server.process.pid), time.monotonic(), 0
            while len(samples) < SAMPLES:
                rounds += 1
                name = f"visitor-{rounds}"
                agent = tmux.agent(name, f"run: job{rounds}")
                async with open_sheet(server) as sheet:
                    card = await sheet.card(name, "job")
                    await asyncio.sleep(1)
                    assert (await server.reply(card, option=3, text="not now")).status == 200
                    async with server.socket(
                        f"/api/sessions/{card['id']}/terminal", cols=80, rows=24
                    ) as terminal:
                        await terminal.receive()
                await server.card(name, state="wait")
                tmux("kill-pane", "-t", agent.pane)
                await asyncio.sleep(3)
                if (minutes := (time.monotonic() - started) / 60) >= MINUTES * (len(samples) + 1) / SAMPLES:
                    samples.append(
                        {
                            "minute": round(minutes, 1),
                            "mb": megabytes(process.pid),
                            "tmux_mb": megabytes(tmux_pid(tmux)),
                            "descriptors": process.num_fds(),
                            "children": len(process.children()),
                        }
                    )
    return {
        "rounds": rounds,
        "pushes": len(phone.pushes),
        **{key: [s[key] for s in samples] for key in samples[0]},
    }
