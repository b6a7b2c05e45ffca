"""`--all`, and Python's `all=True`: a reply with no limit on its size."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.excerpts import View
from odysseus_web_mcp.tools.fetch.arguments import FetchCall, parse_fetch
from odysseus_web_mcp.tools.fetch.call import web_fetch
from odysseus_web_mcp.tools.fetch.source import EVERYTHING
from odysseus_web_mcp.tools.replies import Reply, compact


async def fetch_whole(system: System, call: FetchCall) -> Reply:
    if call.reading.view is View.IMAGE:  # a reply holds one picture
        return await web_fetch(system, call)
    reply = await _unlimited(system, call)
    if "results" in reply:
        return reply | {"results": [await _finished(system, each) for each in reply["results"]]}
    return await _finished(system, reply)


async def _unlimited(system: System, call: FetchCall) -> Reply:
    return await web_fetch(system, replace(call, max_chars=EVERYTHING))


async def _finished(system: System, reply: Reply) -> Reply:
    """Follows the cursor, which a PDF too slow for one deadline still has."""
    while "next_cursor" in reply and not reply.get("section_ends"):
        more = await _unlimited(system, parse_fetch({"cursor": reply["next_cursor"]}))
        if more["exit_code"]:
            return reply | {"warnings": [*reply.get("warnings", []), more["error"]["message"]]}
        first = {name: reply.get(name) for name in ("url", "cache", "links", "image")}
        reply = compact(more | first | {"content": reply["content"] + more["content"]})
    return reply
