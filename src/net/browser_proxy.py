"""The loopback HTTP proxy that is one page's only way out.

Each connection carries one tunnel or one plain request. Were it kept alive, the browser could
send a request for another host down it, past the guard. The browser reports a refusal only as
a generic error, so the reason is kept here.
"""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress

import h11
import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.net.dialer import Dialer
from odysseus_web_mcp.net.reply_head import MAX_HEAD_BYTES
from odysseus_web_mcp.net.tunnel import Peer
from odysseus_web_mcp.net.urls import Url, parse_url

MAX_BYTES = 50 * MB  # both ways
MAX_CONNECTIONS = 500
MAX_OPEN_CONNECTIONS = 100
_HOP_BY_HOP = {b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization"}
_BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError, h11.ProtocolError)


class PageProxy:
    """Serves one page's connections, counts them, and records why any failed."""

    def __init__(self, dialer: Dialer, port: int) -> None:
        self.port = port
        self._dialer = dialer
        self._bytes = 0
        self._connections = 0
        self._open = 0
        self._failures: dict[tuple[str, int], Failure] = {}
        self._limit_passed = ""

    def failure_for(self, url: Url) -> Failure | None:
        """Why a request for `url` got nowhere, if the cause lay here."""
        failure = self._failures.get((url.host, url.port))
        if failure:
            return failure
        if self._limit_passed:
            message = f"The page went past the limit of {self._limit_passed}. Use another source."
            return Failure(Code.TOO_LARGE, message)
        return None

    def warnings(self) -> list[str]:
        warnings = []
        refused = sorted(
            {
                host[:60]
                for (host, _), failure in self._failures.items()
                if failure.code is Code.BLOCKED_DESTINATION
            }
        )
        if refused:
            more = f" and {len(refused) - 2} more" if len(refused) > 2 else ""
            warnings.append(
                f"The page's requests to {', '.join(refused[:2])}{more} were refused "
                "(a private address or a domain rule), so parts may be missing."
            )
        if self._limit_passed:
            warnings.append(
                f"The page went past the limit of {self._limit_passed}, so parts may be missing."
            )
        return warnings

    async def serve(self, browser: trio.abc.Stream) -> None:
        self._open += 1
        try:
            with suppress(*_BROKEN):
                await self._serve(browser)
        finally:
            self._open -= 1

    async def _serve(self, browser: trio.abc.Stream) -> None:
        incoming = Peer(browser, h11.SERVER)
        request = await incoming.next_event()
        if not isinstance(request, h11.Request):
            return
        tunnel = request.method == b"CONNECT"
        url = _destination(request)
        site = await self._dial(url, plain_http=not tunnel) if url else None
        if url is None or site is None:
            # Any reply to a plain request would pass for the site's own, so that gets none.
            if tunnel:
                await browser.send_all(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
            return
        try:
            if tunnel:
                await browser.send_all(b"HTTP/1.1 200 OK\r\n\r\n")
                await self._tunnel(browser, site)
            else:
                await self._forward(
                    self._request_for_site(request, url), incoming, Peer(site, h11.CLIENT)
                )
        finally:
            await trio.aclose_forcefully(site)

    async def _dial(self, url: Url, *, plain_http: bool) -> trio.abc.Stream | None:
        self._connections += 1
        if self._connections > MAX_CONNECTIONS:
            self._limit_passed = f"{MAX_CONNECTIONS} connections"
        elif self._open > MAX_OPEN_CONNECTIONS:
            self._limit_passed = f"{MAX_OPEN_CONNECTIONS} connections at once"
        elif self._bytes <= MAX_BYTES:
            try:
                site = await self._dialer.dial(url.host, url.port, plain_http=plain_http)
            except Failure as failure:
                self._failures[url.host, url.port] = failure
            else:
                return site
        return None

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            self._limit_passed = f"{MAX_BYTES // MB} MB of traffic"
            raise trio.BrokenResourceError

    async def _tunnel(self, browser: trio.abc.Stream, site: trio.abc.Stream) -> None:
        async def pump(source: trio.abc.Stream, sink: trio.abc.Stream) -> None:
            with suppress(*_BROKEN):
                async for data in source:
                    self._count(len(data))
                    await sink.send_all(data)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(pump, browser, site)
            nursery.start_soon(pump, site, browser)

    def _request_for_site(self, request: h11.Request, url: Url) -> h11.Request:
        target, added = self._dialer.address_request(url)
        headers = [(name.encode(), value.encode()) for name, value in added.items()]
        headers += _end_to_end(h for h in request.headers.raw_items() if h[0].lower() != b"host")
        return h11.Request(method=request.method, target=target, headers=headers)

    async def _forward(self, request: h11.Request, browser: Peer, site: Peer) -> None:
        async def send_request() -> None:
            with suppress(*_BROKEN):
                await site.send(request)
                await self._copy_body(browser, site)
                await browser.stream.receive_some()  # returns when the browser hangs up
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(send_request)
            with suppress(*_BROKEN):
                reply = await site.next_event()
                while isinstance(reply, h11.InformationalResponse):
                    self._count(MAX_HEAD_BYTES)  # a site could send these for ever
                    reply = await site.next_event()
                if isinstance(reply, h11.Response):
                    headers = _end_to_end(reply.headers.raw_items())
                    await browser.send(h11.Response(status_code=reply.status_code, headers=headers))
                    await self._copy_body(site, browser)
            nursery.cancel_scope.cancel()

    async def _copy_body(self, source: Peer, sink: Peer) -> None:
        event = await source.next_event()
        while isinstance(event, h11.Data):
            self._count(len(event.data))
            await sink.send(event)
            event = await source.next_event()
        await sink.send(h11.EndOfMessage())


def _destination(request: h11.Request) -> Url | None:
    target = request.target.decode("latin-1")
    try:
        if request.method == b"CONNECT":
            return parse_url(f"https://{target}")
        return parse_url(target) if target.startswith("http://") else None
    except ValueError:
        return None


def _end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    kept = [header for header in headers if header[0].lower() not in _HOP_BY_HOP]
    return [*kept, (b"Connection", b"close")]


async def reserve_port() -> trio.socket.SocketType:
    """Bound, so that a browser can be told the port, but closed to callers until it is served."""
    sock = trio.socket.socket()
    try:
        await sock.bind(("127.0.0.1", 0))
    except BaseException:
        sock.close()
        raise
    return sock


@asynccontextmanager
async def open_page_proxy(
    dialer: Dialer, reserved: trio.socket.SocketType | None = None
) -> AsyncIterator[PageProxy]:
    """On the way out, the port and every connection made through it are closed."""
    with reserved or await reserve_port() as sock:
        sock.listen(MAX_OPEN_CONNECTIONS)
        proxy = PageProxy(dialer, sock.getsockname()[1])
        async with trio.open_nursery() as nursery:
            nursery.start_soon(trio.serve_listeners, proxy.serve, [trio.SocketListener(sock)])
            yield proxy
            nursery.cancel_scope.cancel()
