"""Bare keys, for screens whose options we cannot drive, and the program's own way to interrupt."""

from vigilo.reading.model import Ask
from vigilo.replying.exchange import Exchange
from vigilo.replying.model import Reply, Stale, refusal

# Two Escapes in one read would be taken for a single Alt+Escape.
REPEAT_SECONDS = 0.15


async def press(exchange: Exchange, reply: Reply, published: Ask | None) -> bool:
    """Whether the screen reacted."""
    if reply.key == "Interrupt":
        return await _interrupt(exchange)
    unchanged = exchange.unchanged()
    selected, checked = _highlight(published)
    seen = (
        selected if reply.selected is None else reply.selected,
        checked if reply.checked is None else set(reply.checked),
    )

    def holds() -> bool:
        ask = exchange.reading.ask
        return unchanged() and (ask is None or reply.key not in ("Enter", "Space") or _highlight(ask) == seen)

    await exchange.press(str(reply.key), holds)
    frame, ask = exchange.pane.frame, exchange.reading.ask

    def reacted() -> bool:
        # A dialog may blink, so there it takes more than a changed screen.
        if ask and ask.selected is not None and reply.key != "Tab":
            return not unchanged() or exchange.reading.ask != ask
        return exchange.pane.frame != frame

    return await exchange.echo(reacted)


async def _interrupt(exchange: Exchange) -> bool:
    pane, keys = exchange.pane, exchange.reading.interrupt
    if pane.state != "work":
        raise Stale
    if not keys:
        raise refusal("cannot_interrupt", "We do not know how to interrupt this program. Use the terminal.")
    unchanged = exchange.unchanged()
    for index, key in enumerate(keys):
        await exchange.pause(REPEAT_SECONDS if index else 0)
        await exchange.press(key, unchanged)
        exchange.done_so_far = "The first key of the interrupt was sent, but not the rest."
    return await exchange.echo(lambda: exchange.reading.state != "work")


def _highlight(ask: Ask | None) -> tuple[int | None, set[int]]:
    return (ask.selected, {option.n for option in ask.options if option.checked}) if ask else (None, set())
