"""The table of providers, and `read_reply`, which parses and cleans any reply of theirs."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from itertools import islice

from odysseus_web_mcp.messages.http_dates import retry_after_s
from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, ProviderReply
from odysseus_web_mcp.providers.common.dates import result_date
from odysseus_web_mcp.providers.common.result_links import destination
from odysseus_web_mcp.providers.spec import Call, Provider
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.tolerant import UnknownShape

# Each is a module of this package, with a `PROVIDER`, and this is the only place that names it.
# The order is the default chain's.
# A provider that is listed twice has its first place with a key, and its second without one.
_NAMES = (
    "searxng brave tavily serper exa duckduckgo keenable parallel exa you tavily wikipedia bing "
    "bing_news arxiv crossref stackexchange github"
)
PROVIDERS: Mapping[str, Provider] = {
    name: import_module(f"{__package__}.{name}").PROVIDER for name in _NAMES.split()
}


def default_chain(with_keys: Container[str] = ()) -> tuple[str, ...]:
    """Every provider, the verticals' own sources included."""
    places: dict[str, int] = {}
    for place, name in enumerate(_NAMES.split()):
        if name not in places or name not in with_keys:
            places[name] = place
    return tuple(sorted(places, key=places.__getitem__))


_MAX_HITS = 100  # each is filtered and ranked on the event loop
_MAX_URLS_CHARS = 20_000  # all together, for the same reason
_ORDINARY_URL_CHARS = 300  # always has room
_MAX_TITLE_CHARS = 200
_MAX_SNIPPET_CHARS = 500
_MAX_DETAIL_CHARS = 300


def read_reply(call: Call, reply: ProviderReply) -> Answer:
    """Never raises. Hits are clean, a reply of an unknown shape is an error, and no key shows."""
    try:
        answer = PROVIDERS[call.config.name].parse(call, reply)
        hits = _clean(answer.hits, call)
        if answer.outcome is Outcome.OK and not hits:
            raise UnknownShape("results without usable links")
    except Exception as error:
        # Another exception's message could quote the reply.
        why = str(error) if isinstance(error, UnknownShape) else type(error).__name__
        answer, hits = Answer(Outcome.ERROR, detail=f"a reply of an unknown shape ({why})"), ()
    detail = one_line(answer.detail)
    if call.config.key:
        detail = detail.replace(call.config.key, "[key]")
    waits = (answer.wait_s, retry_after_s(reply.headers.get("retry-after", ""), call.now))
    return replace(
        answer,
        hits=hits,
        detail=abridge(detail, _MAX_DETAIL_CHARS),
        unsourced=abridge(one_line(answer.unsourced), _MAX_DETAIL_CHARS),
        wait_s=max((wait for wait in waits if wait is not None), default=None),
        ask_again_as="" if call.asks_as(answer.ask_again_as) else answer.ask_again_as,
    )


def _clean(hits: Iterable[Hit], call: Call) -> tuple[Hit, ...]:
    by_url: dict[str, Hit] = {}
    room = _MAX_URLS_CHARS
    for hit in islice(hits, _MAX_HITS):
        url = destination(hit.url)
        if url and url not in by_url:
            if len(url) > max(room, _ORDINARY_URL_CHARS):
                continue
            room -= len(url)
            title = abridge(one_line(hit.title) or url, _MAX_TITLE_CHARS)
            snippet = abridge(hit.snippet, _MAX_SNIPPET_CHARS)
            date = result_date(hit.published, call.now)
            by_url[url] = Hit(title, url, snippet, call.config.name, date)
    return tuple(by_url.values())
