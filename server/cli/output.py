"""Printing for people and for scripts."""

import json
import re
from collections.abc import Sequence

import click

from vigilo.width import width_of

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    # JSON leaves these as they are, but they drive a terminal or end a line.
    risky = "[\x80-\x9f\u2028\u2029]"
    click.echo(text if text.isascii() else re.sub(risky, lambda found: f"\\u{ord(found[0]):04x}", text))


def printable(text: str, keep: str = "\n") -> str:
    """Names and screens are untrusted, and an escape in them could drive the reader's terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each in keep else " " for each in text)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = [headings, *([printable(str(cell or "-"), keep="") for cell in row] for row in rows)]
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    padded = (
        [cell + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in table
    )
    click.echo("\n".join("  ".join(cells).rstrip() for cells in padded))


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def print_error(message: str) -> None:
    click.echo(f"vigilo: {printable(message)}", err=True)


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{max(seconds, 0):.0f}s"


def print_invitation(code: str, url: str | None, expires_in: int) -> None:
    """A pairing code as a link, with its QR code where a phone could open that link."""
    if url and url.startswith("https://"):
        import segno

        segno.make_qr(url).terminal(compact=True)
    click.echo(
        f"Open {url}\nor type the code {code} in the app." if url else f"Type the code {code} in the app."
    )
    click.echo(f"It works once, for {expires_in // 60} minutes.")
