from itertools import pairwise

from benchmarks.accuracy import PANES


async def test_blank_rows_do_not_crowd_the_transcript_out_of_a_snapshot(tmux, server):
    tmux.replay("agent", PANES / "claude" / "v21-work-todos-120x40.ansi")
    rows = (await server.card("agent", state="work", agent="claude"))["snapshot"]
    assert sum(map(bool, rows)) > 8
    assert all(above or below for above, below in pairwise(rows))
