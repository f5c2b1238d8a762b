"""Remembering what was worked out for a row, which mostly outlives a frame, within one budget of memory."""

from collections.abc import Callable
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

BUDGET = 4_000_000  # bytes, for all memos together
# A longer row has a style in nearly every cell. It seldom comes again, and would crowd out the rest.
LONGEST_ROW = 1000

_filled: list[dict[Any, Any]] = []
_spent = 0


def forget() -> None:
    global _spent
    while _filled:
        _filled.pop().clear()
    _spent = 0


class Memo(dict[Key, Value]):
    """`size` estimates the bytes that an entry holds on to, and is 0 for one that should not be kept."""

    __slots__ = ("_compute", "_size")

    def __init__(self, compute: Callable[[Key], Value], size: Callable[[Key], int]) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: Key) -> Value:
        global _spent
        value = self._compute(key)
        if size := self._size(key):
            # Starting afresh costs each busy pane one slower frame, and spares every hit the bookkeeping.
            if _spent + size > BUDGET:
                forget()
            if not self:
                _filled.append(self)
            _spent += size
            self[key] = value
        return value


def by_row(compute: Callable[[str], Value]) -> Callable[[str], Value]:
    """Remember a function of a row whose result is no larger than a copy or two of it."""
    return Memo(compute, _row_size).__getitem__


def _row_size(row: str) -> int:
    length = len(row)
    return 0 if length > LONGEST_ROW else 200 + length * (2 if row.isascii() else 5)
