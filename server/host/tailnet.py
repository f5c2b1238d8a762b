"""The running server's knowledge of its own tailnet name and address."""

import asyncio
from contextlib import suppress
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

from vigilo.errors import VigiloError
from vigilo.host.mappings import loopback_target, unix_target
from vigilo.host.tailscale import find_binary, look
from vigilo.hub import Hub
from vigilo.store import Section, Store

# Strangers can prompt a look-up, so there is a pause between two.
PAUSE_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 3.0
FIRST_INTERVAL_SECONDS = 5.0
LONGEST_INTERVAL_SECONDS = 600.0


def last_address(store: Store) -> Section[tuple[str, str]]:
    """The tailnet URL and its target. By it, setup tells this account's hand-made mapping from another's."""
    return store.section("tailnet", tuple[str, str], ("", ""))


class Tailnet:
    def __init__(self, hub: Hub) -> None:
        self.addresses: tuple[str, ...] = ()
        self.targets = _own_targets(hub)
        self._hub = hub
        self._last = last_address(hub.store)
        self._wanted = asyncio.Event()
        self._next_look = asyncio.Event()

    def look_soon(self) -> None:
        self._wanted.set()

    async def refresh(self) -> None:
        """Wait for a look-up that begins after this call, though not for a Tailscale that hangs."""
        if find_binary():
            self.look_soon()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._next_look.wait(), LONGEST_WAIT_SECONDS)

    async def follow(self) -> None:
        """Look when asked to, and unasked at ever longer intervals, since at boot Tailscale may come second."""
        interval = FIRST_INTERVAL_SECONDS
        while True:
            began = monotonic()
            self._wanted.clear()
            finished, self._next_look = self._next_look, asyncio.Event()
            await self._look()
            finished.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), interval)
            await asyncio.sleep(began + PAUSE_SECONDS - monotonic())
            interval = min(2 * interval, LONGEST_INTERVAL_SECONDS)

    async def _look(self) -> None:
        # While Tailscale is down the last answer stands, so that an alert's link is right once it is back.
        with suppress(VigiloError):
            if binary := find_binary():
                node = await look(binary)
                usable = node.served.usable(node.host, self.targets)
                self.addresses = node.addresses
                self._hub.tailnet_host = node.host or None
                self._hub.tailnet_url = usable[0].url if usable else None
                if usable:
                    await self._last.update(lambda _: (usable[0].url, usable[0].target))


def _own_targets(hub: Hub) -> list[str]:
    """What this process listens on for browsers, as `tailscale serve` would name it."""
    port = urlsplit(hub.local_url or "").port
    unix = [unix_target(Path(name).absolute()) for name in hub.unix_sockets if name.isprintable()]
    return unix + ([loopback_target(port)] if port else [])
