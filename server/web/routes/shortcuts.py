from collections.abc import AsyncIterator
from typing import Annotated

from msgspec import Meta, Struct

from vigilo.hub import Hub
from vigilo.web.routing import Call, Routes

DEFAULT_SHORTCUTS = ("continue", "yes, go ahead", "run the tests", "commit this")

routes = Routes()


class Shortcuts(Struct):
    shortcuts: Annotated[tuple[Annotated[str, Meta(min_length=1, max_length=2000)], ...], Meta(max_length=30)]


class _Stored:
    def __init__(self, hub: Hub) -> None:
        self.section = hub.store.section("shortcuts", tuple[str, ...], DEFAULT_SHORTCUTS)


@routes.service
async def load_shortcuts(hub: Hub) -> AsyncIterator[None]:
    hub.provide(_Stored(hub))
    hub.publish("shortcuts", hub.get(_Stored).section.value)
    yield


@routes.http("GET", "/api/shortcuts")
async def get_shortcuts(call: Call) -> Shortcuts:
    """The texts offered above the keyboard."""
    return Shortcuts(call.hub.get(_Stored).section.value)


@routes.http("PUT", "/api/shortcuts", body_limit=512 * 1024)
async def put_shortcuts(call: Call, body: Shortcuts) -> Shortcuts:
    """Replace the shortcuts, for every device."""
    await call.hub.get(_Stored).section.update(lambda _: body.shortcuts)
    call.hub.publish("shortcuts", body.shortcuts)
    return body
