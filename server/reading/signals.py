"""Figures and notices that an agent's screen happens to show."""

from vigilo.reading.patterns import Agent
from vigilo.reading.screen import Screen, indent
from vigilo.reading.styles import is_red

LONGEST = 200
RECENT_ROWS = 12


def read_signals(screen: Screen, agent: Agent, status: list[str], top: int) -> dict[str, str]:
    """`status` is the agent's own status rows, and the transcript ends at row `top`."""
    signals = {}
    for name, signatures in agent.signals.items():
        if match := signatures.first(status):
            signals[name] = match[match.re.groups and 1]
    written = [y for y in range(top) if screen.rows[y]]
    if "todos" not in signals and (todos := _todos(agent, [screen.rows[y] for y in written])):
        signals["todos"] = todos
    latest = [(row, None) for row in status] + [(screen.rows[y], y) for y in reversed(written[-6:])]
    for row, y in latest:
        error = agent.errors.search(row)
        if not error and y is not None and (red := agent.red_errors.search(row)):
            error = red if is_red(screen.look(y, indent(row))) else None
            if not error:
                break  # a later request
        if error:
            message = error[error.re.groups and 1].strip()[:LONGEST]
            signals["limit" if agent.limits.search(message) else "error"] = message
            break
        if agent.request.search(row):  # an error before the last request is over
            break
    return signals


def _todos(agent: Agent, rows: list[str]) -> str | None:
    """The progress of the lowest list, if it is recent and unfinished."""
    done = unfinished = 0
    for distance, row in enumerate(reversed(rows)):
        if distance >= RECENT_ROWS and not done + unfinished:
            break
        if agent.todo_done.search(row):
            done += 1
        elif agent.todo_open.search(row):
            unfinished += 1
        elif distance >= RECENT_ROWS:
            break
    return f"{done}/{done + unfinished}" if unfinished else None


def read_task(screen: Screen, agent: Agent, top: int) -> str | None:
    """The session's topic where the title has it, or else the last request in view."""
    match = agent.task_titles.search(screen.facts.title or "") or agent.request.first(
        reversed(screen.rows[:top])
    )
    return match[match.re.groups and 1].strip()[:LONGEST] if match else None
