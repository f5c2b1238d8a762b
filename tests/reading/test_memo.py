"""What reading remembers stays within its budget, and changes no result."""

import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reading.screens import screen
from vigilo.reading import memo
from vigilo.reading.styles import PLAIN, look_after, parse_row, styled_rows

TOKENS = [
    "\x1b[38;2;1;2;3m",
    "\x1b[48;5;7m",
    "\x1b[38;5;9;1m",
    "\x1b[0m",
    "\x1b[4m",
    "\x1b[31m",
    "\x1b[49m",
    "\x0e",
]


@pytest.mark.parametrize(
    "row",
    [
        lambda n: f"line {n} " + "text " * 20,
        lambda n: f"│ \x1b[38;5;{n % 256}m語{n} 🙂\x1b[0m " * 6,
        lambda n: "".join(f"\x1b[38;2;{n % 256};{n // 256};{x}m#" for x in range(40)),
        lambda n: "".join(f"\x1b[38;2;{n % 256};{n // 256};{x}m#" for x in range(100)),
    ],
)
def test_streaming_holds_no_more_than_the_budget(row, monkeypatch):
    monkeypatch.setattr(memo, "BUDGET", 400_000)
    screen("warm up")
    memo.forget()
    tracemalloc.start()
    held = 0
    for frame in range(60):
        rows = [row(frame * 10 + y) for y in range(10)]
        screen(*rows, command="node", cursor_visible=False)
        styled_rows("\n".join(rows), range(10))
        held = max(held, tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held < memo.BUDGET * 1.5  # Python keeps some freed tuples for reuse


@given(st.lists(st.sampled_from(TOKENS), max_size=12))
def test_skipping_a_long_row_leaves_the_look_that_parsing_it_does(tokens):
    row = "x" * memo.LONGEST_ROW + "x".join(["", *tokens, ""])
    assert look_after(row, PLAIN) == parse_row(row, PLAIN)[1]
