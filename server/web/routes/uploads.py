import asyncio
import shlex
from collections.abc import AsyncIterator

from msgspec import Struct

from vigilo.errors import VigiloError
from vigilo.hub import Hub
from vigilo.receipts import Receipt
from vigilo.uploads import Uploads, check_size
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


@routes.http("POST", "/api/sessions/{id}/uploads")
async def upload(call: Call) -> Uploaded:
    """Store the body as a file where this session runs, with the extension of `?name=`. Nothing is typed."""
    request, pane = call.request, call.pane
    with call.hub.receipts.recording(Receipt.about(call.device, pane, "upload")):
        if request.content_type == "multipart/form-data":
            raise VigiloError("bad_request", "Send the file itself as the body, not a form.", 415)
        check_size(request.content_length or 0)
        name = request.query.get("name", "")
        path = await call.hub.get(Uploads).store(pane.tmux, name, request.content.iter_any())
    return Uploaded(path, shlex.quote(path))
