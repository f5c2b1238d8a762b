"""What the sheet shows: a card for a pane, and the status of each tmux server."""

from typing import Literal

from msgspec import Struct

from vigilo.reading.model import Ask, Row, State


class Card(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    server: str | None = None  # None on the first local tmux server
    repo: str | None = None
    client: str | None = None
    created: int
    command: str
    agent: str | None = None
    state: State
    since: int  # seconds in this state
    task: str | None = None
    signals: dict[str, str] = {}
    snapshot: tuple[Row, ...] = ()
    columns: int = 80
    fingerprint: str
    ask: Ask | None = None
    unsure: bool = False
    accepts_text: bool = False
    multiline: bool = False
    secret: bool = False
    draft: str | None = None
    can_interrupt: bool = False
    unseen: bool = False  # a turn ended, and nobody has looked at it yet
    unconfirmed: bool = False  # the screen did not react to the last reply: this may be a new question
    unreachable: int | None = None  # seconds since its tmux server last answered

    @property
    def needs_you(self) -> bool:
        return self.state in ("ask", "dead") or self.unseen or self.unsure


class ServerStatus(Struct, frozen=True):
    name: str
    status: Literal["starting", "ok", "no_server", "unreachable"]
    message: str = ""


def in_sheet_order(cards: list[Card]) -> list[Card]:
    """Questions first, the longest wait first among them; the rest keep a steady order by name."""
    rank = {"ask": 0, "dead": 1, "wait": 2, "work": 3, "idle": 4}
    return sorted(
        cards,
        key=lambda card: (
            not card.needs_you,
            rank[card.state],
            -card.since if card.needs_you else 0,
            card.name,
            card.id,
        ),
    )
