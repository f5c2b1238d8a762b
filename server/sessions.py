"""Starting, renaming and ending sessions as devices ask for it: receipted, and shown on the sheet at once."""

from collections import Counter
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Annotated, Literal

from msgspec import Meta, Struct

from vigilo.devices import Device
from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.profiles import profile_argv
from vigilo.receipts import Receipt
from vigilo.tmux import lifecycle
from vigilo.tmux.capture import TERMINAL_SESSION_PREFIX, list_panes
from vigilo.tmux.machine import find_folder
from vigilo.tmux.records import Place
from vigilo.tmux.server import NoServer, Tmux
from vigilo.watching.pane import Pane

RECENT_FOLDERS = 8
# A session is named after its folder by default, with room left for a number.
LONGEST_DEFAULT_NAME = 40

Scope = Literal["pane", "session"]


class Start(Struct, frozen=True, forbid_unknown_fields=True):
    profile: Annotated[str, Meta(max_length=200)]
    folder: Annotated[str, Meta(max_length=4096)] = "~"
    name: str = ""
    prompt: str = ""
    server: Annotated[str, Meta(max_length=4096)] | None = None


class Sessions:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._recent = hub.store.section("recent_folders", dict[str, tuple[str, ...]], {})

    def server(self, name: str | None) -> Tmux:
        servers = list(self._hub.watcher.followers)
        for tmux in servers:
            if name in (tmux.name, tmux.label):
                return tmux
        known = ", ".join(tmux.label for tmux in servers)
        raise VigiloError("no_server", f"No server is called {name!r}; there are {known}.", 422)

    def folders(self, tmux: Tmux) -> list[str]:
        """Where sessions were last started, and then where the newest ones are."""
        panes = self._hub.watcher.followers[tmux].panes.values()
        in_use = [pane.frame.path for pane in sorted(panes, key=lambda pane: -pane.place.session_created)]
        folders = dict.fromkeys(filter(None, [*self._recent.value.get(tmux.label, ()), *in_use]))
        return list(folders)[:RECENT_FOLDERS]

    async def start(self, device: Device, request: Start) -> Pane | None:
        """The new pane, unless its program has finished already."""
        tmux = self.server(request.server)
        argv = profile_argv(self._hub.config, request.profile, request.prompt)
        folder = await find_folder(tmux, request.folder)
        name = lifecycle.session_name(request.name.strip() or await _free_name(tmux, folder))
        receipt = Receipt(
            device=device.id,
            device_name=device.name,
            card=None,
            session=name,
            server=tmux.name,
            action="start",
        )
        with self._hub.receipts.recording(receipt):
            pane_id = await lifecycle.start_session(tmux, name, folder, argv)
        await self._remember(tmux, folder)
        await self._refresh(tmux)
        return self._hub.watcher.followers[tmux].panes.get(pane_id)

    async def rename(self, device: Device, pane: Pane, name: str) -> None:
        with self._hub.receipts.recording(Receipt.about(device, pane, "rename")):
            await _places(pane)
            await lifecycle.rename_session(pane.tmux, pane.raw.server_id, pane.place.session_id, name)
        await self._refresh(pane.tmux)

    async def end(self, device: Device, pane: Pane, scope: Scope | None) -> None:
        """Without a `scope`, only a session that has no other pane, so that nothing unseen is lost."""
        if pane.vanished_at is not None:
            self._hub.watcher.dismiss(pane)
            return
        session_id, own = pane.place.session_id, pane.frame.pane_id
        places = await _places(pane)
        members = {place.pane_id for place in places if place.session_id == session_id}
        if scope is None and len(members) > 1:
            message = f"{pane.place.session_name} has {len(members)} panes. End this one, or all of them."
            raise VigiloError("several_panes", message, 409, panes=len(members))
        # Pane by pane, since an open terminal would keep a window alive. Other sessions keep what they share.
        sessions_of = Counter(pane_id for pane_id, _ in {(each.pane_id, each.session_id) for each in places})
        doomed = {own} if scope == "pane" else {each for each in members if sessions_of[each] == 1}
        known = self._hub.watcher.followers[pane.tmux].panes
        ending = [known[pane_id] for pane_id in doomed & known.keys()]
        for each in ending:
            each.ending = True
        try:
            with self._hub.receipts.recording(Receipt.about(device, pane, "end")):
                whole = None if scope == "pane" else session_id
                await lifecycle.end_panes(pane.tmux, pane.raw.server_id, doomed, whole)
            await self._refresh(pane.tmux)
        except VigiloError:
            for each in ending:
                each.ending = False
            raise

    async def _refresh(self, tmux: Tmux) -> None:
        with suppress(VigiloError):  # the deed is done, and the next sweep shows it
            await self._hub.watcher.followers[tmux].refresh()
        self._hub.watcher.shown()  # which gives each pane its name

    async def _remember(self, tmux: Tmux, folder: str) -> None:
        def with_folder(recent: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
            folders = tuple(dict.fromkeys([folder, *recent.get(tmux.label, ())]))
            return {**recent, tmux.label: folders[:RECENT_FOLDERS]}

        with suppress(VigiloError):  # the sheet reports a disk that is full
            await self._recent.update(with_folder, even_unsaved=True)


async def _places(pane: Pane) -> list[Place]:
    """Those of every pane on its server, as long as `pane` is still where its card says."""
    with suppress(NoServer):
        listing = await list_panes(pane.tmux)
        places = [
            each for each in listing.places if not each.session_name.startswith(TERMINAL_SESSION_PREFIX)
        ]
        here = pane.frame.pane_id, pane.place.session_id
        if listing.server_id == pane.raw.server_id and any(here == each[:2] for each in places):
            return places
    raise VigiloError("no_card", "That session is gone.", 404)


async def _free_name(tmux: Tmux, folder: str) -> str:
    words = "".join(filter(str.isprintable, PurePosixPath(folder).name)).strip()
    return await lifecycle.free_name(tmux, words[:LONGEST_DEFAULT_NAME] or "session")
