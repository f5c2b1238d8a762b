import click

from vigilo.cli.client import call, find_card
from vigilo.cli.output import printable
from vigilo.errors import VigiloError


@click.command("end")
@click.argument("card_name", metavar="CARD")
@click.option("--pane", "scope", flag_value="pane", help="In a session of several panes, end only this one.")
@click.option("--all", "scope", flag_value="session", help="End every pane of the session.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def command(card_name: str, scope: str | None, yes: bool) -> None:
    """End the session of CARD, a name or an id, and whatever runs in it. It asks first."""
    card = find_card(card_name)
    extent = {"pane": "this pane of ", "session": "every pane of "}.get(scope or "", "")
    what = printable(extent + card["name"] + (f" on {card['server']}" if card["server"] else ""))
    if not yes:
        running = printable(card["agent"] or card["command"])
        click.confirm(f"End {what} ({running}, {card['state']})?", abort=True, err=True)
    try:
        call("POST", f"/api/sessions/{card['id']}/end", {"scope": scope})
    except VigiloError as error:
        if error.code == "several_panes":
            error.message = f"{printable(error.message)} Add --pane or --all."
        raise
    click.echo(f"Ended {what}.")
