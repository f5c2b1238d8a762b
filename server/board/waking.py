"""A step that runs whenever it is woken or falls due, and otherwise costs nothing."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

# What is due is so by the wall clock, which can step, or run on while the machine sleeps.
LONGEST_WAIT = 30.0

log = logging.getLogger(__name__)


class Waker:
    def __init__(self) -> None:
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self, step: Callable[[], Awaitable[float | None]]) -> None:
        """`step` returns when it is next due, in epoch seconds."""
        while True:
            self._woken.clear()
            try:
                due = await step()
            except Exception:
                log.exception("A step of the board failed")
                due = time.time() + LONGEST_WAIT
            with suppress(TimeoutError):
                async with asyncio.timeout(None if due is None else min(due - time.time(), LONGEST_WAIT)):
                    await self._woken.wait()
