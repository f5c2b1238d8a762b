import asyncio
from collections.abc import AsyncIterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web
from msgspec import Struct

from vigilo.board import requests
from vigilo.board.model import AddedSwarm, Cleared, Event, Stats, Status, TaskDetail, TaskList
from vigilo.config import Policy
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.profiles import can_work, offered_profiles
from vigilo.uploads import FileName
from vigilo.web.routing import Call, Routes

if TYPE_CHECKING:
    from vigilo.board.service import Board

# JSON may spend twelve bytes on a character.
TASK_LIMIT = 1280 * 1024
TEXT_LIMIT = 256 * 1024

routes = Routes()


class Events(Struct):
    events: list[Event]


class Context(Struct):
    text: str


class Clearance(Struct):
    workspaces: list[Cleared]


class Move(Struct):
    verb: str
    sources: tuple[Status, ...]
    target: Status


class Rules(Struct):
    moves: list[Move]  # those that a person can make
    profiles: list[str]
    policy: Policy


class _OnDemand:
    """The board's code is not even loaded until there is a board, or somebody asks for one."""

    def __init__(self, hub: Hub) -> None:
        self.path = hub.store.folder / "board.db"
        self._hub = hub

    @cached_property
    def board(self) -> "Board":
        from vigilo.board.service import Board

        return Board(self._hub, self.path)


def _board(call: Call) -> "Board":
    return call.hub.get(_OnDemand).board


@routes.service
async def keep_board(hub: Hub) -> AsyncIterator[None]:
    hub.provide(holder := _OnDemand(hub))
    hub.identify_worker = lambda token: holder.board.worker(token)
    if holder.path.exists():
        holder.board.start()
    yield
    if "board" in vars(holder):
        await holder.board.close()


@routes.http("GET", "/api/tasks", for_workers=True)
async def list_tasks(call: Call, query: requests.Filters) -> TaskList:
    """The tasks by status, each with its runs, and without its body and history."""
    return await _board(call).tasks(call.actor, query)


@routes.http("POST", "/api/tasks", body_limit=TASK_LIMIT, for_workers=True)
async def add_task(call: Call, body: requests.NewTask) -> TaskDetail:
    """Add a task. If its idempotency key is in use, that task is returned, with `existing` set."""
    return await _board(call).add(call.actor, body)


@routes.http("POST", "/api/swarms", body_limit=TASK_LIMIT, for_workers=True)
async def add_swarm(call: Call, body: requests.Swarm) -> AddedSwarm:
    """Add workers, a verifier that waits for them and a synthesiser, all or none."""
    return await _board(call).swarm(call.actor, body)


@routes.http("GET", "/api/tasks/{id}", for_workers=True)
async def show_task(call: Call) -> TaskDetail:
    """One task, whole, with its last 200 events."""
    return await _board(call).show(call.actor, call.id)


@routes.http("PATCH", "/api/tasks/{id}", body_limit=TASK_LIMIT, for_workers=True)
async def edit_task(call: Call, body: requests.Edit) -> TaskDetail:
    """Change the fields that are given. Of them, only `max_runtime` affects a worker that is running."""
    return await _board(call).edit(call.actor, call.id, body)


@routes.http("GET", "/api/tasks/{id}/context", for_workers=True)
async def task_context(call: Call) -> Context:
    """What the task's worker is told, as Markdown."""
    return Context(await _board(call).context(call.actor, call.id))


@routes.http("POST", "/api/tasks/{id}/comments", body_limit=TEXT_LIMIT, for_workers=True)
async def comment_on_task(call: Call, body: requests.Remark) -> TaskDetail:
    """Add a comment, which later workers are told."""
    return await _board(call).comment(call.actor, call.id, body.text)


@routes.http("POST", "/api/tasks/{id}/attachments", for_workers=True, takes_file=True)
async def attach_to_task(call: Call, query: FileName) -> TaskDetail:
    """Keep the body as a file of the task."""
    return await _board(call).attach(call.actor, call.id, query.name, call.file())


