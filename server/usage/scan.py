"""One pass over the allowed folders, reading what each log has gained. It blocks, so it runs in a thread."""

import os
import stat
import threading
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import BinaryIO, NamedTuple

from vigilo.usage.ledger import Bookmark, Ledger
from vigilo.usage.model import Progress, Window
from vigilo.usage.records import Spent, digest, read_line

# Each read lets go of the interpreter lock, so small reads keep the event loop prompt.
BUFFER_BYTES = 32 * 1024
BATCH_BYTES = 512 * 1024
# A response is far shorter. Longer lines hold pasted files and images.
LONGEST_LINE = 8 * 1024 * 1024
TAIL_BYTES = 1024
COMMIT_SECONDS = 2


class _Log(NamedTuple):
    folder: str
    path: str
    stamp: int
    unread: int


class Scan:
    def __init__(self, folders: Sequence[str]) -> None:
        self.folders = folders
        self.progress = Progress()
        self.problems: dict[str, str] = {}
        self.stopped = threading.Event()
        self._committed = monotonic()

    def run(self, ledger: Ledger) -> bool:
        """Say whether anything was read."""
        logs = list(self._changed_logs(ledger))
        self.progress = Progress(0, sum(log.unread for log in logs))
        for log in logs:
            if self.stopped.is_set():
                break
            try:
                with open(log.path, "rb", BUFFER_BYTES, opener=_open_plainly) as file:
                    self._read(file, log, ledger)
            except FileNotFoundError:
                continue
            except OSError as error:
                self._note(log.folder, error)
        return bool(logs)

    def _changed_logs(self, ledger: Ledger) -> Iterator[_Log]:
        for folder in self.folders:
            if os.path.realpath(folder) != folder:
                self.problems[folder] = "It has become a link to another place, which was not allowed."
                continue
            for path, status in self._logs_under(folder):
                bookmark = ledger.bookmark(digest(path))
                stamp = digest(status.st_ino, status.st_size, status.st_mtime_ns)
                if stamp != bookmark.stamp:
                    yield _Log(folder, path, stamp, max(status.st_size - bookmark.offset, 0))

    def _logs_under(self, folder: str) -> Iterator[tuple[str, os.stat_result]]:
        """Links are never followed, and another allowed folder inside this one has its own turn."""
        pending = [folder]
        while pending and not self.stopped.is_set():
            try:
                with os.scandir(pending.pop()) as entries:
                    for entry in entries:
                        if entry.is_dir(follow_symlinks=False) and entry.path not in self.folders:
                            pending.append(entry.path)
                        elif entry.name.endswith(".jsonl"):
                            status = entry.stat(follow_symlinks=False)
                            if stat.S_ISREG(status.st_mode):
                                yield entry.path, status
            except OSError as error:
                self._note(folder, error)

    def _read(self, file: BinaryIO, log: _Log, ledger: Ledger) -> None:
        key = digest(log.path)
        bookmark = ledger.bookmark(key)
        if bookmark.tail != _tail(file, bookmark.offset):  # it was cut or replaced
            bookmark = Bookmark()
        file.seek(bookmark.offset)
        lines = _whole_lines(file)
        while bookmark.stamp != log.stamp and not self.stopped.is_set():
            start = bookmark.offset
            spent: list[Spent] = []
            windows: dict[str, Window] = {}
            for line, bookmark.offset in lines:
                response, limits = read_line(line, bookmark.thread)
                spent += [response] if response else []
                windows.update({each.key: each for each in limits})
                if bookmark.offset - start >= BATCH_BYTES:
                    break
            else:
                bookmark.stamp = log.stamp
            bookmark.tail = _tail(file, bookmark.offset)
            ledger.add(digest(log.folder), key, bookmark, spent, windows.values())
            self._advance(bookmark.offset - start, ledger)

    def _advance(self, size: int, ledger: Ledger) -> None:
        done = self.progress.done + size
        self.progress = Progress(done, max(done, self.progress.total))
        if monotonic() - self._committed > COMMIT_SECONDS:
            ledger.commit()
            self._committed = monotonic()

    def _note(self, folder: str, error: OSError) -> None:
        name = os.fsencode(error.filename or folder).decode(errors="replace")
        self.problems[folder] = f"Cannot read {name}: {error.strerror}."


def _open_plainly(path: str, flags: int) -> int:
    """In case it became a link or a pipe since it was listed."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _tail(file: BinaryIO, offset: int) -> int:
    size = min(offset, TAIL_BYTES)
    return digest(os.pread(file.fileno(), size, offset - size))


def _whole_lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each line, and the offset from which to read on after it."""
    offset = file.tell()
    while line := file.readline(LONGEST_LINE):
        if line.endswith(b"\n"):
            offset += len(line)
        elif len(line) == LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(BUFFER_BYTES)
            line, offset = b"", file.tell()
        else:
            # It may be half written, so it is read again next time. If it is whole, it still counts once.
            yield line, offset
            return
        yield line, offset
