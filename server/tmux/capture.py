"""Listing and capturing panes, many to a call."""

import math
from collections.abc import Callable, Iterable
from functools import cache

from vigilo.tmux.escape import literal, quoted
from vigilo.tmux.records import (
    CLIENT_FORMAT,
    FRAME_FORMAT,
    LISTED_FORMAT,
    PLACE_FORMAT,
    TICK_FORMAT,
    Listing,
    RawFrame,
    Record,
    RecordParser,
)
from vigilo.tmux.server import PATIENCE, Tmux, Unreachable

# Sessions that vigilō makes for its own terminal. They get no card.
TERMINAL_SESSION_PREFIX = "vigilo-terminal-"

_LIST = (
    f"list-panes -a -F {quoted(PLACE_FORMAT)}\n"
    f"list-clients -F {quoted(CLIENT_FORMAT)}\n"
    f"display -p {quoted(LISTED_FORMAT)}"
)


def _capture_one(pane_id: str, frame_format: str = FRAME_FORMAT) -> str:
    # tmux runs both before it reads more of the pane's output, and skips the second if the pane is gone.
    return f'capture-pane -p -e -t "{pane_id}" ; display -p -t "{pane_id}" "{frame_format}"'


@cache
def _sweep_script(ticks: int, interval: float) -> str:
    each_pane = f"#{{P:{_capture_one('#{pane_id}', literal(FRAME_FORMAT))} ; }}"
    # The upper bound matters after the clock has been set back.
    not_in_future = f"#{{?#{{e|<=:#{{window_activity}},#{{e|+:%s,1}}}},{each_pane},}}"
    lookback = math.floor(interval) + 1
    if_recent = f"#{{?#{{e|>=:#{{window_activity}},#{{e|-:%s,{lookback}}}}},{not_in_future},}}"
    # `T` puts the time in place of each %s, once for the whole loop.
    tick = f'#{{T;l:#{{S:#{{W:{if_recent}}}}}}}display -p "{literal(TICK_FORMAT)}"'
    # A waiting client would keep the server alive after its last session has ended.
    wait = f"if -F '#{{session_id}}' {{ run -d {interval:.3f} }}"
    # The delay is a command of its own because `run -d -C` expands its format before it waits.
    return "\n".join([_LIST, *[f"run -C {quoted(tick)}\n{wait}"] * ticks])


async def sweep(
    tmux: Tmux, sweeps: int, ticks: int, interval: float, on_record: Callable[[Record], None]
) -> None:
    """In one call, `sweeps` times: list every pane, then `ticks` times capture those that just had output."""
    parser = RecordParser()
    listed = False

    def on_output(data: bytes) -> None:
        nonlocal listed
        for record in parser.feed(data):
            listed = listed or isinstance(record, Listing)
            on_record(record)

    script = "\n".join([_sweep_script(ticks, interval)] * sweeps)
    finished = await tmux.script(script, patience=PATIENCE + interval, on_output=on_output)
    if not listed:
        await tmux.version()
        raise Unreachable(f"{tmux.label} did not list its panes: {finished.complaint or 'no output'}.")


async def list_panes(tmux: Tmux) -> Listing:
    for record in RecordParser().feed((await tmux.script(_LIST)).output):
        if isinstance(record, Listing):
            return record
    raise Unreachable(f"{tmux.label} did not list its panes.")


async def capture_panes(tmux: Tmux, pane_ids: Iterable[str]) -> list[RawFrame]:
    """The frames of those of these panes that still exist."""
    finished = await tmux.script("\n".join(map(_capture_one, pane_ids)))
    return [record for record in RecordParser().feed(finished.output) if isinstance(record, RawFrame)]


async def capture_history(tmux: Tmux, pane_id: str, rows: int) -> str:
    """Plain text of the screen and up to `rows` of scrollback, with rows that tmux wrapped joined again."""
    finished = await tmux.run("capture-pane", "-p", "-J", "-S", f"-{rows}", "-t", pane_id)
    return finished.output.decode(errors="replace")
