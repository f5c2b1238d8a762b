from hypothesis import given
from hypothesis import strategies as st

from vigilo.reading.pages import Page, stitch


def pages(lines, height, step, cover=lambda rows: rows):
    last = max(len(lines) - height, 0)
    views = [lines[top : top + height] for top in (*range(0, last, step), last)]
    views[:-1] = map(cover, views[:-1])
    return [Page((), ("title", *rows, "keys"), ()) for rows in views]


@given(st.integers(1, 200), st.integers(2, 40), st.data())
def test_distinct_rows_come_out_once_and_in_order(count, height, data):
    lines = [f"row {number}" for number in range(count)]
    text, _ = stitch(pages(lines, height, data.draw(st.integers(1, height))))
    assert text.split("\n") == ["title", *lines, "keys"]


def test_a_label_over_the_last_row_is_left_out():
    lines = [f"row {number}" for number in range(50)]
    text, overlapped = stitch(pages(lines, 12, 6, lambda rows: [*rows[:-1], "Jump to bottom"]))
    assert (text.split("\n")[1:-1], overlapped) == (lines, True)


@given(st.lists(st.booleans(), min_size=20, max_size=90), st.integers(4, 12), st.data())
def test_rows_that_repeat_never_cost_one_that_does_not(repeats, height, data):
    lines = ["}" if repeat else f"row {number}" for number, repeat in enumerate(repeats)]
    text, _ = stitch(pages(lines, height, data.draw(st.integers(1, height))))
    assert set(lines) <= set(text.split("\n"))
