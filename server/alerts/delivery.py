"""Handing one message to a push service, and understanding its answer."""

import asyncio
import hashlib
import re
import time
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import aiohttp
from yarl import URL

from vigilo.alerts.subscriptions import Subscription, base64url
from vigilo.errors import VigiloError

if TYPE_CHECKING:
    from vigilo.alerts.signing import Signer

TIMEOUT_SECONDS = 10
TTL_SECONDS = 6 * 3600
LONGEST_RETRY_AFTER = 24 * 3600
# Apple refuses a subject at localhost. This domain is reserved, so it names nobody.
FALLBACK_SUBJECT = "mailto:vigilo@example.com"

_GONE = (404, 410)
_TRY_LATER = (406, 408, 429)  # Windows throttles with 406
_APPLE_REASON = re.compile(rb'"reason"\s*:\s*"(\w{1,60})"')


class Outcome(NamedTuple):
    error: str | None = None  # a sentence for the person
    gone: bool = False
    retry_after: float | None = None  # None: trying again would not help


class Delivery:
    def __init__(self, key_file: Path, subject: str | None) -> None:
        self._key_file = key_file
        self._subject = subject
        self._signer: Signer | None = None
        self._loading = asyncio.Lock()
        self._http: aiohttp.ClientSession | None = None

    async def signer(self) -> "Signer":
        async with self._loading:
            self._signer = self._signer or await asyncio.to_thread(_load_signer, self._key_file)
        return self._signer

    async def close(self) -> None:
        if self._http:
            await self._http.close()

    async def send(self, subscription: Subscription, message: bytes, tag: str) -> Outcome:
        try:
            signer = await self.signer()
        except VigiloError as error:
            return Outcome(error.message)
        # Encoded as it came: some endpoints hold escapes that must not be normalised.
        url = URL(subscription.endpoint, encoded=True)
        subject = self._subject or default_subject(subscription.app_url)
        headers = {
            "Authorization": signer.authorization(audience(subscription.endpoint), subject, time.time()),
            **message_headers(subscription.endpoint, tag),
        }
        self._http = self._http or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS), cookie_jar=aiohttp.DummyCookieJar()
        )
        body = signer.encrypt(subscription.keys, message)
        try:
            async with self._http.post(url, data=body, headers=headers, allow_redirects=False) as response:
                return await _outcome(response)
        except TimeoutError:
            return Outcome(f"{url.host} did not answer within {TIMEOUT_SECONDS} s.", retry_after=0)
        except (aiohttp.ClientError, UnicodeError) as error:
            # The error's own text may quote the endpoint, which is a secret.
            cause = f"Cannot reach {url.host} ({type(error).__name__}); check the box's connection."
            return Outcome(cause, retry_after=0)


def audience(endpoint: str) -> str:
    return str(URL(endpoint).origin())


def default_subject(app_url: str | None) -> str:
    host = URL(app_url or "").host or ""
    return f"https://{host}" if host.endswith(".ts.net") else FALLBACK_SUBJECT


def message_headers(endpoint: str, tag: str) -> dict[str, str]:
    headers = {
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(TTL_SECONDS),
        "Urgency": "high",
    }
    # A topic replaces an undelivered push for the same card, but Apple refuses some. The push service can
    # read it, and a tag may hold a name.
    if not (URL(endpoint).host or "").endswith(".push.apple.com"):
        headers["Topic"] = base64url(hashlib.sha256(tag.encode()).digest()[:24])
    return headers


def retry_seconds(header: str, wall: float) -> float:
    """Retry-After, which is a number of seconds or a date."""
    try:
        seconds = mktime_tz(date) - wall if (date := parsedate_tz(header)) else int(header)
    except (ValueError, OverflowError):
        return 0
    return max(0, min(seconds, LONGEST_RETRY_AFTER))


async def _outcome(response: aiohttp.ClientResponse) -> Outcome:
    status, host = response.status, response.url.host
    if 200 <= status < 300:
        return Outcome()
    if status in _GONE:
        return Outcome(f"{host} no longer knows this subscription; open the app to renew it.", gone=True)
    apple = _APPLE_REASON.search(await response.content.read(1024))
    reason = apple[1].decode() if apple else response.headers.get("X-WNS-Error-Description", "")
    answered = f"{host} answered {status}" + (f" ({reason[:100]})" if reason and reason.isprintable() else "")
    if status in _TRY_LATER or status >= 500:
        wait = retry_seconds(response.headers.get("Retry-After", ""), time.time())
        return Outcome(f"{answered}: it is busy or down.", retry_after=wait)
    if status in (401, 403):
        advice = "check the box's clock and push_subject, then turn notifications off and on"
        return Outcome(f"{answered}: {advice}.")
    return Outcome(f"{answered}; turn notifications off and on.")


def _load_signer(key_file: Path) -> "Signer":
    from vigilo.alerts.signing import Signer

    return Signer(key_file)
