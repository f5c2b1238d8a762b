"""The order in which a screen's possible meanings are tried."""

from vigilo.reading.agents import read_live, read_unrecognised
from vigilo.reading.composer import find_composer
from vigilo.reading.frame import reading
from vigilo.reading.identity import by_command, by_screen
from vigilo.reading.lines import cursor_line
from vigilo.reading.model import PaneFacts, Reading
from vigilo.reading.patterns import Agent, Patterns
from vigilo.reading.programs import read_program, read_shell, shell_prompt
from vigilo.reading.screen import Screen
from vigilo.reading.text import digest

# One mark can be a coincidence in a program's output.
CONVINCING = 2


def read(capture: str, facts: PaneFacts, patterns: Patterns, known_agent: str | None = None) -> Reading:
    """What one frame means. `known_agent` is the agent last seen alive in this pane."""
    screen = Screen(capture, facts)
    programs, command = patterns.programs, facts.command or ""
    if facts.pane_dead or (
        facts.pane_dead is None and screen.rows[screen.end - 1].startswith("Pane is dead (")
    ):
        return reading(screen, "dead", known_agent, digest("dead"), "the pane is dead")
    if agent := by_command(patterns, command):
        return read_live(screen, agent, programs) or read_unrecognised(screen, agent)

    line = cursor_line(screen)
    is_shell = bool(programs.shells.search(command))
    if programs.viewers.search(command):
        return read_program(screen, patterns, line, is_shell)
    weight = 0.0
    # A wrapper script shows as its shell, and ssh as itself whatever runs at the other end.
    if is_shell or not command or programs.hosts.search(command):
        prompt = shell_prompt(screen, patterns, line, is_shell)
        if prompt and not _in_input_box(screen, patterns.common):
            return read_shell(screen, patterns, line, prompt, known_agent)
        agent, weight = by_screen(screen, patterns, known_agent, screen.end)
    if agent and (weight >= CONVINCING or not agent.line_based or _looks_line_based(screen)):
        found = read_live(screen, agent, programs)
        if found and not (is_shell and _shell_has_cursor(screen, found)):
            return found
    elif (found := read_live(screen, patterns.common, programs)) and not (
        is_shell and _shell_has_cursor(screen, found)
    ):
        return found
    if agent and weight >= CONVINCING:
        if is_shell and line.text.strip() and line.text.endswith(" ") and not agent.line_based:
            return read_shell(screen, patterns, line, None, known_agent)
        if not is_shell or agent.name == known_agent or facts.cursor_visible is False:
            return read_unrecognised(screen, agent)
    elif agent and (found := read_live(screen, patterns.common, programs)) and not is_shell:
        return found
    return read_program(screen, patterns, line, is_shell)


def _in_input_box(screen: Screen, common: Agent) -> bool:
    """An agent's ❯ is no shell prompt, and neither is one that points at an option."""
    composer = find_composer(screen, common)
    return composer is not None and (composer.holds_cursor or screen.cursor_y is None)


def _looks_line_based(screen: Screen) -> bool:
    """A bare "> " is any REPL's prompt. An agent draws a rule above its own, or spells out its answers."""
    return any(
        row.startswith("────") or "(Y)es" in row for row in screen.rows[max(screen.end - 8, 0) : screen.end]
    )


def _shell_has_cursor(screen: Screen, found: Reading) -> bool:
    """A prompt of a shape that we do not know, printed under or over what an agent left."""
    line = cursor_line(screen)
    if screen.cursor_y is None or not line.text.strip() or not line.text.endswith(" "):
        return False
    return screen.cursor_y not in found.guard_rows and (screen.facts.cursor_x or 0) < screen.width
