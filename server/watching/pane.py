"""What the watcher remembers of one pane."""

import asyncio
import hashlib
import secrets

from msgspec.structs import replace

from vigilo.cards import Card
from vigilo.reading import Patterns, read, styled_rows
from vigilo.reading.model import Reading, Row, State
from vigilo.tmux.records import Frame, Place, RawFrame
from vigilo.tmux.server import Tmux
from vigilo.tmux.tty import TtyMode, is_reading, tty_mode
from vigilo.watching.settling import Settling

SNAPSHOT_ROWS = 18
# Where the person has to read the screen itself in order to answer.
FULL_SNAPSHOT_ROWS = 60
ERASED_SECONDS = 0.5
# Occurrences are counted from zero at each start, so a fingerprint from an earlier run must match nothing.
_RUN = secrets.token_hex(8)


def _digest(*parts: object, size: int) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=size).hexdigest()


class Pane:
    def __init__(self, tmux: Tmux, raw: RawFrame, place: Place, patterns: Patterns, now: float) -> None:
        self.id = _digest(tmux.box and tmux.box.ssh, raw.server_id, raw.pane_id, size=6)
        self.tmux = tmux
        self.place = place
        self.name = place.session_name
        self.repo: str | None = None
        self.client: str | None = None
        self.lock = asyncio.Lock()
        self.vanished_at: float | None = None
        self.ending = False  # it is being ended on purpose, so its going is no death
        self.held = False  # we are scrolling it, so what it shows means nothing
        self.dismissed = False
        self.unconfirmed = False
        self.arrow_at = float("-inf")  # when we last moved a highlight
        self.answered_at = float("-inf")
        self.raw = raw
        self.frame, self.tty, self.reading = self._read(raw, patterns, None)
        self.settling = Settling(self.reading, now)
        self.content_since = now
        self._occurrence = 0
        self._messages = 0
        self._snapshot: tuple[Row, ...] | None = None

    @property
    def state(self) -> State:
        if self.vanished_at is not None:
            return "dead"
        if self.dismissed and not self.frame.facts.pane_dead:
            return "idle"
        return self.settling.state

    @property
    def has_ended(self) -> bool:
        return self.vanished_at is not None or bool(self.frame.facts.pane_dead)

    @property
    def content(self) -> tuple[str, int | None]:
        """What would take an answer. On a screen that we cannot read, that is all of it."""
        return self.reading.fingerprint, self.reading.progress if self.reading.unsure else None

    @property
    def at_composer(self) -> bool:
        entry = self.reading.entry
        return self.reading.ask is None and entry is not None and entry.kind == "composer"

    @property
    def fingerprint(self) -> str:
        # An agent's input box is the same reader after a redraw or a dialog, until a message uses it up.
        count = self._messages if self.at_composer else self._occurrence
        return _digest(_RUN, self.id, self.content, count, self.vanished_at, size=12)

    @property
    def summary(self) -> tuple[object, ...]:
        """What a person must learn of at once when it changes."""
        return self.state, self.settling.unsure, self.fingerprint, self.reading.ask

    def update(self, raw: RawFrame, patterns: Patterns, now: float, *, force: bool = False) -> bool:
        """Take a new frame, and say whether it differs from the last."""
        if self.held:
            return False
        if raw.looks_like(self.raw) and not force:
            self.raw = raw
            return False
        frame, reading, content = self.frame, self.reading, self.content
        alive = reading.agent if reading.state in ("ask", "wait", "work") or self.state == "dead" else None
        fresh = self._read(raw, patterns, alive)
        if reading.ask and not fresh[2].ask and now - self.arrow_at < ERASED_SECONDS:
            return False  # caught between erasing the dialog and drawing it again
        self.raw, (self.frame, self.tty, self.reading) = raw, fresh
        self._snapshot = None
        resized = (frame.facts.width, frame.facts.height) != (self.frame.facts.width, self.frame.facts.height)
        respawned = frame.pane_pid != self.frame.pane_pid
        if content != self.content or respawned or (not resized and self._asked_again(frame, reading)):
            self._occurrence += 1
            self.content_since = now
            self.unconfirmed = False
        if reading.agent != self.reading.agent or respawned:
            self._messages += 1
        self.settling.observe(self.reading, now, resized=resized)
        self.dismissed = self.dismissed and self.settling.state == "dead"
        return True

    def use_up(self, fingerprint: str, now: float) -> None:
        """Make sure that `fingerprint`, which was just answered, never matches again."""
        self._messages += 1
        if self.fingerprint == fingerprint:
            self.renew_fingerprint()
        self.answered_at = now
        self.settling.unseen = False

    def renew_fingerprint(self) -> None:
        self._occurrence += 1

    def card(self, now: float, unreachable_since: float | None) -> Card:
        reading, state = self.reading, self.state
        live = self.vanished_at is None
        entry = reading.entry if live else None
        return Card(
            id=self.id,
            name=self.name,
            server=self.tmux.name,
            repo=self.repo,
            client=self.client,
            created=self.place.session_created,
            command=self.frame.facts.command or "",
            agent=reading.agent,
            state=state,
            since=int(now - (self.settling.since if self.vanished_at is None else self.vanished_at)),
            task=reading.task,
            signals=reading.signals,
            snapshot=self._rows(),
            columns=self.frame.facts.width or 0,
            fingerprint=self.fingerprint,
            ask=reading.ask if state == "ask" else None,
            unsure=live and self.settling.unsure,
            accepts_text=entry is not None and state != "ask",
            multiline=entry is not None and entry.multiline,
            secret=entry is not None and entry.secret,
            draft=entry.text if entry and entry.text and not entry.secret else None,
            can_interrupt=state == "work" and bool(reading.interrupt),
            unseen=live and self.settling.unseen,
            unconfirmed=live and self.unconfirmed,
            unreachable=None if unreachable_since is None else int(now - unreachable_since),
        )

    def _read(
        self, raw: RawFrame, patterns: Patterns, agent: str | None
    ) -> tuple[Frame, TtyMode | None, Reading]:
        frame = raw.decode()
        facts = frame.facts
        may_read_a_line = facts.cursor_visible and not facts.pane_dead and self.tmux.box is None
        mode = tty_mode(frame.tty) if may_read_a_line else None
        if mode is not None:
            reads_line = mode.canonical and is_reading(frame.pane_pid)
            facts = replace(facts, hides_input=mode.hides_input, reads_line=reads_line)
        return frame, mode, read(frame.capture, facts, patterns, agent)

    def _asked_again(self, frame: Frame, reading: Reading) -> bool:
        """Whether a line prompt like the last one now stands on a later row."""
        entries = reading.entry, self.reading.entry
        if not all(entry and entry.kind == "line" and not entry.text for entry in entries):
            return False
        before, after = (each.history_size + (each.facts.cursor_y or 0) for each in (frame, self.frame))
        return before != after and self.reading.state != "idle"

    def _rows(self) -> tuple[Row, ...]:
        if self._snapshot is None:
            reading = self.reading
            limit = FULL_SNAPSHOT_ROWS if reading.ask or reading.unsure else SNAPSHOT_ROWS
            # An agent on the alternate screen can leave more blank rows than the limit above its input box.
            rows = [y for y in reading.preview if any(reading.lines[max(y - 1, 0) : y + 1])]
            self._snapshot = styled_rows(self.frame.capture, rows[-limit:])
        return self._snapshot
