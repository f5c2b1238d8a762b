"""The status line hook's time, and an import of logs beside a watched pane."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from time import perf_counter, time

import psutil

from benchmarks.load import private_tmux
from tests.harness.server import Server, run_cli
from tests.harness.tmux import TmuxServer
from tests.usage.samples import claude_line, codex_line, status, usage

MEGABYTE = 10**6
FILE_BYTES = 5 * MEGABYTE
HOOK_RUNS = 30


def write_logs(folder: Path, megabytes: int) -> int:
    """Three parts Claude Code to one of Codex, with 4 kB of tool output per response. Returns their tokens."""
    folder.mkdir()
    output = json.dumps({"type": "user", "message": {"content": "a line of tool output\n" * 175}}) + "\n"
    tokens = 0
    for number in range(megabytes * MEGABYTE // FILE_BYTES):
        claude = claude_line("@ID@", 10)
        codex = codex_line(987_654_321, 10, at=time() - number)
        with (folder / f"{number}.jsonl").open("w") as file:
            size = count = 0
            while size < FILE_BYTES:
                count += 1
                if number % 4:
                    size += file.write(2 * claude.replace("@ID@", f"{number}-{count}") + output)
                else:
                    size += file.write(codex.replace("987654321", str(10 * count)) + output)
        tokens += 10 * count
    return tokens


def summary(seconds: list[float]) -> dict[str, float]:
    picks = {"min": min, "median": statistics.median, "max": max}
    return {name: round(pick(seconds) * 1000, 1) for name, pick in picks.items()}


def time_hook(*wrapped: str, with_child: bool = False) -> dict[str, float]:
    """Until its output closes; `with_child`, until the process that reports to the server has ended too."""
    command = [str(Path(sys.executable).with_name("vigilo")), "usage", "statusline", *wrapped]
    # An installed program has its bytecode, which the first run writes.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    seconds = []
    for number in range(HOOK_RUNS + 1):
        content = json.dumps(status(cost=number)).encode()
        reading, writing = os.pipe()
        started = perf_counter()
        subprocess.run(
            command, input=content, capture_output=True, check=True, env=environment, pass_fds=[writing]
        )
        alone = perf_counter() - started
        os.close(writing)
        os.read(reading, 1)
        seconds.append(perf_counter() - started if with_child else alone)
        os.close(reading)
    return summary(seconds[1:])


async def follow(server: Server, tmux: TmuxServer, pane: str, until: asyncio.Future) -> dict:
    """How long a request takes, and how long a change of a pane takes to reach an open sheet."""
    requests, changes, memory = [], [], []
    process = psutil.Process(server.process.pid)
    async with server.socket() as socket:
        while not until.done():
            mark = f"mark-{perf_counter()}"
            await asyncio.to_thread(tmux.type, pane, mark)
            started = perf_counter()
            while mark not in await socket.receive_str():
                pass
            changes.append(perf_counter() - started)
            started = perf_counter()
            await server.cards()
            requests.append(perf_counter() - started)
            memory.append(process.memory_info().rss)
    return {
        "request_ms": summary(requests),
        "pane_change_ms": summary(changes),
        "peak_rss_mb": round(max(memory) / MEGABYTE, 1),
    }


async def measure_in(home: Path, tmux: TmuxServer, megabytes: int) -> dict:
    tokens = write_logs(home / "logs", megabytes)
    pane = tmux.session("watched", "cat")
    hook = {"server_down": time_hook()}
    async with Server(tmux) as server:
        hook |= {
            "alone": time_hook(),
            "wrapping_cat": time_hook("cat"),
            "with_child": time_hook(with_child=True),
        }
        await server.card("watched")
        before = await follow(server, tmux, pane, asyncio.ensure_future(asyncio.sleep(5)))

        async def allow() -> float:
            started = perf_counter()
            assert (await run_cli("usage", "allow", home / "logs")).status == 0
            return round(perf_counter() - started, 2)

        during = await follow(server, tmux, pane, importing := asyncio.ensure_future(allow()))
        counted = sum(each["tokens"] for each in (await usage(server))["totals"] if each["period"] == "all")
        assert counted == tokens, (counted, tokens)
        return {
            "statusline_ms": hook,
            "logs_mb": megabytes,
            "import_seconds": importing.result(),
            "allow_again_seconds": await allow(),
            "ledger_mb": round((server.state / "usage.db").stat().st_size / MEGABYTE, 1),
            "before_import": before,
            "during_import": during,
        }


async def measure(megabytes: int = 1000) -> dict:
    with private_tmux() as tmux:
        return await measure_in(tmux.folder, tmux, megabytes)
