"""What a worker is told: its task, and how to end it."""

import shlex

import msgspec

from vigilo.board.model import Event, Task
from vigilo.board.tables import Tables
from vigilo.board.views import attachments, comments, hand_off
from vigilo.paths import worker_launcher
from vigilo.tmux.lifecycle import LONGEST_ARGUMENT

# A profile may put words of its own into the same argument.
LONGEST_PROMPT = LONGEST_ARGUMENT - 8192

_HOW_TO_END = """\
## When you are finished

Exiting or going quiet does not finish the task. As your very last step, call the vigilo tool `complete` or `block`, \
or run one of these. This session is closed afterwards.

    vigilo task complete --summary "what you did, for a reviewer and the next worker" [--metadata JSON]
    vigilo task block "why you cannot go on" --kind needs_input|capability|transient|dependency

If your shell does not find `vigilo`, it is {launcher}.

For a quick decision, simply ask here: the person is alerted and can answer. To hand a part to another worker, \
run `vigilo task add TITLE --profile {profile}`. To wait for it, run `vigilo task link {id} ITS_ID` and block \
on a dependency."""


def context(tables: Tables, task: Task) -> str:
    parts = [f"# Task {task.id}: {task.title}", tables.body(task)]
    sections = {
        "Hand-offs from the tasks before it": [_parent(tables, parent) for parent in tables.parents(task)],
        "Earlier attempts": _attempts(tables, task),
        "Comments": [f"From {each.author}:\n{each.text}" for each in comments(tables, task)],
        "Attachments": _files(tables, task),
    }
    for heading, entries in sections.items():
        parts += [f"## {heading}", *entries] if entries else []
    # Some agents run their commands in a login shell, which resets PATH.
    launcher, profile = shlex.quote(str(worker_launcher())), shlex.quote(task.profile or "NAME")
    parts.append(_HOW_TO_END.format(id=task.id, launcher=launcher, profile=profile))
    return "\n\n".join(filter(None, parts))


def first_prompt(tables: Tables, task: Task) -> str:
    opening = "You are the worker for a task on a vigilo board."
    whole = f"{opening}\n\n{context(tables, task)}"
    if len(whole.encode()) <= LONGEST_PROMPT:
        return whole
    pointer = "Read all of it first, with the vigilo tool `context` or by running `vigilo task context`."
    return f"{opening}\n\n# Task {task.id}: {task.title}\n\n{pointer}"


def _parent(tables: Tables, parent: Task) -> str:
    heading = f"### {parent.id}: {parent.title}"
    if parent.done_at is None:
        return f"{heading}\nNot done yet."
    folders = [run.folder for run in tables.runs("task = ? AND folder NOT NULL", parent.id)]
    lines = [
        heading,
        *_handed(hand_off(tables, parent)),
        *(f"Its workspace: {each}" for each in folders[-1:]),
    ]
    return "\n".join([*lines, *_files(tables, parent)])


def _attempts(tables: Tables, task: Task) -> list[str]:
    completions = {event.run: event for event in tables.events_of(task, "complete")}
    return [
        "\n".join(
            [
                f"Attempt {run.attempt}: {run.status.replace('_', ' ')}. {run.reason or ''}".strip(),
                *_handed(completions.get(run.id)),
            ]
        )
        for run in tables.runs("task = ? AND outcome NOT NULL", task.id)
    ]


def _handed(completion: Event | None) -> list[str]:
    if completion is None:
        return []
    summary, metadata = completion.detail["summary"], completion.detail["metadata"]
    return list(filter(None, [summary, metadata and f"Metadata: {msgspec.json.encode(metadata).decode()}"]))


def _files(tables: Tables, task: Task) -> list[str]:
    return [f"- {each.name}: {each.path}" for each in attachments(tables, task)]
