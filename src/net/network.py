"""The two things that we ask of the operating system's network. Tests put a fake in its place."""

import socket
from ipaddress import ip_address
from typing import Protocol

import trio

from odysseus_web_mcp.net.addresses import Address
from odysseus_web_mcp.net.keep_alive import keep_alive


class Network(Protocol):
    """Both methods raise OSError."""

    async def resolve(self, host: str) -> list[Address]: ...

    async def connect(self, address: Address, port: int) -> trio.abc.Stream: ...


class SystemNetwork:
    async def resolve(self, host: str) -> list[Address]:
        # As bytes, or Python would apply its own IDNA rules to a name that is already encoded.
        answers = await trio.socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
        return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))

    async def connect(self, address: Address, port: int) -> trio.abc.Stream:
        sock = trio.socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6)
        try:
            await sock.connect((str(address), port))
            stream = trio.SocketStream(sock)
            keep_alive(stream)
            return stream
        except BaseException:
            sock.close()
            raise
