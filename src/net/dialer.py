"""The one place where a connection is opened.

Resolving, checking and connecting are a single step, and the socket goes to exactly an address
that was checked, so no caller can skip the guard and no second DNS answer can undo it.
"""

import os
from ipaddress import ip_address
from itertools import zip_longest

import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.settings import Proxy
from odysseus_web_mcp.net.addresses import Address, as_address
from odysseus_web_mcp.net.guard import Guard
from odysseus_web_mcp.net.network import Network
from odysseus_web_mcp.net.tls import Tls
from odysseus_web_mcp.net.tunnel import open_tunnel, proxy_headers
from odysseus_web_mcp.net.urls import Url
from odysseus_web_mcp.text.urls import is_within

NEXT_ADDRESS_AFTER_S = 0.2
_LOOPBACKS = [ip_address("127.0.0.1"), ip_address("::1")]


class Dialer:
    def __init__(
        self, network: Network, tls: Tls, guard: Guard | None, proxy: Proxy | None = None
    ) -> None:
        """`guard` is None only for destinations that the operator chose."""
        self._network = network
        self._guard = guard
        self.tls = tls
        self.proxy = proxy

    @property
    def forwards_http(self) -> bool:
        """Whether a plain-HTTP request must name its whole URL, for the proxy to pass on."""
        return self.proxy is not None and self.proxy.scheme != "socks5"

    def address_request(self, url: Url) -> tuple[str, dict[str, str]]:
        """The request's target, and the headers that say where it goes."""
        if url.scheme == "http" and self.proxy and self.forwards_http:
            return url.href, {"Host": url.authority, **proxy_headers(self.proxy)}
        return url.target, {"Host": url.authority}

    async def dial(self, host: str, port: int, *, plain_http: bool = False) -> trio.abc.Stream:
        if self._guard:
            self._guard.check_host(host)
        if self.proxy is None:
            return await self._connect(host, await self._checked_addresses(host), port)
        try:
            await self._checked_addresses(host)
        except Failure as failure:
            # Behind a proxy there is often no DNS for the outside: the proxy will look it up.
            if failure.code is not Code.DNS_FAILURE:
                raise
            if self._guard:
                self._guard.check_unresolved(host)
        stream = await self._reach_proxy(self.proxy)
        if not (plain_http and self.forwards_http):
            await open_tunnel(stream, self.proxy, host, port)
        return stream

    async def _reach_proxy(self, proxy: Proxy) -> trio.abc.Stream:
        try:
            stream = await Dialer(self._network, self.tls, None).dial(proxy.host, proxy.port)
            if proxy.scheme == "https":
                return await self.tls.start(stream, proxy.host, http2=False)
            return stream
        except Failure as failure:
            message = f"The proxy in WEB_MCP_PROXY can't be reached. {failure.message}"
            raise Failure(failure.code, message) from None

    async def _checked_addresses(self, host: str) -> list[Address]:
        literal = as_address(host)
        if literal:
            return [literal]
        if is_within(host, ("localhost",)):
            # Loopback by definition (RFC 6761), so allowing either address is enough.
            guard = self._guard
            admitted = [a for a in _LOOPBACKS if guard is None or guard.admits(host, a)]
            addresses = admitted or _LOOPBACKS
        else:
            addresses = await self._resolve(host)
        if self._guard:
            self._guard.check_addresses(host, addresses)
        return addresses

    async def _resolve(self, host: str) -> list[Address]:
        try:
            addresses = await self._network.resolve(host)
            if addresses:
                return addresses
            reason = "no address"
        except OSError as error:
            reason = error.strerror or "no address"
        raise Failure(
            Code.DNS_FAILURE,
            f"{host[:100]} could not be looked up ({reason}). Check its spelling and the network.",
        )

    async def _connect(self, host: str, addresses: list[Address], port: int) -> trio.abc.Stream:
        """Happy Eyeballs (RFC 8305): a silent address delays the next one only briefly."""
        opened: list[trio.abc.Stream] = []
        reason = ""

        async def attempt(address: Address, failed: trio.Event) -> None:
            nonlocal reason
            try:
                opened.append(await self._network.connect(address, port))
                nursery.cancel_scope.cancel()
            except OSError as error:
                reason = os.strerror(error.errno) if error.errno else str(error)
                failed.set()

        try:
            async with trio.open_nursery() as nursery:
                for address in _alternating_families(addresses):
                    failed = trio.Event()
                    nursery.start_soon(attempt, address, failed)
                    with trio.move_on_after(NEXT_ADDRESS_AFTER_S):
                        await failed.wait()
            if opened:
                return opened.pop()
        finally:
            for unused in opened:
                await trio.aclose_forcefully(unused)
        raise Failure(
            Code.CONNECTION_FAILED,
            f"Could not connect to {host} on port {port} ({reason}). Check the URL, or try later.",
        )


def _alternating_families(addresses: list[Address]) -> list[Address]:
    preferred = [a for a in addresses if a.version == addresses[0].version]
    others = [a for a in addresses if a.version != addresses[0].version]
    return [a for pair in zip_longest(preferred, others) for a in pair if a is not None]
