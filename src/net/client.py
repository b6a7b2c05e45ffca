"""One request and its bounded reply. Redirects are left to the caller."""

import itertools
from collections.abc import Callable, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from http.cookiejar import CookieJar

import h2.exceptions
import httpcore2
import httpx2
import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.net.body_budget import Claim
from odysseus_web_mcp.net.decoding import ACCEPT_ENCODING, BadEncoding, Decoder
from odysseus_web_mcp.net.pool import Pool
from odysseus_web_mcp.net.reply_head import MAX_HEAD_LINES, TOO_MANY_LINES
from odysseus_web_mcp.net.tls import HandshakeReset
from odysseus_web_mcp.net.transport import open_reply
from odysseus_web_mcp.net.urls import Url

HEAD_BYTES = 1024
_ERROR_PAGE_BYTES = 4 * MB  # some sites send a whole article under an error status
_ERROR_BODY_BYTES = 256 * 1024
_ERROR_BODY_S = 1.0
_REDIRECT_BODY_S = 0.05  # it is read only so that the connection can be reused
_LIST_HEADERS = ("cache-control", "content-encoding", "link", "pragma", "vary")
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
    cookies: CookieJar | None = field(default=None, repr=False)  # gains those of the reply


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes = field(repr=False)
    is_whole: bool = True  # an error's or a redirect's body may be only its start


class _Dropped(Failure):
    """The connection broke, in a way that a second try often gets past."""


class Client:
    """Sends requests over one pool, and tries once more if the connection breaks."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def send(self, request: HttpRequest) -> HttpResponse:
        with suppress(_Dropped, HandshakeReset):
            return await self._attempt(request, retry=False)
        return await self._attempt(request, retry=True)

    async def _attempt(self, request: HttpRequest, *, retry: bool) -> HttpResponse:
        url, headers = request.url, {**request.headers, "Accept-Encoding": ACCEPT_ENCODING}
        opening = open_reply(
            self._pool, request.method, url, headers, request.body, request.cookies, retry=retry
        )
        try:
            async with opening as response:
                return await _read_reply(request, response)
        except (*_BROKEN, ValueError) as error:
            if "buffer too long" in str(error) or TOO_MANY_LINES in str(error):
                limit = f"100 KB or {MAX_HEAD_LINES:,} lines"
                message = f"{url.host} sent headers past the limit of {limit}. Use another source."
                raise Failure(Code.TOO_LARGE, message) from None
            message = f"{url.host} hung up or sent no valid HTTP reply. Try again later."
            raise _Dropped(Code.CONNECTION_FAILED, message) from None


async def _read_reply(request: HttpRequest, response: httpx2.Response) -> HttpResponse:
    headers = _as_mapping(response.headers)
    pieces: list[bytes] = []
    if response.is_success:
        await _read_body(request, response, headers, pieces)
        return HttpResponse(response.status_code, headers, b"".join(pieces))
    # The status is the answer, so a slow, huge or broken body must not hide it.
    most = _ERROR_PAGE_BYTES if response.is_error and request.claim else _ERROR_BODY_BYTES
    bounded = replace(request, limit=lambda _headers, _head: most)
    is_whole = False
    seconds = _ERROR_BODY_S if response.is_error else _REDIRECT_BODY_S
    with trio.move_on_after(seconds), suppress(Failure):
        await _read_body(bounded, response, {**headers, "content-length": ""}, pieces)
        is_whole = True
    return HttpResponse(response.status_code, headers, b"".join(pieces), is_whole)


def _as_mapping(headers: httpx2.Headers) -> dict[str, str]:
    """Of a repeated header the last one counts, unless it is a list."""
    lists = {name: headers[name] for name in _LIST_HEADERS if name in headers}
    return dict(headers.multi_items()) | lists


async def _read_body(
    request: HttpRequest, response: httpx2.Response, headers: Mapping[str, str], pieces: list[bytes]
) -> None:
    """Not httpx's own decoding, which has no bound and accepts a truncated gzip."""
    host = request.url.host
    length = headers.get("content-length", "")
    declared = int(length) if length.isdecimal() and len(length) < 20 else 0
    size, head = 0, b""
    limit = None
    steps = itertools.count(1)
    try:
        decoder = Decoder(headers.get("content-encoding", ""), unpack_file=True)
        async with aclosing(response.aiter_raw()) as chunks:
            async for chunk in chunks:
                for piece in decoder.feed(chunk):
                    size += len(piece)
                    if limit is None or (piece and len(head) < HEAD_BYTES):
                        head += piece[:HEAD_BYTES]
                        limit = request.limit(headers, head)
                    if max(size, decoder.largest_layer, declared if head else 0) > limit:
                        message = f"The body from {host} is past the limit of {limit // MB} MB."
                        raise Failure(Code.TOO_LARGE, f"{message} Find a smaller file.")
                    if piece:
                        pieces.append(piece)
                        if request.claim:
                            await request.claim.grow_to(size)
                    if next(steps) % 8 == 0:  # one read may hold thousands of tiny chunks
                        await trio.lowlevel.checkpoint()
    except BadEncoding as error:
        message = f"The reply from {host} can't be unpacked: {error}. Use another source."
        raise Failure(Code.UNREADABLE_DOCUMENT, message) from None
    except _BROKEN:
        raise _cut_short(host) from None
    if not decoder.complete:
        raise _cut_short(host)


def _cut_short(host: str) -> Failure:
    message = f"The body from {host} was cut short before its end. Try again later."
    return _Dropped(Code.CONNECTION_FAILED, message)
