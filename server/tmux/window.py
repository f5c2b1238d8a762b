"""Looking at a pane's window, fitting it to a phone, and putting it back.

The commands that put it back are kept in an option of the window. They outlive this process there, and
whichever terminal leaves last finds them.
"""

from typing import NamedTuple

from vigilo.tmux.capture import TERMINAL_SESSION_PREFIX
from vigilo.tmux.escape import quoted
from vigilo.tmux.keytable import when
from vigilo.tmux.records import Frame
from vigilo.tmux.server import NoServer, Tmux

_PANE_WORDS = (
    "pane_id pid window_id window_width window_height window_layout window_zoomed_flag pane_left pane_top "
    "pane_width pane_height pane_active pane_last pane_dead pane_in_mode @vigilo-fit"
)
_PANE_FORMAT = " ".join(["pane", *(f"#{{{word}}}" for word in _PANE_WORDS.split())])
_SESSION_FORMAT = "session #{session_attached} #{session_name}"


class Size(NamedTuple):
    cols: int
    rows: int


class Window(NamedTuple):
    """The window around one pane, at one instant."""

    id: str
    size: Size
    layout: str
    zoomed: bool
    panes: tuple[str, ...]
    active_pane: str
    last_pane: str | None
    left: int
    top: int
    pane_size: Size
    pane_dead: bool
    pane_in_mode: bool
    at_desk: bool  # a client other than a terminal of ours is attached to a session that holds it
    terminals: frozenset[str]
    orphaned: bool  # its session was killed, and only a terminal keeps it alive
    fitted_to: str  # the terminal that last fitted it, which may have left; empty if it is as it was

    def is_filled_by(self, pane: str) -> bool:
        return self.active_pane == pane and (self.zoomed or len(self.panes) == 1)

    def hides(self, pane: str) -> bool:
        return self.zoomed and self.active_pane != pane


async def look(tmux: Tmux, frame: Frame) -> Window | None:
    """None if the pane is gone."""
    holds_pane = f"#{{P:#{{?#{{==:#{{pane_id}},{frame.pane_id}}},1,}}}}"
    try:
        finished = await tmux.script(
            f"list-panes -t {frame.pane_id} -F {quoted(_PANE_FORMAT)} ; "
            f"list-windows -a -f {quoted(holds_pane)} -F {quoted(_SESSION_FORMAT)}"
        )
    except NoServer:
        return None
    panes: dict[str, dict[str, str]] = {}
    attached: dict[str, bool] = {}
    for line in finished.output.decode(errors="replace").split("\n"):
        kind, _, words = line.partition(" ")
        if kind == "pane":
            values = dict(zip(_PANE_WORDS.split(), words.split(" "), strict=False))
            panes[values["pane_id"]] = values
        elif kind == "session":
            clients, _, name = words.partition(" ")
            attached[name] = clients != "0"
    terminals = frozenset(name for name in attached if name.startswith(TERMINAL_SESSION_PREFIX))
    own = panes.get(frame.pane_id)
    if own is None or int(own["pid"]) != frame.server_pid:
        return None
    return Window(
        id=own["window_id"],
        size=Size(int(own["window_width"]), int(own["window_height"])),
        layout=own["window_layout"],
        zoomed=own["window_zoomed_flag"] == "1",
        panes=tuple(panes),
        active_pane=next(pane for pane in panes if panes[pane]["pane_active"] == "1"),
        last_pane=next((pane for pane in panes if panes[pane]["pane_last"] == "1"), None),
        left=int(own["pane_left"]),
        top=int(own["pane_top"]),
        pane_size=Size(int(own["pane_width"]), int(own["pane_height"])),
        pane_dead=own["pane_dead"] == "1",
        pane_in_mode=own["pane_in_mode"] != "0",
        at_desk=any(attached[name] for name in attached.keys() - terminals),
        terminals=terminals,
        orphaned=terminals == attached.keys(),
        fitted_to=own["@vigilo-fit"],
    )


async def fit(tmux: Tmux, window: Window, pane: str, size: Size, terminal: str) -> None:
    """Make `pane` fill its window, and the window `size`."""
    target = window.id
    commands = []
    if not window.fitted_to:
        sizing = (await tmux.run("show", "-wqv", "-t", target, "window-size")).output.decode().strip()
        commands.append(f"set -woq -t {target} @vigilo-undo {quoted(_undoing(window, sizing))}")
    commands += [
        f"set -w -t {target} @vigilo-fit {terminal}",
        when("#{&&:#{window_zoomed_flag},#{==:#{pane_active},0}}", f"resize-pane -Z -t {pane}", target=pane),
        when("#{==:#{window_zoomed_flag},0}", f"resize-pane -Z -t {pane}", target=pane),
        f"resize-window -t {target} -x {size.cols} -y {size.rows}",
    ]
    await tmux.script(" ; ".join(commands))


def unfit(window_id: str) -> str:
    """A command that puts the window back, if it was fitted."""
    return when("#{@vigilo-undo}", f"run -C -t {window_id} '#{{@vigilo-undo}}'", target=window_id)


def unfit_if_unwatched(window_id: str) -> str:
    watched = f"#{{m:*{TERMINAL_SESSION_PREFIX}*,#{{window_linked_sessions_list}}}}"
    return when(f"#{{==:{watched},0}}", unfit(window_id), target=window_id)


def _undoing(window: Window, sizing: str) -> str:
    target = window.id
    arrange = [f"select-layout -t {target} {quoted(window.layout)}"]
    arrange += [f"select-pane -t {pane}" for pane in (window.last_pane, window.active_pane) if pane]
    if window.zoomed:
        arrange.append(f"resize-pane -Z -t {window.active_pane}")
    # After a split or an exit, the old layout no longer applies. Versions of tmux loop in different orders.
    known = f"#{{m/r:^({'|'.join(window.panes)})$,#{{pane_id}}}}"
    same_panes = f"#{{==:#{{P:{known}}},{'1' * len(window.panes)}}}"
    commands = [
        f"set -wu -t {target} @vigilo-undo",
        f"set -wu -t {target} @vigilo-fit",
        when("#{window_zoomed_flag}", f"resize-pane -Z -t {target}", target=target),
        f"resize-window -t {target} -x {window.size.cols} -y {window.size.rows}",
        when(same_panes, " ; ".join(arrange), target=target),
        f"set -w -t {target} window-size {sizing}" if sizing else f"set -wu -t {target} window-size",
    ]
    return " ; ".join(commands)
