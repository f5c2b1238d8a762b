"""The aiohttp application: every module of `web/routes`, behind the guard."""

import importlib
import logging
import pkgutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from functools import cache

from aiohttp import web
from aiohttp.typedefs import Handler

from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.web import routes
from vigilo.web.access import STATIC_ROUTE, Access
from vigilo.web.routing import HUB, Routes, json_response
from vigilo.web.static import StaticFiles

log = logging.getLogger(__name__)


@cache
def route_modules() -> list[Routes]:
    names = [module.name for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")]
    return [importlib.import_module(name).routes for name in names]


def make_app(hub: Hub) -> web.Application:
    declared = [route for module in route_modules() for route in module.routes]
    access = Access(hub, declared)
    static = StaticFiles()
    app = web.Application(middlewares=[_as_json_errors, access.middleware])
    app[HUB] = hub
    for route in declared:
        app.router.add_route(route.method, route.path, route.handle)
    app.router.add_get("/{name:(?!api/).*}", static.handle, name=STATIC_ROUTE)

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers["Content-Security-Policy"] = static.content_security_policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["Cross-Origin-Opener-Policy"] = "same-origin"
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.pop("Server", None)

    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(access.close_sockets)
    app.cleanup_ctx.append(_run_services)
    return app


async def _run_services(app: web.Application) -> AsyncIterator[None]:
    hub = app[HUB]
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(hub.tasks)
        for module in route_modules():
            for service in module.services:
                await stack.enter_async_context(service(hub))
        hub.tasks.start(hub.watcher.run())
        yield


@web.middleware
async def _as_json_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    headers = {}
    try:
        return await handler(request)
    except VigiloError as raised:
        error = raised
    except web.HTTPError as raised:
        error = VigiloError(raised.reason.lower().replace(" ", "_"), f"{raised.reason}.", raised.status)
        headers = {"Allow": raised.headers["Allow"]} if "Allow" in raised.headers else {}
    except (ConnectionError, web.RequestPayloadError):
        error = VigiloError("bad_request", "The request did not arrive whole.")
    except Exception:
        log.exception("A request failed")
        error = VigiloError("internal", "vigilo hit a fault of its own; its log says where.", 500)
    response = json_response({"error": error.code, "message": error.message, **error.details}, error.status)
    response.headers.update(headers)
    return response
