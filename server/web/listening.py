"""The sockets that the server listens on: loopback and Unix sockets, never anything else."""

import errno
import os
import socket
import stat
from contextlib import suppress
from pathlib import Path

from vigilo.errors import VigiloError
from vigilo.web.origins import is_loopback

LOOPBACK = "127.0.0.1"
FIRST_INHERITED_DESCRIPTOR = 3


def on_loopback(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = (
            "is taken"
            if error.errno == errno.EADDRINUSE
            else f"cannot be used ({os.strerror(error.errno or 0)})"
        )
        raise VigiloError("port_taken", f"Port {port} {cause}; choose another with --port.") from error


def on_unix_socket(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    try:
        _remove_if_abandoned(path)
        listener.bind(str(path))
        path.chmod(0o600)  # nobody can connect before listen()
        listener.listen()
    except OSError as error:
        listener.close()
        raise VigiloError("socket_taken", f"Cannot listen on {path}: {error.strerror or error}.") from error
    return listener


def inherited() -> list[socket.socket]:
    """The sockets of a systemd socket unit, which holds the port while vigilō is down."""
    if os.environ.pop("LISTEN_PID", None) != str(os.getpid()):
        return []
    count = int(os.environ.pop("LISTEN_FDS", "0"))
    listeners = [socket.socket(fileno=FIRST_INHERITED_DESCRIPTOR + index) for index in range(count)]
    for listener in listeners:
        listener.set_inheritable(False)
        if listener.family != socket.AF_UNIX and not is_loopback(address := listener.getsockname()[0]):
            raise VigiloError(
                "not_loopback", f"The socket unit listens on {address}; change it to {LOOPBACK}."
            )
    return listeners


def url_of(listeners: list[socket.socket]) -> str | None:
    for listener in listeners:
        if listener.family != socket.AF_UNIX:
            host, port = listener.getsockname()[:2]
            return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    return None


def _remove_if_abandoned(path: Path) -> None:
    with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
        if stat.S_ISSOCK(path.lstat().st_mode) and probe.connect_ex(str(path)) == errno.ECONNREFUSED:
            path.unlink()
