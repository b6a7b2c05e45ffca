"""Parallel's free search, over MCP. It takes no count and no filters."""

import os
from typing import Any

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest
from odysseus_web_mcp.providers.common import answers, mcp_call, query_text, requests
from odysseus_web_mcp.providers.common.bodies import list_at, string_at, strings_at, value_at
from odysseus_web_mcp.providers.common.text import snippet_of
from odysseus_web_mcp.providers.spec import Call, Keyless, Pace, Provider

NAME = "parallel"
# Its free limit counts by session, so this stays the same for the life of the process.
_SESSION_ID = os.urandom(16).hex()


def build(call: Call) -> ProviderRequest:
    query = call.query
    text = query_text.as_typed(query)
    # It may or may not follow these hints.
    period = f" (published in the past {query.freshness})" if query.freshness else ""
    sites = [f"{text} site:{site}" for site in query.include_domains]
    arguments = {
        "objective": text + period,
        "search_queries": sites if 0 < len(sites) <= 3 else [text],
        "session_id": _SESSION_ID,
    }
    url = requests.endpoint(call, "https://search.parallel.ai", "/mcp")
    lost = requests.unapplied(query, language=False, freshness=False)
    return mcp_call.request(call, url, "web_search", arguments, lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    return mcp_call.read(reply, _results_in)


def _results_in(document: Any, _text: str) -> Answer | None:
    if value_at(document, "results") is None:
        return None
    return answers.found(map(_hit, list_at(document, "results")))


def _hit(result: Any) -> Hit:
    title = string_at(result, "title")
    snippet = snippet_of("\n...\n".join(strings_at(result, "excerpts")), title)
    return Hit(title, string_at(result, "url"), snippet, NAME, string_at(result, "publish_date"))


PROVIDER = Provider(
    name=NAME,
    build=build,
    parse=parse,
    pace=Pace(3.0, 8),  # a burst of ten has tripped its limit
    keyless=Keyless(3.0),
    cacheable=False,  # its terms forbid serving old results
)
