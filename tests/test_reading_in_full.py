"""What an agent keeps out of view is paged through, and nothing else changes."""

import asyncio
import re
import sys

import pytest

from tests.harness.server import write_config

YEARS = [str(year) for year in range(1900, 2050)]


@pytest.fixture
def fullscreen(tmux):
    def start(prompt):
        log = tmux.folder / "agent.jsonl"
        tmux.session("a", sys.executable, "-m", "vigilo.demo.agent", "--fullscreen", "--log", log, prompt)
        return log

    return start


async def history(server, card, **body):
    return await server.call("POST", f"/api/sessions/{card['id']}/history", body)


@pytest.mark.parametrize(("prompt", "state"), [("drop the tables", "ask"), ("list the tables", "wait")])
async def test_all_of_it_is_read_once_and_the_card_never_changes(tmux, server, fullscreen, prompt, state):
    fullscreen(prompt)
    card = await server.card("a", lambda card: YEARS[-1] in str(card["snapshot"]), state=state)
    screen = tmux.screen("a")

    reading = asyncio.create_task(history(server, card, fingerprint=card["fingerprint"]))
    seen = []
    while not reading.done():
        seen += await server.cards()
        await asyncio.sleep(0.05)

    assert re.findall(r"_(\d{4})", reading.result().json["text"]) == YEARS
    assert reading.result().json["complete"]
    assert tmux.screen("a") == screen
    assert all({**each, "since": 0, "repo": 0} == {**card, "since": 0, "repo": 0} for each in seen)
    answer = await server.reply(card, **({"option": 1} if state == "ask" else {"text": "thanks"}))
    assert answer.json["echo"] == "seen"


async def test_no_key_is_sent_without_the_right_fingerprint(server, fullscreen):
    log = fullscreen("drop the tables")
    card = await server.question("a")

    wrong, without = await history(server, card, fingerprint="0"), await history(server, card)

    assert (wrong.status, wrong.json["error"]) == (409, "stale")
    assert (YEARS[-1] in without.json["text"], without.json["complete"]) == (True, False)
    assert '"input"' not in log.read_text()


@pytest.fixture
def pager(request):
    entry = {"replace": ["pagers"], "pagers": [{"shows": "subject", **request.param}]}
    write_config("").with_name("state_patterns.py").write_text(f"AGENTS = {{'claude': {entry}}}")


@pytest.mark.parametrize("pager", [{"open": "PageUp", "turn": "PageUp", "close": "PageDown"}], indirect=True)
async def test_a_view_that_was_opened_is_closed_again(pager, tmux, server, fullscreen):
    fullscreen("drop the tables")
    card = await server.question("a")
    screen = tmux.screen("a")

    answer = await history(server, card, fingerprint=card["fingerprint"])

    assert YEARS[0] in answer.json["text"]
    assert tmux.screen("a") == screen
    assert (await server.question("a"))["fingerprint"] == card["fingerprint"]


@pytest.mark.parametrize("pager", [{"turn": "WheelUp"}], indirect=True)
async def test_the_wheel_is_not_sent_to_a_program_that_would_read_it_as_digits(pager, server, fullscreen):
    log = fullscreen("drop the tables")
    card = await server.question("a")

    assert not (await history(server, card, fingerprint=card["fingerprint"])).json["complete"]
    assert '"input"' not in log.read_text()
