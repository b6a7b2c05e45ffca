"""Wikipedia's full-text search."""

import re
from urllib.parse import quote

from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, ProviderReply, ProviderRequest
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text import scripts
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import cut
from odysseus_web_mcp.text.tolerant import Json

_EDITIONS = {"nb": "no", "yue": "zh-yue", "nan": "zh-min-nan", "gsw": "als"}
# With no language given, a query written mostly in one of these scripts goes to its edition.
_SCRIPT_EDITIONS = {
    "zh": scripts.IDEOGRAPHS,
    "ja": scripts.IDEOGRAPHS + scripts.KANA,
    "ko": scripts.HANGUL,
    "th": "\u0e00-\u0e7f",
    "ru": scripts.CYRILLIC,
    "el": scripts.GREEK,
    "he": scripts.HEBREW,
    "ar": scripts.ARABIC,
    "hi": "\u0900-\u097f",
}


def build(call: Call) -> ProviderRequest:
    query = call.query
    fields = {
        "action": "query",
        "list": "search",
        "format": "json",
        "srsearch": cut(query_text.for_site_search(query.text), 300),
        "srlimit": query.count,
        "srwhat": "text",
        "srprop": "snippet",
        "srenablerewrites": 1,
        "utf8": 1,
    }
    url = requests.endpoint(call, _origin(call), "/w/api.php")
    # The language is the host, so a URL that the operator set leaves no way to say it.
    has_edition = not call.config.base_url and not call.asks_as(requests.PLAIN)
    lost = requests.unapplied(query, language=has_edition, freshness=False)
    return requests.get(url, fields, requests.api_headers(call), lost)


def _origin(call: Call) -> str:
    language = "en" if call.asks_as(requests.PLAIN) else locale_of(call.query.language).language
    if not language and not call.config.base_url:
        language = _language_by_script(query_text.without_operators(call.query.text))
    return f"https://{_EDITIONS.get(language, language or 'en')}.wikipedia.org"


def _language_by_script(text: str) -> str:
    sizes = {code: len(re.findall(f"[{span}]", text)) for code, span in _SCRIPT_EDITIONS.items()}
    language = max(sizes, key=sizes.__getitem__)
    return language if sizes[language] > len(re.findall("[A-Za-z]", text)) else "en"


def parse(call: Call, reply: ProviderReply) -> Answer:
    if reply.status in (301, 302, 404) and call.query.language and not call.config.base_url:
        return answers.refused_query("no Wikipedia in this language", mendable=True)
    if reply.status != 200:
        return answers.failed(reply)
    data = Json.parse(reply.body)
    code = data["error"]["code"].string
    if code:
        return _refusal(code, data["error"]["info"].string)
    origin, pages = _origin(call), data["query"].list_at("search")
    return answers.found_on_one_site(call, [_hit(origin, page) for page in pages])


def _hit(origin: str, page: Json) -> Hit:
    # A page's `timestamp` is its last edit, which is no date of publication.
    title = one_line(page["title"].string)
    url = title and f"{origin}/wiki/{quote(title.replace(' ', '_'), safe=':/(),!*@$;')}"
    return Hit(title, url, without_markup(page["snippet"].string))


def _refusal(code: str, said: str) -> Answer:
    if code in ("ratelimited", "maxlag") or "too-busy" in code:
        return answers.rate_limited()
    if re.search("too.long|syntax|regex|parse|param|nosrsearch|badvalue", code):
        return answers.refused_query(said)
    return Answer(Outcome.ERROR, detail=f"{code} ({said})")


PROVIDER = Provider(
    build=build,
    parse=parse,
    pace=Pace(6.0, 10, per_minute=10),
    pace_with_contact=Pace(0.35, 20),  # 200 a minute
    narrow="wikipedia.org",
)
