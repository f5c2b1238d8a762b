"""Declaring routes. A handler's annotations validate its body and describe it in the OpenAPI document."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

import msgspec
from aiohttp import web

from vigilo.devices import Actor, Device
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.uploads import check_size
from vigilo.watching.pane import Pane

BODY_LIMIT = 64 * 1024
# Sent by an agent that uses the person's credential, to give up what only a person may do.
AGENT_HEADER = "Vigilo-Agent"

_LIMIT = re.compile(
    r"Expected `(?P<kind>\w+)`(?P<length> of length)? (?P<sign>[<>]=?) (?P<bound>[-\d.]+) - at `\$.*\.(?P<field>\w+)`"
)
_BOUNDS = {"<=": "at most", ">=": "at least", "<": "less than", ">": "more than"}

HUB = web.AppKey("hub", Hub)
DEVICE = web.RequestKey("device", Device)
WORKER = web.RequestKey("worker", Actor)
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
    def actor(self) -> Actor:
        if WORKER in self.request:
            return self.request[WORKER]
        return (
            Actor("agent")
            if AGENT_HEADER in self.request.headers
            else Actor(self.device.name, is_person=True)
        )

    @property
    def id(self) -> str:
        return self.request.match_info["id"]

    @property
    def pane(self) -> Pane:
        return self.hub.watcher.pane(self.id)

    def file(self) -> AsyncIterator[bytes]:
        if self.request.content_type == "multipart/form-data":
            raise VigiloError("bad_request", "Send the file itself as the body, not a form.", 415)
        check_size(self.request.content_length or 0)
        return self.request.content.iter_any()


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Awaitable[object]]
    socket: bool = False
    body_limit: int = BODY_LIMIT
    for_workers: bool = False  # the credential of a task's worker opens no other route
    takes_file: bool = False
    hints: dict[str, Any] = field(default_factory=dict)

    async def handle(self, request: web.Request) -> web.StreamResponse:
        call = Call(request)
        if self.socket:
            await self.handler(call, request[SOCKET], decode(request[HELLO], self.hints["hello"]))
            return request[SOCKET]
        arguments = {}
        if "query" in self.hints:
            with _as_bad_request():
                arguments["query"] = msgspec.convert(dict(request.query), self.hints["query"], strict=False)
        if "body" in self.hints:
            arguments["body"] = decode(await self._read(request), self.hints["body"])
        result = await self.handler(call, **arguments)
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

    An HTTP handler takes a Call, and a `query` or `body` if it has one; it returns a Struct or None. A
    WebSocket handler takes the Call, the open socket and `hello`, its first message.
    """

    def __init__(self) -> None:
        self.routes: list[Route] = []
        self.services: list[Callable[[Hub], AbstractAsyncContextManager[None]]] = []

    def http(
        self,
        method: str,
        path: str,
        *,
        body_limit: int = BODY_LIMIT,
        for_workers: bool = False,
        takes_file: bool = False,
    ) -> Callable[[Handler], Handler]:
        return self._adder(
            method, path, body_limit=body_limit, for_workers=for_workers, takes_file=takes_file
        )

    def socket(self, path: str, *, message_limit: int = BODY_LIMIT) -> Callable[[Handler], Handler]:
        return self._adder("GET", path, socket=True, body_limit=message_limit)

    def service(self, lifetime: Callable[[Hub], AsyncIterator[None]]) -> None:
        """Runs up to its `yield` before the first request, and from there on at shutdown."""
        self.services.append(asynccontextmanager(lifetime))

    def _adder(self, method: str, path: str, **traits: Any) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.routes.append(Route(method, path, handler, hints=get_type_hints(handler), **traits))
            return handler

        return add


def decode(data: bytes | str, kind: type[Body]) -> Body:
    with _as_bad_request():
        return msgspec.json.decode(data, type=kind)


@contextmanager
def _as_bad_request() -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise VigiloError("bad_request", _in_words(str(error))) from None


def _in_words(complaint: str) -> str:
    """msgspec's complaint about a limit, for the person who typed the value."""
    found = _LIMIT.fullmatch(complaint)
    if found is None:
        return f"The request is not as expected: {complaint}."
    bound = f"{_BOUNDS[found['sign']]} {float(found['bound']):,.0f}"
    unit = "characters" if found["kind"] == "str" else "entries"
    if found["length"] and (found["sign"], found["bound"]) == (">=", "1"):
        return f"`{found['field']}` cannot be empty."
    return (
        f"`{found['field']}` can have {bound} {unit}."
        if found["length"]
        else f"`{found['field']}` must be {bound}."
    )


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
