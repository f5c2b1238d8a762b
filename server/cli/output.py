"""Printing for people and for scripts."""

import json
from collections.abc import Sequence

import click

from vigilo.width import width_of

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def printable(text: str) -> str:
    """Names and screens are untrusted, and an escape in them could drive the reader's terminal."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = [headings, *([printable(str(cell or "-")).replace("\n", " ") for cell in row] for row in rows)]
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (cell + " " * (width - width_of(cell)) for cell, width in zip(row, widths, strict=True))
        click.echo("  ".join(cells).rstrip())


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
