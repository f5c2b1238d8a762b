"""Presence, bursts, quiet hours and retries, with time passed in."""

from datetime import datetime

import pytest

from vigilo.alerts.model import NEVER, Alert
from vigilo.alerts.outbox import Outbox
from vigilo.alerts.pacing import Pacing
from vigilo.alerts.preferences import Preferences, QuietHours


def questions(count):
    return [Alert.of_card(str(n), f"s{n}", "ask") for n in range(count)]


def pushes(arrivals, present_at=lambda now: NEVER, seconds=400):
    """(time, number of alerts) for each push, given the times at which questions arrive."""
    pacing, outbox, sent = Pacing(), Outbox(), []
    alerts = questions(len(arrivals))
    for now in (step / 4 for step in range(seconds * 4)):
        raised = [alert for alert, at in zip(alerts, arrivals, strict=True) if at == now]
        outbox.add(pacing.release(raised, now, present_at(now)))
        while taken := take(outbox, now):
            sent.append((now, len(taken)))
            outbox.sent()
    return sent


def take(outbox, now, quiet=False):
    return outbox.take(now, lambda alert: True, quiet=quiet)


def test_a_few_alerts_go_at_once_and_each_by_itself():
    assert pushes([1, 1, 1, 9]) == [(1, 1), (1, 1), (1, 1), (9, 1)]


def test_a_burst_is_one_summary():
    assert pushes([1] * 6 + [2] * 14) == [(3.5, 20)]


def test_a_burst_that_goes_on_is_still_reported():
    assert pushes([0] * 3 + [n / 2 for n in range(30)]) == [(10, 24), (16, 9)]


def test_a_push_waits_until_the_person_has_stopped_for_30_seconds():
    assert pushes([5, 8], lambda now: min(now, 20)) == [(50, 2)]


def test_a_push_waits_three_minutes_at_most():
    assert pushes([5], lambda now: now) == [(185, 1)]


def test_what_was_dealt_with_meanwhile_is_not_released():
    pacing, (answered, flickering) = Pacing(), questions(2)
    assert pacing.release([answered, flickering], 0, 0) == []
    answered.ended = flickering.in_doubt = True
    assert pacing.release([], 30, 0) == []
    flickering.in_doubt = False
    assert pacing.release([], 31, 0) == [flickering]


def test_quiet_hours_end_in_one_push_of_what_is_still_true():
    outbox, alerts = Outbox(), questions(3)
    outbox.add(alerts)
    assert take(outbox, 0, quiet=True) == []
    alerts[0].ended = True
    assert take(outbox, 1) == alerts[1:]


def test_retries_back_off_obey_the_service_and_stop_when_untrue():
    outbox, (alert,) = Outbox(), questions(1)
    outbox.add([alert])
    now, waits = 0, []
    for retry_after in (0, 0, 90, 0):
        assert take(outbox, now) == [alert]
        outbox.retry(now, retry_after)
        assert take(outbox, outbox.retry_at - 0.1) == []
        waits.append(outbox.retry_at - now)
        now = outbox.retry_at
    assert waits == [1, 2, 90, 8]
    alert.ended = True
    assert take(outbox, now) == outbox.waiting == []


@pytest.mark.parametrize(
    ("zone", "start", "end", "moment", "quiet"),
    [
        ("Asia/Tokyo", "22:00", "07:00", "2026-06-01T12:59Z", False),
        ("Asia/Tokyo", "22:00", "07:00", "2026-06-01T13:00Z", True),
        ("Asia/Tokyo", "22:00", "07:00", "2026-06-01T21:59Z", True),
        ("Asia/Tokyo", "22:00", "07:00", "2026-06-01T22:00Z", False),
        ("Europe/Berlin", "22:00", "07:00", "2026-03-28T05:30Z", True),
        ("Europe/Berlin", "22:00", "07:00", "2026-03-29T05:30Z", False),  # the clocks went forward
        ("Asia/Kolkata", "13:00", "14:00", "2026-06-01T07:45Z", True),
        ("Asia/Kolkata", "13:00", "14:00", "2026-06-01T13:30Z", False),
    ],
)
def test_quiet_hours_are_in_the_devices_zone(zone, start, end, moment, quiet):
    preferences = Preferences(quiet_hours=QuietHours(start, end), time_zone=zone)
    assert preferences.is_quiet(datetime.fromisoformat(moment).timestamp()) == quiet
