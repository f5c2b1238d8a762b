"""Finding the panes that vigilō started for a purpose, by a mark that they carry, and ending them."""

import asyncio
import os
import signal
from contextlib import suppress
from typing import NamedTuple

from vigilo.tmux.lifecycle import end_panes
from vigilo.tmux.server import NoServer, Tmux, Unreachable
from vigilo.tmux.tty import process_facts

MARK_OPTION = "@vigilo_run"
HANGUP_SECONDS = 3.0
STEP_SECONDS = 0.05

_FORMAT = (
    "#{pane_id} #{pid} #{start_time} #{pane_pid} #{pane_dead} #{pane_dead_status} " + f"#{{{MARK_OPTION}}}"
)


class Marked(NamedTuple):
    mark: str
    server_id: str
    pane_id: str
    pane_pid: int
    dead: bool
    status: int | None


async def marked_panes(tmux: Tmux) -> list[Marked]:
    """Raises Unreachable unless the list is known to be whole, since a gap in it would read as a death."""
    try:
        finished = await tmux.run("list-panes", "-a", "-F", _FORMAT)
    except NoServer:
        return []
    if finished.status and finished.complaint != "no current target":  # which is a server with no session
        raise Unreachable(f"{tmux.label} did not list its panes: {finished.complaint}.")
    found = {}
    for line in finished.output.decode(errors="replace").splitlines():
        if len(words := line.split(" ")) == 7 and words[0].startswith("%") and words[6]:
            pane_id, pid, started, pane_pid, dead, status, mark = words
            code = int(status) if status else None
            found[pane_id] = Marked(mark, f"{pid} {started}", pane_id, int(pane_pid), dead == "1", code)
    return list(found.values())


def foreground_of(server_id: str, pane_pid: int) -> int | None:
    """The process group that runs in a local pane, by Linux's word. It needs no socket, which can be lost."""
    process = process_facts(pane_pid)
    if process is None or process.is_zombie or process.parent != int(server_id.split()[0]):
        return None
    return process.foreground if process.foreground > 1 else None


async def end_marked(tmux: Tmux, pane: Marked) -> None:
    """The program goes first, so that one which ignores a hangup cannot outlive its pane."""
    if not pane.dead and (group := foreground_of(pane.server_id, pane.pane_pid)):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGHUP)
            for _ in range(round(HANGUP_SECONDS / STEP_SECONDS)):
                await asyncio.sleep(STEP_SECONDS)
                os.killpg(group, 0)
            os.killpg(group, signal.SIGKILL)
    if pane.pane_id:
        await end_panes(tmux, pane.server_id, [pane.pane_id])
