"""Bing News, as RSS."""

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers import bing
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh, result_date
from odysseus_web_mcp.providers.common.result_pages import html_of
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.text.tolerant import UnknownShape, xml_of

# Sources disagree on whether 7 is a day or a week. Each code here is wide enough either way, and
# the items' own dates do the rest.
_INTERVALS = {"day": 7, "week": 8, "month": 9}


def build(call: Call) -> ProviderRequest:
    query = call.query
    market = bing.market_fields(query)
    fields = {
        "q": query_text.for_web_engine(query, bing.MAX_QUERY_CHARS),
        "format": "rss",
        **market,
    }
    if query.freshness in _INTERVALS:
        fields["qft"] = f'interval="{_INTERVALS[query.freshness]}"'
    url = requests.endpoint(call, bing.ORIGIN, "/news/search")
    lost = requests.unapplied(query, Vertical.NEWS, language=market["setlang"])
    return requests.get(url, fields, requests.page_headers(call), lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    if b"<rss" not in reply.body[:1000] and bing.is_challenge(html_of(reply.body)):
        return answers.CAPTCHA
    if reply.status != 200:
        return answers.failed(reply)
    channel = xml_of(reply.body, "rss").find("channel")
    if channel is None:
        raise UnknownShape("no <channel>")
    hits = (
        Hit(
            title=without_markup(item.findtext("title", "")),
            url=item.findtext("link", "").strip(),
            snippet=without_markup(item.findtext("description", "")),
            published=result_date(item.findtext("pubDate", ""), call.now),
        )
        for item in channel.iter("item")
    )
    return answers.found(hit for hit in hits if not _is_stale(hit, call))


def _is_stale(hit: Hit, call: Call) -> bool:
    if not call.query.freshness or not hit.published:
        return False
    oldest = iso_moment(oldest_fresh(call.query.freshness, call.now).timestamp())
    return hit.published < oldest[: len(hit.published)]


PROVIDER = Provider(build=build, parse=parse, pace=Pace(1.0, 15), specialty=Vertical.NEWS)
