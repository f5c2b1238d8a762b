"""Replies as devices send them: each acted on once, whatever happens to the connection, and receipted."""

import asyncio
import hashlib
import secrets
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vigilo.devices import Device
from vigilo.errors import VigiloError
from vigilo.receipts import Receipt, Receipts
from vigilo.replying.answer import answer, stale
from vigilo.replying.model import Echo, Outcome, Reply, refusal
from vigilo.tasks import Tasks
from vigilo.watcher import Watcher

REMEMBERED_KEYS = 200


class Settled(Struct, frozen=True, omit_defaults=True):
    sent: bool
    echo: Echo | None = None


class _Attempt(NamedTuple):
    request: bytes
    result: asyncio.Task[Outcome | VigiloError]


class Replier:
    def __init__(self, watcher: Watcher, receipts: Receipts, tasks: Tasks) -> None:
        self._watcher = watcher
        self._receipts = receipts
        self._tasks = tasks
        self._attempts: dict[str, _Attempt | None] = {}  # None: settled as not sent

    async def reply(self, device: Device, card_id: str, reply: Reply, key: str | None) -> Outcome:
        attempt_id = _attempt_id(device, key or secrets.token_hex())
        request = hashlib.sha256(msgspec.json.encode((card_id, reply))).digest()
        if attempt_id not in self._attempts:
            result = self._tasks.start(self._attempt(attempt_id, device, card_id, reply))
            self._remember(attempt_id, _Attempt(request, result))
        attempt = self._attempts[attempt_id]
        if attempt is None:
            raise VigiloError(
                "withdrawn", "This reply was already reported as not sent, so it was dropped.", 409
            )
        if attempt.request != request:
            raise refusal("key_reused", "That Idempotency-Key was used for another reply; make a new one.")
        outcome = await asyncio.shield(attempt.result)
        if key is None:
            self._attempts.pop(attempt_id, None)
        if isinstance(outcome, VigiloError):
            raise VigiloError(outcome.code, outcome.message, outcome.status, **outcome.details)
        return outcome

    async def settle(self, device: Device, key: str) -> Settled:
        """Say whether the reply with this key was typed, and if it has not come yet, refuse it when it does."""
        attempt_id = _attempt_id(device, key)
        if attempt := self._attempts.get(attempt_id):
            outcome = await asyncio.shield(attempt.result)
            return Settled(True, outcome.echo) if isinstance(outcome, Outcome) else Settled(False)
        self._remember(attempt_id, None)
        # It may have been sent before a restart.
        for receipt in await asyncio.to_thread(self._receipts.latest):
            if receipt.id == attempt_id and receipt.outcome in ("seen", "unconfirmed", "partial"):
                return Settled(True, receipt.outcome)
        return Settled(False)

    async def _attempt(
        self, attempt_id: str, device: Device, card_id: str, reply: Reply
    ) -> Outcome | VigiloError:
        pane = self._watcher.find(card_id)
        if pane is None:
            return stale(self._watcher, None)
        receipt = replace(
            Receipt.about(device, pane, reply.kind),
            id=attempt_id,
            options=reply.options or (() if reply.option is None else (reply.option,)),
            key=reply.key,
        )
        # Written first, so that a crash in the middle of a reply leaves the truth behind.
        self._receipts.add(receipt)
        try:
            outcome = await answer(self._watcher, pane, reply)
        except VigiloError as error:
            self._receipts.add(replace(receipt, outcome="stale" if error.code == "stale" else "refused"))
            # A copy without the traceback, whose frames would keep the text in memory.
            return VigiloError(error.code, error.message, error.status, **error.details)
        self._receipts.add(replace(receipt, outcome=outcome.echo))
        return outcome

    def _remember(self, attempt_id: str, attempt: _Attempt | None) -> None:
        self._attempts[attempt_id] = attempt
        if len(self._attempts) > REMEMBERED_KEYS:
            del self._attempts[next(iter(self._attempts))]


def _attempt_id(device: Device, key: str) -> str:
    return hashlib.sha256(f"{device.id} {key}".encode(errors="replace")).hexdigest()[:24]
