"""The largest reply that each host passes on to its model whole.

A host that cuts a reply leaves our cursor pointing past text that the model never saw.
"""

# By the start of the client's name, in lower case. The caps leave room for a host's own wrapping.
_MAX_REPLY_BYTES = {
    "codex-mcp-client": 32_000,  # drops the middle past 10,000 tokens, about 40,000 bytes
    "claude-code": 32_000,  # writes it to a file past 50,000 characters
    "gemini-cli-mcp-client": 32_000,  # drops the middle past 40,000 characters
    "opencode": 32_000,  # writes it to a file past 51,200 bytes
    "visual studio code": 8_000,  # writes it to a file past 8 KB
}


def max_reply_bytes(client_name: str) -> int | None:
    """None for a client that is no known host."""
    name = client_name.lower()
    return next((cap for host, cap in _MAX_REPLY_BYTES.items() if name.startswith(host)), None)
