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
# Blank lines of a draft go without a change in its text.
MOST_BLANK_LINES = 4
# Keys that arrive in one read are taken for a paste.
KEY_SECONDS = 0.03


def draft_refusal() -> VigiloError:
    return VigiloError("draft", "Something is already typed there. Append to it, or replace it.", 409)


async def write(exchange: Exchange, text: str, draft: Literal["append", "replace"] | None) -> bool:
    """Whether the program was seen to take the text."""
    arrived = await fill(exchange, text, draft)
    await exchange.press("Enter", arrived)
    typed, frame = exchange.reading.entry or NO_ENTRY, exchange.pane.frame

    def taken() -> bool:
        return exchange.pane.frame != frame if typed.kind == "line" else exchange.reading.entry != typed

    return await exchange.echo(taken)


async def fill(exchange: Exchange, text: str, draft: Literal["append", "replace"] | None) -> Check:
    """Type the text, and return a check that it still stands where an Enter would submit it."""
    entry = _checked_entry(exchange, text)
    same_reader = _same_reader(exchange, entry)
    if entry.secret and entry.kind == "composer":
        await _clear(exchange, entry, same_reader)  # it cannot be shown, and half a key is no use
    elif entry.text and not entry.secret:
        if draft is None:
            raise draft_refusal()
        if draft == "replace":
            await _clear(exchange, entry, same_reader)
        else:
            await _go_to_end(exchange, entry, same_reader)
            text = f" {text}"
    elif text.isdigit() and entry.kind == "composer" and exchange.pane.state == "work":
        text += " "  # should a dialog open just now, some agents would take a pasted digit as its answer
    before = exchange.reading
    if text:
        unchanged = exchange.unchanged()
        await exchange.paste(text, lambda: unchanged() and exchange.reading.entry == before.entry)
        exchange.done_so_far = "The text was typed, but not submitted."

    def arrived() -> bool:
        if not same_reader():
            return False
        if (entry.secret and entry.kind == "line") or not text:
            return exchange.reading.entry is not None and exchange.reading.entry.secret == entry.secret
        return exchange.reading.lines != before.lines and _shows(exchange, entry, text)

    await exchange.expect(arrived, ARRIVAL_SECONDS)
    await exchange.pause(entry.enter_delay)
    return arrived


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
    # A box's terminal settings cannot be seen, but a shell or REPL there edits its own line.
    canonical = mode.canonical if mode else entry.kind == "line" and exchange.reading.state != "idle"
    if canonical and len(text.encode()) + len(entry.text.encode()) >= LONGEST_CANONICAL_LINE:
        raise refusal(
            "long_line", f"This prompt would drop all but the first {LONGEST_CANONICAL_LINE} bytes."
        )
    return entry


def _same_reader(exchange: Exchange, entry: Entry) -> Check:
    """A check that typed text still goes where it did, whatever typing does to the screen."""
    pane = exchange.pane
    agent, command, content, mode = pane.reading.agent, pane.frame.facts.command, pane.content, pane.tty
    selected = pane.reading.ask and pane.reading.ask.selected

    def holds() -> bool:
        reading = pane.reading
        if pane.frame.facts.command != command or reading.agent != agent:
            return False
        if entry.kind == "line":
            return reading.ask is None and pane.tty == mode and (not entry.secret or pane.content == content)
        if entry.kind == "composer":
            return pane.at_composer and (reading.entry or NO_ENTRY).secret == entry.secret
        # The same field of another option could make "No, because…" a "Yes".
        same_option = reading.ask is not None and reading.ask.selected == selected
        return same_option and pane.content == content and (reading.entry or NO_ENTRY).kind == "field"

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
    tail, shown = "".join(text.split()).removeprefix("!")[-TAIL_LENGTH:], "".join(shown.split())
    return shown.endswith(tail) if entry.kind == "composer" else tail in shown


async def clear_field(exchange: Exchange) -> None:
    entry = exchange.reading.entry or NO_ENTRY
    await _clear(exchange, entry, _same_reader(exchange, entry))


async def _go_to_end(exchange: Exchange, entry: Entry, same_reader: Check) -> None:
    """C-e reaches only the end of the cursor's row."""
    rows = entry.text.count("\n") + 2 * len(entry.text) // (exchange.pane.frame.facts.width or 80)
    for key in (*entry.next_row * min(rows, MOST_CLEARING_ROUNDS), "C-e"):
        await exchange.press(key, same_reader)
        await exchange.pause(KEY_SECONDS)


async def _clear(exchange: Exchange, entry: Entry, same_reader: Check) -> None:
    if not entry.clear:
        raise refusal(
            "keys_only", "What is typed there cannot be cleared from here. Append, or use the terminal."
        )
    await _go_to_end(exchange, entry, same_reader)
    idle_rounds = 0
    for _ in range(MOST_CLEARING_ROUNDS):
        if not (left := (exchange.reading.entry or NO_ENTRY).text):
            return
        for key in entry.clear:
            await exchange.press(key, same_reader)
            await exchange.pause(KEY_SECONDS)
        exchange.done_so_far = "Some of the draft was cleared, but the text was not typed."
        shrank = await exchange.until(lambda: (exchange.reading.entry or NO_ENTRY).text != left, 0.7)
        idle_rounds = 0 if shrank else idle_rounds + 1
        if idle_rounds > MOST_BLANK_LINES:
            break
    raise Stale
