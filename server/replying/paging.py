"""Reading what an agent keeps out of view, with its own scrolling keys, and putting its screen back."""

import asyncio
from collections.abc import Callable, Sequence
from time import monotonic

from vigilo.reading import Patterns
from vigilo.reading.pages import read_page, stitch
from vigilo.reading.patterns import Pager
from vigilo.replying.model import Stale
from vigilo.tmux import guard
from vigilo.tmux.capture import capture_history, capture_panes
from vigilo.watching.pane import Pane

# A screen that a key leaves alone for this long has no more to show.
END_SECONDS = 1.0
REDRAW_SECONDS = 5.0
MOST_SECONDS = 20.0
# A transcript goes back for hours, and a subject is what the person is about to approve.
TRANSCRIPT_ROWS, SUBJECT_ROWS = 400, 5000

_OPPOSITE = {"PageUp": "PageDown", "PageDown": "PageUp", "WheelUp": "WheelDown", "WheelDown": "WheelUp"}
_WHEEL_BUTTONS = {"WheelUp": 64, "WheelDown": 65}
WHEEL_NOTCHES = 2


def pager_for(pane: Pane, patterns: Patterns) -> Pager | None:
    reading = pane.reading
    agent = patterns.agents.get(reading.agent or "")
    if agent is None or pane.state not in ("ask", "wait"):
        return None
    if not (reading.ask.cut if reading.ask else reading.entry and not reading.entry.secret):
        return None
    for pager in agent.pagers:
        if (
            pager.shows == ("subject" if reading.ask else "transcript")
            and bool(pager.turn) == bool(pane.frame.facts.alternate_screen)
            and (not pager.when or pager.when.first(reading.lines))
        ):
            return pager
    return None


class Paging:
    """One trip through a pane that the caller has locked and holds still for the watcher."""

    def __init__(self, pane: Pane, patterns: Patterns, pager: Pager) -> None:
        self._pane, self._pager = pane, pager
        self._agent = patterns.agents[pane.reading.agent or ""]
        self._frame = pane.frame
        self._page = self._home = read_page(self._frame.capture, self._frame.facts, self._agent)
        self._turns = 0

    async def read(self) -> tuple[str, bool]:
        """The text, and whether that is all of it."""
        pager = self._pager
        if pager.open:
            await self._press(pager.open, self._pane.reading.guard_rows)
        try:
            if pager.open and not await self._wait(self._is_open, REDRAW_SECONDS, quiet=0.3):
                raise Stale
            if pager.turn is None:
                return await capture_history(self._pane.tmux, self._frame.pane_id, SUBJECT_ROWS), True
            return await self._collect(pager.turn)
        finally:
            await self._put_back()

    async def _collect(self, key: str) -> tuple[str, bool]:
        more, upward = self._pager.more, key.endswith("Up")
        deadline = monotonic() + MOST_SECONDS
        # Somebody may have left it half read.
        while not upward and monotonic() < deadline and await self._turn(_OPPOSITE[key]):
            pass
        pages, rows, ended = [self._page], 0, False
        most_rows = SUBJECT_ROWS if self._pager.shows == "subject" else TRANSCRIPT_ROWS
        while not ended and rows < most_rows and monotonic() < deadline:
            if more and not more.first(self._page.lines):
                ended = True
            elif await self._turn(key):
                self._turns += 1
                rows += len(set(self._page.rows) - set(pages[-1].rows))
                pages.append(self._page)
            elif not more:
                ended = True
        text, overlapped = stitch(pages[::-1] if upward else pages)
        # A page key never skips a row, but the wheel may in a small pane.
        return text, ended and (overlapped or key not in _WHEEL_BUTTONS)

    async def _put_back(self) -> None:
        pager = self._pager
        if pager.turn and self._turns:
            back = _OPPOSITE[pager.turn]
            await self._turn(back, self._turns)
            for _ in range(self._turns):
                if self._is_home() or not await self._turn(back):
                    break
        if pager.close and self._is_open():
            signs = [y for y, line in enumerate(self._page.lines) if pager.opened.search(line)]
            await self._press(pager.close, signs)
        await self._wait(self._is_home, REDRAW_SECONDS if pager.close else END_SECONDS, quiet=0.2)

    def _is_home(self) -> bool:
        return self._page.still == self._home.still

    def _is_open(self) -> bool:
        opened = self._pager.opened
        return opened.first(self._page.lines) is not None if opened else not self._is_home()

    async def _turn(self, key: str, times: int = 1) -> bool:
        before = self._page.still
        await self._press(key, (), times)
        return await self._wait(
            lambda: self._page.still != before, END_SECONDS, quiet=0.2 if times > 1 else 0
        )

    async def _press(self, key: str, rows: Sequence[int], times: int = 1) -> None:
        frame = self._frame
        condition = guard.condition(frame, self._page.lines, rows)
        if key in _WHEEL_BUTTONS:
            # To a program that has not asked for the mouse, the report would be digits.
            condition = f"#{{&&:#{{&&:#{{mouse_any_flag}},#{{mouse_sgr_flag}}}},{condition}}}"
            key = f"\x1b[<{_WHEEL_BUTTONS[key]};10;{(frame.facts.height or 2) // 2}M" * WHEEL_NOTCHES
        keys = guard.key_bytes(key, frame.application_cursor).decode() * times
        if not await guard.send_key(self._pane.tmux, frame, condition, keys):
            raise Stale

    async def _wait(self, happened: Callable[[], bool], seconds: float, quiet: float) -> bool:
        """Whether it happened. A screen that two looks `quiet` apart agree on is not half drawn."""
        deadline = monotonic() + seconds
        while True:
            before = self._page.still
            await asyncio.sleep(max(quiet, 0.01))
            await self._look()
            if happened() and self._page.still == before:
                return True
            if monotonic() > deadline:
                return happened()

    async def _look(self) -> None:
        before = self._frame
        frames = await capture_panes(self._pane.tmux, [before.pane_id])
        frame = frames[0].decode() if frames else None
        if not frame or (frame.pane_pid, frame.facts.command) != (before.pane_pid, before.facts.command):
            raise Stale
        self._frame = frame
        self._page = read_page(frame.capture, frame.facts, self._agent)
