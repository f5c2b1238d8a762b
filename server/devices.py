"""Paired devices, their tokens, and the codes that pair them."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from vigilo.errors import VigiloError
from vigilo.store import Store

CODE_SECONDS = 600
CODE_LENGTH = 8
WRONG_TRIES = 5
MOST_OPEN_CODES = 5
UNUSED_SECONDS = 90 * 86400
# Use is recorded this coarsely, so that requests do not write to disk.
USE_STEP_SECONDS = 3600
# A device's token has no dot in it.
WORKER_TOKEN_PREFIX = "run."
# Crockford's alphabet: the letters that pass for digits are read as those digits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_AS_TYPED = str.maketrans("ILO", "110", "- \t\r\n")


class Device(Struct, frozen=True):
    id: str
    name: str
    token_hash: str
    login: str | None  # the tailnet login that it was paired under
    created: int
    last_used: int


class Actor(NamedTuple):
    """Who is asking: a person on some device, an agent of theirs, or the worker of one run of a task."""

    name: str
    is_person: bool = False
    run: int | None = None
    task: str | None = None


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def unpaired() -> VigiloError:
    return VigiloError("unpaired", "This device is not paired. Run `vigilo pair` on the box for a code.", 401)


class Devices:
    def __init__(self, store: Store) -> None:
        self.on_revoke: list[Callable[[str], Awaitable[None]]] = []
        self._section = store.section("devices", tuple[Device, ...], ())
        self._codes: dict[str, float] = {}
        self._wrong_tries = 0

    def all(self) -> list[Device]:
        return [device for device in self._section.value if time.time() - device.last_used < UNUSED_SECONDS]

    def new_code(self) -> str:
        code = "".join(secrets.choice(_ALPHABET) for _ in range(CODE_LENGTH))
        self._codes = {
            **dict(list(self._codes.items())[1 - MOST_OPEN_CODES :]),
            code: time.time() + CODE_SECONDS,
        }
        self._wrong_tries = 0
        return f"{code[:4]}-{code[4:]}"

    async def pair(self, typed_code: str, name: str, login: str | None) -> tuple[Device, str]:
        """The new device and its token, which is not kept."""
        self._spend(typed_code)
        token = secrets.token_urlsafe(32)
        now = int(time.time())
        device = Device(secrets.token_hex(4), name, token_hash(token), login, now, now)
        await self._section.update(lambda devices: (*devices, device))
        return device, token

    async def authenticate(self, token: str, login: str | None) -> Device:
        hashed = token_hash(token)
        device = next((each for each in self.all() if hmac.compare_digest(each.token_hash, hashed)), None)
        if device is None:
            raise unpaired()
        if device.login not in (None, login):
            message = "This device was paired under another tailnet login. Switch back to it, or pair again."
            raise VigiloError("wrong_login", message, 403)
        now = int(time.time())
        if now - device.last_used > USE_STEP_SECONDS:
            with suppress(VigiloError):  # a full disk must not lock anybody out
                await self._section.update(
                    lambda devices: tuple(
                        replace(d, last_used=now) if d.id == device.id else d for d in devices
                    ),
                    even_unsaved=True,
                )
            if all(each.id != device.id for each in self.all()):  # revoked while that was written
                raise unpaired()
        return device

    async def revoke(self, device_id: str) -> None:
        """Takes effect even if it cannot be saved, and then says so."""
        if all(device.id != device_id for device in self._section.value):
            raise VigiloError("no_device", "No paired device has that id; see `vigilo devices`.", 404)
        # A code that the lost device made would let it straight back in.
        self._codes.clear()
        try:
            await self._section.update(
                lambda devices: tuple(device for device in devices if device.id != device_id),
                even_unsaved=True,
            )
        finally:
            for callback in list(self.on_revoke):
                with suppress(VigiloError):
                    await callback(device_id)

    async def forget_expired(self) -> None:
        for device in set(self._section.value) - set(self.all()):
            with suppress(VigiloError):
                await self.revoke(device.id)

    def _spend(self, typed_code: str) -> None:
        typed = typed_code.upper().translate(_AS_TYPED).encode(errors="replace")
        for code, expiry in self._codes.items():
            if hmac.compare_digest(code.encode(), typed) and time.time() < expiry:
                del self._codes[code]
                return
        self._wrong_tries += 1
        if self._wrong_tries >= WRONG_TRIES:
            self._codes.clear()
        message = "That code is wrong, used or expired. Run `vigilo pair` on the box for a new one."
        raise VigiloError("bad_code", message, 403)
