from typing import Any

import click

from vigilo.cli.client import call
from vigilo.cli.output import duration, json_option, print_json, print_table, printable, shortened

DETAIL_WIDTH = 60


@click.command("ls")
@json_option
def command(as_json: bool) -> None:
    """List the cards, those that need you first."""
    sheet = call("GET", "/api/sessions")
    if as_json:
        print_json(sheet)
        return
    if sheet["sessions"]:
        print_table(
            ("ID", "NAME", "STATE", "FOR", "AGENT", "DETAIL"), [_row(card) for card in sheet["sessions"]]
        )
    for note in dict.fromkeys([*(server["message"] for server in sheet["servers"]), *sheet["problems"]]):
        if note:
            click.echo(printable(note), err=True)


def _detail(card: dict[str, Any]) -> str:
    if ask := card["ask"]:
        # A dialog's title comes first in its subject, and would crowd out the command.
        subject = ask["context"].split("\n\n", 1)[-1]
        return f"{ask['prompt']} {subject}"
    signals = card["signals"]
    secret = "wants a secret" if card["secret"] else ""
    return str(signals.get("error") or signals.get("limit") or secret or card["task"] or "")


def _row(card: dict[str, Any]) -> tuple[str, ...]:
    state = (
        "unreachable" if card["unreachable"] is not None else "unsure" if card["unsure"] else card["state"]
    )
    return (
        card["id"],
        f"{card['name']} @{card['server']}" if card["server"] else card["name"],
        state,
        duration(card["unreachable"] or card["since"]),
        card["agent"],
        shortened(_detail(card), DETAIL_WIDTH),
    )
