"""Asking the `tailscale` command about this box, and the commands that change what it serves."""

import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec import Struct, field

from vigilo.errors import VigiloError
from vigilo.host.account import Account
from vigilo.host.mappings import UNIX, Mapping, Served, parse_served
from vigilo.host.programs import attempt, reason, run, said

MACOS_APP = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
UNIX_TARGETS_SINCE = (1, 94, 0)
UNIX_TARGETS_NEED_SUDO_SINCE = (1, 98, 9)
PATIENCE = 5.0
ENABLE_CERTIFICATES = "Turn on MagicDNS and HTTPS Certificates at https://login.tailscale.com/admin/dns."


class _Self(Struct):
    name: str = field(name="DNSName", default="")
    addresses: tuple[str, ...] | None = field(name="TailscaleIPs", default=None)


class _Status(Struct, rename="pascal"):
    backend_state: str
    tun: bool = field(name="TUN", default=True)
    this_box: _Self | None = field(name="Self", default=None)
    cert_domains: tuple[str, ...] | None = None


class _Preferences(Struct, rename="pascal"):
    operator_user: str = ""


@dataclass(frozen=True)
class Node:
    """This box, as a running Tailscale sees it."""

    binary: str
    host: str
    addresses: tuple[str, ...]
    has_certificate: bool
    userspace: bool
    served: Served


@dataclass(frozen=True)
class Rights:
    may_edit: bool
    unix_target: bool  # whether to map to a Unix socket, be it by this account or by its `sudo`


class TailscaleDown(VigiloError):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__("tailscale_down", f"{cause} {fix}", 503)
        self.cause = cause
        self.fix = fix


def find_binary() -> str | None:
    return shutil.which("tailscale") or shutil.which(MACOS_APP)


async def look(binary: str) -> Node:
    try:
        status = msgspec.json.decode(await _ask(binary, "status", "--json"), type=_Status)
        if status.backend_state != "Running":
            raise TailscaleDown(
                f"Tailscale is not connected (its state is {status.backend_state}).",
                "Run `sudo tailscale up`.",
            )
        served = parse_served(await _ask(binary, "serve", "status", "--json"))
    except ValueError as error:
        raise TailscaleDown(f"Tailscale's answer cannot be read ({error}).", "Upgrade Tailscale.") from None
    box = status.this_box or _Self()
    host = box.name.removesuffix(".").lower()
    return Node(
        binary, host, box.addresses or (), host in (status.cert_domains or ()), not status.tun, served
    )


def rights_of(account: Account, node: Node) -> Rights:
    if account.on_macos:  # a sandboxed Tailscale may not reach a socket in the home folder
        return Rights(may_edit=True, unix_target=False)
    version = tuple(map(int, re.findall(r"\d+", said(run(node.binary, "version")))[:3]))
    if account.uid == 0:
        return Rights(may_edit=True, unix_target=version >= UNIX_TARGETS_SINCE)
    operator = _may_be_operator(account, node)
    admin = account.may_sudo(node.binary)
    if operator and version < UNIX_TARGETS_NEED_SUDO_SINCE:
        return Rights(may_edit=True, unix_target=version >= UNIX_TARGETS_SINCE)
    # Anybody's Unix handler makes every edit need the higher right.
    locked = any(mapping.target.startswith(UNIX) for mapping in node.served.mappings)
    # tailscaled dials as root, so an account that cannot become root is never offered a socket that it
    # could point elsewhere.
    return Rights(operator and (admin or not locked), admin and version >= UNIX_TARGETS_SINCE)


def is_other_proxy(public_url: str | None) -> bool:
    return public_url is not None and not re.match(r"https?://[^/:]+\.ts\.net\.?(:|/|$)", public_url)


def admin_line(arguments: list[str]) -> str:
    return shlex.join(["sudo", "tailscale", *arguments])


def serve_arguments(mapping: Mapping) -> list[str]:
    return ["serve", "--bg", f"--https={mapping.port}", mapping.target]


def off_arguments(mapping: Mapping, served: Served) -> list[str]:
    kind = "https" if mapping.https else "http" if mapping.host else "tcp"
    # Without a path, `off` takes every handler of the port with it.
    path = [f"--set-path={mapping.path}"] if mapping.path != "/" or served.neighbours(mapping) else []
    return ["serve", f"--{kind}={mapping.port}", *path, "off"]


def _may_be_operator(account: Account, node: Node) -> bool:
    # `debug prefs` is no stable interface. If it cannot be read, Tailscale's own refusal will tell.
    with suppress(ValueError):
        preferences = msgspec.json.decode(run(node.binary, "debug", "prefs").output, type=_Preferences)
        return preferences.operator_user == account.name
    return True


async def _ask(binary: str, *arguments: str) -> bytes:
    finished = await attempt(binary, *arguments, patience=PATIENCE)
    if finished.status:
        raise TailscaleDown(
            f"`tailscale {' '.join(arguments)}` failed: {reason(finished)}.",
            "Start Tailscale: `sudo systemctl start tailscaled`, or open its app on a Mac.",
        )
    return finished.output
