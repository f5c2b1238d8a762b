import sys
from pathlib import Path

import click

from vigilo.cli.output import print_invitation


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The loopback port: 8473 unless configured; 0 for any free one.",
)
@click.option(
    "--tmux-socket",
    "tmux_sockets",
    multiple=True,
    metavar="PATH",
    help="Watch this tmux server instead of the default one. May be repeated.",
)
@click.option("--tmux", "tmux_binary", metavar="PATH", help="The tmux binary, if not the one on PATH.")
@click.option(
    "--unix-socket", type=click.Path(path_type=Path), help="Listen here instead of on a port, for a proxy."
)
def command(
    port: int | None, tmux_sockets: tuple[str, ...], tmux_binary: str | None, unix_socket: Path | None
) -> None:
    """Watch tmux and serve the app, until interrupted.

    It listens on loopback or a Unix socket only. While no device is paired, it prints a pairing link if its
    output is a terminal.
    """
    import asyncio

    from msgspec.structs import replace

    from vigilo.config import load_config
    from vigilo.devices import CODE_SECONDS
    from vigilo.host.tailnet import Tailnet
    from vigilo.logs import start_logging
    from vigilo.serving import serving, stop_signal
    from vigilo.tmux.server import configured_servers

    config = load_config()
    config = replace(config, tmux=tmux_binary or config.tmux)

    async def serve() -> None:
        stop = stop_signal()
        async with serving(config, configured_servers(config, tmux_sockets), port, unix_socket) as hub:
            click.echo(f"vigilō is watching, at {hub.local_url or unix_socket or 'its socket unit'}")
            if hub.devices.all() or not sys.stdout.isatty():
                click.echo("Run `vigilo pair` to pair a device.")
            else:
                await hub.get(Tailnet).refresh()
                code = hub.devices.new_code()
                print_invitation(code, hub.url and f"{hub.url}#pair={code}", CODE_SECONDS)
            await stop.wait()

    start_logging()
    asyncio.run(serve())
