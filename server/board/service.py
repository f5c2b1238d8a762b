"""The running board: the one layer under the API, and so under the command line, MCP and the app."""

import asyncio
import secrets
from collections.abc import AsyncIterable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from vigilo.alerts.service import Alerts
from vigilo.board import deciding, views, writing
from vigilo.board.context import context
from vigilo.board.dispatcher import Dispatcher
from vigilo.board.keeper import Change, Keeper, Result
from vigilo.board.model import AddedSwarm, Cleared, Event, Glance, Stats, Task, TaskDetail, TaskList
from vigilo.board.requests import Blockage, Completion, Decision, Edit, Filters, Following, NewTask, Swarm
from vigilo.board.rights import in_reach, only_a_person, worker_of
from vigilo.board.supervisor import Supervisor
from vigilo.board.swarm import add_swarm
from vigilo.board.tables import Tables
from vigilo.board.turns import Turns
from vigilo.board.workspaces import Workspaces
from vigilo.devices import Actor, token_hash
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.paths import make_durable
from vigilo.tasks import Tasks
from vigilo.uploads import receive_file
from vigilo.usage.service import Usage

SHUTDOWN_SECONDS = 5
# Neither a worker nor a task that waits for it can still have a use for the workspace.
_FINISHED = """
status IN ('done', 'archived') AND id NOT IN (SELECT task FROM runs WHERE phase != 'released')
AND id NOT IN (SELECT parent FROM links JOIN tasks ON id = child WHERE status NOT IN ('done', 'archived'))
"""


