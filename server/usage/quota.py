"""Which reading of a quota window to believe, and when it calls for a push. Pure functions."""

from collections.abc import Mapping, Sequence

from vigilo.usage.model import SLACK_MINUTES, Window

WARNING_LEVEL = 0.9


def merged(held: Sequence[Window], news: Sequence[Window], now: float) -> tuple[Window, ...]:
    """`held`, brought up to date by one session's `news`."""
    windows = {each.key: each for each in held if each.minutes or not news}
    for new in news:
        if new.key not in windows or not _lags(new, windows[new.key].as_of(now)):
            windows[new.key] = new
    return tuple(windows.values())


def _lags(new: Window, held: Window) -> bool:
    """A session that has been idle repeats what it last heard, which a busier one has overtaken."""
    if new.resets_at is None or held.resets_at is None or new.utilisation is None or held.utilisation is None:
        return False
    if abs(new.resets_at - held.resets_at) > SLACK_MINUTES * 60:
        return new.resets_at < held.resets_at and (not held.stale or new.resets_at <= new.observed_at)
    return not held.stale and new.utilisation < held.utilisation


def window_end(window: Window) -> float:
    """Without a reset time, the latest that it can be."""
    return window.resets_at or window.observed_at + (window.minutes or 0) * 60


def needs_warning(window: Window, warned: Mapping[str, float]) -> bool:
    """`warned` holds, by key, the end of the last window that a push was sent for."""
    if window.stale or not window.minutes or (window.utilisation or 0) < WARNING_LEVEL:
        return False
    if (end := warned.get(window.key)) is None:
        return True
    if window.resets_at is None:
        return window.observed_at > end
    # Reset times drift, whereas the next window ends a whole length later.
    return window.resets_at > end + window.minutes * 60 / 2
