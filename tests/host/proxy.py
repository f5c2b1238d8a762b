"""The HTTPS side of `tailscale serve`, on loopback, following the stand-in Tailscale's configuration."""

import asyncio
import datetime
import ssl
from contextlib import suppress

import aiohttp
from aiohttp import WSMsgType, web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from multidict import CIMultiDict
from yarl import URL

from tests.host.box import HOST

OWNER = "owner@example.com"
_IDENTITY = (
    "User-Login",
    "User-Name",
    "User-Profile-Pic",
    "Headers-Info",
    "Funnel-Request",
    "App-Capabilities",
)
_HOP_BY_HOP = ("connection", "upgrade", "transfer-encoding", "content-length", "keep-alive", "sec-websocket-")


def _certificate(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, HOST)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(HOST)]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + signed.public_bytes(pem))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(path)
    return context


def _end_to_end(headers):
    return CIMultiDict(
        (name, value) for name, value in headers.items() if not name.lower().startswith(_HOP_BY_HOP)
    )


class Proxy:
    """Set `login` (None for a tagged node), `source` and `funnel` to say who is calling."""

    def __init__(self, box):
        self.login = OWNER
        self.source = "100.64.0.2"
        self.funnel = False
        self.sockets = []  # the path of each WebSocket that was passed on
        self._box = box

    async def __aenter__(self):
        self._runner = web.ServerRunner(
            web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.2
        )
        await self._runner.setup()
        await web.TCPSite(
            self._runner, "127.0.0.1", 0, ssl_context=_certificate(self._box.folder / "tls.pem")
        ).start()
        self.port = self._runner.addresses[0][1]
        self.origin = f"https://{HOST}:{self.port}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _handle(self, request):
        handlers = {
            place.removeprefix(str(self.port)).rstrip("/"): target
            for place, target in self._box.handlers().items()
            if place.startswith(f"{self.port}/")
        }
        mounts = [mount for mount in handlers if f"{request.path}/".startswith(f"{mount}/")]
        if not mounts:
            return web.Response(status=404)
        mount = max(mounts, key=len)
        target = handlers[mount]
        unix = target.startswith("unix:")
        # The prefix is stripped without a trace, and /app is not redirected to /app/.
        rest = "/" + request.raw_path.removeprefix(mount).removeprefix("/")
        url = URL(("http://localhost" if unix else target) + rest, encoded=True)
        connector = aiohttp.UnixConnector(target.removeprefix("unix:")) if unix else None
        headers = self._headers(request, unix)
        async with aiohttp.ClientSession(connector=connector, auto_decompress=False) as backend:
            try:
                if web.WebSocketResponse().can_prepare(request):
                    return await self._relay(request, backend, url, headers)
                async with backend.request(
                    request.method,
                    url,
                    headers=headers,
                    data=await request.read() or None,
                    allow_redirects=False,
                    skip_auto_headers=["Accept-Encoding"],
                ) as answer:
                    body = await answer.read()
                    return web.Response(status=answer.status, headers=_end_to_end(answer.headers), body=body)
            except aiohttp.WSServerHandshakeError as refusal:
                return web.Response(status=refusal.status)
            except aiohttp.ClientError:
                return web.Response(status=502)

    def _headers(self, request, unix):
        headers = _end_to_end(request.headers)
        for name in _IDENTITY:
            headers.popall(f"Tailscale-{name}", None)
        headers["Host"] = "localhost" if unix else request.host
        headers.update(
            {"X-Forwarded-Host": request.host, "X-Forwarded-Proto": "https", "X-Forwarded-For": self.source}
        )
        if self.funnel:
            headers["Tailscale-Funnel-Request"] = "?1"
        elif self.login:
            headers["Tailscale-User-Login"] = headers["Tailscale-User-Name"] = self.login
            headers["Tailscale-User-Profile-Pic"] = ""
            headers["Tailscale-Headers-Info"] = "https://tailscale.com/s/serve-headers"
        return headers

    async def _relay(self, request, backend, url, headers):
        async def copy(source, sink):
            with suppress(ConnectionError):
                while (message := await source.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    await (sink.send_str if message.type == WSMsgType.TEXT else sink.send_bytes)(message.data)
                await sink.close(
                    code=message.data if message.type == WSMsgType.CLOSE and message.data else 1001
                )

        async with backend.ws_connect(url, headers=headers, max_msg_size=0) as inner:
            outer = web.WebSocketResponse(compress=False)
            await outer.prepare(request)
            self.sockets.append(url.path)
            await asyncio.gather(copy(outer, inner), copy(inner, outer))
        return outer
