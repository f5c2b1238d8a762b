"""`vigilo mcp`, called by the SDK's own client."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

from tests.harness.server import VIGILO
from vigilo import paths


def connect(worker=None, **options):
    env = dict(os.environ)
    if worker:
        env |= {
            "VIGILO_TASK": worker.task,
            "VIGILO_RUN": worker.token,
            "VIGILO_SOCKET": str(paths.cli_socket()),
        }
    return Client(StdioServerParameters(command=VIGILO[0], args=[*VIGILO[1:], "mcp"], env=env), **options)


async def use(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    (text,) = (each.text for each in result.content)
    assert result.is_error == fails, text
    return text if fails or tool == "context" else json.loads(text)


async def test_a_worker_does_its_task_through_the_tools(board, home):
    other = await board.add("somebody else's")
    worker = await board.worker(await board.add("work", body="the body", profile="puppet"))
    (home / "notes.txt").write_text("notes")
    async with connect(worker, mode="legacy") as client:
        assert "the body" in await use(client, "context")
        assert (await use(client, "heartbeat", note="going"))["runs"][0]["heartbeat_at"]
        assert (await use(client, "comment", text="hello"))["comments"][0]["author"] == "worker of t2"
        assert (await use(client, "attach", path=str(home / "notes.txt")))["attachments"][0]["size"] == 5
        assert "no file" in await use(client, "attach", path=str(home), fails=True)
        part = (await use(client, "add", title="part"))["id"]
        assert (await use(client, "edit", id=part, priority=4))["priority"] == 4
        assert (await use(client, "link", parent=part))["parents"] == [part]
        assert (await use(client, "unlink", parent=part))["parents"] == []
        assert (await use(client, "block", id=part, reason="later"))["block_kind"] == "needs_input"
        swarm = (await use(client, "swarm", title="goal", angles=["a", "b"]))["tasks"]
        assert (await use(client, "cancel", id=swarm[-1]["id"]))["status"] == "archived"
        assert len((await use(client, "list", archived=True))["tasks"]) == 6
        assert "covers" in await use(client, "show", id=other, fails=True)
        assert "title" in await use(client, "add", title=7, fails=True)
        await use(client, "complete", summary="done", metadata={"n": [1]})
    await board.task(worker.task, status="review", summary="done", metadata={"n": [1]})


async def test_an_agent_is_offered_nothing_that_is_a_persons(board):
    async with connect() as client:
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert not {"approve", "unblock", "retry"} & tools.keys()
        assert "auto_accept" not in json.dumps(tools)
        assert "$ref" not in json.dumps(tools)
        assert tools["add"]["required"] == ["title"]
        assert tools["add"]["properties"]["title"]["maxLength"] == 300

        assert "auto_accept" in await use(client, "add", title="a", auto_accept=True, fails=True)
        assert "no tool" in await use(client, "approve", id="t1", fails=True)
        assert "VIGILO_RUN" in await use(client, "complete", summary="done", fails=True)
        assert "puppet" in (await use(client, "profiles"))["profiles"]
        assert (await use(client, "add", title="a"))["status"] == "ready"
        assert (await use(client, "comment", id="t1", text="mine"))["comments"][0]["author"] == "agent"
        await board.order("pause", "t1")
        assert "Only a person" in await use(client, "complete", id="t1", summary="done", fails=True)


async def test_without_the_sdk_it_says_how_to_get_it():
    script = "import sys, vigilo.__main__; sys.modules['mcp'] = None; vigilo.__main__.main()"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, "mcp", stderr=asyncio.subprocess.PIPE
    )
    _, complaint = await process.communicate()
    assert (process.returncode, b"[mcp]" in complaint, b"Traceback" in complaint) == (1, True, False)
