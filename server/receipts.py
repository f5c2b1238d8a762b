"""An append-only log of what was done through vigilō. No field can hold pane or reply text."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vigilo.errors import VigiloError

if TYPE_CHECKING:
    from vigilo.devices import Device
    from vigilo.watching.pane import Pane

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
    server: str | None = None
    action: Action
    options: tuple[int, ...] = ()
    key: str | None = None
    outcome: Result = "unconfirmed"

    @classmethod
    def about(cls, device: "Device", pane: "Pane", action: Action) -> Self:
        return cls(
            device=device.id,
            device_name=device.name,
            card=pane.id,
            session=pane.name,
            server=pane.tmux.name,
            action=action,
        )


class Receipts:
    """A later line with the same id and time corrects the earlier one.

    The time counts because a reply that is retried after a restart has the id of the first try.
    """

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

    @contextmanager
    def recording(self, receipt: Receipt) -> Iterator[None]:
        """Note the attempt first, so that a crash leaves it behind, and then how the block ended."""
        self.add(receipt)
        try:
            yield
        except VigiloError as error:
            if error.code != "unreachable":  # in which case nobody knows
                self.add(replace(receipt, outcome="refused"))
            raise
        self.add(replace(receipt, outcome="done"))

    def latest(self, limit: int | None = None) -> list[Receipt]:
        """Newest first, each as last corrected. A line that cannot be read is passed over."""
        found: dict[tuple[str, int], Receipt] = {}
        decoder = msgspec.json.Decoder(Receipt)
        for line in self._lines_from_last():
            if len(found) == limit:
                break
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                receipt = decoder.decode(line)
                found.setdefault((receipt.id, receipt.at), receipt)
        return sorted(found.values(), key=lambda receipt: -receipt.at)

    def _lines_from_last(self) -> Iterator[bytes]:
        for path in (self._current, self._older):
            try:
                yield from reversed(path.read_bytes().splitlines())
            except FileNotFoundError:
                continue
            except OSError as error:
                raise VigiloError("storage", f"Cannot read {path}: {error.strerror}.", 507) from error
