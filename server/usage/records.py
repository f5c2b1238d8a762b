"""One line of a Claude Code or Codex log, as counters. The decoder skips every field that is not named here."""

import hashlib
import json
from datetime import datetime
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from vigilo.usage.model import Count, Epoch, Percent, Provider, Tokens, Window

Shape = TypeVar("Shape")
Moment = Annotated[datetime, Meta(tz=True)]


class Spent(NamedTuple):
    """One response. `key` is the same wherever it is repeated, and `tokens` is None if not recognised."""

    key: int
    provider: Provider
    at: float | None
    tokens: Tokens | None


class _Event(Struct):
    type: str = ""
    turn_id: str | None = None


class _Envelope(Struct):
    type: str = ""
    payload: _Event | None = None


class _Dated(Struct):
    timestamp: Moment


class _ClaudeUsage(Struct):
    input_tokens: Count
    output_tokens: Count
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class _ClaudeMessage(Struct):
    id: str
    usage: _ClaudeUsage


class _ClaudeRecord(_Dated):
    message: _ClaudeMessage


class _CodexUsage(Struct, frozen=True):
    input_tokens: Count
    output_tokens: Count
    cached_input_tokens: Count
    cache_write_input_tokens: Count = 0

    def tokens(self) -> Tokens:
        read, written = self.cached_input_tokens, self.cache_write_input_tokens
        return Tokens(self.input_tokens - read - written, read, written, self.output_tokens)


class _CodexInfo(Struct):
    total_token_usage: _CodexUsage
    last_token_usage: _CodexUsage


class _CodexCounts(Struct):
    info: _CodexInfo | None


class _CodexRecord(_Dated):
    payload: _CodexCounts


class _CodexWindow(Struct):
    used_percent: Percent
    window_minutes: Annotated[int, Meta(gt=0, le=10**6)] | None = None
    resets_at: Epoch | None = None


class _CodexLimits(Struct):
    primary: _CodexWindow | None
    secondary: _CodexWindow | None = None
    limit_id: str | None = None


class _CodexQuota(Struct):
    rate_limits: _CodexLimits | None = None


class _CodexQuotaRecord(Struct):
    payload: _CodexQuota


class Thread(Struct):
    """What has to be remembered from one line of a Codex log to the next."""

    turn: int | None = None
    total: Tokens | None = None
    answered: bool = False


def digest(*parts: object) -> int:
    """An identifier as a number that SQLite can key on."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest(), signed=True)


def read_line(line: bytes, thread: Thread) -> tuple[Spent | None, list[Window]]:
    envelope = _decode(line, _Envelope) or _Envelope()
    if envelope.type == "assistant":
        return _claude_response(line), []
    # Codex's token_usage_record repeats the tokens of token_count, which alone has the limits.
    if envelope.type == "token_usage_record":
        thread.answered = True
    if envelope.type == "event_msg" and (event := envelope.payload):
        if event.type == "token_count":
            return _codex_response(line, thread), _codex_windows(line)
        if event.type == "task_started" and event.turn_id:
            thread.turn = digest(event.turn_id)
    return None, []


def _decode(line: bytes, shape: type[Shape]) -> Shape | None:
    try:
        try:
            return msgspec.json.decode(line, type=shape)
        except msgspec.ValidationError:
            return None
        except msgspec.DecodeError:
            # JavaScript writes half an emoji where it cuts a text, which only this parser lets pass.
            return msgspec.convert(json.loads(line), shape)
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None


def _moment(line: bytes) -> float | None:
    dated = _decode(line, _Dated)
    return dated.timestamp.timestamp() if dated else None


def _unrecognised(line: bytes, provider: Provider) -> Spent:
    return Spent(digest(line.strip()), provider, _moment(line), None)


def _claude_response(line: bytes) -> Spent:
    if not (record := _decode(line, _ClaudeRecord)):
        return _unrecognised(line, "claude")
    usage = record.message.usage
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    tokens = Tokens(usage.input_tokens, read, written, usage.output_tokens)
    return Spent(digest("claude", record.message.id), "claude", record.timestamp.timestamp(), tokens)


def _codex_response(line: bytes, thread: Thread) -> Spent | None:
    if not (record := _decode(line, _CodexRecord)):
        return _unrecognised(line, "codex")
    if not (info := record.payload.info):
        return None
    before, total = thread.total, info.total_token_usage.tokens()
    thread.total = total
    last = info.last_token_usage.tokens()
    # A fork starts from its parent's figures, and news of the limits alone repeats the figures.
    inherited = before is None and total != last and thread.turn is not None and not thread.answered
    if total == before or inherited:
        return None
    tokens = (before and _growth(before, total)) or last
    if tokens.input < 0:
        return _unrecognised(line, "codex")
    at = record.timestamp.timestamp()
    return Spent(digest("codex", thread.turn or at, total), "codex", at, tokens)


def _growth(before: Tokens, after: Tokens) -> Tokens | None:
    parts = [new - old for old, new in zip(*map(msgspec.structs.astuple, (before, after)), strict=True)]
    return Tokens(*parts) if min(parts) >= 0 else None


def _codex_windows(line: bytes) -> list[Window]:
    if (at := _moment(line)) is None:
        return []
    if not (record := _decode(line, _CodexQuotaRecord)):
        return [Window.of("codex", "log", at)]
    limits = record.payload.rate_limits
    # Any other id is the separate allowance of one model.
    if not limits or limits.limit_id not in (None, "codex"):
        return []
    return [
        Window.of("codex", "log", at, each.window_minutes, each.used_percent, each.resets_at)
        for each in (limits.primary, limits.secondary)
        if each
    ]
