"""One card over time: whether what it needs now is news, or what it already needed."""

import math
from dataclasses import dataclass

from vigilo.alerts.model import NEVER, Alert, Known, Need, Sighting
from vigilo.watching.settling import TURN_END_SECONDS, UNSURE_SECONDS

# How long a need must stand before it is believed. The watcher has already let a turn's end settle.
STAND_SECONDS: dict[Need, float] = {"ask": 0.4, "wait": 0.0, "unsure": 0.0, "dead": 1.0}
# The same need, back this soon, was never away. This spans one missed frame at the slowest tick.
FLICKER_SECONDS = 1.4
RESIZE_SECONDS = 2.5
# An agent that is starting looks busy or unreadable for a moment, and then waits.
LAUNCH_SECONDS = 4.0
# A question that keeps changing by itself, as with a countdown, has to hold still before it counts again.
CHURN_SECONDS = 2.0
CHURN_LIMIT = 5
REPLY_RECHECK_SECONDS = 0.25


@dataclass
class Episode:
    """One unbroken stretch of a need."""

    alert: Alert
    need: Need
    content: str
    occurrence: object  # None when it comes from an earlier run
    began: float = NEVER
    believe_at: float | None = None  # None once believed
    lapsed_at: float | None = None
    hidden_by_resize: bool = False
    churn: int = 0
    answered_at: float = NEVER  # of the last reply before it was believed

    def is_answered(self, seen: Sighting) -> bool:
        return seen.replying or seen.answered_at > self.answered_at


class Episodes:
    def __init__(self) -> None:
        self.current: Episode | None = None
        self._lapsed: dict[Need, Episode] = {}
        self._last: Sighting | None = None
        self._launched_at = NEVER

    @classmethod
    def restored(cls, card_id: str, known: Known) -> "Episodes":
        episodes = cls()
        alert = Alert.of_card(card_id, "", known.need)
        alert.in_doubt = True
        episodes.current = Episode(alert, known.need, known.content, None)
        return episodes

    def observe(self, seen: Sighting, now: float, *, after_gap: bool) -> Episode | None:
        """Take a sighting, and return the episode that it starts if that is news."""
        if seen.spinning and seen.agent:
            self._launched_at = NEVER
        elif seen.agent and not (self._last and self._last.agent) and not after_gap:
            self._launched_at = now
        self._last = seen
        # A resize that happened out of sight says nothing about when the screen changed.
        resized = not after_gap and now - seen.resized_at < RESIZE_SECONDS
        before = self.current
        if before and not _goes_on(before, seen):
            self._lapse(before, now, resized)
        self._forget_lapsed(seen, now)
        started = None
        if seen.need and self.current is None:
            self.current = self._resumed(seen, now, resized)
            if self.current is None:
                self.current = started = self._start(seen, seen.need, before, now)
        if current := self.current:
            current.content, current.occurrence = seen.content, seen.occurrence
            current.alert.name, current.alert.in_doubt = seen.name, False
            if current.need == "wait" and not seen.unseen:
                current.alert.ended, current.believe_at = True, None
            # A reply is noted when it has finished, by which time the next question may be there.
            if started or current.believe_at is not None:
                current.answered_at = seen.answered_at
            if seen.replying and current.believe_at is not None:
                current.believe_at = max(current.believe_at, now + REPLY_RECHECK_SECONDS)
        return started if started and started.believe_at is not None else None

    def end(self) -> None:
        for episode in filter(None, (self.current, *self._lapsed.values())):
            episode.alert.ended = True

    def _lapse(self, episode: Episode, now: float, resized: bool) -> None:
        self.current = None
        if episode.believe_at is not None or episode.occurrence is None:
            episode.alert.ended = True
            return
        if older := self._lapsed.get(episode.need):
            older.alert.ended = True
        episode.lapsed_at, episode.hidden_by_resize, episode.alert.in_doubt = now, resized, True
        self._lapsed[episode.need] = episode

    def _forget_lapsed(self, seen: Sighting, now: float) -> None:
        for need, episode in list(self._lapsed.items()):
            hidden = episode.hidden_by_resize and not seen.spinning
            if episode.is_answered(seen) or not (hidden or _just_lapsed(episode, now)):
                self._lapsed.pop(need).alert.ended = True

    def _resumed(self, seen: Sighting, now: float, resized: bool) -> Episode | None:
        episode = self._lapsed.get(seen.need) if seen.need else None
        if episode is None:
            return None
        # With no time out of sight, the same content in a new occurrence is the same thing asked again.
        flickered = episode.content == seen.content and episode.lapsed_at != now
        if flickered or (resized and episode.hidden_by_resize):
            return self._lapsed.pop(episode.need)
        return None

    def _start(self, seen: Sighting, need: Need, before: Episode | None, now: float) -> Episode:
        alert = Alert.of_card(seen.id, seen.name, need)
        episode = Episode(alert, need, seen.content, seen.occurrence, now, now + STAND_SECONDS[need])
        launching = now - self._launched_at < LAUNCH_SECONDS
        if need == "ask" and before and before.need == "ask" and not before.is_answered(seen):
            episode.churn = before.churn + 1 if now - before.began < CHURN_SECONDS else 0
            if before.believe_at is not None and before.churn < CHURN_LIMIT:
                # Still being drawn. Starting the wait afresh could put it off for ever.
                episode.believe_at, episode.churn = before.believe_at, min(episode.churn, before.churn)
            elif episode.churn >= CHURN_LIMIT:
                episode.believe_at = now + CHURN_SECONDS
        elif need == "unsure" and now - seen.resized_at < RESIZE_SECONDS + UNSURE_SECONDS:
            episode.believe_at = None
        elif need == "unsure" and launching:
            episode.believe_at = now + LAUNCH_SECONDS
        elif need == "wait" and (launching or _was_announced_as_unsure(before, seen)):
            episode.believe_at = None
        return episode


def _goes_on(episode: Episode, seen: Sighting) -> bool:
    return (
        episode.need == seen.need
        and episode.occurrence in (None, seen.occurrence)
        and (seen.need != "ask" or episode.content == seen.content)
    )


def _just_lapsed(episode: Episode, now: float) -> bool:
    # One frame of work keeps a card in `work` until the turn has settled again, which shows at a whole tick.
    settling = {"wait": TURN_END_SECONDS, "unsure": UNSURE_SECONDS}.get(episode.need, 0)
    return episode.lapsed_at is not None and now - episode.lapsed_at < FLICKER_SECONDS + math.ceil(settling)


def _was_announced_as_unsure(before: Episode | None, seen: Sighting) -> bool:
    return (
        before is not None
        and (before.need, before.occurrence) == ("unsure", seen.occurrence)
        and before.believe_at is None
    )
