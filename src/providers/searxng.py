"""SearXNG, the operator's own instance: its JSON, or its HTML where JSON is off or rationed."""

from dataclasses import replace
from typing import TYPE_CHECKING

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.result_pages import href_of, html_of, text_in, text_of
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json, UnknownShape

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_HTML = "html"
_CATEGORIES = {Vertical.NEWS: "news", Vertical.ACADEMIC: "science", Vertical.CODE: "it"}
_COMMANDS = r"!|:\w|<\d"  # these would pick an engine, a language or a timeout


def build(call: Call) -> ProviderRequest:
    query, as_html = call.query, call.asks_as(_HTML)
    locale = locale_of(query.language)
    # It takes a language and a region, and answers a script or a variant with 400.
    language = locale.tag if "-" in query.language else locale.language
    fields = {
        "q": query_text.quote_commands(query_text.for_web_engine(query, 1000), _COMMANDS),
        "format": "" if as_html else "json",
        "categories": _CATEGORIES.get(query.vertical),
        "time_range": query.freshness,
        "language": language,
    }
    headers = requests.page_headers(call) if as_html else requests.api_headers(call)
    lost = requests.unapplied(query, *_CATEGORIES, language=language)
    base_url = call.config.base_url.removesuffix("/search")  # as people copy it from the browser
    return requests.get(f"{base_url}/search", fields, headers, lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    if reply.status == 400:
        return answers.refused_query(data["error"].string)
    # 403 is JSON switched off. The limiter's 429 names no wait, and is far laxer about HTML.
    if reply.status == 403 or (reply.status == 429 and "retry-after" not in reply.headers):
        return replace(answers.failed(reply), ask_again_as=_HTML)
    if reply.status != 200:
        return answers.failed(reply, data["error"].string)
    hits, failures = _from_html(reply.body) if data.value is None else _from_json(data)
    if failures and not hits:
        # Most instances always have an engine down, so this may only be a query with no hits.
        return answers.query_failed(f"its engines failed ({'; '.join(failures)})")
    return answers.found(hits)


def _from_json(data: Json) -> tuple[list[Hit], list[str]]:
    keys = ("title", "url", "content", "publishedDate")
    hits = [answers.hit(item, *keys) for item in data.list_at("results")]
    return hits, [each.string or ": ".join(each.strings) for each in data["unresponsive_engines"]]


def _from_html(body: bytes) -> tuple[list[Hit], list[str]]:
    page = html_of(body)
    results = ((result, result.css_first("h3 a, h4 a")) for result in page.css(".result"))
    hits = [_hit(result, link) for result, link in results if link]
    reasons = ((row, text_in(row, ".response-error")) for row in page.css("tr"))
    failures = [f"{text_in(row, '.engine-name')}: {reason}" for row, reason in reasons if reason]
    if not (hits or failures or page.css_first("#urls .dialog-error-block, #urls .dialog-error")):
        raise UnknownShape("no results, and no notice that there are none")
    return hits, failures


def _hit(result: "LexborNode", link: "LexborNode") -> Hit:
    time = result.css_first("time[datetime]")
    published = time.attributes["datetime"] if time else ""
    snippet = text_in(result, ".content:not(.empty_element)")
    return Hit(text_of(link), href_of(link), snippet, published=published or "")


PROVIDER = Provider(build=build, parse=parse, needs_url=True, is_own=True, pace=Pace(0, 1))
