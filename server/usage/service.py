"""Usage from all its sources, published to the sheet, with one push when a window is nearly used up."""

import asyncio
import time
from contextlib import ExitStack, suppress
from functools import partial

from msgspec.structs import replace

from vigilo.alerts.service import Alerts
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.usage import quota
from vigilo.usage.importer import Importer
from vigilo.usage.model import Report, Window, to_the_minute
from vigilo.usage.sessions import Seat, Sessions
from vigilo.usage.statusline import read_status

# Readings go stale with no event to say so.
AGEING_SECONDS = 30
PUBLISH_GAP_SECONDS = 0.25
WINDOW_NAMES = {"five_hour": "5-hour", "weekly": "weekly"}


class Usage:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._changed = asyncio.Event()
        self._sessions = Sessions(hub.watcher)
        self._heard_windows = hub.store.section("usage_windows", tuple[Window, ...], ())
        self._warned = hub.store.section("usage_warned", dict[str, float], {})
        self.logs = Importer(hub.store, self._changed.set)

    def windows(self) -> list[Window]:
        """The latest reading of each quota window. Look at `stale`, and for a `utilisation` of None."""
        now = time.time()
        windows = (each.as_of(now) for each in (*self._heard_windows.value, *self.logs.windows))
        return sorted(windows, key=lambda each: (each.provider, each.minutes or 0))

    def report(self, *, screens: bool = True) -> Report:
        now = time.time()
        sessions = self._sessions.from_status_lines(now) + (
            self._sessions.from_screens(now) if screens else []
        )
        return Report(
            self.windows(), sessions, self.logs.totals(now), self.logs.folders(), self.logs.progress
        )

    async def hear_status_line(self, content: object, seat: Seat | None) -> None:
        now = time.time()
        status = read_status(content, now)
        if not self._sessions.hear(status, seat, now):
            return
        news = [replace(each, observed_at=to_the_minute(now)) for each in status.windows]
        try:
            await self._heard_windows.update(lambda held: quota.merged(held, news, now), even_unsaved=True)
        finally:
            self._changed.set()

    async def run(self) -> None:
        published = Report()
        while True:
            self._changed.clear()
            # Cards carry the figures on their screens already.
            report = self.report(screens=False)
            if report != published:
                self._hub.publish("usage", published := report)
            for window in report.windows:
                if quota.needs_warning(window, self._warned.value):
                    await self._warn(window)
            with ExitStack() as stack, suppress(TimeoutError):
                if report.sessions:
                    stack.enter_context(self._hub.watcher.listening(self._cards_changed))
                async with asyncio.timeout(None if report == Report() else AGEING_SECONDS):
                    await self._changed.wait()
                await asyncio.sleep(PUBLISH_GAP_SECONDS)

    def _cards_changed(self, urgent: bool) -> None:
        if urgent:
            self._changed.set()

    async def _warn(self, window: Window) -> None:
        # Noted first, so that a crash cannot repeat it. The store itself reports a disk that refuses.
        with suppress(VigiloError):
            end = quota.window_end(window)
            await self._warned.update(lambda warned: {**warned, window.key: end}, even_unsaved=True)
        name = (
            f"{window.provider.title()} {WINDOW_NAMES.get(window.window, f'{window.minutes}-minute')} limit"
        )
        self._hub.get(Alerts).announce(
            name, f"has passed {quota.WARNING_LEVEL:.0%}", "#usage", partial(self._is_high, window.key)
        )

    def _is_high(self, key: str) -> bool:
        return any(each.key == key and quota.needs_warning(each, {}) for each in self.windows())
