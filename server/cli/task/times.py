"""Times and durations, as people type them."""

import re
from datetime import datetime, time, timedelta

# A smaller number is more likely a delay or a time of day, and as epoch seconds would start the task at once.
EARLIEST_EPOCH = 10**9

_NUMBER = r"[0-9]{1,15}(?:\.[0-9]+)?"
_PART = rf"({_NUMBER}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?"
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def parse_duration(text: str) -> float:
    text = text.strip().lower()
    if re.fullmatch(_NUMBER, text):
        return float(text)
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ValueError(f"{text!r} is neither seconds nor a duration such as 90s, 30m or 1h30m.")
    return sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_PART, text))


def parse_moment(text: str, now: float) -> float:
    """Epoch seconds. A time of day is the next one, and a time without an offset is local."""
    text = text.strip()
    try:
        if text.lower() == "now":
            return now
        if re.fullmatch(_NUMBER, text):
            if 0 < float(text) < EARLIEST_EPOCH:
                raise ValueError
            return float(text)
        if re.fullmatch(r"[0-9]{1,2}(:[0-9]{2}){1,2}", text):
            clock = time.fromisoformat(text if text[2] == ":" else f"0{text}")
            today = datetime.combine(datetime.fromtimestamp(now), clock)
            return (today if today.timestamp() > now else today + timedelta(days=1)).timestamp()
        if re.match(r"[0-9]{4}(-|[0-9]{4}T)", text):
            return datetime.fromisoformat(text.upper()).timestamp()
        return now + parse_duration(text.removeprefix("+").removeprefix("in "))
    except (ValueError, OverflowError):
        forms = "2031-05-04T09:30, 09:30, epoch seconds, or a delay such as 90s, 30m or +2h"
        raise ValueError(f"{text!r} is not a time. Use {forms}.") from None


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"
