import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock


@contextmanager
def throwaway_home():
    """A home with a path short enough for sockets. While it lasts, even a bare `tmux` stays inside it."""
    folder = Path(tempfile.mkdtemp(prefix="vigilo-test-", dir="/tmp"))
    ours = ("XDG_", "TMUX", "VIGILO_", "SSH_", "DBUS_", "INVOCATION_ID")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
        "HOME": str(folder),
        "TMUX_TMPDIR": str(folder),
        "XDG_STATE_HOME": str(folder / "state"),
        "XDG_CONFIG_HOME": str(folder / "config"),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/sh",
    }
    try:
        with mock.patch.dict(os.environ, environment, clear=True):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
