"""Answers that all providers share: results, refusals and failures."""

from collections.abc import Iterable
from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Hit, Outcome, ProviderReply
from odysseus_web_mcp.providers.common.query_text import obeying_exclusions, obeying_site_operators
from odysseus_web_mcp.providers.common.requests import PLAIN
from odysseus_web_mcp.providers.common.result_links import destination
from odysseus_web_mcp.providers.spec import Call
from odysseus_web_mcp.text.tolerant import Json, UnknownShape

# When the provider doesn't say. Quotas renew monthly, but an operator may top one up.
SPENT_QUOTA_WAIT_S = 6 * 3600.0


def hit(item: Json, *keys: str) -> Hit:
    """`keys` name the item's title, URL, snippet and date."""
    title, url, snippet, published = (item[key].string for key in keys)
    return Hit(title, url, snippet, published=published)


def found(hits: Iterable[Hit]) -> Answer:
    """Call this with no hits only where the provider has said that there are none."""
    listed = tuple(hits)
    return Answer(Outcome.OK if listed else Outcome.EMPTY, listed)


def found_on_one_site(call: Call, hits: list[Hit]) -> Answer:
    """`found`, for a source that was sent the query without its operators."""
    usable = [hit for hit in hits if destination(hit.url)]
    if hits and not usable:
        raise UnknownShape("results without links")
    text = call.query.text
    return found(obeying_exclusions(text, obeying_site_operators(text, usable)))


def blocked(how: str) -> Answer:
    advice = "it may pass with time; a provider with a key, or your own SearXNG, avoids it"
    return Answer(Outcome.BLOCKED, detail=f"{how}: {advice}")


CAPTCHA = blocked("it asked for a CAPTCHA")


def bad_key(settings: tuple[str, ...], said: str) -> Answer:
    return Answer(
        Outcome.UNAUTHORIZED, detail=_quoting(f"the key was refused: check {settings[0]}", said)
    )


def spent_quota(wait_s: float | None = None) -> Answer:
    detail = "the quota is spent: wait for it to renew, or raise it"
    return Answer(Outcome.RATE_LIMITED, detail=detail, wait_s=wait_s or SPENT_QUOTA_WAIT_S)


def rate_limited(wait_s: float | None = None) -> Answer:
    return Answer(Outcome.RATE_LIMITED, detail="too many requests: try again later", wait_s=wait_s)


def query_failed(detail: str, wait_s: float | None = None) -> Answer:
    """An error that says nothing against the provider's health."""
    return Answer(Outcome.ERROR, detail=detail, wait_s=wait_s, query_fault=True)


def refused_query(said: str, *, mendable: bool = False) -> Answer:
    """With `mendable`, the search is repeated without its optional filters (as PLAIN)."""
    answer = query_failed(_quoting("this query was refused: reword it, or drop a filter", said))
    return replace(answer, ask_again_as=PLAIN) if mendable else answer


def failed(reply: ProviderReply, said: str = "") -> Answer:
    """What a status other than 200 means where the provider gives it no meaning of its own."""
    status = f"HTTP {reply.status}"
    if reply.status in (402, 429):  # what is said here is an offer of a paid plan
        return rate_limited() if reply.status == 429 else spent_quota()
    if reply.status == 401:
        return Answer(Outcome.UNAUTHORIZED, detail=_quoting(f"{status}: it wants a login", said))
    if reply.status in (403, 418, 451):
        return blocked(_quoting(status, said))
    if reply.status in (413, 414):
        return refused_query(f"{status}: too long")
    if 300 <= reply.status < 400:
        status += ": it redirected the search; check its URL setting, if you set one"
    return Answer(Outcome.ERROR, detail=_quoting(status, said))


def _quoting(ours: str, theirs: str) -> str:
    return f"{ours} ({theirs})" if theirs else ours
