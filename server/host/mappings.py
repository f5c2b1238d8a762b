"""What `tailscale serve status --json` says: which addresses lead where."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct, field

UNIX = "unix:"


class _Port(Struct):
    https: bool = field(name="HTTPS", default=False)
    forward: str = field(name="TCPForward", default="")


class _Handler(Struct, rename="pascal"):
    proxy: str = ""


class _Site(Struct, rename="pascal"):
    handlers: dict[str, _Handler] | None = None


class _Document(Struct, rename="pascal"):
    ports: dict[int, _Port] | None = field(name="TCP", default=None)
    web: dict[str, _Site] | None = None
    allow_funnel: dict[str, bool] | None = None
    foreground: dict[str, "_Document"] | None = None


@dataclass(frozen=True)
class Mapping:
    host: str  # empty for a raw TCP forward
    port: int
    path: str
    target: str  # see `normal_target`; empty for a handler that serves files or text
    https: bool = True
    foreground: bool = False  # started without --bg, so it ends with its terminal

    @property
    def url(self) -> str:
        if not self.host:
            return f"TCP port {self.port}"
        scheme, usual = ("https", 443) if self.https else ("http", 80)
        port = "" if self.port == usual else f":{self.port}"
        return f"{scheme}://{self.host}{port}{self.path.rstrip('/')}/"


@dataclass(frozen=True)
class Served:
    mappings: tuple[Mapping, ...] = ()
    ports: frozenset[int] = frozenset()
    funnel_ports: frozenset[int] = frozenset()

    def leading_to(self, targets: Iterable[str]) -> list[Mapping]:
        wanted = {_resolved(target) for target in targets}
        return [mapping for mapping in self.mappings if _resolved(mapping.target) in wanted]

    def neighbours(self, mapping: Mapping) -> list[Mapping]:
        """The other handlers on the same origin."""
        origin = mapping.host, mapping.port
        return [each for each in self.mappings if (each.host, each.port) == origin and each != mapping]

    def strangers(self, mapping: Mapping, targets: Iterable[str]) -> list[Mapping]:
        """The handlers that share an origin with `mapping`, and lead to something else."""
        own = self.leading_to(targets)
        return [each for each in self.neighbours(mapping) if each not in own]

    def usable(self, host: str, targets: Iterable[str]) -> list[Mapping]:
        """The mappings that a phone can open, the safest and most lasting first."""
        targets = list(targets)
        found = [
            each
            for each in self.leading_to(targets)
            if each.https and each.host == host and each.port not in self.funnel_ports
        ]
        return sorted(
            found, key=lambda each: (bool(self.strangers(each, targets)), each.foreground, each.path)
        )


def loopback_target(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def unix_target(path: str | os.PathLike[str]) -> str:
    return f"{UNIX}{path}"


def normal_target(target: str) -> str:
    """One spelling for the several ways to name a loopback port."""
    if target.startswith(UNIX):
        return target
    try:
        parts = urlsplit(target if "://" in target else f"http://{target}")
        if parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost") and parts.port:
            return loopback_target(parts.port)
    except ValueError:
        pass
    return target


def parse_served(text: bytes) -> Served:
    top = msgspec.json.decode(text, type=_Document | None) or _Document()
    documents = [top, *(top.foreground or {}).values()]
    funnels = [site for each in documents for site, allowed in (each.allow_funnel or {}).items() if allowed]
    return Served(
        tuple(mapping for each in documents for mapping in _mappings(each, each is not top)),
        frozenset(port for each in documents for port in each.ports or {}),
        frozenset(int(site.rpartition(":")[2]) for site in funnels),
    )


def _mappings(document: _Document, foreground: bool) -> Iterator[Mapping]:
    ports = document.ports or {}
    for name, site in (document.web or {}).items():
        host, _, number = name.rpartition(":")
        https = ports.get(int(number), _Port()).https
        for path, handler in (site.handlers or {}).items():
            yield Mapping(host.lower(), int(number), path, normal_target(handler.proxy), https, foreground)
    for port, use in ports.items():
        if use.forward:
            yield Mapping("", port, "/", normal_target(use.forward), False, foreground)


def _resolved(target: str) -> str:
    return unix_target(os.path.realpath(target.removeprefix(UNIX))) if target.startswith(UNIX) else target
