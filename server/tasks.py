"""Background tasks that end with their owner, and whose failures are logged rather than fatal."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, Self, TypeVar

from vigilo.errors import VigiloError

Result = TypeVar("Result")

log = logging.getLogger(__name__)
_abandoned: set[asyncio.Task[Any]] = set()  # the loop itself holds a task only weakly


async def uninterrupted(work: Coroutine[Any, Any, Result]) -> Result:
    """`work` runs to its end even if the caller is cancelled. A refusal that nobody is left to hear is no fault."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        _abandoned.add(task)
        task.add_done_callback(_finished_unheard)
        raise
    return task.result()


def _finished_unheard(task: asyncio.Task[Any]) -> None:
    _abandoned.discard(task)
    if not task.cancelled() and (error := task.exception()) and not isinstance(error, VigiloError):
        log.error("A background task failed", exc_info=error)


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A background task failed", exc_info=error)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
