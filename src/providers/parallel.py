"""Parallel's free search, over MCP. It takes no count and no filters."""

import os

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest
from odysseus_web_mcp.providers.common import answers, mcp_call, query_text, requests
from odysseus_web_mcp.providers.common.text import snippet_of
from odysseus_web_mcp.providers.spec import Call, Keyless, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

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
    return mcp_call.read(call, reply, _results_in)


def _results_in(document: Json, _text: str) -> Answer | None:
    if document["results"].value is None:
        return None
    return answers.found(map(_hit, document.list_at("results")))


def _hit(result: Json) -> Hit:
    title = result["title"].string
    snippet = snippet_of("\n...\n".join(result["excerpts"].strings), title)
    return Hit(title, result["url"].string, snippet, published=result["publish_date"].string)


PROVIDER = Provider(
    build=build,
    parse=parse,
    pace=Pace(3.0, 8),  # a burst of ten has tripped its limit
    keyless=Keyless(3.0),
    cacheable=False,  # its terms forbid serving old results
)
