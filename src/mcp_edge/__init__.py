"""The MCP protocol: the server, its pipes, its schemas and its lifetime."""
