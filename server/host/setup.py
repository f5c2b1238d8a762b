"""Planning `vigilo setup` and its removal. Planning only looks: every refusal comes before any change."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from vigilo import paths
from vigilo.config import Config, load_config
from vigilo.errors import VigiloError
from vigilo.host import box, ports, tailscale
from vigilo.host.account import Account
from vigilo.host.installation import LONGEST_SOCKET_PATH, Installation, from_this_shell, web_socket
from vigilo.host.mappings import UNIX, Mapping, Served, loopback_target, unix_target
from vigilo.host.service import Service
from vigilo.host.steps import Plan, running
from vigilo.host.tailnet import last_address
from vigilo.host.tailscale import Node, Rights
from vigilo.store import Store
from vigilo.tmux.server import Tmux

WITHOUT_TAILSCALE = "Or add --no-tailscale to leave it out."


@dataclass(frozen=True)
class Wishes:
    tmux_sockets: tuple[str, ...] = ()
    https_port: int | None = None
    loopback: bool = False
    tailscale: bool = True


@dataclass(frozen=True)
class Setup:
    plan: Plan
    installation: Installation
    service: Service | None
    mapping: Mapping | None
    public_url: str | None


def plan_setup(account: Account, wishes: Wishes) -> Setup:
    config = load_config()
    service, before = _service(account)
    installation = from_this_shell(config.tmux, wishes.tmux_sockets, before, account.on_macos)
    tmux_version = asyncio.run(Tmux(binary=installation.tmux).version())
    _check_writable(paths.state_folder())
    server = box.find_server()
    if server and service and not service.is_active():
        raise VigiloError(
            "already_running", "A `vigilo serve` that was started by hand is running; stop it first."
        )
    node = _node(wishes, config)
    targets = box.own_targets(before, server)
    if node and not (before or server):
        targets += _left_by_hand(node)
    # What it listens on stays, since devices are paired through it.
    installation = replace(
        installation,
        port=ports.loopback_port_among(targets),
        unix_socket=before.unix_socket if before else None,
    )
    plan, mapping = Plan(), None
    if node:
        mapping = _existing_mapping(node, targets, wishes, plan)
        if mapping is None:
            rights = tailscale.rights_of(account, node)
            # Without a service manager nothing restarts the server, so it is met where it already listens.
            stays_on_port = service is None and installation.port is not None
            unix = rights.unix_target and not wishes.loopback and not stays_on_port
            port = ports.choose_https_port(node.served, account.uid, wishes.https_port)
            mapping = Mapping(node.host, port, "/", _new_target(config, node, installation, unix))
            if service or mapping.target in targets:
                _add_edit(plan, node, rights, tailscale.serve_arguments(mapping))
            else:
                plan.notes.append("Tailscale will be pointed at that port once vigilo holds it.")
        installation = _listening_on(installation, mapping.target)
    elif not installation.port and (wishes.loopback or not installation.unix_socket):
        installation = replace(installation, port=ports.choose_loopback_port(config, Served()))
    if service:
        # The service comes first, so that its port is held before anything leads to it.
        plan.steps[:0] = service.installing(installation)
    plan.facts = [
        ("tmux", f"{installation.tmux} ({tmux_version}), watching {', '.join(installation.watched)}"),
        ("service", service.kind if service else "none, as systemd does not run this box"),
        ("listens on", ", ".join(installation.targets)),
        ("address", mapping.url if mapping else config.public_url or "this box only"),
    ]
    return Setup(plan, installation, service, mapping, config.public_url)


def plan_removal(account: Account, wishes: Wishes) -> Plan:
    service, before = _service(account)
    plan = Plan()
    node = _reachable_node() if wishes.tailscale else None
    own = (
        node.served.leading_to(box.own_targets(before, None if before else box.find_server())) if node else []
    )
    on_loopback = any(not mapping.target.startswith(UNIX) for mapping in own)
    if node and own:
        rights = tailscale.rights_of(account, node)
        for mapping in own:
            if mapping.foreground:
                raise VigiloError(
                    "foreground", f"End the `tailscale serve` that is running for {mapping.url} first."
                )
            _add_edit(plan, node, rights, tailscale.off_arguments(mapping, node.served))
    # Giving up a port that is still mapped would let another account take over the paired origin.
    plan.stops_if_refused = on_loopback
    if plan.for_admin and on_loopback:
        plan.notes.append("The service stays until then, or another account could take over its address.")
    elif service:
        plan.steps += service.removing()
    if before and before.port and node is None:
        plan.notes.append(
            f"Remove any proxy that leads to port {before.port}: another account can take it now."
        )
    return plan


def _service(account: Account) -> tuple[Service | None, Installation | None]:
    if account.uid == 0 and os.environ.get("SUDO_USER", "root") != "root":
        message = "Run this without sudo, as the account whose tmux it is. If that is root, unset SUDO_USER."
        raise VigiloError("under_sudo", message)
    service = box.find_service(account)
    if service is None:
        return None, None
    service.check_reachable()
    _check_writable(service.file.parent)
    return service, service.installed()


def _check_writable(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise VigiloError("storage", f"{nearest} is not a folder that you can write to.")


def _reachable_node() -> Node | None:
    try:
        return box.find_node()
    except tailscale.TailscaleDown as error:
        raise VigiloError(error.code, f"{error.message} {WITHOUT_TAILSCALE}") from None


def _node(wishes: Wishes, config: Config) -> Node | None:
    node = _reachable_node() if wishes.tailscale and not tailscale.is_other_proxy(config.public_url) else None
    if node is None and wishes.https_port:
        raise VigiloError("no_tailscale", "--https-port is a port of Tailscale's, which is not in use here.")
    if node and not node.has_certificate:
        message = (
            f"This tailnet issues no HTTPS certificates. {tailscale.ENABLE_CERTIFICATES} {WITHOUT_TAILSCALE}"
        )
        raise VigiloError("no_certificate", message)
    return node


def _left_by_hand(node: Node) -> list[str]:
    """What this account's `vigilo serve` last listened on, if the same address still leads there."""
    if not (paths.state_folder() / "state.json").exists():
        return []
    url, target = last_address(Store(paths.state_folder())).value
    port = ports.loopback_port_among([target])
    mapped = any(mapping.url == url for mapping in node.served.leading_to([target]))
    return [target] if mapped and (port is None or ports.is_free(port)) else []


