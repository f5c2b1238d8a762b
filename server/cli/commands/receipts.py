import time
from typing import TYPE_CHECKING

import click

from vigilo import paths
from vigilo.cli.output import json_option, print_json, print_table

if TYPE_CHECKING:
    from vigilo.receipts import Receipt


@click.command("receipts")
@click.option(
    "--limit", "-n", type=click.IntRange(0), default=50, help="How many: 50 unless given; 0 for all."
)
@json_option
def command(limit: int, as_json: bool) -> None:
    """Show what was done through vigilō, newest first. The server need not be running."""
    import msgspec

    from vigilo.receipts import Receipts

    receipts = Receipts(paths.state_folder()).latest(limit or None)
    if as_json:
        print_json({"receipts": msgspec.to_builtins(receipts)})
    elif receipts:
        print_table(("WHEN", "DEVICE", "SESSION", "ACTION", "OUTCOME"), [_row(each) for each in receipts])
    else:
        click.echo("Nothing has been done through vigilō yet.")


def _row(receipt: "Receipt") -> tuple[str, ...]:
    kind, with_text, _ = receipt.action.partition("_text")
    detail = receipt.key or ", ".join(map(str, receipt.options))
    return (
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(receipt.at)),
        receipt.device_name,
        f"{receipt.session} @{receipt.server}" if receipt.server else receipt.session,
        " ".join(filter(None, [kind, detail, with_text and "with text"])),
        "refused as stale" if receipt.outcome == "stale" else receipt.outcome,
    )
