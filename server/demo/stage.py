"""The demo's private tmux server and folders."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from vigilo.errors import VigiloError
from vigilo.tmux.lifecycle import start_private_server
from vigilo.tmux.server import Tmux

AGENT = (sys.executable, "-m", "vigilo.demo.agent")
SHELL = ("env", r"PS1=\W $ ", "bash", "--noprofile", "--norc")
# Session name: its repository, and what runs there.
SESSIONS = {
    "billing": ("billing-api", (*AGENT, "run both scripts")),
    "storefront": ("storefront", (*AGENT, "pick features")),
    "search": ("search-index", (*AGENT, "keep working")),
    "migration": ("billing-api", (*AGENT, "keep streaming")),
    "handbook": ("handbook", (*AGENT, "explain")),
    "shell": ("storefront", SHELL),
}


@asynccontextmanager
async def stage() -> AsyncIterator[tuple[Tmux, Path]]:
    """The server, and the folder that this process now keeps its state and settings in."""
    with tempfile.TemporaryDirectory(prefix="vigilo-demo-", dir="/tmp") as name:
        folder = Path(name)
        os.environ.update(XDG_STATE_HOME=name, XDG_CONFIG_HOME=str(folder / "config"))
        tmux = Tmux(socket=str(folder / "tmux.sock"))
        await tmux.version()
        for repo, _ in SESSIONS.values():
            (folder / repo / ".git").mkdir(parents=True, exist_ok=True)
        try:
            await start_private_server(
                tmux, {name: (folder / repo, run) for name, (repo, run) in SESSIONS.items()}
            )
            yield tmux, folder
        finally:
            with suppress(VigiloError):
                await tmux.run("kill-server")
