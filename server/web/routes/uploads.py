import asyncio
import shlex
from collections.abc import AsyncIterator

from msgspec import Struct

from vigilo.hub import Hub
from vigilo.receipts import Receipt
from vigilo.uploads import FileName, Uploads
from vigilo.web.routing import Call, Routes

EXPIRY_STEP_SECONDS = 3600

routes = Routes()


class Uploaded(Struct):
    path: str
    text: str  # the path as it goes into a reply: quoted if it has to be


@routes.service
async def keep_uploads(hub: Hub) -> AsyncIterator[None]:
    async def expire() -> None:
        while True:
            await hub.get(Uploads).expire(hub.watcher.followers)
            await asyncio.sleep(EXPIRY_STEP_SECONDS)

    hub.provide(Uploads(hub.store))
    hub.tasks.start(expire())
    yield


@routes.http("POST", "/api/sessions/{id}/uploads", takes_file=True)
async def upload(call: Call, query: FileName) -> Uploaded:
    """Store the body as a file where this session runs, with the extension of `name`. Nothing is typed."""
    pane = call.pane
    with call.hub.receipts.recording(Receipt.about(call.device, pane, "upload")):
        path = await call.hub.get(Uploads).store(pane.tmux, query.name, call.file())
    return Uploaded(path, shlex.quote(path))
