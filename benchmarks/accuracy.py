"""How often the reader agrees with the labels of captured screens, by agent, and how long it takes.

Usage: python benchmarks/accuracy.py [FOLDER]
"""

import json
import re
import statistics
import sys
import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec

from vigilo.patterns_file import shipped_patterns
from vigilo.reading import read
from vigilo.reading.model import PaneFacts, Reading

PANES = Path(__file__).parent.parent / "fixtures" / "panes"
Labels = dict[str, Any]


def load(path: Path) -> tuple[str, PaneFacts, Labels]:
    labels = json.loads(path.with_suffix(".json").read_bytes())
    return path.read_text(encoding="utf-8"), msgspec.convert(labels, PaneFacts), labels


def squeeze(text: str) -> str:
    return re.sub(r"[\s│┃]", "", text)


def differ(one: Labels, other: Labels) -> bool:
    """Whether two labelled dialogs ask different things. Two versions of an agent can ask the very same."""
    a, b = ({each.get("prompt"), *each["context_has"]} for each in (one, other))
    return not (a <= b or b <= a)


def mistakes(reading: Reading, labels: Labels) -> dict[str, object]:
    """What the reading has, wherever the labels say otherwise."""
    wrong: dict[str, object] = {}
    if reading.state not in (labels["state"], *labels.get("also_ok", ())):
        wrong["state"] = reading.state
    if labels["state"] in ("ask", "wait", "work") and reading.agent != labels.get("agent"):
        wrong["agent"] = reading.agent
    if "unsure" in labels and reading.unsure != labels["unsure"]:
        wrong["unsure"] = reading.unsure
    if labels.get("secret") and not (reading.entry and reading.entry.secret):
        wrong["secret"] = False
    if (ask := reading.ask) and labels["state"] == "ask":
        shown = [option.label for option in ask.options]
        if list(map(squeeze, shown)) != list(map(squeeze, labels["options"])):
            wrong["options"] = shown
        if not all(squeeze(part) in squeeze(ask.context + ask.prompt) for part in labels["context_has"]):
            wrong["subject"] = ask.context
        if squeeze(labels.get("prompt") or "") not in squeeze(ask.prompt):
            wrong["prompt"] = ask.prompt
        if ask.selected != labels.get("selected"):
            wrong["selected"] = ask.selected
        if ask.cut != labels.get("cut", ask.cut):
            wrong["cut"] = ask.cut
        ticked = [option.n for option in ask.options if option.checked]
        if ask.multi != labels["multi"] or ticked != labels.get("checked", ticked):
            wrong["ticks"] = (ask.multi, ticked)
    return wrong


def main(folder: Path) -> None:
    patterns = shipped_patterns()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    questions, seconds = [], []
    for path in sorted(folder.rglob("*.ansi")):
        capture, facts, labels = load(path)
        started = time.perf_counter()
        reading = read(capture, facts, patterns)
        seconds.append(time.perf_counter() - started)
        name, asks = f"{path.parent.name}/{path.stem}", labels["state"] == "ask"
        if wrong := mistakes(reading, labels):
            print(f"{name}: {wrong} ({reading.decided_by})")
        if reading.ask and labels.get("question_id"):
            questions.append((name, (path.parent.name, labels["question_id"]), reading.fingerprint, labels))
        for group in (path.parent.name, "all"):
            counts[group].update(
                screens=1,
                states=int("state" not in wrong),
                dialogs=int(asks),
                missed=int(asks and not reading.ask),
                false=int(not asks and "state" in wrong and bool(reading.ask)),
                whole=int(asks and bool(reading.ask) and not wrong.keys() & {"options", "subject"}),
            )
    print(f"\n{'':10}{'states right':>14}{'false ask':>11}{'missed':>8}{'options and subject':>21}")
    for group, count in sorted(counts.items(), key=lambda item: item[0] == "all"):
        states, whole = f"{count['states']}/{count['screens']}", f"{count['whole']}/{count['dialogs']}"
        print(f"{group:10}{states:>14}{count['false']:>11}{count['missed']:>8}{whole:>21}")
    pairs = list(combinations(questions, 2))
    shared = [(a[0], b[0]) for a, b in pairs if a[2] == b[2] and differ(a[3], b[3])]
    moved = [(a[0], b[0]) for a, b in pairs if a[1] == b[1] and a[2] != b[2]]
    print(f"\nDifferent questions with one fingerprint: {shared or 'none'}")
    print(f"One question with two fingerprints: {moved or 'none'}")
    print(f"Median time to read a screen for the first time: {statistics.median(seconds) * 1000:.2f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else PANES)
