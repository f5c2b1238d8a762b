import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.usage.samples import status
from vigilo.usage.model import Window
from vigilo.usage.quota import merged, needs_warning
from vigilo.usage.screen import read_signals
from vigilo.usage.statusline import read_status

NOW = 1_800_000_000
HOUR = 3600


def window(percent, resets_in=HOUR, age=0):
    resets_at = None if resets_in is None else NOW + resets_in
    return Window.of("claude", "statusline", NOW - age, 300, percent, resets_at).as_of(NOW)


@pytest.mark.parametrize(
    ("metric", "text", "value", "basis"),
    [
        ("tokens", "47", 47, "reported"),
        ("tokens", "12,150", 12_150, "reported"),
        ("tokens", "1.2k", 1200, "estimated"),
        ("tokens", "1.5M", 1_500_000, "estimated"),
        ("tokens", "1,2k", None, "reported"),
        ("context", "86% context used", 0.86, "reported"),
        ("context", "97% context left", 0.03, "reported"),
        ("context", "Context left until auto-compact: 8%", 0.92, "estimated"),
        ("context", "1250%", None, "reported"),
        ("cost", "$0.04", 0.04, "estimated"),
        ("cost", "€3", None, "estimated"),
    ],
)
def test_screen_figures(metric, text, value, basis):
    [reading] = read_signals({metric: text, "todos": "1/4"}, NOW, False)
    assert (reading.metric, reading.value, reading.basis, reading.source) == (metric, value, basis, "screen")


def test_status_line_figures():
    heard = read_status(status(cost=0.25, five_hour=1, seven_day=80), time.time())
    assert [(each.metric, each.value, each.basis) for each in heard.readings] == [
        ("cost", 0.25, "estimated"),
        ("context", 0.04, "reported"),
        ("context_tokens", 17_000, "reported"),
    ]
    assert [(each.window, each.utilisation) for each in heard.windows] == [
        ("five_hour", 0.01),
        ("weekly", 0.8),
    ]


def test_an_api_key_has_no_windows():
    assert read_status(status(), NOW).windows == []


@pytest.mark.parametrize(
    "limits", [{"five_hour": {"remaining": 0.2}}, {"hourly": {"used_percentage": 5}}, [5]]
)
def test_unrecognised_limits_are_unknown_and_spoil_nothing_else(limits):
    heard = read_status({**status(), "rate_limits": limits}, NOW)
    assert [each.utilisation for each in heard.windows] == [None]
    assert heard.readings[0].value == 0.5


@given(st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers()))
def test_utilisation_is_a_share_or_unknown(percent):
    [reading] = read_status(status(five_hour=percent), NOW).windows
    assert reading.utilisation is None or 0 <= reading.utilisation <= 1


def test_a_window_goes_stale_with_age_or_at_its_reset():
    assert [each.stale for each in (window(5), window(5, age=HOUR), window(5, resets_in=-1))] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("held", "new", "believed"),
    [
        (window(60), window(70), 0.7),
        (window(60), window(20), 0.6),
        (window(60, age=HOUR), window(20), 0.2),
        (window(95, resets_in=-60), window(2, resets_in=5 * HOUR), 0.02),
        (window(2, resets_in=4 * HOUR, age=HOUR), window(95, resets_in=-HOUR), 0.02),
    ],
)
def test_an_idle_session_does_not_undo_a_busy_one(held, new, believed):
    assert [each.utilisation for each in merged([held], [new], NOW)] == [believed]


@pytest.mark.parametrize(
    ("reading", "warned_until", "due"),
    [
        (window(89.9), None, False),
        (window(90), None, True),
        (window(None), None, False),
        (window(95, age=HOUR), None, False),
        (window(99), HOUR, False),
        (window(99, resets_in=600), -5, False),
        (window(91, resets_in=4 * HOUR), -HOUR, True),
        (window(99, resets_in=None), 60, False),
        (window(99, resets_in=None), -60, True),
    ],
)
def test_one_warning_for_each_window(reading, warned_until, due):
    assert needs_warning(reading, {} if warned_until is None else {reading.key: NOW + warned_until}) is due
