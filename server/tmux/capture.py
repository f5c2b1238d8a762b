"""Listing and capturing panes, many to a call."""

from collections.abc import Callable, Iterable

from vigilo.tmux.escape import quoted
from vigilo.tmux.records import (
    ACTIVITY_FORMAT,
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


def _capture_one(pane_id: str) -> str:
    # tmux runs both before it reads more of the pane's output, and skips the second if the pane is gone.
    return f"capture-pane -p -e -t {pane_id} ; display -p -t {pane_id} {quoted(FRAME_FORMAT)}"


def _sweep_script(busy: Iterable[str], ticks: int, interval: float, since: int) -> str:
    """tmux could choose the panes itself, but `run -C`, `if` and format loops leak its memory at each use."""
    # A fixed second, since reading the clock for each pane would triple the cost of this list.
    is_recent = f"#{{e|>=:#{{window_activity}},{since}}}"
    tick = [
        *map(_capture_one, busy),
        f"list-panes -a -f {quoted(is_recent)} -F {quoted(ACTIVITY_FORMAT)}",
        f"display -p {quoted(TICK_FORMAT)}",
        # A client that waited on would keep the server alive after its last session has ended.
        f"has-session ; run -d {interval:.3f}",
    ]
    return "\n".join([_LIST, *tick * ticks])


async def sweep(
    tmux: Tmux,
    busy: Iterable[str],
    sweeps: int,
    ticks: int,
    interval: float,
    on_record: Callable[[Record], None],
    since: int = 0,
) -> None:
    """In one call, `sweeps` times: list every pane, then `ticks` times capture `busy` and tell of activity.

    A tick leaves out the panes with no output from the second `since` on.
    """
    parser = RecordParser()
    listed = False

    def on_output(data: bytes) -> None:
        nonlocal listed
        for record in parser.feed(data):
            listed = listed or isinstance(record, Listing)
            on_record(record)

    script = "\n".join([_sweep_script(busy, ticks, interval, since)] * sweeps)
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
