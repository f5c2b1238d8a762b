"""Choosing and ticking options by the dialog's recipe, checking the screen before every key."""

from collections.abc import Collection

from vigilo.reading.model import Ask, Option, Recipe
from vigilo.replying import texts
from vigilo.replying.exchange import Check, Exchange
from vigilo.replying.model import Reply, Stale, refusal

# Long enough for a program that reads single keys to have shown that it took this one.
SINGLE_KEY_SECONDS = 0.08
# An agent takes a moment to wind a turn down before its input box is ready.
COMPOSER_SECONDS = 6.0


class Dialog:
    """The dialog that the pane showed when the reply began."""

    def __init__(self, exchange: Exchange) -> None:
        ask, recipe = exchange.reading.ask, exchange.reading.recipe
        if ask is None:
            raise refusal("no_options", "This session is not showing any options.")
        if recipe is None or ask.blocked:
            raise refusal("keys_only", ask.blocked or "This dialog can only be answered with keys.")
        self._exchange = exchange
        self._ask: Ask = ask
        self._recipe: Recipe = recipe
        self._content = exchange.pane.content
        self._changed_at = exchange.pane.content_since

    async def choose(self, number: int) -> bool:
        option = self._option(number)
        if self._ask.multi:
            raise refusal("multi_select", "This question takes several answers: send them as `options`.")
        if option.needs_text:
            raise refusal("needs_text", f"Option {number} needs text to go with it.")
        await self._pick(number)
        return await self._exchange.echo(self._is_over)

    async def choose_with_text(self, number: int, text: str, reply: Reply) -> bool:
        exchange = self._exchange
        route = self._recipe.text_via.get(number)
        if not self._option(number).takes_text or route is None:
            raise refusal("takes_no_text", f"Option {number} does not take text.")
        if not text.strip():
            raise refusal("needs_text", "The text is empty.")
        if route == "composer":
            await self._pick(number)
            exchange.done_so_far = f"Option {number} was chosen, but the text was not typed."
            await exchange.expect(lambda: exchange.pane.at_composer, COMPOSER_SECONDS)
        elif not self._in_field(number):
            if "\n" in text:
                raise refusal("one_line", "This field takes a single line. Remove the line breaks.")
            if route == "amend":
                await self._move_to(number)
                await exchange.press("Tab", self._on(number))
            else:
                await self._pick(number, opens_field=True)
            exchange.done_so_far = f"Option {number} was selected, but the text was not typed."
            await exchange.expect(lambda: self._in_field(number))
        return await texts.write(exchange, text, reply.draft)

    async def tick_and_submit(self, wanted: Collection[int]) -> bool:
        exchange, recipe = self._exchange, self._recipe
        if not self._ask.multi:
            raise refusal("single_select", "This question takes one answer: send it as `option`.")
        for number in wanted:
            if self._option(number).needs_text or number == recipe.submit_row:
                raise refusal("needs_text", f"Option {number} cannot be ticked.")
        for option in self._ask.options:
            if (option.n in self._ticks()) != (option.n in wanted):
                await self._toggle(option.n)
                exchange.done_so_far = "Some ticks were changed, but nothing was submitted."
        if recipe.submit_row is not None:
            await self._move_to(recipe.submit_row)
        for key in recipe.submit:
            screen = exchange.pane.raw.capture
            await exchange.press(key, lambda: self._is_up() and self._ticks() == set(wanted))
            if not await exchange.echo(lambda: exchange.pane.raw.capture != screen):  # noqa: B023
                return False
            if self._is_over():
                return True
        return await exchange.echo(self._is_over)

    async def _pick(self, number: int, *, opens_field: bool = False) -> None:
        exchange, recipe = self._exchange, self._recipe
        if recipe.pick == "line":
            await self._type_line(self._key(number))
        elif recipe.pick == "key" and not self._in_field():
            await exchange.press(self._key(number), lambda: self._is_up() and not self._in_field())
        else:
            await self._move_to(number)
            if not (opens_field and self._in_field(number)):
                await exchange.press("Enter", self._on(number))

    async def _type_line(self, key: str) -> None:
        exchange = self._exchange

        def holds(typed: str) -> Check:
            return lambda: self._is_up() and (exchange.reading.entry or texts.NO_ENTRY).text.strip() == typed

        if not holds("")():
            raise refusal(
                "keys_only", "Something is already typed at this prompt. Finish it in the terminal."
            )
        mode = exchange.pane.tty
        await exchange.press(key, holds(""))
        exchange.done_so_far = "The answer was typed, but not confirmed with Enter."
        if not await exchange.echo(lambda: not holds("")()):
            raise Stale
        await exchange.pause(SINGLE_KEY_SECONDS if mode is None or not mode.canonical else 0)
        # A prompt that takes a single key has moved on, and an Enter would answer whatever comes next.
        if self._is_up() and exchange.pane.tty == mode:
            await exchange.press("Enter", holds(key))

    async def _toggle(self, number: int) -> None:
        exchange, before = self._exchange, self._ticks()
        if self._recipe.toggle == "key" and not self._in_field():
            await exchange.press(self._key(number), lambda: self._is_up() and not self._in_field())
        else:
            await self._move_to(number)
            await exchange.press("Space", self._on(number))
        await exchange.expect(lambda: self._ticks() != before)

    async def _move_to(self, number: int) -> None:
        """One arrow at a time: some programs lose count when arrows arrive together."""
        back, forward = ("Left", "Right") if self._recipe.horizontal else ("Up", "Down")
        for _ in range(len(self._ask.options) + 2):
            selected = self._selected()
            if selected == number:
                return
            if selected is None:
                break
            await self._exchange.press(forward if selected < number else back, self._on(selected))
            self._exchange.done_so_far = (
                self._exchange.done_so_far or "The highlight moved, but nothing was chosen."
            )
            await self._exchange.expect(lambda: self._selected() not in (selected, None))  # noqa: B023
        raise Stale

    def _option(self, number: int) -> Option:
        for option in self._ask.options:
            if option.n == number:
                return option
        numbers = ", ".join(str(option.n) for option in self._ask.options)
        raise refusal("no_such_option", f"There is no option {number}; the options are {numbers}.")

    def _key(self, number: int) -> str:
        return self._recipe.keys.get(number, str(number))

    def _is_up(self) -> bool:
        pane = self._exchange.pane
        return pane.reading.ask is not None and (pane.content, pane.content_since) == (
            self._content,
            self._changed_at,
        )

    def _is_over(self) -> bool:
        return not self._is_up()

    def _selected(self) -> int | None:
        ask = self._exchange.reading.ask
        return ask.selected if ask and self._is_up() else None

    def _on(self, number: int) -> Check:
        return lambda: self._selected() == number

    def _ticks(self) -> set[int]:
        ask = self._exchange.reading.ask
        return {option.n for option in ask.options if option.checked} if ask else set()

    def _in_field(self, number: int | None = None) -> bool:
        """Whether keys would be typed as text, and if `number` is given, for that option of this dialog."""
        entry = self._exchange.reading.entry
        return entry is not None and entry.kind == "field" and number in (None, self._selected())
