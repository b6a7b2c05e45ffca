"""The Brave Search API.

A bad key is a 422. A refused language is dropped, and the search repeated. The pace is the old
free plan's until a reply's headers state the key's own.
"""

import re
from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

_KEY_SETTINGS = ("DATA_BRAVE_API_KEY", "BRAVE_API_KEY")
# Closed lists: any other value is refused.
_LANGUAGES = (
    "ar eu bn bg ca zh-hans zh-hant hr cs da nl en en-gb et fi fr gl de gu he hi hu is it jp kn "
    "ko lv lt ms ml mr nb pl pt-br pt-pt pa ro ru sr sk sl es sv ta te th tr uk vi"
)
_COUNTRIES = (
    "AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE "
    "CH TW TR GB US"
)


def build(call: Call) -> ProviderRequest:
    query = call.query
    news = query.vertical is Vertical.NEWS
    locale = locale_of("" if call.asks_as(requests.PLAIN) else query.language)
    language = locale.listed_in(_LANGUAGES)
    fields = {
        "q": query_text.for_web_engine(query, max_chars=400, max_words=50),
        "count": requests.result_count(query, 20),
        "freshness": query.freshness and f"p{query.freshness[0]}",
        "search_lang": language,
        "country": locale.region if locale.region in _COUNTRIES.split() else "",
        "text_decorations": "" if news else "false",
    }
    path = f"/res/v1/{'news' if news else 'web'}/search"
    url = requests.endpoint(call, "https://api.search.brave.com", path)
    headers = requests.api_headers(call) | {"X-Subscription-Token": call.config.key}
    return requests.get(
        url, fields, headers, requests.unapplied(query, Vertical.NEWS, language=language)
    )


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    answer = _results(reply, data) if reply.status == 200 else _refusal(call, reply, data)
    per_second = re.match(r"\s*([0-9]{1,4})\s*,", reply.headers.get("x-ratelimit-limit", ""))
    return replace(answer, per_second=int(per_second[1]) if per_second else 0)


def _results(reply: ProviderReply, data: Json) -> Answer:
    if data["results"].value is not None:
        results = data.list_at("results")
    elif data["type"].string == "search" and data["web"].value is None:
        results = []
    else:
        results = data["web"].list_at("results")
    # The first window is the second, which the pace already keeps to.
    return replace(answers.found(map(_hit, results)), wait_s=_wait_s(reply, first_window=1))


def _hit(result: Json) -> Hit:
    title, snippet = (without_markup(result[name].string) for name in ("title", "description"))
    published = result["page_age"].string or result["age"].string
    return Hit(title, result["url"].string, snippet, published=published)


def _refusal(call: Call, reply: ProviderReply, data: Json) -> Answer:
    code, said = data["error"]["code"].string, data["error"]["detail"].string
    if code in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED") or reply.status == 402:
        return answers.spent_quota(wait_s=_wait_s(reply, first_window=1))
    if "SUBSCRIPTION" in code or reply.status in (401, 403):
        return answers.bad_key(_KEY_SETTINGS, said)
    if reply.status == 429:
        return answers.rate_limited(wait_s=_wait_s(reply, first_window=0))
    if reply.status in (400, 422):
        return answers.refused_query(said, mendable=bool(call.query.language))
    return answers.failed(reply, said)


def _wait_s(reply: ProviderReply, first_window: int) -> float | None:
    """Each header lists one number per window. A limit of 0 is no limit."""
    limits, remaining, resets = (
        re.findall(r"\d{1,9}", reply.headers.get(f"x-ratelimit-{name}", ""))[first_window:]
        for name in ("limit", "remaining", "reset")
    )
    windows = zip(limits or ["unknown"] * len(resets), remaining, resets, strict=False)
    spent = (float(reset) for limit, left, reset in windows if limit != "0" and left == "0")
    return max(spent, default=None)


PROVIDER = Provider(build=build, parse=parse, key_settings=_KEY_SETTINGS, pace=Pace(1.0, 1))
