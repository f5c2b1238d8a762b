import asyncio
import re
from contextlib import asynccontextmanager, suppress


class Relay:
    """The network between page and server. It strips a path prefix as `tailscale serve` does, and can go silent."""

    def __init__(self, port, prefix):
        self.port = port
        self.prefix = re.compile(rb"\A([A-Z]+) " + re.escape(prefix.encode()) + rb"/?")
        self.flowing = asyncio.Event()
        self.flowing.set()
        self.connections = set()

    async def connect(self, page_reader, page_writer):
        self.connections.add(asyncio.current_task())
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(self.carry(page_reader, writer), self.carry(reader, page_writer))

    async def carry(self, reader, writer):
        try:
            with suppress(ConnectionError):
                while data := await reader.read(1 << 16):
                    await self.flowing.wait()
                    writer.write(self.prefix.sub(rb"\1 /", data))
        finally:
            writer.close()


@asynccontextmanager
async def relay_to(server, prefix=""):
    relay = Relay(server.port, prefix)
    listener = await asyncio.start_server(relay.connect, "127.0.0.1", 0)
    relay.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}{prefix}"
    try:
        yield relay
    finally:
        listener.close()
        for connection in relay.connections:
            connection.cancel()
        await asyncio.gather(*relay.connections, return_exceptions=True)
