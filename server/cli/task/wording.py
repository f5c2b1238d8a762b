"""Tasks, runs and events in plain words."""

import json
import textwrap

import click

from vigilo.cli.output import print_json, printable, shortened
from vigilo.cli.task.api import Json
from vigilo.cli.task.times import local_time

EVENT_DETAIL_WIDTH = 100

_HOLDS = {
    "dependency": "Waits on a dependency",
    "needs_input": "Needs input",
    "capability": "Lacks a capability",
    "transient": "Hit a passing fault",
    "paused": "Paused",
    "gave_up": "Given up",
}
_START_UNKNOWN = (
    "Its start was not confirmed, so a worker may or may not have run. Unless its pane turns up, "
    "`vigilo task retry {id}` or `vigilo task cancel {id}` settles it."
)
_NEXT_STEPS = {
    "review": "`vigilo task approve {id}` accepts it, and `vigilo task retry {id} --note TEXT` sends it back.",
    "blocked": "`vigilo task unblock {id}` queues it again.",
    "triage": "`vigilo task unblock {id}` queues it.",
}


def say(text: str) -> None:
    click.echo(printable(text, keep="\n\t"))


def report(task: Json, as_json: bool, deed: str = "") -> None:
    """What was done, and where that leaves the task."""
    if as_json:
        print_json(task)
    elif "outcome" in task:
        say(f"{task['id']}: the run is recorded as {task['outcome']}.")
    else:
        say("\n".join(filter(None, [deed, f"{task['id']} is {status(task)}. {situation(task)}".strip()])))


def status(task: Json) -> str:
    return f"in {task['status']}" if task["status"] in ("triage", "todo", "review") else str(task["status"])


def situation(task: Json) -> str:
    """Why the task is where it is, if its status does not say it all."""
    if hold := task["block_kind"]:
        what = _HOLDS[hold]
        if hold == "dependency":
            what += f" ({', '.join(task['waiting_on']) or 'none is linked'})"
        return f"{what}: {task['block_reason']}" if task["block_reason"] else f"{what}."
    if is_unconfirmed(task):
        return _START_UNKNOWN.format(id=task["id"])
    parts = []
    if task["status"] == "todo":
        parts.append(f"It waits for {', '.join(task['waiting_on'])}.")
        parts += [
            f"{parent['id']} was put away unfinished: `vigilo task unlink {task['id']} {parent['id']}`."
            for parent in task.get("waits_for", ())
            if parent["status"] == "archived" and parent["id"] in task["waiting_on"]
        ]
    if task["status"] in ("todo", "ready") and not task["profile"]:
        parts.append(
            f"It has no profile, so it will not start: `vigilo task edit {task['id']} --profile NAME`."
        )
    elif verdict := task["verdict"]:
        parts.append(verdict["reason"])
        parts += [f"It waits until {local_time(verdict['until'])}."] if verdict["until"] else []
    return " ".join(parts)


def brief_situation(task: Json) -> str:
    if task["status"] in ("todo", "ready") and not task["profile"]:
        return "No profile, so it will not start."
    if is_unconfirmed(task):
        return "Start not confirmed: retry or cancel it."
    if task["verdict"] and task["verdict"]["code"] == "not_yet":
        return f"Starts at {local_time(task['start_at'])}."
    return situation(task)


def is_unconfirmed(task: Json) -> bool:
    return any(run["status"] == "start_unknown" for run in task["runs"])


def description(task: Json) -> str:
    facts = {
        "Status": f"{task['status']}. {shortened(situation(task), 400)}".removesuffix(". "),
        "Next": (task["block_kind"] != "dependency" or task["needs_you"])
        and _NEXT_STEPS.get(task["status"], "").format(id=task["id"]),
        "Profile": task["profile"],
        "Priority": task["priority"],
        "Board": task["board"],
        "Tenant": task["tenant"],
        "Workspace": task["workspace"],
        "Not before": task["start_at"] and local_time(task["start_at"]),
        "Time limit": task["max_runtime"] and f"{task['max_runtime']:.10g} s",
        "Auto-accept": task["auto_accept"] and "yes",
        "Added": local_time(task["created_at"]),
        "Added by": task["created_by"] and f"the worker of {task['created_by']}",
    }
    metadata = task["metadata"] and json.dumps(task["metadata"], ensure_ascii=False)
    sections = {
        "Body": [task["body"]],
        "Reason in full": [task["block_reason"]] if len(situation(task)) > 400 else [],
        "Hand-off": [task["summary"], metadata],
        "Waits for": [_relative(each) for each in task["waits_for"]],
        "Waited for by": [_relative(each) for each in task["children"]],
        "Comments": [_comment(each) for each in task["comments"]],
        "Attachments": [f"{each['name']}: {each['path']}" for each in task["attachments"]],
        "Runs": [_run(each) for each in task["runs"]],
    }
    lines = [f"{task['id']}: {task['title']}"]
    lines += [f"{name + ':':13}{printable(str(value), keep='')}" for name, value in facts.items() if value]
    for heading, entries in sections.items():
        if text := "\n".join(filter(None, entries)).rstrip():
            # Indented, so that what somebody wrote cannot pass for one of our own lines.
            lines += ["", heading, textwrap.indent(text, "  ")]
    return "\n".join(lines)


def event_line(event: Json) -> str:
    detail = event["detail"]
    move = " -> ".join(detail[name] for name in ("from", "to") if name in detail)
    said = [detail.get(name) for name in ("title", "reason", "summary", "text", "note", "parent", "name")]
    words = shortened(" ".join(filter(None, [*said, *detail.get("after", ())])), EVENT_DETAIL_WIDTH)
    parts = (local_time(event["at"]), event["task"], event["kind"], move, f"({event['actor']})", words)
    return printable("  ".join(filter(None, parts)), keep="")


def _relative(task: Json) -> str:
    return f"{task['id']} ({task['status']}): {task['title']}"


def _comment(comment: Json) -> str:
    return f"{local_time(comment['at'])}, {comment['author']}:\n{textwrap.indent(comment['text'], '  ')}"


def _run(run: Json) -> str:
    heading = f"{run['attempt']}. {local_time(run['started_at'])}, {run['profile']}: {run['status']}"
    return "\n   ".join(filter(None, [heading, run["reason"], run["folder"]]))
