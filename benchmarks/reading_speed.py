"""How long one frame takes to read: busy 120-column panes, and hostile 400x120 ones.

Usage: python -m benchmarks.reading_speed
"""

import statistics
import time
from itertools import product

from benchmarks.accuracy import PANES, load
from vigilo.patterns_file import shipped_patterns
from vigilo.reading import read
from vigilo.reading.model import PaneFacts

HOSTILE = [
    " ", "a", "1", "─", "│ ", "❯ ", "● ", "(", "[", "y/", "(Y)es/", "1. ", "1) a  ", "a@", "? ", ": ", "界", "\t",
    "✻ ", "◻ ", "\x1b[1m.\x1b[0m", "\x1b]", "\x1b[;", "┃  a",
]  # fmt: skip
COMMANDS = ("bash", "node", "claude", "codex", "gemini", "opencode", "qwen", "aider")


def milliseconds(capture: str, facts: PaneFacts) -> float:
    started = time.process_time()
    read(capture, facts, shipped_patterns())
    return (time.process_time() - started) * 1000


def main() -> None:
    shipped_patterns()
    first, changed = [], []
    for capture, facts, _ in map(load, sorted(PANES.rglob("*.ansi"))):
        if facts.width == 120:
            first.append(milliseconds(capture, facts))
            changed += [milliseconds(f"{frame}{capture}", facts) for frame in range(50)]
    print(f"First frame, median of {len(first)}: {statistics.median(first):.2f} ms")
    print(f"A frame with one row changed: median {statistics.median(changed):.2f} ms")
    worst = []
    for piece, lead, command in product(HOSTILE, ("", "   {}. ", " ❯ "), COMMANDS):
        cells = piece * (400 if piece.startswith("\x1b") else 390 // len(piece))
        capture = "\n".join(f"{lead.format(row + 1)}{cells}{row}" for row in range(120))
        facts = PaneFacts(command, width=400, cursor_x=399, cursor_y=119)
        worst.append((round(milliseconds(capture, facts), 1), piece, lead, command))
    print("Slowest hostile screens (ms):", *sorted(worst, reverse=True)[:5], sep="\n  ")


if __name__ == "__main__":
    main()
