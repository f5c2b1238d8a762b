"""What a local pane's terminal is set to, which its screen does not show."""

import os
import sys
import termios
from pathlib import Path
from typing import NamedTuple

# The kernel drops what a line holds beyond this.
LONGEST_CANONICAL_LINE = 4095 if sys.platform == "linux" else 1023


class TtyMode(NamedTuple):
    canonical: bool
    echo: bool

    @property
    def hides_input(self) -> bool:
        return self.canonical and not self.echo


def tty_mode(path: str) -> TtyMode | None:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            flags = termios.tcgetattr(descriptor)[3]
        finally:
            os.close(descriptor)
    except (OSError, termios.error):
        return None
    return TtyMode(bool(flags & termios.ICANON), bool(flags & termios.ECHO))


class ProcessFacts(NamedTuple):
    is_zombie: bool
    parent: int
    foreground: int  # the process group that has its terminal


def process_facts(pid: int) -> ProcessFacts | None:
    """By Linux's word; None elsewhere, or if there is no such process."""
    try:
        state, parent, _, _, _, group = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:6]
    except (OSError, ValueError):
        return None
    return ProcessFacts(state == b"Z", int(parent), int(group))


def is_reading(pane_pid: int) -> bool | None:
    """Whether the pane's foreground process sleeps where Linux waits for a terminal or a socket."""
    if (process := process_facts(pane_pid)) is None:
        return None
    try:
        return Path(f"/proc/{process.foreground}/wchan").read_bytes() in (b"wait_woken", b"n_tty_read")
    except OSError:
        return None
