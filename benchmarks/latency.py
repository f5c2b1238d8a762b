"""From a question being drawn to its card, and from a reply request to the key in the pane."""

import asyncio
import json
import random
import time
from collections.abc import Awaitable, Callable

from benchmarks.load import SIZE, milliseconds, open_sheet, standard_load
from benchmarks.reference import poller
from tests.harness.server import Server
from tests.harness.tmux import ScriptedAgent, TmuxServer

ASKERS = 4
# Longer than the time for which a pane counts as active.
QUIET_SECONDS = 3

Shown = Callable[[str, ScriptedAgent, str], Awaitable[object]]


def askers(tmux: TmuxServer, prefix: str, questions: int) -> dict[str, ScriptedAgent]:
    prompt = "run: " + " then ".join(f"job{number}." for number in range(questions + 2))
    return {
        f"{prefix}-{index}": tmux.agent(f"{prefix}-{index}", prompt, size=SIZE) for index in range(ASKERS)
    }


async def in_quiet_panes(tmux: TmuxServer, prefix: str, questions: int, shown: Shown) -> dict[str, float]:
    """Each answer given at the desk draws the next question, in a pane that had stood still."""
    samples, moments = [], random.Random(1)

    async def ask(name: str, agent: ScriptedAgent) -> None:
        await shown(name, agent, "job0.")
        for number in range(1, questions + 1):
            await asyncio.sleep(QUIET_SECONDS + moments.uniform(0, 3))
            await asyncio.to_thread(tmux, "send-keys", "-t", agent.pane, "1")
            await shown(name, agent, f"job{number}.")
            samples.append(time.time() - agent.events("ask")[-1]["time"])
        tmux("send-keys", "-t", agent.pane, "3")

    await asyncio.gather(*(ask(*each) for each in askers(tmux, prefix, questions).items()))
    return milliseconds(samples)


async def reference_latency(tmux: TmuxServer, questions: int) -> dict[str, float]:
    snapshots: dict[str, str] = {}

    async def fetch() -> None:
        async for line in process.stdout:
            snapshots.update(json.loads(line))

    async def shown(_: str, agent: ScriptedAgent, subject: str) -> None:
        while f"Bash({subject})" not in snapshots.get(agent.pane, ""):
            await asyncio.sleep(0.005)

    async with poller(tmux.socket) as process:
        fetching = asyncio.create_task(fetch())
        figures = await in_quiet_panes(tmux, "polled", questions, shown)
        fetching.cancel()
    return figures


async def measure() -> dict[str, object]:
    after_work, to_pane, moments = [], [], random.Random(2)
    with standard_load() as tmux:
        reference = await reference_latency(tmux, 6)
        async with Server(tmux) as server, open_sheet(server) as phone:
            quiet = await in_quiet_panes(
                tmux, "quiet", 12, lambda name, _, subject: phone.card(name, subject)
            )
            agent = tmux.agent("worker", size=SIZE)
            for _ in range(30):
                await server.reply(await server.card("worker", accepts_text=True), text="run the tests")
                card = await phone.card("worker", "npm test")
                after_work.append(time.time() - agent.events("ask")[-1]["time"])
                await asyncio.sleep(moments.uniform(0.5, 0.8))  # the app ignores taps for half a second
                asked = time.time()
                await server.reply(card, option=3)
                to_pane.append(agent.events("input")[-1]["time"] - asked)
    return {
        "question_to_card": {
            "reference": reference,
            "quiet_pane": quiet,
            "busy_pane": milliseconds(after_work),
        },
        "reply_to_key": milliseconds(to_pane),
    }
