"""Running a program on another box with the system's OpenSSH client, over one shared connection."""

import hashlib
import math
import re
import secrets
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import monotonic

from vigilo.config import Box
from vigilo.paths import socket_folder
from vigilo.tmux.process import Finished, run_process

SSH_FAILED = 255
LOGIN_SECONDS = 10
LONGEST_REST_SECONDS = 60

# These come before the person's own options, since ssh keeps the first value that it is given.
_FIXED_OPTIONS = (
    "BatchMode=yes",
    "ControlMaster=auto",
    "ControlPersist=30",
    "RemoteCommand=none",
    "PermitLocalCommand=no",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
)
_DEFAULT_OPTIONS = (f"ConnectTimeout={LOGIN_SECONDS}", "ServerAliveInterval=5", "ServerAliveCountMax=2")
# What ssh says when it is turned away, and what the person can do. The first that fits is used.
_REFUSALS = {
    "IDENTIFICATION HAS CHANGED": "The host key of {name} has changed. Run `{login}` for the details.",
    "Host key verification failed": "The host key of {name} is not known. Run `{login}` once to check it.",
    "Permission denied (": "{name} refused the login. `{login}` has to work with no password or passphrase.",
    "Too many authentication failures": "{name} refused the login. Name the right key with IdentityFile.",
}
# Printed on both streams before the program starts. What comes earlier is from ssh or a login script.
_START = f"vigilo-{secrets.token_hex(8)}"
# Between single quotes, these are special to one login shell or another, or else to printf.
_UNPORTABLE = re.compile(rb"[^ -~]|['\\!%]")
# tmux checks only its default socket, yet its client runs whatever command the server sends.
_OWN_SOCKET = (
    "if [ -e {socket} ] && [ ! -O {socket} ]; then "
    f"echo its tmux socket belongs to another account >&2; exit {SSH_FAILED}; fi; "
)


class LinkError(Exception):
    """The box could not be asked, or did not answer. The text is for the person."""


class Link:
    def __init__(self, name: str, box: Box) -> None:
        self._name = name
        self._box = box
        self._setbacks = 0
        self._resting_until = -math.inf
        self._last_setback = ""

    @cached_property
    def control_socket(self) -> Path:
        # OpenSSH's own %C is too long for a socket address on macOS.
        digest = hashlib.sha256(repr((self._box.ssh, self._box.ssh_options)).encode()).hexdigest()
        return socket_folder() / f"ssh-{digest[:10]}"

    def command(self, program: Sequence[str], *, tty: bool = False, first: str = "") -> list[str]:
        """The local command that runs `program` there, after the shell code `first`."""
        if self._box.tmux_socket in program:
            first += _OWN_SOCKET.format(socket=self._word(self._box.tmux_socket or ""))
        script = f"{first}exec {' '.join(map(self._word, program))}"
        control_path = str(self.control_socket).replace("%", "%%")
        return [
            # A jump host's ssh does not inherit BatchMode, and would ask in a window.
            *("env", "SSH_ASKPASS_REQUIRE=never", "ssh"),
            *(f"-o{option}" for option in (*_FIXED_OPTIONS, f'ControlPath="{control_path}"')),
            *self._box.ssh_options,
            *(f"-o{option}" for option in _DEFAULT_OPTIONS),
            *(("-tt", "-enone") if tty else ("-T",)),
            *("--", self._box.ssh, for_any_shell(script)),
        ]

    async def run(
        self, program: Sequence[str], stdin: bytes, patience: float, on_output: Callable[[bytes], None] | None
    ) -> Finished:
        """As `run_process`, with the program's own output alone."""
        if monotonic() < self._resting_until:
            raise LinkError(self._last_setback)
        chunks: list[bytes] = []
        output = _AfterStart(on_output or chunks.append)
        command = self.command(program, first=f"printf {_START}; printf {_START} >&2; ")
        shared = self.control_socket.exists()
        patience += 0 if shared else LOGIN_SECONDS
        try:
            status, _, complaint = await run_process(command, stdin, patience=patience, on_output=output.feed)
        except TimeoutError:
            message = f"{self._name} has stopped answering."
            if output.started:
                raise self._setback(message) from None
            if shared:
                # The next call logs in afresh, and the stuck connection ends by itself.
                with suppress(OSError):
                    self.control_socket.unlink()
            raise LinkError(message) from None
        if status == SSH_FAILED or not output.started:
            raise self._failure(complaint.replace(_START, "\n").strip())
        self._setbacks = 0
        return Finished(status, b"".join(chunks), complaint.rpartition(_START)[2].strip())

    def _word(self, word: str) -> str:
        if word in (self._box.tmux, self._box.tmux_socket) and word.startswith("~/"):
            return f'"$HOME"{shlex.quote(word[1:])}'
        return shlex.quote(word)

    def _failure(self, complaint: str) -> LinkError:
        login = shlex.join(["ssh", *self._box.ssh_options, self._box.ssh])
        for sign, advice in _REFUSALS.items():
            if sign in complaint:
                return self._setback(advice.format(name=self._name, login=login))
        reason = complaint.splitlines()[-1] if complaint else "the connection ended"
        return LinkError(f"Cannot reach {self._name}: {reason.rstrip('.')}.")

    def _setback(self, message: str) -> LinkError:
        """Rest longer each time: sshd bans an address for refused logins, and a hung tmux gathers clients."""
        self._resting_until = monotonic() + min(2**self._setbacks - 1, LONGEST_REST_SECONDS)
        self._setbacks += 1
        self._last_setback = message
        return LinkError(message)


def for_any_shell(script: str) -> str:
    """A line that has sh run `script`, and that means the same to sh, csh and fish."""
    encoded = _UNPORTABLE.sub(lambda found: b"\\%03o" % found[0][0], script.encode(errors="surrogateescape"))
    return f"""exec sh -c 'eval "$(printf "$1")"' sh '{encoded.decode()}'"""


class _AfterStart:
    def __init__(self, on_output: Callable[[bytes], None]) -> None:
        self.started = False
        self._on_output = on_output
        self._tail = b""

    def feed(self, data: bytes) -> None:
        if not self.started:
            before, mark, data = (self._tail + data).partition(_START.encode())
            self.started, self._tail = bool(mark), before[-len(_START) :]
        if data:
            self._on_output(data)
