"""SearXNG, the operator's own instance: its JSON, or its HTML where JSON is off or rationed.

Its answers and infoboxes come before its results, as they do on its page.
"""

from base64 import b64encode
from dataclasses import replace
from typing import TYPE_CHECKING

from odysseus_web_mcp.messages.search import (
    Answer,
    Hit,
    Outcome,
    ProviderReply,
    ProviderRequest,
    Vertical,
)
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.result_links import destination
from odysseus_web_mcp.providers.common.result_pages import href_of, html_of, text_in, text_of
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json, UnknownShape
from odysseus_web_mcp.text.urls import web_url

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_HTML = "html"
_CATEGORIES = {Vertical.NEWS: "news", Vertical.ACADEMIC: "science", Vertical.CODE: "it"}
_COMMANDS = r"!|:\w|<\d"  # these would pick an engine, a language or a timeout
_LIMITER = "its limiter refused us: add this machine's address to pass_ip in its limiter.toml"
_LOGIN = "it refused the login, or wants one: put user:password@host in WEB_MCP_SEARXNG_URL"


def build(call: Call) -> ProviderRequest:
    query, as_html = call.query, call.asks_as(_HTML)
    locale = locale_of(query.language)
    # It takes a language and a region, and answers a script or a variant with 400.
    language = locale.tag if "-" in query.language else locale.language
    # A time range skips the engines that lack one, which is nearly all in `it` and `science`.
    verticals = (Vertical.NEWS,) if query.freshness else tuple(_CATEGORIES)
    fields = {
        "q": query_text.quote_commands(query_text.for_web_engine(query, 1000), _COMMANDS),
        "format": "" if as_html else "json",
        "categories": _CATEGORIES[query.vertical] if query.vertical in verticals else "",
        "time_range": query.freshness,
        "language": language,
    }
    headers = requests.page_headers(call) if as_html else requests.api_headers(call)
    if call.config.key:
        headers["Authorization"] = f"Basic {b64encode(call.config.key.encode()).decode()}"
    lost = requests.unapplied(query, *verticals, language=language)
    return requests.get(f"{_home(call)}/search", fields, headers, lost)


def _home(call: Call) -> str:
    return call.config.base_url.removesuffix("/search")  # as people copy it from the browser


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    if reply.status != 200:
        # A gateway's complaint may quote the login.
        return _refusal(call, reply, "" if call.config.key else data["error"].string)
    direct, hits, failures = _from_html(reply.body) if data.value is None else _from_json(data)
    sourced = [hit for hit in direct if destination(hit.url)]
    unsourced = "; ".join(hit.snippet for hit in direct if hit.snippet and not hit.url)
    if failures and not (hits or sourced or unsourced):
        # Most instances always have an engine down, so this may only be a query with no hits.
        return answers.query_failed(f"its engines failed ({'; '.join(failures)})")
    return replace(answers.found(sourced + hits), unsourced=unsourced)


def _refusal(call: Call, reply: ProviderReply, said: str) -> Answer:
    if reply.status == 400:
        return answers.refused_query(said)
    if reply.status == 401:
        return Answer(Outcome.UNAUTHORIZED, detail=_LOGIN)
    if reply.status == 403:  # JSON is switched off
        return replace(answers.failed(reply), ask_again_as=_HTML)
    # The limiter's 429 names no wait, and is far laxer about HTML.
    if reply.status == 429 and "retry-after" not in reply.headers:
        return Answer(Outcome.RATE_LIMITED, detail=_LIMITER, ask_again_as=_HTML)
    home, location = f"{_home(call)}/", reply.headers.get("location", "")
    leads_home = location and web_url(location, home) in (home, web_url("/", home))
    if 300 <= reply.status < 400 and leads_home:
        return Answer(Outcome.BLOCKED, detail=_LIMITER)
    return answers.failed(reply, said)


def _from_json(data: Json) -> tuple[list[Hit], list[Hit], list[str]]:
    """The answers and infoboxes, the results, and the engines that failed."""
    direct = [_answer(_words(each), each["url"].string) for each in data["answers"]]
    for box in data["infoboxes"]:
        urls = (box["id"].string, *(link["url"].string for link in box["urls"]))
        url = next(filter(destination, urls), "")
        direct.append(Hit(box["infobox"].string, url, without_markup(box["content"].string)))
    keys = ("title", "url", "content", "publishedDate")
    hits = [answers.hit(item, *keys) for item in data.list_at("results")]
    failures = [each.string or ": ".join(each.strings) for each in data["unresponsive_engines"]]
    return direct, hits, failures


def _from_html(body: bytes) -> tuple[list[Hit], list[Hit], list[str]]:
    page = html_of(body)
    direct = [
        _answer(text_in(each, "span") or text_of(each), _href_in(each, "a.answer-url"))
        for each in page.css("#answers .answer")
    ]
    direct += [
        Hit(text_in(box, ".title"), _href_in(box, ".urls a"), text_in(box, "p"))
        for box in page.css(".infobox")
    ]
    results = ((result, result.css_first("h3 a, h4 a")) for result in page.css(".result"))
    hits = [_hit(result, link) for result, link in results if link]
    reasons = ((row, text_in(row, ".response-error")) for row in page.css("tr"))
    failures = [f"{text_in(row, '.engine-name')}: {reason}" for row, reason in reasons if reason]
    notice = page.css_first("#urls .dialog-error-block, #urls .dialog-error")
    if not (direct or hits or failures or notice):
        raise UnknownShape("no results, and no notice that there are none")
    return direct, hits, failures


def _words(answer: Json) -> str:
    """Of a plain answer, in its old or new form, of the weather, or of a translation."""
    plain = answer.string or answer["answer"].string or answer["current"]["summary"].string
    return plain or "; ".join(each["text"].string for each in answer["translations"])


def _answer(text: str, url: str) -> Hit:
    return Hit(text, url, text)


def _href_in(node: "LexborNode", selector: str) -> str:
    link = node.css_first(selector)
    return href_of(link) if link else ""


def _hit(result: "LexborNode", link: "LexborNode") -> Hit:
    time = result.css_first("time[datetime]")
    published = time.attributes["datetime"] if time else ""
    snippet = text_in(result, ".content:not(.empty_element)")
    return Hit(text_of(link), href_of(link), snippet, published=published or "")


PROVIDER = Provider(build=build, parse=parse, needs_url=True, is_own=True, pace=Pace(0, 1))
