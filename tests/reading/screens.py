"""Captured screens, and made-up ones, for the reader's tests."""

from msgspec.structs import replace

from benchmarks.accuracy import PANES, load
from vigilo.patterns_file import shipped_patterns
from vigilo.reading import read
from vigilo.reading.model import PaneFacts

FIXTURES = {f"{path.parent.name}/{path.stem}": load(path) for path in sorted(PANES.rglob("*.ansi"))}
LIVE = [name for name, (_, _, labels) in FIXTURES.items() if labels["state"] in ("ask", "wait", "work")]
AGENT_SCREENS = [name for name in LIVE if FIXTURES[name][2]["agent"]]
DIALOGS = [name for name in LIVE if FIXTURES[name][2]["state"] == "ask"]
RULE = "─" * 80


def fixture(name, *edits, patterns=None, known=None, **facts):
    """Read a fixture, after replacing each (old, new) in it and changing these facts."""
    capture, own, _ = FIXTURES[name]
    for old, new in edits:
        assert old in capture
        capture = capture.replace(old, new)
    return read(capture, replace(own, **facts), patterns or shipped_patterns(), known)


def screen(*rows, patterns=None, known=None, **facts):
    """Read these rows. Unless the facts say otherwise, a shell's visible cursor ends the last."""
    at_end = {"cursor_x": len(rows[-1]), "cursor_y": len(rows) - 1, "cursor_visible": True}
    facts = PaneFacts(**{"command": "bash", "width": 80, **at_end, **facts})
    return read("\n".join(rows) + "\n" * 5, facts, patterns or shipped_patterns(), known)


def labels_of(reading):
    return [option.label for option in reading.ask.options]
