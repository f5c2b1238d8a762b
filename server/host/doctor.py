"""The checks of `vigilo doctor`. They change nothing, and each fault comes with its fix."""

import asyncio
import os
import shlex
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from vigilo import paths
from vigilo.cli.client import call
from vigilo.cli.output import duration
from vigilo.config import Config, config_file, load_config
from vigilo.errors import VigiloError
from vigilo.host import box
from vigilo.host.account import Account
from vigilo.host.findings import Finding
from vigilo.host.installation import Installation, shell_tmux_socket
from vigilo.host.ports import loopback_port_among
from vigilo.host.reach import SETUP, check_reach
from vigilo.host.service import Service
from vigilo.patterns_file import PatternsFile
from vigilo.tmux.server import NoServer, Tmux


def examine(account: Account) -> Iterator[Finding]:
    modes = list(_file_modes())  # first, as talking to the server closes an open state folder
    config = Config()
    try:
        config = load_config()
        yield Finding(
            "config", "ok", f"{config_file()} is valid." if config_file().exists() else "The defaults."
        )
    except VigiloError as error:
        yield Finding("config", "fail", error.message, "Correct the file; vigilo will not start until then.")
    yield _patterns()
    yield from modes

    service, installed, server = box.find_service(account), None, None
    try:
        if service:
            installed = service.installed()
            if installed:
                service.check_reachable()
        yield from _service(service, installed)
    except VigiloError as error:
        yield _failure("service", error)
    yield from _tmux(config, installed)
    start = f"See `{service.logs}`, then run `{service.restart}`." if service and installed else None
    try:
        if server := box.find_server():
            yield from _server(server, service, installed)
            yield from _pushes()
        else:
            yield Finding("server", "fail", "Not running.", start or "Run `vigilo setup`, or `vigilo serve`.")
            yield Finding("push", "skip", "Not checked while the server is down.")
    except VigiloError as error:
        yield Finding("server", "fail", error.message, start or "Restart `vigilo serve`.")
    listening = server.targets if server else installed.targets if installed else []
    yield from check_reach(box.own_targets(installed, server), listening, config.public_url)


def _failure(check: str, error: VigiloError) -> Finding:
    cause, _, fix = error.message.partition(". ")
    return Finding(check, "fail", f"{cause}.", fix)


def _patterns() -> Finding:
    file = PatternsFile()
    if file.problem:
        return Finding("patterns", "fail", file.problem, "Correct the file; it is read again when saved.")
    return Finding("patterns", "ok", f"{file.path} is valid." if file.path.exists() else "The shipped ones.")


def _file_modes() -> Iterator[Finding]:
    state, config = paths.state_folder(), paths.config_folder()
    # The config names programs to run, so being able to write it is as good as a shell.
    groups = [(state, 0o077, "open to", "go="), (config, 0o002, "writable by", "o-w")]
    sound = True
    for folder, forbidden, fault, change in groups:
        found = _modes_in(folder)
        if foreign := [str(path) for path, status in found if status.st_uid not in (os.getuid(), 0)]:
            fix = f"Run `sudo chown {os.getuid()} {shlex.join(foreign)}`."
            yield Finding("files", "fail", f"Owned by another account: {', '.join(foreign)}.", fix)
        if loose := [str(path) for path, status in found if stat.S_IMODE(status.st_mode) & forbidden]:
            message = f"{fault.capitalize()} other accounts: {', '.join(loose)}."
            yield Finding("files", "fail", message, f"Run `chmod {change} {shlex.join(loose)}`.")
        sound = sound and not (foreign or loose)
    if sound:
        yield Finding("files", "ok", f"{state} is private." if state.exists() else "None written yet.")


def _modes_in(folder: Path) -> list[tuple[Path, os.stat_result]]:
    found = []
    for path in (folder, *sorted(folder.glob("*"))):
        try:
            found.append((path, path.stat()))
        except OSError:
            continue
    return found


