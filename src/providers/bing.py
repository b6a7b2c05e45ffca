"""Bing's page of web results.

It sometimes answers only the first word, or another query: `ranking.relevance` catches that.
"""

from typing import TYPE_CHECKING

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Query
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.dates import DAY_S, result_date
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.result_pages import (
    href_of,
    html_of,
    remove_all,
    text_in,
    text_of,
)
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.tolerant import UnknownShape

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

ORIGIN = "https://www.bing.com"
MAX_QUERY_CHARS = 1000
_PERIODS = {"day": "ez1", "week": "ez2", "month": "ez3"}


def build(call: Call) -> ProviderRequest:
    query = call.query
    language, country = market_fields(query)["setlang"], locale_of(query.language).region.lower()
    fields = {
        "q": query_text.for_web_engine(query, MAX_QUERY_CHARS),
        "setlang": language,
        # Any `mkt`, or one of these countries, brings results unrelated to the query.
        "cc": "" if country in ("us", "cn", "ru") else country,
    }
    if query.freshness:
        today = int(call.now // DAY_S)
        period = _PERIODS.get(query.freshness, f"ez5_{today - 365}_{today}")
        fields["filters"] = f'ex1:"{period}"'
    # Bing is reported to ignore the period without JavaScript, and its reply doesn't say.
    lost = requests.unapplied(query, language=language, freshness=False)
    return requests.get(
        requests.endpoint(call, ORIGIN, "/search"), fields, requests.page_headers(call), lost
    )


def market_fields(query: Query) -> dict[str, str]:
    locale = locale_of(query.language)
    chinese = "zh-hant" if locale.traditional else "zh-hans"
    return {
        "mkt": locale.tag if locale.region else "",
        "setlang": chinese if locale.language == "zh" else locale.language,
    }


def is_challenge(page: "LexborHTMLParser") -> bool:
    # Elements, not words: ordinary pages mention "turnstile" too.
    return bool(page.css_first("div.captcha, #turnstile-widget, .cf-turnstile, #b_captcha"))


def parse(call: Call, reply: ProviderReply) -> Answer:
    page = html_of(reply.body)
    remove_all(page, ".b_ad, .algoSlug_icon")
    results = ((result, result.css_first("h2 a, a:has(h2)")) for result in page.css(".b_algo"))
    hits = [_hit(result, link, call.now) for result, link in results if link]
    if not hits and is_challenge(page):
        return answers.CAPTCHA
    if reply.status != 200:
        return answers.failed(reply)
    if not hits and not page.css_first(".b_no"):
        raise UnknownShape("no results, and no notice that there are none")
    return answers.found(hits)


def _hit(result: "LexborNode", link: "LexborNode", now: float) -> Hit:
    caption = text_in(result, ".b_caption p", "p", "[class*=b_lineclamp]", ".b_algoSlug")
    lead, dot, rest = caption.partition("·")
    published = result_date(lead, now) if dot and not lead.strip().isdigit() else ""
    href = href_of(link)
    url = ORIGIN + href if href.startswith("/ck/") else href
    return Hit(text_of(link), url, rest if published else caption, published=published)


PROVIDER = Provider(build=build, parse=parse, pace=Pace(1.0, 15))
