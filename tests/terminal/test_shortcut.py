"""The ways by which an echo is hurried change nothing that arrives."""

import asyncio
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.terminal.rig import Recorder, terminal
from vigilo.terminal.output import Output
from vigilo.terminal.shortcut import Shortcut

BLINK = b"\x1b[?25l\x1b[?12l\x1b[?25h"


def frame(payload, mask=b"\x01\x02\x03\x04"):
    masked = bytes(byte ^ mask[index % 4] for index, byte in enumerate(payload))
    return bytes((0x82, 0x80 + len(payload))) + mask + masked


class SlowWay:
    """In the place of aiohttp's protocol and socket."""

    closed = False

    def __init__(self):
        self._stream = asyncio.StreamReader()
        self.data_received = self._stream.feed_data

    async def receive(self):
        header = await self._stream.readexactly(6)
        masked = await self._stream.readexactly(header[1] - 0x80)
        return frame(masked, header[2:])[6:]


async def deliver(reads, *, refused=b"", closed=False):
    """Each read comes with the turns of the loop that follow it. Returns each message, and if it was hurried."""
    arrived, slow = [], SlowWay()
    slow.closed = closed

    def take_key(byte):
        if byte not in refused:
            arrived.append((bytes([byte]), True))
        return byte not in refused

    async def receive():
        while True:
            message = await shortcut.receive()
            await asyncio.sleep(0)
            arrived.append((message, False))

    shortcut = Shortcut(slow, mock.Mock(get_protocol=lambda: slow), take_key)
    receiving = asyncio.create_task(receive())
    for data, turns in [(b"", 1), *reads, (b"", 50)]:
        if data:
            shortcut.data_received(data)
        for _ in range(turns):
            await asyncio.sleep(0)
    receiving.cancel()
    return arrived


async def test_a_key_is_hurried_once_a_whole_message_has_been_dealt_with():
    reads = [(frame(payload), 5) for payload in (b"a", b"b", b"!", b"c", b"long", b"d")]
    assert [key for key, hurried in await deliver(reads, refused=b"!") if hurried] == [b"b", b"c", b"d"]
    assert not any(hurried for _, hurried in await deliver(reads, closed=True))


async def test_the_inside_of_a_frame_is_no_key():
    outer = frame(b"12" + frame(b"x"), mask=bytes(4))
    reads = [(frame(b"a"), 5), (outer[:8], 5), (outer[8:], 5)]
    assert await deliver(reads) == [(b"a", False), (b"12" + frame(b"x"), False)]


@given(st.lists(st.sampled_from([b"a", b"b", b"!", b"long"]), max_size=12), st.data())
def test_messages_keep_their_order_however_they_are_read(messages, data):
    stream, reads = b"".join(map(frame, messages)), []
    while stream:
        size = data.draw(st.sampled_from([7, 7, 7, 7, 10, 14, 3, 4]))
        reads.append((stream[:size], data.draw(st.integers(0, 4))))
        stream = stream[size:]
    assert [message for message, _ in asyncio.run(deliver(reads, refused=b"!"))] == messages


async def test_single_keys_with_pauses_between_them_arrive_as_typed(tmux, server):
    mine = await Recorder(tmux, "mine", setup="\x1b[?2004h").ready()
    async with terminal(server, await server.card("mine")) as phone:
        for keys in ("a", "\x1b", "\x00", "\x1b[200~", "p", "\x1b[201~", "\r"):
            await phone.type(keys)
            await phone.settle()
        await mine.receives("a\x1b\x00\x1b[200~p\x1b[201~\r")


@pytest.mark.parametrize(
    ("reads", "blinks"),
    [
        ([BLINK, b"a", BLINK, b"b", BLINK], 1),
        ([BLINK, b"\x1b[?25l", BLINK], 2),
        ([BLINK, b"a\x1b", b"[?12h", b"b", BLINK], 2),
    ],
)
def test_a_blink_of_the_cursor_is_dropped_only_where_it_changes_nothing(reads, blinks):
    pty = mock.Mock()
    transport = mock.Mock(is_closing=lambda: False, get_write_buffer_size=lambda: 0)
    Output(mock.Mock(closed=False), transport, False, mock.Mock()).start(pty, b"mark")
    for data in reads:
        pty.resume.call_args.args[0](data)
    sent = [call.args[0][2:] for call in transport.write.call_args_list]
    assert sent.count(BLINK) == blinks
    assert [data for data in sent if data != BLINK] == [data for data in reads if data != BLINK]
