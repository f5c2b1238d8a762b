"""usage.db: the counters taken from logs, and how far each log was read. Every method blocks."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct

from vigilo.errors import VigiloError
from vigilo.usage.model import Period, Provider, Tokens, Total, Window
from vigilo.usage.records import Spent, Thread

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE responses (key INTEGER PRIMARY KEY, folder INTEGER NOT NULL, provider TEXT NOT NULL, at REAL,
    input INTEGER, cache_read INTEGER, cache_write INTEGER, output INTEGER);
CREATE TABLE windows (folder INTEGER, key TEXT, at REAL, reading BLOB, PRIMARY KEY (folder, key));
CREATE TABLE files (key INTEGER PRIMARY KEY, bookmark BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# The records of one response repeat its usage, and its output may still grow from one to the next.
_ADD_RESPONSE = """
INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET
    at = min(at, excluded.at), input = max(input, excluded.input), output = max(output, excluded.output),
    cache_read = max(cache_read, excluded.cache_read), cache_write = max(cache_write, excluded.cache_write)
"""
_ADD_WINDOW = """
INSERT INTO windows VALUES (?, ?, ?, ?) ON CONFLICT (folder, key) DO UPDATE SET
    at = excluded.at, reading = excluded.reading WHERE excluded.at >= at
"""
_SUM = """
SELECT count(*), count(*) - count(input), total(input), total(cache_read), total(cache_write), total(output)
FROM responses WHERE provider = ? AND (at >= ? OR at IS NULL)
"""


class Bookmark(Struct):
    """`stamp` is the file's state when it was last read to its end, and `tail` a hash of what ends at `offset`."""

    offset: int = 0
    tail: int = 0
    stamp: int = 0
    thread: Thread = msgspec.field(default_factory=Thread)


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def bookmark(self, file: int) -> Bookmark:
        row = self._database.execute("SELECT bookmark FROM files WHERE key = ?", (file,)).fetchone()
        return msgspec.json.decode(row[0], type=Bookmark) if row else Bookmark()

    def add(
        self, folder: int, file: int, bookmark: Bookmark, spent: Iterable[Spent], windows: Iterable[Window]
    ) -> None:
        """The counters and the bookmark are committed together, so a crash neither loses nor repeats any."""
        responses = [
            (key, folder, provider, at, *(msgspec.structs.astuple(tokens) if tokens else (None,) * 4))
            for key, provider, at, tokens in spent
        ]
        readings = [(folder, each.key, each.observed_at, msgspec.json.encode(each)) for each in windows]
        self._database.executemany(_ADD_RESPONSE, responses)
        self._database.executemany(_ADD_WINDOW, readings)
        self._database.execute("REPLACE INTO files VALUES (?, ?)", (file, msgspec.json.encode(bookmark)))

    def commit(self) -> None:
        self._database.commit()

    def keep_only(self, folders: set[int]) -> None:
        """Erase what came from any other folder."""
        others = f"WHERE folder NOT IN ({', '.join('?' * len(folders))})"
        erased = sum(
            self._database.execute(f"DELETE FROM {table} {others}", tuple(folders)).rowcount
            for table in ("responses", "windows")
        )
        if erased:  # a remaining log may hold a copy of an erased response
            self._database.execute("DELETE FROM files")

    def windows(self) -> list[Window]:
        """Those of each provider's latest word on its limits: one that it has dropped is gone."""
        rows = self._database.execute("SELECT reading FROM windows ORDER BY at")
        found = [msgspec.json.decode(reading, type=Window) for (reading,) in rows]
        latest = {each.provider: each.observed_at for each in found}
        return list({each.key: each for each in found if each.observed_at == latest[each.provider]}.values())

    def totals(self, now: float) -> list[Total]:
        today = date.fromtimestamp(now)
        starts: dict[Period, float] = {
            "today": _midnight(today),
            "week": _midnight(today - timedelta(days=6)),
            "all": float("-inf"),
        }
        totals = []
        for provider in get_args(Provider):
            sums = {
                period: self._database.execute(_SUM, (provider, at)).fetchone()
                for period, at in starts.items()
            }
            if not sums["all"][0]:
                continue
            for period, (_, unrecognised, *parts) in sums.items():
                count, tokens = (None, None) if unrecognised else (int(sum(parts)), Tokens(*map(int, parts)))
                totals.append(Total(provider, period, count, tokens, unrecognised, now))
        return totals


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    try:
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path)) as database, database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise VigiloError("newer_state", f"{path} was written by a newer vigilo; upgrade this one.")
            if not version:
                database.executescript(_SCHEMA)
            yield Ledger(database)
    except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
        message = f"Cannot use {path} ({error}). If it is damaged, move it away, and the logs are read again."
        raise VigiloError("storage", message, 507) from error


def _midnight(day: date) -> float:
    return datetime.combine(day, time.min).timestamp()
