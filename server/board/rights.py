"""What a worker's credential covers. It guards against mistakes, not against a hostile process."""

from vigilo.board.model import Task
from vigilo.board.tables import Tables
from vigilo.devices import Actor
from vigilo.errors import VigiloError


def worker_of(tables: Tables, token_hash: str) -> Actor:
    for run, task in tables.rows("SELECT id, task FROM runs WHERE token_hash = ?", token_hash):
        return Actor(f"worker of {task}", run=run, task=task)
    raise VigiloError("unknown_run", "$VIGILO_RUN is not the credential of any run on this board.", 401)


def check_current(tables: Tables) -> None:
    """Refuse a worker whose run is over. This runs in the transaction of each order."""
    if outcome := tables.value("SELECT outcome FROM runs WHERE id = ?", tables.actor.run):
        message = (
            f"This run of {tables.actor.task} is over ({outcome}), so its orders are refused. Stop here."
        )
        raise VigiloError("run_over", message, 409, outcome=outcome)


def in_reach(tables: Tables, task_id: str) -> Task:
    task, own = tables.task(task_id), tables.actor.task
    if own is not None and own not in (task.id, task.created_by):
        message = f"A worker's credential covers {own} and the tasks that it added, and not {task.id}."
        raise VigiloError("not_your_task", message, 403)
    return task


def reach(tables: Tables) -> tuple[str, list[object]]:
    """The same as a condition on the table of tasks, with its values."""
    own = tables.actor.task
    return ("TRUE", []) if own is None else ("? IN (id, created_by)", [own])


def only_a_person(tables: Tables, deed: str) -> None:
    if not tables.actor.is_person:
        raise VigiloError("person_only", f"Only a person can {deed}, and this is an agent.", 403)
