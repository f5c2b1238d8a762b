import click

from vigilo.cli.output import print_invitation


@click.command("demo")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The loopback port: by default any free one."
)
def command(port: int) -> None:
    """Try everything on a private tmux server with scripted agents.

    It uses neither your tmux nor your settings, and removes what it made when it ends. Its shells are real.
    """
    import asyncio
    import shlex

    from vigilo.config import Config
    from vigilo.demo.stage import stage
    from vigilo.devices import CODE_SECONDS
    from vigilo.logs import start_logging
    from vigilo.serving import serving, stop_signal

    async def serve() -> None:
        stop = stop_signal()
        async with (
            stage() as (tmux, folder),
            serving(Config(clients={"acme": ("billing*",)}), [tmux], port) as hub,
        ):
            code = hub.devices.new_code()
            click.echo("vigilō is watching six made-up sessions. Ctrl-C ends the demo and removes them.")
            print_invitation(code, f"{hub.local_url}#pair={code}", CODE_SECONDS)
            click.echo(f"To try the commands: XDG_STATE_HOME={shlex.quote(str(folder))} vigilo ls")
            await stop.wait()

    start_logging()
    asyncio.run(serve())
