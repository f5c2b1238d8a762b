"""The real CLIs, answered through the HTTP API and judged by their files and by what reached the model."""

import asyncio
import re

import pytest

from tests.agents.rig.material import STEPS
from tests.agents.session import all_but, number, only
from tests.harness.waiting import eventually

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.timeout(300)]

YES, NO = ("Yes", "Allow once"), ("No", "Reject")
CLAUDE_21 = ("claude", "claude_classic")
CLAUDES = (*CLAUDE_21, "claude_20", "claude_10")
DRAFT = "first line\nsecond line\n\nthird line"


async def refuse(agent, card):
    await agent.reply(card, option=number(card, NO))


async def test_a_turn_is_one_work_and_one_wait(agent):
    async def turn():
        await agent.say("summarise")
        await agent.card(state="work")
        return await agent.idle()

    states, card = await agent.states_during(turn())

    assert states == ["wait", "work", "wait"]
    assert card["unseen"]
    assert card["agent"] == agent.name.partition("_")[0]


async def test_approve_leaves_the_next_dialog_and_reject_stops_it(agent):
    await agent.say("clean up")
    first = await agent.question("rm -rf build")
    assert (await agent.server.reply(first, text="no wait, 1 minute")).status == 422

    await agent.reply(first, option=number(first, YES))
    second = await agent.question("rm -rf dist")
    assert (await agent.server.reply(first, option=number(first, YES))).status == 409
    await asyncio.sleep(1.5)  # a stray key would act now
    assert (await agent.question())["fingerprint"] == second["fingerprint"]
    assert (agent.has("build"), agent.has("dist")) == (False, True)

    await refuse(agent, second)
    await agent.idle()
    assert agent.has("dist")


@all_but("opencode", "aider")
async def test_reject_with_a_reason(agent):
    await agent.say("clean up")
    card = await agent.question("rm -rf build")

    await agent.reply(card, option=number(card, NO), text="yes 1 please use trash")

    await agent.model_gets("yes 1 please use trash")
    card = await agent.card(lambda card: card["state"] in ("ask", "wait"))
    assert agent.has("build") and agent.has("dist")
    if card["ask"]:
        await refuse(agent, card)


async def test_multi_line_text_is_one_message(agent):
    text = "first; $(line)\n  second ō 日本語\n\n1"
    await agent.say(text)
    assert text in (await agent.model_gets("first;"))["user"]


@pytest.mark.parametrize(
    ("choice", "sent"), [("append", f"{DRAFT} more"), ("replace", "more")], ids=["append", "replace"]
)
async def test_draft_with_the_cursor_in_the_middle(agent, choice, sent):
    if agent.name in (*CLAUDES, "opencode"):  # these would fold a paste of four lines
        for line in DRAFT.split("\n")[:-1]:
            await agent.at_desk("C-j", paste=line)
        await agent.at_desk(paste="third line")
    else:
        await agent.at_desk(paste=DRAFT)
    await agent.at_desk("Up", "Up", "Up", "Left", "Left")
    card = await agent.card(draft=DRAFT)
    refused = await agent.server.reply(card, text="more")
    assert (refused.status, refused.json["error"]) == (409, "draft")

    await agent.reply(card, text="more", draft=choice)

    assert (await agent.model_gets("more"))["user"].strip() == sent


async def test_interrupt(agent):
    await agent.say("explain")
    await agent.model_gets("explain")
    card = await agent.card(state="work", can_interrupt=True)

    await agent.reply(card, key="Interrupt")

    card = await agent.idle()  # sooner than the 48 s that the reply takes
    if card["draft"]:
        await agent.say("never mind")


async def read_in_full(agent, card):
    states, history = await agent.states_during(agent.history(card))
    assert re.findall(r"Step \d+ of the work", history["text"])[-150:] == STEPS, history["text"]
    assert states == [card["state"]]
    assert (await agent.card())["fingerprint"] == card["fingerprint"]
    return history


async def test_long_reply(agent):
    await agent.say("long reply")
    await agent.tmux.shows(agent.pane, STEPS[-1])
    await agent.card(lambda card: card["since"] >= 2, state="wait")
    await read_in_full(agent, await agent.idle())


@all_but("aider")
async def test_long_diff(agent):
    await agent.say("long diff")
    card = await agent.question()
    assert card["ask"]["cut"]

    assert (await read_in_full(agent, card))["complete"]

    assert STEPS[-1] not in (agent.project / "src/app.py").read_text()
    await agent.reply(card, option=number(card, YES))
    await eventually(lambda: STEPS[-1] in (agent.project / "src/app.py").read_text())


async def enter_plan_mode(agent):
    while not re.search(
        r"(?i)plan mode|\bplan ·", "".join(agent.tmux.screen(agent.pane).rstrip().split("\n")[-3:])
    ):
        await agent.at_desk("BTab")
        await asyncio.sleep(1)
    agent.spoiled = True


async def confirm_review(agent):
    """Some agents show the answers once more."""
    card = await agent.card(
        lambda card: card["state"] == "wait" or (card["ask"] and not card["ask"]["multi"])
    )
    if card["ask"]:
        await agent.reply(card, option=1)


