"""What the board can be asked to do, and the limits on it."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from vigilo.board.model import BlockKind, Status

LATEST_START = 2**33

TaskId = Annotated[str, Meta(max_length=20)]
Title = Annotated[str, Meta(min_length=1, max_length=300)]
Body = Annotated[str, Meta(max_length=100_000)]
Text = Annotated[str, Meta(max_length=20_000)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]
Priority = Annotated[int, Meta(ge=-1000, le=1000)]
Moment = Annotated[float, Meta(ge=0, le=LATEST_START)]
Seconds = Annotated[float, Meta(gt=0, le=366 * 86400)]
Workspace = Annotated[str, Meta(max_length=4096)]


class Order(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class NewTask(Order, frozen=True, kw_only=True):
    """`board` and `tenant` default to those of the worker's task, or else of the first parent."""

    title: Title
    body: Body = ""
    profile: Name | None = None
    priority: Priority = 0
    board: Name | None = None
    tenant: Name | None = None
    start_at: Moment | None = None
    workspace: Workspace = "scratch"
    max_runtime: Seconds | None = None
    auto_accept: bool = False
    idempotency_key: Name | None = None
    parents: Annotated[tuple[TaskId, ...], Meta(max_length=100)] = ()
    triage: bool = False


class Swarm(Order, frozen=True, kw_only=True):
    """`task` is the goal and the settings of every task. Each of `angles` is one worker's own part."""

    task: NewTask
    workers: Annotated[int, Meta(ge=1, le=50)] | None = None
    angles: Annotated[tuple[Text, ...], Meta(max_length=50)] = ()
    verifier_profile: Name | None = None
    synthesiser_profile: Name | None = None


class Edit(Order, frozen=True, kw_only=True):
    title: Title | UnsetType = UNSET
    body: Body | UnsetType = UNSET
    profile: Name | UnsetType | None = UNSET
    priority: Priority | UnsetType = UNSET
    board: Name | UnsetType = UNSET
    start_at: Moment | UnsetType | None = UNSET
    workspace: Workspace | UnsetType = UNSET
    max_runtime: Seconds | UnsetType | None = UNSET
    auto_accept: bool | UnsetType = UNSET


class Remark(Order, frozen=True, kw_only=True):
    text: Text


class Link(Order, frozen=True, kw_only=True):
    parent: TaskId


class Heartbeat(Order, frozen=True, kw_only=True):
    note: Text = ""


class Decision(Order, frozen=True, kw_only=True):
    """With `revision`, it is refused if the task has moved since. `note` becomes a comment."""

    revision: int | None = None
    note: Text = ""


class Completion(Decision, frozen=True, kw_only=True):
    summary: Text = ""
    metadata: dict[str, Any] = msgspec.field(default_factory=dict)


class Blockage(Decision, frozen=True, kw_only=True):
    reason: Text
    kind: BlockKind = "needs_input"


class Clearing(Order, frozen=True, kw_only=True):
    dry_run: bool = False


class Filters(Order, frozen=True, kw_only=True):
    """Archived tasks are left out unless `status` or `archived` asks for them."""

    status: Status | None = None
    archived: bool = False
    board: Name | None = None
    tenant: Name | None = None
    profile: Name | None = None
    search: Name | None = None
    per_status: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None


class Following(Order, frozen=True, kw_only=True):
    """`wait` is how many seconds to wait for an event, if there is none after `after`."""

    after: Annotated[int, Meta(ge=0, le=2**53)] = 0
    task: TaskId | None = None
    wait: Annotated[float, Meta(ge=0, le=30)] = 0
