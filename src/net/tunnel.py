"""Asking the operator's proxy for a connection: HTTP CONNECT, or SOCKS5 (RFC 1928, 1929)."""

from base64 import b64encode

import h11
import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.settings import Proxy
from odysseus_web_mcp.net.addresses import as_address
from odysseus_web_mcp.net.reply_head import MAX_HEAD_BYTES


class _Refused(Exception):
    """Its text says why the proxy gave no tunnel."""


class Peer:
    """One side of a plain HTTP exchange."""

    def __init__(self, stream: trio.abc.Stream, role: type[h11.CLIENT | h11.SERVER]) -> None:
        self.stream = stream
        self._http = h11.Connection(role, MAX_HEAD_BYTES)

    async def next_event(self) -> object:
        while True:
            event = self._http.next_event()
            if event is not h11.NEED_DATA:
                return event
            self._http.receive_data(bytes(await self.stream.receive_some()))

    async def send(self, event: h11.Event) -> None:
        data = self._http.send(event)
        if data:
            await self.stream.send_all(data)


def proxy_headers(proxy: Proxy) -> dict[str, str]:
    if not proxy.username:
        return {}
    credentials = b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    return {"Proxy-Authorization": f"Basic {credentials}"}


async def open_tunnel(stream: trio.abc.Stream, proxy: Proxy, host: str, port: int) -> None:
    """Closes `stream` on any failure."""
    try:
        await (_socks5 if proxy.scheme == "socks5" else _connect)(stream, proxy, host, port)
    except BaseException as error:
        await trio.aclose_forcefully(stream)
        if not isinstance(error, _Refused | h11.ProtocolError | trio.BrokenResourceError):
            raise
        reason = str(error) if isinstance(error, _Refused) else "it sent no valid reply"
        raise Failure(
            Code.CONNECTION_FAILED,
            f"The proxy did not connect to {host}: {reason}. Check the URL and WEB_MCP_PROXY.",
        ) from None


async def _connect(stream: trio.abc.Stream, proxy: Proxy, host: str, port: int) -> None:
    authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    headers = [("Host", authority), *proxy_headers(proxy).items()]
    peer = Peer(stream, h11.CLIENT)
    await peer.send(h11.Request(method="CONNECT", target=authority, headers=headers))
    event = await peer.next_event()
    while isinstance(event, h11.InformationalResponse):
        event = await peer.next_event()
    if not isinstance(event, h11.Response):
        raise _Refused("it hung up")
    if not 200 <= event.status_code < 300:
        raise _Refused(f"it answered HTTP {event.status_code}")


async def _socks5(stream: trio.abc.Stream, proxy: Proxy, host: str, port: int) -> None:
    await stream.send_all(b"\x05\x02\x00\x02" if proxy.username else b"\x05\x01\x00")
    method = await _receive_exactly(stream, 2)
    if method == b"\x05\x02":
        await stream.send_all(
            b"\x01" + _length_prefixed(proxy.username) + _length_prefixed(proxy.password)
        )
        if (await _receive_exactly(stream, 2))[1]:
            raise _Refused("it refused the user name or password")
    elif method != b"\x05\x00":
        raise _Refused("it wants a login, or is not a SOCKS5 proxy")
    address = as_address(host)
    if address:
        destination = (b"\x01" if address.version == 4 else b"\x04") + address.packed
    else:
        destination = b"\x03" + _length_prefixed(host)
    await stream.send_all(b"\x05\x01\x00" + destination + port.to_bytes(2))
    _, status, _, address_type, first_byte = await _receive_exactly(stream, 5)
    if status:
        raise _Refused(f"it answered SOCKS error {status}")
    await _receive_exactly(stream, {1: 3, 4: 15}.get(address_type, first_byte) + 2)


def _length_prefixed(text: str) -> bytes:
    data = text.encode()
    if len(data) > 255:
        raise _Refused("SOCKS5 takes names of at most 255 bytes")
    return bytes([len(data)]) + data


async def _receive_exactly(stream: trio.abc.Stream, count: int) -> bytes:
    data = b""
    while len(data) < count:
        more = await stream.receive_some(count - len(data))
        if not more:
            raise _Refused("it hung up")
        data += more
    return data
