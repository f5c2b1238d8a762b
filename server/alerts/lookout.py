"""Feeding what the watcher knows of one tmux server to its `Transitions`."""

from collections.abc import Callable, Container, Mapping
from time import monotonic

from vigilo.alerts.model import NEVER, Alert, Known, Need, Sighting
from vigilo.alerts.transitions import Transitions
from vigilo.errors import VigiloError
from vigilo.tasks import Tasks
from vigilo.watching.follower import RETRY_SECONDS, Follower
from vigilo.watching.pane import Pane


class Lookout:
    def __init__(
        self,
        follower: Follower,
        known: Mapping[str, Known] | None,
        supervised: Container[str],
        tasks: Tasks,
        wake: Callable[[], None],
    ) -> None:
        tmux = follower.tmux
        self.transitions = Transitions(known, tmux.name if tmux.box else None)
        self.due: float | None = None
        self._follower = follower
        self._known = known or {}
        self._supervised = supervised
        self._tasks = tasks
        self._wake = wake
        self._checked_at = self._failed_at = NEVER
        self._checking = False

    def look(self, now: float) -> list[Alert]:
        """The new alerts. Afterwards `due` says when to look again even if nothing changes."""
        follower, transitions = self._follower, self.transitions
        self.due = None
        if follower.status.status == "starting":
            return []
        if follower.status.status == "unreachable":
            raised = transitions.lose(now)
            self.due = transitions.outage_due
            return raised
        follower.shown()  # which names the panes
        panes = [*follower.panes.values(), *follower.vanished]
        if not transitions.started:
            self._restore_unseen(panes)
        sightings = [sighting(pane, supervised=pane.id in self._supervised) for pane in panes]
        raised = transitions.observe(sightings, now, self._checked_at)
        if (checks := transitions.checks_due()) and not self._checking:
            due = max(min(checks), self._failed_at + RETRY_SECONDS)
            if due <= now:
                self._checking = True
                self._tasks.start(self._check())
            else:
                self.due = due
        return raised

    async def _check(self) -> None:
        """One refresh shows whether a need still stands, whether others came with it, and who is typing."""
        started = monotonic()
        try:
            await self._follower.refresh()
            self._checked_at = started
        except VigiloError:
            self._failed_at = monotonic()
        finally:
            self._checking = False
            self._wake()

    def _restore_unseen(self, panes: list[Pane]) -> None:
        """The watcher starts with no memory, but a turn that nobody had looked at is still owed a look."""
        for pane in panes:
            if pane.state == "wait" and self._known.get(pane.id) == Known("wait", ""):
                pane.settling.unseen = True


def sighting(pane: Pane, *, supervised: bool = False) -> Sighting:
    state, settling = pane.state, pane.settling
    need: Need | None = None
    content = ""
    occurrence: object = settling.since
    if pane.ending or (supervised and pane.has_ended):
        pass
    elif state == "ask":
        need, content = "ask", pane.content[0]
        # A reply that changed nothing may have met a second question that looks the same.
        occurrence = pane.content_since, pane.unconfirmed and pane.answered_at
    elif state == "dead":
        need = "dead"
    elif settling.unsure:
        need = "unsure"
    elif state == "wait":
        need, content = "wait", str(pane.reading.progress)
    return Sighting(
        id=pane.id,
        name=pane.name,
        need=need,
        content=content,
        occurrence=occurrence,
        unseen=settling.unseen,
        agent=pane.reading.agent is not None,
        working=state == "work",
        spinning=pane.reading.state == "work",
        replying=pane.lock.locked(),
        answered_at=pane.answered_at,
        resized_at=settling.resized_at,
    )
