"""Choosing and ticking options by the dialog's recipe, checking the screen before every key."""

from collections.abc import Collection

from vigilo.reading.model import Ask, Option, Recipe
from vigilo.replying import texts
from vigilo.replying.exchange import Check, Exchange
from vigilo.replying.menu import Menu
from vigilo.replying.model import Reply, Stale, refusal

# Long enough for a program that reads single keys to have shown that it took this one.
SINGLE_KEY_SECONDS = 0.08
# An agent takes a moment to wind a turn down before its input box is ready.
COMPOSER_SECONDS = 6.0
WIND_DOWN_SECONDS = 0.3
# How long the keys take to pass between a list and a field.
FOCUS_SECONDS = 0.2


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
        self._menu = Menu(exchange, ask, recipe)

    async def choose(self, number: int) -> bool:
        option = self._option(number)
        if self._ask.multi and not option.alone:
            raise refusal("multi_select", "This question takes several answers: send them as `options`.")
        if option.alone and (self._recipe.pick != "key" or self._menu.in_field()):
            # On the way there, arrows would pass the submit row, which has no number.
            raise refusal("keys_only", f"Option {number} can only be reached with keys just now.")
        if option.needs_text:
            raise refusal("needs_text", f"Option {number} needs text to go with it.")
        if not self._menu.in_field(number) or self._recipe.free_keys:
            await self._free_keys()
        await self._pick(number)
        return await self._exchange.echo(self._menu.is_over)

    async def choose_with_text(self, number: int, text: str, reply: Reply) -> bool:
        exchange, menu = self._exchange, self._menu
        route = self._recipe.text_via.get(number)
        if not self._option(number).takes_text or route is None:
            raise refusal("takes_no_text", f"Option {number} does not take text.")
        if not text.strip():
            raise refusal("needs_text", "The text is empty.")
        if route != "composer" and "\n" in text:
            raise refusal("one_line", "This field takes a single line. Remove the line breaks.")
        if reply.options is not None:
            await self._tick([each for each in reply.options if each != number])
        if not menu.in_field(number):
            await self._free_keys()
        if route == "composer":
            await self._pick(number)
            exchange.done_so_far = f"Option {number} was chosen, but the text was not typed."
            await exchange.expect(lambda: exchange.pane.at_composer, COMPOSER_SECONDS)
            await exchange.pause(WIND_DOWN_SECONDS)
            if not exchange.pane.at_composer:
                raise Stale
            return await texts.write(exchange, text, reply.draft)
        if not menu.in_field(number):
            await self._open_field(number, "Tab" if route == "amend" else "Enter")
        if not self._ask.multi:
            return await texts.write(exchange, text, reply.draft)
        # Where a row submits the list, Enter in the field would untick it.
        if self._recipe.submit_row is not None:
            arrived = await texts.fill(exchange, text, reply.draft)
            # A field may report its text one edit late, and so submit none of a paste.
            await exchange.press("Space", arrived)
            await exchange.pause(FOCUS_SECONDS)
        elif not await texts.write(exchange, text, reply.draft):
            return False
        exchange.done_so_far = "The text was typed, but nothing was submitted."
        return menu.is_over() or await self._submit()

    async def tick_and_submit(self, wanted: Collection[int]) -> bool:
        await self._tick(wanted)
        return await self._submit()

    async def _tick(self, wanted: Collection[int]) -> None:
        """Of the options in view, leave exactly these ticked."""
        if not self._ask.multi:
            raise refusal("single_select", "This question takes one answer: send it as `option`.")
        for number in wanted:
            if self._option(number).needs_text:
                raise refusal("needs_text", f"Option {number} needs text: add `option` and `text`.")
            if self._option(number).alone:
                raise refusal("cannot_tick", f"Option {number} cannot be ticked: send it as `option`.")
        ordinary = {option.n for option in self._ask.options if not (option.needs_text or option.alone)}
        everything = self._recipe.tick_all
        if everything in wanted:
            wanted = ordinary
        elif everything:
            ordinary.discard(everything)  # it follows the others
        await self._free_keys()
        for number in sorted(ordinary):
            if (number in self._menu.ticks()) != (number in wanted):
                await self._toggle(number)
                self._exchange.done_so_far = "Some ticks were changed, but nothing was submitted."
        if self._menu.ticks() & ordinary != set(wanted):
            raise Stale

    async def _submit(self) -> bool:
        exchange, recipe, menu = self._exchange, self._recipe, self._menu
        ticks, in_view = menu.ticks(), {option.n for option in self._ask.options}
        if recipe.has_submit_row:
            await menu.move_to_submit_row()

        def holds() -> bool:
            in_place = menu.on_submit_row() if recipe.has_submit_row else menu.is_up()
            return in_place and menu.ticks() & in_view == ticks & in_view

        for key in recipe.submit:
            screen = exchange.pane.raw.capture
            await exchange.press(key, holds)
            if not await exchange.echo(lambda: exchange.pane.raw.capture != screen):  # noqa: B023
                return False
            if menu.is_over():
                return True
        return await exchange.echo(menu.is_over)

    async def _free_keys(self) -> None:
        """Take the keys back from a draft or a field."""
        exchange, menu, key = self._exchange, self._menu, self._recipe.free_keys
        if (entry := exchange.reading.entry) is None:
            return
        if key is None:
            if entry.kind == "field" and entry.text:
                await texts.clear_field(exchange)  # or it would go along as a note
            return
        await exchange.press(key, lambda: menu.is_up() and exchange.reading.entry == entry)
        if entry.kind == "composer":
            exchange.note = (
                "The draft in the agent's input box was stashed, and comes back after the next message."
            )
        exchange.done_so_far = f"{exchange.note} Nothing was chosen.".lstrip()
        await exchange.expect(lambda: exchange.reading.entry is None and menu.is_back())
        await exchange.pause(FOCUS_SECONDS)

    async def _open_field(self, number: int, key: str) -> None:
        exchange, menu = self._exchange, self._menu
        await menu.move_to(number)
        # Most fields take the focus with the highlight, and an Enter would submit them empty.
        if not await exchange.until(lambda: menu.in_field(number), FOCUS_SECONDS):
            await exchange.press(key, lambda: menu.selected() == number and not menu.in_field())
        exchange.done_so_far = f"Option {number} was selected, but the text was not typed."
        await exchange.expect(lambda: menu.in_field(number))

    async def _pick(self, number: int) -> None:
        if self._recipe.pick == "line":
            await self._type_line(self._key(number))
        else:
            await self._press_on(number, "Enter", by_key=self._recipe.pick == "key")

    async def _toggle(self, number: int) -> None:
        before = self._menu.ticks()
        await self._press_on(number, "Space", by_key=self._recipe.toggle == "key")
        await self._exchange.expect(lambda: self._menu.ticks() != before)

    async def _press_on(self, number: int, key: str, *, by_key: bool) -> None:
        """Press the option's own key where that works, or else `key` on its row."""
        menu = self._menu
        if by_key and not menu.in_field():
            await self._exchange.press(self._key(number), lambda: menu.is_up() and not menu.in_field())
        else:
            await menu.move_to(number)
            await self._exchange.press(key, menu.on(number))

    async def _type_line(self, key: str) -> None:
        exchange = self._exchange

        def holds(typed: str) -> Check:
            return lambda: (
                self._menu.is_up() and (exchange.reading.entry or texts.NO_ENTRY).text.strip() == typed
            )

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
        if self._menu.is_up() and exchange.pane.tty == mode:
            await exchange.press("Enter", holds(key))

    def _option(self, number: int) -> Option:
        for option in self._ask.options:
            if option.n == number:
                return option
        numbers = ", ".join(str(option.n) for option in self._ask.options)
        raise refusal("no_such_option", f"There is no option {number}; the options are {numbers}.")

    def _key(self, number: int) -> str:
        return self._recipe.keys.get(number, str(number))
