"""What is known of usage. No field here can hold conversation text, and a figure of None means unknown."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

STALE_SECONDS = 30 * 60
FIVE_HOURS, WEEK = 5 * 60, 7 * 24 * 60
# Reset times move a little from one response to the next, and some versions give a window a minute short.
SLACK_MINUTES = 10

Provider = Literal["claude", "codex"]
Source = Literal["screen", "statusline", "log"]
Basis = Literal["reported", "estimated"]
Metric = Literal["tokens", "context_tokens", "context", "cost", "limit"]
Period = Literal["today", "week", "all"]

# The bounds turn away another unit, such as milliseconds, and keep sums within SQLite's integers.
Count = Annotated[int, Meta(ge=0, le=10**12)]
Amount = Annotated[float, Meta(ge=0, le=10**9)]
Percent = Annotated[float, Meta(ge=0, le=1000)]
Epoch = Annotated[float, Meta(ge=10**9, le=10**10)]


class Tokens(Struct, frozen=True):
    """Parts that do not overlap: `input` is what was neither read from a cache nor written to one."""

    input: int
    cache_read: int
    cache_write: int
    output: int


class Window(Struct, frozen=True):
    """A quota window. `utilisation` is the share consumed, from 0 to 1; times are epoch seconds."""

    provider: Provider
    window: str
    minutes: int | None
    utilisation: float | None
    resets_at: float | None
    observed_at: float
    source: Source
    basis: Basis = "reported"
    stale: bool = False

    @classmethod
    def of(
        cls,
        provider: Provider,
        source: Source,
        observed_at: float,
        minutes: int | None = None,
        percent: float | None = None,
        resets_at: float | None = None,
    ) -> "Window":
        name = "unknown" if minutes is None else f"{minutes}_minutes"
        for known, length in (("five_hour", FIVE_HOURS), ("weekly", WEEK)):
            if minutes is not None and abs(minutes - length) <= SLACK_MINUTES:
                name, minutes = known, length
        utilisation = None if percent is None else min(percent / 100, 1.0)
        return cls(provider, name, minutes, utilisation, resets_at, observed_at, source)

    @property
    def key(self) -> str:
        return f"{self.provider}/{self.window}"

    def as_of(self, now: float) -> "Window":
        over = self.resets_at is not None and self.resets_at <= now
        return replace(self, stale=over or is_old(self.observed_at, now))


class Reading(Struct, frozen=True):
    """One figure of one session. `cost` is in US dollars, and `context` is the share consumed."""

    metric: Metric
    value: float | None
    source: Source
    basis: Basis
    observed_at: float
    stale: bool = False


class Session(Struct, frozen=True):
    """`card` and `name` are None for a session outside the watched tmux servers."""

    card: str | None
    name: str | None
    agent: str | None
    readings: list[Reading]


class Total(Struct, frozen=True):
    """A provider's tokens in the allowed logs. One record that is not recognised makes them unknown."""

    provider: Provider
    period: Period
    tokens: int | None
    parts: Tokens | None
    unrecognised: int
    observed_at: float
    source: Source = "log"
    basis: Basis = "reported"
    stale: bool = False


class Folder(Struct, frozen=True):
    path: str
    problem: str | None = None


class Progress(Struct, frozen=True):
    """In bytes. Both are 0 while the files are being listed."""

    done: int = 0
    total: int = 0


class Report(Struct, frozen=True):
    windows: list[Window] = []
    sessions: list[Session] = []
    totals: list[Total] = []
    folders: list[Folder] = []
    importing: Progress | None = None


def is_old(observed_at: float, now: float) -> bool:
    return now - observed_at > STALE_SECONDS


def to_the_minute(moment: float) -> float:
    """For what is observed again and again, so that an unchanged figure is not stored or sent each time."""
    return moment // 60 * 60
