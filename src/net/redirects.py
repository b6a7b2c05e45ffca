"""Follows redirects, for pages, APIs, providers and certificates alike."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import quote

from odysseus_web_mcp.messages.evidence import REDIRECT_STATUSES, Hop
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.lifetimes import stated_lifetime_s
from odysseus_web_mcp.net.urls import RefusedUrl, Url, parse_url

_MAX_FRAGMENT_CHARS = 500


@dataclass(frozen=True, slots=True)
class Download:
    url: Url
    response: HttpResponse
    redirects: tuple[Hop, ...]
    redirects_lifetime_s: float  # the shortest that any of them states


async def follow(
    url: Url,
    send: Callable[[Url], Awaitable[HttpResponse]],
    most: int,
    redirects: tuple[Hop, ...] = (),
    may_follow: Callable[[Url, Url], bool] = lambda _url, _target: True,
) -> Download:
    """`redirects` are those so far. One past `most`, or one that is refused, is the response."""
    lifetime_s = math.inf
    while True:
        try:
            response = await send(url)
        except Failure as failure:
            if redirects:
                raise Failure(failure.code, f"After a redirect: {failure.message}") from None
            raise
        goes_on = response.status in REDIRECT_STATUSES and len(redirects) < most
        target = redirect_target(url, response) if goes_on else None
        if target is None or not may_follow(url, target):
            return Download(url, response, redirects, lifetime_s)
        lifetime_s = min(lifetime_s, stated_lifetime_s(response.headers))
        redirects += (Hop(url.href, response.status),)
        fragment = target.fragment or url.fragment  # handed on, as in a browser
        url = replace(target, fragment=fragment[:_MAX_FRAGMENT_CHARS])


def redirect_target(url: Url, response: HttpResponse) -> Url:
    # Servers send raw bytes here, in any encoding: pass them on as they came, escaped.
    raw = response.headers.get("location", "").encode("latin-1")
    try:
        if not raw:
            raise ValueError("is missing")
        return parse_url(quote(raw, safe=bytes(range(32, 127))), url)
    except ValueError as error:
        code = Code.BLOCKED_DESTINATION if isinstance(error, RefusedUrl) else Code.CONNECTION_FAILED
        message = f"{url.host} sent a redirect whose Location {error}. Try another source."
        raise Failure(code, message) from None
