"""From what was typed to what the API takes. click reports a converter's ValueError as a usage error."""

import json
import os.path
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

import click

from vigilo.cli.task.api import Json, as_id, own_task
from vigilo.cli.task.times import parse_duration, parse_moment
from vigilo.errors import VigiloError

# Far over what any route takes. It only keeps an endless input from being read.
LARGEST_TEXT = 2 * 1024 * 1024
# The server's refusal of another word does not name these.
BLOCK_KINDS = ("needs_input", "capability", "transient", "dependency")
STATUSES = ("triage", "todo", "ready", "running", "blocked", "review", "done", "archived")
_NOTHING = ("", "none")

Command = TypeVar("Command", bound=Callable[..., Any])


def task_id(word: str) -> str:
    if not word:
        raise click.UsageError("A task's id cannot be empty.")
    return as_id(word) or word


def chosen(word: str | None) -> str:
    if word is None and not (word := own_task()):
        raise click.UsageError("Name a task, such as t1. Only inside a worker can it be left out.")
    return task_id(word)


id_argument = click.argument(
    "task", metavar="[ID]", required=False, callback=lambda _, __, word: chosen(word)
)


def id_and_text(words: Sequence[str], option: str | None, what: str) -> tuple[str, str]:
    """Of `[ID] TEXT`, where an option may give the text instead."""
    if len(words) > (2 if option is None else 1):
        raise click.UsageError(f"Give the {what} once, in quotes.")
    has_id = len(words) == 2 or (words and (option is not None or as_id(words[0])))
    task = chosen(words[0] if has_id else None)
    texts = words[1:] if has_id else words
    if option is None and not texts:
        raise click.UsageError(f"The {what} is missing.")
    return task, text_or_stdin(texts[0]) if option is None else option


def id_and_optional_text(words: Sequence[str], option: str | None, what: str) -> tuple[str, str]:
    # A single word is a mistyped id sooner than a text.
    has_no_text = option is None and len(" ".join(words).split()) < 2
    return id_and_text(words, "" if has_no_text else option, what)


def text_or_stdin(text: str) -> str:
    return read_text(sys.stdin.buffer) if text == "-" else text


def read_text(file: IO[bytes]) -> str:
    content = file.read(LARGEST_TEXT + 1)
    if len(content) > LARGEST_TEXT:
        raise VigiloError("too_long", f"{file.name} is too long for a text. Attach it instead.")
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise VigiloError("not_text", f"{file.name} is not UTF-8 text.") from None


def json_object(text: str) -> Json:
    try:
        value = json.loads(text_or_stdin(text))
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"It is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise ValueError('It has to be a JSON object, such as {"tests": 12}.')
    return value


def block_kind(text: str) -> str:
    if (kind := re.sub("[- ]", "_", text.strip().lower())) not in BLOCK_KINDS:
        raise ValueError(f"{text!r} is not one of {', '.join(BLOCK_KINDS)}.")
    return kind


def workspace(text: str) -> str:
    if text == "worktree":
        return f"worktree:{Path.cwd()}"
    # A shell leaves a tilde after a colon as it is.
    kind, colon, path = text.partition(":")
    return f"{kind}{colon}{os.path.expanduser(path)}"  # noqa: PTH111


def _moment(text: str) -> float | str:
    return "" if text in _NOTHING else parse_moment(text, time.time())


def _duration(text: str) -> float | str:
    return "" if text in _NOTHING else parse_duration(text)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


setting_options = together(
    click.option("--body", type=text_or_stdin, metavar="TEXT", help="What to do. `-` reads stdin."),
    click.option("--body-file", type=click.File("rb"), help="The same, from a file."),
    click.option("--profile", help="What works on it. Without one, the task does not start."),
    click.option(
        "--workspace",
        type=workspace,
        help="scratch (the default), dir:/folder, worktree:/repo, or worktree for the current repo.",
    ),
    click.option("--priority", type=int, help="Higher starts first. 0 by default."),
    click.option(
        "--at",
        "start_at",
        type=_moment,
        metavar="TIME",
        help="Not before this: 2031-05-04T09:30, 09:30, epoch seconds, or a delay such as 30m.",
    ),
    click.option(
        "--max-runtime", type=_duration, metavar="DURATION", help="For each attempt: seconds, or such as 2h."
    ),
    click.option("--auto-accept/--no-auto-accept", default=None, help="Take its result without a review."),
    click.option("--board", help="The name of its board."),
)


def settings(options: Json) -> Json:
    """The fields that were given. An empty profile, time or limit stands for none."""
    fields = {name: value for name, value in options.items() if value is not None}
    if file := fields.pop("body_file", None):
        if "body" in fields:
            raise click.UsageError("Give --body or --body-file, not both.")
        fields["body"] = read_text(file)
    return fields | {name: None for name in ("profile", "start_at", "max_runtime") if fields.get(name) == ""}
