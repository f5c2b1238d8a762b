"""Writing text: deal with any draft, paste, see it arrive, and only then press Enter."""

from typing import Literal

from vigilo.errors import VigiloError
from vigilo.reading.model import Entry
from vigilo.replying.exchange import Check, Exchange
from vigilo.replying.model import Stale, refusal
from vigilo.tmux.tty import LONGEST_CANONICAL_LINE

NO_ENTRY = Entry("line")
# An input box may scroll, so the end of the text stands for all of it.
TAIL_LENGTH = 24
ARRIVAL_SECONDS = 5.0
MOST_CLEARING_ROUNDS = 200


def draft_refusal() -> VigiloError:
    return VigiloError("draft", "Something is already typed there. Append to it, or replace it.", 409)


async def write(exchange: Exchange, text: str, draft: Literal["append", "replace"] | None) -> bool:
    """Whether the program was seen to take the text."""
    entry = _checked_entry(exchange, text)
    same_reader = _same_reader(exchange, entry)
    if entry.text and not entry.secret:
        if draft is None:
            raise draft_refusal()
        if draft == "replace":
            await _clear(exchange, entry, same_reader)
        else:
            await exchange.press("C-e", same_reader)
            text = f" {text}"
    before = exchange.reading
    if text:
        unchanged = exchange.unchanged()
        await exchange.paste(text, lambda: unchanged() and exchange.reading.entry == before.entry)
        exchange.done_so_far = "The text was typed, but not submitted."

    def arrived() -> bool:
        if not same_reader():
            return False
        if entry.secret or not text:
            return exchange.reading.entry is not None and exchange.reading.entry.secret == entry.secret
        return exchange.reading.lines != before.lines and _shows(exchange, entry, text)

    await exchange.expect(arrived, ARRIVAL_SECONDS)
    await exchange.pause(entry.enter_delay)
    await exchange.press("Enter", arrived)
    typed, frame = exchange.reading, exchange.pane.frame

    def taken() -> bool:
        if entry.kind == "line":
            return exchange.pane.frame != frame
        return exchange.reading.entry != typed.entry

    return await exchange.echo(taken)


def _checked_entry(exchange: Exchange, text: str) -> Entry:
    entry, mode = exchange.reading.entry, exchange.pane.tty
    if entry is None:
        if exchange.reading.unsure:
            raise refusal(
                "unsure", "This screen cannot be read, so text is not safe. Use keys or the terminal."
            )
        raise refusal("takes_no_text", "Nothing in this session is waiting for text. Use the terminal.")
    if entry.kind != "line" and not text.strip():
        raise refusal("needs_text", "The text is empty.")
    if "\n" in text and not entry.multiline:
        raise refusal("one_line", "Each line would be submitted on its own here. Send one line at a time.")
    if mode and mode.canonical and len(text.encode()) + len(entry.text.encode()) >= LONGEST_CANONICAL_LINE:
        raise refusal(
            "long_line", f"This prompt would drop all but the first {LONGEST_CANONICAL_LINE} bytes."
        )
    return entry


def _same_reader(exchange: Exchange, entry: Entry) -> Check:
    """A check that typed text still goes where it did, whatever typing does to the screen."""
    pane = exchange.pane
    agent, command, content, mode = pane.reading.agent, pane.frame.facts.command, pane.content, pane.tty

    def holds() -> bool:
        reading = pane.reading
        if pane.frame.facts.command != command or reading.agent != agent:
            return False
        if entry.kind == "line":
            return reading.ask is None and pane.tty == mode and (not entry.secret or pane.content == content)
        if entry.kind == "composer":
            return pane.at_composer
        return pane.content == content and (reading.entry or NO_ENTRY).kind == "field"

    return holds


def _shows(exchange: Exchange, entry: Entry, text: str) -> bool:
    reading = exchange.reading
    if entry.kind == "line":
        cursor_row = exchange.pane.frame.facts.cursor_y or 0
        shown = "".join(reading.lines[max(0, cursor_row - 2) : cursor_row + 1])
    elif (current := reading.entry or NO_ENTRY).text == entry.text and not entry.text:
        return False
    elif current.pasted:
        return True
    else:
        shown = current.text
    # Agents take a leading "!" as a change of mode, and do not show it as text.
    return "".join(text.split()).removeprefix("!")[-TAIL_LENGTH:] in "".join(shown.split())


async def _clear(exchange: Exchange, entry: Entry, same_reader: Check) -> None:
    if not entry.clear:
        raise refusal(
            "keys_only", "What is typed there cannot be cleared from here. Append, or use the terminal."
        )
    for _ in range(MOST_CLEARING_ROUNDS):
        if not (left := (exchange.reading.entry or NO_ENTRY).text):
            return
        for key in entry.clear:
            await exchange.press(key, same_reader)
        exchange.done_so_far = "Some of the draft was cleared, but the text was not typed."
        await exchange.expect(lambda: (exchange.reading.entry or NO_ENTRY).text != left)
    raise Stale
