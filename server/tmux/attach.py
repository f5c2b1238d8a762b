"""A helper session that shows one window to a terminal, so that the desk's own session is never touched."""

import secrets
import shlex
import shutil

from vigilo.errors import VigiloError
from vigilo.tmux import guard
from vigilo.tmux.capture import TERMINAL_SESSION_PREFIX
from vigilo.tmux.escape import literal, quoted
from vigilo.tmux.keytable import bind_keys, unbind_keys, when
from vigilo.tmux.lifecycle import safely_creating
from vigilo.tmux.records import Frame
from vigilo.tmux.server import Tmux
from vigilo.tmux.window import unfit_if_unwatched

TERM = "xterm-256color"
# How long a helper session may wait for its client.
ATTACH_SECONDS = 15
# tmux writes the client's title anew when any of these changes, which saves asking it all the time.
_WATCHED = "#{window_visible_layout} #{P:#{pane_active}#{pane_dead}#{pane_in_mode}}"
_OPTIONS = {
    "destroy-unattached": "off",
    "detach-on-destroy": "on",
    "status": "off",
    "prefix": "None",
    "prefix2": "None",
    # Off, tmux still passes the mouse to a program that asks for it, but a click selects no pane.
    "mouse": "off",
    # Otherwise keys that come fast count as a paste, and skip their bindings.
    "assume-paste-time": "0",
    "lock-after-time": "0",
    "set-titles": "on",
}


class HelperSession:
    """A tmux command that names no session means the one last used, and that will be this one.

    So a window that somebody makes meanwhile can land here. It is moved `home`, to the session of the pane.
    """

    def __init__(self, tmux: Tmux, frame: Frame, window_id: str, home: str) -> None:
        self.name = TERMINAL_SESSION_PREFIX + secrets.token_hex(4)
        self.window_id = window_id
        self._tmux = tmux
        self._frame = frame
        self._move_home = f"move-window -d -t '{home}:'"

    @property
    def change_mark(self) -> bytes:
        """Comes in the client's output once it is attached, and again when the window has changed."""
        return self.name.encode()

    async def create(self) -> None:
        name = self.name
        options = {**_OPTIONS, "key-table": name, "set-titles-string": f"{name} {_WATCHED}"}
        send_home = quoted(when(f"#{{!=:#{{window_id}},{self.window_id}}}", self._move_home))
        commands = [
            f"run -b {quoted(self._janitor())}",
            await safely_creating(self._tmux, f"new-session -d -E -s {name} cat -"),
            *(f"set -t {name} {option} {quoted(value)}" for option, value in options.items()),
            *bind_keys(name, self._frame.pane_id),
            f"link-window -k -s {self.window_id} -t {name}:^",
            # Under another name nobody would remove it.
            f"set-hook -t {name} session-renamed kill-session",
            # In tmux 3.2 `window-linked` belongs to windows, and would stay on the person's own.
            when(
                "#{m:3.2*,#{version}}",
                f"set-hook -t {name} after-new-window {send_home}",
                f"set-hook -t {name} window-linked {send_home}",
            ),
        ]
        finished = await self._tmux.script(" ; ".join(commands))
        if finished.status:
            raise VigiloError("no_terminal", f"tmux could not open a terminal: {finished.complaint}.", 503)

    def client_command(self) -> list[str]:
        attach = "attach", "-E", "-f", "ignore-size,active-pane", "-t", self.name
        return self._tmux.command("-T", "256,RGB,title", *attach, tty=True)

    async def paste(self, text: str) -> bool:
        """Whether it was pasted. However long it is, a paste reaches its own pane or none."""
        frame = self._frame
        facts = "#{pid} #{pane_id} #{pane_dead} #{pane_input_off}"
        alive = f"#{{==:{facts},{frame.server_pid} {frame.pane_id} 0 0}}"
        return await guard.send_text(self._tmux, frame, alive, text)

    async def remove(self) -> None:
        await self._tmux.script(self._removal())

    def _removal(self) -> str:
        """A script that does no harm when it runs twice."""
        name = self.name
        move = f"{self._move_home} -s ={name}:#{{window_id}} ; "
        strays = f"#{{W:#{{?#{{==:#{{window_id}},{self.window_id}}},,{move}}}}}"
        commands = [
            when(
                f"#{{==:#{{session_name}},{name}}}",
                f"run -C -t ={name}: {quoted(strays)}",
                target=f"={name}:",
            ),
            f"kill-session -t ={name}",
            *unbind_keys(name, self._frame.pane_id),
            unfit_if_unwatched(self.window_id),
        ]
        return "\n".join(commands)

    def _janitor(self) -> str:
        """A job inside tmux that removes the session once its client has gone, even if this process was killed."""
        binary = self._tmux.binary if self._tmux.box else shutil.which(self._tmux.binary) or self._tmux.binary
        # A job finds its own server through $TMUX. Output or a failure would be shown over somebody's pane.
        home = '"$HOME"' if binary.startswith("~/") else ""
        tmux = f"{home}{shlex.quote(binary[1:] if home else binary)} -u -N"
        state = "#{?session_attached,attached,#{?session_last_attached,left,waiting}}"
        ask = f"{tmux} list-sessions -f '#{{==:#{{session_name}},{self.name}}}' -F '{state}'"
        return literal(
            f"exec >/dev/null 2>&1; n=0; while sleep 1; do case $({ask}) in attached) ;; "
            f"waiting) n=$((n+1)); [ $n -le {ATTACH_SECONDS} ] || break ;; *) break ;; esac; done; "
            f"printf '%s\\n' {shlex.quote(self._removal())} | {tmux} source-file -; true"
        )
