"""Choosing when to be alerted: mutes for every device, and preferences for each."""

import time
from collections.abc import AsyncIterator

from msgspec import Struct
from msgspec.structs import asdict

from vigilo.alerts.preferences import Minutes, Preferences, QuietHours, TimeZone, find_zone
from vigilo.alerts.service import Alerts
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.web.routing import Call, Routes

routes = Routes()


class Mute(Struct):
    minutes: Minutes | None


class Muted(Struct):
    muted: bool
    until: float | None


class Snooze(Struct):
    minutes: Minutes


class NewPreferences(Struct):
    questions_only: bool = False
    quiet_hours: QuietHours | None = None
    time_zone: TimeZone = "UTC"


@routes.service
async def run_alerts(hub: Hub) -> AsyncIterator[None]:
    alerts = Alerts(hub)
    hub.provide(alerts)
    async with alerts.running():
        yield


@routes.http("POST", "/api/sessions/{id}/mute")
async def mute(call: Call, body: Mute) -> Muted:
    """Send no pushes for this card for so many minutes. 0 unmutes, and null mutes until then."""
    await call.hub.watcher.ready()
    until = None if body.minutes is None else _after(body.minutes) or 0
    await call.hub.get(Alerts).choices.mute(call.pane.id, until)
    return Muted(until != 0, until or None)


@routes.http("POST", "/api/push/snooze")
async def snooze(call: Call, body: Snooze) -> Preferences:
    """Keep this device's pushes back for so many minutes. 0 ends the snooze."""
    return await call.hub.get(Alerts).choices.change(call.device.id, snoozed_until=_after(body.minutes))


@routes.http("GET", "/api/push/preferences")
async def get_preferences(call: Call) -> Preferences:
    """When this device wants pushes."""
    return call.hub.get(Alerts).choices.preferences(call.device.id)


@routes.http("PUT", "/api/push/preferences")
async def put_preferences(call: Call, body: NewPreferences) -> Preferences:
    """Replace this device's preferences. A snooze stays as it is."""
    if body.quiet_hours and body.quiet_hours.start == body.quiet_hours.end:
        raise VigiloError("bad_request", "Quiet hours must end at another time than they start.")
    if body.quiet_hours and find_zone(body.time_zone) is None:
        message = f"The box does not know the time zone {body.time_zone!r}; install its tzdata package."
        raise VigiloError("bad_time_zone", message)
    return await call.hub.get(Alerts).choices.change(call.device.id, **asdict(body))


def _after(minutes: float) -> float | None:
    return time.time() + minutes * 60 if minutes else None
