import click

from vigilo.cli.client import call, find_card
from vigilo.cli.output import printable


@click.command("rename")
@click.argument("card_name", metavar="CARD")
@click.argument("name")
def command(card_name: str, name: str) -> None:
    """Give the session of CARD, a name or an id, a new NAME."""
    card = find_card(card_name)
    renamed = call("POST", f"/api/sessions/{card['id']}/rename", {"name": name})["card"]
    click.echo(printable(f"Renamed {card['name']} to {renamed['name']}."))
