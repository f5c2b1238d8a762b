"""From a question being drawn to its push reaching the push service, with nobody watching."""

import asyncio
import random

from benchmarks.latency import QUIET_SECONDS, askers
from benchmarks.load import megabytes, milliseconds, standard_load
from tests.harness.push import PushService
from tests.harness.server import Server

ROUNDS = 10


async def measure() -> dict[str, object]:
    samples, moments = [], random.Random(3)
    with standard_load() as tmux:
        agents = askers(tmux, "quiet", ROUNDS)
        for name in agents:
            await tmux.shows(name, "proceed")
        async with PushService() as service, Server(tmux) as server:
            await asyncio.sleep(QUIET_SECONDS)
            unsubscribed = megabytes(server.process.pid)
            phone = await service.subscribe(server)
            # The panes take turns, so that each has stood still and no burst is held for a summary.
            for name, agent in list(agents.items()) * ROUNDS:
                await asyncio.sleep(moments.uniform(0.2, 1.7))
                await asyncio.to_thread(tmux, "send-keys", "-t", agent.pane, "1")
                push = await phone.next()
                assert push.title == name, f"a push that nothing asked for: {push.json}"
                samples.append(push.at - agent.events("ask")[-1]["time"])
            return {
                "question_to_push": milliseconds(samples),
                "megabytes": {"no_subscription": unsubscribed, "subscribed": megabytes(server.process.pid)},
            }
