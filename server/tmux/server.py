"""One tmux server, on this machine or behind ssh."""

import hashlib
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from vigilo.config import Box, Config
from vigilo.errors import VigiloError
from vigilo.paths import socket_folder
from vigilo.tmux.process import Finished, run_process

OLDEST_VERSION = (3, 2)
PATIENCE = 5.0
SSH_FAILED = 255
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

    @property
    def label(self) -> str:
        return self.name or "tmux"

    def on_host(self, command: Sequence[str], *, tty: bool = False) -> list[str]:
        """The local command that runs `command` on the machine of this server."""
        if self.box is None:
            return list(command)
        # OpenSSH's own %C is too long for a socket address on macOS.
        shared = hashlib.sha256(repr((self.box.ssh, self.box.ssh_options)).encode()).hexdigest()[:10]
        options = {
            "BatchMode": "yes",
            "ControlMaster": "auto",
            "ControlPath": f'"{socket_folder()}/ssh-{shared}"',
            "ControlPersist": "30",
            "ConnectTimeout": "5",
            "ServerAliveInterval": "5",
        }
        flags = [f"-o{name}={value}" for name, value in options.items()]
        terminal = ["-tt", "-enone"] if tty else ["-T"]
        return ["ssh", *flags, *self.box.ssh_options, *terminal, "--", self.box.ssh, shlex.join(command)]

    def command(self, *arguments: str, tty: bool = False) -> list[str]:
        # -u: without a UTF-8 locale tmux would replace what is not ASCII. -N: never start a server.
        socket = ["-S", self.socket] if self.socket else []
        return self.on_host([self.binary, "-u", "-N", *socket, *arguments], tty=tty)

    async def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        patience: float = PATIENCE,
        on_output: Callable[[bytes], None] | None = None,
    ) -> Finished:
        """Run tmux. A command that it refuses is no exception: see `status` and `complaint`."""
        finished = await self._spawn(self.command(*arguments), stdin, patience, on_output)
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
        finished = await self._spawn(self.on_host([self.binary, "-V"]), b"", PATIENCE, None)
        version = finished.output.decode(errors="replace").strip()
        number = re.search(r"^tmux (?:next-)?(\d+)\.(\d+)", version)
        if number and (int(number[1]), int(number[2])) < OLDEST_VERSION:
            raise VigiloError("old_tmux", f"{version} is too old; install tmux 3.2 or newer.", 503)
        return version

    async def _spawn(
        self, command: list[str], stdin: bytes, patience: float, on_output: Callable[[bytes], None] | None
    ) -> Finished:
        try:
            finished = await run_process(command, stdin, patience=patience, on_output=on_output)
        except TimeoutError:
            raise Unreachable(f"{self.label} has not answered for {patience:.0f} s.") from None
        except FileNotFoundError:
            raise Unreachable(f"`{command[0]}` was not found; install it, or put it on PATH.") from None
        except OSError as error:
            raise Unreachable(f"Cannot run `{command[0]}`: {error.strerror}.") from None
        if self.box and finished.status in (SSH_FAILED, 126, 127):
            reason = finished.complaint.splitlines()[-1:] or ["the connection ended"]
            raise Unreachable(f"Cannot reach {self.label}: {reason[0].rstrip('.')}.")
        return finished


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
