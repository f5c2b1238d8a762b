from msgspec import Struct

from vigilo.cards import Card, ServerStatus
from vigilo.replying.history import History, read_history
from vigilo.replying.model import TEXT_LIMIT, Outcome, Reply
from vigilo.replying.replier import Settled
from vigilo.web.routing import BODY_LIMIT, Call, Routes

# JSON may spend six bytes on a character.
REPLY_BODY_LIMIT = 6 * TEXT_LIMIT + BODY_LIMIT

routes = Routes()


class Sheet(Struct):
    sessions: list[Card]
    servers: list[ServerStatus]
    problems: list[str]


class HistoryRequest(Struct):
    fingerprint: str | None = None


@routes.http("GET", "/api/sessions")
async def list_sessions(call: Call) -> Sheet:
    """Every card, those that need you first."""
    watcher = call.hub.watcher
    await watcher.ready()
    return Sheet(watcher.cards(), [each.status for each in watcher.followers.values()], call.hub.problems())


@routes.http("POST", "/api/sessions/{id}/reply", body_limit=REPLY_BODY_LIMIT)
async def reply(call: Call, body: Reply) -> Outcome:
    """Answer what `fingerprint` names, and nothing else. Every 4xx means that nothing was typed."""
    body.check()
    return await call.hub.replier.reply(
        call.device, call.id, body, call.request.headers.get("Idempotency-Key")
    )


@routes.http("POST", "/api/replies/{id}/settle")
async def settle_reply(call: Call) -> Settled:
    """Say whether the reply with this Idempotency-Key was typed. If it was not, it never will be."""
    return await call.hub.replier.settle(call.device, call.id)


@routes.http("POST", "/api/sessions/{id}/history")
async def history(call: Call, body: HistoryRequest) -> History:
    """The pane's recent history as plain text. With `fingerprint`, also what the agent keeps out of view."""
    return await read_history(call.hub.watcher, call.pane, body.fingerprint)


@routes.http("POST", "/api/sessions/{id}/seen")
async def mark_seen(call: Call) -> None:
    """Note that the finished turn has been looked at."""
    call.hub.watcher.mark_seen(call.pane)


@routes.http("POST", "/api/sessions/{id}/dismiss")
async def dismiss(call: Call) -> None:
    """Take a dead card off the sheet."""
    call.hub.watcher.dismiss(call.pane)