def _existing_mapping(node: Node, targets: list[str], wishes: Wishes, plan: Plan) -> Mapping | None:
    served = node.served
    for mapping in served.leading_to(targets):
        off = tailscale.admin_line(tailscale.off_arguments(mapping, served))
        if mapping.port in served.funnel_ports:
            message = f"Funnel is on for {mapping.url}, which leads to vigilo. Run `{off}`, then this again."
            raise VigiloError("funnel", message)
        if served.strangers(mapping, targets):
            plan.notes.append(f"{mapping.url} shares its origin with another app. Remove it with `{off}`.")
    fitting = (
        mapping
        for mapping in served.usable(node.host, targets)
        if not mapping.foreground
        and not served.strangers(mapping, targets)
        and wishes.https_port in (None, mapping.port)
        and not (wishes.loopback and mapping.target.startswith(UNIX))
    )
    kept = next(fitting, None)
    for mapping in served.usable(node.host, targets):
        if mapping != kept and not served.strangers(mapping, targets):
            plan.notes.append(f"{mapping.url} also leads to vigilo. It stays, for the devices paired there.")
    return kept


def _new_target(config: Config, node: Node, installation: Installation, unix: bool) -> str:
    if unix and len(os.fsencode(web_socket())) <= LONGEST_SOCKET_PATH:
        return unix_target(web_socket())
    return loopback_target(installation.port or ports.choose_loopback_port(config, node.served))


def _listening_on(installation: Installation, target: str) -> Installation:
    if target.startswith(UNIX):
        return replace(installation, unix_socket=target.removeprefix(UNIX))
    return replace(installation, port=ports.loopback_port_among([target]))


def _add_edit(plan: Plan, node: Node, rights: Rights, arguments: list[str]) -> None:
    if rights.may_edit:
        plan.steps.append(running(node.binary, *arguments, admin_can=True))
    else:
        plan.for_admin.append(tailscale.admin_line(arguments))
