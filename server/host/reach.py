"""The doctor's checks of the way in: Tailscale, its certificate, the mapping, Funnel and the origin."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from vigilo.host import box
from vigilo.host.findings import Finding
from vigilo.host.mappings import Mapping, Served
from vigilo.host.ports import loopback_port_among
from vigilo.host.tailscale import (
    ENABLE_CERTIFICATES,
    Node,
    TailscaleDown,
    admin_line,
    is_other_proxy,
    off_arguments,
)

SETUP = "Run `vigilo setup`."
REVOKE = "Revoke the devices that were paired there (`vigilo devices`), and pair them again."


def check_reach(targets: list[str], listening: list[str], public_url: str | None) -> Iterator[Finding]:
    """`targets` are all that is known to be this account's; `listening` is the part that is in use."""
    other_proxy = is_other_proxy(public_url)
    if public_url and other_proxy:
        yield from _other_proxy(public_url)
    try:
        node = box.find_node()
    except TailscaleDown as down:
        yield Finding("tailscale", "warn" if other_proxy else "fail", down.cause, down.fix)
        yield Finding(
            "funnel", "skip", "Not checked, nor the certificate or mapping, while Tailscale is down."
        )
        return
    if node is None:
        if not other_proxy:
            fix = "Install Tailscale and run `vigilo setup`, or set `public_url` for another HTTPS proxy."
            yield Finding("tailscale", "warn", "Not installed, so no phone can reach this box.", fix)
        return
    if node.userspace and loopback_port_among(listening):
        message = "It uses userspace networking, where tailnet peers reach vigilo's loopback port directly."
        yield Finding("tailscale", "warn", message, "Close that port to them in the tailnet's access rules.")
    else:
        yield Finding("tailscale", "ok", f"Connected as {node.host}.")
    if not other_proxy:
        yield _certificate(node)
        yield _mapping(node, listening, public_url)
    if own := node.served.leading_to(targets):
        yield from _funnel(node.served, own)
        yield from _origin(node.served, own, targets)


def _other_proxy(public_url: str) -> Iterator[Finding]:
    parts = urlsplit(public_url)
    if parts.scheme == "https":
        yield Finding("proxy", "ok", f"The address is {public_url}. Your proxy itself was not checked.")
    else:
        message = f"{public_url} is not HTTPS, so tokens would travel in the clear."
        yield Finding("proxy", "fail", message, "Give the proxy a certificate, and change `public_url`.")
    if parts.path.strip("/"):
        message = f"{public_url} has a path, and any other page on {parts.netloc} can read the device token."
        yield Finding("origin", "fail", message, f"Give vigilo a host name or port of its own. {REVOKE}")


def _certificate(node: Node) -> Finding:
    if node.has_certificate:
        return Finding("certificate", "ok", f"Tailscale issues one for {node.host}.")
    return Finding("certificate", "fail", "This tailnet issues no HTTPS certificates.", ENABLE_CERTIFICATES)


def _mapping(node: Node, listening: list[str], public_url: str | None) -> Finding:
    usable = node.served.usable(node.host, listening)
    if not usable:
        unfit = ", ".join(mapping.url for mapping in node.served.leading_to(listening))
        message = f"Only {unfit} leads to vigilo, which is not private HTTPS at {node.host}."
        return Finding(
            "mapping", "fail", message if unfit else "No address leads to a running vigilo.", SETUP
        )
    best = usable[0]
    if public_url and f"{public_url.rstrip('/')}/" not in [mapping.url for mapping in usable]:
        message = f"`public_url` is {public_url}, but vigilo is at {best.url}."
        return Finding("mapping", "fail", message, "Remove `public_url` from config.toml.")
    if best.foreground:
        message = f"{best.url} was made without --bg, and ends with its terminal."
        return Finding("mapping", "warn", message, f"End that `tailscale serve`. {SETUP}")
    return Finding("mapping", "ok", f"{best.url} leads to {best.target}.")


def _funnel(served: Served, own: list[Mapping]) -> Iterator[Finding]:
    public = [mapping for mapping in own if mapping.port in served.funnel_ports]
    for mapping in public:
        yield Finding("funnel", "fail", f"{mapping.url} is open to the internet.", _moving(mapping, served))
    if not public:
        yield Finding("funnel", "ok", "Off for vigilo's address.")


def _origin(served: Served, own: list[Mapping], targets: list[str]) -> Iterator[Finding]:
    shared = [(mapping, others) for mapping in own if (others := served.strangers(mapping, targets))]
    for mapping, others in shared:
        urls = ", ".join(other.url for other in others)
        message = f"{mapping.url} shares its origin with {urls}, whose pages can read the device token."
        yield Finding("origin", "fail", message, f"{_moving(mapping, served)} {REVOKE}")
    if not shared:
        yield Finding("origin", "ok", "Shared with no other app.")


def _moving(mapping: Mapping, served: Served) -> str:
    if mapping.foreground:
        return "End the `tailscale` command that serves it, and run `vigilo setup`."
    return f"Run `{admin_line(off_arguments(mapping, served))}`, then `vigilo setup`."
