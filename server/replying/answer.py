"""One reply, from taking the pane's lock to the echo."""

from time import monotonic

from vigilo.cards import Card
from vigilo.errors import VigiloError
from vigilo.reading.model import Reading
from vigilo.replying import keys, texts
from vigilo.replying.dialogs import Dialog
from vigilo.replying.exchange import MOVING_KEYS, Exchange
from vigilo.replying.model import Echo, Outcome, Reply, Stale, pasteable, refusal
from vigilo.watcher import Watcher
from vigilo.watching.pane import Pane

# Agents drop keys that arrive just after a dialog opens.
DEAF_SECONDS = 0.2
REDRAW_SECONDS = 0.15

_UNCONFIRMED = "It was sent, but the screen did not react. What the card shows now may be a new question."


def stale(watcher: Watcher, pane: Pane | None) -> VigiloError:
    message = "The session has moved on, so nothing was typed. Look at what it shows now."
    return VigiloError("stale", message, 409, card=pane and _card(watcher, pane))


async def answer(watcher: Watcher, pane: Pane, reply: Reply) -> Outcome:
    """Raises only if nothing was typed."""
    text = pasteable(reply.text or "")
    published = pane.reading
    async with pane.lock:
        exchange = Exchange(watcher, pane)
        echo: Echo
        try:
            await _check(exchange, reply, published)
            echo = "seen" if await _send(exchange, reply, text, published) else "unconfirmed"
            message = exchange.note if echo == "seen" else _UNCONFIRMED
        except (Stale, VigiloError) as error:
            if not exchange.typed:
                if isinstance(error, Stale):
                    raise stale(watcher, pane) from None
                error.details["card"] = _card(watcher, pane)
                raise
            cause = error.message if isinstance(error, VigiloError) else "The screen was not as expected."
            echo = "partial" if exchange.done_so_far else "unconfirmed"
            message = f"{exchange.done_so_far or 'It may have been sent.'} {cause}"
        finally:
            if exchange.typed and reply.key not in MOVING_KEYS:
                pane.use_up(reply.fingerprint, monotonic())
        pane.unconfirmed = echo == "unconfirmed" and reply.key not in MOVING_KEYS
        watcher.changed(True)
        return Outcome(echo, _card(watcher, pane), message)


async def _check(exchange: Exchange, reply: Reply, published: Reading) -> None:
    pane = exchange.pane
    if pane.reading.ask and pane.reading.agent and pane.fingerprint == reply.fingerprint:
        await exchange.pause(max(pane.content_since + DEAF_SECONDS - monotonic(), 1e-9))
    else:
        await exchange.look()
    if pane.reading.entry != published.entry:
        await exchange.pause(REDRAW_SECONDS)  # in a half-drawn input box, ghost text can pass for a draft
    if pane.fingerprint != reply.fingerprint:
        raise Stale
    if pane.frame.facts.pane_dead:
        raise refusal("dead", "This pane is dead, and takes no input.")
    if pane.frame.input_off:
        raise refusal(
            "input_off", "Input to this pane is switched off; `tmux select-pane -e` switches it on."
        )
    if reply.draft and (entry := pane.reading.entry) and entry.text and entry != published.entry:
        raise texts.draft_refusal()  # the draft that the person decided about has changed since


async def _send(exchange: Exchange, reply: Reply, text: str, published: Reading) -> bool:
    if reply.key is not None:
        return await keys.press(exchange, reply, published.ask)
    if reply.option is not None and reply.text is not None:
        return await Dialog(exchange).choose_with_text(reply.option, text, reply)
    if reply.option is not None:
        return await Dialog(exchange).choose(reply.option)
    if reply.options is not None:
        return await Dialog(exchange).tick_and_submit(reply.options)
    if exchange.reading.ask is not None:
        raise refusal(
            "dialog_open", "A dialog is open, where text could approve it. Choose an option instead."
        )
    return await texts.write(exchange, text, reply.draft)


def _card(watcher: Watcher, pane: Pane) -> Card | None:
    return watcher.card(pane) if watcher.find(pane.id) else None
