"""httpx over our own pool, so that each of its requests passes the dialer and its guard."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing
from contextvars import ContextVar

import httpcore2
import httpx2

from odysseus_web_mcp.net.pool import Connection, Pool
from odysseus_web_mcp.net.tunnel import proxy_headers
from odysseus_web_mcp.net.urls import Url

_MAX_COOKIES = 50  # of one reply: httpx parses them on the event loop
_MAX_COOKIE_BYTES = 4096

# httpx logs each URL at INFO, and a URL may hold a query or a key. Drop the lines about our
# requests, but not those of a program that embeds us.
_sending = ContextVar("sending", default=False)
logging.getLogger("httpx2").addFilter(lambda _record: not _sending.get())


class GuardedClient(httpx2.AsyncClient):
    """Follows no redirect and ignores proxy variables. Closing it returns its connection."""

    def __init__(self, pool: Pool) -> None:
        super().__init__(transport=_Transport(pool), trust_env=False)

    async def open(
        self, method: str, url: Url, headers: dict[str, str], body: bytes, *, retry: bool
    ) -> httpx2.Response:
        """Returns once the head has arrived. The caller reads the body."""
        fields = {"Host": url.authority, **headers}
        request = httpx2.Request(
            method,
            url.href,
            headers={k.encode(): v.encode("latin-1", "replace") for k, v in fields.items()},
            cookies=self.cookies,
            content=body,
            # httpx reads some URLs differently from browsers, so the transport uses our reading.
            extensions={"url": url, "retry": retry},
        )
        token = _sending.set(True)
        try:
            return await self.send(request, stream=True)
        finally:
            _sending.reset(token)


class _Transport(httpx2.AsyncBaseTransport):
    """Borrows connections from the pool until it is closed."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._loans = AsyncExitStack()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url, retry, dialer = (
            request.extensions["url"],
            request.extensions["retry"],
            self._pool.dialer,
        )
        target = url.target
        if url.scheme == "http" and dialer.proxy and dialer.forwards_http:
            target = url.href
            request.headers.update(proxy_headers(dialer.proxy))
        address = httpcore2.URL(scheme=url.scheme, host=url.host, port=url.port, target=target)
        outgoing = httpcore2.Request(
            request.method, address, headers=request.headers.raw, content=request.content
        )
        connection = await self._loans.enter_async_context(self._pool.connection(url, retry=retry))
        reply = await connection.http.handle_async_request(outgoing)
        headers = _limit_cookies(reply.headers)
        return _Response(reply.status, headers=headers, stream=_Body(reply, connection))

    async def aclose(self) -> None:
        await self._loans.aclose()


class _Response(httpx2.Response):
    has_redirect_location = False  # or httpx would parse Location, and raise on an odd one


class _Body(httpx2.AsyncByteStream):
    """A reply's bytes. Its connection can be reused only if all of them are read."""

    def __init__(self, reply: httpcore2.Response, connection: Connection) -> None:
        self._reply, self._connection = reply, connection

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with aclosing(self._reply.aiter_stream()) as chunks:
            async for chunk in chunks:
                yield chunk
        await self._reply.aclose()
        self._connection.reusable = True


def _limit_cookies(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    others = [h for h in headers if not h[0].lower().startswith(b"set-cookie")]
    cookies = [
        h for h in headers if h[0].lower() == b"set-cookie" and len(h[1]) <= _MAX_COOKIE_BYTES
    ]
    return others + cookies[:_MAX_COOKIES]
