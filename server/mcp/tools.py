"""The tools that an agent is offered. An agent is never a person, so none of them approves or unblocks."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from vigilo.board import requests
from vigilo.cli.task.api import BoardApi, File, Json, as_id, own_task
from vigilo.errors import VigiloError

LISTED_PER_STATUS = 50
_NOT_FOR_AGENTS = ("auto_accept", "revision")
_ID = {"type": "string", "description": "A task, such as t12. By default, your own."}

_board = BoardApi({"Vigilo-Agent": "1"})


class _Attachment(requests.Order, frozen=True, kw_only=True):
    path: str


class Tool(NamedTuple):
    description: str
    run: Callable[..., Json]  # takes the task's id, if it is about one, and then the other arguments
    request_types: tuple[type, ...] = ()
    about_a_task: bool = True
    read_only: bool = False

    def schema(self) -> Json:
        """The fields of its requests, side by side: not every agent follows references."""
        properties, required = {"id": _ID} if self.about_a_task else {}, []
        for kind in self.request_types:
            described = msgspec.json.schema_components([kind])[1][kind.__name__]
            properties |= {
                name: field
                for name, field in described["properties"].items()
                if name not in _NOT_FOR_AGENTS and "$ref" not in field
            }
            required += [name for name in described["required"] if name in properties]
        return {
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": False,
        }

    def call(self, arguments: Json) -> Json:
        known = self.schema()["properties"]
        if unknown := arguments.keys() - known:
            message = f"There is no argument {min(unknown)!r}; there are {', '.join(known)}."
            raise VigiloError("bad_request", message)
        rest = {name: value for name, value in arguments.items() if name != "id"}
        answer = self.run(_task(arguments.get("id")), rest) if self.about_a_task else self.run(rest)
        # A task's history repeats the rest of it, at the cost of the agent's context.
        return {name: value for name, value in answer.items() if name != "events"}


def _task(given: object) -> str:
    if word := own_task() if given in (None, "") else str(given):
        return as_id(word) or word
    message = (
        "Give the task's `id`. If you are its worker, then VIGILO_TASK, VIGILO_RUN and VIGILO_SOCKET were not "
        "passed on to this MCP server: use the shell command `vigilo task` instead."
    )
    raise VigiloError("no_task", message)


def _order(verb: str) -> Callable[[str, Json], Json]:
    return lambda task, body: _board.order(task, verb, body)


def _swarm(arguments: Json) -> Json:
    plan = {name: value for name, value in arguments.items() if name in requests.Swarm.__struct_fields__}
    return _board.swarm({name: value for name, value in arguments.items() if name not in plan}, plan)


def _attach(task: str, arguments: Json) -> Json:
    path = Path(str(arguments.get("path", "")))
    try:
        # Reading a pipe could block for ever, or swallow the protocol's own input.
        if not path.is_file():
            raise VigiloError("no_file", f"There is no file at the path {str(path)!r}.")
        with path.open("rb") as file:
            return _board.attach(task, File.read(file))
    except OSError as error:
        raise VigiloError("no_file", f"Cannot read {path}: {error.strerror}.") from None


TOOLS = {
    "context": Tool(
        "Read a task as its worker is told it: body, parents' hand-offs, earlier attempts, comments and files.",
        lambda task, _: _board.context(task),
        read_only=True,
    ),
    "complete": Tool(
        "Hand your work in, as your very last step: your session is closed afterwards. `summary` (needed) and "
        "`metadata` go to the reviewer and to the workers of the tasks that wait for this one.",
        _order("complete"),
        (requests.Completion,),
    ),
    "block": Tool(
        "Stop because you cannot go on; your session is closed afterwards. The task waits for a person or, with "
        "the kind `dependency`, for the tasks that you linked it to. For a quick decision, simply ask instead.",
        _order("block"),
        (requests.Blockage,),
    ),
    "heartbeat": Tool("Tell people how the work is going.", _order("heartbeat"), (requests.Heartbeat,)),
    "comment": Tool("Leave a comment, for people and later workers.", _order("comments"), (requests.Remark,)),
    "attach": Tool("Keep a copy of the file at the absolute `path` with a task.", _attach, (_Attachment,)),
    "add": Tool(
        "Add a task for another worker. It starts once its `parents` are done, and only if it has a `profile` "
        "(see `profiles`). `workspace` is scratch, dir:/absolute/folder or worktree:/absolute/repo. "
        "`start_at` is in epoch seconds, and `max_runtime` in seconds. A higher `priority` starts first.",
        _board.add,
        (requests.NewTask,),
        about_a_task=False,
    ),
    "swarm": Tool(
        "Add several `workers` on the one goal in `title` and `body`, then a verifier, then a synthesiser. "
        "Each of `angles` is one worker's own part. The other arguments are those of `add`.",
        _swarm,
        (requests.NewTask, requests.Swarm),
        about_a_task=False,
    ),
    "edit": Tool(
        "Change the given fields, those of `add`, of a task other than your own.",
        _board.edit,
        (requests.Edit,),
    ),
    "link": Tool(
        "Make the task `id` wait for `parent`, and get its hand-off.", _order("link"), (requests.Link,)
    ),
    "unlink": Tool("Stop the task `id` waiting for `parent`.", _order("unlink"), (requests.Link,)),
    "cancel": Tool(
        "Archive an unfinished task other than your own, ending its worker.",
        _order("cancel"),
        (requests.Decision,),
    ),
    "show": Tool(
        "One task with its status, hand-off, links, comments and runs.",
        lambda task, _: _board.show(task),
        read_only=True,
    ),
    "list": Tool(
        f"List tasks, by default {LISTED_PER_STATUS} of each status. A worker sees its own and those that it added.",
        lambda filters: _board.get("/api/tasks", **{"per_status": LISTED_PER_STATUS, **filters}),
        (requests.Filters,),
        about_a_task=False,
        read_only=True,
    ),
    "profiles": Tool(
        "The profiles that a task can be given.",
        lambda _: {"profiles": _board.get("/api/board/rules")["profiles"]},
        about_a_task=False,
        read_only=True,
    ),
}
