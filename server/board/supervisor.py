"""Keeping each run true to its pane: finding it, ending it when its run is over, and noticing its end."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from vigilo.alerts.service import Alerts
from vigilo.board import runs
from vigilo.board.keeper import Keeper
from vigilo.board.runs import Claim
from vigilo.board.tables import Tables
from vigilo.board.waking import Waker
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.tasks import Tasks
from vigilo.tmux.marks import Marked, end_marked, foreground_of, marked_panes
from vigilo.tmux.server import Tmux
from vigilo.watching.pane import Pane

# A worker that has said its last word gets the answer, and an agent may finish its sentence.
SHORTEST_FAREWELL = 1.0
LONGEST_FAREWELL = 15.0
CLOSING_STEP = 0.2
# For a run whose pane the watcher does not show.
BLIND_STEP = 2.0

# The last words of a worker are only in its dead pane, which stays for as long as they explain a block.
_IS_EVIDENCE = """
SELECT 1 FROM tasks JOIN runs ON runs.task = tasks.id
WHERE runs.id = ? AND block_kind = 'gave_up' AND runs.ended_at = moved_at
"""


class Supervisor:
    def __init__(self, hub: Hub, tasks: Tasks, keeper: Keeper, on_unrecorded: Callable[[], None]) -> None:
        self.waker = Waker()
        self.has_looked = asyncio.Event()  # at the panes of the server on which workers start
        self.unrecorded: frozenset[str] = frozenset()  # the tasks whose worker the database has no run for
        self._on_unrecorded = on_unrecorded
        self._hub = hub
        self._tasks = tasks
        self._keeper = keeper
        self._local = {tmux.socket: tmux for tmux in hub.watcher.followers if tmux.box is None}
        self._panes: dict[int, Pane] = {}  # by run
        self._ending: set[int] = set()
        self._to_tidy = set(self._local)  # the servers that may hold panes of released runs

    def on_watcher_change(self, urgent: bool) -> None:
        if urgent and any(pane.has_ended for pane in self._panes.values()):
            self.waker.wake()

    async def step(self) -> float | None:
        """Compare the claims with the panes, and return when to do so again even if nothing happens."""
        # Those that the dispatcher is still starting are its own. The rest were settled before the listing.
        claims = await self._keeper.insist(
            partial(runs.claims, where="phase IN ('running', 'start_unknown')")
        )
        dues = []
        for socket in {claim.socket for claim in claims} | self._to_tidy:
            tmux = self._local.get(socket) or Tmux(binary=self._hub.config.tmux, socket=socket)
            try:
                panes = {pane.mark: pane for pane in await marked_panes(tmux)}
                self._to_tidy.discard(socket)
                for claim in claims:
                    if claim.socket == socket:
                        dues.append(await self._follow(tmux, claim, panes.get(claim.mark)))
                await self._tidy(tmux, panes)
                if tmux is self._hub.local_tmux and await self._find_unrecorded(panes):
                    self._to_tidy.add(socket)
                    dues.append(time.time() + BLIND_STEP)
            except VigiloError:  # nothing is known, so every claim stands
                self._to_tidy.add(socket)
                dues.append(time.time() + BLIND_STEP)
        return min(filter(None, dues), default=None)

    async def _follow(self, tmux: Tmux, claim: Claim, marked: Marked | None) -> float | None:
        now = time.time()
        if marked is None and claim.server_id and claim.pane_pid:
            if foreground_of(claim.server_id, claim.pane_pid):  # its server lives, but has lost its socket
                marked = Marked(claim.mark, claim.server_id, "", claim.pane_pid, False, None)
        elif marked is None and claim.phase == "start_unknown" and not claim.outcome:
            await self._keeper.do(partial(runs.not_found, run_id=claim.id))
            return now + BLIND_STEP
        if marked is None or marked.dead:
            await self._release(claim, marked)
            return None
        pane = await self._watch(tmux, claim, marked)
        if claim.outcome is None:
            if claim.deadline and now >= claim.deadline:
                reason = "The worker ran over its time limit."
                await self._keeper.do(partial(runs.fail, run_id=claim.id, outcome="timed_out", reason=reason))
            will_be_told = pane and not pane.has_ended  # it may have ended since the listing
            return min(
                filter(None, (claim.deadline, None if will_be_told else now + BLIND_STEP)), default=None
            )
        if pane:
            pane.ending = True
        speaking = pane and pane.reading.agent and pane.state == "work"
        farewell = LONGEST_FAREWELL if speaking else SHORTEST_FAREWELL
        if claim.outcome not in ("completed", "blocked") or abs(now - (claim.ended_at or 0)) >= farewell:
            self._end(tmux, claim.id, marked)
        return now + CLOSING_STEP

    async def _watch(self, tmux: Tmux, claim: Claim, marked: Marked) -> Pane | None:
        """The watcher's own record of the pane, which tells of its end without our asking."""
        if pane := await self._take_charge(tmux, marked):
            self._panes[claim.id] = pane
        else:
            self._panes.pop(claim.id, None)
        card = pane.id if pane else claim.card
        if (claim.phase, claim.pane_pid, claim.card) != ("running", marked.pane_pid, card):
            where = marked.server_id, marked.pane_pid, card
            await self._keeper.do(lambda tables: runs.sighted(tables, claim.id, *where))
        return pane

    async def _release(self, claim: Claim, marked: Marked | None) -> None:
        pane = self._panes.get(claim.id)
        status, by_person = marked and marked.status, bool(pane and pane.ending)
        await self._keeper.do(lambda tables: runs.pane_ended(tables, claim.id, status, by_person=by_person))
        self._panes.pop(claim.id, None)
        if pane and claim.outcome and marked is None:
            pane.ending = True
            await self._forget(pane)

    async def _tidy(self, tmux: Tmux, panes: dict[str, Marked]) -> None:
        """End what is left of released runs. A pane whose mark is no run's of this board is not ours."""

        def released(tables: Tables) -> list[tuple[Claim, bool]]:
            found = (runs.claims(tables, "mark = ? AND phase = 'released'", mark) for mark in panes)
            return [(run, bool(tables.value(_IS_EVIDENCE, run.id))) for each in found for run in each]

        for run, is_evidence in await self._keeper.do(released) if panes else ():
            marked = panes[run.mark]
            self._to_tidy.add(tmux.socket)
            if marked.dead and is_evidence:
                await self._take_charge(tmux, marked)
            else:
                self._end(tmux, run.id, marked)

    async def _find_unrecorded(self, panes: dict[str, Marked]) -> bool:
        """Such a worker keeps its task from starting. It is not ended, as it may be that of a copy of this board."""
        marks = [mark for mark, pane in panes.items() if not pane.dead]
        tasks = await self._keeper.do(
            lambda tables: [runs.task_of_unrecorded(tables, mark) for mark in marks]
        )
        if (found := frozenset(filter(None, tasks))) != self.unrecorded:
            self.unrecorded = found
            self._on_unrecorded()
        self.has_looked.set()
        return bool(found)

    def _end(self, tmux: Tmux, run_id: int, marked: Marked) -> None:
        async def end() -> None:
            if pane := self._known(tmux, marked):
                pane.ending = True
            try:
                with suppress(VigiloError):  # it is still there at the next step, which tries again
                    await end_marked(tmux, marked)
                    if pane:
                        await self._forget(pane)
            finally:
                self._ending.discard(run_id)

        if run_id not in self._ending:
            self._ending.add(run_id)
            self._tasks.start(end())

    async def _forget(self, pane: Pane) -> None:
        """Take an ended pane off the sheet now. One that left after its last word did not die."""
        await self._hub.watcher.look(pane)
        if pane.vanished_at is not None:
            self._hub.watcher.dismiss(pane)
            self._hub.get(Alerts).supervised.discard(pane.id)

    async def _take_charge(self, tmux: Tmux, marked: Marked) -> Pane | None:
        """Have the watcher show the pane now, and keep its end from raising an alert beside the board's."""
        follower = self._hub.watcher.followers.get(tmux)
        if follower and marked.pane_id and not self._known(tmux, marked):
            await follower.refresh()
        if pane := self._known(tmux, marked):
            self._hub.get(Alerts).supervised.add(pane.id)
        return pane

    def _known(self, tmux: Tmux, marked: Marked) -> Pane | None:
        follower = self._hub.watcher.followers.get(tmux)
        pane = follower.panes.get(marked.pane_id) if follower else None
        return pane if pane and pane.raw.server_id == marked.server_id else None
