"""Which agent a screen belongs to, when the command does not say."""

from vigilo.reading.patterns import Agent, Patterns
from vigilo.reading.screen import Screen

# A title outweighs a mark or two that the transcript merely quotes, and so does having seen the agent before.
TITLE_WEIGHT = 4
KNOWN_WEIGHT = 2.5


def by_command(patterns: Patterns, command: str) -> Agent | None:
    return next((agent for agent in patterns.agents.values() if agent.commands.search(command)), None)


def last_command_row(screen: Screen, patterns: Patterns, stop: int) -> int | None:
    """The last shell prompt above row `stop`. Whatever is above that belongs to an earlier program."""
    prompts = patterns.programs.shell_prompts
    return next(
        (y for y in reversed(range(stop)) if "@" in screen.rows[y] and prompts.search(screen.rows[y])), None
    )


def by_screen(screen: Screen, patterns: Patterns, known: str | None, stop: int) -> tuple[Agent | None, float]:
    """The likeliest agent, and the weight of the evidence for it."""
    start = last_command_row(screen, patterns, stop)
    text = "\n".join(screen.lines[start or 0 : stop])
    title = screen.facts.title or ""
    best, most = None, 0.0
    for agent in patterns.agents.values():
        weight: float = sum(mark in text for mark in agent.marks)
        # A killed agent leaves its title to whatever is started next.
        if (weight or start is None) and agent.titles.search(title):
            weight += TITLE_WEIGHT
        if agent.name == known:
            weight += KNOWN_WEIGHT
        if weight > most:
            best, most = agent, weight
    return best, most
