"""One request and its bounded reply. It knows no cookies, redirects or ambient proxies."""

from collections.abc import Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field

import h2.exceptions
import httpcore2
import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.net.body_budget import Claim
from odysseus_web_mcp.net.decoding import ACCEPT_ENCODING, BadEncoding, Decoder
from odysseus_web_mcp.net.pool import Connection, Pool
from odysseus_web_mcp.net.tls import HandshakeReset
from odysseus_web_mcp.net.tunnel import proxy_headers
from odysseus_web_mcp.net.urls import Url

HEAD_BYTES = 1024
_SIDE_BODY_BYTES = 256 * 1024
_ERROR_BODY_S = 1.0
_REDIRECT_BODY_S = 0.05  # reading it only saves the connection
_BROKEN = (
    httpcore2.NetworkError,
    httpcore2.ProtocolError,
    httpcore2.ConnectionNotAvailable,
    h2.exceptions.H2Error,
)

# The most that a body may hold, given the headers and its first bytes. May refuse it outright.
BodyLimit = Callable[[Mapping[str, str], bytes], int]


@dataclass(frozen=True, slots=True)
class HttpRequest:
    url: Url
    headers: Mapping[str, str] = field(repr=False)
    limit: BodyLimit
    method: str = "GET"
    body: bytes = b""
    claim: Claim | None = None


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes = field(repr=False)  # whole for a 2xx status, otherwise perhaps only its start


class _Dropped(Failure):
    """The connection broke, in a way that a second try often gets past."""


class Client:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def send(self, request: HttpRequest) -> HttpResponse:
        try:
            return await self._attempt(request, retry=False)
        except (_Dropped, HandshakeReset):
            pass
        return await self._attempt(request, retry=True)

    async def _attempt(self, request: HttpRequest, *, retry: bool) -> HttpResponse:
        host = request.url.host
        async with self._pool.connection(request.url, retry=retry) as connection:
            try:
                response = await connection.http.handle_async_request(self._on_the_wire(request))
            except (*_BROKEN, ValueError) as error:
                if "buffer too long" in str(error):
                    message = f"{host} sent headers past the limit of 100 KB. Use another source."
                    raise Failure(Code.TOO_LARGE, message) from None
                message = f"{host} hung up or sent no valid HTTP reply. Try again later."
                raise _Dropped(Code.CONNECTION_FAILED, message) from None
            headers = _as_mapping(response.headers)
            pieces: list[bytes] = []
            if 200 <= response.status < 300:
                await _read_body(request, connection, response, headers, pieces)
            else:
                await _read_side_body(request.url, connection, response, headers, pieces)
            return HttpResponse(response.status, headers, b"".join(pieces))

    def _on_the_wire(self, request: HttpRequest) -> httpcore2.Request:
        url, dialer = request.url, self._pool.dialer
        headers = {"Host": url.authority, **request.headers, "Accept-Encoding": ACCEPT_ENCODING}
        if request.body:
            headers["Content-Length"] = str(len(request.body))
        target = url.target
        if url.scheme == "http" and dialer.proxy and dialer.forwards_http:
            target = url.href
            headers |= proxy_headers(dialer.proxy)
        return httpcore2.Request(
            request.method,
            httpcore2.URL(scheme=url.scheme, host=url.host, port=url.port, target=target),
            headers=[(k.encode(), v.encode("latin-1", "replace")) for k, v in headers.items()],
            content=request.body,
        )


def _as_mapping(raw_headers: list[tuple[bytes, bytes]]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in raw_headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        is_list = name in ("cache-control", "content-encoding") and name in headers
        headers[name] = f"{headers[name]}, {value}" if is_list else value
    return headers


async def _read_body(
    request: HttpRequest,
    connection: Connection,
    response: httpcore2.Response,
    headers: Mapping[str, str],
    pieces: list[bytes],
) -> None:
    host = request.url.host
    length = headers.get("content-length", "")
    declared = int(length) if length.isdecimal() and len(length) < 20 else 0
    size, head = 0, b""
    limit = None
    try:
        decoder = Decoder(headers.get("content-encoding", ""))
        async with aclosing(response.aiter_stream()) as chunks:
            async for chunk in chunks:
                for count, piece in enumerate(decoder.feed(chunk), 1):
                    size += len(piece)
                    if limit is None or (piece and len(head) < HEAD_BYTES):
                        head += piece[:HEAD_BYTES]
                        limit = request.limit(headers, head)
                    if max(size, decoder.largest_layer, declared if head else 0) > limit:
                        raise _too_large(host, limit)
                    if piece:
                        pieces.append(piece)
                        if request.claim:
                            await request.claim.grow_to(size)
                    if count % 8 == 0:
                        await trio.lowlevel.checkpoint()
        await response.aclose()
    except BadEncoding as error:
        message = f"The reply from {host} can't be unpacked: {error}. Use another source."
        raise Failure(Code.UNREADABLE_DOCUMENT, message) from None
    except _BROKEN:
        raise _cut_short(host) from None
    if not decoder.complete:
        raise _cut_short(host)
    connection.reusable = True


async def _read_side_body(
    url: Url,
    connection: Connection,
    response: httpcore2.Response,
    headers: Mapping[str, str],
    pieces: list[bytes],
) -> None:
    """The status is the answer, so a slow, huge or broken body must not hide it."""
    # The declared length is left out, so that a long body still yields its start.
    encoding = {"content-encoding": headers.get("content-encoding", "")}
    request = HttpRequest(url, {}, lambda _headers, _head: _SIDE_BODY_BYTES)
    with trio.move_on_after(_ERROR_BODY_S if response.status >= 400 else _REDIRECT_BODY_S):
        try:
            await _read_body(request, connection, response, encoding, pieces)
        except Failure:
            return


def _too_large(host: str, limit: int) -> Failure:
    message = f"The body from {host} is past the limit of {limit // MB} MB. Find a smaller file."
    return Failure(Code.TOO_LARGE, message)


def _cut_short(host: str) -> Failure:
    message = f"The body from {host} was cut short before its end. Try again later."
    return _Dropped(Code.CONNECTION_FAILED, message)
