"""The watcher: every pane of every tmux server, kept current, and who to tell when one changes."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from vigilo.cards import Card, in_sheet_order
from vigilo.config import Config
from vigilo.errors import VigiloError
from vigilo.patterns_file import PatternsFile
from vigilo.tasks import Tasks
from vigilo.tmux.server import Tmux
from vigilo.watching.follower import Follower
from vigilo.watching.pane import Pane

# Called with True when a state, question or card came or went, and with False when only a screen moved.
Listener = Callable[[bool], None]


class Watcher:
    def __init__(self, servers: Sequence[Tmux], config: Config, patterns: PatternsFile) -> None:
        self.patterns = patterns
        self.followers = {tmux: Follower(tmux, config, patterns, self.changed) for tmux in servers}
        self._poll_seconds = config.poll_seconds
        self._listeners: list[Listener] = []
        self._viewers: set[object] = set()

    async def run(self) -> None:
        async with Tasks() as tasks:
            for follower in self.followers.values():
                tasks.start(follower.run())
            while True:
                await asyncio.sleep(self._poll_seconds)
                if self.patterns.refresh():
                    for follower in self.followers.values():
                        follower.read_again()
                    self.changed(True)

    async def ready(self) -> None:
        """Wait for the first word from each local server. A box may take long, and delays nothing."""
        for tmux, follower in self.followers.items():
            if tmux.box is None:
                await follower.ready.wait()

    def shown(self) -> list[Pane]:
        return [pane for follower in self.followers.values() for pane in follower.shown()]

    def cards(self) -> list[Card]:
        return in_sheet_order([self.card(pane) for pane in self.shown()])

    def card(self, pane: Pane) -> Card:
        return pane.card(monotonic(), self.followers[pane.tmux].unreachable_since)

    def find(self, card_id: str) -> Pane | None:
        """Also a pane that has just lost its card, since a terminal or a reply may still refer to it."""
        for follower in self.followers.values():
            for pane in (*follower.panes.values(), *follower.vanished):
                if pane.id == card_id:
                    return pane
        return None

    def pane(self, card_id: str) -> Pane:
        if pane := self.find(card_id):
            return pane
        raise VigiloError("no_card", "That session is gone.", 404)

    async def look(self, pane: Pane) -> bool:
        """Capture `pane` afresh, and say whether it still exists."""
        return await self.followers[pane.tmux].look(pane)

    def mark_seen(self, pane: Pane) -> None:
        pane.settling.unseen = False
        self.changed(True)

    def dismiss(self, pane: Pane) -> None:
        if pane.state != "dead":
            raise VigiloError("not_dead", "Only a dead card can be dismissed.", 409)
        pane.dismissed = True
        follower = self.followers[pane.tmux]
        follower.vanished = [other for other in follower.vanished if other is not pane]
        self.changed(True)

    @property
    def typed_at(self) -> float:
        """When a key was last pressed at an attached tmux client, on the monotonic clock."""
        return max(follower.typed_at for follower in self.followers.values())

    def set_viewing(self, viewer: object, viewing: bool) -> None:
        if viewing:
            self._viewers.add(viewer)
        else:
            self._viewers.discard(viewer)
        for follower in self.followers.values():
            follower.set_watched(bool(self._viewers))

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        """`listener` runs in the midst of an update, so it should do no more than wake a task."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def changed(self, urgent: bool) -> None:
        for listener in self._listeners:
            listener(urgent)
