"""What a pane showed before its current screen."""

from msgspec import Struct

from vigilo.tmux.capture import capture_history
from vigilo.watching.pane import Pane

HISTORY_ROWS = 5000


class History(Struct, frozen=True):
    text: str
    complete: bool  # False: there is earlier output that could not be reached


async def read_history(pane: Pane) -> History:
    if pane.vanished_at is not None or pane.frame.facts.alternate_screen:
        return History(_tidy("\n".join(pane.reading.lines)), complete=False)
    text = await capture_history(pane.tmux, pane.frame.pane_id, HISTORY_ROWS)
    return History(_tidy(text), complete=pane.frame.history_size <= HISTORY_ROWS)


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
