"""A page's download: redirects, cookies, robots.txt, validators and Retry-After."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from http.cookiejar import CookieJar
from typing import TypeVar
from urllib.parse import quote

import trio

from odysseus_web_mcp.messages.evidence import REDIRECT_STATUSES, Hop, Validators
from odysseus_web_mcp.messages.failures import Code, Failure, too_many_redirects
from odysseus_web_mcp.messages.limits import MAX_PDF_BYTES, MAX_REDIRECTS
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.body_budget import Claim
from odysseus_web_mcp.net.client import BodyLimit, Client, HttpRequest, HttpResponse
from odysseus_web_mcp.net.guard import Guard
from odysseus_web_mcp.net.redirects import Download, follow, redirect_target
from odysseus_web_mcp.net.retry_after import OriginWaits
from odysseus_web_mcp.net.robots import Robots, is_slow
from odysseus_web_mcp.net.transport import new_cookie_jar
from odysseus_web_mcp.net.urls import Url, parse_url
from odysseus_web_mcp.text.recent import Recent
from odysseus_web_mcp.text.urls import is_within

Result = TypeVar("Result")

_ACCEPT = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
_BROWSER_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_DOI_RESOLVERS = ("doi.org", "hdl.handle.net")  # asked for any other type, they give metadata
# Their policy asks for a contact in the User-Agent, and gives a higher rate for one.
_WIKIMEDIA = (
    *("wikipedia.org", "wikimedia.org", "wikidata.org", "wiktionary.org", "wikibooks.org"),
    *("wikiquote.org", "wikisource.org", "wikinews.org", "wikiversity.org", "wikivoyage.org"),
    *("mediawiki.org", "wikifunctions.org"),
)
_ROBOTS_TTL_S = 3600
_ROBOTS_KEPT = 128


@dataclass(frozen=True, slots=True)
class Service:
    """An API. Only requests to its origin get its headers, query and client, at any redirect."""

    origin: str
    headers: Mapping[str, str] = field(repr=False)
    client: Client | None = None  # for an origin that the operator chose, which may be private
    query: str = field(default="", repr=False)  # a key, which is added only on the wire
    has_secret: bool = False

    def wire_url(self, url: Url) -> Url:
        if not self.query:
            return url
        return replace(url, target=url.target + ("&" if "?" in url.target else "?") + self.query)

    def without_key(self, response: HttpResponse) -> HttpResponse:
        """A redirect may repeat the key, which would then go to its target and into evidence."""
        if not self.query or "location" not in response.headers:
            return response
        key = self.query.partition("=")[2]
        location = response.headers["location"].replace(f"{self.query}&", "")
        location = re.sub(f"[?&]{re.escape(self.query)}", "", location)
        for spelling in (key, quote(key, safe="")):  # as a login page's way back, say
            location = location.replace(spelling, "")
        return replace(response, headers={**response.headers, "location": location})


class Downloader:
    """Follows redirects, and applies the operator's rules at each one."""

    def __init__(
        self,
        client: Client,
        guard: Guard,
        settings: Settings,
        body_limit: BodyLimit = lambda headers, head: MAX_PDF_BYTES,
        strict_client: Client | None = None,
    ) -> None:
        """`strict_client` carries keys and tokens, if `client` accepts legacy TLS."""
        self._strict_client = strict_client or client
        self._waits = OriginWaits()
        self._body_limit = body_limit
        self._client = client
        self._guard = guard
        self._settings = settings
        self._robots = Recent[str, tuple[float, Robots]](_ROBOTS_KEPT)

    async def get(
        self,
        url: Url,
        deadline: float,
        *,
        redirects: tuple[Hop, ...] = (),
        known: Mapping[str, Validators] | None = None,
        claim: Claim | None = None,
        obey_robots: bool = True,
        service: Service | None = None,
        cookies: CookieJar | None = None,
        max_redirects: int = MAX_REDIRECTS,
        max_bytes: int = 0,
    ) -> Download:
        """`known` gives the validators of a copy that we hold, by its final URL.

        Cookies last for this chain of redirects, unless the caller gives a jar to go on with.
        """
        cookies = new_cookie_jar() if cookies is None else cookies

        body_limit: BodyLimit = (lambda headers, head: max_bytes) if max_bytes else self._body_limit

        async def send(accept: str, url: Url) -> HttpResponse:
            headers = self._headers(url, accept, (known or {}).get(str(url)))
            client, waits, wire_url = self._client, self._waits, url
            if service and service.origin == url.origin:
                client = service.client or (self._strict_client if service.has_secret else client)
                headers, wire_url = {**headers, **service.headers}, service.wire_url(url)
                waits = OriginWaits()  # an API's caller keeps its pauses
            await self.check(url, deadline, obey_robots=obey_robots, service=service)
            request = HttpRequest(wire_url, headers, body_limit, claim=claim, cookies=cookies)
            response = await waits.send(client, request, deadline)
            return service.without_key(response) if service else response

        if len(redirects) > MAX_REDIRECTS:
            raise too_many_redirects(url.href)
        got = await follow(url, partial(send, _ACCEPT), max_redirects, redirects)
        if got.response.status == 406 and not service:
            # From the first URL, which may have chosen its redirect by our Accept header.
            got = await follow(url, partial(send, _BROWSER_ACCEPT), max_redirects, redirects)
        if got.response.status in REDIRECT_STATUSES:
            raise too_many_redirects(redirect_target(got.url, got.response).href)
        return got

    async def check(
        self, url: Url, deadline: float, *, obey_robots: bool = True, service: Service | None = None
    ) -> None:
        """Refuses what the operator's rules forbid. Addresses are checked when dialling."""
        if service and service.client and service.origin == url.origin:
            self._guard.check_domain(url.host)
        else:
            self._guard.check_host(url.host)
        if not (obey_robots and self._settings.respect_robots) or url.target == "/robots.txt":
            return
        robots = await self._robots_of(url, deadline, service)
        if not await _run(partial(robots.allows, url.href), robots.is_slow):
            raise _robots_refusal(url, "disallows this path")

    def _headers(self, url: Url, accept: str, validators: Validators | None) -> dict[str, str]:
        accept = "text/html" if is_within(url.host, _DOI_RESOLVERS) else accept
        agent, contact = self._settings.user_agent, self._settings.contact
        if contact not in agent and is_within(url.host, _WIKIMEDIA):
            agent += f" ({contact})"
        headers = {"User-Agent": agent, "Accept": accept}
        if validators and validators.etag:
            headers["If-None-Match"] = validators.etag
        if validators and validators.last_modified:
            headers["If-Modified-Since"] = validators.last_modified
        return headers

    async def _robots_of(self, url: Url, deadline: float, service: Service | None) -> Robots:
        expires, robots = self._robots.get(url.origin, (0, None))
        if robots and trio.current_time() < expires:
            return robots
        try:
            download = await self.get(
                parse_url("/robots.txt", url), deadline, obey_robots=False, service=service
            )
        except Failure as failure:
            if failure.code not in (Code.TOO_MANY_REDIRECTS, Code.UNSUPPORTED_CONTENT):
                raise
            body = b""
        else:
            status, body = download.response.status, download.response.body
            if status >= 500:
                raise _robots_refusal(url, f"answers HTTP {status}, which forbids all for now")
            body = body if status < 300 else b""
        robots = await _run(partial(Robots, body, self._settings.user_agent), is_slow(body))
        self._robots[url.origin] = (trio.current_time() + _ROBOTS_TTL_S, robots)
        return robots


async def _run(work: Callable[[], Result], is_slow: bool) -> Result:
    return await trio.to_thread.run_sync(work, abandon_on_cancel=True) if is_slow else work()


def _robots_refusal(url: Url, reason: str) -> Failure:
    return Failure(
        Code.BLOCKED_DESTINATION,
        f"The robots.txt of {url.host} {reason}, and WEB_MCP_RESPECT_ROBOTS is on. "
        "Use another source.",
    )
