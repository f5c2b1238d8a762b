"""The one guard in front of every route, HTTP and WebSocket alike. A route is closed unless listed here."""

import asyncio
import hmac
from collections.abc import Sequence
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web
from aiohttp.typedefs import Handler, Middleware
from msgspec import Struct

from vigilo import paths
from vigilo.devices import WORKER_TOKEN_PREFIX, Actor, Device, token_hash, unpaired
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.web.origins import LOGIN_HEADER, admit, from_this_box
from vigilo.web.routing import DEVICE, HELLO, HUB, SOCKET, WORKER, Route, decode

PAIRING_PATH = "/api/pair"
STATIC_ROUTE = "static"
HELLO_SECONDS = 10
HEARTBEAT_SECONDS = 20
CLOSE_SECONDS = 1
# Close codes from 4000 up are the HTTP status that the same fault would have, plus this.
CLOSE_CODE_BASE = 4000

CLI_DEVICE = Device("cli", "command line", "", None, 0, 0)


class _Hello(Struct):
    token: str


def tailnet_login(request: web.Request) -> str | None:
    login = request.headers.get(LOGIN_HEADER)
    if not login or from_this_box(request, request.app[HUB]):
        return None
    return login.encode("ascii", "backslashreplace").decode()


class Access:
    def __init__(self, hub: Hub, routes: Sequence[Route]) -> None:
        self._hub = hub
        self._socket_routes = {route.path: route for route in routes if route.socket}
        self._worker_routes = {(route.method, route.path) for route in routes if route.for_workers}
        self._open: dict[asyncio.Task[web.StreamResponse], tuple[str, web.WebSocketResponse]] = {}
        self._cli_socket = str(paths.cli_socket())
        hub.devices.on_revoke.append(self._revoked)

    @property
    def middleware(self) -> Middleware:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            await admit(request, self._hub)
            resource = request.match_info.route.resource
            path = resource.canonical if resource else ""
            if path in self._socket_routes and web.WebSocketResponse().can_prepare(request):
                return await self._guard_socket(request, handler, self._socket_routes[path])
            if path != PAIRING_PATH and (resource is None or resource.name != STATIC_ROUTE):
                scheme, _, token = request.headers.get("Authorization", "").partition(" ")
                token = token if scheme.lower() == "bearer" else ""
                if token.startswith(WORKER_TOKEN_PREFIX) and self._on_cli_socket(request):
                    request[WORKER] = await self._identify_worker((request.method, path), token)
                else:
                    request[DEVICE] = await self._authenticate(request, token)
            if path in self._socket_routes:
                raise VigiloError("not_a_socket", "Open this route as a WebSocket.")
            return await handler(request)

        return guard

    async def close_sockets(self, _: web.Application) -> None:
        await self._close(None, WSCloseCode.GOING_AWAY)

    def _on_cli_socket(self, request: web.Request) -> bool:
        return bool(request.get_extra_info("sockname") == self._cli_socket)

    async def _identify_worker(self, route: tuple[str, str], token: str) -> Actor:
        if route not in self._worker_routes or self._hub.identify_worker is None:
            raise VigiloError("person_only", "Only a person can do this, and this is a task's worker.", 403)
        return await self._hub.identify_worker(token)

    async def _authenticate(self, request: web.Request, token: str) -> Device:
        if self._on_cli_socket(request) and hmac.compare_digest(
            token_hash(token), token_hash(self._hub.cli_token)
        ):
            return CLI_DEVICE
        return await self._hub.devices.authenticate(token, tailnet_login(request))

    async def _guard_socket(self, request: web.Request, handler: Handler, route: Route) -> web.StreamResponse:
        # Safari is reported to break on permessage-deflate.
        socket = request[SOCKET] = web.WebSocketResponse(
            compress=False, heartbeat=HEARTBEAT_SECONDS, max_msg_size=route.body_limit, timeout=CLOSE_SECONDS
        )
        await socket.prepare(request)
        try:
            request[HELLO], token = await _hello(socket)
            device = request[DEVICE] = await self._authenticate(request, token)
            session = asyncio.ensure_future(handler(request))
            self._open[session] = device.id, socket
            try:
                await asyncio.wait([session])
                if not session.cancelled():
                    session.result()
            finally:
                del self._open[session]
                session.cancel()
        except VigiloError as error:
            await _close_socket(socket, CLOSE_CODE_BASE + error.status, error.code)
        except ConnectionError:
            pass
        return socket

    async def _revoked(self, device_id: str) -> None:
        await self._close(device_id, CLOSE_CODE_BASE + unpaired().status)

    async def _close(self, device_id: str | None, code: int) -> None:
        ending = {
            session: socket for session, (owner, socket) in self._open.items() if device_id in (None, owner)
        }
        # The handlers stop at once: a client that ignores the close frame must not get another key through.
        closing = [asyncio.ensure_future(_close_socket(socket, code, "")) for socket in ending.values()]
        for session in ending:
            session.cancel()
        await asyncio.gather(*closing)


async def _hello(socket: web.WebSocketResponse) -> tuple[str, str]:
    try:
        async with asyncio.timeout(HELLO_SECONDS):
            message = await socket.receive()
    except TimeoutError:
        # Not 401, on which a device with a stalled network would throw away a good token.
        raise VigiloError("no_token", "The token did not arrive in time.", 408) from None
    with suppress(VigiloError):
        if message.type == WSMsgType.TEXT:
            return message.data, decode(message.data, _Hello).token
    raise unpaired()


async def _close_socket(socket: web.WebSocketResponse, code: int, reason: str) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(2 * CLOSE_SECONDS):
            await socket.close(code=code, message=reason.encode(), drain=False)
