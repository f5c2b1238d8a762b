"""Keeping alerts back while the person is there, and while a burst lasts."""

from collections.abc import Iterable

from vigilo.alerts.model import Alert

AWAY_SECONDS = 30.0
LONGEST_HOLD_SECONDS = 180.0
# This many cards within BURST_SECONDS are a burst. It is over after a lull, and reported at the latest
# after LONGEST_BURST_SECONDS.
BURST_SIZE = 4
BURST_SECONDS = 2.0
LULL_SECONDS = 1.5
LONGEST_BURST_SECONDS = 10.0


class Pacing:
    def __init__(self) -> None:
        self.held: dict[Alert, float] = {}  # with when each was raised
        self.due: float | None = None
        self._released: dict[str, float] = {}

    def release(self, raised: Iterable[Alert], now: float, present_at: float, coming: int = 0) -> list[Alert]:
        """The alerts that go out now. `coming` counts those that are about to be raised."""
        self.held = {
            alert: at for alert, at in (self.held | dict.fromkeys(raised, now)).items() if not alert.over
        }
        self._released = {key: at for key, at in self._released.items() if now - at < BURST_SECONDS}
        self.due = None
        ready = {alert: at for alert, at in self.held.items() if not alert.in_doubt}
        if not ready:
            return []
        first, last = min(ready.values()), max(ready.values())
        due = min(present_at + AWAY_SECONDS, first + LONGEST_HOLD_SECONDS)
        if len({alert.key for alert in ready} | self._released.keys()) + coming >= BURST_SIZE:
            due = max(due, min(last + LULL_SECONDS, first + LONGEST_BURST_SECONDS))
        if now < due:
            self.due = due
            for alert in ready:
                alert.late = True
            return []
        for alert in ready:
            del self.held[alert]
            self._released[alert.key] = now
        return list(ready)
