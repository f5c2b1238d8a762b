"""A reply, and how it went."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from vigilo.cards import Card
from vigilo.errors import VigiloError
from vigilo.tmux.escape import without_controls

TEXT_LIMIT = 256 * 1024

Echo = Literal["seen", "unconfirmed", "partial"]
Kind = Literal["option", "options", "text", "option_text", "key"]
ReplyKey = Literal["Up", "Down", "Left", "Right", "Tab", "Enter", "Space", "Escape", "Interrupt"]
OptionNumber = Annotated[int, Meta(ge=0, le=9999)]
OptionNumbers = Annotated[tuple[OptionNumber, ...], Meta(max_length=100)]

_KINDS: dict[tuple[str, ...], Kind] = {
    ("option",): "option",
    ("options",): "options",
    ("text",): "text",
    ("option", "text"): "option_text",
    ("option", "options", "text"): "option_text",
    ("key",): "key",
}


class Reply(Struct, frozen=True, forbid_unknown_fields=True):
    fingerprint: Annotated[str, Meta(max_length=128)]
    option: OptionNumber | None = None
    options: OptionNumbers | None = None
    text: str | None = None
    key: ReplyKey | None = None
    draft: Literal["append", "replace"] | None = None
    selected: OptionNumber | None = None
    checked: OptionNumbers | None = None

    @property
    def kind(self) -> Kind:
        return _KINDS[self._given()]

    def check(self) -> None:
        if self._given() not in _KINDS:
            message = "Send one of `option`, `options`, `text`, `option` with `text`, or `key`."
            raise VigiloError("bad_request", message)
        if len((self.text or "").encode()) > TEXT_LIMIT:
            raise VigiloError("too_long", "The text is over 256 KiB. Send it as a file instead.", 413)

    def _given(self) -> tuple[str, ...]:
        return tuple(name for name in ("option", "options", "text", "key") if getattr(self, name) is not None)


class Outcome(Struct, frozen=True):
    echo: Echo
    card: Card | None
    message: str = ""


class Stale(Exception):
    """The pane no longer shows what the next step was meant for."""


def refusal(code: str, message: str) -> VigiloError:
    return VigiloError(code, message, 422)


def pasteable(text: str) -> str:
    return without_controls(text).rstrip("\n")
