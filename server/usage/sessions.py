"""Each session's figures: those on its screen, and beside them those that its status line last gave."""

from dataclasses import dataclass
from time import monotonic

from msgspec.structs import replace

from vigilo.usage.model import Session, is_old
from vigilo.usage.screen import read_signals
from vigilo.usage.statusline import Status
from vigilo.watcher import Watcher
from vigilo.watching.pane import Pane

KEPT_SECONDS = 24 * 3600
MOST_SESSIONS = 500

# A tmux server's process id and a pane's id, as $TMUX and $TMUX_PANE give them.
Seat = tuple[int, str]


@dataclass
class _Heard:
    status: Status
    at: float
    card: str | None = None
    agent_seen: bool = False


class Sessions:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._heard: dict[Seat | int, _Heard] = {}

    def hear(self, status: Status, seat: Seat | None, now: float) -> bool:
        """Say whether it is news. A status line is also redrawn with figures that are hours old."""
        key = seat or status.session
        last = self._heard.get(key)
        if last and (last.status.session, last.status.figures) == (status.session, status.figures):
            return False
        self._heard.pop(key, None)
        self._heard[key] = _Heard(status, now)
        if len(self._heard) > MOST_SESSIONS:
            del self._heard[next(iter(self._heard))]
        return True

    def from_status_lines(self, now: float) -> list[Session]:
        if not self._heard:
            return []
        panes: dict[Seat | int, Pane] = {
            (pane.frame.server_pid, pane.frame.pane_id): pane
            for follower in self._watcher.followers.values()
            for pane in follower.panes.values()
            if pane.tmux.box is None
        }
        sessions = []
        for key, heard in list(self._heard.items()):
            pane = panes.get(key)
            if _has_ended(heard, pane, now):
                del self._heard[key]
                continue
            if pane:
                heard.card, heard.agent_seen = pane.id, pane.reading.agent == "claude"
            readings = [replace(each, stale=is_old(heard.at, now)) for each in heard.status.readings]
            sessions.append(Session(heard.card, pane.name if pane else None, "claude", readings))
        return sorted(sessions, key=lambda session: (session.name is None, session.name or ""))

    def from_screens(self, now: float) -> list[Session]:
        sessions = []
        for pane in self._watcher.shown():
            lost_at = pane.vanished_at or self._watcher.followers[pane.tmux].unreachable_since
            seen_at = now if lost_at is None else now - (monotonic() - lost_at)
            stale = lost_at is not None or pane.state == "dead"
            if readings := read_signals(pane.reading.signals, seen_at, stale):
                sessions.append(Session(pane.id, pane.name, pane.reading.agent, readings))
        return sessions


def _has_ended(heard: _Heard, pane: Pane | None, now: float) -> bool:
    """A status line can speak before the watcher has seen its pane, or the agent in it."""
    if pane is None:
        return heard.card is not None or now - heard.at > KEPT_SECONDS
    return heard.agent_seen and pane.reading.agent != "claude"
