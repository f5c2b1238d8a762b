"""One tmux server over time: which changes of its cards deserve an alert."""

from collections.abc import Iterator, Mapping, Sequence

from vigilo.alerts.episodes import Episode, Episodes
from vigilo.alerts.model import REASONS, Alert, Known, Sighting

UNREACHABLE_SECONDS = 45.0
# Turns that ended during an outage take a moment to settle, and belong in the same push as its questions.
RETURN_SECONDS = 3.0


class Transitions:
    def __init__(self, known: Mapping[str, Known] | None, box: str | None = None) -> None:
        """`known` is from the last run, and None for a server never seen. `box` names a remote one."""
        self._cards = {key: Episodes.restored(key, each) for key, each in (known or {}).items()}
        self._box = box
        self._met = known is not None
        self._started = False
        self._had_work = False
        self._lost_at: float | None = None
        self._settled_at = float("-inf")
        self._outage: Alert | None = None

    @property
    def started(self) -> bool:
        return self._started

    def observe(self, sightings: Sequence[Sighting], now: float, checked_at: float) -> list[Alert]:
        """Take every pane, and return the new alerts. No sighting is older than `checked_at`."""
        first, returned = not self._started, self._lost_at is not None
        if returned:
            self._settled_at = now + RETURN_SECONDS
        if self._outage:
            self._outage.ended = True
        self._lost_at = self._outage = None
        for gone in self._cards.keys() - {seen.id for seen in sightings}:
            self._cards.pop(gone).end()
        for seen in sightings:
            episodes = self._cards.get(seen.id) or self._cards.setdefault(seen.id, Episodes())
            if started := episodes.observe(seen, now, after_gap=first or returned):
                started.alert.late = first or now < self._settled_at
                # Of what is there at the start, only a question is surely new if the last run did not know it.
                if first and not (self._met and started.need == "ask"):
                    started.believe_at = None
        self._started = self._met = True
        self._had_work = any(seen.agent and seen.working for seen in sightings)
        believed = [episode for episode, due in self._doubted() if due <= checked_at]
        for episode in believed:
            episode.believe_at = None
        return [episode.alert for episode in believed]

    def lose(self, now: float) -> list[Alert]:
        """The server does not answer, so nothing is known of its cards."""
        if self._lost_at is None:
            self._lost_at = now
        for alert in self.alerts():
            alert.in_doubt = True
        if self._box is None or (due := self.outage_due) is None or now < due:
            return []
        self._outage = Alert(f"box:{self._box}", self._box, "unreachable", REASONS["unreachable"], "")
        return [self._outage]

    @property
    def outage_due(self) -> float | None:
        if self._box is None or self._lost_at is None or self._outage or not self._had_work:
            return None
        return self._lost_at + UNREACHABLE_SECONDS

    def checks_due(self) -> list[float]:
        """For each need that is not believed yet, when a fresh look would settle it."""
        return [due for _, due in self._doubted()] if self._lost_at is None else []

    def alerts(self) -> list[Alert]:
        return [episodes.current.alert for episodes in self._cards.values() if episodes.current]

    def known(self, held: set[Alert]) -> dict[str, Known] | None:
        """What a later run must not announce. That leaves out what is still `held` back."""
        if not self._met:
            return None
        return {
            key: Known(episode.need, episode.content if episode.need == "ask" else "")
            for key, episodes in self._cards.items()
            if (episode := episodes.current)
            and episode.believe_at is None
            and not (episode.alert.ended or episode.alert in held)
        }

    def _doubted(self) -> Iterator[tuple[Episode, float]]:
        for episodes in self._cards.values():
            if (episode := episodes.current) and episode.believe_at is not None:
                yield episode, max(episode.believe_at, self._settled_at)
