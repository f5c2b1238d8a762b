"""Keeps the figures from the allowed logs current, off the event loop."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from vigilo.errors import VigiloError
from vigilo.store import Store
from vigilo.usage.ledger import open_ledger
from vigilo.usage.model import Folder, Progress, Total, Window, is_old, to_the_minute
from vigilo.usage.records import digest
from vigilo.usage.scan import Scan

SCAN_SECONDS = 10
PROGRESS_SECONDS = 0.5
MOST_FOLDERS = 32

log = logging.getLogger(__name__)


class Importer:
    def __init__(self, store: Store, changed: Callable[[], None]) -> None:
        self.windows: list[Window] = []
        self.loaded = asyncio.Event()  # the logs have been read once
        self._allowed = store.section("usage_folders", tuple[str, ...], ())
        self._path = store.folder / "usage.db"
        self._changed = changed
        self._totals: list[Total] = []
        self._problems: dict[str, str] = {}
        self._scan = Scan(())
        self._scanned_at = 0.0
        self._asked = asyncio.Event()
        self.progress: Progress | None = Progress() if self._allowed.value else None

    def folders(self) -> list[Folder]:
        empty = not self._totals and self.progress is None
        otherwise = "No Claude Code or Codex usage was recognised here, so it is unknown." if empty else None
        return [Folder(path, self._problems.get(path, otherwise)) for path in self._allowed.value]

    def totals(self, now: float) -> list[Total]:
        stale = bool(self._problems) or is_old(self._scanned_at, now)
        return [
            replace(each, observed_at=to_the_minute(self._scanned_at), stale=stale) for each in self._totals
        ]

    async def allow(self, path: str) -> None:
        folder = await asyncio.to_thread(_existing_folder, path)

        def with_folder(folders: tuple[str, ...]) -> tuple[str, ...]:
            if len({*folders, folder}) > MOST_FOLDERS:
                raise VigiloError(
                    "too_many", f"At most {MOST_FOLDERS} folders can be allowed; forget one.", 422
                )
            return folders if folder in folders else (*folders, folder)

        await self._allowed.update(with_folder)
        self._start_again()

    async def forget(self, path: str) -> None:
        if path not in self._allowed.value:
            raise VigiloError("no_folder", f"{path} is not an allowed folder; see `vigilo usage`.", 404)
        await self._allowed.update(lambda folders: tuple(each for each in folders if each != path))
        self._start_again()

    async def run(self) -> None:
        afresh = True
        while True:
            self._asked.clear()
            await self._pass(afresh)
            self.loaded.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(SCAN_SECONDS if self._allowed.value else None):
                    await self._asked.wait()
            afresh = self._asked.is_set() or bool(self._problems)

    def _start_again(self) -> None:
        self._scan.stopped.set()
        self._asked.set()
        self.progress = Progress()
        self._changed()

    async def _pass(self, afresh: bool) -> None:
        self._scan = scan = Scan(self._allowed.value)
        work = asyncio.ensure_future(asyncio.to_thread(self._read, scan, afresh))
        try:
            while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
                if scan.progress.total:
                    self.progress = scan.progress
                    self._changed()
        except asyncio.CancelledError:
            scan.stopped.set()
            await asyncio.gather(work, return_exceptions=True)
            raise
        if scan.stopped.is_set():
            work.exception()  # the next pass meets the same fault, and reports it
            return
        try:
            self._totals, self.windows = work.result()
            self._problems, self._scanned_at = scan.problems, time.time()
        except VigiloError as error:
            self._problems = dict.fromkeys(scan.folders, error.message)
        except Exception:
            log.exception("Could not read the usage logs")
            self._problems = dict.fromkeys(scan.folders, "vigilo hit a fault of its own; its log says where.")
        self.progress = None
        self._changed()

    def _read(self, scan: Scan, afresh: bool) -> tuple[list[Total], list[Window]]:
        if not scan.folders:
            for path in (self._path, Path(f"{self._path}-journal")):
                path.unlink(missing_ok=True)
            return [], []
        afresh = afresh or not self._path.exists() or date.fromtimestamp(self._scanned_at) != date.today()
        with open_ledger(self._path) as ledger:
            if afresh:
                ledger.keep_only(set(map(digest, scan.folders)))
            if scan.run(ledger) or afresh:
                return ledger.totals(time.time()), ledger.windows()
        return self._totals, self.windows


def _existing_folder(path: str) -> str:
    try:
        folder = Path(path).resolve(strict=True)
        str(folder).encode()
        if Path(path).is_absolute() and folder.is_dir():
            return str(folder)
        cause = "it has to be the absolute path of a folder"
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "that is not a usable path"
    raise VigiloError("bad_folder", f"Cannot allow {path}: {cause}.", 422)
