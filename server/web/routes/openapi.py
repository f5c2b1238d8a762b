import inspect
import re
from importlib.metadata import version
from types import NoneType
from typing import Any

import msgspec
from aiohttp import web
from msgspec import Struct

from vigilo.web.access import PAIRING_PATH
from vigilo.web.app import route_modules
from vigilo.web.routing import Call, Route, Routes, json_response

routes = Routes()


class Error(Struct):
    error: str
    message: str


class Empty(Struct):
    pass


@routes.http("GET", "/api/openapi.json")
async def openapi(call: Call) -> web.Response:
    """This document."""
    return json_response(document())


def document() -> dict[str, Any]:
    declared = [route for module in route_modules() for route in module.routes if not route.socket]
    kinds = list(
        {Error, *(_result(route) for route in declared), *(r.hints.get("body", Empty) for r in declared)}
    )
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    content = {
        kind: {"application/json": {"schema": schema}} for kind, schema in zip(kinds, schemas, strict=True)
    }
    paths: dict[str, dict[str, Any]] = {}
    for route in declared:
        operation = paths.setdefault(route.path, {})[route.method.lower()] = {
            "operationId": route.handler.__name__,
            "description": inspect.getdoc(route.handler) or "",
            "parameters": [
                {"name": name, "in": "path", "required": True, "schema": {"type": "string", "minLength": 1}}
                for name in re.findall(r"{(\w+)}", route.path)
            ]
            + _query_parameters(route.hints.get("query", Empty)),
            "responses": {
                "200": {"description": "Done", "content": content[_result(route)]},
                "default": {"description": "What happened and what to do", "content": content[Error]},
            },
            "security": [] if route.path == PAIRING_PATH else [{"device": []}],
        }
        if "body" in route.hints:
            operation["requestBody"] = {"required": True, "content": content[route.hints["body"]]}
        if route.takes_file:
            file = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
            operation["requestBody"] = {"required": True, "content": file}
    return {
        "openapi": "3.1.0",
        "info": {"title": "vigilō", "version": version("vigilo-tmux")},
        "paths": paths,
        "components": {
            "schemas": dict(sorted(components.items())),
            "securitySchemes": {"device": {"type": "http", "scheme": "bearer"}},
        },
    }


def _query_parameters(kind: type) -> list[dict[str, Any]]:
    _, components = msgspec.json.schema_components([kind])
    fields = components[kind.__name__]["properties"]
    return [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]


def _result(route: Route) -> Any:
    kind = route.hints["return"]
    return Empty if kind in (NoneType, web.Response) else kind
