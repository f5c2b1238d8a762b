"""The end of setup: the QR code, the pairing and a first push."""

from typing import Any

import click

from vigilo.cli.client import call
from vigilo.cli.output import print_invitation, printable
from vigilo.errors import VigiloError
from vigilo.host.waiting import wait_for

SUBSCRIBE_SECONDS = 600


def welcome(*, changed: bool) -> None:
    known = {device["id"] for device in _devices()}
    pairing = call("POST", "/api/pairing-codes")
    click.echo("\nPair a device. Whoever holds a paired device has your shell.")
    print_invitation(pairing["code"], pairing["url"], pairing["expires_in"])
    if known and not changed:
        return
    try:
        click.echo("\nWaiting for it to pair. Ctrl-C stops waiting; vigilo keeps running.")
        new = wait_for(
            lambda: [each for each in _devices() if each["id"] not in known], pairing["expires_in"]
        )
        if not new:
            raise VigiloError(
                "code_expired", "No device paired in time. See `vigilo doctor`, then run `vigilo pair`."
            )
        name = printable(new[0]["name"])
        click.echo(f"Paired {name}" + (f", as {new[0]['login']}." if new[0]["login"] else "."))
        _test_push(known, in_safari=name.startswith(("iPhone", "iPad")) and not name.endswith(" app"))
    except KeyboardInterrupt:
        click.echo("\nStopped waiting. `vigilo pair` makes a new code, and `vigilo doctor` checks the rest.")


def _test_push(known: set[str], *, in_safari: bool) -> None:
    if in_safari:
        # The installed app shares no storage with Safari, so it pairs by itself.
        code = call("POST", "/api/pairing-codes")["code"]
        click.echo(
            f"iOS notifies only installed apps: tap Share, Add to Home Screen, open it, and type {code}."
        )
    click.echo("Now turn on notifications in the app's Settings. Waiting for that, to send a test.")

    def subscribed() -> dict[str, str]:
        subscriptions = call("GET", "/api/push/status")["subscriptions"]
        return {each["device"]: each["device_name"] for each in subscriptions if each["device"] not in known}

    names = wait_for(subscribed, SUBSCRIBE_SECONDS)
    if not names:
        click.echo(
            "Notifications are still off, so nothing will alert you. The app's Settings has a test button."
        )
        return
    for result in call("POST", "/api/push/test")["results"]:
        if name := printable(names.get(result["device"], "")):
            if not result["ok"]:
                raise VigiloError(
                    "push_failed", f"The test push to {name} failed: {printable(result['message'])}"
                )
            click.echo(f"A test push is on its way to {name}. That is all.")


def _devices() -> list[dict[str, Any]]:
    return list(call("GET", "/api/devices")["devices"])
