"""The guarded steps that every reply is made of."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from vigilo.reading.model import Reading
from vigilo.replying.model import Stale
from vigilo.tmux import guard
from vigilo.tmux.records import Frame
from vigilo.tmux.server import Tmux
from vigilo.watcher import Watcher
from vigilo.watching.pane import Pane

ECHO_SECONDS = 2.0
# A guard also fails when a harmless row moves. Nothing was typed then, so it is safe to look and try again.
GUARD_TRIES = 8

# These only move a highlight, so the question stays open.
MOVING_KEYS = ("Up", "Down", "Left", "Right")

Check = Callable[[], bool]


class Exchange:
    """One turn at a pane, whose lock the caller holds."""

    def __init__(self, watcher: Watcher, pane: Pane) -> None:
        self.pane = pane
        self.typed = False
        self.done_so_far = ""  # for the person, should the reply stop here
        self.note = ""  # for the person, should it go through
        self._watcher = watcher

    @property
    def reading(self) -> Reading:
        return self.pane.reading

    def unchanged(self) -> Check:
        """A check that the same occurrence of the same thing would still take the answer."""
        fingerprint = self.pane.fingerprint
        return lambda: self.pane.fingerprint == fingerprint

    async def look(self) -> None:
        if not await self._watcher.look(self.pane):
            raise Stale

    async def pause(self, seconds: float) -> None:
        if seconds > 0:
            await asyncio.sleep(seconds)
            await self.look()

    async def until(self, happened: Check, seconds: float = ECHO_SECONDS) -> bool:
        deadline = monotonic() + seconds
        interval = 0.01
        while not happened():
            if monotonic() > deadline:
                return False
            await self.pause(interval)
            interval = min(interval * 1.6, 0.15)
        return True

    async def expect(self, happened: Check, seconds: float = ECHO_SECONDS) -> None:
        if not await self.until(happened, seconds):
            raise Stale

    async def echo(self, happened: Check) -> bool:
        """Whether the last key had its effect. A pane that it ended has certainly reacted."""
        try:
            return await self.until(happened)
        except Stale:
            return True

    async def press(self, key: str, holds: Check) -> None:
        self.pane.arrow_at = monotonic() if key in MOVING_KEYS else float("-inf")
        await self._send(guard.send_key, key, holds)

    async def paste(self, text: str, holds: Check) -> None:
        await self._send(guard.send_text, text, holds)

    async def _send(
        self, send: Callable[[Tmux, Frame, str, str], Awaitable[bool]], payload: str, holds: Check
    ) -> None:
        for _ in range(GUARD_TRIES):
            frame, reading = self.pane.frame, self.reading
            if frame.facts.pane_dead or not holds():
                break
            rows = reading.guard_rows or (range(len(reading.lines)) if reading.unsure else ())
            typed_before, self.typed = self.typed, True  # if tmux falls silent now, we cannot know
            if await send(self.pane.tmux, frame, guard.condition(frame, reading.lines, rows), payload):
                return
            self.typed = typed_before
            await self.look()
        raise Stale
