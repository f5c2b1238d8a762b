"""Following one tmux server: its sweeps, its panes, and whether it answers."""

import asyncio
import logging
import math
from collections.abc import Callable, Iterable
from time import monotonic

from vigilo.cards import ServerStatus
from vigilo.config import Config
from vigilo.errors import VigiloError
from vigilo.patterns_file import PatternsFile
from vigilo.tasks import Tasks
from vigilo.tmux.capture import TERMINAL_SESSION_PREFIX, capture_panes, list_panes, sweep
from vigilo.tmux.machine import find_repos
from vigilo.tmux.records import Listing, Place, RawFrame, Record, Tick
from vigilo.tmux.server import NoServer, Tmux
from vigilo.watching.pane import Pane
from vigilo.watching.repos import repo_name

WATCHED_TICK = 0.24
UNWATCHED_TICK = 1.0
# Each tick walks every window inside tmux, so ticks slow down on a very large server.
TICK_PER_PANE = 0.001
# For what a listing cannot reveal, such as one silent command following another.
SWEEPS_PER_FULL_CAPTURE = 20
# Starting a tmux client costs as much as a quiet sweep does. But a pane that gets busy in the middle of a call
# costs a client at each tick until the next, so calls are shorter while ticks are fast.
WATCHED_SWEEPS_PER_CALL = 2
UNWATCHED_SWEEPS_PER_CALL = 4
# After an unwatched call in which no pane got busy. tmux stands still while it parses a call, so not a large one.
STEADY_SWEEPS_PER_CALL = 10
STEADY_CAPTURES_PER_SWEEP = 30
RETRY_SECONDS = 1.0
# A folder on a dead network mount never answers, and captures must not wait for it.
FOLDER_SECONDS = 2.0
DEAD_CARD_SECONDS = 3600
# A sweep's frame may have been taken just before a direct look, and arrive just after it.
OVERTAKEN_SECONDS = 0.15

log = logging.getLogger(__name__)


