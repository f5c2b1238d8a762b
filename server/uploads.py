"""Files sent to a session, kept privately for a week on the machine where it runs."""

import asyncio
import os
import re
import secrets
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from vigilo.errors import VigiloError
from vigilo.paths import private_folder
from vigilo.store import Store
from vigilo.tmux.server import Tmux

SIZE_LIMIT = 25 * 1024 * 1024
KEPT_SECONDS = 7 * 86400
# ssh is silent while it sends, so a box is given as long as this slow a link would take.
SLOWEST_BYTES_PER_SECOND = 100_000
BOX_SECONDS = 15

_BOX_FOLDER = 'folder="${XDG_STATE_HOME:-$HOME/.local/state}/vigilo/uploads"'
# A lost connection looks like the end of the file, hence the count.
_STORE_ON_BOX = f"""{_BOX_FOLDER}
umask 077
mkdir -p "$folder" && chmod 700 "$folder" && cat >"$folder/$1" && [ $(wc -c <"$folder/$1") -eq "$2" ] ||
  {{ rm -f "$folder/$1"; exit 1; }}
printf %s "$folder/$1"
"""
_EXPIRE_ON_BOX = f"""{_BOX_FOLDER}
[ -d "$folder" ] || exit 0
find "$folder" -type f -name 'upload-*' -mmin +{KEPT_SECONDS // 60} -exec rm -f {{}} +
find "$folder" -type f -name 'upload-*'
"""


class FileName(Struct, frozen=True):
    name: Annotated[str, Meta(max_length=1000)] = ""


def check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise VigiloError("too_long", "The file is over 25 MB. Send a smaller one.", 413)


async def receive_file(folder: Path, original_name: str, content: AsyncIterable[bytes]) -> Path:
    """Store `content` privately on this machine, whole or not at all."""
    path = private_folder(folder) / _generated_name(original_name)
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            async for chunk in _limited(content):
                await asyncio.to_thread(file.write, chunk)
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, OSError) and not isinstance(error, ConnectionError):
            raise VigiloError(
                "storage", f"Cannot store the file in {folder}: {error.strerror}.", 507
            ) from None
        raise
    return path


class Uploads:
    def __init__(self, store: Store) -> None:
        self._folder = store.folder / "uploads"
        # Only the boxes that hold uploads are ever asked to remove any.
        self._boxes = store.section("boxes_with_uploads", frozenset[str], frozenset())

    async def store(self, tmux: Tmux, original_name: str, content: AsyncIterable[bytes]) -> str:
        """The path of the new file."""
        if tmux.box is None:
            return str(await receive_file(self._folder, original_name, content))
        name = _generated_name(original_name)
        data = b"".join([chunk async for chunk in _limited(content)])
        patience = BOX_SECONDS + len(data) / SLOWEST_BYTES_PER_SECOND
        try:
            finished = await tmux.shell(_STORE_ON_BOX, name, str(len(data)), stdin=data, patience=patience)
        finally:  # the file may be there even if the answer was lost
            with suppress(VigiloError):  # the sheet reports a disk that is full
                await self._boxes.update(lambda boxes: boxes | {tmux.label}, even_unsaved=True)
        if finished.status:
            cause = finished.complaint.rpartition(": ")[2] or "it did not arrive whole"
            raise VigiloError("storage", f"Cannot store the file on {tmux.label}: {cause}.", 507)
        return finished.output.decode(errors="replace")

    async def expire(self, servers: Iterable[Tmux]) -> None:
        await asyncio.to_thread(self._expire_here)
        holding = [tmux for tmux in servers if tmux.box and tmux.label in self._boxes.value]
        await asyncio.gather(*map(self._expire_on_box, holding))

    def _expire_here(self) -> None:
        for path in self._folder.glob("upload-*"):
            with suppress(OSError):
                if path.lstat().st_mtime < time.time() - KEPT_SECONDS:
                    path.unlink()

    async def _expire_on_box(self, tmux: Tmux) -> None:
        with suppress(VigiloError):  # it is asked again in an hour
            finished = await tmux.shell(_EXPIRE_ON_BOX)
            if not finished.status and not finished.output:
                await self._boxes.update(lambda boxes: boxes - {tmux.label})


def _generated_name(original_name: str) -> str:
    """Of the original, only a plain extension is kept."""
    extension = re.search(r"\.[a-z0-9]{1,10}\Z", original_name.lower())
    return f"upload-{secrets.token_hex(6)}{extension[0] if extension else ''}"


async def _limited(content: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in content:
        size += len(chunk)
        check_size(size)
        yield chunk
    if not size:
        raise VigiloError("empty", "The file is empty.", 422)
