import pytest

from vigilo.reading import styled_rows


@pytest.mark.parametrize(
    ("capture", "row"),
    [
        ("plain   ", ("plain",)),
        ("\x1b[1;31ma\x1b[22mb\x1b[0mc", (("a", 1, None, 1), ("b", 1, None, 0), "c")),
        ("\x1b[38;5;200;48;2;1;2;3ma ", (("a ", 200, "#010203", 0),)),
        ("\x1b[38:2::1:2:3;4:3;58;5;1ma", (("a", "#010203", None, 8),)),
        ("\x1b[92;104ma", (("a", 10, 12, 0),)),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", ("link",)),
        ("界\tb", (("界", None, None, 64), "      b")),
        ("e\u0301界\u0301", ("e\u0301", ("界\u0301", None, None, 64))),
        ("\x0elqk\x0fq", ("┌─┐q",)),
    ],
)
def test_runs(capture, row):
    assert styled_rows(capture, range(1)) == (row,)


def test_style_carries_into_the_rows_asked_for():
    assert styled_rows("\x1b[32ma\nb\n\x1b[39m\n", range(1, 3)) == ((("b", 2, None, 0),), ())
