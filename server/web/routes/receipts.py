import asyncio
import re

from msgspec import Struct

from vigilo.errors import VigiloError
from vigilo.receipts import Receipt
from vigilo.web.routing import Call, Routes

routes = Routes()


class ReceiptList(Struct):
    receipts: list[Receipt]
    more: bool


@routes.http("GET", "/api/receipts")
async def list_receipts(call: Call) -> ReceiptList:
    """What was done through vigilō, newest first: the last 100, or as many as `?limit=` says."""
    wanted = call.request.query.get("limit", "100")
    if not re.fullmatch(r"[1-9][0-9]{0,5}", wanted):
        raise VigiloError("bad_request", "`limit` is a whole number from 1 to 999999.")
    limit = int(wanted)
    receipts = await asyncio.to_thread(call.hub.receipts.latest, limit + 1)
    return ReceiptList(receipts[:limit], len(receipts) > limit)
