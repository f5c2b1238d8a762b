"""`vigilo usage` at a terminal."""

import os
import sys
import time
from typing import Any

import click

from vigilo.cli.client import call
from vigilo.cli.output import duration, print_json, print_table, printable
from vigilo.errors import VigiloError

POLL_SECONDS = 0.1
BAR_STEPS = 1000
NOTHING_YET = """No usage has been observed. To add a source:
  vigilo usage allow ~/.claude/projects   tokens, from Claude Code's logs
  vigilo usage allow ~/.codex/sessions    tokens and quota windows, from Codex's logs
  vigilo usage statusline --help          cost and quota windows, from Claude Code's status line"""
_PROVENANCE = ("SOURCE", "OBSERVED")
_FORMATS = {"cost": "${:,.2f}", "context": "{:.0%} used", "limit": "reached"}

Json = dict[str, Any]


def show(as_json: bool) -> None:
    report = call("GET", "/api/usage")
    if as_json:
        print_json(report)
    else:
        _print_report(report)


def allow(path: str) -> None:
    report = _wait_for_import(call("POST", "/api/usage/folders", {"path": path}))
    _print_report(report)


def forget(path: str) -> None:
    # A folder that has since become a link is still listed under its own path.
    allowed = {folder["path"] for folder in call("GET", "/api/usage")["folders"]}
    path = plain if (plain := os.path.abspath(path)) in allowed else os.path.realpath(path)  # noqa: PTH100
    _wait_for_import(call("DELETE", "/api/usage/folders", {"path": path}))
    click.echo(f"Forgot {printable(path)}.")


def _wait_for_import(report: Json) -> Json:
    try:
        with click.progressbar(length=BAR_STEPS, label="Reading logs", file=sys.stderr) as bar:
            while progress := report["importing"]:
                bar.update(max(BAR_STEPS * progress["done"] // max(progress["total"], 1) - bar.pos, 0))
                time.sleep(POLL_SECONDS)
                report = call("GET", "/api/usage")
            bar.update(BAR_STEPS - bar.pos)
    except KeyboardInterrupt:
        raise VigiloError("interrupted", "The server goes on reading; see `vigilo usage`.") from None
    return report


def _print_report(report: Json) -> None:
    tables = {
        ("PROVIDER", "WINDOW", "USED", "RESETS"): [_window_row(each) for each in report["windows"]],
        ("SESSION", "AGENT", "FIGURE", "VALUE"): [
            _reading_row(session, each) for session in report["sessions"] for each in session["readings"]
        ],
        ("PROVIDER", "PERIOD", "TOKENS", "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT"): [
            _total_row(each) for each in report["totals"]
        ],
    }
    for headings, rows in tables.items():
        if rows:
            print_table((*headings, *_PROVENANCE), rows)
            click.echo()
    for folder in report["folders"]:
        click.echo(printable(f"Logs: {folder['path']}  {folder['problem'] or ''}".rstrip()))
    if progress := report["importing"]:
        click.echo(f"Still reading logs: {progress['done'] / max(progress['total'], 1):.0%}.")
    if not any(report.values()):
        click.echo(NOTHING_YET)


def _window_row(window: Json) -> tuple[str, ...]:
    resets = "unknown"
    if window["resets_at"]:
        left = window["resets_at"] - time.time()
        moment = time.strftime("%a %H:%M", time.localtime(window["resets_at"]))
        resets = f"{moment}, in {duration(left)}" if left > 0 else f"{duration(-left)} ago"
    used = _figure("{:.0%}", window["utilisation"])
    return window["provider"], window["window"].replace("_", " "), used, resets, *_provenance(window)


def _reading_row(session: Json, reading: Json) -> tuple[str, ...]:
    metric = reading["metric"]
    value = _figure(_FORMATS.get(metric, "{:,.0f}"), reading["value"])
    return (
        session["name"] or "(no card)",
        session["agent"],
        metric.replace("_", " "),
        value,
        *_provenance(reading),
    )


def _total_row(total: Json) -> tuple[str, ...]:
    parts = [(total["parts"] or {}).get(name) for name in ("input", "cache_read", "cache_write", "output")]
    figures = (_figure("{:,}", each) for each in (total["tokens"], *parts))
    period = total["period"].replace("week", "7 days")
    return total["provider"], period, *figures, *_provenance(total)


def _figure(form: str, value: float | None) -> str:
    return "unknown" if value is None else form.format(value)


def _provenance(reading: Json) -> tuple[str, str]:
    age = f"{duration(time.time() - reading['observed_at'])} ago"
    return f"{reading['source']}, {reading['basis']}", f"{age}, stale" if reading["stale"] else age
