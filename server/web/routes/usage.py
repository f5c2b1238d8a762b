from collections.abc import AsyncIterator
from typing import Annotated, Any

from msgspec import Meta, Struct

from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.usage.model import Report
from vigilo.usage.service import Usage
from vigilo.web.access import CLI_DEVICE
from vigilo.web.routing import Call, Routes

routes = Routes()


class LogFolder(Struct):
    path: Annotated[str, Meta(min_length=1, max_length=4096)]


class StatusLine(Struct):
    status: Any
    tmux_pid: int | None = None
    pane: Annotated[str, Meta(max_length=32)] | None = None


@routes.service
async def follow_usage(hub: Hub) -> AsyncIterator[None]:
    hub.provide(usage := Usage(hub))
    hub.tasks.start(usage.run())
    hub.tasks.start(usage.logs.run())
    yield


@routes.http("GET", "/api/usage")
async def get_usage(call: Call) -> Report:
    """Quota windows, each session's figures and the totals of the allowed logs, each with its source."""
    return call.hub.get(Usage).report()


@routes.http("POST", "/api/usage/folders")
async def allow_folder(call: Call, body: LogFolder) -> Report:
    """Allow the logs under a folder to be read. Only from the command line."""
    usage = _from_command_line(call)
    await usage.logs.allow(body.path)
    return usage.report()


@routes.http("DELETE", "/api/usage/folders")
async def forget_folder(call: Call, body: LogFolder) -> Report:
    """Stop reading a folder, and erase what was counted from it."""
    usage = call.hub.get(Usage)
    await usage.logs.forget(body.path)
    return usage.report()


@routes.http("POST", "/api/usage/statusline")
async def hear_status_line(call: Call, body: StatusLine) -> None:
    """Take the figures that Claude Code gave its status line. Only from the command line."""
    seat = (body.tmux_pid, body.pane) if body.tmux_pid and body.pane else None
    await _from_command_line(call).hear_status_line(body.status, seat)


def _from_command_line(call: Call) -> Usage:
    if call.device.id != CLI_DEVICE.id:
        raise VigiloError("cli_only", "Do this with `vigilo usage` on the box itself.", 403)
    return call.hub.get(Usage)
