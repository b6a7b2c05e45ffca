"""The Tavily search API."""

import re
from dataclasses import replace
from typing import Any

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers import answers, requests
from odysseus_web_mcp.providers.bodies import hit_at, json_of, list_at, string_at
from odysseus_web_mcp.providers.languages import locale_of
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import cut

NAME = "tavily"
_KEY_SETTINGS = ("TAVILY_API_KEY",)
_MAX_INCLUDED, _MAX_EXCLUDED = 300, 150
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\(https?://[^()\s]*\)")
_MARKDOWN_MARKS = re.compile(r"(?<!\S)#{1,6} |```\w*")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]+)(?<=\S)\1(?![\w*])")


def build(call: Call) -> ProviderRequest:
    query, plain = call.query, call.asks_as(requests.PLAIN)
    language = "" if plain else locale_of(query.language).language
    fields: dict[str, object] = {
        "query": cut(one_line(query.text), 400),
        "max_results": requests.result_count(query, 20),
        "search_depth": "basic",  # "advanced" costs double
        "topic": "news" if query.vertical is Vertical.NEWS else "general",
        "time_range": query.freshness,
        "language": language,
    }
    if not plain:
        fields["exclude_domains"] = query.exclude_domains[:_MAX_EXCLUDED]
        if len(query.include_domains) <= _MAX_INCLUDED:
            fields["include_domains"] = query.include_domains
    url = requests.endpoint(call, "https://api.tavily.com", "/search")
    headers = requests.api_headers(call) | {"Authorization": f"Bearer {call.config.key}"}
    return requests.post_json(
        url, fields, headers, requests.unapplied(query, Vertical.NEWS, language=language)
    )


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = json_of(reply.body)
    if reply.status == 200:
        return answers.found(map(_hit, list_at(data, "results")))
    places = (("detail", "error"), ("detail", 0, "msg"), ("detail",))
    said = "".join(string_at(data, *place) for place in places)  # at most one holds a string
    if reply.status in (432, 433):
        return answers.spent_quota(said)
    if reply.status in (401, 403):
        return answers.bad_key(_KEY_SETTINGS, said)
    if reply.status in (400, 422):
        optional = (call.query.include_domains, call.query.exclude_domains, call.query.language)
        return answers.refused_query(said, mendable=any(optional))
    return answers.failed(reply, said)


def _hit(result: Any) -> Hit:
    markdown = _MARKDOWN_LINK.sub(r"\1", string_at(result, "content")[:4000])
    snippet = _EMPHASIS.sub(r"\2", _MARKDOWN_MARKS.sub("", markdown))
    hit = hit_at(result, NAME, "title", "url", "content", "published_date")
    return replace(hit, snippet=snippet)


PROVIDER = Provider(
    name=NAME, build=build, parse=parse, key_settings=_KEY_SETTINGS, pace=Pace(0.75, 20)
)
