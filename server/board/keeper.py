"""The way to the database: one thread, one transaction at a time, and no file until something is written."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from vigilo.board.database import Database
from vigilo.board.model import Glance
from vigilo.board.rights import check_current
from vigilo.board.runs import take_over
from vigilo.board.tables import BOARD, Tables
from vigilo.board.views import glance
from vigilo.devices import Actor
from vigilo.errors import VigiloError
from vigilo.tasks import uninterrupted

RETRY_SECONDS = 2.0
# After one of these, the file is not touched again.
_FINAL = ("damaged_board", "newer_board", "not_owner")

Result = TypeVar("Result")


class Change(NamedTuple):
    notices: dict[str, str | None]
    glance: Glance


class Keeper:
    def __init__(
        self, path: Path, on_change: Callable[[Change], None], on_problem: Callable[[], None]
    ) -> None:
        self.path = path
        self.problem: str | None = None
        self._on_change = on_change
        self._on_problem = on_problem
        self._refusal: VigiloError | None = None
        self._thread = ThreadPoolExecutor(1, "board")
        self._database: Database | None = None

    async def do(self, work: Callable[[Tables], Result], actor: Actor = BOARD) -> Result:
        """Run `work` as one transaction. It may be run twice, so it must touch nothing but the tables."""
        # What was committed is announced even if the caller has gone.
        return await uninterrupted(self._do(work, actor))

    async def insist(self, work: Callable[[Tables], Result]) -> Result:
        """The same for what must not be lost: it waits for as long as the database refuses."""
        while True:
            try:
                return await self.do(work)
            except VigiloError:
                await asyncio.sleep(RETRY_SECONDS)

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._close))
        self._thread.shutdown()

    async def _do(self, work: Callable[[Tables], Result], actor: Actor) -> Result:
        try:
            result, change = await asyncio.wrap_future(self._thread.submit(self._in_thread, work, actor))
        except VigiloError as error:
            if (error.code == "storage" or error.code in _FINAL) and self.problem != error.message:
                self.problem = error.message
                self._on_problem()
            raise
        if change:
            self.problem = None
            self._on_change(change)
        return result

    def _in_thread(self, work: Callable[[Tables], Result], actor: Actor) -> tuple[Result, Change | None]:
        if self._refusal:
            raise VigiloError(self._refusal.code, self._refusal.message, self._refusal.status)
        try:
            return self._open_and_do(work, actor)
        except VigiloError as error:
            self._refusal = error if error.code in _FINAL else None
            raise

    def _open_and_do(self, work: Callable[[Tables], Result], actor: Actor) -> tuple[Result, Change | None]:
        if self._database is None:
            if self.path.exists():
                self._database = self._taken_over()
            else:
                with closing(Database(None)) as blank:
                    result, change = _transact(blank, work, actor)
                if change is None:
                    return result, None
                self._database = Database.create(self.path)
        return _transact(self._database, work, actor)

    def _close(self) -> None:
        if self._database:
            self._database.close()

    def _taken_over(self) -> Database:
        database = Database(self.path)
        try:
            _transact(database, take_over, BOARD)
        except BaseException:
            database.close()
            raise
        self.problem = None
        return database


def _transact(
    database: Database, work: Callable[[Tables], Result], actor: Actor
) -> tuple[Result, Change | None]:
    with database.transaction() as connection:
        tables = Tables(connection, actor, time.time())
        check_current(tables)
        result = work(tables)
        return result, Change(tables.notices, glance(tables)) if tables.last_event else None