class Follower:
    def __init__(
        self, tmux: Tmux, config: Config, patterns: PatternsFile, on_change: Callable[[bool], None]
    ) -> None:
        self.tmux = tmux
        self.panes: dict[str, Pane] = {}  # by tmux's pane id
        self.vanished: list[Pane] = []
        self.status = ServerStatus(tmux.label, "starting")
        self.unreachable_since: float | None = None
        self.typed_at = float("-inf")
        self.ready = asyncio.Event()
        self._config = config
        self._patterns = patterns
        self._on_change = on_change
        self._tasks = Tasks()
        self._watched = False
        self._hurry = asyncio.Event()
        self._catching_up = asyncio.Lock()
        self._calls = 0
        self._sweeps = 0
        self._heard_at = monotonic()
        self._server_id = ""
        self._places: dict[str, Place] = {}
        self._active: set[str] = set()
        self._busy: frozenset[str] = frozenset()
        self._in_call: frozenset[str] = frozenset()  # the panes that the running call captures
        self._steady = False
        self._clock = 0  # the server's, at the last tick
        self._since = 0  # the running call tells of no activity before this second
        self._active_seconds = 0
        self._owed: set[str] = set()
        self._unchecked: dict[str, bytes] | None = None
        self._looked_at: dict[str, float] = {}
        self._repos: dict[str, str | None] = {}
        self._repo_search: asyncio.Task[None] | None = None

    def shown(self) -> list[Pane]:
        """The panes that have a card, each given its name."""
        sessions: dict[str, list[Pane]] = {}
        for pane in self.panes.values():
            if pane.state != "idle" and (pane.reading.agent or pane.state != "work") and not pane.dismissed:
                sessions.setdefault(pane.place.session_id, []).append(pane)
        for pane_id in self._active & self.panes.keys():
            if not ((pane := self.panes[pane_id]).dismissed and pane.state == "dead"):
                sessions.setdefault(pane.place.session_id, [pane])
        for panes in sessions.values():
            for pane in panes:
                place = pane.place
                pane.name = (
                    place.session_name if len(panes) == 1 else f"{place.session_name}:{place.position}"
                )
        return [pane for panes in sessions.values() for pane in panes] + self.vanished

    def set_watched(self, watched: bool) -> None:
        if watched and not self._watched:
            self._hurry.set()
        self._watched = watched

    def read_again(self) -> None:
        for pane in self.panes.values():
            self._update(pane, pane.raw, force=True)

    async def look(self, pane: Pane) -> bool:
        """Capture `pane` afresh, and say whether it still exists."""
        pane_id = pane.frame.pane_id
        try:
            frames = await capture_panes(self.tmux, [pane_id])
        except NoServer:
            frames = []
        if self.panes.get(pane_id) is not pane:
            return False
        if not frames or frames[0].server_id != pane.raw.server_id:
            self._remove([pane_id])
            return False
        self._looked_at[pane_id] = monotonic()
        # Echo can be switched off with no change on the screen.
        self._update(pane, frames[0], force=True)
        return True

    async def refresh(self) -> None:
        """Learn of new, renamed and ended panes now, without waiting for the next sweep."""
        try:
            self._take_listing(await list_panes(self.tmux))
        except NoServer as error:
            self._fail(error)
        await self._catch_up()

    async def run(self) -> None:
        async with self._tasks:
            while True:
                self._hurry.clear()
                # A sweep that is overtaken runs out unheard: killing its client would leak its queue in tmux.
                waits = [self._tasks.start(self._sweep()), self._tasks.start(self._hurry.wait())]
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                waits[1].cancel()

    async def _sweep(self) -> None:
        self._calls += 1
        number = self._calls
        fastest = WATCHED_TICK if self._watched else UNWATCHED_TICK
        poll = self._config.poll_seconds
        ticks = math.ceil(round(poll / max(fastest, min(len(self.panes) * TICK_PER_PANE, UNWATCHED_TICK)), 3))
        interval = poll / ticks

        self._in_call = self._busy.intersection(self.panes)
        if not self.panes:
            sweeps = 1
        elif self._watched:
            sweeps = WATCHED_SWEEPS_PER_CALL
        elif self._steady and len(self._in_call) * ticks <= STEADY_CAPTURES_PER_SWEEP:
            sweeps = STEADY_SWEEPS_PER_CALL
        else:
            sweeps = UNWATCHED_SWEEPS_PER_CALL
        self._steady = sweeps >= UNWATCHED_SWEEPS_PER_CALL
        self._active_seconds = math.floor(interval) + 1
        self._since = self._clock - self._active_seconds

        def on_record(record: Record) -> None:
            if number == self._calls:
                self._take(record)

        try:
            await sweep(self.tmux, self._in_call, sweeps, ticks, interval, on_record, self._since)
            if not self._places:  # with no session, tmux does not wait between ticks
                await asyncio.sleep(RETRY_SECONDS)
        except VigiloError as error:
            if number == self._calls:
                self._fail(error)
                await asyncio.sleep(poll if self.tmux.box else RETRY_SECONDS)

    def _take(self, record: Record) -> None:
        now = self._heard_at = monotonic()
        if isinstance(record, RawFrame):
            if now - self._looked_at.get(record.pane_id, -math.inf) < OVERTAKEN_SECONDS:
                self._owed.add(record.pane_id)
            else:
                self._take_frame(record)
        elif isinstance(record, Listing):
            self._take_listing(record)
            self._sweeps += 1
            if self._sweeps % SWEEPS_PER_FULL_CAPTURE == 0:
                self._owed |= self._places.keys()
                self._repos.clear()
        else:
            self._take_tick(record, now)

    def _take_tick(self, tick: Tick, now: float) -> None:
        self._clock = tick.second
        if tick.second < self._since:  # the clock has been set back, so this call would miss all activity
            self._hurry.set()
        self._busy = tick.active(self._active_seconds)
        if left_out := self._busy - self._in_call:
            self._owed |= left_out
            self._steady = False
        self._settle(now)
        if (self._owed or self._unchecked is not None) and not self._catching_up.locked():
            self._tasks.start(self._catch_up())

    def _take_listing(self, listing: Listing) -> None:
        now = monotonic()
        if listing.server_id != self._server_id:
            self._remove(self.panes)
            self._server_id = listing.server_id
        places = [
            place for place in listing.places if not place.session_name.startswith(TERMINAL_SESSION_PREFIX)
        ]
        # A pane in several sessions belongs to the oldest of them.
        places.sort(key=lambda place: -int(place.session_id[1:]))
        by_pane = {place.pane_id: place for place in places}
        active = {place.pane_id for place in places if place.active}
        changed = (by_pane, active) != (self._places, self._active)
        self._places, self._active = by_pane, active
        self._remove(self.panes.keys() - by_pane.keys())
        self._unchecked = listing.headers
        if listing.typed_ago is not None:
            self.typed_at = now - listing.typed_ago
        self._expire(now)
        if changed:
            for pane_id, pane in self.panes.items():
                self._put(pane, by_pane[pane_id])
            self._on_change(True)

    def _take_frame(self, raw: RawFrame) -> None:
        if raw.server_id != self._server_id:
            return
        self._owed.discard(raw.pane_id)
        if self._unchecked and raw.pane_id in self._unchecked:
            self._unchecked[raw.pane_id] = b""  # this frame is newer than the listing
        try:
            if pane := self.panes.get(raw.pane_id):
                self._update(pane, raw)
            elif place := self._places.get(raw.pane_id):
                pane = self.panes[raw.pane_id] = Pane(
                    self.tmux, raw, place, self._patterns.patterns, monotonic()
                )
                self._put(pane, place)
                # A listing that was overtaken on its way may have missed it.
                self.vanished = [other for other in self.vanished if other.id != pane.id]
                self._on_change(True)
            else:
                self._owed.add(raw.pane_id)
        except Exception:
            log.exception("Could not read pane %s of %s", raw.pane_id, self.tmux.label)

    def _put(self, pane: Pane, place: Place) -> None:
        pane.place = place
        pane.client = self._config.client_of(place.session_name)

    def _update(self, pane: Pane, raw: RawFrame, *, force: bool = False) -> None:
        if force or not raw.looks_like(pane.raw):
            before = pane.summary
            pane.update(raw, self._patterns.patterns, monotonic(), force=force)
            self._on_change(pane.summary != before)
        else:
            pane.raw = raw

    def _settle(self, now: float) -> None:
        for pane in self.panes.values():
            if pane.settling.pending:
                before = pane.summary
                pane.settling.settle(now)
                if pane.summary != before:
                    self._on_change(True)

    async def _catch_up(self) -> None:
        """Capture the panes that the ticks leave out, or may have missed."""
        async with self._catching_up:
            try:
                if self._owed - self._places.keys():
                    self._take_listing(await list_panes(self.tmux))
                headers, self._unchecked = self._unchecked, None
                for pane_id, header in (headers or {}).items():
                    pane = self.panes.get(pane_id)
                    if header and not (pane and pane.raw.is_current(header)):
                        self._owed.add(pane_id)
                owed, self._owed = self._owed & self._places.keys(), set()
                held = {pane_id: self.panes[pane_id].raw for pane_id in owed & self.panes.keys()}
                for raw in await capture_panes(self.tmux, owed) if owed else ():
                    # A frame that arrived in the meantime may be the newer of the two.
                    if raw.pane_id not in self.panes or self.panes[raw.pane_id].raw is held.get(raw.pane_id):
                        self._take_frame(raw)
                await self._find_repos()
            except VigiloError:
                return  # the sweep meets the same fault, and reports it
            self._set_status(ServerStatus(self.tmux.label, "ok"), None)

    async def _find_repos(self) -> None:
        if unknown := {pane.frame.path for pane in self.panes.values()} - self._repos.keys():
            if self.tmux.box is not None:
                self._repos |= await find_repos(self.tmux, unknown)
            elif self._repo_search is None or self._repo_search.done():
                self._repo_search = self._tasks.start(self._search_folders(unknown))
                await asyncio.wait([self._repo_search], timeout=FOLDER_SECONDS)
        for pane in self.panes.values():
            if (repo := self._repos.get(pane.frame.path, pane.repo)) != pane.repo and pane.frame.path:
                pane.repo = repo
                self._on_change(False)

    async def _search_folders(self, folders: set[str]) -> None:
        found = await asyncio.to_thread(lambda: {folder: repo_name(folder) for folder in folders})
        self._repos |= found

    def _remove(self, pane_ids: Iterable[str]) -> None:
        for pane_id in list(pane_ids):
            pane = self.panes.pop(pane_id)
            self._looked_at.pop(pane_id, None)
            died = pane.reading.agent and pane.state in ("work", "ask") and not pane.ending
            pane.vanished_at = monotonic()
            if died:
                self.vanished.append(pane)
            self._on_change(True)

    def _expire(self, now: float) -> None:
        while self.vanished and now - (self.vanished[0].vanished_at or 0) > DEAD_CARD_SECONDS:
            del self.vanished[0]
            self._on_change(True)

    def _fail(self, error: VigiloError) -> None:
        self._expire(monotonic())
        if isinstance(error, NoServer):
            self._remove(self.panes)
            self._places, self._unchecked = {}, None
            self._set_status(ServerStatus(self.tmux.label, "no_server", error.message), None)
        else:
            self._set_status(ServerStatus(self.tmux.label, "unreachable", error.message), self._heard_at)

    def _set_status(self, status: ServerStatus, unreachable_since: float | None) -> None:
        self.ready.set()
        if status != self.status:
            self.status, self.unreachable_since = status, unreachable_since
            self._on_change(True)
