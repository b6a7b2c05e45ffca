"""Stack Overflow's questions, through the Stack Exchange API."""

import re
from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.clipping import cut
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.text.tolerant import Json

_KEY_SETTINGS = ("WEB_MCP_STACKEXCHANGE_KEY",)
_TRANSLATED_SITES = ("es", "ja", "pt", "ru")
_THROTTLED, _BAD_PARAMETER = 502, 400  # values of `error_id`; the HTTP status is 400 for both


def build(call: Call) -> ProviderRequest:
    query = call.query
    language = locale_of(query.language).language
    translated = language in _TRANSLATED_SITES
    fields = {
        "q": cut(query_text.for_site_search(query.text), 240),
        "site": f"{language}.stackoverflow" if translated else "stackoverflow",
        "sort": "relevance",
        "order": "desc",
        "pagesize": query.count,
        "filter": "withbody",
        "fromdate": query.freshness and int(oldest_fresh(query.freshness, call.now).timestamp()),
        "key": call.config.key,
    }
    url = requests.endpoint(call, "https://api.stackexchange.com", "/2.3/search/advanced")
    lost = requests.unapplied(query, Vertical.CODE, language=translated or language == "en")
    return requests.get(url, fields, requests.api_headers(call), lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    error, said = data["error_id"].number, data["error_message"].string
    if error == _THROTTLED:
        wait = re.search(r"available in (\d{1,9}) seconds", said)
        return answers.rate_limited(wait_s=float(wait[1]) if wait else 60.0)
    if error and call.config.key and re.search(r"\bkey\b", said):
        return answers.bad_key(_KEY_SETTINGS, said)
    if error == _BAD_PARAMETER:
        return answers.refused_query(said)
    if error or reply.status != 200:
        return answers.failed(reply, said)
    answer = answers.found_on_one_site(call, [_hit(item) for item in data.list_at("items")])
    if data["quota_remaining"].number == 0:
        return replace(answer, wait_s=answers.SPENT_QUOTA_WAIT_S)
    return replace(answer, wait_s=data["backoff"].amount)


def _hit(question: Json) -> Hit:
    number, asked = question["question_id"].amount, question["creation_date"].amount
    url = question["link"].string or (f"https://stackoverflow.com/q/{number:.0f}" if number else "")
    tags = ", ".join(question["tags"].strings[:5])
    state = "Answered" if question["is_answered"] else "Unanswered"
    snippet = f"{state}{tags and f' [{tags}]'}. {without_markup(question['body'].string)}"
    title = without_markup(question["title"].string)
    return Hit(title, url, snippet, published=iso_moment(asked) if asked else "")


PROVIDER = Provider(
    build=build,
    parse=parse,
    key_settings=_KEY_SETTINGS,
    key_is_optional=True,
    pace=Pace(0.5, 15),
    specialty=Vertical.CODE,
)
