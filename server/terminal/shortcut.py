"""Taking single keys straight off a WebSocket's connection, since a person is waiting for their echo.

aiohttp hands a message over through a queue, a turn of the loop later. A key skips that only where it cannot
overtake anything or be part of another frame: the last read was one whole message, which has been dealt with.
"""

import asyncio
from collections.abc import Callable
from typing import cast

from aiohttp import WSMessage, web

# RFC 6455, section 5.2: two bytes of header, four of mask, then the payload.
_WHOLE_MESSAGES = (0x81, 0x82)
_MASKED = 0x80
_HEADER_BYTES = 6
_LONGEST_SHORT_FRAME = _HEADER_BYTES + 125
_ONE_BINARY_BYTE = b"\x82\x81"


def _is_one_message(data: bytes) -> bool:
    return (
        _HEADER_BYTES < len(data) <= _LONGEST_SHORT_FRAME
        and data[0] in _WHOLE_MESSAGES
        and data[1] == _MASKED + len(data) - _HEADER_BYTES
    )


class Shortcut(asyncio.Protocol):
    """Stands in front of aiohttp's protocol. A byte that `take_key` refuses comes from `receive` instead."""

    def __init__(
        self, socket: web.WebSocketResponse, transport: asyncio.Transport, take_key: Callable[[int], bool]
    ) -> None:
        self._socket = socket
        self._take_key = take_key
        self._aiohttp = cast(asyncio.Protocol, transport.get_protocol())
        self._waiting = False  # in `receive`, with nothing read since it began
        self._woken_by_one = False
        self._open = False
        transport.set_protocol(self)

    async def receive(self) -> WSMessage:
        self._waiting, self._open, self._woken_by_one = True, self._woken_by_one, False
        try:
            return await self._socket.receive()
        finally:
            self._waiting = self._open = False

    def data_received(self, data: bytes) -> None:
        is_key = len(data) == _HEADER_BYTES + 1 and data.startswith(_ONE_BINARY_BYTE)
        if is_key and self._open and not self._socket.closed and self._take_key(data[2] ^ data[6]):
            return
        self._woken_by_one = self._waiting and _is_one_message(data)
        self._waiting = self._open = False
        self._aiohttp.data_received(data)

    def eof_received(self) -> bool | None:
        return self._aiohttp.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._aiohttp.connection_lost(exc)

    def pause_writing(self) -> None:
        self._aiohttp.pause_writing()

    def resume_writing(self) -> None:
        self._aiohttp.resume_writing()
