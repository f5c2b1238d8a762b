"""The obvious design: libtmux captures each pane every 3 s, and the phone gets every snapshot each time."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

POLL_SECONDS = 3


@asynccontextmanager
async def poller(socket: str) -> AsyncIterator[asyncio.subprocess.Process]:
    """The poller in a process of its own. Each line that it prints is what a phone would fetch."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, __file__, socket, stdout=asyncio.subprocess.PIPE, limit=1 << 26
    )
    try:
        yield process
    finally:
        process.kill()
        await process.communicate()


def poll(socket: str) -> None:
    import libtmux

    server = libtmux.Server(socket_path=socket)
    while True:
        started = time.monotonic()
        snapshots = {
            pane.pane_id: "\n".join(pane.capture_pane(escape_sequences=True)) for pane in server.panes
        }
        print(json.dumps(snapshots, ensure_ascii=False), flush=True)
        time.sleep(max(0, started + POLL_SECONDS - time.monotonic()))


if __name__ == "__main__":
    poll(sys.argv[1])
