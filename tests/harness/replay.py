"""Draws a fixture as it was captured."""

import json
import sys
import tty
from pathlib import Path

capture = Path(sys.argv[1])
facts = json.loads(capture.with_suffix(".json").read_text(encoding="utf-8"))
rows = capture.read_text(encoding="utf-8").removesuffix("\n").split("\n")
tty.setraw(sys.stdin)
drawing = (
    ("\x1b[?1049h" if facts["alternate_screen"] else "")
    + f"\x1b]2;{facts['title']}\x07"
    + "".join(f"\x1b[{number}H{row}" for number, row in enumerate(rows, 1))
    + f"\x1b[0m\x1b[{facts['cursor_y'] + 1};{facts['cursor_x'] + 1}H"
    + ("" if facts["cursor_visible"] else "\x1b[?25l")
)
sys.stdout.buffer.write(drawing.encode())
