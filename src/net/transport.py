"""httpx over our own pool, so that each of its requests passes the dialer and its guard."""

import logging
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpcore2
import httpx2

from odysseus_web_mcp.net.pool import Connection, Pool
from odysseus_web_mcp.net.urls import Url

_ANY_BYTES = "latin-1"  # for header values, so that they go back to a site as they came
_MAX_COOKIES = 50  # of one reply: httpx parses them on the event loop
_MAX_COOKIE_BYTES = 4096
_COOKIE_ATTRIBUTE = re.compile(
    rb"(?i)secure(?: *=.*)?|path *= */.*|domain *=.+|max-age *= *-?\d{1,20}|expires *=.{1,60}"
)

# httpx logs each URL at INFO, and a URL may hold a query or a key. Drop the lines about our
# requests, but not those of a program that embeds us.
_sending = ContextVar("sending", default=False)
logging.getLogger("httpx2").addFilter(lambda _record: not _sending.get())


def new_cookie_jar() -> CookieJar:
    """As in a browser, a cookie with no Domain is not sent to subdomains."""
    host_only = DefaultCookiePolicy.DomainStrictNonDomain
    return CookieJar(DefaultCookiePolicy(strict_domain=True, strict_ns_domain=host_only))


@asynccontextmanager
async def open_reply(
    pool: Pool,
    method: str,
    url: Url,
    headers: dict[str, str],
    body: bytes,
    cookies: CookieJar | None,
    *,
    retry: bool,
) -> AsyncIterator[httpx2.Response]:
    """Yields once the head has arrived. It follows no redirect, and ignores proxy variables."""
    target, routing = pool.dialer.address_request(url)
    fields = {k.encode(): v.encode(_ANY_BYTES, "replace") for k, v in (routing | headers).items()}
    request = httpx2.Request(method, url.href, headers=fields, content=body)
    request.headers.encoding = _ANY_BYTES
    # httpx reads some URLs differently from browsers, so our reading goes on the wire.
    address = httpcore2.URL(scheme=url.scheme, host=url.host, port=url.port, target=target)
    async with pool.connection(url, retry=retry) as connection:
        client = httpx2.AsyncClient(
            transport=_Transport(connection, address), cookies=cookies, trust_env=False
        )
        client.cookies.set_cookie_header(request)
        token = _sending.set(True)
        try:
            yield await client.send(request, stream=True)
        finally:
            _sending.reset(token)


@dataclass
class _Transport(httpx2.AsyncBaseTransport):
    connection: Connection
    address: httpcore2.URL

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        outgoing = httpcore2.Request(
            request.method, self.address, headers=request.headers.raw, content=request.content
        )
        reply = await self.connection.http.handle_async_request(outgoing)
        body = _Body(reply, self.connection)
        response = _Response(reply.status, headers=_limit_cookies(reply.headers), stream=body)
        response.headers.encoding = _ANY_BYTES
        return response


class _Response(httpx2.Response):
    has_redirect_location = False  # or httpx would parse Location, and raise on an odd one


@dataclass
class _Body(httpx2.AsyncByteStream):
    """A reply's bytes. Its connection can be reused only if all of them are read."""

    reply: httpcore2.Response
    connection: Connection

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with aclosing(self.reply.aiter_stream()) as chunks:
            async for chunk in chunks:
                yield chunk
        await self.reply.aclose()
        self.connection.reusable = True


def _limit_cookies(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    others = [h for h in headers if not h[0].lower().startswith(b"set-cookie")]
    cookies = [
        h for h in headers if h[0].lower() == b"set-cookie" and len(h[1]) <= _MAX_COOKIE_BYTES
    ]
    return others + [(name, _without_odd_attributes(text)) for name, text in cookies[:_MAX_COOKIES]]


def _without_odd_attributes(cookie: bytes) -> bytes:
    """A browser ignores an unknown or malformed attribute, where Python drops the whole cookie."""
    pair, *attributes = (part.strip() for part in cookie.split(b";"))
    return b"; ".join([pair, *filter(_COOKIE_ATTRIBUTE.fullmatch, attributes)])
