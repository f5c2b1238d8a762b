import click

from vigilo.cli.client import call, find_card, segment
from vigilo.cli.output import printable


@click.command("mute")
@click.argument("card")
@click.option("--minutes", type=click.IntRange(0, 527040), help="For how long.  [default: 60]")
@click.option("--forever", is_flag=True, help="Until it is unmuted.")
@click.option("--off", is_flag=True, help="Unmute.")
def command(card: str, minutes: int | None, forever: bool, off: bool) -> None:
    """Send no pushes for CARD, a name or an id, for an hour."""
    if (minutes is not None) + forever + off > 1:
        raise click.UsageError("Give only one of --minutes, --forever and --off.")
    if minutes is None and not forever:
        minutes = 0 if off else 60
    found = find_card(card)
    call("POST", f"/api/sessions/{segment(found['id'])}/mute", {"minutes": minutes})
    name = printable(found["name"])
    if minutes is None:
        click.echo(f"Muted {name} until you run this with --off.")
    else:
        click.echo(f"Muted {name} for {minutes} min." if minutes else f"Unmuted {name}.")
