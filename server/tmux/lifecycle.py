"""Starting, renaming and ending sessions, on this machine or a box.

Everything goes to tmux as a script on stdin. On its command line, a trailing `;` would split an argument,
and 16 kB would be the limit.
"""

import os
import re
import secrets
import unicodedata
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path

from vigilo.errors import VigiloError
from vigilo.tmux.capture import TERMINAL_SESSION_PREFIX
from vigilo.tmux.escape import quoted
from vigilo.tmux.machine import find_folder, find_programs
from vigilo.tmux.server import NoServer, Tmux

LONGEST_NAME = 100
# Linux takes 128 KiB in one argument.
LONGEST_ARGUMENT = 120 * 1024
# Narrow enough for a phone, and tall enough to show most dialogs whole. A client that attaches resizes it.
SIZE = ("-x", "80", "-y", "40")
START_SECONDS = 20
# Nobody attaches to these sessions, whatever the person prefers for their own.
_STAY = ("destroy-unattached", "off")
# What a server that systemd starts for us needs in order to find its socket and speak the right language.
_HANDED_ON = ("TMUX_TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "SHELL", "XDG_CONFIG_HOME")
# tmux closes a pane's terminal as soon as its process exits, and loses any output that it has not read yet.
# So a failure lingers. With -m the program is the pane's foreground command, and is resumed after a Ctrl-Z.
# It also moves the screen down a row, since tmux scrolls the first one away to say that the pane is dead.
_KEEP_LAST_WORDS = r""""$@"; status=$?
while kill -0 %1 2>/dev/null; do fg %1 >/dev/null; status=$?; done
[ "$status" = 0 ] || { printf '\n\033[H\033M'; sleep 0.5; }
exit "$status"
"""


def session_name(text: str) -> str:
    """`text` as tmux allows it, with `_` for the `.` and `:` that separate the parts of a target."""
    name = re.sub(r"[.:]", "_", text.strip())
    if not 0 < len(name) <= LONGEST_NAME:
        raise VigiloError("bad_name", f"A session's name has 1 to {LONGEST_NAME} characters.", 422)
    if any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in name):
        raise VigiloError("bad_name", "A session's name is one line, with no control characters.", 422)
    if name.startswith(TERMINAL_SESSION_PREFIX):
        raise VigiloError("bad_name", f"Names that start with {TERMINAL_SESSION_PREFIX} are reserved.", 422)
    return name


async def session_names(tmux: Tmux) -> set[str]:
    try:
        listed = await tmux.run("list-sessions", "-F", "#{session_name}")
    except NoServer:
        return set()
    names = listed.output.decode(errors="replace").splitlines()
    # tmux stores a backslash doubled, and some versions put one before a dollar sign.
    return {re.sub(r"\\([\\$])", r"\1", name) for name in names}


async def free_name(tmux: Tmux, wanted: str) -> str:
    """`wanted`, with a number after it if a session has that name."""
    base, taken = session_name(wanted), await session_names(tmux)
    names = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


async def start_session(
    tmux: Tmux,
    name: str,
    folder: str | Path,
    argv: Sequence[str] = (),
    *,
    environment: Mapping[str, str] | None = None,
    options: Mapping[str, str] | None = None,
) -> str:
    """Start `argv`, or else the person's shell, in a new session, and return the id of its pane.

    The pane has its `options`, such as `@task`, before anything can list it, and later panes of the session
    do not get its `environment`. If `argv` fails, the pane stays and shows why. A server is started if none runs.
    """
    name, environment = session_name(name), environment or {}
    _check_arguments([*argv, *environment.values(), *(options or {}).values()])
    folder = await find_folder(tmux, str(folder))
    path, found = await find_programs(tmux, argv[:1], folder)
    if argv and (argv[0] not in found or "=" in argv[0]):
        where = f" on {tmux.label}" if tmux.box else ""
        message = f"`{argv[0]}` was not found{where}. Install it, or give its full path in the profile."
        raise VigiloError("no_program", message, 422)
    taken = await session_names(tmux)
    if name in taken:
        raise _taken(name)

    # A person's name for it is no safe target, so it gets that name last.
    draft = _unlisted_name()
    target = f"={draft}:"
    variables = [word for key, value in environment.items() for word in ("-e", f"{key}={value}")]
    # tmux gives a command the PATH of its client.
    with_path = ("env", f"PATH={environment.get('PATH', path)}", *argv)
    program = ("/bin/sh", "-mc", _KEEP_LAST_WORDS, "sh", *with_path) if argv else ()
    settings = {**({"remain-on-exit": "failed"} if argv else {}), **(options or {})}
    place = ("-s", draft, *SIZE, "-c", _unformatted(folder))
    create = _line(("new-session", "-d", "-P", "-F", "#{pane_id}", *place, *variables, "--", *program))
    finish = _line(
        ("set-option", "-t", target, *_STAY),
        *(("set-option", "-p", "-t", target, "--", key, value) for key, value in settings.items()),
        *(("set-environment", "-u", "-t", target, "--", key) for key in environment),
        ("rename-session", "-t", target, "--", _unformatted(name)),
        ("display", "-p", "named"),
    )

    async def create_it() -> str:
        finished = await tmux.script(f"{await safely_creating(tmux, create)} ; {finish}")
        # The person's hooks may print too.
        pane = re.search(rb"^(%\d+)$.*^named$", finished.output, re.MULTILINE | re.DOTALL)
        if pane is None:
            await tmux.run("kill-session", "-t", target)
            raise _refusal(name, finished.complaint)
        return pane[1].decode()

    if taken:
        with suppress(NoServer):  # it has just left with its last session
            return await create_it()
    async with _new_server(tmux, path):
        return await create_it()


