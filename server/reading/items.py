"""A menu as it stands on the screen, before its words are read."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

TICK = r"\[[ xX✔✓√*•]\]|[◉◯◼◻☐☑☒⬢⬡■□]"
UNTICKED = ("[ ]", "◯", "◻", "☐", "⬡", "□", "○", "( )")
RADIOS = ("●", "○", "( )", "(•)", "(*)")
KEYS_ONLY = "dialog without a list"


class Item(Struct):
    y: int
    column: int  # of its label
    number: int | None = None
    mark: str = ""
    tick: str = ""
    stop: int = 0  # the row after its last
    label: str | None = None  # known already, for a button
    left: int = 0  # the column of its number, which a label that wraps can push to the left


class Menu(Struct):
    items: list[Item]
    selected: int | None  # an index into `items`
    kind: str
    submit_y: int | None = None
    on_submit: bool = False
    under_open_heading: bool = False

    @property
    def is_multi(self) -> bool:
        return any(item.tick and item.tick not in RADIOS for item in self.items)

    @property
    def stop(self) -> int:
        return max(self.items[-1].stop, (self.submit_y or 0) + 1)


def odd_one(values: Sequence[object]) -> int | None:
    """The index of the only value that differs from the rest. Of two, the one that is set."""
    if len(values) == 2:
        return next((i for i in (0, 1) if values[i] and not values[1 - i]), None)
    counts = Counter(values)
    odd = [index for index, value in enumerate(values) if counts[value] == 1]
    return odd[0] if len(odd) == 1 and len(counts) == 2 else None
