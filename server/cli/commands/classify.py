"""vigilo classify: what a captured screen means, and which signature decided."""

from pathlib import Path

import click
import msgspec

from vigilo.cli.output import printable
from vigilo.errors import VigiloError
from vigilo.patterns_file import PatternsFile
from vigilo.reading import read
from vigilo.reading.model import PaneFacts, Reading

LARGEST_FILE = 16 << 20
REPORTED = (
    "agent",
    "state",
    "ask",
    "fingerprint",
    "unsure",
    "decided_by",
    "entry",
    "recipe",
    "task",
    "signals",
)


@click.command("classify")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--pane", metavar="NAME", help="Read a live pane instead: a session, SESSION:WINDOW.PANE or %ID."
)
@click.option("--tmux-socket", metavar="PATH", help="The tmux server that has that pane.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON line for each screen, in order.")
def command(files: tuple[Path, ...], pane: str | None, tmux_socket: str | None, as_json: bool) -> None:
    """Say what a screen means, and which signature decided.

    Each FILE is the output of `tmux capture-pane -p -e`. Pane facts come from FILE.json, where it exists.
    """
    if bool(files) == (pane is not None):
        raise click.UsageError("Give either capture files or --pane NAME.")
    patterns = PatternsFile()
    if patterns.problem:
        raise VigiloError("bad_patterns", patterns.problem)
    for name in files or (pane,):
        if isinstance(name, Path):
            capture, facts = _load(name)
        else:
            from vigilo.cli.commands.capture import capture_named

            capture, facts = capture_named(str(name), tmux_socket)
        reading = read(capture, facts, patterns.patterns)
        if as_json:
            click.echo(msgspec.json.encode({field: getattr(reading, field) for field in REPORTED}))
        else:
            click.echo(printable(_describe(str(name), reading)))


def _load(path: Path) -> tuple[str, PaneFacts]:
    capture, facts_file = _text(path), path.with_suffix(".json")
    try:
        return capture, msgspec.json.decode(
            _text(facts_file) if facts_file.exists() else "{}", type=PaneFacts, strict=False
        )
    except msgspec.DecodeError as error:
        raise VigiloError("bad_facts", f"{facts_file} does not hold pane facts: {error}.") from error


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise VigiloError("unreadable", f"Cannot read {path}: {error.strerror}.") from error
    if len(text) > LARGEST_FILE:
        raise VigiloError("too_large", f"{path} is larger than 16 MiB, so it is not a capture of one screen.")
    return text


def _describe(name: str, reading: Reading) -> str:
    state = f"{reading.state} (unsure)" if reading.unsure else reading.state
    lines = [f"{name}: {state}, {reading.agent or 'no agent'}", f"  decided by  {reading.decided_by}"]
    if ask := reading.ask:
        lines += [f"  | {line}" for line in ask.context.splitlines()]
        lines.append(f"  {ask.prompt}")
        lines += [
            f"  {'>' if each.n == ask.selected else ' '} {each.n}. {each.label}" for each in ask.options
        ]
    if reading.entry and reading.entry.text:
        lines.append(f"  draft       {reading.entry.text}")
    lines += [f"  {signal:11} {value}" for signal, value in reading.signals.items()]
    lines.append(f"  fingerprint {reading.fingerprint}")
    return "\n".join(lines)
