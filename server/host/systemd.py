"""vigilō as a systemd user service."""

import re
import shlex
from importlib.metadata import version
from importlib.resources import files
from string import Template

import msgspec

from vigilo import paths
from vigilo.errors import VigiloError
from vigilo.host.account import Account
from vigilo.host.installation import Installation
from vigilo.host.programs import COULD_NOT_RUN, reason, run, said
from vigilo.host.service import Service
from vigilo.host.steps import Step, content_of, deleting, running, writing

SERVICE = "vigilo.service"
SOCKET = "vigilo.socket"
SYSTEMCTL = ("systemctl", "--user")


def is_booted() -> bool:
    """Containers often have the commands, and no systemd behind them."""
    finished = run("systemctl", "is-system-running")
    return finished.status != COULD_NOT_RUN and said(finished) != "offline"


def units(installation: Installation) -> dict[str, bytes]:
    program, *arguments = installation.command(port_is_held=True)
    if re.search(r"""["'\\]""", program):
        message = f"systemd cannot run {program}: install vigilo where the path has no quote or backslash."
        raise VigiloError("bad_path", message)
    values = {
        "record": msgspec.json.encode(installation).decode(),
        "version": version("vigilo-tmux"),
        "port": installation.port,
        "socket_dependency": f"Requires={SOCKET}\nAfter={SOCKET}\n" if installation.port else "",
        # systemd expands variables in the arguments, but not in the program or in Environment.
        "command": " ".join(map(_quoted, [program, *(each.replace("$", "$$") for each in arguments)])),
        "environment": "\n".join(
            f"Environment={_quoted(f'{name}={value}')}" for name, value in installation.environment.items()
        ),
    }
    return {
        name: Template((files("vigilo") / "systemd" / name).read_text("utf-8"))
        .substitute(values)
        .replace("\n\n\n", "\n\n")
        .encode()
        for name in ([SOCKET, SERVICE] if installation.port else [SERVICE])
    }


class Systemd(Service):
    kind = "systemd user unit"
    logs = "journalctl --user -u vigilo"
    restart = "systemctl --user restart vigilo"

    def __init__(self, account: Account) -> None:
        super().__init__(account)
        self.folder = paths.config_folder().parent / "systemd" / "user"
        self.file = self.folder / SERVICE

    def check_reachable(self) -> None:
        finished = run(*SYSTEMCTL, "show-environment")
        if finished.status:
            name = shlex.quote(self.account.name)
            raise VigiloError(
                "no_user_manager",
                f"Your systemd user manager does not answer ({reason(finished)}). Log in as {name} directly, "
                f"not through su or sudo; or have an admin run `sudo loginctl enable-linger {name}`, and "
                f"then `export XDG_RUNTIME_DIR=/run/user/{self.account.uid}`.",
            )

    def is_active(self) -> bool:
        return _unit_is("active", SERVICE)

    def is_enabled(self) -> bool:
        return _unit_is("enabled", SERVICE)

    def holds_port(self) -> bool:
        return _unit_is("active", SOCKET)

    def lingers(self) -> bool:
        return said(run("loginctl", "show-user", self.account.name, "--property=Linger")) == "Linger=yes"

    def installing(self, installation: Installation) -> list[Step]:
        wanted = units(installation)
        changed = [name for name, content in wanted.items() if content_of(self.folder / name) != content]
        steps = [writing(self.folder / name, wanted[name]) for name in changed]
        if changed:
            steps.append(running(*SYSTEMCTL, "daemon-reload"))
        # By path, which also works when the manager has another XDG_CONFIG_HOME than this shell.
        if disabled := [str(self.folder / name) for name in wanted if not _unit_is("enabled", name)]:
            steps.append(running(*SYSTEMCTL, "enable", *disabled))
        if installation.port and (SOCKET in changed or not self.holds_port()):
            if self.is_active():  # systemd starts no socket for a service that is running
                steps.append(running(*SYSTEMCTL, "stop", SERVICE))
            steps += [running(*SYSTEMCTL, "restart", SOCKET), running(*SYSTEMCTL, "restart", SERVICE)]
        elif changed or not self.is_active():
            steps.append(running(*SYSTEMCTL, "restart", SERVICE))
        if not self.lingers():
            steps.append(running("loginctl", "enable-linger", self.account.name, admin_can=True))
        return steps

    def removing(self) -> list[Step]:
        names = [name for name in (SOCKET, SERVICE) if (self.folder / name).exists()]
        if not names:
            return []
        return [
            running(*SYSTEMCTL, "stop", *names),
            running(*SYSTEMCTL, "disable", *names),
            *(deleting(self.folder / name) for name in names),
            running(*SYSTEMCTL, "daemon-reload"),
        ]

    def _record_in(self, content: bytes) -> bytes:
        found = re.search(rb"^# setup: (.*)", content, re.MULTILINE)
        return found[1] if found else b""


def _unit_is(state: str, name: str) -> bool:
    return run(*SYSTEMCTL, f"is-{state}", name).status == 0


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w/.:=@%+,-]+", word, re.ASCII):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
