"""What one sheet has been told, and the least that brings it up to date."""

from collections.abc import Iterable, Mapping

from vigilo.cards import Card
from vigilo.reading.model import Row

_COMPARED = [name for name in Card.__struct_fields__ if name not in ("since", "unreachable", "snapshot")]


class Feed:
    def __init__(self) -> None:
        self._cards: dict[str, Card] | None = None
        self._topics: Mapping[str, object] = {}

    def message(self, cards: Iterable[Card], topics: Mapping[str, object]) -> dict[str, object] | None:
        told, told_topics = self._cards, self._topics
        self._cards, self._topics = {card.id: card for card in cards}, topics
        if told is None:
            return {"type": "sheet", "cards": list(self._cards.values()), "topics": topics}
        changes = (_change(told[card.id], card) if card.id in told else card for card in self._cards.values())
        parts = {
            "cards": [change for change in changes if change],
            "gone": [card_id for card_id in told if card_id not in self._cards],
            "topics": {
                name: value for name, value in topics.items() if (name, value) not in told_topics.items()
            },
        }
        parts = {name: part for name, part in parts.items() if part}
        return {"type": "change", **parts} if parts else None


def _change(old: Card, new: Card) -> dict[str, object] | None:
    fields = {name: value for name in _COMPARED if (value := getattr(new, name)) != getattr(old, name)}
    if new.state != old.state or new.since < old.since:
        fields["since"] = new.since
    if (new.unreachable is None) != (old.unreachable is None):
        fields["unreachable"] = new.unreachable
    if new.snapshot != old.snapshot:
        fields["snapshot"] = _by_reference(old.snapshot, new.snapshot)
    return {"id": new.id, **fields} if fields else None


def _by_reference(old: tuple[Row, ...], new: tuple[Row, ...]) -> list[Row | int]:
    """Rows that only scrolled are named by where they were."""
    known = {row: index for index, row in enumerate(old)}
    return [known.get(row, row) for row in new]
