"""Serper, an API over Google's results.

Spent credit is a 400. A search that is refused its operators or quotes is repeated without them.
"""

from odysseus_web_mcp.messages.search import Answer, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

_KEY_SETTINGS = ("SERPER_API_KEY",)


def build(call: Call) -> ProviderRequest:
    query = call.query
    locale = locale_of(query.language)
    text = query_text.for_web_engine(query, 2000)
    regional = {"zh": "zh-tw" if locale.traditional else "zh-cn", "nb": "no"}
    fields = {
        "q": query_text.without_operators(text) if call.asks_as(requests.PLAIN) else text,
        "num": requests.result_count(query, 10),  # free accounts are refused more
        "tbs": query.freshness and f"qdr:{query.freshness[0]}",
        "hl": regional.get(locale.language, locale.language),
        "gl": locale.region.lower(),
    }
    path = "/news" if query.vertical is Vertical.NEWS else "/search"
    url = requests.endpoint(call, "https://google.serper.dev", path)
    headers = requests.api_headers(call) | {"X-API-KEY": call.config.key}
    return requests.post_json(
        url, fields, headers, requests.unapplied(query, Vertical.NEWS, language=locale.language)
    )


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    if reply.status == 200:
        is_news = call.query.vertical is Vertical.NEWS and data["news"].value is not None
        items = data.list_at("news" if is_news else "organic")
        return answers.found(answers.hit(i, "title", "link", "snippet", "date") for i in items)
    said = data["message"].string
    if "credits" in said.lower():
        return answers.spent_quota()
    if reply.status in (401, 403):
        return answers.bad_key(_KEY_SETTINGS, said)
    if reply.status == 400:  # free accounts may be refused operators and quotes
        return answers.refused_query(said, mendable="pattern" in said.lower())
    return answers.failed(reply, said)


PROVIDER = Provider(build=build, parse=parse, key_settings=_KEY_SETTINGS, pace=Pace(0.2, 20))
