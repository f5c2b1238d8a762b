"""Building a Reading from what was found on a screen."""

from typing import Any

from vigilo.reading.dialogs import Dialog
from vigilo.reading.model import Reading, State
from vigilo.reading.patterns import Agent
from vigilo.reading.screen import Screen
from vigilo.reading.signals import read_task, read_trouble


def reading(
    screen: Screen, state: State, agent: str | None, fingerprint: str, why: str, **more: Any
) -> Reading:
    more.setdefault("preview", range(screen.end))
    more.setdefault("guard_rows", ())
    if "progress" not in more:
        more["progress"] = hash(screen.lines[: screen.end])
    return Reading(state, agent, fingerprint, why, screen.lines, **more)


def asking(screen: Screen, agent: Agent, dialog: Dialog) -> Reading:
    return reading(
        screen,
        "ask",
        agent.name,
        dialog.fingerprint,
        dialog.kind,
        guard_rows=dialog.guard_rows,
        progress=hash(dialog.fingerprint),
        ask=dialog.ask,
        subject=dialog.subject,
        recipe=dialog.recipe,
        entry=dialog.entry,
        signals=read_trouble(screen, agent, [dialog.ask.prompt], []),
        task=read_task(screen, agent, min(dialog.guard_rows, default=0)),
    )
