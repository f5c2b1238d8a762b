"""Running a short-lived program without ever waiting on it for good."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast


class Finished(NamedTuple):
    status: int
    output: bytes
    complaint: str


class _Pipes(asyncio.SubprocessProtocol):
    def __init__(self, on_output: Callable[[bytes], None]) -> None:
        self.on_output = on_output
        self.complaint = bytearray()
        self.spoke = False
        self.closed = asyncio.get_running_loop().create_future()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.spoke = True
        if fd == 1:
            self.on_output(data)
        else:
            self.complaint += data

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)


async def run_process(
    command: Sequence[str],
    stdin: bytes = b"",
    *,
    patience: float,
    on_output: Callable[[bytes], None] | None = None,
) -> Finished:
    """Run `command`, and raise TimeoutError once it has been silent for `patience` seconds.

    A tmux client hands its pipes to the server, so with a frozen server they stay open even after the
    client is killed. Hence the transport, which can close them from this side.
    """
    chunks: list[bytes] = []
    transport, pipes = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Pipes(on_output or chunks.append), *command, start_new_session=True
    )
    try:
        writer = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
        if not writer.is_closing():
            writer.write(stdin)
            writer.write_eof()
        while not (await asyncio.wait([pipes.closed], timeout=patience))[0]:
            if not pipes.spoke:
                raise TimeoutError
            pipes.spoke = False
    finally:
        if not pipes.closed.done():
            if writer.get_write_buffer_size():
                writer.abort()
            transport.close()
            await asyncio.wait([pipes.closed], timeout=1)
        transport.close()
    complaint = pipes.complaint.decode(errors="replace").strip()
    return Finished(transport.get_returncode() or 0, b"".join(chunks), complaint)
