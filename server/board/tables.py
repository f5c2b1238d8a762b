"""The board's rows within one transaction, and who is acting on them."""

import sqlite3
from itertools import starmap
from typing import Any

import msgspec

from vigilo.board.model import Event, Run, Task
from vigilo.devices import Actor
from vigilo.errors import VigiloError

NEEDS_YOU = """CASE
    WHEN status = 'review' OR status = 'running' AND notice NOT NULL THEN TRUE
    WHEN status = 'blocked' AND block_kind = 'dependency' THEN NOT EXISTS (
        SELECT 1 FROM links JOIN tasks AS above ON above.id = parent WHERE child = tasks.id AND above.done_at IS NULL)
    ELSE ifnull(block_kind, 'paused') != 'paused' END"""
_TASK_COLUMNS = ", ".join([*Task.__struct_fields__[: Task.__struct_fields__.index("needs_you")], NEEDS_YOU])
_RUN_COLUMNS = ", ".join(Run.__struct_fields__).replace("status", "ifnull(outcome, phase)")
_decode_detail = msgspec.json.Decoder(dict[str, Any]).decode


BOARD = Actor("board")


class Tables:
    """A `where` is a fixed clause of SQL. Whatever came from outside goes in its `values`."""

    def __init__(self, connection: sqlite3.Connection, actor: Actor, now: float) -> None:
        self.actor = actor
        self.now = now
        self.last_event: int | None = None  # of those added here
        self.notices: dict[str, str | None] = {}  # those set here
        self._connection = connection

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        return next(iter(self.column(query, *values)), None)

    def insert(self, table: str, **fields: object) -> int:
        query = f"INSERT INTO {table} ({', '.join(fields)}) VALUES ({', '.join('?' * len(fields))})"
        return self._connection.execute(query, tuple(fields.values())).lastrowid or 0

    def tasks(self, where: str, *values: object) -> list[Task]:
        return list(starmap(Task, self.rows(f"SELECT {_TASK_COLUMNS} FROM tasks WHERE {where}", *values)))

    def task(self, task_id: str) -> Task:
        """The `t` of an id may be left out."""
        for task in self.tasks("id IN (?1, 't' || ?1)", task_id.lower().encode(errors="replace").decode()):
            return task
        raise VigiloError("no_task", f"There is no task {task_id!r}; see `vigilo task list`.", 404)

    def parents(self, task: Task) -> list[Task]:
        return self.tasks("id IN (SELECT parent FROM links WHERE child = ?) ORDER BY number", task.id)

    def children(self, task: Task) -> list[Task]:
        return self.tasks("id IN (SELECT child FROM links WHERE parent = ?) ORDER BY number", task.id)

    def body(self, task: Task) -> str:
        return str(self.value("SELECT body FROM bodies WHERE task = ?", task.id))

    def update(self, task: Task, **fields: object) -> None:
        self._update("tasks", task.id, fields)
        for name, value in fields.items():
            setattr(task, name, value)

    def set_notice(self, task_id: str, notice: str | None) -> None:
        """Why the task now needs a person. It is pushed, so it holds no content."""
        self._update("tasks", task_id, {"notice": notice})
        self.notices[task_id] = notice

    def runs(self, where: str, *values: object) -> list[Run]:
        query = f"SELECT {_RUN_COLUMNS} FROM runs WHERE {where} ORDER BY id"
        return list(starmap(Run, self.rows(query, *values)))

    def update_run(self, run_id: int, **fields: object) -> None:
        self._update("runs", run_id, fields)

    def events(self, where: str, *values: object) -> list[Event]:
        rows = self.rows(f"SELECT * FROM events WHERE {where}", *values)
        return [Event(*row[:-1], detail=_decode_detail(row[-1])) for row in rows]  # type: ignore[misc]

    def events_of(self, task: Task, kind: str) -> list[Event]:
        return self.events("task = ? AND kind = ? ORDER BY id", task.id, kind)

    def note(self, task_id: str, kind: str, run: int | None = None, /, **detail: object) -> int:
        self.last_event = self.insert(
            "events",
            task=task_id,
            at=self.now,
            kind=kind,
            actor=self.actor.name,
            run=run or self.actor.run,
            detail=msgspec.json.encode(detail).decode(),
        )
        return self.last_event

    def _update(self, table: str, row_id: object, fields: dict[str, object]) -> None:
        changes = ", ".join(f"{name} = ?" for name in fields)
        self.rows(f"UPDATE {table} SET {changes} WHERE id = ?", *fields.values(), row_id)
