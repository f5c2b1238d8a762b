import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from vigilo.receipts import Receipt
from vigilo.web.routing import Call, Routes

routes = Routes()


class ReceiptList(Struct):
    receipts: list[Receipt]
    more: bool


class Latest(Struct):
    limit: Annotated[int, Meta(ge=1, le=999_999)] = 100


@routes.http("GET", "/api/receipts")
async def list_receipts(call: Call, query: Latest) -> ReceiptList:
    """What was done through vigilō, newest first."""
    limit = query.limit
    receipts = await asyncio.to_thread(call.hub.receipts.latest, limit + 1)
    return ReceiptList(receipts[:limit], len(receipts) > limit)
