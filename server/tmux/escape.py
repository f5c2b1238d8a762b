"""Keeping text as text in tmux's commands, formats, searches and pastes."""

import re

_FORMAT_SYNTAX = re.compile(r"[#,}]")
_REGEX_SYNTAX = re.compile(r"[\\^$.|?*+(){}\[]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def quoted(text: str) -> str:
    """One argument in a tmux script."""
    return "'" + text.replace("'", "'\\''").replace("\n", "'\"\\n\"'") + "'"


def quoted_bytes(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def literal(text: str) -> str:
    """Text inside a format, where `#(...)` would run a command."""
    # tmux takes `##[` for the start of a style, and leaves it as it is.
    return _FORMAT_SYNTAX.sub(r"#\g<0>", text).replace("#[", "##{l:[}")


def without_controls(text: str) -> str:
    """Text for a paste, which an escape could end early so that the rest is typed as keys."""
    return _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def row_search(row: str) -> str:
    """A format that expands to the number, from 1, of the first row that equals `row`, or to 0."""
    pattern = _REGEX_SYNTAX.sub(r"\\\g<0>", row)
    return f"#{{C/r:^{literal(pattern)}$}}"
