"""DuckDuckGo's pages for browsers without scripts: html, and lite when that can't be read.

A CAPTCHA or a 202 is `blocked`, and is never solved or retried.
"""

from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, ProviderReply, ProviderRequest
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.languages import Locale, locale_of
from odysseus_web_mcp.providers.common.result_pages import href_of, html_of, remove_all, text_of
from odysseus_web_mcp.providers.spec import Call, Pace, Provider

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_LITE = "once:lite"
_MAX_QUERY_CHARS = 499
_ADS = ".result--ad, .result-sponsored"
_REFUSALS = (202, 403, 418, 429)
# Country first. A language's first entry serves for the countries that have none of their own.
_REGIONS = (
    "us-en uk-en au-en ca-en in-en ie-en nz-en za-en sg-en ph-en pk-en my-en id-en il-en th-en "
    "vn-en es-es ar-es cl-es co-es mx-es pe-es us-es de-de at-de ch-de fr-fr be-fr ca-fr ch-fr "
    "nl-nl be-nl pt-pt br-pt cn-zh tw-tzh hk-tzh jp-jp kr-kr xa-ar bg-bg ct-ca hr-hr cz-cs dk-da "
    "ee-et fi-fi gr-el hu-hu is-is it-it lv-lv lt-lt no-no pl-pl ro-ro ru-ru sk-sk sl-sl se-sv "
    "tr-tr ua-uk"
)


def build(call: Call) -> ProviderRequest:
    query = call.query
    site = "lite" if call.asks_as(_LITE) else "html"
    region = _region(locale_of(query.language))
    # A !bang, or a backslash before the first word, would redirect to another site.
    quoted = replace(query, text=query_text.quote_commands(query.text, r"!|^\\"))
    form = {
        "q": query_text.for_web_engine(quoted, _MAX_QUERY_CHARS),
        "b": "",
        "kl": region or "us-en",  # "wt-wt", for all regions, draws a challenge
    }
    if query.freshness:
        form["df"] = query.freshness[0]
    url = requests.endpoint(call, f"https://{site}.duckduckgo.com", f"/{site}/")
    body = urlencode(form).encode()
    headers = requests.page_headers(call) | {
        "Sec-Fetch-Site": "same-origin",
        "Referer": url,
        "Content-Length": str(len(body)),  # in the other order, these two draw a challenge
        "Content-Type": "application/x-www-form-urlencoded",
    }
    return ProviderRequest(url, "POST", headers, body, requests.unapplied(query, language=region))


def _region(locale: Locale) -> str:
    exceptions = {"ja": "jp", "ko": "kr", "nb": "no", "zh": "tzh" if locale.traditional else "zh"}
    language = exceptions.get(locale.language, locale.language)
    country = "uk" if locale.region == "GB" else locale.region.lower()
    spoken = [region for region in _REGIONS.split() if region.endswith(f"-{language}")]
    return f"{country}-{language}" if f"{country}-{language}" in spoken else next(iter(spoken), "")


def parse(call: Call, reply: ProviderReply) -> Answer:
    if reply.status == 202:
        return answers.blocked("it asked for a CAPTCHA (HTTP 202)")
    if reply.status in _REFUSALS:
        return answers.failed(reply)
    page = html_of(reply.body)
    if page.css_first("#challenge-form, [class*=anomaly-modal], form[action*='anomaly.js']"):
        return answers.CAPTCHA
    if reply.status != 200:
        return answers.failed(reply)
    had_ads = bool(page.css_first(_ADS))
    remove_all(page, _ADS)
    hits = _hits(page)
    if hits or page.css_first(".no-results, .result--no-result"):
        return answers.found(hits)
    detail = "only ads" if had_ads else "no results, and no notice that there are none"
    return Answer(
        Outcome.ERROR, detail=f"a reply of an unknown shape ({detail})", ask_again_as=_LITE
    )


def _hits(page: "LexborHTMLParser") -> list[Hit]:
    """In both layouts, a snippet or a date belongs to the last link before it."""
    hits: list[Hit] = []
    parts = "a.result__a, a.result-link, .result__snippet, .result-snippet, .timestamp"
    for node in page.css(f"{parts}, .result__extras__url > span:not([class])"):
        classes = set((node.attributes.get("class") or "").split())
        if classes & {"result__a", "result-link"}:
            link = href_of(node)
            wrapped = f"https://duckduckgo.com{link}" if link.startswith("/l/") else link
            hits.append(Hit(text_of(node), wrapped, ""))
        elif hits and classes & {"result__snippet", "result-snippet"}:
            hits[-1] = replace(hits[-1], snippet=text_of(node))
        elif hits:
            hits[-1] = replace(hits[-1], published=text_of(node))
    return hits


PROVIDER = Provider(build=build, parse=parse, pace=Pace(1.0, 15), refusal_statuses=_REFUSALS)
