"""Creating tmux servers and sessions."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from vigilo.tmux.server import Tmux


async def start_private_server(tmux: Tmux, sessions: Mapping[str, tuple[Path, Sequence[str]]]) -> None:
    """Start a server that reads no tmux.conf, with a session for each (folder, command)."""

    def start() -> None:
        import libtmux

        server = libtmux.Server(socket_path=tmux.socket, config_file=os.devnull)
        for name, (folder, command) in sessions.items():
            server.cmd("-u", "new-session", "-d", "-s", name, "-x", "80", "-y", "30", "-c", folder, *command)

    await asyncio.to_thread(start)
