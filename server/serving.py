"""Starting the server, and stopping it in good order."""

import asyncio
import os
import secrets
import signal
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

from aiohttp import web

from vigilo import paths
from vigilo.config import Config
from vigilo.hub import Hub
from vigilo.store import Store, owning
from vigilo.tmux.server import Tmux
from vigilo.web import listening
from vigilo.web.app import make_app

SHUTDOWN_SECONDS = 2.0


@asynccontextmanager
async def serving(
    config: Config, servers: Sequence[Tmux], port: int | None = None, unix_socket: Path | None = None
) -> AsyncIterator[Hub]:
    """A running server. With `unix_socket` or a socket unit, a port is opened only if `port` asks for one."""
    with ExitStack() as stack:
        stack.enter_context(owning(paths.state_folder()))
        hub = Hub(config, Store(paths.state_folder()), servers, _cli_token())
        for tmux in servers:
            if tmux.box is None:
                await tmux.version()
        listeners = listening.inherited()
        if port is not None or not (listeners or unix_socket):
            listeners.append(
                stack.enter_context(listening.on_loopback(config.port if port is None else port))
            )
        for path in filter(None, (unix_socket, paths.cli_socket())):
            listeners.append(stack.enter_context(listening.on_unix_socket(path)))
            stack.callback(_remove, path)
        hub.local_url = listening.url_of(listeners)
        names = (each.getsockname() for each in listeners if each.family == socket.AF_UNIX)
        hub.unix_sockets = [name for name in map(os.fsdecode, names) if name != str(paths.cli_socket())]
        runner = web.AppRunner(make_app(hub), access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
        await runner.setup()
        try:
            for listener in listeners:
                await web.SockSite(runner, listener).start()
            yield hub
        finally:
            for callback in hub.on_stop:
                callback()
            await runner.cleanup()


def stop_signal() -> asyncio.Event:
    """An event that is set when the process is asked to end."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _cli_token() -> str:
    with suppress(FileNotFoundError):
        if token := paths.cli_token_file().read_text().strip():
            return token
    token = secrets.token_urlsafe(32)
    paths.write_private(paths.cli_token_file(), token.encode())
    return token
