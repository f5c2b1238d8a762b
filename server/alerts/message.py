"""What a push says: names and kinds of attention, in the declarative Web Push format."""

from collections.abc import Sequence

import msgspec

from vigilo.alerts.model import Alert

DECLARATIVE_PUSH = 8030
SUMMARY_TAG = "summary"
NAMES_IN_SUMMARY = 5
# These keep any message well inside the 3993 bytes that every push service must take.
LONGEST_NAME = 60
LONGEST_REASON = 120


def tag_of(alerts: Sequence[Alert]) -> str:
    if len(alerts) > 1:
        return SUMMARY_TAG
    alert = alerts[0]
    return f"card:{alert.key}" if alert.is_of_card else _cut(alert.key, LONGEST_REASON)


def compose(alerts: Sequence[Alert], app_url: str, badge: int) -> bytes:
    if len(alerts) == 1:
        alert = alerts[0]
        title, body, link = _cut(alert.name, LONGEST_NAME), _cut(alert.reason, LONGEST_REASON), alert.link
    else:
        title, body, link = *_summary(alerts), ""
    notification = {
        "title": title,
        "body": body,
        "navigate": app_url + link,
        "tag": tag_of(alerts),
        "app_badge": badge,  # where the first Safari with this format looks for it
    }
    return msgspec.json.encode(
        {"web_push": DECLARATIVE_PUSH, "notification": notification, "app_badge": badge}
    )


def _summary(alerts: Sequence[Alert]) -> tuple[str, str]:
    things = "sessions" if all(alert.is_of_card for alert in alerts) else "things"
    questions_first = sorted(alerts, key=lambda alert: (alert.kind != "ask", alert.name))
    lines = [
        f"{_cut(alert.name, LONGEST_NAME)} {_cut(alert.reason, LONGEST_NAME)}"
        for alert in questions_first[:NAMES_IN_SUMMARY]
    ]
    if more := len(alerts) - len(lines):
        lines.append(f"and {more} more")
    return f"{len(alerts)} {things} need you", "\n".join(lines)


def _cut(text: str, limit: int) -> str:
    text = "".join(each if each.isprintable() else " " for each in text[: limit + 1])
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
