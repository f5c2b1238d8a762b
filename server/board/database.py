"""board.db: its schema, its owner, and transactions on it. Everything here blocks."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from vigilo.errors import VigiloError
from vigilo.paths import write_private

FORMAT_VERSION = 1

_SCHEMA = f"""
CREATE TABLE board (owner TEXT);
CREATE TABLE tasks (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, title TEXT NOT NULL, status TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0, profile TEXT, priority INTEGER NOT NULL, board TEXT NOT NULL,
    tenant TEXT, start_at REAL, workspace TEXT NOT NULL, max_runtime REAL, auto_accept INTEGER NOT NULL,
    created_by TEXT REFERENCES tasks (id), created_at REAL NOT NULL, moved_at REAL NOT NULL, done_at REAL,
    failures INTEGER NOT NULL DEFAULT 0, block_kind TEXT, block_reason TEXT, idempotency_key TEXT,
    notice TEXT);
CREATE INDEX tasks_in_turn ON tasks (status, priority DESC, number);
CREATE UNIQUE INDEX tasks_by_key ON tasks (idempotency_key, ifnull(tenant, ''));
-- Apart from the tasks, so that a listing does not read them.
CREATE TABLE bodies (task TEXT PRIMARY KEY REFERENCES tasks (id), body TEXT NOT NULL);
CREATE TABLE links (
    child TEXT REFERENCES tasks (id), parent TEXT REFERENCES tasks (id), PRIMARY KEY (child, parent));
CREATE INDEX links_by_parent ON links (parent);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks (id), attempt INTEGER NOT NULL,
    profile TEXT NOT NULL, phase TEXT NOT NULL, outcome TEXT, started_at REAL NOT NULL, ended_at REAL,
    heartbeat_at REAL, launched_at REAL, reason TEXT, folder TEXT, card TEXT, mark TEXT NOT NULL UNIQUE,
    token_hash TEXT NOT NULL UNIQUE, socket TEXT, server_id TEXT, pane_pid INTEGER);
CREATE INDEX runs_by_task ON runs (task);
CREATE INDEX runs_by_start ON runs (started_at);
CREATE UNIQUE INDEX one_claim_a_task ON runs (task) WHERE phase != 'released';
CREATE TABLE events (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks (id), at REAL NOT NULL, kind TEXT NOT NULL,
    actor TEXT NOT NULL, run INTEGER REFERENCES runs (id), detail TEXT NOT NULL);
CREATE INDEX events_by_task ON events (task, kind);
CREATE TRIGGER events_stay_true BEFORE UPDATE ON events BEGIN SELECT raise(ABORT, 'events are final'); END;
CREATE TRIGGER events_stay BEFORE DELETE ON events BEGIN SELECT raise(ABORT, 'events are final'); END;
INSERT INTO board VALUES (NULL);
PRAGMA user_version = {FORMAT_VERSION};
"""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Database:
    """Opening one takes it over: whoever had it before can write no more. Without `path` it is a blank."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._owner = secrets.token_hex(8)
        with self._explained():
            self._connection = _connect(f"{path.absolute().as_uri()}?mode=rw") if path else _blank()
            try:
                self._check()
                # Not WAL, so that the one file is the whole board.
                self._connection.executescript(
                    "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
                )
                self._connection.execute("UPDATE board SET owner = ?", (self._owner,))
            except BaseException:
                self.close()
                raise

    @classmethod
    def create(cls, path: Path) -> "Database":
        """The file appears whole or not at all, so an empty one is always damage."""
        # SQLite would play the journal of an earlier board back into this one.
        journal = path.with_name(f"{path.name}-journal")
        if journal.exists() and journal.stat().st_size:
            message = (
                f"{journal} belongs to an earlier board. Move it to where that went, and restart vigilo."
            )
            raise VigiloError("damaged_board", message, 503)
        with closing(_blank()) as blank:
            write_private(path, blank.serialize())
        return cls(path)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Once the block is left, its changes are on disk, or else none of them is."""
        with self._explained(), self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            if connection.execute("SELECT owner FROM board").fetchone() != (self._owner,):
                message = f"Another vigilo has taken {self.path} over. Use that one, or restart this one."
                raise VigiloError("not_owner", message, 409)
            yield connection

    def close(self) -> None:
        self._connection.close()

    def _check(self) -> None:
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            message = f"{self.path} was written by a newer vigilo; upgrade this one."
            raise VigiloError("newer_board", message, 503)
        if version < 1:
            raise self._damaged("it has no format version")
        if self._connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise self._damaged("it fails SQLite's integrity check")
        with closing(_blank()) as blank:
            query = "SELECT name, sql FROM sqlite_master"
            if not set(blank.execute(query)) <= set(self._connection.execute(query)):
                raise self._damaged("its tables are not those of a board")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            # With no name, it is Python's own complaint about text that is not UTF-8.
            if getattr(error, "sqlite_errorname", _DAMAGE[0]).startswith(_DAMAGE):
                raise self._damaged("SQLite cannot read it") from None
            if isinstance(error, sqlite3.OperationalError):
                raise VigiloError("storage", f"Cannot use {self.path}: {error}.", 507) from error
            raise

    def _damaged(self, cause: str) -> VigiloError:
        message = (
            f"{self.path} is damaged ({cause}), so the board is closed and the file is left as it is. "
            "Put a copy in its place, or move it away for an empty board, and restart vigilo."
        )
        return VigiloError("damaged_board", message, 503)


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None)
    connection.create_function("folded", 1, str.casefold)  # SQLite's own lower() knows only ASCII
    return connection


def _blank() -> sqlite3.Connection:
    connection = _connect(":memory:")
    connection.executescript(_SCHEMA)
    return connection
