"""What a pane showed before its current screen."""

from contextlib import suppress

from msgspec import Struct

from vigilo.replying.answer import stale
from vigilo.replying.model import Stale
from vigilo.replying.paging import Paging, pager_for
from vigilo.tmux.capture import capture_history
from vigilo.watcher import Watcher
from vigilo.watching.pane import Pane

HISTORY_ROWS = 5000
# The time of the last key at a desk is known to the second, so it wavers.
TYPED_AT_SLACK = 1.5


class History(Struct, frozen=True):
    text: str
    complete: bool  # False: there is output that could not be reached


async def read_history(watcher: Watcher, pane: Pane, fingerprint: str | None) -> History:
    """Keys are sent only to what `fingerprint` names."""
    if fingerprint is not None and pane.vanished_at is None:
        async with pane.lock:
            if not await watcher.look(pane) or pane.fingerprint != fingerprint:
                raise stale(watcher, pane)
            with suppress(Stale):
                if history := await _page_through(watcher, pane):
                    return history
    if pane.vanished_at is not None or pane.frame.facts.alternate_screen:
        return History(_tidy("\n".join(pane.reading.lines)), complete=False)
    text = await capture_history(pane.tmux, pane.frame.pane_id, HISTORY_ROWS)
    unreached = pager_for(pane, watcher.patterns.patterns) is not None
    return History(_tidy(text), complete=pane.frame.history_size <= HISTORY_ROWS and not unreached)


async def _page_through(watcher: Watcher, pane: Pane) -> History | None:
    patterns = watcher.patterns.patterns
    if not (pager := pager_for(pane, patterns)):
        return None
    typed_at = watcher.typed_at
    pane.held = True
    try:
        text, complete = await Paging(pane, patterns, pager).read()
    finally:
        pane.held = False
        await watcher.look(pane)
        if pane.reading.ask and watcher.typed_at > typed_at + TYPED_AT_SLACK:
            pane.renew_fingerprint()  # it may have been answered unseen, and followed by one that looks the same
            watcher.changed(True)
    return History(_tidy(text), complete)


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
