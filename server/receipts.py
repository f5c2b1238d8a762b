"""An append-only log of what was done through vigilō. No field can hold pane or reply text."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

ROTATE_BYTES = 2 * 1024 * 1024

Action = Literal[
    "option", "options", "text", "option_text", "key", "terminal", "start", "rename", "end", "upload"
]
Result = Literal["seen", "unconfirmed", "partial", "stale", "refused", "done"]


class Receipt(Struct, frozen=True, kw_only=True):
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))
    at: int = msgspec.field(default_factory=lambda: int(time.time()))
    device: str
    device_name: str
    card: str | None
    session: str
    action: Action
    options: tuple[int, ...] = ()
    key: str | None = None
    outcome: Result


class Receipts:
    """A later line with the same id corrects the earlier one."""

    def __init__(self, folder: Path) -> None:
        self.problem: str | None = None
        self._current = folder / "receipts.jsonl"
        self._older = folder / "receipts.1.jsonl"

    def add(self, receipt: Receipt) -> None:
        """Never raises: a full disk must not keep a question from being answered."""
        try:
            with suppress(FileNotFoundError):
                if self._current.stat().st_size > ROTATE_BYTES:
                    self._current.replace(self._older)
            with open(self._current, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
                file.write((b"\n" if torn else b"") + msgspec.json.encode(receipt) + b"\n")
            self.problem = None
        except OSError as error:
            self.problem = f"Receipts cannot be written to {self._current}: {error.strerror}."

    def latest(self, limit: int | None = None) -> list[Receipt]:
        """Newest first, each as last corrected."""
        found: dict[str, Receipt] = {}
        decoder = msgspec.json.Decoder(Receipt)
        for path in (self._current, self._older):
            with suppress(FileNotFoundError):
                for line in reversed(path.read_bytes().splitlines()):
                    if len(found) == limit:
                        break
                    with suppress(msgspec.DecodeError, UnicodeDecodeError):
                        receipt = decoder.decode(line)
                        found.setdefault(receipt.id, receipt)
        return list(found.values())
