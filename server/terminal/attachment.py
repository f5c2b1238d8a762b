"""One tmux client that shows one pane: its size, what is typed into it, and its end."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from vigilo.errors import VigiloError
from vigilo.terminal.messages import Area, Layout
from vigilo.terminal.pty import Pty
from vigilo.tmux import keytable
from vigilo.tmux.attach import TERM, HelperSession
from vigilo.tmux.window import Size, Window, fit, look, unfit
from vigilo.watching.pane import Pane

# A pty passes on 4 kB at a time. With less than that waiting, no key is read apart from its check.
UNREAD_LIMIT = 2048

_ENDINGS = {
    "gone": "This pane has closed.",
    "dead": "The program in this pane has exited.",
    "moved": "This pane has moved to another window.",
    "detached": "tmux has detached this terminal.",
    "replaced": "This terminal was opened again.",
}


def ending(reason: str) -> VigiloError:
    return VigiloError(reason, _ENDINGS[reason], 410)


def _checked(text: str, *, leave_history: bool) -> bytes:
    check = keytable.CHECK_AND_LEAVE_MODE if leave_history else keytable.CHECK
    return f"{check}{text}{keytable.DONE}".encode()


_CHECKED_KEYS = [_checked(chr(key), leave_history=True) for key in range(128)]


class Attachment:
    helper: HelperSession
    layout: Layout
    pty: Pty

    def __init__(self, pane: Pane, size: Size, on_layout: Callable[[Layout], None]) -> None:
        self.size = size
        self.pane_dead = False
        self._tmux = pane.tmux
        self._frame = pane.frame
        self._home = pane.place.session_id
        self._on_layout = on_layout
        self._insists = False  # on fitting, although somebody else is looking
        self._just_insisted = False
        self._fitted_size: Size | None = None
        self._selected_in: object = None
        self._unread = 0

    async def open(self) -> None:
        """Not to be cancelled, or `close` could miss what it started."""
        window = await look(self._tmux, self._frame)
        if window is None or window.orphaned:
            raise ending("gone")
        self.helper = HelperSession(self._tmux, self._frame, window.id, self._home)
        await self.helper.create()
        window = await self._arrange()
        environment = {**os.environ, "TERM": TERM}
        if self._tmux.socket:
            environment.pop("TMUX", None)
        # Any other size would become the window's as soon as this is the only client.
        self.pty = await asyncio.to_thread(Pty, self.helper.client_command(), environment, window.size)

    async def close(self) -> None:
        if hasattr(self, "pty"):
            await self.pty.close()
        if hasattr(self, "helper"):
            with suppress(VigiloError):  # then the job inside tmux does it
                await self.helper.remove()

    def insist_on_fit(self, on: bool) -> None:
        self._insists = self._just_insisted = on

    async def follow(self) -> None:
        """Catch up with the window and the wanted size. Raises the ending if the pane is no longer there."""
        window = await self._arrange()
        self.pty.resize(window.size)
        selection = window.panes, window.active_pane, window.zoomed
        if len(window.panes) > 1 and selection != self._selected_in:
            self._selected_in = selection
            await self.write("")  # its check moves this client's cursor and mouse to the pane

    async def write(self, text: str, *, leave_history: bool = False) -> None:
        """Nothing is typed into a pane that cannot be seen."""
        if self.layout.hidden:
            return
        data = _checked(text, leave_history=leave_history)
        if self._unread + len(data) > UNREAD_LIMIT:
            await self.look()
        self._unread += len(data)
        await self.pty.write(data)

    def type_at_once(self, key: int) -> bool:
        """`write` for an ASCII key. False, with nothing typed, if it would have to wait."""
        data = _CHECKED_KEYS[key]
        if self.layout.hidden or self._unread + len(data) > UNREAD_LIMIT or not self.pty.write_at_once(data):
            return False
        self._unread += len(data)
        return True

    async def paste(self, text: str) -> bool:
        if self._unread:
            await self.look()  # the paste takes another way, and must not overtake keys
        return not self.layout.hidden and (not text or await self.helper.paste(text))

    async def look(self) -> Window:
        """By the time tmux answers, it has also read the keys that were written before."""
        written = self._unread
        window = await look(self._tmux, self._frame)
        self._unread = max(0, self._unread - written)
        if window is None:
            raise ending("gone")
        if window.id != self.helper.window_id:
            raise ending("moved")
        if window.orphaned:
            raise ending("gone")
        self.pane_dead = window.pane_dead
        return window

    async def _arrange(self) -> Window:
        pane, name = self._frame.pane_id, self.helper.name
        window = await self.look()
        insisted, self._just_insisted = self._just_insisted, False
        size = self.size
        if insisted or not self._fitted_to_another(window):
            if self._insists or not (window.at_desk or window.pane_dead):
                # What somebody at the desk does to a fitted window stands.
                displaced = not window.at_desk and not (window.is_filled_by(pane) and window.size == size)
                if insisted or displaced or (window.fitted_to, self._fitted_size) != (name, size):
                    await fit(self._tmux, window, pane, size, name)
                    self._fitted_size = size
                    window = await self.look()
            elif window.fitted_to and window.at_desk:
                await self._tmux.script(unfit(window.id))
                window = await self.look()
        layout = Layout(
            *window.size,
            pane=Area(window.left, window.top, *window.pane_size),
            fitted=window.fitted_to == name,
            shared=window.at_desk or self._fitted_to_another(window),
            hidden=window.hides(pane),
            scrolled=window.pane_in_mode,
        )
        if layout != getattr(self, "layout", None):
            self.layout = layout
            self._on_layout(layout)
        return window

    def _fitted_to_another(self, window: Window) -> bool:
        return window.fitted_to in window.terminals - {self.helper.name}
