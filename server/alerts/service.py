"""The running alerts: from the watcher's changes to each subscription's pushes."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from time import monotonic

from msgspec import Struct

from vigilo.alerts.choices import Choices
from vigilo.alerts.delivery import Delivery, Outcome
from vigilo.alerts.lookout import Lookout
from vigilo.alerts.message import compose, tag_of
from vigilo.alerts.model import Alert, Known
from vigilo.alerts.outbox import Outbox
from vigilo.alerts.pacing import Pacing
from vigilo.alerts.subscriptions import Subscription, Subscriptions
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.tasks import Tasks
from vigilo.web.access import CLI_DEVICE

# A push is noted on disk before it goes, so that a crash cannot repeat it. A slow disk is not waited for.
SAVE_PATIENCE = 0.1

log = logging.getLogger(__name__)


class Memory(Struct, frozen=True):
    known: dict[str, dict[str, Known]] = {}  # by tmux server, then by card
    owed: dict[str, list[str]] = {}  # the keys of cards and notices, by subscription


class Alerts:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._tasks = Tasks()
        self._woken = asyncio.Event()
        self.choices = Choices(hub, self._woken.set)
        self.subscriptions = Subscriptions(hub.store)
        self.delivery = Delivery(hub.store.folder / "vapid.json", hub.config.push_subject)
        self._stored = hub.store.section("announced", Memory, Memory())
        self._memory = self._stored.value
        self._owed_at_start = self._memory.owed
        self._saving: asyncio.Task[None] | None = None
        self._pacing = Pacing()
        self.supervised: set[str] = set()  # the cards whose pane's end is for the board to report
        self.other_needs = 0  # what counts for the app's badge beside the cards
        self._lookouts = {
            tmux.label: Lookout(
                follower, self._memory.known.get(tmux.label), self.supervised, self._tasks, self._woken.set
            )
            for tmux, follower in hub.watcher.followers.items()
        }
        self._outboxes = {key: Outbox() for key in self._memory.owed}
        restored = [alert for lookout in self._lookouts.values() for alert in lookout.transitions.alerts()]
        for key, card_ids in self._memory.owed.items():
            self._outboxes[key].add(alert for alert in restored if alert.key in card_ids)
        for alert in restored:
            alert.late = True

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._hub.devices.on_revoke.append(self._forget)
        try:
            with self._hub.watcher.listening(lambda urgent: self._woken.set() if urgent else None):
                async with self._tasks:
                    if self.subscriptions.all():
                        self._tasks.start(self.delivery.signer())
                    self._tasks.start(self._run())
                    yield
        finally:
            await self._save()
            await self.delivery.close()

    def announce(
        self,
        name: str,
        reason: str,
        link: str,
        still_true: Callable[[], bool] | None = None,
        *,
        if_owed: bool = False,
    ) -> None:
        """One push to every device, after its snooze or quiet hours. `link` is a fragment, as "#usage".

        `name` and `reason` show on a locked phone, so they must hold nothing from a pane. With `if_owed`, it
        goes only to the devices that were still waiting for it when vigilo last stopped.
        """
        alert = Alert(f"notice:{name}", name, "notice", reason, link, still_true or (lambda: True))
        for subscription in self.subscribed():
            if not if_owed or alert.key in self._owed_at_start.get(subscription.id, ()):
                self._outboxes.setdefault(subscription.id, Outbox()).add([alert])
        self._woken.set()

    def subscribed(self) -> list[Subscription]:
        paired = {device.id for device in (*self._hub.devices.all(), CLI_DEVICE)}
        return [each for each in self.subscriptions.all() if each.device in paired]

    async def push(self, subscription: Subscription, alerts: Sequence[Alert]) -> Outcome:
        """Send at once, whatever the device's preferences, and note how it went."""
        badge = self.other_needs + sum(
            pane.state in ("ask", "dead") or pane.settling.unseen or pane.settling.unsure
            for pane in self._hub.watcher.shown()
            if not pane.ending
        )
        app_url = subscription.app_url or self._hub.url or "http://localhost/"
        outcome = await self.delivery.send(subscription, compose(alerts, app_url, badge), tag_of(alerts))
        if outcome.gone:
            await self.subscriptions.expire(subscription)
        else:
            await self.subscriptions.record(subscription, outcome.error)
        return outcome

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            due = None
            try:
                due = self._step(monotonic(), time.time())
            except Exception:
                log.exception("Could not work out the alerts")
            with suppress(TimeoutError):
                async with asyncio.timeout(None if due is None else due - monotonic()):
                    await self._woken.wait()

    def _step(self, now: float, wall: float) -> float | None:
        """Do what is due, and return when time alone will next make something due."""
        lookouts = self._lookouts.values()
        raised = [alert for lookout in lookouts for alert in lookout.look(now)]
        coming = sum(len(lookout.transitions.checks_due()) for lookout in lookouts)
        present_at = max(self._hub.watcher.typed_at, self._hub.touched_at)
        released = self._pacing.release(raised, now, present_at, coming)
        dues = [self._pacing.due, *(lookout.due for lookout in lookouts)]
        if (left := self.choices.expire_mutes(wall)) is not None:
            dues.append(now + left)
        subscribed = self.subscribed()
        self._outboxes = {each.id: self._outboxes.get(each.id) or Outbox() for each in subscribed}
        for subscription in subscribed:
            outbox, preferences = (
                self._outboxes[subscription.id],
                self.choices.preferences(subscription.device),
            )
            outbox.add(released)
            quiet = preferences.is_quiet(wall)
            if alerts := outbox.take(now, partial(self.choices.wants, subscription.device), quiet=quiet):
                self._tasks.start(self._deliver(subscription, outbox, alerts))
            elif outbox.waiting and quiet:
                dues.append(now + preferences.next_change(wall))
            elif outbox.waiting and outbox.retry_at > now:
                dues.append(outbox.retry_at)
        self._remember()
        return min((due for due in dues if due is not None), default=None)

    async def _deliver(self, subscription: Subscription, outbox: Outbox, alerts: list[Alert]) -> None:
        retry_after = None
        try:
            if self._saving:
                await asyncio.wait([self._saving], timeout=SAVE_PATIENCE)
            retry_after = (await self.push(subscription, alerts)).retry_after
        finally:
            if retry_after is None:
                outbox.sent()
            else:
                outbox.retry(monotonic(), retry_after)
            self._woken.set()

    def _remember(self) -> None:
        held = set(self._pacing.held)
        known = {label: lookout.transitions.known(held) for label, lookout in self._lookouts.items()}
        memory = Memory(
            {label: cards for label, cards in known.items() if cards is not None},
            {
                key: [alert.key for alert in outbox.waiting]
                for key, outbox in self._outboxes.items()
                if outbox.waiting
            },
        )
        if memory != self._memory:
            self._memory = memory
            self._saving = self._tasks.start(self._save())

    async def _save(self) -> None:
        with suppress(VigiloError):  # the store shows the problem on the sheet
            await self._stored.update(lambda _: self._memory)

    async def _forget(self, device: str) -> None:
        try:
            await self.subscriptions.remove(device)
        finally:
            await self.choices.forget(device)
