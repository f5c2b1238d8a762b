"""config.toml: every setting, with its default."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from vigilo.errors import VigiloError
from vigilo.paths import config_folder

Word = Annotated[str, Meta(min_length=1)]
Cap = Annotated[int, Meta(ge=0)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, since ignoring it would leave a default silently in force."""


class Box(Settings, frozen=True):
    """Another machine, reached with the system's OpenSSH client."""

    ssh: Annotated[str, Meta(pattern=r"^[^-\s]\S*$")]
    ssh_options: tuple[str, ...] = ()
    tmux: Word = "tmux"
    tmux_socket: Word | None = None


class Profile(Settings, frozen=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    max_running: Cap | None = None  # of the board's workers


class Policy(Settings, frozen=True):
    """When the board may start a task."""

    max_running: Cap = 2
    max_per_profile: Cap = 2
    starts_per_hour: Annotated[int, Meta(ge=1)] = 20
    quota_ceiling: Annotated[float, Meta(ge=0, le=1)] = 0.9


class Config(Settings, frozen=True):
    port: Annotated[int, Meta(ge=0, le=65535)] = 8473
    poll_seconds: Annotated[float, Meta(ge=0.5, le=60)] = 3.0
    tmux: Word = "tmux"
    tmux_sockets: tuple[Word, ...] = ()
    allowed_hosts: tuple[Word, ...] = ()
    public_url: Annotated[str, Meta(pattern=r"^https?://[^/\s]+")] | None = None
    push_subject: Annotated[str, Meta(pattern=r"^(mailto:|https://)[^\s<>]+$")] | None = None
    clients: dict[str, tuple[Word, ...]] = {}
    boxes: dict[str, Box] = {}
    profiles: dict[str, Profile] = {}
    board: Policy = Policy()

    def client_of(self, session_name: str) -> str | None:
        for client, globs in self.clients.items():
            if any(fnmatchcase(session_name, glob) for glob in globs):
                return client
        return None


def config_file() -> Path:
    return config_folder() / "config.toml"


def load_config(path: Path | None = None) -> Config:
    path = path or config_file()
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_named_tables(settings)
        return msgspec.convert(settings, Config)
    except FileNotFoundError:
        return Config()
    except OSError as error:
        raise VigiloError("bad_config", f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise VigiloError("bad_config", f"{path} is not UTF-8 text; save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        cause = str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown setting")
        raise VigiloError("bad_config", f"{path}: {cause}.") from error


def _check_named_tables(settings: dict[str, object]) -> None:
    """Check these one by one, since msgspec's own message would not say which of them is wrong."""
    for table, kind in (("boxes", Box), ("profiles", Profile), ("clients", tuple[Word, ...])):
        entries = settings.get(table)
        for name, entry in entries.items() if isinstance(entries, dict) else ():
            try:
                msgspec.convert(entry, kind)
            except msgspec.ValidationError as error:
                cause, _, place = str(error).partition(" - at `$")
                raise msgspec.ValidationError(f"{cause} - at `{table}.{name}{place or '`'}") from None
