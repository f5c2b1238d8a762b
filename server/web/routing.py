"""Declaring routes. A handler's annotations validate its body and describe it in the OpenAPI document."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

import msgspec
from aiohttp import web

from vigilo.devices import Device
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.watching.pane import Pane

BODY_LIMIT = 64 * 1024

HUB = web.AppKey("hub", Hub)
DEVICE = web.RequestKey("device", Device)
SOCKET = web.RequestKey("socket", web.WebSocketResponse)
HELLO = web.RequestKey("hello", str)

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[object]])
Body = TypeVar("Body")


@dataclass(frozen=True)
class Call:
    request: web.Request

    @property
    def hub(self) -> Hub:
        return self.request.app[HUB]

    @property
    def device(self) -> Device:
        return self.request[DEVICE]

    @property
    def id(self) -> str:
        return self.request.match_info["id"]

    @property
    def pane(self) -> Pane:
        return self.hub.watcher.pane(self.id)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Awaitable[object]]
    socket: bool = False
    body_limit: int = BODY_LIMIT
    hints: dict[str, Any] = field(default_factory=dict)

    async def handle(self, request: web.Request) -> web.StreamResponse:
        call = Call(request)
        if self.socket:
            await self.handler(call, request[SOCKET], decode(request[HELLO], self.hints["hello"]))
            return request[SOCKET]
        if "body" in self.hints:
            result = await self.handler(call, decode(await self._read(request), self.hints["body"]))
        else:
            result = await self.handler(call)
        return result if isinstance(result, web.StreamResponse) else json_response(result or {})

    async def _read(self, request: web.Request) -> bytes:
        body = bytearray()
        while max(len(body), request.content_length or 0) <= self.body_limit:
            if not (chunk := await request.content.readany()):
                return bytes(body)
            body += chunk
        raise VigiloError("too_long", f"The request is over {self.body_limit // 1024} KiB.", 413)


class Routes:
    """The routes of one module in `web/routes`, where the app finds them under the name `routes`.

    An HTTP handler takes a Call and, if it has one, a `body`; it returns a Struct or None. A WebSocket
    handler takes the Call, the open socket and `hello`, its first message.
    """

    def __init__(self) -> None:
        self.routes: list[Route] = []
        self.services: list[Callable[[Hub], AbstractAsyncContextManager[None]]] = []

    def http(self, method: str, path: str, *, body_limit: int = BODY_LIMIT) -> Callable[[Handler], Handler]:
        return self._adder(method, path, False, body_limit)

    def socket(self, path: str, *, message_limit: int = BODY_LIMIT) -> Callable[[Handler], Handler]:
        return self._adder("GET", path, True, message_limit)

    def service(self, lifetime: Callable[[Hub], AsyncIterator[None]]) -> None:
        """Runs up to its `yield` before the first request, and from there on at shutdown."""
        self.services.append(asynccontextmanager(lifetime))

    def _adder(self, method: str, path: str, socket: bool, limit: int) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.routes.append(Route(method, path, handler, socket, limit, get_type_hints(handler)))
            return handler

        return add


def decode(data: bytes | str, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise VigiloError("bad_request", f"The request is not as expected: {error}.") from None


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
