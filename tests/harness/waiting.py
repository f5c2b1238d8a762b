import asyncio
import inspect
import time


async def eventually(probe, seconds=20, interval=0.03):
    """The first truthy result of `probe`, which may be async."""
    deadline = time.monotonic() + seconds
    while True:
        result = probe()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        await asyncio.sleep(interval)