class Board:
    def __init__(self, hub: Hub, path: Path) -> None:
        self._hub = hub
        self._tasks = Tasks()
        self._keeper = Keeper(path, self._committed, partial(hub.watcher.changed, True))
        self._workspaces = Workspaces(hub.store.folder / "workspaces")
        self._dispatcher = Dispatcher(
            hub, self._tasks, self._keeper, self._workspaces, self._turns, self._publish
        )
        self._supervisor = Supervisor(hub, self._tasks, self._keeper, self._reconsider)
        self._started = self._stopping = False
        self._changed = asyncio.Event()
        self._glance = Glance()
        self._needing: dict[str, object] = {}  # the tasks that were announced, until they move
        hub.on_stop.append(self._stop_waiting)
        hub.problem_sources.extend((lambda: self._keeper.problem, self._unrecorded_problem))

    def start(self) -> None:
        async def dispatch() -> None:
            await self._supervisor.has_looked.wait()
            await self._dispatcher.waker.run(self._dispatcher.step)

        async def supervise() -> None:
            await self._hub.watcher.ready()
            with self._hub.watcher.listening(self._supervisor.on_watcher_change):
                await self._supervisor.waker.run(self._supervisor.step)

        async def catch_up() -> None:
            self._publish(await self._keeper.insist(views.glance))
            query = "SELECT id, notice FROM tasks WHERE notice NOT NULL"
            for task_id, notice in await self._keeper.insist(lambda tables: tables.rows(query)):
                if task_id not in self._needing:
                    self._announce(task_id, notice, if_owed=True)

        if not self._started:
            self._started = True
            self._tasks.start(dispatch())
            self._tasks.start(supervise())
            self._tasks.start(catch_up())
            self._publish()

    async def close(self) -> None:
        # A start that is cut short would leave the person to settle it.
        async with self._tasks:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._dispatcher.starting.acquire(), SHUTDOWN_SECONDS)
        await self._keeper.close()

    async def worker(self, token: str) -> Actor:
        return await self._keeper.do(partial(worker_of, token_hash=token_hash(token)))

    async def tasks(self, actor: Actor, filters: Filters) -> TaskList:
        return await self._view(actor, lambda tables, turns: views.list_tasks(tables, turns, filters))

    async def show(self, actor: Actor, task_id: str) -> TaskDetail:
        return await self._view(actor, lambda tables, turns: views.detail(tables, turns, task_id))

    async def stats(self, actor: Actor) -> Stats:
        return await self._view(actor, views.stats)

    async def context(self, actor: Actor, task_id: str) -> str:
        return await self._keeper.do(lambda tables: context(tables, in_reach(tables, task_id)), actor)

    async def events(self, actor: Actor, following: Following) -> list[Event]:
        deadline = asyncio.get_running_loop().time() + following.wait
        while True:
            changed = self._changed
            found = await self._keeper.do(partial(views.events, following=following), actor)
            if found or self._stopping:
                return found
            try:
                async with asyncio.timeout_at(deadline):
                    await changed.wait()
            except TimeoutError:
                return []

    async def add(self, actor: Actor, new: NewTask) -> TaskDetail:
        return await self._change(actor, writing.add, self._hub.config, new)

    async def edit(self, actor: Actor, task_id: str, changes: Edit) -> TaskDetail:
        return await self._change(actor, writing.edit, self._hub.config, task_id, changes)

    async def comment(self, actor: Actor, task_id: str, text: str) -> TaskDetail:
        return await self._change(actor, writing.comment, task_id, text)

    async def link(self, actor: Actor, task_id: str, parent_id: str) -> TaskDetail:
        return await self._change(actor, writing.link, task_id, parent_id)

    async def unlink(self, actor: Actor, task_id: str, parent_id: str) -> TaskDetail:
        return await self._change(actor, writing.unlink, task_id, parent_id)

    async def heartbeat(self, actor: Actor, task_id: str, note: str) -> TaskDetail:
        return await self._change(actor, deciding.heartbeat, task_id, note)

    async def complete(self, actor: Actor, task_id: str, completion: Completion) -> TaskDetail:
        return await self._change(actor, deciding.complete, task_id, completion)

    async def block(self, actor: Actor, task_id: str, blockage: Blockage) -> TaskDetail:
        return await self._change(actor, deciding.block, task_id, blockage)

    async def decide(self, actor: Actor, task_id: str, verb: str, decision: Decision) -> TaskDetail:
        return await self._change(actor, deciding.decide, task_id, verb, decision)

    async def swarm(self, actor: Actor, swarm: Swarm) -> AddedSwarm:
        def view(tables: Tables, turns: Turns) -> AddedSwarm:
            tasks = views.fill_in(tables, turns, add_swarm(tables, self._hub.config, swarm))
            return AddedSwarm(tasks, existing=tables.last_event is None)

        return await self._view(actor, view)

    async def attach(
        self, actor: Actor, task_id: str, name: str, content: AsyncIterable[bytes]
    ) -> TaskDetail:
        await self._keeper.do(partial(in_reach, task_id=task_id), actor)
        path = await receive_file(self._hub.store.folder / "attachments", name, content)
        for each in (path, path.parent):
            await asyncio.to_thread(make_durable, each)
        shown = "".join(filter(str.isprintable, name.rpartition("/")[2])) or path.name
        try:
            return await self._change(actor, writing.attach, task_id, shown, path)
        except VigiloError:
            path.unlink()
            raise

    async def clear(self, actor: Actor, *, dry_run: bool) -> list[Cleared]:
        """Remove the workspaces of finished tasks, as far as they hold nothing to lose."""

        def finished(tables: Tables) -> set[str]:
            only_a_person(tables, "clear workspaces")
            return {task.unique_name for task in tables.tasks(_FINISHED)}

        async with self._workspaces.lock:
            names = await self._keeper.do(finished, actor)
            return [
                Cleared(parts[0], str(folder), await self._workspaces.clear(folder, dry_run=dry_run))
                for folder in sorted(self._workspaces.root.glob("t*"))
                if "-".join(parts := folder.name.split("-")[:2]) in names
            ]

    async def _change(self, actor: Actor, order: Callable[..., Task], *arguments: object) -> TaskDetail:
        """Carry out an order of `writing` or `deciding`, and show its task as it is afterwards."""

        def view(tables: Tables, turns: Turns) -> TaskDetail:
            shown = views.detail(tables, turns, order(tables, *arguments).id)
            shown.existing = order is writing.add and tables.last_event is None
            return shown

        return await self._view(actor, view)

    async def _view(self, actor: Actor, view: Callable[[Tables, Turns], Result]) -> Result:
        turns_in = self._turns()
        return await self._keeper.do(lambda tables: view(tables, turns_in(tables)), actor)

    def _turns(self) -> Callable[[Tables], Turns]:
        """What admission needs from outside the database is taken here, on the event loop."""
        hub, unrecorded = self._hub, self._supervisor.unrecorded
        return partial(Turns, config=hub.config, windows=hub.get(Usage).windows(), unrecorded=unrecorded)

    def _unrecorded_problem(self) -> str | None:
        tasks = ", ".join(sorted(self._supervisor.unrecorded))
        return tasks and (
            f"A worker is still running for {tasks}, but the board has no record of it, as after a restore. "
            "Look at its session and end it; until then no other is started."
        )

    def _reconsider(self) -> None:
        self._dispatcher.waker.wake()
        self._publish()

    def _stop_waiting(self) -> None:
        self._stopping = True
        self._changed.set()

    def _committed(self, change: Change) -> None:
        self.start()
        for task_id, notice in change.notices.items():
            self._needing.pop(task_id, None)
            if notice:
                self._announce(task_id, notice)
        self._dispatcher.waker.wake()
        self._supervisor.waker.wake()
        self._changed.set()
        self._changed = asyncio.Event()
        self._publish(change.glance)

    def _announce(self, task_id: str, notice: str, *, if_owed: bool = False) -> None:
        need = self._needing[task_id] = object()
        self._hub.get(Alerts).announce(
            f"Task {task_id}",
            notice,
            f"#task={task_id}",
            lambda: self._needing.get(task_id) is need,
            if_owed=if_owed,
        )

    def _publish(self, glance: Glance | None = None) -> None:
        self._glance = replace(glance or self._glance, stamp=secrets.token_hex(4))
        self._hub.get(Alerts).other_needs = self._glance.needs_you
        self._hub.publish("board", self._glance)
