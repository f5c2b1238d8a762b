"""Putting the board's ready tasks to admission, against one view of what is under way."""

from collections.abc import Container, Sequence
from pathlib import PurePosixPath

from vigilo.board.admission import HOUR, Request, admit
from vigilo.board.model import Verdict
from vigilo.board.tables import Tables
from vigilo.config import Config
from vigilo.profiles import DEFAULT_PROFILES, all_profiles
from vigilo.usage.model import Window

_AGENTS = {command[0] for command in DEFAULT_PROFILES.values() if command}


class Turns:
    def __init__(
        self, tables: Tables, config: Config, windows: Sequence[Window], unrecorded: Container[str] = ()
    ) -> None:
        """`unrecorded` are the tasks that have a worker of which the database knows nothing."""
        self._config, self._windows, self._now = config, windows, tables.now
        self._unrecorded = unrecorded
        self._workers = dict(tables.rows("SELECT task, profile FROM runs WHERE phase != 'released'"))
        self.starts: list[float] = tables.column(
            "SELECT started_at FROM runs WHERE started_at > ? ORDER BY started_at", tables.now - HOUR
        )
        self._verdicts: dict[object, Verdict] = {}
        self._profiles: dict[str | None, tuple[str | None, int | None]] = {
            name: (_agent_of(command), own.max_running if (own := config.profiles.get(name)) else None)
            for name, command in all_profiles(config).items()
        }

    def verdict(self, task_id: str, profile: str | None, start_at: float | None) -> Verdict:
        # Thousands of tasks come down to a few different requests.
        claimed = task_id in self._workers or task_id in self._unrecorded
        key = profile, start_at if start_at and start_at > self._now else None, claimed
        if (verdict := self._verdicts.get(key)) is None:
            agent, cap = self._profiles.get(profile, (None, None))
            request = Request(profile, agent, cap, *key[1:], list(self._workers.values()), self.starts)
            verdict = self._verdicts[key] = admit(self._config.board, self._windows, request, self._now)
        return verdict

    def take(self, task_id: str, profile: str) -> None:
        self._workers[task_id] = profile
        self.starts.append(self._now)
        self._verdicts.clear()


def _agent_of(command: Sequence[str]) -> str | None:
    return next((name for word in command if (name := PurePosixPath(word).name) in _AGENTS), None)
