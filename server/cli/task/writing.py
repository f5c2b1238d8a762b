"""Adding tasks, and changing what they say and wait for."""

from typing import IO, Any

import click

from vigilo.cli.output import json_option, print_json
from vigilo.cli.task import arguments
from vigilo.cli.task.api import File, Json, as_id, board
from vigilo.cli.task.arguments import chosen, id_and_text, id_argument, setting_options, settings, task_id
from vigilo.cli.task.reading import print_tasks
from vigilo.cli.task.wording import report
from vigilo.errors import VigiloError

# A start time in 2106, which keeps a task from starting until its files are there.
HELD_FOR_FILES = 2**32

_parent_option = click.option(
    "--parent", "parents", multiple=True, type=task_id, metavar="ID", help="A task to wait for. Repeatable."
)
_new_task_options = arguments.together(
    setting_options,
    _parent_option,
    click.option("--tenant", help="Hand-offs never cross from one tenant to another."),
    click.option("--idempotency-key", metavar="KEY", help="If a task has this key, nothing is added."),
    click.option("--triage", is_flag=True, help="Hold it until it is unblocked."),
    json_option,
)


@click.command()
@click.argument("title")
@_new_task_options
@click.option("--attach", "files", multiple=True, type=click.File("rb"), help="A file for it. Repeatable.")
def add(files: tuple[IO[bytes], ...], as_json: bool, **options: Any) -> None:
    """Add a task, which starts once it has a profile and its parents are done."""
    fields = settings(options)
    task = _add_with_files(fields, [File.read(file) for file in files]) if files else board.add(fields)
    deed = (
        "That idempotency key is in use, so nothing was added. It belongs to" if task["existing"] else "Added"
    )
    report(task, as_json, f"{deed} {task['id']}: {task['title']}")


def _add_with_files(fields: Json, files: list[File]) -> Json:
    task = board.add(fields | {"start_at": HELD_FOR_FILES})
    if task["start_at"] != HELD_FOR_FILES:
        return task
    try:
        # With an idempotency key, this may be finishing what an interrupted command began.
        for file in files[len(task["attachments"]) :]:
            board.attach(task["id"], file)
        return board.edit(task["id"], {"start_at": fields.get("start_at")})
    except VigiloError as error:
        held = f"{task['id']} was added, but is held until `vigilo task edit {task['id']} --at none`."
        raise VigiloError(error.code, f"{error.message} {held}") from None


@click.command()
@click.argument("title", metavar="GOAL")
@click.option("--workers", "-n", type=int, help="How many. By default one for each angle, or 3.")
@click.option("--angle", "angles", multiple=True, help="One worker's own part. Repeatable.")
@click.option("--verifier-profile", help="By default, --profile.")
@click.option("--synthesiser-profile", "--synthesizer-profile", help="By default, --profile.")
@_new_task_options
def swarm(as_json: bool, **options: Any) -> None:
    """Add several workers on one GOAL, then a verifier, then a synthesiser."""
    plan = {
        name: options.pop(name) for name in ("workers", "angles", "verifier_profile", "synthesiser_profile")
    }
    answer = board.swarm(settings(options), plan)
    if as_json:
        print_json(answer)
        return
    if answer["existing"]:
        click.echo("That idempotency key is in use, so nothing was added. It belongs to:")
    print_tasks(answer["tasks"])


@click.command()
@id_argument
@click.option("--title")
@setting_options
@json_option
def edit(task: str, as_json: bool, **options: Any) -> None:
    """Change a task. Only --max-runtime affects a worker that is running.

    An empty --profile, --at or --max-runtime removes it.
    """
    if not (changes := settings(options)):
        raise click.UsageError("Say what to change, such as --title or --profile.")
    report(board.edit(task, changes), as_json, f"Changed {task}.")


@click.command()
@click.argument("words", metavar="[ID] TEXT", nargs=-1)
@json_option
def comment(words: tuple[str, ...], as_json: bool) -> None:
    """Add a comment, which later workers are told. `-` as TEXT reads stdin."""
    task, text = id_and_text(words, None, "text")
    report(board.order(task, "comments", {"text": text}), as_json, f"Commented on {task}.")


@click.command()
@click.argument("words", metavar="[ID] FILE...", nargs=-1, required=True)
@json_option
@click.pass_context
def attach(context: click.Context, words: tuple[str, ...], as_json: bool) -> None:
    """Keep a copy of each FILE, of up to 25 MB, with a task. Its workers are told the paths."""
    task, paths = (task_id(words[0]), words[1:]) if words[1:] and as_id(words[0]) else (chosen(None), words)
    files = [File.read(click.File("rb").convert(path, None, context)) for path in paths]
    answers = [board.attach(task, file) for file in files]
    report(answers[-1], as_json, f"Attached {', '.join(file.name for file in files)} to {task}.")


def _link_command(verb: str, description: str, relation: str) -> click.Command:
    @click.command(verb, help=f"{description}\n\nWith --parent, CHILD defaults to the worker's own task.")
    @click.argument("tasks", metavar="CHILD PARENT...", nargs=-1, type=task_id)
    @_parent_option
    @json_option
    def command(tasks: tuple[str, ...], parents: tuple[str, ...], as_json: bool) -> None:
        if not (parents := (*tasks[1:], *parents)):
            raise click.UsageError(
                "Name the task that waits and then the one that it waits for, or use --parent."
            )
        child = chosen(next(iter(tasks), None))
        answers = [board.order(child, verb, {"parent": parent}) for parent in parents]
        report(answers[-1], as_json, f"{child} {relation} {', '.join(parents)}.")

    return command


COMMANDS = (
    add,
    swarm,
    edit,
    comment,
    attach,
    _link_command("link", "Make CHILD wait for PARENT, and get its hand-off.", "waits for"),
    _link_command("unlink", "Stop CHILD waiting for PARENT.", "no longer waits for"),
)
