"""Web search and fetch for AI assistants, as a local MCP server."""

__version__ = "0.1.0"