async def safely_creating(tmux: Tmux, command: str) -> str:
    """`command`, which makes a window. With a global `window-size manual`, that crashes tmux 3.3 to 3.6."""
    if (await tmux.run("show", "-gwv", "window-size")).output.strip() != b"manual":
        return command
    return f"set -gw window-size latest ; {command} ; set -gw window-size manual"


async def rename_session(tmux: Tmux, server_id: str, session_id: str, name: str) -> None:
    name = session_name(name)
    rename = ("rename-session", "-t", session_id, "--", _unformatted(name))
    finished = await tmux.script(_if_server(server_id, rename, ("display", "-p", "named")))
    if not finished.output.endswith(b"named\n"):
        raise _refusal(name, finished.complaint)


async def end_panes(
    tmux: Tmux, server_id: str, pane_ids: Iterable[str], session_id: str | None = None
) -> None:
    """End these panes, and then that session if it still has any. What is gone already is no fault."""
    commands = [("kill-pane", "-t", pane_id) for pane_id in pane_ids]
    if session_id:
        commands.append(("kill-session", "-t", session_id))
    with suppress(NoServer):  # it goes with its last session
        await tmux.script("\n".join(_if_server(server_id, command) for command in commands))


async def start_private_server(tmux: Tmux, sessions: Mapping[str, tuple[Path, Sequence[str]]]) -> None:
    """Start a server that reads no tmux.conf, with a session for each (folder, command)."""
    for name, (folder, command) in sessions.items():
        place = ("-s", name, "-x", "80", "-y", "30", "-c", str(folder))
        await tmux.spawn(tmux.program("-f", os.devnull, "new-session", "-d", *place, *command))


@asynccontextmanager
async def _new_server(tmux: Tmux, path: str) -> AsyncIterator[None]:
    """A server with no session ends at once, so it has a stand-in until the block is left."""
    stand_in = _unlisted_name()
    stay = (";", "set-option", "-t", f"={stand_in}:", *_STAY)
    command = [
        "env",
        f"PATH={path}",
        *tmux.program("new-session", "-d", "-s", stand_in, "sleep", "60", *stay),
    ]
    if tmux.box is None and "INVOCATION_ID" in os.environ:
        # As a child of the service it would be killed with it, and share its restrictions.
        handed_on = [f"--setenv={name}={os.environ[name]}" for name in _HANDED_ON if name in os.environ]
        unit = ("--user", "--quiet", "--collect", "--description=tmux server", "--property=Type=forking")
        command = ["systemd-run", *unit, *handed_on, "--", *(word.replace("$", "$$") for word in command)]
    if tmux.box is None and tmux.socket:
        # tmux makes this folder only for its default socket, and says if it is missing.
        with suppress(OSError):
            Path(tmux.socket).parent.mkdir(0o700)
    for _ in range(2):  # the first try may reach a server that is leaving with its last session
        finished = await tmux.spawn(command, patience=START_SECONDS)
        if await session_names(tmux):
            break
    else:
        reason = finished.complaint.rstrip(".") or "it ended at once"
        raise VigiloError("no_tmux", f"Could not start a tmux server: {reason}. Start one with `tmux`.", 503)
    try:
        yield
    finally:
        with suppress(VigiloError):
            await tmux.run("kill-session", "-t", f"={stand_in}:")


def _if_server(server_id: str, *commands: Sequence[str]) -> str:
    """A restarted server gives out the same ids again, so they count only on the server that they came from."""
    return f"if -F '#{{==:#{{pid}} #{{start_time}},{server_id}}}' {{ {_line(*commands)} }}"


def _line(*commands: Sequence[str]) -> str:
    """Commands that run with nothing in between, up to the first that fails."""
    return " ; ".join(" ".join([command, *map(quoted, arguments)]) for command, *arguments in commands)


def _unformatted(text: str) -> str:
    """Text for an argument that tmux expands. It leaves a run of `#` before `[` as it is."""
    return re.sub(r"#++(?!\[)", r"\g<0>\g<0>", text)


def _unlisted_name() -> str:
    return f"{TERMINAL_SESSION_PREFIX}new-{secrets.token_hex(6)}"


def _check_arguments(arguments: Iterable[str]) -> None:
    for argument in arguments:
        if "\0" in argument:
            raise VigiloError("bad_request", "A program's argument cannot hold a NUL character.", 422)
        if len(argument.encode(errors="replace")) > LONGEST_ARGUMENT:
            message = f"The prompt is over {LONGEST_ARGUMENT // 1024} KiB. Start with less, and send a file."
            raise VigiloError("too_long", message, 413)


def _taken(name: str) -> VigiloError:
    return VigiloError("name_taken", f"A session is already called {name!r}; choose another name.", 409)


def _refusal(name: str, complaint: str) -> VigiloError:
    if "duplicate session" in complaint:
        return _taken(name)
    return VigiloError("tmux_refused", f"tmux refused: {complaint or 'the session is gone'}.", 409)
