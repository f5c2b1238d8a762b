import pytest
from hypothesis import given
from hypothesis import strategies as st

from vigilo.errors import VigiloError
from vigilo.terminal.input import (
    PASTE_LIMIT,
    PIECE_CHARACTERS,
    InputParser,
    Keys,
    Mouse,
    Pasted,
    Report,
    pastable,
)
from vigilo.tmux.keytable import ESCAPE, PRIVATE_KEYS

FRAGMENTS = [
    "\x1b",
    "[",
    "<",
    "0;",
    "1",
    "M",
    "200~",
    "201~",
    "\x1b[200~",
    "\x1b[201~",
    "]",
    "\x07",
    "é",
    *PRIVATE_KEYS,
]
awkward = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)


def parse(*frames):
    parser = InputParser()
    return [(type(piece), *piece) for frame in frames for piece in parser.feed(frame)]


@pytest.mark.parametrize(
    ("data", "pieces"),
    [
        (b"\x1b", [(Keys, ESCAPE)]),
        (b"a\x1b[1;5Cb\x1b", [(Keys, "a"), (Keys, "\x1b[1;5C"), (Keys, "b"), (Keys, ESCAPE)]),
        (b"\x1b[<0;3;4M", [(Mouse, "\x1b[<0;3;4M", 2, 3)]),
        (b"\x1b[M !!", []),
        (b"\x1b[?1;2c\x1b[I", [(Report, "\x1b[?1;2c"), (Report, "\x1b[I")]),
        (b"\x1b]11;rgb:0/0/0\x1b\\", [(Report, "\x1b]11;rgb:0/0/0\x1b\\")]),
    ],
)
def test_input_is_sorted_by_kind(data, pieces):
    assert parse(data) == pieces


@given(st.text(st.characters(codec="utf-8", exclude_characters=["\x1b", *PRIVATE_KEYS])), st.integers(1, 5))
def test_text_survives_any_framing(text, size):
    data = text.encode()
    frames = [data[start : start + size] for start in range(0, len(data), size)]
    assert "".join(piece[1] for piece in parse(*frames)) == text


@given(awkward)
def test_no_piece_can_stand_in_for_a_check(text):
    for kind, piece, *_ in parse(text.encode()):
        if kind is not Pasted:
            assert piece == ESCAPE or not set(piece) & set(PRIVATE_KEYS)
            assert len(piece) <= PIECE_CHARACTERS
            assert "\x1b[200~" not in piece


@given(awkward)
def test_a_paste_cannot_end_itself(text):
    assert "\x1b" not in pastable(text)


def test_an_endless_paste_is_refused():
    with pytest.raises(VigiloError, match="256 KiB"):
        parse(b"\x1b[200~", b"x" * PASTE_LIMIT, b"x")
