"""Looking at the board, and clearing up after it."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from vigilo.cli.client import worker_token
from vigilo.cli.output import duration, json_option, print_json, print_table, shortened
from vigilo.cli.task import wording
from vigilo.cli.task.api import AWAY, RETRY_SECONDS, Json, board
from vigilo.cli.task.arguments import STATUSES, id_argument, task_id
from vigilo.cli.task.times import local_time
from vigilo.errors import VigiloError

CELL_WIDTH = 60
POLL_SECONDS = 25
ROWS_PER_STATUS = 100


@click.command("list")
@click.option("--status", type=click.Choice(STATUSES))
@click.option("--archived", "--all", is_flag=True, help="Include the archived tasks.")
@click.option("--board")
@click.option("--tenant")
@click.option("--profile")
@click.option("--search", help="Part of an id or a title.")
@click.option("--limit", "per_status", type=int, help="Of each status.  [default: 100; with --json, all]")
@json_option
def list_tasks(as_json: bool, **filters: Any) -> None:
    """List the tasks by status, each in the order of its turn."""
    if not as_json and filters["per_status"] is None:
        filters["per_status"] = ROWS_PER_STATUS
    answer = board.get("/api/tasks", **filters)
    if as_json:
        print_json(answer)
    elif answer["tasks"]:
        print_tasks(answer["tasks"])
        for status, shown in Counter(task["status"] for task in answer["tasks"]).items():
            if more := answer["counts"][status] - shown:
                click.echo(f"{more:,} more in {status}: raise --limit to see them.", err=True)
    else:
        click.echo("No tasks.", err=True)


def print_tasks(tasks: list[Json]) -> None:
    now = time.time()
    rows = [
        (
            task["id"],
            task["status"],
            duration(now - task["moved_at"]),
            task["profile"],
            shortened(task["title"], CELL_WIDTH),
            shortened(wording.brief_situation(task), CELL_WIDTH),
        )
        for task in tasks
    ]
    print_table(("ID", "STATUS", "FOR", "PROFILE", "TITLE", "DETAIL"), rows)


@click.command()
@id_argument
@json_option
def show(task: str, as_json: bool) -> None:
    """Show a task with its hand-off, links, comments and runs."""
    answer = board.show(task)
    if as_json:
        print_json(answer)
    else:
        wording.say(wording.description(answer))


@click.command()
@id_argument
@json_option
def context(task: str, as_json: bool) -> None:
    """Print what a task's worker is told."""
    answer = board.context(task)
    if as_json:
        print_json(answer)
    else:
        wording.say(answer["text"])


@click.command()
@id_argument
@json_option
def runs(task: str, as_json: bool) -> None:
    """List a task's attempts."""
    answer = board.show(task)
    if as_json:
        print_json({"runs": answer["runs"]})
        return
    if answer["runs"]:
        headings = ("ATTEMPT", "STATUS", "PROFILE", "STARTED", "FOR", "CARD", "REASON")
        print_table(headings, [_run_row(run) for run in answer["runs"]])
    wording.report(answer, False, "" if answer["runs"] else "No runs yet.")


def _run_row(run: Json) -> tuple[object, ...]:
    lasted = duration((run["ended_at"] or time.time()) - run["started_at"])
    card = run["phase"] != "released" and run["card"]
    reason = shortened(run["reason"] or "", 2 * CELL_WIDTH)
    return run["attempt"], run["status"], run["profile"], local_time(run["started_at"]), lasted, card, reason


@click.command()
@click.argument("task", metavar="[ID]", required=False, type=task_id)
@click.option("--after", type=int, help="Start after the event with this id. 0 gives the whole history.")
@json_option
def watch(task: str | None, after: int | None, as_json: bool) -> None:
    """Print the events of the board, or of one task, as they happen."""
    if after is None:
        after = _latest_event(task)
    click.echo("Watching. Ctrl-C stops.", err=True)
    try:
        for event in _events(task, after):
            if as_json:
                print_json(event)
            else:
                click.echo(wording.event_line(event))
    except KeyboardInterrupt:
        pass


def _latest_event(task: str | None) -> int:
    if not worker_token():
        return int(board.get("/api/board/stats")["last_event"])
    latest = 0  # a worker is not given the board's figures
    while events := board.get("/api/board/events", task=task, after=latest)["events"]:
        latest = events[-1]["id"]
    return latest


def _events(task: str | None, after: int) -> Iterator[Json]:
    away = False
    while True:
        try:
            events = board.get("/api/board/events", task=task, after=after, wait=POLL_SECONDS)["events"]
        except VigiloError as error:
            if error.code not in AWAY:
                raise
            if not away:
                click.echo("The server is away; waiting for it.", err=True)
            away = True
            time.sleep(RETRY_SECONDS)
        else:
            away = False
            yield from events
            after = events[-1]["id"] if events else after


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Count the tasks and runs."""
    answer = board.get("/api/board/stats")
    if as_json:
        print_json(answer)
        return
    oldest = answer["oldest_ready_seconds"]
    facts = {
        "Tasks": _counted(answer["tasks"]),
        "Runs": _counted(answer["runs"]),
        "Workers now": answer["workers"],
        "Starts in the last hour": answer["starts_last_hour"],
        "Longest ready": "" if oldest is None else duration(oldest),
        "Boards": ", ".join(answer["boards"]),
        "Tenants": ", ".join(answer["tenants"]),
    }
    wording.say("\n".join(f"{name}: {value}" for name, value in facts.items() if value != ""))


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would be removed.")
@json_option
def gc(dry_run: bool, as_json: bool) -> None:
    """Remove the workspaces of finished tasks, except those that hold uncommitted work."""
    answer = board.send("POST", "/api/board/gc", {"dry_run": dry_run})
    if as_json:
        print_json(answer)
        return
    removed = "Would remove" if dry_run else "Removed"
    lines = [
        f"Kept {each['folder']}: {each['kept']}" if each["kept"] else f"{removed} {each['folder']}"
        for each in answer["workspaces"]
    ]
    wording.say("\n".join(lines) or "No finished task has a workspace.")


COMMANDS = (list_tasks, show, context, runs, watch, stats, gc)
