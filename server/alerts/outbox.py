"""What one subscription is owed: kept through quiet hours and failed deliveries, for as long as it is true."""

from collections.abc import Callable, Iterable

from vigilo.alerts.model import NEVER, Alert
from vigilo.alerts.pacing import BURST_SIZE

FIRST_RETRY_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 300.0


class Outbox:
    def __init__(self) -> None:
        self.waiting: list[Alert] = []
        self.retry_at = NEVER
        self._sending: list[Alert] = []
        self._backoff = FIRST_RETRY_SECONDS
        self._backlog = False

    def add(self, alerts: Iterable[Alert]) -> None:
        self.waiting = list({alert.key: alert for alert in (*self.waiting, *alerts)}.values())

    def take(self, now: float, wanted: Callable[[Alert], bool], *, quiet: bool) -> list[Alert]:
        """The alerts for the next push, if one is due. `sent` or `retry` must follow."""
        self.waiting = [alert for alert in self.waiting if wanted(alert) and not alert.over]
        if quiet or now < self.retry_at:
            self._backlog = bool(self.waiting)
            return []
        if self._sending:
            return []
        ready = [alert for alert in self.waiting if not alert.in_doubt]
        together = self._backlog or len(ready) >= BURST_SIZE or any(alert.late for alert in ready)
        self._sending = ready if together else ready[:1]
        self._backlog = False
        self.waiting = [alert for alert in self.waiting if alert not in self._sending]
        return self._sending

    def sent(self) -> None:
        """The push was accepted, or refused for good."""
        self._sending, self._backoff = [], FIRST_RETRY_SECONDS

    def retry(self, now: float, retry_after: float) -> None:
        newer, self.waiting, self._sending = self.waiting, self._sending, []
        self.add(newer)
        self.retry_at = now + max(retry_after, self._backoff)
        self._backoff = min(2 * self._backoff, LONGEST_RETRY_SECONDS)
