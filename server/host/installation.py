"""What the service has to be told, since it gets none of a login shell's environment."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from vigilo import paths
from vigilo.errors import VigiloError
from vigilo.host.mappings import loopback_target, unix_target

CARRIED_OVER = ("SHELL", "TMUX_TMPDIR", "LANG", "LC_CTYPE", "LC_ALL")
LONGEST_SOCKET_PATH = 103


class Installation(Struct, frozen=True):
    """It is kept inside the unit that is made from it, so the two cannot drift apart."""

    python: str
    tmux: str
    tmux_sockets: tuple[str, ...]  # none for tmux's default one
    environment: dict[str, str]
    port: int | None = None
    unix_socket: str | None = None

    @property
    def targets(self) -> list[str]:
        unix = [unix_target(self.unix_socket)] if self.unix_socket else []
        return unix + ([loopback_target(self.port)] if self.port else [])

    @property
    def watched(self) -> tuple[str, ...]:
        return self.tmux_sockets or (default_tmux_socket(self.environment["TMUX_TMPDIR"]),)

    def listening_arguments(self, *, port_is_held: bool = False) -> list[str]:
        port = ["--port", str(self.port)] if self.port and not port_is_held else []
        return port + (["--unix-socket", self.unix_socket] if self.unix_socket else [])

    def command(self, *, port_is_held: bool = False) -> list[str]:
        sockets = [word for path in self.tmux_sockets for word in ("--tmux-socket", path)]
        listening = self.listening_arguments(port_is_held=port_is_held)
        # -P: a stray click.py in the home folder must not be imported.
        return [self.python, "-P", "-m", "vigilo", "serve", "--tmux", self.tmux, *sockets, *listening]


def web_socket() -> Path:
    """Never under /tmp, where another account could be first after a reboot."""
    return paths.state_folder() / "web.sock"


def default_tmux_socket(folder: str) -> str:
    return f"{os.path.realpath(folder)}/tmux-{os.getuid()}/default"


def shell_tmux_socket() -> str:
    """The socket that a bare `tmux` would use here."""
    inside = os.environ.get("TMUX", "").partition(",")[0]
    return inside or default_tmux_socket(os.environ.get("TMUX_TMPDIR") or "/tmp")


def from_this_shell(
    tmux: str, sockets: Sequence[str], before: Installation | None, on_macos: bool
) -> Installation:
    """What an earlier setup recorded stays, unless this shell or `sockets` says otherwise."""
    binary = shutil.which(tmux)
    if binary is None:
        raise VigiloError("no_tmux", f"`{tmux}` was not found; install tmux 3.2 or newer.")
    environment = _environment(before.environment if before else {}, on_macos)
    chosen = tuple(_absolute(path) for path in sockets) or (
        before.tmux_sockets if before else (shell_tmux_socket(),)
    )
    if folder := next(filter(os.path.isdir, chosen), None):
        raise VigiloError("bad_socket", f"{folder} is a folder, not a tmux socket.")
    # The default socket is recorded by its folder: only then does tmux create it, and check who owns it.
    if [os.path.realpath(path) for path in chosen] == [default_tmux_socket(environment["TMUX_TMPDIR"])]:
        chosen = ()
    installation = Installation(sys.executable, _absolute(binary), chosen, environment)
    for text in (*installation.command(), *environment.values()):
        if not text.isprintable():
            raise VigiloError("unprintable", f"A service cannot be given {text!r}: it is not printable text.")
    return installation


def _environment(before: dict[str, str], on_macos: bool) -> dict[str, str]:
    carried = {name: value for name in CARRIED_OVER if (value := os.environ.get(name) or before.get(name))}
    deciding = next((name for name in ("LC_ALL", "LC_CTYPE") if name in carried), "LANG")
    if not re.search(r"utf-?8", carried.get(deciding, ""), re.IGNORECASE):
        carried[deciding] = "en_US.UTF-8" if on_macos else "C.UTF-8"
    folders = dict.fromkeys(folder for folder in os.get_exec_path() if folder.startswith("/"))
    recorded = {
        **carried,
        "TMUX_TMPDIR": _absolute(carried.get("TMUX_TMPDIR", "/tmp")),
        "PATH": os.pathsep.join(folders),
        "XDG_CONFIG_HOME": str(paths.config_folder().parent),
        "XDG_STATE_HOME": str(paths.state_folder().parent),
    }
    return dict(sorted(recorded.items()))


def _absolute(path: str) -> str:
    # Links stay links: a package manager points them at each new version.
    return str(Path(path).expanduser().absolute())
