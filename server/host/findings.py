"""One line of the doctor's report."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    check: str
    status: Literal["ok", "warn", "fail", "skip"]
    message: str
    fix: str | None = None