@routes.http("GET", "/api/tasks/{id}/attachments/{number}")
async def fetch_attachment(call: Call) -> web.Response:
    """The bytes of the attachment whose `id` is `number`."""
    for attachment in (await _board(call).show(call.actor, call.id)).attachments:
        if str(attachment.id) == call.request.match_info["number"]:
            try:
                content = await asyncio.to_thread(Path(attachment.path).read_bytes)
            except OSError as error:
                raise VigiloError(
                    "no_file", f"Cannot read {attachment.path}: {error.strerror}.", 404
                ) from None
            return web.Response(body=content, headers={"Content-Disposition": "attachment"})
    raise VigiloError("no_file", "The task has no such attachment.", 404)


@routes.http("POST", "/api/tasks/{id}/link", for_workers=True)
async def link_task(call: Call, body: requests.Link) -> TaskDetail:
    """Make the task wait for `parent`. A cycle is refused."""
    return await _board(call).link(call.actor, call.id, body.parent)


@routes.http("POST", "/api/tasks/{id}/unlink", for_workers=True)
async def unlink_task(call: Call, body: requests.Link) -> TaskDetail:
    """Stop the task waiting for `parent`."""
    return await _board(call).unlink(call.actor, call.id, body.parent)


@routes.http("POST", "/api/tasks/{id}/heartbeat", body_limit=TEXT_LIMIT, for_workers=True)
async def task_heartbeat(call: Call, body: requests.Heartbeat) -> TaskDetail:
    """Record a sign of life from the task's worker."""
    return await _board(call).heartbeat(call.actor, call.id, body.note)


@routes.http("POST", "/api/tasks/{id}/complete", body_limit=TEXT_LIMIT, for_workers=True)
async def complete_task(call: Call, body: requests.Completion) -> TaskDetail:
    """Hand the work in for review."""
    return await _board(call).complete(call.actor, call.id, body)


@routes.http("POST", "/api/tasks/{id}/block", body_limit=TEXT_LIMIT, for_workers=True)
async def block_task(call: Call, body: requests.Blockage) -> TaskDetail:
    """Stop the task until a person acts or, for a dependency, until its parents are done."""
    return await _board(call).block(call.actor, call.id, body)


def _add_decision(verb: str, description: str, *, for_workers: bool = False) -> None:
    async def decide(call: Call, body: requests.Decision) -> TaskDetail:
        return await _board(call).decide(call.actor, call.id, verb, body)

    decide.__name__, decide.__doc__ = f"{verb}_task", description
    routes.http("POST", f"/api/tasks/{{id}}/{verb}", body_limit=TEXT_LIMIT, for_workers=for_workers)(decide)


_add_decision("approve", "Accept work that is in review.")
_add_decision(
    "retry", "Queue the task for another attempt, ending its worker if it has one. It also sends work back."
)
_add_decision("pause", "Hold the task until it is unblocked, ending its worker if it has one.")
_add_decision("unblock", "Queue a task that is blocked, paused or in triage.")
_add_decision("triage", "Set the task aside to be thought about, ending its worker if it has one.")
_add_decision("archive", "Put away a task that is not running.")
_add_decision("cancel", "Archive an unfinished task, ending its worker if it has one.", for_workers=True)


@routes.http("GET", "/api/board/events", for_workers=True)
async def board_events(call: Call, query: requests.Following) -> Events:
    """Up to 1,000 events, oldest first."""
    return Events(await _board(call).events(call.actor, query))


@routes.http("GET", "/api/board/stats")
async def board_stats(call: Call) -> Stats:
    """Counts of tasks and runs, and the names of the boards and tenants."""
    return await _board(call).stats(call.actor)


@routes.http("GET", "/api/board/rules", for_workers=True)
async def board_rules(call: Call) -> Rules:
    """The legal moves, the profiles that can take a task, and the limits on starting one."""
    from vigilo.board.moves import MOVES

    config = call.hub.config
    moves = [Move(verb, move.sources, move.target) for verb, move in MOVES.items() if move.by != "board"]
    profiles = await offered_profiles(config, call.hub.local_tmux)
    return Rules(moves, [name for name in profiles if can_work(config, name)], config.board)


@routes.http("POST", "/api/board/gc")
async def clear_workspaces(call: Call, body: requests.Clearing) -> Clearance:
    """Remove the workspaces of finished tasks, except those that hold uncommitted work."""
    return Clearance(await _board(call).clear(call.actor, dry_run=body.dry_run))
