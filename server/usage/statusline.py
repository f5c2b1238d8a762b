"""What Claude Code gives its status line command, as readings. Each figure is recognised or not by itself."""

from typing import Any, NamedTuple

import msgspec

from vigilo.usage.model import FIVE_HOURS, WEEK, Amount, Count, Epoch, Percent, Reading, Window
from vigilo.usage.records import digest

_CONTEXT_PARTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Status(NamedTuple):
    """`figures` is the same for as long as the session has heard nothing new from its provider."""

    session: int
    figures: int
    readings: list[Reading]
    windows: list[Window]


def read_status(status: object, now: float) -> Status:
    def field(kind: Any, *path: str) -> Any:
        value = status
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError:
            return None

    # total_input_tokens has meant both the session's sum and the context's size, so it is left alone.
    parts = [field(Count, "context_window", "current_usage", name) for name in _CONTEXT_PARTS]
    percent = field(Percent, "context_window", "used_percentage")
    readings = [
        # Claude Code works the cost out from list prices; it is not what was billed.
        Reading("cost", field(Amount, "cost", "total_cost_usd"), "statusline", "estimated", now),
        Reading("context", None if percent is None else min(percent / 100, 1), "statusline", "reported", now),
        Reading("context_tokens", None if None in parts else sum(parts), "statusline", "reported", now),
    ]
    limits = {
        minutes: (
            field(Percent, "rate_limits", name, "used_percentage"),
            field(Epoch, "rate_limits", name, "resets_at"),
        )
        for name, minutes in (("five_hour", FIVE_HOURS), ("seven_day", WEEK))
        if field(object, "rate_limits", name) is not None
    }
    windows = [Window.of("claude", "statusline", now, minutes, *limit) for minutes, limit in limits.items()]
    if not windows and field(object, "rate_limits"):
        windows = [Window.of("claude", "statusline", now)]
    figures = digest([reading.value for reading in readings], limits, len(windows))
    return Status(digest(field(str, "session_id")), figures, readings, windows)
