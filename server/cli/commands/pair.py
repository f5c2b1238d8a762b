import click

from vigilo.cli.client import call
from vigilo.cli.output import json_option, print_invitation, print_json


@click.command("pair")
@json_option
def command(as_json: bool) -> None:
    """Make a single-use code that pairs one device.

    Whoever holds a paired device has your shell.
    """
    pairing = call("POST", "/api/pairing-codes")
    del pairing["qr"]
    if as_json:
        print_json(pairing)
    else:
        print_invitation(**pairing)
