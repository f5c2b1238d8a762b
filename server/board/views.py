"""Reading the board."""

from typing import get_args

from msgspec.structs import asdict

from vigilo.board.model import (
    Attachment,
    Comment,
    Event,
    Glance,
    Relative,
    Stats,
    Status,
    Task,
    TaskDetail,
    TaskList,
)
from vigilo.board.requests import Filters, Following
from vigilo.board.rights import in_reach, reach
from vigilo.board.tables import NEEDS_YOU, Tables
from vigilo.board.turns import Turns

STATUSES: tuple[Status, ...] = get_args(Status)
EVENTS_OF_A_TASK = 200
EVENTS_AT_ONCE = 1000
# With more tasks than this in a listing, it is quicker to read every run and link than to look theirs up.
FEW_TASKS = 900


def list_tasks(tables: Tables, turns: Turns, filters: Filters) -> TaskList:
    """By status. What is finished has the latest first, and the rest are in the order of their turns."""
    where, values = reach(tables)
    for name in ("board", "tenant", "profile"):
        if (wanted := getattr(filters, name)) is not None:
            where, values = f"{where} AND {name} = ?", [*values, wanted]
    if filters.search:
        where, values = f"{where} AND instr(folded(id || ' ' || title), folded(?))", [*values, filters.search]
    shown = [each for each in STATUSES if filters.archived or each != "archived"]
    limit = -1 if filters.per_status is None else filters.per_status
    tasks = []
    for status in [filters.status] if filters.status else shown:
        order = "moved_at DESC" if status in ("done", "archived") else "priority DESC, number"
        tasks += tables.tasks(f"status = ? AND {where} ORDER BY {order} LIMIT ?", status, *values, limit)
    fill_in(tables, turns, tasks)
    return TaskList(tasks, _counts(tables, where, values))


def fill_in(tables: Tables, turns: Turns, tasks: list[Task]) -> list[Task]:
    """Give each its parents, runs and verdict."""
    by_id = {task.id: task for task in tasks}
    ids = list(by_id) if len(tasks) <= FEW_TASKS else []
    among = f"IN ({', '.join('?' * len(ids))})" if len(tasks) <= FEW_TASKS else "NOT NULL"
    links = f"SELECT child, parent, done_at FROM links JOIN tasks ON id = parent WHERE child {among}"
    for child, parent, done_at in tables.rows(f"{links} ORDER BY number", *ids):
        if task := by_id.get(child):
            task.parents += (parent,)
            task.waiting_on += () if done_at else (parent,)
    for run in tables.runs(f"task {among}", *ids):
        if task := by_id.get(run.task):
            task.runs += (run,)
    for task in tasks:
        if task.status == "ready":
            task.verdict = turns.verdict(task.id, task.profile, task.start_at)
    return tasks


def detail(tables: Tables, turns: Turns, task_id: str) -> TaskDetail:
    (task,) = fill_in(tables, turns, [in_reach(tables, task_id)])
    handed = hand_off(tables, task)
    return TaskDetail(
        **asdict(task),
        body=tables.body(task),
        idempotency_key=tables.value("SELECT idempotency_key FROM tasks WHERE id = ?", task.id),
        summary=handed.detail["summary"] if handed else None,
        metadata=handed.detail["metadata"] if handed else None,
        waits_for=[Relative(each.id, each.title, each.status) for each in tables.parents(task)],
        children=[Relative(each.id, each.title, each.status) for each in tables.children(task)],
        comments=comments(tables, task),
        attachments=attachments(tables, task),
        events=tables.events("task = ? ORDER BY id DESC LIMIT ?", task.id, EVENTS_OF_A_TASK)[::-1],
    )


def hand_off(tables: Tables, task: Task) -> Event | None:
    return next(reversed(tables.events_of(task, "complete")), None)


def comments(tables: Tables, task: Task) -> list[Comment]:
    found = tables.events_of(task, "comment")
    return [Comment(each.id, each.at, each.actor, each.detail["text"]) for each in found]


def attachments(tables: Tables, task: Task) -> list[Attachment]:
    return [Attachment(each.id, **each.detail) for each in tables.events_of(task, "attach")]


def events(tables: Tables, following: Following) -> list[Event]:
    where, values = ("id = ?", [in_reach(tables, following.task).id]) if following.task else reach(tables)
    among = f"EXISTS (SELECT 1 FROM tasks WHERE tasks.id = events.task AND {where})"
    return tables.events(f"id > ? AND {among} ORDER BY id LIMIT ?", following.after, *values, EVENTS_AT_ONCE)


def stats(tables: Tables, turns: Turns) -> Stats:
    oldest = tables.value("SELECT min(moved_at) FROM tasks WHERE status = 'ready'")
    return Stats(
        tasks=_counts(tables, "TRUE", []),
        runs=dict(tables.rows("SELECT ifnull(outcome, phase), count(*) FROM runs GROUP BY 1")),
        workers=tables.value("SELECT count(*) FROM runs WHERE phase != 'released'"),
        starts_last_hour=len(turns.starts),
        oldest_ready_seconds=oldest and tables.now - oldest,
        boards=tables.column("SELECT DISTINCT board FROM tasks ORDER BY 1"),
        tenants=tables.column("SELECT DISTINCT tenant FROM tasks WHERE tenant NOT NULL ORDER BY 1"),
        last_event=last_event(tables),
    )


def glance(tables: Tables) -> Glance:
    workers = tables.rows("SELECT card, task FROM runs WHERE phase != 'released' AND card NOT NULL")
    indexed = "status IN ('triage', 'running', 'blocked', 'review')"
    return Glance(
        "", tables.value(f"SELECT count(*) FROM tasks WHERE {indexed} AND {NEEDS_YOU}"), dict(workers)
    )


def last_event(tables: Tables) -> int:
    return int(tables.value("SELECT ifnull(max(id), 0) FROM events"))


def _counts(tables: Tables, where: str, values: list[object]) -> dict[Status, int]:
    found = tables.rows(f"SELECT status, count(*) FROM tasks WHERE {where} GROUP BY status", *values)
    return dict.fromkeys(STATUSES, 0) | dict(found)
