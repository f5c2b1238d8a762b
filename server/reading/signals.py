"""Figures and notices that an agent's screen happens to show."""

from vigilo.reading.patterns import Agent
from vigilo.reading.screen import Screen

LONGEST = 200


def read_signals(screen: Screen, agent: Agent, status: list[str], top: int) -> dict[str, str]:
    """`status` is the agent's own status rows, and the transcript ends at row `top`."""
    signals = {}
    for name, signatures in agent.signals.items():
        if match := signatures.first(status):
            signals[name] = match[match.re.groups and 1]
    recent = [row for row in screen.rows[:top] if row][-12:]
    if "todos" not in signals and (unfinished := sum(1 for row in recent if agent.todo_open.search(row))):
        done = sum(1 for row in recent if agent.todo_done.search(row))
        signals["todos"] = f"{done}/{done + unfinished}"
    for row in (*status, *reversed(recent[-6:])):
        if error := agent.errors.search(row):
            message = error[error.re.groups and 1].strip()[:LONGEST]
            signals["limit" if agent.limits.search(message) else "error"] = message
            break
        if agent.request.search(row):  # an error before the last request is over
            break
    return signals


def read_task(screen: Screen, agent: Agent, top: int) -> str | None:
    """The session's topic where the title has it, or else the last request in view."""
    match = agent.task_titles.search(screen.facts.title or "") or agent.request.first(
        reversed(screen.rows[:top])
    )
    return match[match.re.groups and 1].strip()[:LONGEST] if match else None
