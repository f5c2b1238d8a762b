"""Ten boxes of twenty panes, each behind its own sshd on loopback, with one busy agent on each."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import psutil

from benchmarks.load import SIZE, Phone, megabytes, milliseconds, open_sheet, private_tmux
from tests.harness.server import Server, write_config
from tests.harness.sshd import SshBox
from tests.harness.waiting import eventually

BOXES = 10
PANES = 20
SECONDS = 15
ROUNDS = 10


async def measure() -> dict:
    with private_tmux() as tmux, ExitStack() as stack:
        boxes = [stack.enter_context(SshBox(tmux.folder, f"box{number}")) for number in range(BOXES)]
        for box in boxes:
            for number in range(PANES - 2):
                box.tmux.session(f"shell-{number}", size=SIZE)
            box.tmux.agent("busy", "keep working", size=SIZE)
            box.tmux.agent(f"asker-{box.name}", size=SIZE)
        write_config("".join(box.toml for box in boxes))
        started = time.monotonic()
        async with Server(tmux) as server:
            async with open_sheet(server) as phone:
                await eventually(lambda: len(phone.cards) == BOXES * PANES, 60)
                figures: dict = {"seconds_to_all_cards": round(time.monotonic() - started, 1)}
                await asyncio.sleep(4)
                figures["sheet_open"] = await _cost(server, boxes)
                figures["reply_to_echo"] = await _replies(server, boxes[0])
                figures |= await _with_one_frozen(server, phone, boxes)
            await asyncio.sleep(4)
            figures["sheet_closed"] = await _cost(server, boxes)
            return figures | {"megabytes": megabytes(server.process.pid)}


async def _cost(server: Server, boxes: Sequence[SshBox]) -> dict:
    """The CPU of the watching side: vigilō, the ssh clients that it runs, and their shared connections."""
    processes = [psutil.Process(server.process.pid)]
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if f"ssh: {server.state}/" in " ".join(process.cmdline()):
                processes.append(process)

    def used() -> tuple[float, int]:
        return sum(sum(each.cpu_times()[:4]) for each in processes), sum(box.calls for box in boxes)

    before = used()
    await asyncio.sleep(SECONDS)
    cpu, calls = (now - then for now, then in zip(used(), before, strict=True))
    return {
        "cpu_percent": round(100 * cpu / SECONDS, 1),
        "calls_per_box_per_sweep": round(calls / len(boxes) / (SECONDS / 3), 2),
    }


async def _replies(server: Server, box: SshBox) -> dict:
    name, samples = f"asker-{box.name}", []
    for _ in range(ROUNDS):
        await server.reply(await server.card(name, state="wait"), text="run both scripts")
        for _ in range(2):
            card = await server.question(name)
            await asyncio.sleep(0.3)  # a reply to a dialog that has only just opened is held back
            started = time.monotonic()
            assert (await server.reply(card, option=1)).json["echo"] == "seen"
            samples.append(time.monotonic() - started)
    return milliseconds(samples)


async def _with_one_frozen(server: Server, phone: Phone, boxes: Sequence[SshBox]) -> dict:
    async def seconds_until(unreachable: int) -> float:
        started = time.monotonic()
        await eventually(
            lambda: sum(each["unreachable"] is not None for each in phone.cards.values()) == unreachable
        )
        return round(time.monotonic() - started, 1)

    boxes[-1].freeze()
    figures = {
        "seconds_to_mark_a_frozen_box": await seconds_until(PANES),
        "reply_to_echo_beside_it": await _replies(server, boxes[0]),
    }
    boxes[-1].resume()
    return figures | {"seconds_to_return": await seconds_until(0)}
