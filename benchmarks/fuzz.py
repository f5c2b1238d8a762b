"""Coverage-guided fuzzing of the screen parser, the question reader and the tmux escaping.

It needs `pip install atheris`. Usage: python -m benchmarks.fuzz CORPUS_FOLDER -max_total_time=SECONDS
"""

import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["vigilo"]):
    from vigilo.patterns_file import shipped_patterns
    from vigilo.reading import read, styled_rows
    from vigilo.reading.model import PaneFacts
    from vigilo.tmux.escape import row_search

PATTERNS = shipped_patterns()
COMMANDS = ("claude", "codex", "node", "opencode", "python", "bash", "ssh", None)


def check(data: bytes) -> None:
    """The first four bytes are the pane's facts, and the rest is its capture."""
    flags, x, y, command = data[:4].ljust(4, b"\0")
    capture = data[4:].decode(errors="replace")
    facts = PaneFacts(
        command=COMMANDS[command % len(COMMANDS)],
        width=(None, 1, 45, 80)[flags & 3],
        cursor_x=x,
        cursor_y=y % 64,
        cursor_visible=bool(flags & 4),
        alternate_screen=bool(flags & 8),
    )
    reading = read(capture, facts, PATTERNS, "claude" if flags & 16 else None)
    styled_rows(capture, reading.preview)
    assert (reading.state == "ask") == (reading.ask is not None)
    for row in reading.guard_rows:
        assert row >= 0
        inside = row_search(reading.lines[row]).removeprefix("#{").removesuffix("}")
        assert not re.search(r"[#,}]", re.sub(r"#[#,}]", "", inside))


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for index, screen in enumerate((Path(__file__).parents[1] / "fixtures" / "panes").glob("*/*.ansi")):
        (corpus / f"seed-{index}").write_bytes(bytes([index % 32, 2, 18, index % 8]) + screen.read_bytes())
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
