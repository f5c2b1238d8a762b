import pytest
from hypothesis import given
from hypothesis import strategies as st

from vigilo.board.admission import Request, admit
from vigilo.config import Policy
from vigilo.usage.model import Window

NOW = 100_000.0


def window(percent, resets_in=600, age=0):
    return Window.of("claude", "statusline", NOW - age, 300, percent, resets_in and NOW + resets_in).as_of(
        NOW
    )


@pytest.mark.parametrize(
    ("request_", "windows", "code", "until"),
    [
        (Request("a"), [], "allowed", None),
        (Request(None), [], "no_profile", None),
        (Request("a", start_at=NOW + 5), [], "not_yet", NOW + 5),
        (Request("a", start_at=NOW), [], "allowed", None),
        (Request("a", claimed=True), [], "claimed", None),
        (Request("a", running=["b"]), [], "allowed", None),
        (Request("a", running=["b", "c"]), [], "running_cap", None),
        (Request("a", profile_cap=1, running=["a"]), [], "profile_cap", None),
        (Request("a", profile_cap=0), [], "profile_cap", None),
        (Request("a", starts=[NOW - 3600, *[NOW - 10] * 19]), [], "allowed", None),
        (Request("a", starts=[NOW - 3000, *[NOW - 10] * 19]), [], "hourly_cap", NOW + 600),
        (Request("a", "claude"), [window(90)], "allowed", None),
        (Request("a", "claude"), [window(91)], "quota", NOW + 600),
        (Request("a", None), [window(91)], "quota", NOW + 600),
        (Request("a", "gemini"), [window(100)], "allowed", None),
        (Request("a", "claude"), [window(None)], "allowed", None),
        (Request("a", "claude"), [window(99, resets_in=-1)], "allowed", None),
        (Request("a", "claude"), [window(99, age=9000)], "quota", NOW + 600),
        (Request("a", "claude"), [window(99, resets_in=None)], "quota", None),
        (Request("a", "claude"), [window(99, resets_in=None, age=9000)], "allowed", None),
    ],
)
def test_the_default_policy(request_, windows, code, until):
    verdict = admit(Policy(), windows, request_, NOW)
    assert (verdict.code, verdict.allowed, verdict.until) == (code, code == "allowed", until)


@given(st.lists(st.integers(0, 1500), max_size=60), st.integers(1, 5))
def test_no_hour_has_more_starts_than_the_cap_and_a_refusal_says_when_it_ends(gaps, cap):
    policy, starts, now = Policy(starts_per_hour=cap), [], NOW
    for gap in gaps:
        now += gap
        verdict = admit(policy, [], Request("a", starts=starts), now)
        if verdict.allowed:
            starts.append(now)
        else:
            assert not admit(policy, [], Request("a", starts=starts), verdict.until - 0.5).allowed
            assert admit(policy, [], Request("a", starts=starts), verdict.until).allowed
    assert all(later - earlier >= 3600 for earlier, later in zip(starts, starts[cap:], strict=False))
