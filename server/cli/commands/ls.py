from typing import Any

import click

from vigilo.cli.client import call
from vigilo.cli.output import duration, json_option, print_json, print_table, printable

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
    for note in [*(server["message"] for server in sheet["servers"]), *sheet["problems"]]:
        if note:
            click.echo(printable(note), err=True)


def _row(card: dict[str, Any]) -> tuple[str, ...]:
    ask = card["ask"]
    detail = " ".join((f"{ask['prompt']} {ask['context']}" if ask else card["task"] or "").split())
    state = (
        "unreachable" if card["unreachable"] is not None else "unsure" if card["unsure"] else card["state"]
    )
    return (
        card["id"],
        f"{card['name']} @{card['server']}" if card["server"] else card["name"],
        state,
        duration(card["unreachable"] or card["since"]),
        card["agent"],
        detail if len(detail) <= DETAIL_WIDTH else f"{detail[: DETAIL_WIDTH - 1]}…",
    )
