"""The tools on the official SDK, over stdio."""

import asyncio
import json
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from vigilo.errors import VigiloError
from vigilo.mcp.tools import TOOLS

_INSTRUCTIONS = (
    "vigilo's task board. If you were started as the worker for a task, end with `complete` or `block`: "
    "exiting or going quiet does not finish it. Only a person can approve, unblock or retry a task."
)


def serve() -> None:
    asyncio.run(_serve())


async def _serve() -> None:
    server: Server[object] = Server(
        "vigilo",
        version=version("vigilo-tmux"),
        instructions=_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
    )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _list_tools(context: object, page: object) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=tool.schema(),
            annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


async def _call_tool(context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        if request.name not in TOOLS:
            raise VigiloError("no_tool", f"There is no tool {request.name!r}; there are {', '.join(TOOLS)}.")
        answer = await asyncio.to_thread(TOOLS[request.name].call, request.arguments or {})
    except VigiloError as error:
        return types.CallToolResult(content=[types.TextContent(text=error.message)], is_error=True)
    text = answer["text"] if request.name == "context" else json.dumps(answer, ensure_ascii=False)
    return types.CallToolResult(content=[types.TextContent(text=text)])
