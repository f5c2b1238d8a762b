"""What the alerts see of a card, and what they raise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

Need = Literal["ask", "wait", "unsure", "dead"]
Kind = Literal[Need, "unreachable", "notice"]

NEVER = float("-inf")
REASONS: dict[Kind, str] = {
    "ask": "has a question",
    "wait": "is waiting for you",
    "unsure": "may need you: its screen cannot be read",
    "dead": "has stopped unexpectedly",
    "unreachable": "is not answering, and had agents at work",
}


class Sighting(NamedTuple):
    """A pane at one moment. Times are on the monotonic clock."""

    id: str
    name: str
    need: Need | None
    content: str = ""  # a hash of what is asked or was said; only a question's is the same after a restart
    occurrence: object = 0  # changes when the need arises anew, even with the same content
    unseen: bool = False
    agent: bool = True
    working: bool = False
    spinning: bool = False  # this very frame shows work
    replying: bool = False
    answered_at: float = NEVER
    resized_at: float = NEVER


class Known(Struct, frozen=True, array_like=True):
    """A need that has been dealt with, as it is kept over a restart."""

    need: Need
    content: str


@dataclass(eq=False)
class Alert:
    key: str  # a card's id, or the like; a newer notification with the same key replaces the older
    name: str
    kind: Kind
    reason: str
    link: str  # a fragment
    still_true: Callable[[], bool] = lambda: True
    late: bool = False  # it was kept back, so it shares a push with any other
    in_doubt: bool = False  # out of sight for now, and may yet turn out to hold
    ended: bool = False

    @classmethod
    def of_card(cls, card_id: str, name: str, need: Need) -> "Alert":
        return cls(card_id, name, need, REASONS[need], f"#card={card_id}")

    @property
    def is_of_card(self) -> bool:
        return self.kind not in ("unreachable", "notice")

    @property
    def over(self) -> bool:
        return self.ended or not self.still_true()
