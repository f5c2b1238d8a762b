from collections.abc import AsyncIterator

from msgspec import Struct

from vigilo.host.tailnet import Tailnet
from vigilo.hub import Hub
from vigilo.web.routing import Call, Routes

routes = Routes()


class Addresses(Struct):
    url: str | None
    targets: list[str]


@routes.service
async def follow_tailnet(hub: Hub) -> AsyncIterator[None]:
    tailnet = Tailnet(hub)
    hub.provide(tailnet)
    hub.tasks.start(tailnet.follow())
    yield


@routes.http("GET", "/api/addresses")
async def get_addresses(call: Call) -> Addresses:
    """The address for a phone, looked up afresh, and what the server listens on."""
    tailnet = call.hub.get(Tailnet)
    await tailnet.refresh()
    return Addresses(call.hub.url, tailnet.targets)
