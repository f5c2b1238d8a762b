"""The figures that a pane's screen shows, as numbers."""

import re
from collections.abc import Callable, Mapping

from vigilo.usage.model import Basis, Metric, Reading

_NUMBER = r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,12}(?:\.\d{1,9})?)"
_SCALES = {"": 1, "k": 10**3, "m": 10**6}

Figure = tuple[float | None, Basis]


def _tokens(text: str) -> Figure:
    if not (found := re.fullmatch(rf"{_NUMBER} ?([km]?)(?: tokens)?", text)):
        return None, "reported"
    return round(_number(found[1]) * _SCALES[found[2]]), "estimated" if found[2] else "reported"


def _context(text: str) -> Figure:
    found = re.search(r"(?<![\d.,-])(\d{1,3}(?:\.\d+)?)%", text)
    if not found or (percent := float(found[1])) > 100:
        return None, "reported"
    consumed = 100 - percent if re.search("left|remaining|free|until", text) else percent
    # What is left until a compaction is a share of less than the whole context.
    return consumed / 100, "estimated" if "until" in text else "reported"


def _cost(text: str) -> Figure:
    found = re.fullmatch(rf"\${_NUMBER}", text)
    return _number(found[1]) if found else None, "estimated"


def _number(text: str) -> float:
    return float(text.replace(",", ""))


_READERS: dict[Metric, Callable[[str], Figure]] = {
    "tokens": _tokens,
    "context": _context,
    "cost": _cost,
    # The notice does not say which window is full, or whether it is a quota at all.
    "limit": lambda _: (1, "reported"),
}


def read_signals(signals: Mapping[str, str], observed_at: float, stale: bool) -> list[Reading]:
    figures = {
        metric: read(signals[metric].lower()) for metric, read in _READERS.items() if metric in signals
    }
    return [
        Reading(metric, value, "screen", basis, observed_at, stale)
        for metric, (value, basis) in figures.items()
    ]
