"""Keeps a huge argument from the SDK, which would check all of it in one step on the event loop."""

import json
from collections.abc import AsyncIterable, AsyncIterator

from odysseus_web_mcp.tools.arguments import with_huge_values_cut

_LONG_LINE_CHARS = 500_000


async def with_huge_calls_cut(lines: AsyncIterable[str]) -> AsyncIterator[str]:
    async for line in lines:
        yield _cut(line) if len(line) > _LONG_LINE_CHARS else line


def _cut(line: str) -> str:
    """The call is refused all the same. Any other line is left for the SDK to judge."""
    try:
        message = json.loads(line)
        match message:
            case {"method": "tools/call", "params": {"arguments": dict(arguments)} as params}:
                params["arguments"] = with_huge_values_cut(arguments)
                return json.dumps(message)
    except (ValueError, RecursionError):
        pass
    return line
