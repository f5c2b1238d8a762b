"""The legal moves between statuses, and what follows from each. Nothing else changes a status."""

from typing import Literal, NamedTuple

from vigilo.board.model import Hold, Outcome, Status, Task
from vigilo.board.tables import Tables
from vigilo.errors import VigiloError


class Move(NamedTuple):
    sources: tuple[Status, ...]
    target: Status
    by: Literal["board", "person", "worker"]  # a person may also make a worker's moves


MOVES = {
    "ready": Move(("todo",), "ready", "board"),
    "wait": Move(("ready",), "todo", "board"),
    "start": Move(("ready",), "running", "board"),
    "requeue": Move(("running",), "todo", "board"),
    "give_up": Move(("running",), "blocked", "board"),
    "resume": Move(("blocked",), "todo", "board"),
    "complete": Move(("triage", "todo", "ready", "running", "blocked"), "review", "worker"),
    "block": Move(("todo", "ready", "running"), "blocked", "worker"),
    "cancel": Move(("triage", "todo", "ready", "running", "blocked", "review"), "archived", "worker"),
    "approve": Move(("review",), "done", "person"),
    "pause": Move(("todo", "ready", "running"), "blocked", "person"),
    "unblock": Move(("blocked", "triage"), "todo", "person"),
    "retry": Move(("running", "blocked", "review", "done", "archived"), "todo", "person"),
    "triage": Move(("todo", "ready", "running", "blocked", "review"), "triage", "person"),
    "archive": Move(("triage", "todo", "ready", "blocked", "review", "done"), "archived", "person"),
}


def move(
    tables: Tables,
    task: Task,
    verb: str,
    *,
    outcome: Outcome = "stopped",
    hold: Hold | None = None,
    reason: str | None = None,
    notice: str | None = None,
    run: int | None = None,
    detail: dict[str, object] | None = None,
) -> None:
    """`outcome` and `reason` end the task's run, if it has one."""
    source, (sources, target, by) = task.status, MOVES[verb]
    if source not in sources:
        message = f"Cannot {verb} {task.id}: its status is {source}, and has to be {' or '.join(sources)}."
        raise VigiloError("illegal_move", message, 409, status_now=source)
    for active in tables.runs("task = ? AND outcome IS NULL", task.id):
        tables.update_run(active.id, outcome=outcome, ended_at=tables.now, reason=reason)
        run = active.id
    was_done = task.done_at is not None
    tables.update(
        task,
        status=target,
        revision=task.revision + 1,
        moved_at=tables.now,
        done_at=tables.now if target == "done" else task.done_at if target == "archived" else None,
        failures=task.failures if by == "board" else 0,
        block_kind=hold,
        block_reason=reason if hold else None,
    )
    said = {name: value for name, value in (("kind", hold), ("reason", reason)) if value}
    tables.note(task.id, verb, run, **{"from": source, "to": target, **said, **(detail or {})})
    tables.set_notice(task.id, notice)
    if target == "todo":
        follow_parents(tables, task)
    if was_done != (task.done_at is not None):
        for child in tables.children(task):
            follow_parents(tables, child)


def follow_parents(tables: Tables, task: Task) -> None:
    """Make the move, if any, that the state of the task's parents calls for."""
    waits = any(parent.done_at is None for parent in tables.parents(task))
    if task.status == "ready" and waits:
        move(tables, task, "wait")
    elif task.status == "todo" and not waits:
        move(tables, task, "ready")
    elif task.status == "blocked" and task.block_kind == "dependency" and not waits:
        move(tables, task, "resume")
