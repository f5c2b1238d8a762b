"""Figures and notices that an agent's screen happens to show."""

import re
from itertools import takewhile

from vigilo.reading.patterns import Agent
from vigilo.reading.screen import Screen, indent
from vigilo.reading.styles import is_red

LONGEST = 200
RECENT_ROWS = 12
JSON_MESSAGE = re.compile(r'"message": ?"([^"]+)')


def read_signals(screen: Screen, agent: Agent, status: list[str], top: int) -> dict[str, str]:
    """`status` is the agent's own status rows, and the transcript ends at row `top`."""
    signals = {}
    for name, signatures in agent.signals.items():
        if match := signatures.first(status):
            signals[name] = match[match.re.groups and 1]
    written = [y for y in range(top) if screen.rows[y]]
    if "todos" not in signals and (todos := _todos(agent, [screen.rows[y] for y in written])):
        signals["todos"] = todos
    return signals | read_trouble(screen, agent, status, written[-RECENT_ROWS:])


def read_trouble(screen: Screen, agent: Agent, status: list[str], recent: list[int]) -> dict[str, str]:
    """The `error` or `limit` signal."""
    if not (error := _error(screen, agent, status, recent)):
        return {}
    words = said[1] if (said := JSON_MESSAGE.search(error)) else error
    return {"limit" if agent.limits.search(error) else "error": words.strip()[:LONGEST]}


def _error(screen: Screen, agent: Agent, status: list[str], recent: list[int]) -> str | None:
    for y in reversed(recent):
        row = screen.rows[y]
        if error := agent.errors.search(row):
            return " ".join([error[error.re.groups and 1], *_continuation(screen, y)])
        if (red := agent.red_errors.search(row)) and is_red(screen.look(y, indent(row))):
            return red[red.re.groups and 1]
        if red or agent.request.search(row):  # an error before the last request is over
            break
    error = agent.errors.first(status)
    return error[error.re.groups and 1] if error else None


def _continuation(screen: Screen, y: int) -> list[str]:
    """The rows that hang under row `y`."""
    edge = indent(screen.rows[y])
    return [
        row.strip() for row in takewhile(lambda row: 0 < indent(row) - edge < 6, screen.rows[y + 1 : y + 6])
    ]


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
