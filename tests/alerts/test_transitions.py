"""Which changes alert, with time passed in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vigilo.alerts.model import Known, Sighting
from vigilo.alerts.transitions import Transitions

STEP = 0.25


def seen(need=None, content="", **fields):
    return Sighting("a", "billing", need, content, **fields)


WORK = seen(working=True, spinning=True)
SHELL = seen(agent=False)
ASK, OTHER_ASK = seen("ask", "one"), seen("ask", "two")
DONE = seen("wait", "reply", unseen=True)


class Watch:
    def __init__(self, first=WORK, known=None, box=None):
        self.transitions = Transitions(known, box)
        self.now = 100.0
        self.alerts = []
        self.show(first, 5)

    @property
    def kinds(self):
        return [alert.kind for alert in self.alerts]

    def show(self, sighting, seconds):
        """None: the server does not answer."""
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            if sighting is None:
                self.alerts += self.transitions.lose(self.now)
            else:
                self.alerts += self.transitions.observe([sighting], self.now, self.now)
        return self

    def resized(self, sighting):
        return sighting._replace(resized_at=self.now)


STORIES = {
    "a question": ([(ASK, 600)], ["ask"]),
    "one question straight after another": ([(ASK, 5), (OTHER_ASK, 5)], ["ask", "ask"]),
    "the same question after more work": ([(ASK, 5), (WORK, 3), (ASK, 5)], ["ask", "ask"]),
    "the same line prompt on a later row": ([(ASK, 5), (ASK._replace(occurrence=1), 5)], ["ask", "ask"]),
    "a turn's end": ([(DONE, 60)], ["wait"]),
    "a turn's end whose screen still moves": ([(DONE, 5), (DONE._replace(content="more"), 5)], ["wait"]),
    "two turns": ([(DONE, 5), (WORK, 2), (DONE._replace(content="next"), 5)], ["wait", "wait"]),
    "a crash": ([(seen("dead"), 60)], ["dead"]),
    "an unreadable screen": ([(seen("unsure"), 60)], ["unsure"]),
    "an unreadable screen that turns readable": ([(seen("unsure", unseen=True), 9), (DONE, 9)], ["unsure"]),
    "a question that flashes by": ([(ASK, 0.5), (WORK, 5)], []),
    "a question that blinks out": ([(ASK, 5), (WORK, 0.75), (ASK, 5)], ["ask"]),
    "a question that is redrawn by halves": ([(ASK, 5), (OTHER_ASK, 0.25), (ASK, 5)], ["ask"]),
    "a question that is first drawn by halves": ([(OTHER_ASK, 0.25), (ASK, 5)], ["ask"]),
    "a spinner that flashes": ([(seen("wait", "reply"), 5), (WORK, 3), (DONE, 5)], []),
    "a refusal at the desk": ([(ASK, 5), (seen("wait"), 5)], ["ask"]),
    "a command's end": ([(seen(agent=False, working=True, spinning=True), 9), (SHELL, 5)], []),
    "an agent that starts": ([(SHELL, 1), (seen(working=True), 1.25), (DONE, 5)], []),
    "an agent that starts on a blank screen": ([(SHELL, 1), (seen("unsure"), 2), (seen("wait"), 5)], []),
    "an agent that starts with a short task": ([(SHELL, 1), (WORK, 2), (DONE, 5)], ["wait"]),
    "a password prompt after a long command": ([(SHELL, 1), (DONE._replace(agent=False), 5)], ["wait"]),
    "an outage that changes nothing": ([(ASK, 5), (None, 600), (ASK, 9)], ["ask"]),
    "a question asked during an outage": ([(None, 600), (ASK, 9)], ["ask"]),
}


@pytest.mark.parametrize(("steps", "kinds"), STORIES.values(), ids=STORIES)
def test_story(steps, kinds):
    watch = Watch()
    for sighting, seconds in steps:
        watch.show(sighting, seconds)
    assert watch.kinds == kinds


def test_nothing_is_believed_without_a_fresh_look():
    transitions = Transitions({})
    assert transitions.observe([ASK], 10, 0) == transitions.observe([ASK], 20, 10.1) == []
    assert transitions.checks_due() == [10.4]
    assert len(transitions.observe([ASK], 21, 20)) == 1


def test_a_resize_is_no_news_even_if_it_hides_the_question():
    watch = Watch().show(ASK, 5)
    watch.show(watch.resized(OTHER_ASK), 9)
    resized_at = watch.now
    watch.show(seen(working=True, resized_at=resized_at), 2.5).show(seen("unsure", resized_at=resized_at), 60)
    watch.show(watch.resized(ASK), 9)
    assert watch.kinds == ["ask"]
    assert not watch.alerts[0].over


def test_a_question_that_comes_with_a_resize_is_news():
    watch = Watch()
    assert watch.show(watch.resized(ASK), 5).kinds == ["ask"]


def test_an_answer_makes_the_same_question_news_once():
    watch = Watch().show(ASK, 5).show(WORK._replace(replying=True), 0.25).show(ASK._replace(replying=True), 2)
    assert watch.kinds == ["ask"]
    again = ASK._replace(answered_at=watch.now)
    watch.show(again, 5).show(WORK._replace(answered_at=again.answered_at), 0.5).show(again, 5)
    assert watch.kinds == ["ask", "ask"]


def test_a_question_that_never_holds_still_alerts_a_few_times_and_not_for_ever():
    watch = Watch()
    for second in range(120):
        watch.show(seen("ask", str(second)), 1)
    assert 1 <= len(watch.alerts) <= 5
    count = len(watch.alerts)
    assert len(watch.show(OTHER_ASK, 5).alerts) == count + 1


@pytest.mark.parametrize("sighting", [ASK, DONE, seen("dead"), seen("unsure")])
def test_the_first_start_is_silent(sighting):
    assert Watch(sighting).kinds == []


@pytest.mark.parametrize(
    ("known", "kinds"), [({"a": Known("ask", "one")}, []), ({"a": Known("ask", "x")}, ["ask"]), ({}, ["ask"])]
)
def test_a_restart_announces_only_a_new_question_and_once(known, kinds):
    watch = Watch(ASK, known)
    assert watch.kinds == kinds
    assert Watch(ASK, watch.transitions.known(set())).kinds == []


def test_a_question_that_was_held_back_is_still_news_after_a_restart():
    watch = Watch().show(ASK, 5)
    assert Watch(ASK, watch.transitions.known(set(watch.alerts))).kinds == ["ask"]


def test_an_alert_is_in_doubt_during_a_flicker_and_over_after_it():
    watch = Watch().show(ASK, 5).show(WORK, 0.5)
    (alert,) = watch.alerts
    assert (alert.in_doubt, alert.over) == (True, False)
    watch.show(WORK, 2)
    assert alert.over


def test_a_turn_that_was_looked_at_is_over():
    assert Watch().show(DONE, 5).show(DONE._replace(unseen=False), 1).alerts[0].over


@pytest.mark.parametrize(
    ("box", "before", "seconds", "kinds"),
    [
        ("ci", WORK, 3600, ["unreachable"]),
        ("ci", WORK, 30, []),
        ("ci", SHELL, 3600, []),
        (None, WORK, 3600, []),
    ],
)
def test_only_a_working_box_that_stays_away_alerts(box, before, seconds, kinds):
    watch = Watch(before, box=box).show(None, seconds).show(before, 5)
    assert watch.kinds == kinds
    assert all(alert.over for alert in watch.alerts)


_SIGHTINGS = st.sampled_from([WORK, SHELL, ASK, OTHER_ASK, DONE, seen("dead"), seen("unsure"), None])


@given(st.lists(st.tuples(_SIGHTINGS, st.sampled_from([0.25, 1, 4])), max_size=12))
def test_whatever_came_before_a_new_question_alerts_exactly_once(steps):
    watch = Watch()
    for sighting, seconds in steps:
        watch.show(sighting, seconds)
    count = len(watch.alerts)
    watch.show(seen("ask", "new"), 30)
    assert watch.kinds[count:] == ["ask"]
    assert [alert.over for alert in watch.alerts] == [True] * count + [False]
