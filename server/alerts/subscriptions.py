"""Where each device takes its pushes, and how the last one went."""

import base64
import hashlib
import time
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace
from yarl import URL

from vigilo.errors import VigiloError
from vigilo.store import Store
from vigilo.web.origins import is_loopback

MOST_PER_DEVICE = 16

Base64 = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_+/-]+={0,2}$", max_length=128)]


class Keys(Struct, frozen=True):
    p256dh: Base64
    auth: Base64


class Subscription(Struct, frozen=True):
    device: str
    endpoint: str
    keys: Keys
    app_url: str | None  # the app's address as this device reaches it
    last_success: int | None = None
    last_error: str | None = None

    @property
    def id(self) -> str:
        return base64url(hashlib.sha256(self.endpoint.encode()).digest()[:9])


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def is_secure_url(text: str) -> bool:
    """Whether this is an https address, or an http one on loopback, with no credentials in it."""
    if not (text.isascii() and text.isprintable()) or " " in text:
        return False
    try:
        url = URL(text)
        if not url.host or not url.port or "@" in url.raw_authority:
            return False
        return url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    except ValueError:
        return False


class Subscriptions:
    def __init__(self, store: Store) -> None:
        self._section = store.section("subscriptions", tuple[Subscription, ...], ())
        # By device, the id of the last subscription that its push service disowned.
        self._expired = store.section("expired_subscriptions", dict[str, str], {})

    def all(self) -> tuple[Subscription, ...]:
        return self._section.value

    def has_expired(self, subscription: Subscription) -> bool:
        return self._expired.value.get(subscription.device) == subscription.id

    async def add(self, new: Subscription) -> None:
        def with_it(subscriptions: tuple[Subscription, ...]) -> tuple[Subscription, ...]:
            if any(each.endpoint == new.endpoint for each in subscriptions):
                return tuple(
                    replace(new, last_success=each.last_success, last_error=each.last_error)
                    if each.endpoint == new.endpoint
                    else each
                    for each in subscriptions
                )
            oldest = [each for each in subscriptions if each.device == new.device][: 1 - MOST_PER_DEVICE]
            return (*(each for each in subscriptions if each not in oldest), new)

        await self._section.update(with_it)

    async def remove(self, device: str, endpoint: str | None = None) -> None:
        """Takes effect even if it cannot be saved, and then says so."""
        await self._section.update(
            lambda subscriptions: tuple(
                each
                for each in subscriptions
                if each.device != device or endpoint not in (None, each.endpoint)
            ),
            even_unsaved=True,
        )

    async def expire(self, subscription: Subscription) -> None:
        with suppress(VigiloError):
            await self.remove(subscription.device, subscription.endpoint)
        with suppress(VigiloError):
            await self._expired.update(
                lambda expired: {**expired, subscription.device: subscription.id}, even_unsaved=True
            )

    async def record(self, subscription: Subscription, error: str | None) -> None:
        def noted(each: Subscription) -> Subscription:
            if each.endpoint != subscription.endpoint:
                return each
            return replace(
                each, last_error=error, last_success=each.last_success if error else int(time.time())
            )

        with suppress(VigiloError):
            await self._section.update(
                lambda subscriptions: tuple(map(noted, subscriptions)), even_unsaved=True
            )