@all_but("claude_10", "codex", "aider")
async def test_multi_select(agent):
    await agent.say("features")
    await agent.reply(await agent.question("Logging"), options=[1, 3])
    await confirm_review(agent)
    assert "Metrics" not in (await agent.model_gets("Logging", "Tracing"))["result"]


@all_but("claude_10", "codex", "aider")
async def test_multi_select_with_an_answer_of_ones_own(agent):
    await agent.say("features")
    card = await agent.question("Logging")
    while not (field := [each["n"] for each in card["ask"]["options"] if each.get("needs_text")]):
        card = await agent.reply(card, key="Down")

    await agent.reply(card, options=[3], option=field[0], text="Caching 2")

    await confirm_review(agent)
    assert "Logging" not in (await agent.model_gets("Tracing", "Caching 2"))["result"]


async def ask_for_a_database(agent):
    if agent.name == "codex":
        await enter_plan_mode(agent)
        agent.spoiled = False
    await agent.say("database")
    card = await agent.question("SQLite")
    while not (field := [each["n"] for each in card["ask"]["options"] if each.get("takes_text")]):
        card = await agent.reply(card, key="Down")
    return card, field[0]


@all_but("claude_10", "aider")
async def test_type_something_else(agent):
    card, field = await ask_for_a_database(agent)
    await agent.reply(card, option=field, text="DuckDB 1")
    await confirm_review(agent)
    await agent.model_gets("DuckDB 1")


@all_but("claude_10", "aider")
async def test_choose_while_a_field_has_the_keys(agent):
    card, field = await ask_for_a_database(agent)
    while card["ask"]["selected"] != field:
        card = await agent.reply(card, key="Down")
    await agent.at_desk(*{"codex": ["Tab"], "opencode": ["Enter"]}.get(agent.name, []))
    await asyncio.sleep(0.5)
    await agent.at_desk(paste="Duck")

    await agent.reply(await agent.card(draft="Duck"), option=3)

    await confirm_review(agent)
    assert "Duck" not in (await agent.model_gets("MySQL"))["result"]


@only(*CLAUDE_21, "claude_20")
async def test_several_questions_and_their_review(agent):
    await agent.say("both questions")
    await agent.reply(await agent.question("SQLite"), option=2)
    await agent.reply(await agent.question("Logging"), options=[2])
    await agent.reply(await agent.question("Submit"), option=1)
    await agent.model_gets("SQLite", "Metrics")


@only(*CLAUDES)
async def test_refuse_a_fetch_with_a_reason(agent):
    await agent.say("fetch the docs")
    card = await agent.question("docs.example.com")
    await agent.reply(card, option=number(card, NO), text="use the local copy")
    await agent.model_gets("use the local copy")


@only(*CLAUDE_21)
async def test_a_draft_in_the_way_of_a_dialog_is_kept(agent):
    await agent.say("clean up")
    await agent.question("rm -rf build")
    await asyncio.sleep(0.5)
    await agent.at_desk(paste="half a thought")

    await agent.reply(await agent.card(state="ask", draft="half a thought"), option=1)

    await refuse(agent, await agent.question("rm -rf dist"))
    assert (agent.has("build"), agent.has("dist")) == (False, True)
    await agent.say("hello")
    await agent.card(draft="half a thought")
    await agent.say("hello again")


@only(*CLAUDES, "codex")
async def test_long_plan(agent):
    await enter_plan_mode(agent)
    await agent.say("long plan")
    card = await agent.question()
    assert card["ask"]["cut"]
    if agent.name == "codex":  # it cannot scroll while it asks
        assert not (await agent.history(card))["complete"]
        await refuse(agent, card)
        await read_in_full(agent, await agent.idle())
        return

    assert (await read_in_full(agent, card))["complete"]

    await agent.reply(card, option=number(card, ("No", "Tell")), text="make it shorter")
    await agent.model_gets("make it shorter")


SIGNALS = {
    "claude": {
        "summarise": "tokens",
        "todos": "todos",
        "delegate": "subagents",
        "fill the context": "context",
    },
    "opencode": {"hello": "tokens context cost", "todos": "todos"},
    "qwen": {"hello": "context", "summarise": "tokens"},
    "gemini": {"todos": "todos"},
    "aider": {"hello": "tokens cost"},
}


async def signal_shows(agent, prompt, names):
    await agent.say(prompt)
    if (agent.name, prompt) == ("gemini", "todos"):
        await agent.reply(await agent.question("todo"), option=1)
    await agent.card(lambda card: set(names.split()) <= card["signals"].keys())


@only(*SIGNALS)
async def test_signals(agent):
    agent.spoiled = agent.name == "claude"
    for prompt, names in SIGNALS[agent.name].items():
        await signal_shows(agent, prompt, names)
        if names == "todos":
            await agent.card(lambda card: card["signals"].get("todos") == "1/3")


async def test_error_signal(agent):
    await signal_shows(agent, "bad request", "error")


@all_but("qwen")  # it retries, and shows nothing
async def test_limit_signal(agent):
    agent.spoiled = True  # some go on retrying
    await signal_shows(agent, "quota", "limit")
