import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec
from aiohttp import WSMsgType, web
from msgspec.structs import replace

from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.receipts import Receipt
from vigilo.terminal.bridge import Bridge
from vigilo.terminal.input import PASTE_LIMIT
from vigilo.terminal.messages import Ended, Hello
from vigilo.web.routing import Call, Routes

OPEN_LIMIT = 64
FAREWELL_SECONDS = 1.0

routes = Routes()


class _Terminals:
    def __init__(self) -> None:
        self.open: dict[Bridge, tuple[str, str]] = {}  # each with its device and view
        self.closing: set[asyncio.Task[None]] = set()

    def make_room(self, view: tuple[str, str]) -> None:
        """A view that reconnects ends its old terminal, whose socket may not yet be known to be dead."""
        for bridge, other in self.open.items():
            if view[1] and other == view:
                bridge.replace()
        if len(self.open) >= OPEN_LIMIT:
            raise VigiloError("too_many", f"{OPEN_LIMIT} terminals are open already. Close one first.", 429)

    def close(self, bridge: Bridge) -> None:
        """In a task of its own, since the handler may have been cancelled."""
        del self.open[bridge]
        task = asyncio.create_task(bridge.close())
        self.closing.add(task)
        task.add_done_callback(self.closing.discard)


@routes.service
async def terminals(hub: Hub) -> AsyncIterator[None]:
    hub.provide(_Terminals())
    yield
    await asyncio.gather(*hub.get(_Terminals).closing)


# JSON can take six bytes for one of a paste.
@routes.socket("/api/sessions/{id}/terminal", message_limit=8 * PASTE_LIMIT)
async def terminal(call: Call, socket: web.WebSocketResponse, hello: Hello) -> None:
    try:
        await _serve(call, socket, hello)
    except VigiloError as error:
        with suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_SECONDS):
                await socket.send_frame(msgspec.json.encode(Ended(error.code, error.message)), WSMsgType.TEXT)
        raise


async def _serve(call: Call, socket: web.WebSocketResponse, hello: Hello) -> None:
    hub, device = call.hub, call.device
    await hub.watcher.ready()
    pane = call.pane

    def record() -> None:
        hub.receipts.add(replace(Receipt.about(device, pane, "terminal"), outcome="done"))

    everyone, view = hub.get(_Terminals), (device.id, hello.view)
    everyone.make_room(view)
    bridge = Bridge(call, socket, hello)
    everyone.open[bridge] = view
    try:
        await bridge.run(record)
    finally:
        everyone.close(bridge)
