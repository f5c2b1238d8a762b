"""The commands that move a task."""

import click

from vigilo.cli.output import json_option, print_error
from vigilo.cli.task.api import Json, board
from vigilo.cli.task.arguments import (
    block_kind,
    chosen,
    id_and_optional_text,
    id_and_text,
    json_object,
    text_or_stdin,
)
from vigilo.cli.task.wording import report
from vigilo.errors import VigiloError

_DECISIONS = {
    "approve": "Accept work that is in review.",
    "retry": "Queue another attempt, ending the worker if there is one. With --note, it sends work back.",
    "pause": "Hold a task until it is unblocked, ending its worker if it has one.",
    "unblock": "Queue a task that is blocked, paused or in triage.",
    "triage": "Set a task aside to be thought about, ending its worker if it has one.",
    "cancel": "Archive an unfinished task, ending its worker if it has one.",
    "archive": "Put away a task that is not running.",
}


@click.command()
@click.argument("words", metavar="[ID]", nargs=-1)
@click.option("--summary", type=text_or_stdin, metavar="TEXT", help="What was done. `-` reads stdin.")
@click.option("--metadata", type=json_object, metavar="JSON", help="An object for the next worker.")
@json_option
def complete(words: tuple[str, ...], summary: str | None, metadata: Json | None, as_json: bool) -> None:
    """Hand a task's work in for review. For a worker this is the last step."""
    task, summary = id_and_optional_text(words, summary, "summary")
    report(board.order(task, "complete", {"summary": summary, "metadata": metadata or {}}), as_json)


@click.command()
@click.argument("words", metavar="[ID] REASON", nargs=-1)
@click.option("--reason", type=text_or_stdin, metavar="TEXT", help="In place of REASON. `-` reads stdin.")
@click.option(
    "--kind", type=block_kind, help="needs_input (the default), capability, transient or dependency."
)
@json_option
def block(words: tuple[str, ...], reason: str | None, kind: str | None, as_json: bool) -> None:
    """Stop a task until a person acts or, for a dependency, until its parents are done."""
    task, reason = id_and_text(words, reason, "reason")
    report(board.order(task, "block", {"reason": reason, **({"kind": kind} if kind else {})}), as_json)


@click.command()
@click.argument("words", metavar="[ID]", nargs=-1)
@click.option("--note", type=text_or_stdin, metavar="TEXT", help="How it is going.")
@json_option
def heartbeat(words: tuple[str, ...], note: str | None, as_json: bool) -> None:
    """Record a sign of life from a task's worker, for people to read."""
    task, note = id_and_optional_text(words, note, "note")
    report(board.order(task, "heartbeat", {"note": note}), as_json)


def _decision(verb: str, description: str) -> click.Command:
    @click.command(verb, help=description)
    @click.argument("words", metavar="ID...", nargs=-1)
    @click.option("--note", default="", type=text_or_stdin, metavar="TEXT", help="A comment to go with it.")
    @click.option("--revision", type=int, help="From --json: do nothing if the task has moved since.")
    @json_option
    def command(words: tuple[str, ...], note: str, revision: int | None, as_json: bool) -> None:
        refused = False
        for task in dict.fromkeys(map(chosen, words or (None,))):
            try:
                report(board.order(task, verb, {"note": note, "revision": revision}), as_json)
            except VigiloError as error:
                if error.code == "not_running":
                    raise
                print_error(error.message)
                refused = True
        if refused:
            raise click.exceptions.Exit(1)

    return command


COMMANDS = (complete, block, heartbeat, *(_decision(verb, text) for verb, text in _DECISIONS.items()))
