"""The Tavily search API, with a key or in its keyless mode.

432 and 433 are spent quota. After a 400 the search is repeated without its language and domain
lists. The pace fits a development key's 100 a minute.
"""

from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, domains, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.text import snippet_of
from odysseus_web_mcp.providers.spec import Call, Keyless, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

_KEY_SETTINGS = ("TAVILY_API_KEY",)
_MAX_INCLUDED, _MAX_EXCLUDED = 300, 150


def build(call: Call) -> ProviderRequest:
    query, plain = call.query, call.asks_as(requests.PLAIN)
    language = "" if plain else locale_of(query.language).language
    fields: dict[str, object] = {
        "query": query_text.as_typed(query),
        "max_results": requests.result_count(query, 20),
        "search_depth": "basic",  # "advanced" costs double
        "topic": "news" if query.vertical is Vertical.NEWS else "general",
        "time_range": query.freshness,
        "language": language,
        "filter_by_language": language and True,  # without this, `language` only boosts
    }
    if not plain:
        fields["exclude_domains"] = domains.whole_hosts(query.exclude_domains)[:_MAX_EXCLUDED]
        if len(query.include_domains) <= _MAX_INCLUDED:
            fields["include_domains"] = query.include_domains
    url = requests.endpoint(call, "https://api.tavily.com", "/search")
    key = call.config.key
    access = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
    headers = requests.api_headers(call) | access
    return requests.post_json(
        url, fields, headers, requests.unapplied(query, Vertical.NEWS, language=language)
    )


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    # A limit's text tells the model to pay, or to fill in a survey. Only its wait is read.
    if data["error"]["code"].string:
        return answers.rate_limited(wait_s=data["error"]["retry_after_seconds"].amount)
    if reply.status == 200:
        return answers.found(map(_hit, data.list_at("results")))
    detail = data["detail"] if call.config.key else Json()
    said = detail["error"].string or detail[0]["msg"].string or detail.string
    if reply.status in (432, 433):
        return answers.spent_quota()
    if reply.status in (401, 403) and call.config.key:
        # A 403 may be about the plan, and then its text sells another.
        return answers.bad_key(_KEY_SETTINGS, said if reply.status == 401 else "")
    if reply.status in (400, 422):
        optional = (call.query.include_domains, call.query.exclude_domains, call.query.language)
        return answers.refused_query(said, mendable=any(optional))
    return answers.failed(reply, said)


def _hit(result: Json) -> Hit:
    hit = answers.hit(result, "title", "url", "content", "published_date")
    return replace(hit, snippet=snippet_of(hit.snippet))


PROVIDER = Provider(
    build=build, parse=parse, key_settings=_KEY_SETTINGS, pace=Pace(0.75, 20), keyless=Keyless(3.0)
)
