from pathlib import Path
from typing import IO

import click

from vigilo.cli.client import call, find_card, read_upload, segment
from vigilo.cli.commands import reply
from vigilo.cli.output import printable
from vigilo.errors import VigiloError

# Long enough for the largest file to reach a box over a slow link.
UPLOAD_SECONDS = 300


@click.command("send")
@click.argument("card_name", metavar="CARD")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.File("rb"))
@click.option("--message", "-m", default="", help="Text to put before the paths.")
@click.option("--no-reply", is_flag=True, help="Only store the files, and print their paths.")
@click.option("--draft", type=click.Choice(("append", "replace")), help="What to do with text already typed.")
@click.option("--fingerprint", help="From `vigilo ls --json`: answer exactly that, without asking.")
@click.pass_context
def command(
    context: click.Context,
    card_name: str,
    files: tuple[IO[bytes], ...],
    message: str,
    no_reply: bool,
    draft: str | None,
    fingerprint: str | None,
) -> None:
    """Store each FILE where CARD runs, and reply with the paths.

    A file may have up to 25 MB, and is kept for a week. The reply asks first and exits as `vigilo reply` does.
    """
    card = find_card(card_name)
    stored = [_upload(card["id"], file) for file in files]
    if no_reply:
        click.echo(printable("\n".join(each["path"] for each in stored)))
        return
    # Agents take a path that opens a message for a slash command, or rewrite it.
    lead = message or ("See" if card["agent"] else "")
    text = " ".join(filter(None, [lead, *(each["text"] for each in stored)]))
    context.invoke(reply.command, card_name=card["id"], text=text, draft=draft, fingerprint=fingerprint)


def _upload(card_id: str, file: IO[bytes]) -> dict[str, str]:
    try:
        path = f"/api/sessions/{card_id}/uploads?name={segment(Path(file.name).suffix)}"
        return dict(call("POST", path, raw=read_upload(file), timeout=UPLOAD_SECONDS))
    except VigiloError as error:
        raise VigiloError(error.code, f"{printable(file.name)}: {error.message}") from None
