"""Exa: its free MCP server, or with a key, its API."""

import re

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, domains, mcp_call, query_text, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.common.text import snippet_of
from odysseus_web_mcp.providers.spec import Call, Keyless, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

_KEY_SETTINGS = ("EXA_API_KEY",)
_ADVANCED_TOOL = "web_search_advanced_exa"
# Page text may hold a `---` line or a `Title:` line. Only all of this starts a result.
_NEXT_RESULT = re.compile(r"\n---\n{1,3}(?=Title:[^\n]*\nURL: )")
_RESULT = re.compile(
    r"^Title:(?P<title>.*)\nURL: (?P<url>.*)(?P<facts>(?:\n(?:Published|Author):.*){0,2})"
    r"(?:\n(?:Highlights|Text):)?",
    re.MULTILINE,
)


def build(call: Call) -> ProviderRequest:
    query = query_text.with_sites_as_lists(call.query)
    text, count = query_text.as_typed(query), requests.result_count(query, 25)
    since = query.freshness and oldest_fresh(query.freshness, call.now)
    category = "news" if query.vertical is Vertical.NEWS else ""
    filters = requests.given(
        {
            "includeDomains": query.include_domains,
            "excludeDomains": domains.whole_hosts(query.exclude_domains),
            "startPublishedDate": since and f"{since:%Y-%m-%d}",
        }
    )
    lost = requests.unapplied(query, Vertical.NEWS, language=False)
    if call.config.key:
        count = min(count, max(query.count, 10))  # results past ten cost extra
        fields = {"query": text, "type": "auto", "numResults": count, "category": category}
        fields |= {"contents": {"highlights": True}, **filters}
        url = requests.endpoint(call, "https://api.exa.ai", "/search")
        headers = requests.api_headers(call) | {"x-api-key": call.config.key}
        return requests.post_json(url, fields, headers, lost)
    url = requests.endpoint(call, "https://mcp.exa.ai", "/mcp")
    if filters:
        fields = {"query": text, "numResults": count, "category": category, **filters}
        fields |= {"enableHighlights": True, "textMaxCharacters": 500}  # or whole pages come back
        return mcp_call.request(call, f"{url}?tools={_ADVANCED_TOOL}", _ADVANCED_TOOL, fields, lost)
    words = f"category:{category} {text}" if category else text
    fields = {"query": words, "objective": text, "numResults": count}
    return mcp_call.request(call, url, "web_search_exa", fields, lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    if not call.config.key:
        return mcp_call.read(call, reply, _results_in, lambda _text: _limited(reply, call.now))
    if reply.status == 200:
        return answers.found(map(_hit, Json.parse(reply.body).list_at("results")))
    if reply.status == 401:
        return answers.bad_key(_KEY_SETTINGS, "")
    return answers.refused_query("") if reply.status == 400 else answers.failed(reply)


def _limited(reply: ProviderReply, now: float) -> Answer:
    reset_ms = reply.headers.get("x-ratelimit-reset", "")
    if "retry-after" in reply.headers or not re.fullmatch(r"[0-9]{13}", reset_ms):
        return answers.rate_limited()
    return answers.rate_limited(wait_s=max(1.0, int(reset_ms) / 1000 - now))


def _results_in(document: Json, text: str) -> Answer | None:
    """The advanced tool answers with the API's JSON, and the plain tool with prose."""
    if document["results"].value is not None:
        return answers.found(map(_hit, document.list_at("results")))
    parts = map(_RESULT.search, _NEXT_RESULT.split(text.replace("\r\n", "\n")))
    hits = [_prose_hit(found) for found in parts if found]
    return answers.found(hits) if hits else None


def _hit(result: Json) -> Hit:
    title = result["title"].string
    text = "\n...\n".join(result["highlights"].strings) or result["text"].string
    url, published = result["url"].string, result["publishedDate"].string
    return Hit(title, url, snippet_of(text, title), published=published)


def _prose_hit(found: re.Match[str]) -> Hit:
    title = "" if found["title"].strip() == "N/A" else found["title"].strip()
    published = found["facts"].partition("\nPublished:")[2].partition("\n")[0]
    snippet = snippet_of(found.string[found.end() :], title)
    return Hit(title, found["url"].strip(), snippet, published=published)


PROVIDER = Provider(
    build=build,
    parse=parse,
    key_settings=_KEY_SETTINGS,
    pace=Pace(0.2, 3),
    keyless=Keyless(2.5, pace=Pace(0.55, 1)),  # two a second, and 50 a day
)
