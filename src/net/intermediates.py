"""Downloads the intermediate certificate that a server left out, as browsers do.

The certificate that names the address is unverified, so the download passes the guard like any
page. `tls.py` makes sure that nothing downloaded here becomes a root.
"""

from collections.abc import Sequence
from importlib import import_module

import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.net.client import Client, HttpRequest, HttpResponse
from odysseus_web_mcp.net.pool import Pool
from odysseus_web_mcp.net.redirects import follow
from odysseus_web_mcp.net.tls import UnknownIssuer
from odysseus_web_mcp.net.urls import Url, parse_url

MAX_DOWNLOADS = 3  # for one request
_MAX_REDIRECTS = 3
_MAX_BYTES = 64 * 1024
_DOWNLOAD_S = 5.0


class ChainCompletingClient(Client):
    """Sends a request again once the site's missing intermediate has been downloaded."""

    def __init__(self, pool: Pool, user_agent: str) -> None:
        super().__init__(pool)
        self._tls = pool.dialer.tls
        self._headers = {"User-Agent": user_agent, "Accept": "*/*"}

    async def send(self, request: HttpRequest) -> HttpResponse:
        downloaded: list[bytes] = []
        downloads = 0
        while True:
            try:
                return await super().send(request)
            except UnknownIssuer as failure:
                downloads += 1
                found = []
                if downloads <= MAX_DOWNLOADS:
                    found = await self._issuers_of([*failure.chain, *downloaded], request.url.host)
                if set(found) <= set(downloaded):
                    raise
                downloaded += found
            await self._tls.use_intermediates(request.url.host, downloaded)

    async def _issuers_of(self, chain: Sequence[bytes], host: str) -> list[bytes]:
        # Few calls need the certificate parser, and importing it would hold up the event loop.
        await trio.to_thread.run_sync(import_module, "odysseus_web_mcp.net.certificates")
        from odysseus_web_mcp.net.certificates import missing_issuer_url, read_intermediates

        url = await trio.to_thread.run_sync(missing_issuer_url, chain)
        if not url:
            return []
        reason = f"No answer came in {_DOWNLOAD_S:.0f} s."
        try:
            with trio.move_on_after(_DOWNLOAD_S) as timer:
                body = await self._download(url)
            if not timer.cancelled_caught:
                return await trio.to_thread.run_sync(read_intermediates, body)
        except ValueError as error:
            reason = f"Its address {error}."
        except Failure as failure:
            reason = "It is too large." if failure.code is Code.TOO_LARGE else failure.message
        raise Failure(
            Code.TLS_FAILURE,
            f"The certificate chain of {host} is incomplete, and the missing intermediate could "
            f"not be downloaded. {reason} The user can add it, or a company root, to "
            "WEB_MCP_CA_BUNDLE.",
        )

    async def _download(self, address: str) -> bytes:
        async def send(url: Url) -> HttpResponse:
            return await Client.send(self, HttpRequest(url, self._headers, lambda *_: _MAX_BYTES))

        got = await follow(parse_url(address), send, _MAX_REDIRECTS)
        if got.response.status != 200:
            raise Failure(Code.HTTP_ERROR, f"{got.url.host} answered HTTP {got.response.status}.")
        return got.response.body
