"""What a new session can run: the profiles in config.toml, the installed agents, and the shell."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from vigilo.config import Config
from vigilo.errors import VigiloError
from vigilo.replying.model import pasteable
from vigilo.tmux.machine import find_programs
from vigilo.tmux.server import Tmux

PROMPT = "{prompt}"

# Each agent's own way to take a first prompt and stay open. No command at all is the person's shell.
DEFAULT_PROFILES: dict[str, tuple[str, ...]] = {
    # The space keeps a prompt such as "update" from being taken for a subcommand.
    "claude": ("claude", "--", "{prompt} "),
    "codex": ("codex", "--", "{prompt}"),
    "gemini": ("gemini", "--prompt-interactive={prompt}"),
    "opencode": ("opencode", "--prompt={prompt}"),
    "qwen": ("qwen", "--prompt-interactive={prompt}"),
    "aider": ("aider",),
    "shell": (),
}
_SHELL = re.compile(r"(?:ba|da|z|k|c|tc|fi)?sh")
_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")


def all_profiles(config: Config) -> dict[str, tuple[str, ...]]:
    """The configured ones come first, and replace a default of the same name."""
    own = {name: profile.command for name, profile in config.profiles.items()}
    return own | {name: command for name, command in DEFAULT_PROFILES.items() if name not in own}


async def offered_profiles(config: Config, tmux: Tmux) -> dict[str, tuple[str, ...]]:
    """Without the default agents that the machine of `tmux` lacks."""
    _, installed = await find_programs(tmux, [command[0] for command in DEFAULT_PROFILES.values() if command])
    return {
        name: command
        for name, command in all_profiles(config).items()
        if name in config.profiles or not command or command[0] in installed
    }


def takes_prompt(command: Sequence[str]) -> bool:
    return any(PROMPT in argument for argument in command[1:])


def can_work(config: Config, profile: str) -> bool:
    """A person's own profile may fetch its task by itself, which the built-in ones do not."""
    return profile in config.profiles or takes_prompt(all_profiles(config).get(profile, ()))


def profile_argv(config: Config, name: str, prompt: str = "") -> list[str]:
    """The profile's arguments with `prompt` in its place. Without one, those that would hold it are left out."""
    profiles = all_profiles(config)
    if name not in profiles:
        raise VigiloError(
            "no_profile", f"No profile is called {name!r}; there are {', '.join(profiles)}.", 422
        )
    command, prompt = profiles[name], pasteable(prompt)
    if _prompt_is_code(command):
        message = (
            f"The profile {name!r} would run a prompt as a command. Give {PROMPT} an argument of its own, "
            'which a script can use as "$1".'
        )
        raise VigiloError("bad_profile", message, 422)
    if not prompt.strip():
        return [argument for argument in command if PROMPT not in argument]
    if not takes_prompt(command):
        message = f"The profile {name!r} takes no first prompt. Start it without one, then reply to it."
        raise VigiloError("no_prompt", message, 422)
    argv: list[str] = []
    for argument in command:
        would_be_flag = argument.startswith(PROMPT) and prompt.startswith("-") and argv[-1] != "--"
        argv.append(argument.replace(PROMPT, f" {prompt}" if would_be_flag else prompt))
    return argv


def _prompt_is_code(command: Sequence[str]) -> bool:
    if command and PROMPT in command[0]:
        return True
    in_shell = False
    for before, argument in pairwise(command):
        in_shell = in_shell or bool(_SHELL.fullmatch(PurePosixPath(before).name))
        if in_shell and _SCRIPT_FLAG.fullmatch(before) and PROMPT in argument:
            return True
    return False
