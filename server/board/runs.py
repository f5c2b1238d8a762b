"""The life of a run, from the claim on its task until its pane is known to be gone."""

import secrets
from itertools import starmap
from typing import NamedTuple

from vigilo.board.model import Outcome, Phase, Task
from vigilo.board.moves import move
from vigilo.board.tables import Tables
from vigilo.devices import WORKER_TOKEN_PREFIX, token_hash

FAILURES_TO_GIVE_UP = 2


class Ticket(NamedTuple):
    """What it takes to start a run. The token is not stored."""

    run: int
    task: Task
    profile: str
    attempt: int
    mark: str
    token: str


class Claim(NamedTuple):
    id: int
    task: str
    phase: Phase
    outcome: Outcome | None
    ended_at: float | None
    deadline: float | None
    mark: str
    socket: str | None
    server_id: str | None
    pane_pid: int | None
    card: str | None


# The limit is the task's present one, so that a person can give a worker more time.
_DEADLINE = "launched_at + (SELECT max_runtime FROM tasks WHERE tasks.id = runs.task)"
_CLAIM_COLUMNS = ", ".join(Claim._fields).replace("deadline", _DEADLINE)


def claims(tables: Tables, where: str = "phase != 'released'", *values: object) -> list[Claim]:
    return list(starmap(Claim, tables.rows(f"SELECT {_CLAIM_COLUMNS} FROM runs WHERE {where}", *values)))


def claim(tables: Tables, task: Task, profile: str, socket: str | None) -> Ticket:
    attempt = tables.value("SELECT count(*) + 1 FROM runs WHERE task = ?", task.id)
    mark = f"{task.unique_name}-{secrets.token_hex(8)}"
    token = f"{WORKER_TOKEN_PREFIX}{secrets.token_urlsafe(24)}"
    move(tables, task, "start", detail={"attempt": attempt, "profile": profile})
    run = tables.insert(
        "runs",
        task=task.id,
        attempt=attempt,
        profile=profile,
        phase="preparing",
        started_at=tables.now,
        mark=mark,
        token_hash=token_hash(token),
        socket=socket,
    )
    return Ticket(run, task, profile, attempt, mark, token)


def task_of_unrecorded(tables: Tables, mark: str) -> str | None:
    """The task that a pane was started for by a run which the database lacks, as after a restore."""
    if claims(tables, "mark = ?", mark):
        return None
    tasks = tables.tasks("id = ?", mark.partition("-")[0])
    return next((task.id for task in tasks if mark.startswith(f"{task.unique_name}-")), None)


def begin_start(tables: Tables, ticket: Ticket, folder: str) -> bool:
    """Record that a process may exist from here on, unless the run was stopped in the meantime."""
    run = _claim(tables, ticket.run)
    if run.outcome:
        release(tables, run.id)
        return False
    _enter(tables, run, "starting", folder=folder, launched_at=tables.now)
    return True


def end_start(tables: Tables, run_id: int, phase: Phase) -> None:
    _enter(tables, _claim(tables, run_id), phase)


def sighted(tables: Tables, run_id: int, server_id: str, pane_pid: int, card: str | None) -> None:
    """The run's mark was found on a pane."""
    run = _claim(tables, run_id)
    tables.update_run(run_id, server_id=server_id, pane_pid=pane_pid, card=card, phase="running")
    tables.note(run.task, "run_sighted", run_id, card=card)
    if run.phase == "start_unknown" and not run.outcome:
        tables.set_notice(run.task, None)


def not_found(tables: Tables, run_id: int) -> None:
    """No pane has the mark of an unconfirmed start. It may have come and gone, so a person has to say."""
    run = _claim(tables, run_id)
    if not run.outcome and not tables.events(
        "task = ? AND kind = 'run_not_found' AND run = ?", run.task, run_id
    ):
        tables.note(run.task, "run_not_found", run_id)
        tables.set_notice(run.task, "needs you: its start was not confirmed")


def fail(tables: Tables, run_id: int, outcome: Outcome, reason: str) -> None:
    """End a run that has no outcome yet. An interruption is not the task's fault, and does not count."""
    run = _claim(tables, run_id)
    if run.outcome:
        return
    task = tables.task(run.task)
    tables.update(task, failures=task.failures + (outcome != "interrupted"))
    if task.failures < FAILURES_TO_GIVE_UP:
        move(tables, task, "requeue", outcome=outcome, reason=reason)
    else:
        notice = f"was given up after {task.failures} failures"
        move(tables, task, "give_up", outcome=outcome, hold="gave_up", reason=reason, notice=notice)


def pane_ended(tables: Tables, run_id: int, status: int | None, *, by_person: bool) -> None:
    run = _claim(tables, run_id)
    if by_person and not run.outcome:
        move(tables, tables.task(run.task), "pause", hold="paused", reason="Its session was ended.")
    how = "ended" if status is None else f"exited with status {status}"
    fail(tables, run_id, "crashed", f"The worker {how} without completing or blocking the task.")
    release(tables, run_id)


def release(tables: Tables, run_id: int) -> None:
    _enter(tables, _claim(tables, run_id), "released")


def take_over(tables: Tables) -> None:
    """Account for the starts that an earlier owner of the database left half done."""
    for run in claims(tables):
        if run.phase == "preparing":
            fail(tables, run.id, "interrupted", "vigilo stopped before it started the worker.")
            release(tables, run.id)
        elif run.phase == "starting":
            _enter(tables, run, "start_unknown")


def _claim(tables: Tables, run_id: int) -> Claim:
    return claims(tables, "id = ?", run_id)[0]


def _enter(tables: Tables, run: Claim, phase: Phase, **fields: object) -> None:
    tables.update_run(run.id, phase=phase, **fields)
    tables.note(run.task, f"run_{phase}", run.id)
