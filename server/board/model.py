"""What the board holds, as the API shows it. Times are epoch seconds."""

from typing import Any, Literal

from msgspec import Struct

Status = Literal["triage", "todo", "ready", "running", "blocked", "review", "done", "archived"]
BlockKind = Literal["dependency", "needs_input", "capability", "transient"]
Hold = Literal[BlockKind, "paused", "gave_up"]
# What is known of a run's process. Until it is released, the run holds the claim on its task.
Phase = Literal["preparing", "starting", "start_unknown", "running", "released"]
Outcome = Literal["completed", "blocked", "stopped", "crashed", "timed_out", "start_failed", "interrupted"]


class Verdict(Struct, frozen=True):
    allowed: bool
    code: Literal[
        "allowed", "no_profile", "not_yet", "claimed", "quota", "hourly_cap", "running_cap", "profile_cap"
    ]
    reason: str
    until: float | None = None  # when time alone changes it


class Run(Struct, gc=False):
    id: int
    task: str
    attempt: int
    profile: str
    status: Phase | Outcome  # its outcome once it has one
    phase: Phase
    started_at: float
    ended_at: float | None
    heartbeat_at: float | None
    reason: str | None
    folder: str | None
    card: str | None


class Task(Struct, gc=False):
    id: str
    title: str
    status: Status
    revision: int  # counts its moves
    profile: str | None
    priority: int
    board: str
    tenant: str | None
    start_at: float | None
    workspace: str
    max_runtime: float | None
    auto_accept: bool
    created_by: str | None  # the task whose worker added it
    created_at: float
    moved_at: float
    done_at: float | None
    failures: int
    block_kind: Hold | None
    block_reason: str | None
    needs_you: bool  # it stays where it is until a person acts, and the person did not put it on hold
    parents: tuple[str, ...] = ()
    waiting_on: tuple[str, ...] = ()  # those of them that are not done
    runs: tuple[Run, ...] = ()
    verdict: Verdict | None = None  # while it is ready

    @property
    def unique_name(self) -> str:
        """For what lies outside the database. Another board, or a restored one, gives out the same ids."""
        return f"{self.id}-{round(self.created_at * 1e6) % 16**6:06x}"

    def __post_init__(self) -> None:
        self.auto_accept, self.needs_you = bool(self.auto_accept), bool(self.needs_you)  # SQLite has 0 and 1


class Event(Struct):
    id: int
    task: str
    at: float
    kind: str
    actor: str
    run: int | None
    detail: dict[str, Any]


class Relative(Struct):
    id: str
    title: str
    status: Status


class Comment(Struct):
    id: int
    at: float
    author: str
    text: str


class Attachment(Struct):
    id: int
    name: str
    path: str
    size: int


class TaskDetail(Task, kw_only=True):
    body: str
    idempotency_key: str | None
    summary: str | None  # the latest hand-off
    metadata: dict[str, Any] | None
    waits_for: list[Relative]
    children: list[Relative]
    comments: list[Comment]
    attachments: list[Attachment]
    events: list[Event]
    existing: bool = False  # an earlier request with the same idempotency key added it


class TaskList(Struct):
    tasks: list[Task]
    counts: dict[Status, int]  # of all that match, whatever `per_status` left out


class AddedSwarm(Struct):
    tasks: list[Task]
    existing: bool


class Stats(Struct):
    tasks: dict[Status, int]
    runs: dict[str, int]  # by status
    workers: int
    starts_last_hour: int
    oldest_ready_seconds: float | None
    boards: list[str]
    tenants: list[str]
    last_event: int


class Glance(Struct, frozen=True):
    """What every sheet is told. `stamp` changes whenever anything on the board does."""

    stamp: str = ""
    needs_you: int = 0
    workers: dict[str, str] = {}  # the task of each card


class Cleared(Struct):
    task: str
    folder: str
    kept: str | None  # why it was not removed
