"""Waiting on something that another program or a person does."""

import time
from collections.abc import Callable
from typing import TypeVar

Found = TypeVar("Found")


def wait_for(probe: Callable[[], Found], seconds: float, interval: float = 0.25) -> Found:
    """The first truthy result of `probe`, or its last one."""
    deadline = time.monotonic() + seconds
    while not (found := probe()) and time.monotonic() < deadline:
        time.sleep(interval)
    return found