def _service(service: Service | None, installed: Installation | None) -> Iterator[Finding]:
    if service is None:
        fix = "Have this box's own supervisor run `vigilo serve`."
        yield Finding("service", "warn", "systemd does not run this box, so nothing restarts vigilo.", fix)
        return
    if installed is None:
        yield Finding("service", "warn", "Not installed, so vigilo ends with its terminal.", SETUP)
        return
    if not os.access(installed.python, os.X_OK):
        yield Finding("service", "fail", f"It runs {installed.python}, which is gone.", SETUP)
    elif not service.is_active():
        fix = f"See `{service.logs}`, then run `{service.restart}`."
        yield Finding("service", "fail", f"The {service.kind} is not running.", fix)
    elif not service.is_enabled():
        yield Finding("service", "fail", f"The {service.kind} will not start at boot.", SETUP)
    else:
        yield Finding("service", "ok", f"The {service.kind} is running.")
    if service.account.on_macos:
        yield Finding("lingering", "skip", "macOS has none: vigilo runs while you are logged in.")
    elif service.lingers():
        yield Finding("lingering", "ok", "On, so vigilo outlives your login.")
    else:
        fix = f"Run `sudo loginctl enable-linger {shlex.quote(service.account.name)}`."
        yield Finding("lingering", "fail", "Off, so vigilo stops when you log out.", fix)


def _tmux(config: Config, installed: Installation | None) -> Iterator[Finding]:
    binary = installed.tmux if installed else config.tmux
    try:
        version = asyncio.run(Tmux(binary=binary).version())
    except VigiloError as error:
        yield Finding("tmux", "fail", error.message, "With tmux 3.2 or newer on PATH, run `vigilo setup`.")
        return
    yield Finding("tmux", "ok", f"{version}, as {binary}." if installed else f"{version}.")
    if installed is None:
        return
    here = shell_tmux_socket()
    watched = {
        os.path.realpath(Path(path).expanduser()) for path in (*installed.watched, *config.tmux_sockets)
    }
    if os.path.realpath(here) not in watched and _has_server(binary, here):
        fix = f"Add it to `tmux_sockets` in {config_file()}, and restart the service."
        yield Finding("tmux", "warn", f"This shell's tmux server, {here}, is not watched.", fix)


def _has_server(binary: str, socket: str) -> bool:
    try:
        asyncio.run(Tmux(binary=binary, socket=socket).run("list-sessions"))
    except VigiloError as error:
        return not isinstance(error, NoServer)
    return True


def _server(
    server: box.RunningServer, service: Service | None, installed: Installation | None
) -> Iterator[Finding]:
    sheet = call("GET", "/api/sessions", timeout=box.ANSWER_SECONDS)
    count = len(sheet["sessions"])
    where = server.url or ", ".join(server.targets)
    yield Finding("server", "ok", f"Answering at {where}, with {count} card{'s' * (count != 1)}.")
    for tmux in sheet["servers"]:
        if tmux["status"] == "unreachable":
            fix = "Check that `tmux ls` works there. After upgrading tmux, restart its server."
            yield Finding("tmux", "fail", tmux["message"], fix)
    for problem in set(sheet["problems"]) - {PatternsFile().problem}:
        yield Finding("server", "fail", problem, "Put that right; vigilo needs no restart.")
    if port := loopback_port_among(server.targets):
        yield _port(port, service, installed)


def _port(port: int, service: Service | None, installed: Installation | None) -> Finding:
    if service and installed and installed.port == port and service.holds_port():
        return Finding("port", "ok", f"A socket unit holds {port} while vigilo is down.")
    message = f"While vigilo is down, another account on this box could take port {port} and pose as it."
    can_hold = service and not service.account.on_macos
    return Finding(
        "port", "warn", message, SETUP if can_hold else "Keep vigilo running if the box is shared."
    )


def _pushes() -> Iterator[Finding]:
    if not call("GET", "/api/devices")["devices"]:
        yield Finding("push", "warn", "No device is paired.", "Run `vigilo pair`.")
        return
    subscriptions = call("GET", "/api/push/status")["subscriptions"]
    if not subscriptions:
        yield Finding(
            "push", "warn", "No device has notifications on.", "Turn them on in the app's Settings."
        )
    for each in subscriptions:
        name = each["device_name"]
        if each["last_error"]:
            fix = "Check that this box reaches the internet, then send a test from that device's Settings."
            yield Finding("push", "fail", f"{name}: {each['last_error']}", fix)
        elif each["last_success"]:
            ago = duration(time.time() - each["last_success"])
            yield Finding("push", "ok", f"{name}: the last one was accepted {ago} ago.")
        else:
            yield Finding("push", "ok", f"{name}: subscribed, with nothing sent yet.")
