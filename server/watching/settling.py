"""The state to show, from a pane's readings over time. One frame cannot tell a pause from the end of a turn."""

from vigilo.reading.model import Reading, State

# How long a screen must stand still before work counts as over, and before it counts as unreadable.
TURN_END_SECONDS = 1.5
UNSURE_SECONDS = 2.5
# Output with no spinner counts as work once it has kept coming for this long.
STREAMING_SECONDS = 1.5
# A program redraws for a moment after a resize, which is no progress.
REDRAW_SECONDS = 1.5


class Settling:
    def __init__(self, reading: Reading, now: float) -> None:
        self.state: State = reading.state
        self.since = now
        self.unsure = reading.unsure
        self.unseen = False
        self.resized_at = float("-inf")
        self._reading = reading
        self._worked = reading.state == "work"
        self._busy_at = self._moved_at = self._moving_since = float("-inf")
        self._unsure_since = float("-inf")

    @property
    def pending(self) -> bool:
        """Whether time alone may change what is shown."""
        return (self.state, self.unsure) != (self._reading.state, self._reading.unsure)

    def observe(self, reading: Reading, now: float, *, resized: bool = False) -> None:
        before, self._reading = self._reading, reading
        if resized:
            self.resized_at = now
        if before.state == "work":
            self._busy_at = now
        if reading.unsure and not before.unsure:
            self._unsure_since = now
        typing = reading.entry != before.entry
        if reading.progress != before.progress and not typing and now - self.resized_at > REDRAW_SECONDS:
            if now - self._moved_at > TURN_END_SECONDS:
                self._moving_since = now
            self._moved_at = now
        self.settle(now)

    def settle(self, now: float) -> None:
        reading = self._reading
        still_for = now - max(self._busy_at, self._moved_at)
        unsure = reading.unsure and (
            self.unsure or min(still_for, now - self._unsure_since) >= UNSURE_SECONDS
        )
        streaming = (
            reading.agent is not None
            and still_for < TURN_END_SECONDS
            and self._moved_at - self._moving_since >= STREAMING_SECONDS
        )
        state = reading.state
        if state == "wait":
            if streaming:
                state, unsure = "work", False
            elif reading.unsure and not unsure:
                state = "wait" if self.state == "wait" else "work"
            elif self.state == "work" and self._worked and still_for < TURN_END_SECONDS:
                state = "work"
        self.unsure = unsure
        if state != self.state:
            self.unseen = state == "wait" and self._worked
            self.state, self.since, self._worked = state, now, False
        if state == "work" and (streaming or reading.state == "work"):
            self._worked = True
