"""Keeping text as text in tmux's three languages: commands, formats and searches."""

import re

_FORMAT_SYNTAX = re.compile(r"[#,}]")
_REGEX_SYNTAX = re.compile(r"[\\^$.|?*+(){}\[]")


def quoted(text: str) -> str:
    """One argument in a tmux script."""
    return "'" + text.replace("'", "'\\''").replace("\n", "'\"\\n\"'") + "'"


def quoted_bytes(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def literal(text: str) -> str:
    """Text inside a format, where `#(...)` would run a command."""
    # tmux takes `##[` for the start of a style, and leaves it as it is.
    return _FORMAT_SYNTAX.sub(r"#\g<0>", text).replace("#[", "##{l:[}")


def row_search(row: str) -> str:
    """A format that expands to the number, from 1, of the first row that equals `row`, or to 0."""
    pattern = _REGEX_SYNTAX.sub(r"\\\g<0>", row)
    return f"#{{C/r:^{literal(pattern)}$}}"
