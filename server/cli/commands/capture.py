"""vigilo capture: save a pane's screen as a fixture. Nothing else ever writes pane text to disk."""

import asyncio
import os
import re
from pathlib import Path

import click
import msgspec

from vigilo.config import load_config
from vigilo.errors import VigiloError
from vigilo.reading.model import PaneFacts
from vigilo.tmux.capture import capture_panes, list_panes
from vigilo.tmux.records import Place
from vigilo.tmux.server import NoServer, Tmux, Unreachable, configured_servers
from vigilo.tmux.tty import tty_mode


@click.command("capture")
@click.argument("name")
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="Where to write. Default: NAME.ansi here."
)
@click.option("--tmux-socket", metavar="PATH", help="The tmux server that has the pane.")
def command(name: str, output: Path | None, tmux_socket: str | None) -> None:
    """Save a pane's screen and facts as a fixture, NAME.ansi and NAME.json.

    NAME is a session, SESSION:WINDOW.PANE or a pane id such as %3.
    """
    capture, facts = capture_named(name, tmux_socket)
    stem = str(output or re.sub(r"[^\w-]+", "-", name).strip("-") or "pane").removesuffix(".ansi")
    files = {
        Path(f"{stem}.ansi"): capture.encode(),
        Path(f"{stem}.json"): msgspec.json.format(msgspec.json.encode(facts), indent=1) + b"\n",
    }
    if taken := next(filter(Path.exists, files), None):
        raise VigiloError("exists", f"{taken} exists already; choose another name with --output.")
    for path, content in files.items():
        try:
            with open(path, "xb", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
                file.write(content)
        except OSError as error:
            raise VigiloError("storage", f"Cannot write {path}: {error.strerror}.") from error
    click.echo(
        f"Wrote {stem}.ansi and {stem}.json. They hold the screen's text: read it before you share it."
    )


def capture_named(name: str, socket: str | None) -> tuple[str, PaneFacts]:
    servers = configured_servers(load_config(), [socket] if socket else [])
    return asyncio.run(_capture(name, servers[:1] if socket else servers))


async def _capture(name: str, servers: list[Tmux]) -> tuple[str, PaneFacts]:
    failures = []
    for tmux in servers:
        try:
            places = (await list_panes(tmux)).places
        except (NoServer, Unreachable) as error:
            failures.append(error)
            continue
        pane = next((place.pane_id for place in places if name in _names(place)), None)
        for raw in await capture_panes(tmux, [pane]) if pane else ():
            frame = raw.decode()
            mode = None if tmux.box else tty_mode(frame.tty)
            return frame.capture, msgspec.structs.replace(frame.facts, hides_input=mode and mode.hides_input)
    if len(failures) == len(servers):
        raise failures[0]
    raise VigiloError(
        "no_such_pane", f"There is no session or pane {name!r}; `tmux list-panes -a` lists them."
    )


def _names(place: Place) -> list[str]:
    return [place.pane_id, f"{place.session_name}:{place.position}", *[place.session_name] * place.active]
