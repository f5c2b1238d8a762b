"""What a local pane's terminal is set to, which its screen does not show."""

import os
import sys
import termios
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
