"""A helper session that shows one window to a terminal, so that the desk's own session is never touched."""

import secrets
import shlex
import shutil

from vigilo.errors import VigiloError
from vigilo.tmux import guard
from vigilo.tmux.capture import TERMINAL_SESSION_PREFIX
from vigilo.tmux.escape import literal, quoted
from vigilo.tmux.keytable import bind_keys, unbind_keys, when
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
    def __init__(self, tmux: Tmux, frame: Frame, window_id: str) -> None:
        self.name = TERMINAL_SESSION_PREFIX + secrets.token_hex(4)
        self.window_id = window_id
        self._tmux = tmux
        self._frame = frame

    @property
    def change_mark(self) -> bytes:
        """Comes in the client's output once it is attached, and again when the window has changed."""
        return self.name.encode()

    async def create(self, home: str) -> None:
        """`home` is the id of the session that the window belongs to."""
        name = self.name
        # A tmux command that names no session means the one last used, which will be this one.
        hooks = {
            "window-linked": when(f"#{{!=:#{{window_id}},{self.window_id}}}", f"move-window -d -t '{home}:'"),
            "session-renamed": "kill-session",
        }
        options = {**_OPTIONS, "key-table": name, "set-titles-string": f"{name} {_WATCHED}"}
        commands = [
            f"run -b {quoted(self._janitor())}",
            f"new-session -d -E -s {name} cat -",
            *(f"set -t {name} {option} {quoted(value)}" for option, value in options.items()),
            *bind_keys(name, self._frame.pane_id),
            f"link-window -k -s {self.window_id} -t {name}:^",
            *(f"set-hook -t {name} {hook} {quoted(command)}" for hook, command in hooks.items()),
        ]
        finished = await self._tmux.script(" ; ".join(commands))
        if finished.status:
            raise VigiloError("no_terminal", f"tmux could not open a terminal: {finished.complaint}.", 503)

    def client_command(self) -> list[str]:
        attach = "attach", "-E", "-f", "ignore-size,active-pane", "-t", self.name
        end_with_client = "set", "-t", self.name, "destroy-unattached", "on"
        return self._tmux.command("-T", "256,RGB,title", *attach, ";", *end_with_client, tty=True)

    async def paste(self, text: str) -> bool:
        """Whether it was pasted. However long it is, a paste reaches its own pane or none."""
        frame = self._frame
        alive = f"#{{==:#{{pid}} #{{pane_id}} #{{pane_dead}},{frame.server_pid} {frame.pane_id} 0}}"
        return await guard.send_text(self._tmux, frame, alive, text)

    async def remove(self) -> None:
        await self._tmux.script(f"kill-session -t ={self.name}\n{self._tidying()}")

    def _tidying(self) -> str:
        return "\n".join([*unbind_keys(self.name, self._frame.pane_id), unfit_if_unwatched(self.window_id)])

    def _janitor(self) -> str:
        """A job inside tmux that tidies up once the session has ended, even if this process was killed."""
        binary = self._tmux.binary if self._tmux.box else shutil.which(self._tmux.binary) or self._tmux.binary
        # A job finds its own server through $TMUX. Output or a failure would be shown over somebody's pane.
        tmux = f"{shlex.quote(binary)} -u -N"
        give_up = f"{tmux} set -t {self.name} destroy-unattached on"
        return literal(
            f"exec >/dev/null 2>&1; n=0; while sleep 1; {tmux} has-session -t ={self.name}; "
            f"do n=$((n+1)); [ $n = {ATTACH_SECONDS} ] && {give_up}; done; "
            f"printf '%s\\n' {shlex.quote(self._tidying())} | {tmux} source-file -; true"
        )
