"""The board's verbs as MCP tools. Like the command line, they only call the HTTP API."""
