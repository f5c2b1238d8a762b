"""Several workers on one goal, then a verifier, then a synthesiser."""

from itertools import zip_longest

from msgspec.structs import replace

from vigilo.board.model import Task
from vigilo.board.requests import Swarm
from vigilo.board.tables import Tables
from vigilo.board.writing import add, not_blank
from vigilo.config import Config
from vigilo.errors import VigiloError

DEFAULT_WORKERS = 3

_VERIFY = (
    "You verify. Check each hand-off against the goal, by trying its claims rather than trusting them. "
    "Report what holds, what does not, and where the workers disagree."
)
_SYNTHESISE = "You synthesise. From the workers' hand-offs and the verifier's findings, make the one result."


def add_swarm(tables: Tables, config: Config, swarm: Swarm) -> list[Task]:
    goal, key = swarm.task, swarm.task.idempotency_key
    not_blank(goal.title, "The goal")
    count = swarm.workers or len(swarm.angles) or DEFAULT_WORKERS
    if count < len(swarm.angles):
        raise VigiloError("bad_swarm", f"There are {len(swarm.angles)} angles for {count} workers.", 422)

    def member(role: str, duty: str, profile: str | None, parents: list[Task]) -> Task:
        task = replace(
            goal,
            title=f"{role}: {goal.title}",
            body=f"{goal.body}\n\n{duty}".strip(),
            profile=profile or goal.profile,
            parents=tuple(parent.id for parent in parents) or goal.parents,
            idempotency_key=key and f"{key}/{role.partition(' of ')[0]}",
        )
        return add(tables, config, task)

    workers = [
        member(f"Worker {number} of {count}", _part(count, angle), None, [])
        for number, angle in zip_longest(range(1, count + 1), swarm.angles)
    ]
    verifier = member("Verify", _VERIFY, swarm.verifier_profile, workers)
    synthesiser = member("Synthesise", _SYNTHESISE, swarm.synthesiser_profile, [*workers, verifier])
    return [*workers, verifier, synthesiser]


def _part(count: int, angle: str | None) -> str:
    part = f"You are one of {count} workers on this goal. Work on your own; a verifier checks the results."
    return f"{part}\nYour part: {angle}" if angle else part
