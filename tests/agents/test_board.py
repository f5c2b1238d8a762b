"""The board's workers are the real Claude Code. Each task's body dictates what the scripted model calls."""

import json

import pytest
import pytest_asyncio

from tests.agents.session import number, only
from tests.browser.pages import PHONE, chromium, new_page, option, pair
from tests.harness.board import Board
from tests.harness.push import PushService
from tests.harness.server import run_cli, write_config
from tests.harness.waiting import eventually

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.timeout(300)]

MCP = json.dumps({"mcpServers": {"vigilo": {"command": "vigilo", "args": ["mcp"]}}})


@pytest.fixture
def home(rig):
    """The rig's own, so that the commands here find its server."""
    return rig.tmux.folder


@pytest_asyncio.fixture(loop_scope="module")
async def board(rig):
    claude = rig.command.split()
    profiles = {"plain": claude, "tools": [*claude, "--mcp-config", MCP, "--allowedTools", "mcp__vigilo"]}
    write_config(
        "\n".join(
            f"[profiles.{name}]\ncommand = {json.dumps([*command, '--', '{prompt} '])}"
            for name, command in profiles.items()
        )
    )
    await rig.server.stop()
    await rig.server.start()
    rig.log.write_text("")
    return Board(rig.server, None)


def call(tool, **arguments):
    return f"CALL {tool} {json.dumps(arguments)}"


async def add(title, lines, *options):
    ran = await run_cli("task", "add", title, "--body", "-", "--json", *options, stdin="\n".join(lines))
    assert ran.status == 0, ran.err
    return json.loads(ran.out)["id"]


async def no_worker_is_left(rig):
    async def only_the_model():
        cards = [card["name"] for card in await rig.server.cards()]
        return cards == rig.tmux("list-sessions", "-F", "#S").split() == ["mock"]

    await eventually(only_the_model)


@only("claude")
async def test_a_pipeline_of_three_through_mcp_with_one_tap(rig, board):
    common = ("--profile", "tools", "--workspace", f"dir:{rig.project}")
    (rig.project / "build").mkdir(exist_ok=True)
    read, complete = call("mcp__vigilo__context"), "mcp__vigilo__complete"
    survey = await add(
        "Survey", [call(complete, summary="build is stale", metadata={"stale": 1})], *common, "--auto-accept"
    )
    tidying = [read, call("Bash", command="rm -rf build"), call(complete, summary="build is gone")]
    tidy = await add("Tidy", tidying, *common, "--auto-accept", "--parent", survey)
    report = await add("Report", [read, call(complete, summary="all is well")], *common, "--parent", tidy)

    async with chromium() as browser:
        page = await new_page(browser, **PHONE)
        await pair(page, f"{rig.server.url}/", await rig.server.code())
        await board.released(survey, status="done", metadata={"stale": 1})
        card = await rig.server.question(f"task-{tidy}", "rm -rf build")
        assert rig.has("build")
        await board.task(report, status="todo", runs=[])
        await option(page, card["name"], number(card, "Yes")).tap()
        await board.released(tidy, status="done")
    finished = await board.released(report, status="review", summary="all is well")

    assert not rig.has("build")
    assert [run["status"] for run in finished["runs"]] == ["completed"]
    for task, hand_off in ((tidy, "build is stale"), (report, "build is gone")):
        told = [
            it for it in map(json.loads, rig.log.read_text().splitlines()) if f"# Task {task}:" in str(it)
        ]
        assert hand_off in told[0]["user"], "in its first prompt"
        assert hand_off in told[-1]["result"], "and from the tool `context`"
    assert (await run_cli("task", "approve", report)).status == 0
    await no_worker_is_left(rig)


@only("claude")
async def test_a_long_prompt_in_a_scratch_folder_ends_by_the_shell_command(rig, board):
    lines = [f"Line {each} of the body" for each in range(300)]
    async with PushService() as service:
        phone = await service.subscribe(rig.server)
        finish = call("Bash", command="vigilo task complete --summary finished")
        task = await add("Plain", [*lines, finish], "--profile", "plain")
        for subject in ("Trust this folder", "vigilo task complete"):
            card = await rig.server.question(f"task-{task}", subject)
            assert (await phone.next()).body == "has a question"
            assert (await rig.server.reply(card, option=number(card, "Yes"))).status == 200

        await board.released(task, status="review", summary="finished")
        assert (await phone.next()).body == "is ready for review"
        await rig.model_gets("\n".join(lines))
        await no_worker_is_left(rig)
        assert len(phone.pushes) == 3
