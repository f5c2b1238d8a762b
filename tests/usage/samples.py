"""The real samples, and variations on them."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.harness.server import run_cli
from tests.harness.waiting import eventually

FIXTURES = Path(__file__).parents[2] / "fixtures" / "usage"


def sample(name):
    return (FIXTURES / name).read_text()


def _first(name, at):
    record = json.loads(sample(name).splitlines()[0])
    return {**record, "timestamp": datetime.fromtimestamp(at or time.time(), UTC).isoformat()}


def claude_line(message_id, output=10, *, at=None, text="Done.", **changes):
    """A response of `output` tokens and no others."""
    record = _first("claude/transcript.jsonl", at)
    usage = {"input_tokens": 0, "output_tokens": output}
    record["message"] |= {
        "id": message_id,
        "content": [{"type": "text", "text": text}],
        "usage": usage,
        **changes,
    }
    return json.dumps(record) + "\n"


def codex_line(total, last=None, *, at=None, percent=42, **limits):
    record = _first("codex/token-counts.jsonl", at)
    for name, output in (("total_token_usage", total), ("last_token_usage", last or total)):
        record["payload"]["info"][name] = {
            "input_tokens": 0,
            "cached_input_tokens": 0,
            "output_tokens": output,
        }
    primary = {"used_percent": percent, "window_minutes": 300, "resets_at": int(at or time.time()) + 7500}
    record["payload"]["rate_limits"] |= {"primary": primary, "secondary": None, **limits}
    return json.dumps(record) + "\n"


def status(cost=0.5, resets_in=7500, **percents):
    """A status line's input, with the windows named, as `five_hour=40`."""
    content = json.loads(sample("claude/statusline.json"))
    content["cost"]["total_cost_usd"] = cost
    if percents:
        resets_at = int(time.time()) + resets_in
        content["rate_limits"] = {
            name: {"used_percentage": percent, "resets_at": resets_at} for name, percent in percents.items()
        }
    return content


def seat_of(tmux, pane):
    """The environment that a program in `pane` has."""
    return {"TMUX": f"{tmux.socket},{tmux.value(pane, 'pid')},0", "TMUX_PANE": pane}


async def hook(content, *wrapped, env=None):
    return await run_cli("usage", "statusline", *wrapped, stdin=json.dumps(content), env=env)


async def usage(server, where=lambda report: True):
    async def probe():
        report = (await server.call("GET", "/api/usage")).json
        return where(report) and report

    return await eventually(probe, 40)
