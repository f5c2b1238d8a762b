"""The order in which a screen's possible meanings are tried."""

from vigilo.reading.agents import read_live, read_unrecognised
from vigilo.reading.composer import find_composer
from vigilo.reading.frame import reading
from vigilo.reading.identity import by_command, by_screen
from vigilo.reading.lines import Line, cursor_line
from vigilo.reading.model import PaneFacts, Reading
from vigilo.reading.patterns import Agent, Patterns, Programs
from vigilo.reading.programs import read_program, read_shell, shell_prompt
from vigilo.reading.screen import Screen
from vigilo.reading.text import digest

# One mark can be a coincidence in a program's output.
CONVINCING = 2


def read(capture: str, facts: PaneFacts, patterns: Patterns, known_agent: str | None = None) -> Reading:
    """What one frame means. `known_agent` is the agent last seen alive in this pane."""
    screen = Screen(capture, facts)
    programs, command = patterns.programs, facts.command or ""
    says_dead = screen.rows[screen.end - 1].startswith("Pane is dead (")
    if says_dead if facts.pane_dead is None else facts.pane_dead:
        return reading(screen, "dead", known_agent, digest("dead"), "the pane is dead")
    if agent := by_command(patterns, command):
        return read_live(screen, agent, programs) or read_unrecognised(screen, agent)

    line = cursor_line(screen)
    is_shell = bool(programs.shells.search(command))
    if programs.viewers.search(command):
        return read_program(screen, patterns, line, is_shell)
    # A wrapper script shows as its shell, and ssh as itself whatever runs at the other end.
    is_host = is_shell or not command or bool(programs.hosts.search(command))
    prompt = shell_prompt(screen, patterns, line, is_shell, is_host)
    if prompt and not _in_input_box(screen, patterns.common):
        return read_shell(screen, patterns, line, prompt, known_agent)

    agent, weight = by_screen(screen, patterns, known_agent if is_host else None, screen.end)
    convinced = weight >= CONVINCING
    if agent and not convinced and (not is_host or (agent.line_based and not _looks_line_based(screen))):
        agent = None
    found = read_live(screen, agent, programs) if agent else None
    if not found and not (convinced and is_host):
        found = read_live(screen, patterns.common, programs)
    if (
        is_shell
        and _shell_has_cursor(screen, programs, line, found)
        and (found or (agent and convinced and not agent.line_based and not line.asks))
    ):
        return read_shell(screen, patterns, line, None, known_agent)
    if found:
        return found
    if agent and convinced and is_host and not _plain_output(screen, agent, is_shell):
        return read_unrecognised(screen, agent)
    return read_program(screen, patterns, line, is_shell)


def _in_input_box(screen: Screen, common: Agent) -> bool:
    """An agent's ❯ is no shell prompt."""
    composer = find_composer(screen, common)
    return composer is not None and composer.holds_cursor


def _looks_line_based(screen: Screen) -> bool:
    """A bare "> " is any REPL's prompt. An agent draws a rule above its own, or spells out its answers."""
    rows = screen.rows[max(screen.end - 8, 0) : screen.end]
    return any(row.startswith("────") or "(Y)es" in row for row in rows)


def _shell_has_cursor(screen: Screen, programs: Programs, line: Line, found: Reading | None) -> bool:
    """A prompt of a shape that we do not know, printed under or over what an agent left."""
    if screen.cursor_y is None or not screen.bare(screen.cursor_y) or not line.text.endswith(" "):
        return False
    if programs.crashes.first(screen.rows[max(screen.cursor_y - 1, 0) : screen.cursor_y]):
        return True
    if not (found and (found.ask or found.entry)) and screen.cursor_y < screen.end - 1:
        return False
    at_edge = (screen.facts.cursor_x or 0) >= screen.width
    return not at_edge and not (found and screen.cursor_y in found.guard_rows)


def _plain_output(screen: Screen, agent: Agent, is_shell: bool) -> bool:
    """A script that runs on after its agent has the cursor back, on the ordinary screen."""
    facts = screen.facts
    return (
        is_shell and not agent.line_based and facts.cursor_visible is not False and not facts.alternate_screen
    )
