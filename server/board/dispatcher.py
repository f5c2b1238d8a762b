"""Starting the tasks that are admitted, as soon as anything changes."""

import asyncio
import shlex
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from vigilo import paths
from vigilo.board import runs
from vigilo.board.context import first_prompt
from vigilo.board.keeper import Keeper
from vigilo.board.model import Outcome, Phase, Verdict
from vigilo.board.runs import Ticket
from vigilo.board.tables import Tables
from vigilo.board.turns import Turns
from vigilo.board.waking import Waker
from vigilo.board.workspaces import Workspaces
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.profiles import all_profiles, profile_argv, takes_prompt
from vigilo.tasks import Tasks
from vigilo.tmux.lifecycle import free_name, start_session
from vigilo.tmux.machine import find_programs
from vigilo.tmux.marks import MARK_OPTION
from vigilo.tmux.server import NoServer, Unreachable
from vigilo.usage.service import Usage

# A new usage reading is no event of the board's, so a task that a quota holds back is asked about again.
QUOTA_SECONDS = 5.0


class Round(NamedTuple):
    tickets: list[Ticket]
    held: set[Verdict]


def dispatch(tables: Tables, turns: Turns, socket: str | None) -> Round:
    """One pass: claim what is admitted, in order of priority and then of age."""
    found = Round([], set())
    ready = "SELECT id, profile, start_at FROM tasks WHERE status = 'ready' ORDER BY priority DESC, number"
    for task_id, profile, start_at in tables.rows(ready):
        verdict = turns.verdict(task_id, profile, start_at)
        if verdict.allowed:
            found.tickets.append(runs.claim(tables, tables.task(task_id), profile, socket))
            turns.take(task_id, profile)
        else:
            found.held.add(verdict)
    return found


class Dispatcher:
    def __init__(
        self,
        hub: Hub,
        tasks: Tasks,
        keeper: Keeper,
        workspaces: Workspaces,
        turns: Callable[[], Callable[[Tables], Turns]],
        on_held: Callable[[], None],
    ) -> None:
        self.waker = Waker()
        self.starting = asyncio.Lock()  # held from the record of a start to that of how it went
        self._hub = hub
        self._tasks = tasks
        self._keeper = keeper
        self._workspaces = workspaces
        self._turns = turns
        self._on_held = on_held
        self._held: set[Verdict] = set()
        self._tmux = hub.local_tmux

    async def step(self) -> float | None:
        """Start what can start, and return when time alone may next let something."""
        await self._hub.get(Usage).logs.loaded.wait()
        turns_in = self._turns()
        (tickets, held), now = await self._keeper.insist(
            lambda tables: (dispatch(tables, turns_in(tables), self._tmux.socket), tables.now)
        )
        for ticket in tickets:
            self._tasks.start(self._launch(ticket))
        if held != self._held:
            self._held = held
            self._on_held()
        dues = (now + QUOTA_SECONDS if verdict.code == "quota" else verdict.until for verdict in held)
        return min(filter(None, dues), default=None)

    async def _launch(self, ticket: Ticket) -> None:
        keeper, task = self._keeper, ticket.task
        prompt = await keeper.insist(partial(first_prompt, task=task))
        try:
            wanted = takes_prompt(all_profiles(self._hub.config).get(ticket.profile, ()))
            argv = profile_argv(self._hub.config, ticket.profile, prompt if wanted else "")
            folder = await self._workspaces.prepare(task.workspace, task.unique_name)
            environment = await self._environment(ticket)
        except VigiloError as error:
            await keeper.insist(partial(_failed, run=ticket.run, error=error, phase="released"))
            return
        async with self.starting:
            if await keeper.insist(partial(runs.begin_start, ticket=ticket, folder=str(folder))):
                await keeper.insist(await self._start(ticket, str(folder), argv, environment))

    async def _start(
        self, ticket: Ticket, folder: str, argv: list[str], environment: dict[str, str]
    ) -> Callable[[Tables], None]:
        """Returns the record of how it went."""
        try:
            name = await free_name(self._tmux, f"task-{ticket.task.id}")
            options = {MARK_OPTION: ticket.mark}
            await start_session(self._tmux, name, folder, argv, environment=environment, options=options)
        except Unreachable:
            return partial(runs.end_start, run_id=ticket.run, phase="start_unknown")
        except VigiloError as error:
            # The supervisor releases the claim, once it has seen that no pane was left behind.
            return partial(_failed, run=ticket.run, error=error, phase="running")
        return partial(runs.end_start, run_id=ticket.run, phase="running")

    async def _environment(self, ticket: Ticket) -> dict[str, str]:
        # A worker has to find `vigilo`, however this one was installed.
        launcher = paths.worker_launcher()
        paths.private_folder(launcher.parent)
        script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m vigilo "$@"\n'.encode()
        if not launcher.exists() or launcher.read_bytes() != script:
            paths.write_private(launcher, script, mode=0o700)
        path, _ = await find_programs(self._tmux, ())
        return {
            "VIGILO_TASK": ticket.task.id,
            "VIGILO_RUN": ticket.token,
            "VIGILO_SOCKET": str(paths.cli_socket()),
            "PATH": f"{launcher.parent}:{path}",
        }


def _failed(tables: Tables, run: int, error: VigiloError, phase: Phase) -> None:
    # A tmux server leaves with its last session, which can be just as we ask it for a new one.
    outcome: Outcome = "interrupted" if isinstance(error, NoServer) else "start_failed"
    runs.fail(tables, run, outcome, error.message)
    runs.end_start(tables, run, phase)
