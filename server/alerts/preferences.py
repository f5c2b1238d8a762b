"""When a device wants no pushes, and which cards are muted. Times here are on the wall clock."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

LONGEST_MINUTES = 366 * 24 * 60

Minutes = Annotated[float, Meta(ge=0, le=LONGEST_MINUTES)]
TimeOfDay = Annotated[str, Meta(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", max_length=5)]
TimeZone = Annotated[str, Meta(max_length=64)]
# By card id: when the mute ends, or None for a mute that lasts until it is lifted.
Mutes = dict[str, float | None]


class QuietHours(Struct, frozen=True):
    start: TimeOfDay
    end: TimeOfDay

    def cover(self, time_of_day: str) -> bool:
        if self.start <= self.end:
            return self.start <= time_of_day < self.end
        return time_of_day >= self.start or time_of_day < self.end


class Preferences(Struct, frozen=True):
    questions_only: bool = False
    quiet_hours: QuietHours | None = None
    time_zone: TimeZone = "UTC"
    snoozed_until: float | None = None

    def is_quiet(self, wall: float) -> bool:
        if self.snoozed_until is not None and wall < self.snoozed_until:
            return True
        return self.quiet_hours is not None and self.quiet_hours.cover(
            datetime.fromtimestamp(wall, find_zone(self.time_zone)).strftime("%H:%M")
        )

    def next_change(self, wall: float) -> float:
        """Seconds until `is_quiet` is worth asking again. Asking each minute also follows a clock that steps."""
        snooze_left = (self.snoozed_until or 0) - wall
        return min(60 - wall % 60, snooze_left if snooze_left > 0 else 60)


def find_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def in_force(mutes: Mutes, wall: float) -> Mutes:
    return {card_id: until for card_id, until in mutes.items() if until is None or wall < until}
