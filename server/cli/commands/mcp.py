from importlib.util import find_spec

import click

from vigilo.errors import VigiloError


@click.command("mcp")
def command() -> None:
    """Give an agent the task board's verbs as MCP tools, over stdio."""
    if not find_spec("mcp"):
        message = "This needs the MCP SDK. In vigilo's clone, run `pipx install --force '.[mcp]'`."
        raise VigiloError("no_mcp", message)
    from vigilo.mcp.serving import serve

    serve()
