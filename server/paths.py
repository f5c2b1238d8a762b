"""Where vigilō keeps its files, and how they are kept private."""

import hashlib
import os
import stat
from pathlib import Path

from platformdirs.unix import Unix

from vigilo.errors import VigiloError

# macOS allows 104 bytes in a socket address, and OpenSSH adds a suffix of its own to the names it is given.
LONGEST_SOCKET_FOLDER = 64


def state_folder() -> Path:
    return Unix("vigilo").user_state_path


def config_folder() -> Path:
    return Unix("vigilo").user_config_path


def socket_folder() -> Path:
    """The state folder, unless its path is too long to hold a Unix socket."""
    state = os.fsencode(state_folder())
    if len(state) <= LONGEST_SOCKET_FOLDER:
        return private_folder(state_folder())
    return private_folder(Path(f"/tmp/vigilo-{os.getuid()}-{hashlib.sha256(state).hexdigest()[:12]}"))


def cli_socket() -> Path:
    return socket_folder() / "cli.sock"


def cli_token_file() -> Path:
    return state_folder() / "cli-token"


def worker_launcher() -> Path:
    """The `vigilo` command of the board's workers."""
    return state_folder() / "bin" / "vigilo"


def private_folder(folder: Path) -> Path:
    """Create `folder` if need be, and make sure that only this user can enter it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if {status.st_uid, folder.lstat().st_uid} != {os.getuid()}:
            raise VigiloError("foreign_folder", f"{folder} belongs to another account; remove it.", 500)
        if stat.S_IMODE(status.st_mode) & 0o077:
            folder.chmod(0o700)
    except OSError as error:
        raise VigiloError("storage", f"Cannot use the folder {folder}: {error.strerror}.", 507) from error
    return folder


def make_durable(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_private(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Replace `path` whole or not at all, readable by this user alone, and durably."""
    draft = path.with_name(f".{path.name}.new")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        make_durable(draft)
        draft.replace(path)
        make_durable(path.parent)
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}. Free some space or fix the folder, then try again."
        raise VigiloError("storage", message, 507) from error
