"""What a sweep tells of activity, and how one call follows another."""

import asyncio

import pytest

from vigilo.config import Config
from vigilo.patterns_file import PatternsFile
from vigilo.tmux.capture import capture_panes, list_panes, sweep
from vigilo.tmux.records import Tick
from vigilo.tmux.server import Tmux
from vigilo.watching import follower


async def test_a_tick_tells_of_output_from_a_given_second_on(tmux):
    pane = tmux.session("a", "sleep", "600")
    stamp = int(tmux.value(pane, "window_activity"))
    for since, activity in ((stamp, {pane: stamp}), (stamp + 1, {})):
        records = []
        await sweep(Tmux(socket=tmux.socket), (), 1, 1, 0, records.append, since)
        assert records[-1].activity == activity
        assert records[-1].second >= stamp


def test_a_pane_is_active_if_its_stamp_is_neither_old_nor_far_ahead():
    tick = Tick(100, {"%0": 97, "%1": 98, "%2": 101, "%3": 102})
    assert tick.active(2) == {"%1", "%2"}


@pytest.mark.parametrize(
    "change", [("resize-window", "-x", "60"), ("select-pane", "-d"), ("respawn-pane", "-k")]
)
async def test_a_listing_shows_a_change_that_came_without_output(tmux, change):
    pane, client = tmux.session("a", "sleep", "600"), Tmux(socket=tmux.socket)
    [frame] = await capture_panes(client, [pane])
    stamp = int(tmux.value(pane, "window_activity"))
    header = (await list_panes(client)).headers[pane]
    assert not frame._replace(second=stamp).is_current(header)
    frame = frame._replace(second=stamp + 1)
    assert frame.is_current(header)
    tmux(*change, "-t", pane)
    assert not frame.is_current((await list_panes(client)).headers[pane])


async def test_calls_lengthen_while_steady_and_start_over_when_the_clock_is_set_back(tmux, monkeypatch):
    pane, calls = tmux.session("a", "sleep", "600"), asyncio.Queue()

    async def held_sweep(_tmux, busy, sweeps, _ticks, _interval, on_record, since):
        ended = asyncio.Event()
        calls.put_nowait(((set(busy), sweeps, since), on_record, ended))
        await ended.wait()

    async def next_call(tick, *, ends=True):
        """What the next call asks for. It then reports `tick`."""
        asked, on_record, ended = await asyncio.wait_for(calls.get(), 30)
        on_record(tick)
        if ends:
            ended.set()
        return asked

    monkeypatch.setattr(follower, "sweep", held_sweep)
    following = follower.Follower(Tmux(socket=tmux.socket), Config(), PatternsFile(), lambda _: None)
    await following.refresh()
    running = asyncio.create_task(following.run())
    try:
        assert await next_call(Tick(100, {})) == (set(), 4, -2)
        assert await next_call(Tick(200, {pane: 200})) == (set(), 10, 98)
        assert await next_call(Tick(300, {pane: 300})) == ({pane}, 4, 198)
        assert await next_call(Tick(50, {}), ends=False) == ({pane}, 10, 298)
        assert (await next_call(Tick(51, {}), ends=False))[2] == 48
    finally:
        running.cancel()
        await asyncio.wait([running])
