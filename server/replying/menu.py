"""The dialog that a reply began at, followed while its highlight moves and its list scrolls."""

from vigilo.reading.model import Ask, Option, Recipe
from vigilo.replying.exchange import Check, Exchange
from vigilo.replying.model import Stale

MOST_ARROWS = 60


class Menu:
    """Options keep the numbers that they had when the reply began."""

    def __init__(self, exchange: Exchange, ask: Ask, recipe: Recipe) -> None:
        self._exchange = exchange
        self._horizontal = recipe.horizontal
        self._subject = exchange.reading.subject
        self._may_change = ask.more or any(option.needs_text for option in ask.options)
        self._known = {option.n: option for option in ask.options}
        self._shown = self._showing()
        self._offset = 0  # a list without numbers counts from the first row in view

    def is_up(self) -> bool:
        return self._exchange.reading.ask is not None and self._showing() == self._shown

    def is_over(self) -> bool:
        return not self.is_up()

    def is_back(self) -> bool:
        """Whether it shows again after a key of ours that redraws it and cannot have answered it."""
        if self._exchange.pane.content == self._shown[0]:
            self._shown = self._showing()
        return self.selected() is not None

    def selected(self) -> int | None:
        ask = self._exchange.reading.ask
        return ask.selected + self._offset if ask and ask.selected is not None and self.is_up() else None

    def on(self, number: int) -> Check:
        return lambda: self.selected() == number

    def on_submit_row(self) -> bool:
        recipe = self._exchange.reading.recipe
        return bool(recipe and recipe.submit_row and self.selected() == recipe.submit_row + self._offset)

    def ticks(self) -> set[int]:
        """An option that has scrolled out of view is as it was last seen."""
        ask = self._exchange.reading.ask
        if ask and self.is_up():
            self._known |= {option.n + self._offset: option for option in ask.options}
        return {number for number, option in self._known.items() if option.checked}

    def in_field(self, number: int | None = None) -> bool:
        """Whether keys would be typed as text, and if `number` is given, for that option of this dialog."""
        entry = self._exchange.reading.entry
        return entry is not None and entry.kind == "field" and number in (None, self.selected())

    async def move_to(self, number: int) -> None:
        for _ in range(MOST_ARROWS):
            if (selected := self.selected()) == number:
                return
            await self._step(forward=selected is None or selected < number)
        raise Stale

    async def move_to_submit_row(self) -> None:
        for _ in range(MOST_ARROWS):
            if self.on_submit_row():
                return
            await self._step(forward=True)
        raise Stale

    async def _step(self, *, forward: bool) -> None:
        """One arrow at a time: some programs lose count when arrows arrive together."""
        exchange, selected = self._exchange, self.selected()
        if selected is None:
            raise Stale
        self.ticks()
        await exchange.press(
            (("Up", "Down"), ("Left", "Right"))[self._horizontal][forward], self.on(selected)
        )
        exchange.done_so_far = exchange.done_so_far or "The highlight moved, but nothing was chosen."
        expected = selected + (1 if forward else -1)
        await exchange.expect(lambda: self._follow(expected) and self.selected() not in (selected, None))

    def _follow(self, expected: int) -> bool:
        """Accept a list that our arrow has scrolled, or whose field it has left, if all else agrees."""
        reading = self._exchange.reading
        if self.is_up():
            return True
        if not self._may_change or not reading.ask or reading.subject != self._subject:
            return False
        offset = expected - (reading.ask.selected or 0)
        pairs = [(self._known.get(option.n + offset), option) for option in reading.ask.options]
        agreed = [_same(known, option) for known, option in pairs if known]
        if not reading.ask.selected or not agreed or not all(agreed):
            return False
        self._shown, self._offset = self._showing(), offset
        return True

    def _showing(self) -> tuple[object, float]:
        return self._exchange.pane.content, self._exchange.pane.content_since


def _same(known: Option, option: Option) -> bool:
    """A field shows what was typed in place of its label."""
    return known.label == option.label or known.needs_text or option.needs_text
