"""One open terminal: a WebSocket joined to an attachment until either ends."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import cast

from aiohttp import WSMsgType, web

from vigilo.errors import VigiloError
from vigilo.terminal import messages
from vigilo.terminal.attachment import Attachment, ending
from vigilo.terminal.input import InputParser, Keys, Mouse, Pasted, Report, pastable
from vigilo.terminal.output import Output
from vigilo.terminal.shortcut import Shortcut
from vigilo.tmux import keytable
from vigilo.tmux.attach import ATTACH_SECONDS
from vigilo.tmux.window import Size
from vigilo.web.routing import Call, decode

# tmux announces a change of layout, but not that somebody has sat down at the desk or left it.
LOOK_SECONDS = 1.0
# Agents take an Enter that follows a paste at once for a part of it.
ENTER_SECONDS = 0.15
LAST_WORDS_SECONDS = 0.3
_CLOSINGS = (WSMsgType.CLOSE, WSMsgType.CLOSING, WSMsgType.CLOSED)


class Bridge:
    def __init__(self, call: Call, socket: web.WebSocketResponse, hello: messages.Hello) -> None:
        pane, transport = call.pane, call.request.transport
        if transport is None:
            raise ConnectionResetError
        self._socket = socket
        self._hub = call.hub
        self._changed = asyncio.Event()
        self._replaced = False
        self._parser = InputParser()
        self._shortcut = Shortcut(socket, transport, self._take_key)
        self._output = Output(socket, transport, hello.acks, self._changed.set)
        self._attachment = Attachment(pane, Size(hello.cols, hello.rows), self._output.say)
        self._attachment.insist_on_fit(hello.fit)
        self._opening = asyncio.create_task(self._attachment.open())
        self._tasks: list[asyncio.Task[None]] = []

    async def run(self, on_open: Callable[[], None]) -> None:
        """Returns when the other end leaves, and raises the reason if this end stops. `close` must follow."""
        await asyncio.shield(self._opening)
        self._output.start(self._attachment.pty, self._attachment.helper.change_mark)
        on_open()
        self._tasks = [
            asyncio.create_task(work()) for work in (self._receive, self._follow, self._output.send_forever)
        ]
        try:
            done, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._attachment.pty.pause()
            for task in self._tasks:
                task.cancel()
        done.pop().result()

    def replace(self) -> None:
        self._replaced = True
        self._changed.set()

    async def close(self) -> None:
        await asyncio.gather(self._opening, *self._tasks, return_exceptions=True)
        await self._attachment.close()

    async def _follow(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(ATTACH_SECONDS):
                await self._changed.wait()
        while not self._replaced:
            self._changed.clear()
            if self._output.finished or not self._output.attached.is_set():
                await self._attachment.look()
                raise ending("detached")
            await self._attachment.follow()
            if self._attachment.pane_dead:
                await asyncio.sleep(LAST_WORDS_SECONDS)
                raise ending("dead")
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await self._changed.wait()
        raise ending("replaced")

    async def _receive(self) -> None:
        # Until tmux has taken over the pty, what is written to it is echoed, edited or thrown away.
        await self._output.attached.wait()
        while (message := await self._shortcut.receive()).type not in _CLOSINGS:
            if message.type == WSMsgType.BINARY:
                await self._type(message.data)
            elif message.type == WSMsgType.TEXT:
                try:
                    await self._obey(decode(message.data, cast(type[messages.Control], messages.Control)))
                except VigiloError as error:
                    if error.code not in ("bad_request", "too_long"):
                        raise
                    self._output.say(messages.Problem(error.code, error.message))

    def _take_key(self, byte: int) -> bool:
        if not (self._parser.is_plain_key(byte) and self._attachment.type_at_once(byte)):
            return False
        self._hub.touched_at = monotonic()
        return True

    async def _type(self, data: bytes) -> None:
        attachment = self._attachment
        for piece in self._parser.feed(data):
            match piece:
                case Keys():
                    await attachment.write(piece.text, leave_history=True)
                case Report():
                    await attachment.write(piece.text)
                    continue
                case Mouse() if attachment.layout.pane.holds(piece.column, piece.row):
                    await attachment.write(piece.text)
                case Pasted():
                    await attachment.paste(pastable(piece.text))
            self._hub.touched_at = monotonic()

    async def _obey(self, message: messages.Control) -> None:
        attachment = self._attachment
        match message:
            case messages.Ack():
                self._output.acknowledge(message.bytes)
            case messages.Ping():
                self._output.say(messages.Pong())
            case messages.Resize():
                attachment.size = Size(message.cols, message.rows)
                self._changed.set()
            case messages.Fit():
                attachment.insist_on_fit(message.on)
                self._changed.set()
            case messages.Scroll():
                self._hub.touched_at = monotonic()
                key = keytable.SCROLL_UP if message.lines < 0 else keytable.SCROLL_DOWN
                await attachment.write(key * abs(message.lines))
            case messages.Live():
                await attachment.write("", leave_history=True)
            case messages.Paste():
                self._hub.touched_at = monotonic()
                pasted = await attachment.paste(pastable(message.text))
                self._output.say(messages.PasteResult(pasted))
                if pasted and message.enter:
                    await asyncio.sleep(ENTER_SECONDS)
                    await attachment.write("\r", leave_history=True)
