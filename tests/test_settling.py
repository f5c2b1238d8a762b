from vigilo.reading.model import Entry, Reading
from vigilo.watching.settling import Settling


def frame(state, progress=0, *, unsure=False, draft=""):
    entry = None if unsure or state == "ask" else Entry("composer", draft)
    return Reading(state, "claude", "", "", (), range(0), (), progress, entry=entry, unsure=unsure)


def play(*frames, step=0.5, resized_at=None):
    """What is shown, without repeats, for frames `step` apart that are followed by ten still seconds."""
    settling = Settling(frames[0], 0)
    shown = []
    for index in range(len(frames) + int(10 / step)):
        if 0 < index < len(frames):
            settling.observe(frames[index], index * step, resized=index == resized_at)
        settling.settle(index * step)
        label = "unsure" if settling.unsure else "unseen" if settling.unseen else settling.state
        if shown[-1:] != [label]:
            shown.append(label)
    return shown


def test_a_gap_between_spinners_is_not_the_end_of_a_turn():
    assert play(frame("wait"), frame("work"), frame("wait"), frame("work"), frame("wait")) == [
        "wait",
        "work",
        "unseen",
    ]


def test_output_with_no_spinner_prolongs_a_turn():
    assert play(frame("work"), *(frame("wait", n) for n in range(20))) == ["work", "unseen"]


def test_output_that_keeps_coming_starts_a_turn_but_a_single_change_does_not():
    assert play(*(frame("wait", n) for n in range(10))) == ["wait", "work", "unseen"]
    assert play(frame("wait", 0), frame("wait", 1), frame("wait", 2)) == ["wait"]


def test_typing_and_resizing_are_not_work():
    assert play(*(frame("wait", n, draft="x" * n) for n in range(10))) == ["wait"]
    assert play(*(frame("wait", n) for n in range(6)), resized_at=1) == ["wait"]


def test_a_question_shows_at_once_and_rejecting_it_is_no_finished_turn():
    assert play(frame("work"), frame("ask"), frame("wait", 1), step=0.1) == ["work", "ask", "wait"]
    assert play(frame("ask"), frame("wait", unsure=True), frame("wait", 1), step=0.1) == [
        "ask",
        "work",
        "wait",
    ]


def test_a_screen_that_cannot_be_read_is_loud_once_it_stands_still():
    assert play(frame("work"), frame("wait", 1, unsure=True)) == ["work", "unsure"]
    assert play(frame("wait"), frame("wait", 1, unsure=True)) == ["wait", "unsure"]


def test_a_half_drawn_frame_is_not_unsure():
    assert play(frame("wait"), frame("wait", unsure=True), frame("wait")) == ["wait"]
