"""Whether a task may start now, as one pure function."""

from collections.abc import Sequence
from typing import NamedTuple

from vigilo.board.model import Verdict
from vigilo.config import Policy
from vigilo.usage.model import Window

HOUR = 3600


class Request(NamedTuple):
    """A ready task, and what the board has under way."""

    profile: str | None
    agent: str | None = None  # the one that the profile runs, where that can be told
    profile_cap: int | None = None  # the profile's own
    start_at: float | None = None
    claimed: bool = False
    running: Sequence[str] = ()  # the profile of each worker
    starts: Sequence[float] = ()  # the latest ones, in order


def admit(policy: Policy, windows: Sequence[Window], request: Request, now: float) -> Verdict:
    if request.profile is None:
        return Verdict(False, "no_profile", "It starts once it is given a profile.")
    if request.start_at is not None and request.start_at > now:
        return Verdict(False, "not_yet", "Its start time has not come.", request.start_at)
    if request.claimed:
        return Verdict(False, "claimed", "Its last worker has not ended yet.")
    for window in windows:
        # A program that we cannot tell may draw on any quota.
        if request.agent in (None, window.provider) and _share_used(window, now) > policy.quota_ceiling:
            name = f"{window.provider} {window.window.replace('_', '-')}"
            reason = f"The {name} quota is {window.utilisation:.0%} used, over {policy.quota_ceiling:.0%}."
            return Verdict(False, "quota", reason, window.resets_at)
    recent = [start for start in request.starts if start > now - HOUR]
    if len(recent) >= policy.starts_per_hour:
        reason = f"The cap on starts in an hour, {policy.starts_per_hour}, is reached."
        return Verdict(False, "hourly_cap", reason, recent[-policy.starts_per_hour] + HOUR)
    if len(request.running) >= policy.max_running:
        return Verdict(False, "running_cap", f"The cap on running tasks, {policy.max_running}, is reached.")
    cap = policy.max_per_profile if request.profile_cap is None else request.profile_cap
    if request.running.count(request.profile) >= cap:
        return Verdict(False, "profile_cap", f"The cap for the profile {request.profile}, {cap}, is reached.")
    return Verdict(True, "allowed", "It can start.")


def _share_used(window: Window, now: float) -> float:
    """Use only grows within a window, so an old reading holds until the reset, if that is known."""
    holds = not window.stale if window.resets_at is None else window.resets_at > now
    return (window.utilisation or 0) if holds else 0
