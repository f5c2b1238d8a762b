"""Pure functions from a capture to what it means."""

from vigilo.reading.classify import read
from vigilo.reading.patterns import Patterns
from vigilo.reading.styles import styled_rows

__all__ = ["Patterns", "read", "styled_rows"]
