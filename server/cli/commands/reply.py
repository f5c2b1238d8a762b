import sys
from typing import Any

import click

from vigilo.cli.client import call, find_card
from vigilo.cli.output import json_option, print_json, printable
from vigilo.errors import VigiloError

KEYS = ("Up", "Down", "Left", "Right", "Tab", "Enter", "Space", "Escape", "Interrupt")
SCREEN_ROWS = 8
EXIT_NOT_SEEN = 3


@click.command("reply")
@click.argument("card_name", metavar="CARD")
@click.argument("text", required=False)
@click.option(
    "--option", "options", type=int, multiple=True, metavar="N", help="Repeat it in a multi-select."
)
@click.option("--key", type=click.Choice(KEYS, case_sensitive=False), help="Send one key.")
@click.option("--draft", type=click.Choice(("append", "replace")), help="What to do with text already typed.")
@click.option("--fingerprint", help="From `vigilo ls --json`: answer exactly that, without asking.")
@json_option
def command(
    card_name: str,
    text: str | None,
    options: tuple[int, ...],
    key: str | None,
    draft: str | None,
    fingerprint: str | None,
    as_json: bool,
) -> None:
    """Answer CARD, a name or an id, with an option, TEXT or a key.

    It shows the question and asks before it sends, unless --fingerprint is given. Put `--` before TEXT that
    starts with a dash. A TEXT of `-` is read from standard input, or at a secret prompt asked for unseen,
    which keeps it out of your shell's history.

    Exits with 0 when the pane reacted, 1 when nothing was typed, and 3 when something was typed but its
    effect was not seen.
    """
    if (key is None) == (text is None and not options):
        raise click.UsageError("Give --option N, TEXT or --key.")
    card = find_card(card_name)
    if text == "-":
        text = _read_text(card, confirming=fingerprint is None)
    body: dict[str, object] = {"fingerprint": fingerprint or card["fingerprint"], "text": text, "key": key}
    if len(options) > 1 or (options and text is None and _is_tickable(card, options[0])):
        body["options"] = options
    elif options:
        body["option"] = options[0]
    if fingerprint is None:
        if ask := card["ask"]:
            body |= {
                "selected": ask["selected"],
                "checked": [o["n"] for o in ask["options"] if o.get("checked")],
            }
        _confirm(
            card, key or " and ".join([*(f"option {n}" for n in options), *["the text"] * (text is not None)])
        )
    try:
        outcome = call("POST", f"/api/sessions/{card['id']}/reply", {**body, "draft": draft})
    except VigiloError as error:
        if as_json:
            print_json({"error": error.code, "message": error.message, **error.details})
        elif error.code in ("stale", "draft") and isinstance(now := error.details.get("card"), dict):
            _show(now)
        if error.code == "no_answer":
            click.echo(f"vigilo: {error.message} The reply may have been typed.", err=True)
            sys.exit(EXIT_NOT_SEEN)
        raise
    if as_json:
        print_json(outcome)
    else:
        click.echo(outcome["message"] or "Sent, and the pane reacted.")
    sys.exit(0 if outcome["echo"] == "seen" else EXIT_NOT_SEEN)


def _read_text(card: dict[str, Any], *, confirming: bool) -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Text", "", hide_input=card["secret"], show_default=False, err=True))
    if confirming:
        raise click.UsageError("Text from a pipe leaves no way to confirm, so give --fingerprint too.")
    return sys.stdin.read()


def _is_tickable(card: dict[str, Any], number: int) -> bool:
    ask = card["ask"]
    return bool(ask and ask["multi"]) and not any(o["n"] == number and o.get("alone") for o in ask["options"])


def _confirm(card: dict[str, Any], what: str) -> None:
    _show(card)
    try:
        agreed = click.confirm(f"Send {what}?", err=True)
    except click.Abort:
        agreed = False
    if not agreed:
        raise VigiloError(
            "unconfirmed", "Nothing was typed. A script can pass --fingerprint instead of confirming."
        )


def _describe(option: dict[str, Any], ask: dict[str, Any]) -> str:
    notes = {
        "highlighted": option["n"] == ask["selected"],
        "ticked": option.get("checked"),
        "lasts beyond this question": option.get("lasting"),
        "its label is cut": option.get("cut"),
    }
    said = ", ".join(note for note, applies in notes.items() if applies)
    words = ": ".join(filter(None, [option["label"], option.get("description")]))
    return f"{option['n']}. {words}" + (f"  [{said}]" if said else "")


def _show(card: dict[str, Any]) -> None:
    lines = [f"{card['name']}: {card['state']}"]
    ask = card["ask"]
    # Where there are no options to list, only the screen says what a key would choose.
    if not ask or not ask["options"]:
        rows = card["snapshot"] if ask or card["unsure"] else card["snapshot"][-SCREEN_ROWS:]
        lines += ["".join(run if isinstance(run, str) else run[0] for run in row) for row in rows]
    if ask:
        lines += [
            *ask["context"].splitlines(),
            *["(part of this is out of view)"] * ask["cut"],
            ask["prompt"],
        ]
        lines += [_describe(option, ask) for option in ask["options"]]
        lines += filter(None, [ask["blocked"]])
    if card["unconfirmed"]:
        lines.append("The screen did not react to the last reply, so this may be a new question.")
    if card["draft"]:
        lines.append(f"Already typed: {card['draft']}")
    click.echo(printable("\n  ".join(lines)), err=True)
