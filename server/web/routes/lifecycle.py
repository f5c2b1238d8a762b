from collections.abc import AsyncIterator

from msgspec import Struct

from vigilo.cards import Card
from vigilo.hub import Hub
from vigilo.profiles import offered_profiles, takes_prompt
from vigilo.sessions import Scope, Sessions, Start
from vigilo.tmux.lifecycle import LONGEST_ARGUMENT
from vigilo.web.routing import BODY_LIMIT, Call, Routes

routes = Routes()


class ProfileView(Struct):
    name: str
    takes_prompt: bool


class Choices(Struct):
    profiles: list[ProfileView]
    folders: list[str]
    box: bool  # whether these are on another machine


class Where(Struct):
    server: str | None = None


class Rename(Struct, forbid_unknown_fields=True):
    name: str


class End(Struct, forbid_unknown_fields=True):
    scope: Scope | None = None


class Changed(Struct):
    card: Card | None


@routes.service
async def provide_sessions(hub: Hub) -> AsyncIterator[None]:
    hub.provide(Sessions(hub))
    yield


@routes.http("GET", "/api/profiles")
async def list_profiles(call: Call, query: Where) -> Choices:
    """What can be started, and the recent folders, on the first server or the one named by `server`."""
    sessions = call.hub.get(Sessions)
    tmux = sessions.server(query.server)
    profiles = await offered_profiles(call.hub.config, tmux)
    views = [ProfileView(name, takes_prompt(command)) for name, command in profiles.items()]
    return Choices(views, sessions.folders(tmux), tmux.box is not None)


# JSON may spend six bytes on a character.
@routes.http("POST", "/api/sessions", body_limit=6 * LONGEST_ARGUMENT + BODY_LIMIT)
async def start_session(call: Call, body: Start) -> Changed:
    """Start a session from a profile. `card` is null if its program has finished already."""
    pane = await call.hub.get(Sessions).start(call.device, body)
    return Changed(call.hub.watcher.card(pane) if pane else None)


@routes.http("POST", "/api/sessions/{id}/rename")
async def rename_session(call: Call, body: Rename) -> Changed:
    """Rename the tmux session that holds this card's pane."""
    pane = call.pane
    await call.hub.get(Sessions).rename(call.device, pane, body.name)
    return Changed(call.hub.watcher.card(pane))


@routes.http("POST", "/api/sessions/{id}/end")
async def end_session(call: Call, body: End) -> None:
    """End this card's session. If that has several panes, `scope` has to say how much to end."""
    await call.hub.get(Sessions).end(call.device, call.pane, body.scope)
