"""The orders that move a task, from a person or a worker. Each function returns the task."""

from vigilo.board.model import Outcome, Task
from vigilo.board.moves import MOVES, follow_parents, move
from vigilo.board.requests import Blockage, Completion, Decision
from vigilo.board.rights import in_reach, only_a_person
from vigilo.board.tables import Tables
from vigilo.board.writing import comment, not_blank
from vigilo.errors import VigiloError

BLOCKS_TO_TRIAGE = 3
DEEPEST_METADATA = 32

_SINCE_PROGRESS = """
task = ?1 AND kind = 'block'
AND id > (SELECT ifnull(max(id), 0) FROM events WHERE task = ?1 AND kind IN ('complete', 'triage'))
"""


def decide(tables: Tables, task_id: str, verb: str, decision: Decision) -> Task:
    """A move that needs nothing said."""
    task = _to_move(tables, task_id, verb, decision)
    if verb == "cancel" and task.id == tables.actor.task:
        raise VigiloError("own_task", "A worker ends its own task with `complete` or `block`.", 403)
    move(tables, task, verb, hold="paused" if verb == "pause" else None)
    return task


def complete(tables: Tables, task_id: str, completion: Completion) -> Task:
    task = _to_move(tables, task_id, "complete", completion)
    by_agent, own = not tables.actor.is_person, task.id == tables.actor.task
    if by_agent:
        not_blank(completion.summary, "The summary")
    _check_depth(completion.metadata)
    move(
        tables,
        task,
        "complete",
        outcome="completed" if own else "stopped",
        notice="is ready for review" if by_agent else None,
        detail={"summary": completion.summary, "metadata": completion.metadata},
    )
    # The person trusted the task's own worker, and not the one that added it.
    if task.auto_accept and (own or not by_agent):
        move(tables, task, "approve", detail={"auto_accept": True})
    return task


def block(tables: Tables, task_id: str, blockage: Blockage) -> Task:
    task = _to_move(tables, task_id, "block", blockage)
    kind, reason = blockage.kind, not_blank(blockage.reason, "The reason")
    began = tables.value("SELECT started_at FROM runs WHERE task = ? AND outcome IS NULL", task.id)
    notice = None if tables.actor.is_person else "is blocked"
    outcome: Outcome = "blocked" if task.id == tables.actor.task else "stopped"
    move(tables, task, "block", outcome=outcome, hold=kind, reason=reason, notice=notice)
    blocks = [
        (each.detail["kind"], _gist(each.detail["reason"]))
        for each in tables.events(_SINCE_PROGRESS, task.id)
    ]
    if blocks.count((kind, _gist(reason))) >= BLOCKS_TO_TRIAGE:
        notice = notice and "keeps getting blocked, and went to triage"
        move(tables, task, "triage", hold=kind, reason=reason, notice=notice)
    elif began and any((parent.done_at or 0) >= began for parent in tables.parents(task)):
        follow_parents(tables, task)  # what it waits for may have finished while it worked
    return task


def heartbeat(tables: Tables, task_id: str, note: str) -> Task:
    """A sign of life for people to read. Nothing is decided by it, or by its absence."""
    task = in_reach(tables, task_id)
    _keep_off_other_workers(tables, task)
    for run in tables.runs("task = ? AND outcome IS NULL", task.id):
        tables.update_run(run.id, heartbeat_at=tables.now)
        tables.note(task.id, "heartbeat", run.id, note=note)
        return task
    raise VigiloError("not_running", f"{task.id} has no worker: its status is {task.status}.", 409)


def _to_move(tables: Tables, task_id: str, verb: str, decision: Decision) -> Task:
    if MOVES[verb].by == "person":
        only_a_person(tables, f"{verb} a task")
    task = in_reach(tables, task_id)
    if decision.revision not in (None, task.revision):
        message = f"{task.id} has moved since you looked, and is now {task.status}. Nothing was done."
        raise VigiloError("stale", message, 409, status_now=task.status)
    if verb != "cancel":
        _keep_off_other_workers(tables, task)
    if task.status in ("triage", "review") or task.block_kind not in (None, "dependency"):
        only_a_person(tables, f"move a task out of {task.status}")
    if decision.note.strip():
        comment(tables, task.id, decision.note)
    return task


def _keep_off_other_workers(tables: Tables, task: Task) -> None:
    if task.status == "running" and task.id != tables.actor.task:
        only_a_person(tables, f"speak for the worker of {task.id}")


def _gist(reason: str) -> str:
    return "".join(filter(str.isalnum, reason.casefold())) or reason


def _check_depth(value: object, room: int = DEEPEST_METADATA) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise VigiloError("too_deep", f"Metadata can nest {DEEPEST_METADATA} levels at most.", 422)
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, room - 1)
