"""Subscribing to pushes, and finding out whether they arrive."""

import asyncio
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct
from yarl import URL

from vigilo.alerts.model import Alert
from vigilo.alerts.preferences import TimeZone, find_zone
from vigilo.alerts.service import Alerts
from vigilo.alerts.subscriptions import Keys, Subscription, is_secure_url
from vigilo.errors import VigiloError
from vigilo.web.access import CLI_DEVICE
from vigilo.web.routing import Call, Routes

Endpoint = Annotated[str, Meta(max_length=2048)]

routes = Routes()


class PushKey(Struct):
    key: str


class NewSubscription(Struct):
    endpoint: Endpoint
    keys: Keys
    app_url: Annotated[str, Meta(max_length=500)] | None = None
    time_zone: TimeZone | None = None


class Subscribed(Struct):
    expired: bool  # its push service has disowned this one before, so the browser should make another
    last_success: int | None
    last_error: str | None


class OldSubscription(Struct):
    endpoint: Endpoint | None = None


class SubscriptionStatus(Struct):
    device: str
    device_name: str
    last_success: int | None
    last_error: str | None


class PushStatus(Struct):
    subscriptions: list[SubscriptionStatus]


class PushResult(Struct):
    device: str
    ok: bool
    message: str


class PushResults(Struct):
    results: list[PushResult]


@routes.http("GET", "/api/push/key")
async def push_key(call: Call) -> PushKey:
    """The `applicationServerKey` to subscribe with, in base64url."""
    return PushKey((await call.hub.get(Alerts).delivery.signer()).public_key)


@routes.http("POST", "/api/push/subscriptions")
async def subscribe(call: Call, body: NewSubscription) -> Subscribed:
    """Take the browser's subscription JSON. Sending it again changes nothing."""
    alerts, device = call.hub.get(Alerts), call.device.id
    if not is_secure_url(body.endpoint):
        raise VigiloError("bad_subscription", "`endpoint` must be an https address, or http on loopback.")
    subscription = Subscription(device, body.endpoint, body.keys, _app_url(call, body.app_url))
    (await alerts.delivery.signer()).check(body.keys)
    await alerts.subscriptions.add(subscription)
    if body.time_zone and find_zone(body.time_zone):
        with suppress(VigiloError):
            await alerts.choices.change(device, time_zone=body.time_zone)
    kept = next((each for each in alerts.subscribed() if each.endpoint == body.endpoint), subscription)
    return Subscribed(alerts.subscriptions.has_expired(kept), kept.last_success, kept.last_error)


@routes.http("DELETE", "/api/push/subscriptions")
async def unsubscribe(call: Call, body: OldSubscription) -> None:
    """Drop this device's subscription with that endpoint, or all of its subscriptions."""
    await call.hub.get(Alerts).subscriptions.remove(call.device.id, body.endpoint)


@routes.http("GET", "/api/push/status")
async def push_status(call: Call) -> PushStatus:
    """How the last push to each subscription went."""
    names = {device.id: device.name for device in (*call.hub.devices.all(), CLI_DEVICE)}
    return PushStatus(
        [
            SubscriptionStatus(each.device, names[each.device], each.last_success, each.last_error)
            for each in call.hub.get(Alerts).subscribed()
        ]
    )


@routes.http("POST", "/api/push/test")
async def push_test(call: Call) -> PushResults:
    """Push to this device now, even in its quiet hours. From the command line, to every device."""
    alerts = call.hub.get(Alerts)
    test = Alert("test", "vigilō", "notice", "Notifications work on this device.", "")
    chosen = [each for each in alerts.subscribed() if call.device.id in (each.device, CLI_DEVICE.id)]
    outcomes = await asyncio.gather(*(alerts.push(each, [test]) for each in chosen))
    return PushResults(
        [
            PushResult(each.device, outcome.error is None, outcome.error or "The push service accepted it.")
            for each, outcome in zip(chosen, outcomes, strict=True)
        ]
    )


def _app_url(call: Call, given: str | None) -> str | None:
    """The address that this device uses. Only the app knows a path prefix, which a proxy strips."""
    headers = call.request.headers
    origin = headers.get("Origin")
    if given is not None:
        if not is_secure_url(given) or (origin and URL(given).origin() != URL(origin).origin()):
            raise VigiloError("bad_subscription", "`app_url` must be the address of the app that subscribes.")
        return str(URL(given).with_query(None).with_fragment(None))
    if origin is None and "X-Forwarded-Host" in headers:
        origin = f"https://{headers['X-Forwarded-Host']}"
    return f"{origin}/" if origin and not (call.hub.url or "").startswith(f"{origin}/") else None
