"""HTTP connections: kept alive, bounded per origin, and lent to one request at a time.

HTTP/2 connections are not shared either. A cancelled or hostile reply then costs only its own
socket, which is simply closed.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import httpcore2
import trio

from odysseus_web_mcp.net.dialer import Dialer
from odysseus_web_mcp.net.reply_head import HeadNormalizer
from odysseus_web_mcp.net.urls import Url

PER_ORIGIN = 16
IN_TOTAL = 256
_MAX_IDLE = 64
_IDLE_S = 120  # a model often thinks for a minute between two pages of a site
_TRIM_EVERY_S = 15


class _Stream(httpcore2.AsyncNetworkStream):
    """Ignores httpcore's timeouts: they are per read, and the caller's deadline covers all."""

    def __init__(self, stream: trio.abc.Stream) -> None:
        self._stream = stream

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            return bytes(await self._stream.receive_some(max_bytes))
        except (trio.BrokenResourceError, trio.ClosedResourceError) as error:
            raise httpcore2.ReadError from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            if buffer:
                await self._stream.send_all(buffer)
        except (trio.BrokenResourceError, trio.ClosedResourceError) as error:
            raise httpcore2.WriteError from error

    async def aclose(self) -> None:
        with trio.CancelScope(shield=True):
            await trio.aclose_forcefully(self._stream)

    def get_extra_info(self, info: str) -> Any:
        stream = self._stream
        while isinstance(stream, trio.SSLStream):
            stream = stream.transport_stream
        if info == "is_readable" and isinstance(stream, trio.SocketStream):
            return stream.socket.is_readable()
        return None


class _Http1Stream(_Stream):
    def __init__(self, stream: trio.abc.Stream) -> None:
        super().__init__(stream)
        self._normalizer = HeadNormalizer()

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while True:
            data = await super().read(max_bytes)
            normalized = self._normalizer.feed(data) if data else b""
            if normalized or not data:
                return normalized

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._normalizer = HeadNormalizer()  # what is read next is a new reply
        await super().write(buffer)


@dataclass(slots=True)
class Connection:
    http: httpcore2.AsyncConnectionInterface
    origin: str
    idle_since: float | None = None  # None until it has served a request
    reusable: bool = False  # set by whoever reads a reply to its end


class Pool:
    def __init__(self, dialer: Dialer, *, legacy_tls: bool = False) -> None:
        """`legacy_tls` is only for a pool whose requests carry no key or token."""
        self.dialer = dialer
        self._legacy_tls = legacy_tls
        self._total = trio.Semaphore(IN_TOTAL)
        self._slots: WeakValueDictionary[str, trio.Semaphore] = WeakValueDictionary()  # by origin
        self._idle: list[Connection] = []  # oldest first

    async def run(self) -> None:
        """Closes connections that have idled too long, and all of them on the way out."""
        try:
            while True:
                await trio.sleep(_TRIM_EVERY_S)
                await self._trim()
        finally:
            while self._idle:
                await self._idle.pop().http.aclose()

    @asynccontextmanager
    async def connection(self, url: Url, *, retry: bool = False) -> AsyncIterator[Connection]:
        """A retry gets a new connection, in HTTP/1.1.

        Some sites demand that, and httpcore drops an HTTP/2 reply that follows a graceful GOAWAY.
        """
        slots = self._slots.setdefault(url.origin, trio.Semaphore(PER_ORIGIN))
        # The origin's slot first, so that a slow origin's queue holds none of the total.
        async with slots, self._total:
            idle = [at for at, each in enumerate(self._idle) if each.origin == url.origin]
            reuse = idle and not retry
            connection = self._idle.pop(idle[-1]) if reuse else await self._open(url, not retry)
            try:
                yield connection
            finally:
                await self._put_back(connection)

    async def _put_back(self, connection: Connection) -> None:
        if connection.reusable and connection.http.is_available():
            connection.reusable = False
            connection.idle_since = trio.current_time()
            self._idle.append(connection)
            await self._trim()
        else:
            await connection.http.aclose()

    async def _trim(self) -> None:
        too_old = trio.current_time() - _IDLE_S
        while self._idle and (
            len(self._idle) > _MAX_IDLE or (self._idle[0].idle_since or 0) < too_old
        ):
            await self._idle.pop(0).http.aclose()

    async def _open(self, url: Url, http2: bool) -> Connection:
        stream = await self.dialer.dial(url.host, url.port, plain_http=url.scheme == "http")
        origin = httpcore2.Origin(url.scheme.encode(), url.host.encode(), url.port)
        if url.scheme == "https":
            stream = secure = await self.dialer.tls.start(
                stream, url.host, http2=http2, legacy=self._legacy_tls
            )
            if secure.selected_alpn_protocol() == "h2":
                http = httpcore2.AsyncHTTP2Connection(origin, _Stream(stream))
                return Connection(http, url.origin)
        return Connection(httpcore2.AsyncHTTP11Connection(origin, _Http1Stream(stream)), url.origin)
