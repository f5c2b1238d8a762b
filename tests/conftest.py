import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.harness.server import Server
from tests.harness.tmux import TmuxServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """A throwaway home, with a path short enough for sockets. Even a bare `tmux` stays inside it."""
    folder = Path(tempfile.mkdtemp(prefix="vigilo-test-", dir="/tmp"))
    for name in list(os.environ):
        if name.startswith(("XDG_", "TMUX", "VIGILO_", "SSH_", "DBUS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TMUX_TMPDIR", str(folder))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("SHELL", "/bin/sh")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def tmux(home):
    server = TmuxServer(home)
    yield server
    server.stop()


@pytest.fixture
async def server(tmux):
    async with Server(tmux) as running:
        yield running
