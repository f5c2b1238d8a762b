"""The stored mutes, and each device's preferences."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from vigilo.alerts.model import Alert
from vigilo.alerts.preferences import Mutes, Preferences, in_force
from vigilo.hub import Hub

# Timers run on the monotonic clock, which neither steps nor counts sleep.
RECHECK_SECONDS = 60.0


class Choices:
    def __init__(self, hub: Hub, on_change: Callable[[], None]) -> None:
        self._hub = hub
        self._on_change = on_change
        self._stored_mutes = hub.store.section("mutes", Mutes, {})
        self._preferences = hub.store.section("push_preferences", dict[str, Preferences], {})
        self._mutes = in_force(self._stored_mutes.value, time.time())
        hub.publish("mutes", self._mutes)

    def preferences(self, device: str) -> Preferences:
        return self._preferences.value.get(device, Preferences())

    def wants(self, device: str, alert: Alert) -> bool:
        # A screen that cannot be read may well be a question.
        asks = alert.kind in ("ask", "unsure")
        return alert.key not in self._mutes and (asks or not self.preferences(device).questions_only)

    def expire_mutes(self, wall: float) -> float | None:
        """Lift the mutes that have run out, and return the seconds until that is next worth doing."""
        if (mutes := in_force(self._stored_mutes.value, wall)) != self._mutes:
            self._mutes = mutes
            self._hub.publish("mutes", mutes)
        left = [min(until - wall, RECHECK_SECONDS) for until in mutes.values() if until is not None]
        return min(left, default=None)

    async def mute(self, card_id: str, until: float | None) -> None:
        """A time that has passed unmutes."""
        watcher = self._hub.watcher
        sure = all(each.status.status in ("ok", "no_server") for each in watcher.followers.values())

        def changed(mutes: Mutes) -> Mutes:
            kept = {key: end for key, end in mutes.items() if not sure or watcher.find(key)}
            return in_force({**kept, card_id: until}, time.time())

        await self._stored_mutes.update(changed)
        self.expire_mutes(time.time())
        self._on_change()

    async def change(self, device: str, **fields: object) -> Preferences:
        await self._preferences.update(
            lambda stored: {**stored, device: replace(self.preferences(device), **fields)}
        )
        self._on_change()
        return self.preferences(device)

    async def forget(self, device: str) -> None:
        await self._preferences.update(
            lambda stored: {key: each for key, each in stored.items() if key != device}, even_unsaved=True
        )
