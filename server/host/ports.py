"""Choosing ports that nobody else has."""

import socket
from itertools import chain
from urllib.parse import urlsplit

from vigilo.config import Config
from vigilo.errors import VigiloError
from vigilo.host.mappings import Served, loopback_target

# Not 443, 8443 or 10000: there a plain `tailscale serve` or `funnel` would later take over the paired origin.
HTTPS_PORTS = range(8444, 9444)
LOOPBACK_CHOICES = 200


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def loopback_port_among(targets: list[str]) -> int | None:
    return next((urlsplit(target).port for target in targets if target.startswith("http://")), None)


def choose_loopback_port(config: Config, served: Served) -> int:
    """A port that is free now may still be somebody's, if Tailscale leads to it."""
    first = config.port or Config().port
    for port in range(first, min(first + LOOPBACK_CHOICES, 65536)):
        if is_free(port) and not served.leading_to([loopback_target(port)]):
            return port
    raise VigiloError("port_taken", f"No port from {first} up is free; set another `port` in config.toml.")


def choose_https_port(served: Served, uid: int, wanted: int | None) -> int:
    if wanted is not None and wanted in served.funnel_ports:
        message = f"Funnel is on for port {wanted}, which opens it to the internet. Choose another port."
        raise VigiloError("funnel", message)
    if wanted is not None and wanted in served.ports:
        message = f"Tailscale already serves something else on port {wanted}. Choose another port."
        raise VigiloError("port_taken", message)
    # Each account starts at a port of its own, so that two who wait for the admin are not given the same.
    start = uid % len(HTTPS_PORTS)
    unused = (
        port
        for port in chain(HTTPS_PORTS[start:], HTTPS_PORTS[:start])
        if port not in served.ports and port not in served.funnel_ports and is_free(port)
    )
    if port := wanted or next(unused, None):
        return port
    raise VigiloError("port_taken", "Found no free HTTPS port; name one with --https-port.")
