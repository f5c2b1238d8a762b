from pathlib import Path

import click

from vigilo.cli.client import call, segment
from vigilo.cli.output import json_option, print_json, print_table, printable


@click.command("new")
@click.argument("profile", required=False)
@click.argument("prompt", default="")
@click.option("--name", "-n", default="", help="The session's name. By default, that of its folder.")
@click.option("--folder", "-C", help="By default the current folder, or on a box the home folder.")
@click.option("--server", help="A box or a further tmux server from config.toml.")
@json_option
def command(
    profile: str | None, prompt: str, name: str, folder: str | None, server: str | None, as_json: bool
) -> None:
    """Start a session from PROFILE, with PROMPT as its first prompt.

    Without PROFILE, list the profiles. Put `--` before a PROMPT that starts with a dash.
    """
    choices = call("GET", f"/api/profiles?server={segment(server)}" if server else "/api/profiles")
    if profile is None:
        if as_json:
            print_json(choices)
        else:
            rows = [(each["name"], "yes" if each["takes_prompt"] else "no") for each in choices["profiles"]]
            print_table(("PROFILE", "TAKES A PROMPT"), rows)
        return
    folder = folder or ""
    if not choices["box"] and not folder.startswith("~"):
        folder = str(Path(folder).absolute())
    body = {"profile": profile, "prompt": prompt, "name": name, "folder": folder, "server": server}
    answer = call("POST", "/api/sessions", body)
    if as_json:
        print_json(answer)
    elif card := answer["card"]:
        click.echo(f"Started {printable(card['name'])} ({card['id']}).")
    else:
        click.echo("It started, and has finished already.")
