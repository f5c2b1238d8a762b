"""state.json: one section for each part of the program, written whole and durably."""

import asyncio
import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from vigilo.errors import VigiloError
from vigilo.paths import private_folder, write_private
from vigilo.tasks import uninterrupted

FORMAT_VERSION = 1

Value = TypeVar("Value")


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Hold the state folder against a second server. The kernel lets go if this process is killed."""
    descriptor = os.open(private_folder(folder), os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = (
                f"vigilo is already running with {folder}; use `vigilo pair` to open it, or stop it first."
            )
            raise VigiloError("already_running", message) from None
        yield
    finally:
        os.close(descriptor)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = private_folder(folder)
        self.path = folder / "state.json"
        self.problem: str | None = None
        self.writing = asyncio.Lock()
        try:
            self._sections = msgspec.json.decode(self.path.read_bytes(), type=dict[str, object])
        except FileNotFoundError:
            self._sections = {"version": FORMAT_VERSION}
        except OSError as error:
            raise VigiloError("storage", f"Cannot read {self.path}: {error.strerror}.", 507) from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._damaged(error) from error
        version = self._sections.get("version")
        if not isinstance(version, int):
            raise self._damaged("it has no format version")
        if version > FORMAT_VERSION:
            raise VigiloError("newer_state", f"{self.path} was written by a newer vigilo; upgrade this one.")

    def section(self, name: str, kind: type[Value], default: Value) -> "Section[Value]":
        try:
            value = msgspec.convert(self._sections[name], kind) if name in self._sections else default
        except msgspec.ValidationError as error:
            raise self._damaged(f"{name}: {error}") from error
        return Section(self, name, value)

    def keep(self, name: str, value: object) -> None:
        self._sections[name] = value

    async def write(self, name: str, value: object) -> None:
        content = msgspec.json.encode({**self._sections, name: value})
        try:
            await asyncio.to_thread(write_private, self.path, content)
        except VigiloError as error:
            self.problem = error.message
            raise
        self.problem = None

    def _damaged(self, cause: object) -> VigiloError:
        message = f"{self.path} is damaged ({cause}); repair it, or move it away and pair your devices again."
        return VigiloError("damaged_state", message, 500)


class Section(Generic[Value]):
    def __init__(self, store: Store, name: str, value: Value) -> None:
        self.value = value
        self._store = store
        self._name = name

    async def update(self, change: Callable[[Value], Value], *, even_unsaved: bool = False) -> None:
        """Replace the value by `change(value)`, which must leave the old one as it is.

        Once this returns, the new value is on disk. If the disk refuses, it raises, and the old value stays
        in force unless `even_unsaved` is set.
        """
        # A write that has begun finishes under the lock, even if the caller is cancelled.
        await uninterrupted(self._update(change, even_unsaved))

    async def _update(self, change: Callable[[Value], Value], even_unsaved: bool) -> None:
        async with self._store.writing:
            value = change(self.value)
            if value == self.value and self._store.problem is None:
                return
            if even_unsaved:
                self._keep(value)
            await self._store.write(self._name, value)
            self._keep(value)

    def _keep(self, value: Value) -> None:
        self.value = value
        self._store.keep(self._name, value)
