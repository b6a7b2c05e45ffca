"""You.com's free search, over MCP."""

from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, domains, mcp_call, query_text, requests
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Keyless, Pace, Provider
from odysseus_web_mcp.text.tolerant import Json

_SPENT_WAIT_S = 3600.0  # the allowance is daily, but a refusal doesn't say when it renews
# A closed list: any other value is refused.
_LANGUAGES = (
    "AR BG BN CA CS DA DE EL EN EN-GB ES ET EU FI FR GL GU HE HI HR HU IS IT JA KN KO LT LV ML MR "
    "MS NB NL PA PL PT-BR PT-PT RO RU SK SL SR SV TA TE TH TR UK VI ZH-HANS ZH-HANT"
)


def build(call: Call) -> ProviderRequest:
    query = call.query
    no_lists = replace(query, include_domains=(), exclude_domains=())
    text = query_text.for_web_engine(no_lists, max_chars=400, max_words=50)
    # It refuses exclusions beside inclusions, and beside a `site:`.
    can_exclude = not query.include_domains and "site:" not in text.lower()
    arguments = {
        "query": text,
        "count": requests.result_count(query, 50),
        "extraction": "none",
        "freshness": query.freshness,
        "exclude_domains": domains.whole_hosts(query.exclude_domains) if can_exclude else (),
    }
    hosts = domains.hosts(query.include_domains)
    if hosts != query.include_domains:
        arguments["count"] = 50  # the paths are filtered here
    language = locale_of(query.language).listed_in(_LANGUAGES.lower()).upper()
    options = requests.given({"include_domains": hosts, "language": language})
    url = requests.endpoint(call, "https://api.you.com", "/mcp?profile=free")
    lost = requests.unapplied(query, Vertical.NEWS, language=language)
    meta = {"com.you.com/search": options} if options else None
    return mcp_call.request(call, url, "you-search", arguments, lost, meta)


def parse(call: Call, reply: ProviderReply) -> Answer:
    def limited(text: str) -> Answer:
        is_spent = reply.status == 402 or "tier limit" in text.lower()
        return answers.spent_quota(wait_s=_SPENT_WAIT_S) if is_spent else answers.rate_limited()

    return mcp_call.read(call, reply, lambda document, _text: _results_in(document, call), limited)


def _results_in(document: Json, call: Call) -> Answer | None:
    results = document["results"]
    kinds = results.value
    if not isinstance(kinds, dict) or (kinds and not kinds.keys() & {"web", "news"}):
        return None
    web, news = (
        [_hit(item, kind) for item in results.list_at(kind)] if results[kind] else []
        for kind in ("web", "news")
    )
    if call.query.vertical is not Vertical.NEWS:
        return answers.found(web + news)
    # News can't be asked for: it comes when the service sees fit.
    return replace(answers.found(news + web), unapplied=() if news else ("vertical",))


def _hit(item: Json, kind: str) -> Hit:
    snippet = item["description"].string or " … ".join(item["snippets"].strings)
    published = item["page_age"].string if kind == "news" else ""  # else it is a crawl's date
    title, url = without_markup(item["title"].string), item["url"].string
    return Hit(title, url, without_markup(snippet), published=published)


# 100 a day.
PROVIDER = Provider(build=build, parse=parse, pace=Pace(0.5, 5), keyless=Keyless(3.5))
