"""The board's HTTP API, as `vigilo task` and `vigilo mcp` call it. A worker's orders outlast a restart."""

import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import urlencode

from vigilo.cli.client import call, read_upload, segment, worker_token
from vigilo.errors import VigiloError

RESTART_SECONDS = 60
RETRY_SECONDS = 0.25
AWAY = ("not_running", "no_answer")
OUTCOMES = {"complete": "completed", "block": "blocked"}

Json = dict[str, Any]

# How a task shows that an order was carried out, for those that must not be given twice.
_TRACES: dict[str, Callable[[Json, Json], bool]] = {
    "comments": lambda task, body: body["text"] in [each["text"] for each in task["comments"][-1:]],
    "unlink": lambda task, body: body["parent"] not in task["parents"],
    "cancel": lambda task, body: task["status"] == "archived",
    "complete": lambda task, body: task["status"] == "review",
    "block": lambda task, body: task["block_reason"] == body["reason"],
}


class File(NamedTuple):
    name: str
    content: bytes

    @classmethod
    def read(cls, file: IO[bytes]) -> "File":
        try:
            return cls(Path(file.name).name, read_upload(file))
        except VigiloError as error:
            raise VigiloError(error.code, f"{file.name}: {error.message}") from None


def own_task() -> str | None:
    return os.environ.get("VIGILO_TASK") or None


def as_id(word: str) -> str | None:
    """`t12`, if that is what the word stands for."""
    found = re.fullmatch(r"[tT]?([0-9]+)", word)
    return f"t{found[1]}" if found else None


class BoardApi:
    def __init__(self, headers: Mapping[str, str] | None = None) -> None:
        self._headers = headers

    def get(self, path: str, **query: object) -> Json:
        given = {name: value for name, value in query.items() if value is not None}
        return self.send("GET", f"{path}?{urlencode(given, errors='replace')}")

    def show(self, task_id: str) -> Json:
        return self.get(_path(task_id))

    def context(self, task_id: str) -> Json:
        return self.get(f"{_path(task_id)}/context")

    def add(self, fields: Json) -> Json:
        return _as_asked(self.send("POST", "/api/tasks", _keyed(fields)), fields)

    def swarm(self, fields: Json, plan: Json) -> Json:
        return _as_asked(self.send("POST", "/api/swarms", {"task": _keyed(fields), **plan}), fields)

    def edit(self, task_id: str, changes: Json) -> Json:
        return self.send("PATCH", _path(task_id), changes)

    def attach(self, task_id: str, file: File) -> Json:
        def landed() -> Json | None:
            task = self.show(task_id)
            latest = [(each["name"], each["size"]) for each in task["attachments"][-1:]]
            return task if (file.name, len(file.content)) in latest else None

        path = f"{_path(task_id)}/attachments?name={segment(file.name)}"
        try:
            return self.send("POST", path, raw=file.content, landed=landed)
        except VigiloError as error:
            raise VigiloError(error.code, f"{file.name}: {error.message}") from None

    def order(self, task_id: str, verb: str, body: Json) -> Json:
        """The task afterwards, or just its `id` and the run's `outcome` if a worker's last answer was lost."""

        def landed() -> Json | None:
            try:
                task = self.show(task_id)
            except VigiloError as error:
                ended_so = error.code == "run_over" and error.details["outcome"] == OUTCOMES.get(verb)
                if ended_so and task_id == own_task():
                    return {"id": task_id, "outcome": OUTCOMES[verb]}
                raise
            return task if verb in _TRACES and _TRACES[verb](task, body) else None

        return self.send("POST", f"{_path(task_id)}/{verb}", body, landed=landed)

    def send(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        *,
        raw: bytes | None = None,
        landed: Callable[[], Json | None] = lambda: None,
    ) -> Json:
        """After an answer that was lost, the request is repeated unless `landed` finds that it was carried out."""
        deadline = time.monotonic() + RESTART_SECONDS
        while True:
            try:
                return dict(call(method, path, body, raw=raw, headers=self._headers))
            except VigiloError as error:
                if error.code not in AWAY or not worker_token():
                    raise
                if error.code == "no_answer" and (result := landed()):
                    return result
                if time.monotonic() > deadline:
                    message = f"The server has been away for {RESTART_SECONDS} seconds. Try again later."
                    raise VigiloError(error.code, message) from None
            time.sleep(RETRY_SECONDS)


def _path(task_id: str) -> str:
    return f"/api/tasks/{segment(task_id)}"


def _keyed(fields: Json) -> Json:
    """A worker's request may be repeated, and has to add its tasks once."""
    if not worker_token() or fields.get("idempotency_key") is not None:
        return fields
    return fields | {"idempotency_key": f"request-{os.urandom(12).hex()}"}


def _as_asked(answer: Json, fields: Json) -> Json:
    """A key of our own can only have matched our own first try."""
    return answer if fields.get("idempotency_key") else answer | {"existing": False}


board = BoardApi()
