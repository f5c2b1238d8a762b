"""A program on a pty, driven without blocking the event loop."""

import asyncio
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from vigilo.errors import VigiloError
from vigilo.tmux.window import Size

READ_BYTES = 0xFFFF  # what fits a WebSocket frame with a two-byte length
BUSY_BYTES = 1024
RETRY_SECONDS = 0.01


class Pty:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str], size: Size) -> None:
        """Blocks while it forks, so make it in a thread."""
        from ptyprocess import PtyProcess

        try:
            self._process = PtyProcess.spawn(
                list(command), env=dict(environment), dimensions=(size.rows, size.cols)
            )
        except OSError as error:
            raise VigiloError("no_terminal", f"Cannot start a terminal: {error}.", 503) from None
        self._process.delayafterclose = 0
        self._descriptor: int = self._process.fd
        self._size = size
        self._unwritten = b""
        os.set_blocking(self._descriptor, False)
        os.set_inheritable(self._descriptor, False)

    def resume(self, on_output: Callable[[bytes], None]) -> None:
        """Call `on_output` with whatever comes until `pause`, and with nothing once the program has ended."""
        asyncio.get_running_loop().add_reader(self._descriptor, self._read, on_output)

    def pause(self) -> None:
        asyncio.get_running_loop().remove_reader(self._descriptor)

    def _read(self, on_output: Callable[[bytes], None]) -> None:
        try:
            data = os.read(self._descriptor, READ_BYTES)
        except BlockingIOError:
            return
        except OSError:  # how Linux reports the end
            data = b""
        if not data:
            self.pause()
        elif len(data) >= BUSY_BYTES:
            # A pty gives 4 kB at a time, and a frame for each would take the processor from tmux.
            with suppress(OSError):
                while len(data) < READ_BYTES and (more := os.read(self._descriptor, READ_BYTES - len(data))):
                    data += more
        on_output(data)

    async def write(self, data: bytes) -> None:
        """What an ended program can no longer take is dropped."""
        if not self.write_at_once(data):
            self._unwritten += data
        while self._unwritten:
            await asyncio.sleep(RETRY_SECONDS)

    def write_at_once(self, data: bytes) -> bool:
        """False, with nothing written, while earlier data is still waiting."""
        if self._unwritten:
            return False
        self._unwritten = data
        self._flush()
        return True

    def _flush(self) -> None:
        try:
            while self._unwritten:
                self._unwritten = self._unwritten[os.write(self._descriptor, self._unwritten) :]
        except BlockingIOError:
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self._flush)
        except OSError:
            self._unwritten = b""

    def resize(self, size: Size) -> None:
        if size != self._size:
            self._size = size
            with suppress(OSError):
                self._process.setwinsize(size.rows, size.cols)

    async def close(self) -> None:
        self.pause()
        self._unwritten = b""
        await asyncio.to_thread(self._end)

    def _end(self) -> None:
        # A tmux client whose output is not being read ignores gentler signals.
        self._process.kill(signal.SIGKILL)
        self._process.fileobj.close()
        self._process.wait()
        self._process.close()
