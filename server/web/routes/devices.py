import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from msgspec import Meta, Struct

from vigilo.devices import CODE_SECONDS, USE_STEP_SECONDS
from vigilo.hub import Hub
from vigilo.web.access import PAIRING_PATH, tailnet_login
from vigilo.web.routing import Call, Routes

routes = Routes()


class PairRequest(Struct):
    code: Annotated[str, Meta(max_length=64)]
    name: Annotated[str, Meta(max_length=100)] = ""


class Paired(Struct):
    token: str
    id: str


class PairingCode(Struct):
    code: str
    url: str | None
    expires_in: int
    qr: list[str]


class DeviceView(Struct):
    id: str
    name: str
    login: str | None
    created: int
    last_used: int
    current: bool


class DeviceList(Struct):
    devices: list[DeviceView]


def pairing_code(hub: Hub, base_url: str | None) -> PairingCode:
    import segno  # loaded late, as most runs never pair

    code = hub.devices.new_code()
    url = base_url and f"{base_url}#pair={code}"
    qr = ["".join(map(str, row)) for row in segno.make_qr(url).matrix] if url else []
    return PairingCode(code, url, CODE_SECONDS, qr)


@routes.http("POST", PAIRING_PATH, body_limit=1024)
async def pair(call: Call, body: PairRequest) -> Paired:
    """Trade a pairing code for a device token."""
    name = "".join(filter(str.isprintable, body.name)).strip() or "Unnamed device"
    device, token = await call.hub.devices.pair(body.code, name, tailnet_login(call.request))
    return Paired(token, device.id)


@routes.http("POST", "/api/pairing-codes")
async def new_pairing_code(call: Call) -> PairingCode:
    """A single-use code for one more device."""
    hub, origin = call.hub, call.request.headers.get("Origin")
    # Behind a proxy that vigilō was not told about, the asking page knows the address best.
    return pairing_code(hub, f"{origin}/" if origin and hub.url in (None, hub.local_url) else hub.url)


@routes.http("GET", "/api/devices")
async def list_devices(call: Call) -> DeviceList:
    """The paired devices."""
    return DeviceList(
        [
            DeviceView(
                each.id, each.name, each.login, each.created, each.last_used, each.id == call.device.id
            )
            for each in call.hub.devices.all()
        ]
    )


@routes.http("DELETE", "/api/devices/{id}")
async def revoke_device(call: Call) -> None:
    """Revoke a device, close its sockets and drop its push subscription."""
    await call.hub.devices.revoke(call.id)


@routes.service
async def expire_devices(hub: Hub) -> AsyncIterator[None]:
    async def expire() -> None:
        while True:
            await hub.devices.forget_expired()
            await asyncio.sleep(USE_STEP_SECONDS)

    hub.tasks.start(expire())
    yield
