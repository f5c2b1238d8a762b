"""Replies that take several steps: lists that scroll, fields among ticks, and drafts in the way."""

import sys

import pytest

from tests.harness.server import write_config


async def paste_at_desk(tmux, agent, text):
    tmux("set-buffer", text, ";", "paste-buffer", "-p", "-t", agent.pane)
    await tmux.shows(agent.pane, text.split()[-1])


@pytest.fixture
def habits():
    """Ask for it before `server`, which reads the patterns when it starts."""
    patterns = write_config("").with_name("state_patterns.py")
    patterns.write_text('AGENTS = {"claude": {"scrolls_to_submit": True, "enter_delay": 3.0}}')


async def test_a_submit_row_out_of_view_is_reached(habits, tmux, server):
    agent = tmux.agent("a", "pick regions")
    card = await server.question("a", "regions")
    assert (len(card["ask"]["options"]), card["ask"]["more"]) == (3, True)

    assert (await server.reply(card, options=[1, 3])).json["echo"] == "seen"
    assert agent.answers == [("Which regions should it run in?", "Dublin, Mumbai")]


async def test_arrows_bring_options_into_view_and_ticks_out_of_view_stay(habits, tmux, server):
    agent = tmux.agent("a", "pick regions")
    card = await server.question("a", "regions")
    assert (await server.reply(card, options=[5])).status == 422
    for key in ("Space", "Down", "Down", "Down", "Down"):
        card = (await server.reply(card, key=key)).json["card"]

    assert (await server.reply(card, options=[5])).json["echo"] == "seen"
    assert agent.answers == [("Which regions should it run in?", "Dublin, Sydney")]


async def test_ticks_and_an_answer_of_ones_own(tmux, server):
    agent = tmux.agent("a", "pick checks")
    answer = await server.reply(await server.question("a", "checks"), options=[2], option=3, text="Fuzz 1")
    assert answer.json["echo"] == "seen", tmux.screen("a")
    assert agent.answers == [("Which checks should run?", "Types, Fuzz 1")]


async def test_a_draft_in_the_way_of_a_dialog_is_stashed_and_comes_back(tmux, server):
    agent = tmux.agent("a")
    await server.card("a", state="wait", accepts_text=True)
    await paste_at_desk(tmux, agent, "run the tests")
    tmux("send-keys", "-t", agent.pane, "Enter")
    await tmux.shows(agent.pane, "Working")
    await paste_at_desk(tmux, agent, "half a thought")

    answer = await server.reply(await server.card("a", state="ask", draft="half a thought"), option=3)

    assert (answer.json["echo"], "stashed" in answer.json["message"]) == ("seen", True)
    assert agent.answers == [("npm test", 3)]
    await server.reply(await server.card("a", state="wait"), text="hello")
    await server.card("a", draft="half a thought")


@pytest.mark.parametrize(("choice", "sent"), [("append", "one\ntwo\nthree four"), ("replace", "four")])
async def test_a_draft_with_the_cursor_in_the_middle(tmux, server, choice, sent):
    agent = tmux.agent("a")
    await server.card("a", state="wait", accepts_text=True)
    await paste_at_desk(tmux, agent, "one\ntwo\nthree")
    tmux("send-keys", "-t", agent.pane, "Up", "Up")

    await server.reply(await server.card("a", draft="one\ntwo\nthree"), text="four", draft=choice)

    assert agent.prompts == [sent]


async def test_text_that_a_dialog_overtakes_gets_no_enter(habits, tmux, server):
    agent = tmux.agent("a")
    await server.card("a", state="wait", accepts_text=True)
    await paste_at_desk(tmux, agent, "run the tests")
    tmux("send-keys", "-t", agent.pane, "Enter")

    answer = await server.reply(await server.card("a", state="work"), text="1")

    assert answer.json["echo"] == "partial"
    assert agent.received.endswith("\x1b[200~1 \x1b[201~")
    assert agent.answers == []


async def test_choosing_another_option_empties_the_field_first(tmux, server):
    agent = tmux.agent("a", "pick a database")
    await server.reply(await server.question("a", "database"), key="Up")
    await paste_at_desk(tmux, agent, "Duck")

    answer = await server.reply(await server.card("a", draft="Duck"), option=2)

    assert answer.json["echo"] == "seen"
    assert agent.received.endswith("\x15\x1b[A\r")
    assert agent.answers == [("Which database should the app use?", 2)]


SLOW_TO_REDRAW = r"""
import os, time, tty
tty.setraw(0)
for pointed in (0, 1):
    rows = [f"{'❯' if n == pointed else ' '} {n + 1}. {label}" for n, label in enumerate(("Keep", "Drop"))]
    print("\x1b[?25l\x1b[H" + "\r\n".join(["Which one?", *rows, "enter to select"]), end="", flush=True)
    key = os.read(0, 9)
    print("\x1b[2J", end="", flush=True)
    time.sleep(0.1)
print("got", key, flush=True)
os.read(0, 9)
"""


async def test_a_dialog_that_erases_itself_to_move_its_highlight_is_the_same_dialog(tmux, server):
    tmux.session("a", sys.executable, "-c", SLOW_TO_REDRAW)
    assert (await server.reply(await server.question("a"), option=2)).json["echo"] == "seen"
    await tmux.shows("a", r"got b'\r'")
