"""Claude Code's status line command. It runs after every message, so it imports little and waits for nothing."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

LONGEST_STATUS = 256 * 1024
PATIENCE_SECONDS = 3


def run(wrapped: Sequence[str]) -> None:
    """Become the `wrapped` command, with the same input, and leave the reporting to a child."""
    # If no process can be started, the command keeps the original input and this reading is lost.
    with suppress(OSError):
        reading, writing = os.pipe()
        if os.fork() == 0:
            try:
                os.close(reading)
                _relay(writing)
            finally:
                os._exit(0)
        os.close(writing)
        os.dup2(reading, 0)
    if wrapped:
        _become(wrapped)
    sys.stdin.buffer.read()


def _relay(writing: int) -> None:
    # Whoever reads our output would wait for every process that holds it open.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    status = sys.stdin.buffer.read()
    # So that it is not ended along with a status line that the next one overtakes.
    os.setsid()
    with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
        pipe.write(status)
    signal.alarm(PATIENCE_SECONDS)
    _report(status)


def _become(command: Sequence[str]) -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    # One argument is a shell command, as it was in Claude Code's settings.
    is_script = len(command) == 1 and not os.access(command[0], os.X_OK)
    os.execv("/bin/sh", ["sh", "-c", *(command if is_script else ('exec "$@"', "sh", *command))])


def _report(status: bytes) -> None:
    """The request is written by hand, since importing http.client would nearly double the work."""
    import json
    import socket

    from vigilo import paths

    token = paths.cli_token_file().read_text().strip()
    try:
        content = json.loads(status[:LONGEST_STATUS])
        content = {
            name: content.get(name) for name in ("session_id", "cost", "context_window", "rate_limits")
        }
    except (ValueError, AttributeError):
        content = None
    # $TMUX is "socket,pid,session".
    pid = "".join(os.environ.get("TMUX", "").split(",")[-2:-1])
    seat = {"tmux_pid": int(pid), "pane": os.environ.get("TMUX_PANE")} if pid.isdecimal() else {}
    body = json.dumps({"status": content, **seat})
    head = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {len(body)}"
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(paths.cli_socket()))
        connection.sendall(f"POST /api/usage/statusline HTTP/1.0\r\n{head}\r\n\r\n{body}".encode())
        connection.recv(1024)
