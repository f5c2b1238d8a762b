"""Whether a request came by a way in that we know, from a page of our own."""

import ipaddress
import re
from urllib.parse import urlsplit

from aiohttp import web

from vigilo.errors import VigiloError
from vigilo.host.tailnet import Tailnet
from vigilo.hub import Hub

LOGIN_HEADER = "Tailscale-User-Login"
_NEEDS_THE_ADDRESS = "/api/pairing-codes"
_AUTHORITY = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::(?P<port>[0-9]{1,5}))?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def admit(request: web.Request, hub: Hub) -> None:
    headers = request.headers
    if "Tailscale-Funnel-Request" in headers:
        raise VigiloError(
            "funnel", "vigilo never answers through Funnel. Turn Funnel off for this port.", 403
        )
    authorities = [*headers.getall("Host", [""]), *headers.getall("X-Forwarded-Host", [])]
    hosts = {host for host, _ in map(_split, authorities) if not is_loopback(host)}
    await _catch_up_with_tailscale(request, hub, hosts)
    if not hosts <= _known_hosts(hub):
        message = "vigilo does not know this host name. Add it to `allowed_hosts` in config.toml."
        raise VigiloError("bad_host", message, 403)
    for origin in headers.getall("Origin", []):
        if not _is_own_origin(origin, authorities[-1], headers.get("X-Forwarded-Proto")):
            raise VigiloError("bad_origin", "This request came from a page on another host or port.", 403)


def from_this_box(request: web.Request, hub: Hub) -> bool:
    """Identity belongs to the device, so through Tailscale every account here looks like the box's owner."""
    return request.headers.get("X-Forwarded-For") in hub.get(Tailnet).addresses


async def _catch_up_with_tailscale(request: web.Request, hub: Hub, hosts: set[str]) -> None:
    """Tailscale may have come up or changed since the last look, which is taken again where it matters."""
    tailnet = hub.get(Tailnet)
    if (
        not hosts <= _known_hosts(hub)
        or (LOGIN_HEADER in request.headers and not tailnet.addresses)
        or request.path == _NEEDS_THE_ADDRESS
    ):
        await tailnet.refresh()
    elif request.path == "/" and hub.tailnet_host in hosts:
        tailnet.look_soon()  # for the links in alerts


def _known_hosts(hub: Hub) -> set[str]:
    public = urlsplit(hub.config.public_url or "").netloc
    return {_split(host)[0] for host in (*hub.config.allowed_hosts, public, hub.tailnet_host or "")} - {""}


def _split(authority: str) -> tuple[str, str | None]:
    match = _AUTHORITY.fullmatch(authority.lower())
    return ((match["address"] or match["name"]).removesuffix("."), match["port"]) if match else ("", None)


def _is_own_origin(origin: str, asked_for: str, forwarded_scheme: str | None) -> bool:
    scheme, _, authority = origin.partition("://")
    host, port = _split(asked_for)
    # Only loopback is reached without TLS, unless the proxy says otherwise.
    schemes = (
        [forwarded_scheme] if forwarded_scheme else ["https", "http"] if is_loopback(host) else ["https"]
    )
    if scheme not in schemes or scheme not in _DEFAULT_PORTS:
        return False
    origin_host, origin_port = _split(authority)
    return (origin_host, origin_port or _DEFAULT_PORTS[scheme]) == (host, port or _DEFAULT_PORTS[scheme])
