"""Logging that cannot leak what a pane showed or a person typed."""

import logging
import traceback
from types import TracebackType

from vigilo.errors import VigiloError


class WithoutExceptionText(logging.Formatter):
    """An exception's message may quote the data that it choked on, so only its type and place are logged."""

    def formatException(
        self, ei: tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]
    ) -> str:
        _, error, trace = ei
        cause = error.message if isinstance(error, VigiloError) else getattr(error, "strerror", None)
        return "".join(traceback.format_tb(trace)) + type(error).__name__ + (f": {cause}" if cause else "")

    def formatMessage(self, record: logging.LogRecord) -> str:
        # asyncio puts the repr of a failed task or callback, arguments and all, in its message.
        if record.name == "asyncio":
            return "vigilo: the event loop reported a fault"
        return super().formatMessage(record)


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(WithoutExceptionText("vigilo: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
