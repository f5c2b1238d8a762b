import time

import click

from vigilo.cli.client import call, segment
from vigilo.cli.output import duration, json_option, print_json, print_table, printable
from vigilo.errors import VigiloError


@click.group("devices", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List or revoke paired devices."""
    if context.invoked_subcommand is None:
        context.invoke(list_devices, as_json=as_json)


@command.command("list")
@json_option
def list_devices(as_json: bool) -> None:
    """List the paired devices."""
    answer = call("GET", "/api/devices")
    if as_json:
        print_json(answer)
    elif answer["devices"]:
        rows = [
            (each["id"], each["name"], each["login"], f"{duration(time.time() - each['last_used'])} ago")
            for each in answer["devices"]
        ]
        print_table(("ID", "NAME", "LOGIN", "LAST USED"), rows)
    else:
        click.echo("No device is paired. Run `vigilo pair`.")


@command.command()
@click.argument("device")
def revoke(device: str) -> None:
    """Revoke DEVICE, an id or a name. Its open connections close at once."""
    devices = call("GET", "/api/devices")["devices"]
    matches = [each for each in devices if each["id"] == device] or [
        d for d in devices if d["name"] == device
    ]
    if not matches:
        raise VigiloError("no_device", f"No paired device is called {device!r}; see `vigilo devices`.")
    if len(matches) > 1:
        ids = ", ".join(each["id"] for each in matches)
        raise VigiloError("ambiguous", f"Several devices are called {device!r}; use one of these ids: {ids}.")
    call("DELETE", f"/api/devices/{segment(matches[0]['id'])}")
    click.echo(f"Revoked {printable(matches[0]['name'])}.")
