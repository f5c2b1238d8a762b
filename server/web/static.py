"""The app's own files. They hold no data, so they are the only thing served without a token."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from aiohttp import web

from vigilo.errors import VigiloError

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".webmanifest": "application/manifest+json",
    ".woff2": "font/woff2",
}


class _File:
    def __init__(self, name: str, content: bytes) -> None:
        self.content = content
        self.type = _TYPES[PurePosixPath(name).suffix]
        self.etag = f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.content)


class StaticFiles:
    """Read once at start, so that an upgrade on disk cannot mix two versions in one page."""

    def __init__(self) -> None:
        self._files = {name: _File(name, content) for name, content in _walk(files("vigilo") / "static", "")}
        if worker := self._files.get("worker.js"):
            version = hashlib.sha256(repr([(name, file.etag) for name, file in self._files.items()]).encode())
            content = worker.content.replace(b"__VERSION__", version.hexdigest()[:16].encode())
            content = content.replace(b'["__FILES__"]', json.dumps(list(self._files)).encode())
            self._files["worker.js"] = _File("worker.js", content)

    @cached_property
    def content_security_policy(self) -> str:
        page = self._files["index.html"].content if "index.html" in self._files else b""
        scripts = re.findall(rb"<script(?![^>]*\ssrc=)[^>]*>(.*?)</script>", page, re.DOTALL)
        hashes = "".join(
            f" 'sha256-{base64.b64encode(hashlib.sha256(each).digest()).decode()}'" for each in scripts
        )
        # xterm.js writes style elements, and has no way to give them a nonce.
        return (
            f"default-src 'none'; script-src 'self'{hashes}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; manifest-src 'self'; "
            "worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )

    async def handle(self, request: web.Request) -> web.Response:
        file = self._files.get(request.match_info["name"] or "index.html")
        if file is None:
            raise VigiloError("not_found", "There is no such file.", 404)
        headers = {"ETag": file.etag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
        if request.headers.get("If-None-Match") == file.etag:
            return web.Response(status=304, headers=headers)
        headers["Content-Type"] = file.type
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(body=file.gzipped, headers={**headers, "Content-Encoding": "gzip"})
        return web.Response(body=file.content, headers=headers)


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _TYPES:
            yield prefix + entry.name, entry.read_bytes()
