"""Keenable's public search, which needs no key."""

from odysseus_web_mcp.messages.search import Answer, ProviderReply, ProviderRequest
from odysseus_web_mcp.providers.common import answers, domains, query_text, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.spec import Call, Keyless, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

_MAX_RESULTS = 50


def build(call: Call) -> ProviderRequest:
    query = query_text.with_sites_as_lists(call.query)
    hosts = domains.hosts(query.include_domains)
    site = hosts if len(hosts) == 1 else ()  # it takes one domain, and no path
    # The more that is filtered here rather than there, the more results are needed.
    all_sent = site == query.include_domains
    since = query.freshness and oldest_fresh(query.freshness, call.now)
    fields = {
        "query": query_text.as_typed(query),
        "max_results": requests.result_count(query, _MAX_RESULTS) if all_sent else _MAX_RESULTS,
        "snippet_max_length": 500,
        "site": "".join(site),
        "published_after": since and f"{since:%Y-%m-%d}",
    }
    url = requests.endpoint(call, "https://api.keenable.ai", "/v1/search/public")
    headers = requests.api_headers(call) | {"X-Keenable-Title": "odysseus-web-mcp"}
    return requests.post_json(url, fields, headers, requests.unapplied(query, language=False))


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    if reply.status == 400:
        return answers.refused_query("")
    if reply.status == 429 or "limit" in data["error"].string.lower():
        return answers.rate_limited(wait_s=data["retryAfter"].amount)
    if reply.status != 200:
        return answers.failed(reply)
    keys = ("title", "url", "snippet", "published_at")  # `acquired_at` is only the crawl's time
    return answers.found(answers.hit(result, *keys) for result in data.list_at("results"))


# Ten a second, and 1,000 an hour.
PROVIDER = Provider(build=build, parse=parse, pace=Pace(0.2, 5), keyless=Keyless(1.5, scarce=False))
