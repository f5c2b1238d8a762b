"""Carrying a tmux client's output to a WebSocket, no faster than the other end takes it."""

import asyncio
from collections import deque
from collections.abc import Callable

import msgspec
from aiohttp import WSMsgType, web
from msgspec import Struct

from vigilo.terminal.pty import Pty

# While the pty is not read, tmux drops output and later draws the screen afresh. So these limits also bound
# how much stale output stands between Ctrl-C and its effect.
WAITING_LIMIT = 32 * 1024
UNACKNOWLEDGED_LIMIT = 128 * 1024
FRAME_LIMIT = 4096
# RFC 6455, section 5.2.
_WHOLE_BINARY_FRAME = 0x82
_LONG_FRAME = 126
# tmux resets the keypad only as it leaves, and then wipes the screen that the person may still want to read.
_LEAVING = b"\x1b[?1l\x1b>"
_RETURNING = b"\x1b[?1h\x1b="  # after a lock
# tmux hides the cursor and shows it again for each bound key, and so just ahead of every echo.
_BLINK = b"\x1b[?25l\x1b[?12l\x1b[?25h"


class Output:
    def __init__(
        self,
        socket: web.WebSocketResponse,
        transport: asyncio.Transport,
        acks: bool,
        on_change: Callable[[], None],
    ) -> None:
        self.attached = asyncio.Event()
        self.finished = False
        self._socket = socket
        self._transport = transport
        self._acks = acks
        self._on_change = on_change
        self._frames: deque[tuple[bytes, WSMsgType]] = deque()
        self._filled = asyncio.Event()
        self._waiting = 0
        self._unacknowledged = 0
        self._paused = False
        self._leaving = False
        self._tail = b""
        self._blinked = False  # with no escape sequence since, so that another blink would change nothing

    def start(self, pty: Pty, change_mark: bytes) -> None:
        self._pty, self._change_mark = pty, change_mark
        pty.resume(self._take)

    def say(self, message: Struct) -> None:
        """Never waits, so a client that does not read can still type."""
        if len(self._frames) < FRAME_LIMIT:
            self._frames.append((msgspec.json.encode(message), WSMsgType.TEXT))
            self._filled.set()

    def acknowledge(self, count: int) -> None:
        self._unacknowledged = max(0, self._unacknowledged - count)
        self._regulate()

    async def send_forever(self) -> None:
        while True:
            await self._filled.wait()
            self._filled.clear()
            await self._flush()

    async def _flush(self) -> None:
        while self._frames:
            data, kind = self._frames.popleft()
            await self._socket.send_frame(data, kind)
            if kind == WSMsgType.BINARY:
                self._waiting -= len(data)
                self._regulate()

    def _take(self, data: bytes) -> None:
        if not data:
            self.finished = True
            self._on_change()
            return
        if data == _BLINK:
            if self._blinked:
                return
            self._blinked = True
        elif self._blinked:
            self._blinked = b"\x1b" not in data
        recent = self._tail + data
        self._tail = recent[1 - len(self._change_mark) :]
        if self._change_mark in recent:
            self.attached.set()
            self._on_change()
        if self._leaving and _RETURNING not in data:
            return
        self._leaving = self.attached.is_set() and _LEAVING in data
        if self._leaving:
            data = data.partition(_LEAVING)[0]
        if not self._send_at_once(data):
            self._frames.append((data, WSMsgType.BINARY))
            self._filled.set()
            self._waiting += len(data)
        self._unacknowledged += len(data) if self._acks else 0
        self._regulate()

    def _send_at_once(self, data: bytes) -> bool:
        """aiohttp sends only from a coroutine, which would cost each echo another turn of the loop."""
        transport = self._transport
        if self._frames or self._socket.closed:
            return False
        if transport.is_closing() or transport.get_write_buffer_size():
            return False
        size = len(data)
        length = (size,) if size < _LONG_FRAME else (_LONG_FRAME, *divmod(size, 256))
        transport.write(bytes((_WHOLE_BINARY_FRAME, *length)) + data)
        return True

    def _regulate(self) -> None:
        full = self._waiting > WAITING_LIMIT or self._unacknowledged > UNACKNOWLEDGED_LIMIT
        if full and not self._paused:
            self._paused = True
            self._pty.pause()
        elif self._paused and not full and not self.finished:
            self._paused = False
            self._pty.resume(self._take)
