import asyncio

import aiohttp
import pytest

from tests.harness.server import Answer
from tests.host.box import HOST, Box
from tests.host.proxy import Proxy
from vigilo.cli.client import call


@pytest.fixture
def box(home, monkeypatch):
    made = Box(home, monkeypatch)
    yield made
    made.close()


@pytest.fixture
async def proxy(box):
    async with Proxy(box) as running:
        yield running


class Visitor:
    """A device on the tailnet, without a browser."""

    def __init__(self, proxy):
        self.proxy = proxy
        self.token = ""

    async def call(self, method, path, body=None, *, token=None, headers=None):
        sent = {
            "Host": f"{HOST}:{self.proxy.port}",
            "Origin": self.proxy.origin,
            "Authorization": f"Bearer {token or self.token}",
            **(headers or {}),
        }
        url = f"https://127.0.0.1:{self.proxy.port}{path}"
        async with aiohttp.request(method, url, json=body, headers=sent, ssl=False) as response:
            is_json = response.content_type == "application/json"
            return Answer(response.status, await (response.json() if is_json else response.text()))

    async def pair(self, code=None, name="phone"):
        code = code or (await new_pairing())["code"]
        self.token = (await self.call("POST", "/api/pair", {"code": code, "name": name})).json["token"]
        return self


async def new_pairing():
    return await asyncio.to_thread(call, "POST", "/api/pairing-codes")
