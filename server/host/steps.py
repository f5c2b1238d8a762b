"""A plan: everything that a command will change, known before any of it is done."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from vigilo.errors import VigiloError
from vigilo.host.programs import must_run
from vigilo.paths import write_private


@dataclass(frozen=True)
class Step:
    description: str
    do: Callable[[], object]
    as_admin: str | None = None  # the line that does it, should this account be refused


@dataclass
class Plan:
    facts: list[tuple[str, str]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    for_admin: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stops_if_refused: bool = False


def running(*command: str, admin_can: bool = False) -> Step:
    shown = shlex.join([Path(command[0]).name, *command[1:]])
    return Step(f"run {shown}", lambda: must_run(*command), f"sudo {shown}" if admin_can else None)


def writing(path: Path, content: bytes) -> Step:
    def write() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_private(path, content)

    return Step(f"write {path}", write)


def deleting(path: Path) -> Step:
    return Step(f"delete {path}", lambda: path.unlink(missing_ok=True))


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise VigiloError("storage", f"Cannot read {path}: {error.strerror}.") from error
