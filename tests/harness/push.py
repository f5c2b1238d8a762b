"""A push service on loopback that is as strict as the strictest vendor, and the browsers behind it.

    async with PushService() as service:
        phone = await service.subscribe(server)
        push = await phone.next()        # push.title, push.body, push.link, push.badge

It decrypts with its own code, so that it shares none with the sender. Leaving the block fails if any request
broke a rule.
"""

import asyncio
import base64
import json
import os
import re
import struct
import time
from typing import NamedTuple
from urllib.parse import urlsplit

from aiohttp import web
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.harness.waiting import eventually

HANG = "hang"


def encode(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decode(text):
    return base64.urlsafe_b64decode(text + "==")


def _point(private_key):
    return private_key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def decrypt(body, private_key, auth):
    """RFC 8291: one aes128gcm record."""
    salt, record_size, key_length = struct.unpack_from("!16sIB", body)
    assert key_length == 65, "the key id is not an uncompressed point"
    sender, record = body[21:86], body[86:]
    assert len(record) <= record_size, "more than one record"

    def derive(salt, secret, info, length):
        return HKDF(hashes.SHA256(), length, salt, info).derive(secret)

    shared = private_key.exchange(ec.ECDH(), _public_key(sender))
    material = derive(auth, shared, b"WebPush: info\0" + _point(private_key) + sender, 32)
    key = derive(salt, material, b"Content-Encoding: aes128gcm\0", 16)
    nonce = derive(salt, material, b"Content-Encoding: nonce\0", 12)
    padded = AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0")
    assert padded.endswith(b"\2"), "no final delimiter"
    return padded[:-1]


def verified_claims(authorization, server_key, origin):
    """RFC 8292, and what Apple adds to it."""
    found = re.fullmatch(r"vapid t=(([\w-]+)\.([\w-]+))\.([\w-]+), ?k=([\w-]+)", authorization)
    assert found, "not a vapid header"
    signed, header, claims, signature, key = found.groups()
    assert key == server_key, "not the key that was subscribed with"
    assert json.loads(decode(header))["alg"] == "ES256"
    raw = decode(signature)
    assert len(raw) == 64, "not a raw signature"
    der = encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:]))
    _public_key(decode(key)).verify(der, signed.encode(), ec.ECDSA(hashes.SHA256()))
    claims = json.loads(decode(claims))
    assert claims["aud"] == origin, "wrong audience"
    assert isinstance(claims["exp"], int) and 0 < claims["exp"] - time.time() < 23.9 * 3600, "bad expiry"
    assert re.fullmatch(r"(mailto:[^\s<>@]+@|https://)[\w-]+(\.[\w-]+)+[^\s<>]*", claims["sub"]), (
        "bad subject"
    )
    assert "localhost" not in claims["sub"], "subject at localhost"
    return claims


class Push(NamedTuple):
    raw: bytes
    headers: dict
    claims: dict
    at: float  # epoch seconds

    @property
    def json(self):
        return json.loads(self.raw)

    title = property(lambda self: self.json["notification"]["title"])
    body = property(lambda self: self.json["notification"]["body"])
    link = property(lambda self: self.json["notification"]["navigate"])
    badge = property(lambda self: self.json["app_badge"])


class Phone:
    """One subscription. Put `(status, headers)` or HANG in `answers` to have the next requests fail."""

    def __init__(self, endpoint, server_key):
        self.server_key = server_key
        self.private_key = ec.generate_private_key(ec.SECP256R1())
        self.auth = os.urandom(16)
        keys = {"p256dh": encode(_point(self.private_key)), "auth": encode(self.auth)}
        self.subscription = {"endpoint": endpoint, "expirationTime": None, "keys": keys}
        self.answers = []
        self.attempts = []
        self.pushes = []
        self._taken = 0

    async def next(self, seconds=20):
        """The first accepted push that has not been returned yet."""
        await eventually(lambda: len(self.pushes) > self._taken, seconds)
        self._taken += 1
        return self.pushes[self._taken - 1]


class PushService:
    def __init__(self):
        self.faults = []
        self._phones = {}
        self._closing = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, failed, *_):
        self._closing.set()
        await self._runner.cleanup()
        assert failed or not self.faults, self.faults

    def phone(self, server_key):
        # The escapes are of the kind that Windows' endpoints have, and must arrive as they are.
        path = f"/push/{len(self._phones)}?token=a%2bb%3d"
        self._phones[path] = Phone(self.origin + path, server_key)
        return self._phones[path]

    async def subscribe(self, server, token=None, headers=None, **fields):
        phone = self.phone((await server.call("GET", "/api/push/key", token=token)).json["key"])
        body = {**phone.subscription, **fields}
        answer = await server.call("POST", "/api/push/subscriptions", body, token=token, headers=headers)
        assert answer.status == 200, answer
        return phone

    async def _handle(self, request):
        try:
            phone = self._phones[request.raw_path]
            push = self._checked(request, await request.read(), phone)
        except (AssertionError, LookupError, ValueError, InvalidSignature, InvalidTag, struct.error) as fault:
            self.faults.append(repr(fault))
            return web.json_response({"reason": "BadRequest"}, status=400)
        phone.attempts.append(push)
        if not phone.answers:
            phone.pushes.append(push)
            return web.Response(status=201)
        answer = phone.answers.pop(0)
        if answer == HANG:
            await self._closing.wait()
            return web.Response(status=504)
        return web.json_response({"reason": "AsScripted"}, status=answer[0], headers=answer[1])

    def _checked(self, request, body, phone):
        headers, at = request.headers, time.time()
        assert request.method == "POST"
        assert int(headers["TTL"]) > 0, "TTL is not positive"
        assert headers["Urgency"] == "high"
        assert headers["Content-Encoding"] == "aes128gcm"
        assert re.fullmatch(r"([\w-]{4}){1,8}", headers.get("Topic", "none")), "bad topic"
        assert len(body) <= 4096, "too large"
        claims = verified_claims(headers["Authorization"], phone.server_key, self.origin)
        push = Push(decrypt(body, phone.private_key, phone.auth), dict(headers), claims, at)
        assert push.json["web_push"] == 8030 and push.title, "not declarative"
        assert urlsplit(push.link).netloc, "the link is not absolute"
        assert push.json["notification"]["app_badge"] == push.badge
        return push
