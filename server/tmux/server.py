"""One tmux server, on this machine or behind ssh."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from vigilo.config import Box, Config
from vigilo.errors import VigiloError
from vigilo.tmux.process import Finished, run_process
from vigilo.tmux.ssh import Link, LinkError

OLDEST_VERSION = (3, 2)
PATIENCE = 5.0
NEVER_START = "-N"
CANNOT_RUN = (126, 127)  # what a shell exits with
_NO_SERVER = re.compile(
    r"^(no server running|server exited|lost server"
    r"|error connecting to .*\((No such file or directory|Connection refused)\))",
    re.MULTILINE,
)


class NoServer(VigiloError):
    def __init__(self) -> None:
        message = "No tmux server is running. Start one with `tmux`, and its sessions appear here."
        super().__init__("no_tmux", message, 503)


class Unreachable(VigiloError):
    """Nothing is known about the server: it may be fine, and a command may or may not have run."""

    def __init__(self, message: str) -> None:
        super().__init__("unreachable", message, 503)


class Tmux:
    def __init__(
        self, name: str | None = None, binary: str = "tmux", socket: str | None = None, box: Box | None = None
    ) -> None:
        self.name = name
        self.binary = binary
        self.socket = socket
        self.box = box
        self.link = Link(self.label, box) if box else None

    @property
    def label(self) -> str:
        return self.name or "tmux"

    def on_host(self, command: Sequence[str], *, tty: bool = False) -> list[str]:
        """The local command that runs `command` on the machine of this server."""
        return self.link.command(command, tty=tty) if self.link else list(command)

    def program(self, *arguments: str) -> list[str]:
        """tmux for this server, as its own machine runs it. Without a UTF-8 locale it needs `-u`."""
        if self.socket and self.box is None:
            _check_owner(Path(self.socket))
        return [self.binary, "-u", *(["-S", self.socket] if self.socket else []), *arguments]

    def command(self, *arguments: str, tty: bool = False) -> list[str]:
        return self.on_host(self.program(NEVER_START, *arguments), tty=tty)

    async def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        patience: float = PATIENCE,
        on_output: Callable[[bytes], None] | None = None,
    ) -> Finished:
        """Run tmux. A command that it refuses is no exception: see `status` and `complaint`."""
        finished = await self.spawn(self.program(NEVER_START, *arguments), stdin, patience, on_output)
        if finished.status and _NO_SERVER.search(finished.complaint):
            raise NoServer
        if finished.status and finished.complaint.startswith(("error connecting", "protocol version")):
            raise Unreachable(f"Cannot talk to {self.label}: {finished.complaint}.")
        return finished

    async def script(
        self, script: str, *, patience: float = PATIENCE, on_output: Callable[[bytes], None] | None = None
    ) -> Finished:
        """Run lines of tmux commands. They go by stdin, which has no size limit and is not shown by `ps`."""
        stdin = f"{script}\n".encode(errors="surrogateescape")
        return await self.run("source-file", "-", stdin=stdin, patience=patience, on_output=on_output)

    async def version(self) -> str:
        """The version of the binary, or an error if vigilō cannot work with it."""
        finished = await self.spawn([self.binary, "-V"])
        version = finished.output.decode(errors="replace").strip()
        number = re.search(r"^tmux (?:next-)?(\d+)\.(\d+)", version)
        if number and (int(number[1]), int(number[2])) < OLDEST_VERSION:
            where = f" on {self.label}" if self.box else ""
            raise VigiloError("old_tmux", f"{version}{where} is too old; install tmux 3.2 or newer.", 503)
        return version

    async def shell(
        self, script: str, *arguments: str, stdin: bytes = b"", patience: float = PATIENCE
    ) -> Finished:
        """Run a fixed sh script on the machine of this server. A person's text belongs in `stdin`."""
        return await self.spawn(["sh", "-c", script, "sh", *arguments], stdin, patience)

    async def spawn(
        self,
        command: Sequence[str],
        stdin: bytes = b"",
        patience: float = PATIENCE,
        on_output: Callable[[bytes], None] | None = None,
    ) -> Finished:
        """Run any program on the machine of this server."""
        try:
            if self.link is None:
                return await run_process(command, stdin, patience=patience, on_output=on_output)
            finished = await self.link.run(command, stdin, patience, on_output)
        except LinkError as error:
            raise Unreachable(str(error)) from None
        except TimeoutError:
            raise Unreachable(f"{self.label} is not answering.") from None
        except FileNotFoundError:
            raise Unreachable(f"`{command[0]}` was not found; install it, or put it on PATH.") from None
        except OSError as error:
            raise Unreachable(f"Cannot run `{command[0]}`: {error.strerror}.") from None
        if finished.status in CANNOT_RUN and command[0] == self.binary:
            raise Unreachable(
                f"`{self.binary}` was not found on {self.label}. Install it there, or give its full path as "
                f"`tmux` under [boxes.{self.label}] in config.toml."
            )
        return finished


def _check_owner(socket: Path) -> None:
    """tmux checks only its default socket, yet its client runs whatever command the server sends."""
    for path, owners in ((socket.parent, {os.getuid(), 0}), (socket, {os.getuid()})):
        with suppress(OSError):
            if not {path.lstat().st_uid, path.stat().st_uid} <= owners:
                raise Unreachable(f"{path} belongs to another account, so that tmux server is not used.")


def configured_servers(config: Config, sockets: Sequence[str] = ()) -> list[Tmux]:
    """The servers to watch. `sockets` takes the place of the default server; the config adds to either."""
    paths = dict.fromkeys(
        str(Path(path).expanduser().absolute()) for path in (*sockets, *config.tmux_sockets)
    )
    servers = [] if sockets else [Tmux(binary=config.tmux)]
    for path in paths:
        taken = {server.name for server in servers} | set(config.boxes)
        name = path if Path(path).name in taken else Path(path).name
        servers.append(Tmux(name if servers else None, config.tmux, path))
    return servers + [Tmux(name, box.tmux, box.tmux_socket, box) for name, box in config.boxes.items()]
