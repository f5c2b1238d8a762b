"""Running the box's own tools. They get no terminal, so none can stop to ask for a password."""

import asyncio
import shlex

from vigilo.errors import VigiloError
from vigilo.tmux.process import Finished, run_process

PATIENCE = 30.0
COULD_NOT_RUN = 127


async def attempt(*command: str, patience: float = PATIENCE) -> Finished:
    """A program that is missing or hangs is one more that failed."""
    try:
        return await run_process(command, patience=patience)
    except TimeoutError:
        return Finished(COULD_NOT_RUN, b"", f"no answer in {patience:.0f} s")
    except OSError as error:
        return Finished(COULD_NOT_RUN, b"", f"{command[0]}: {error.strerror}")


def run(*command: str) -> Finished:
    return asyncio.run(attempt(*command))


def must_run(*command: str) -> None:
    finished = run(*command)
    if finished.status:
        raise VigiloError("command_failed", f"`{shlex.join(command)}` failed: {reason(finished)}.")


def said(finished: Finished) -> str:
    return finished.output.decode(errors="replace").strip()


def reason(finished: Finished) -> str:
    words = finished.complaint or said(finished) or f"exit status {finished.status}"
    return words.splitlines()[0].rstrip(".")
