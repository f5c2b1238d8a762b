import asyncio
from contextlib import suppress
from time import monotonic

import msgspec
from aiohttp import WSMsgType, web
from msgspec import Struct

from vigilo.hub import Hub
from vigilo.tasks import Tasks
from vigilo.web.feed import Feed
from vigilo.web.routing import Call, Routes, decode

# Screens that only move are sent this often at most. A change of state or question goes at once.
MOVING_SCREEN_SECONDS = 0.7
# Heavy screens are sent less often still, to spare a metered connection.
MOVING_BYTES_PER_SECOND = 20_000
LONGEST_REST_SECONDS = 5

routes = Routes()


class Message(Struct):
    type: str = ""
    hidden: bool = False


class _Sheet:
    """Sends to one client. One that reads slowly gets fewer messages, never a backlog."""

    def __init__(self, hub: Hub, socket: web.WebSocketResponse) -> None:
        self.hidden = False
        self._hub = hub
        self._socket = socket
        self._changed = asyncio.Event()
        self._urgent = asyncio.Event()

    def wake(self, urgent: bool) -> None:
        if urgent:
            self._urgent.set()
        if urgent or not self.hidden:
            self._changed.set()

    def set_hidden(self, hidden: bool) -> None:
        self.hidden = hidden
        self._hub.watcher.set_viewing(self, not hidden)
        self.wake(False)

    async def send_changes(self) -> None:
        feed = Feed()
        await self._hub.watcher.ready()
        with suppress(ConnectionError):
            while True:
                self._changed.clear()
                self._urgent.clear()
                rest = MOVING_SCREEN_SECONDS
                if message := feed.message(self._hub.watcher.cards(), self._hub.topics()):
                    await self._socket.send_frame(encoded := msgspec.json.encode(message), WSMsgType.TEXT)
                    if message["type"] == "change":
                        rest = min(max(rest, len(encoded) / MOVING_BYTES_PER_SECOND), LONGEST_REST_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._urgent.wait(), rest)
                await self._changed.wait()


@routes.socket("/api/live")
async def live(call: Call, socket: web.WebSocketResponse, hello: Message) -> None:
    hub = call.hub
    sheet = _Sheet(hub, socket)
    sheet.set_hidden(hello.hidden)
    hub.sheets_changed.add(sheet.wake)
    try:
        with hub.watcher.listening(sheet.wake):
            async with Tasks() as tasks:
                tasks.start(sheet.send_changes())
                async for received in socket:
                    message = decode(received.data, Message) if received.type == WSMsgType.TEXT else Message()
                    if message.type == "ping":
                        await socket.send_str('{"type":"pong"}')
                    elif message.type == "visibility":
                        sheet.set_hidden(message.hidden)
                    elif message.type == "touch" and not sheet.hidden:
                        hub.touched_at = monotonic()
    finally:
        hub.sheets_changed.discard(sheet.wake)
        sheet.set_hidden(True)
