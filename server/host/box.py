"""Finding out what this box has: a service manager, Tailscale, a running server."""

import asyncio
from typing import NamedTuple

from vigilo.cli.client import call
from vigilo.errors import VigiloError
from vigilo.host import systemd, tailscale
from vigilo.host.account import Account
from vigilo.host.installation import Installation, web_socket
from vigilo.host.launchd import Launchd
from vigilo.host.mappings import unix_target
from vigilo.host.service import Service

ANSWER_SECONDS = 10


class RunningServer(NamedTuple):
    url: str | None
    targets: list[str]


def find_service(account: Account) -> Service | None:
    if account.on_macos:
        return Launchd(account)
    return systemd.Systemd(account) if systemd.is_booted() else None


def find_node() -> tailscale.Node | None:
    """None without Tailscale. One that is installed but down is an error."""
    binary = tailscale.find_binary()
    return asyncio.run(tailscale.look(binary)) if binary else None


def find_server() -> RunningServer | None:
    try:
        answer = call("GET", "/api/addresses", timeout=ANSWER_SECONDS)
    except VigiloError as error:
        if error.code == "not_running":
            return None
        raise
    return RunningServer(answer["url"], answer["targets"])


def own_targets(installed: Installation | None, server: RunningServer | None) -> list[str]:
    """The targets that are known to be this account's. A port that is merely configured may be anybody's."""
    known = [*(installed.targets if installed else []), *(server.targets if server else [])]
    return [unix_target(web_socket()), *known]
