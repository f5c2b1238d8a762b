"""Showing a plan, doing it, and saying what is left for the person to do."""

import shlex
import sys

import click

from vigilo.config import config_file
from vigilo.errors import VigiloError
from vigilo.host import box
from vigilo.host.setup import Setup
from vigilo.host.steps import Plan
from vigilo.host.waiting import wait_for
from vigilo.host.welcome import welcome

START_SECONDS = 60
CRASH_CHECK_SECONDS = 3
ADMIN_SECONDS = 600
WITHOUT_PROXY = """
vigilo works in a browser on this box, at http://127.0.0.1:{port}/, and from another computer
through `ssh -L {port}:127.0.0.1:{port}`. A phone needs HTTPS, in one of two ways:
  - Install Tailscale (https://tailscale.com/download) here and on the phone, and run `vigilo setup` again.
  - Put another HTTPS proxy in front of 127.0.0.1:{port}, on a private network, with a host name or port
    of its own. It must pass on WebSockets and the Host header. Then set public_url = "https://..." in
    {config} and restart vigilo."""


def show(plan: Plan) -> None:
    for name, value in plan.facts:
        click.echo(f"{name:<12}{value}")
    print_list("This will:", [step.description for step in plan.steps])
    print_list(
        "You lack the right to change what Tailscale serves, so an admin will have to run:", plan.for_admin
    )
    for note in plan.notes:
        click.echo(f"\n{note}")


def carry_out(plan: Plan, *, ask: bool) -> list[str]:
    """Returns the lines that are left for an admin."""
    if plan.steps and ask and sys.stdin.isatty():
        click.confirm("\nGo ahead?", default=True, abort=True)
    refused = []
    for step in plan.steps:
        try:
            step.do()
        except VigiloError as error:
            if step.as_admin is None:
                raise
            click.echo(f"\n{error.message}")
            refused.append(step.as_admin)
            if plan.stops_if_refused:
                break
        except OSError as error:
            raise VigiloError("storage", f"Could not {step.description}: {error.strerror}.") from error
    return refused + plan.for_admin


def finish(setup: Setup, for_admin: list[str], *, wait: bool) -> bool:
    """Whether everything is in place."""
    wait = wait and sys.stdout.isatty()
    running = _started(setup)
    if running:
        click.echo(
            "\nvigilo is running."
            if setup.plan.steps or for_admin
            else "\nNothing to change; vigilo is running."
        )
    else:
        print_list(
            "Start vigilo under this box's own supervisor:", [shlex.join(setup.installation.command())]
        )
    if not setup.mapping and not setup.public_url and setup.installation.port:
        click.echo(WITHOUT_PROXY.format(port=setup.installation.port, config=config_file()))
    print_list("Run this, or ask an admin to:", for_admin)
    if for_admin and running and wait:
        click.echo("\nWaiting for that. Or press Ctrl-C, and run `vigilo setup` again afterwards.")
        if not wait_for(lambda: _admin_has_acted(setup), ADMIN_SECONDS, interval=2):
            return False
    elif for_admin or not running:
        click.echo("\nThen run `vigilo setup` again.")
        return False
    if wait:
        welcome(changed=bool(setup.plan.steps or for_admin))
    else:
        click.echo("Run `vigilo pair` to pair a device.")
    return True


def print_list(heading: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n  ".join([f"\n{heading}", *lines]))


def _started(setup: Setup) -> bool:
    def listening() -> bool:
        try:
            server = box.find_server()
        except VigiloError:  # the old process, on its way out
            return False
        return server is not None and set(setup.installation.targets) <= set(server.targets)

    if setup.service is None:
        return listening()
    for _ in range(START_SECONDS // CRASH_CHECK_SECONDS):
        if wait_for(listening, CRASH_CHECK_SECONDS):
            return True
        if not setup.service.is_active():
            break
    raise VigiloError("not_started", f"The service did not come up. See `{setup.service.logs}`.")


def _admin_has_acted(setup: Setup) -> bool:
    service, mapping = setup.service, setup.mapping
    lingers = service is None or service.account.on_macos or service.lingers()
    node = box.find_node() if mapping else None
    return lingers and (node is None or mapping in node.served.mappings)
