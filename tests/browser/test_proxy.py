"""The page's proxy, spoken to directly. These need no browser."""

from contextlib import suppress

import pytest
import trio

from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.messages.settings import Proxy
from odysseus_web_mcp.net import browser_proxy
from odysseus_web_mcp.net.browser_proxy import open_page_proxy
from odysseus_web_mcp.net.urls import parse_url
from tests.browser.rig import guarded_dialer


def get(url, headers=""):
    return f"GET {url} HTTP/1.1\r\nHost: ignored\r\n{headers}\r\n".encode()


def connect(site):
    return f"CONNECT {parse_url(site.url).authority} HTTP/1.1\r\nHost: ignored\r\n\r\n".encode()


async def send(proxy, data):
    stream = await trio.open_tcp_stream("127.0.0.1", proxy.port)
    await stream.send_all(data)
    return stream


async def rest_of(stream):
    received = b""
    async with stream:
        with suppress(trio.BrokenResourceError):
            async for data in stream:
                received += data
    return received


async def exchange(proxy, data):
    return await rest_of(await send(proxy, data))


async def test_a_plain_request_is_passed_on_without_the_proxys_headers(site):
    url = site.page("/tides", "high water")
    request = f"POST {url}?a=1 HTTP/1.1\r\nHost: x\r\nProxy-Connection: keep-alive\r\n"
    async with open_page_proxy(guarded_dialer()) as proxy:
        reply = await exchange(proxy, f"{request}Content-Length: 4\r\n\r\nbody".encode())
    assert reply.startswith(b"HTTP/1.1 200") and reply.endswith(b"high water")
    (seen,) = site.requests
    assert (seen.target, seen.body) == ("/tides?a=1", b"body")
    assert seen.headers["host"] == f"127.0.0.1:{site.port}"
    assert "proxy-connection" not in seen.headers


async def test_the_operators_proxy_gets_one_checked_request_for_each_connection(site, forbidden):
    dialer = guarded_dialer(proxy=Proxy("http", "127.0.0.1", site.port, "user", "word"))
    async with open_page_proxy(dialer) as proxy:
        await exchange(proxy, get("http://behind.test/a") + get(forbidden.url))
    (seen,) = site.requests
    assert seen.target == "http://behind.test/a"
    assert seen.headers["proxy-authorization"] == "Basic dXNlcjp3b3Jk"


async def test_a_refusal_is_recorded_and_never_looks_like_the_sites_reply(forbidden):
    async with open_page_proxy(guarded_dialer()) as proxy:
        assert await exchange(proxy, get(forbidden.url)) == b""
        assert (await exchange(proxy, connect(forbidden))).startswith(b"HTTP/1.1 502")
    assert proxy.failure_for(parse_url(forbidden.url)).code is Code.BLOCKED_DESTINATION
    assert len(proxy.warnings()) == 1


@pytest.mark.parametrize("data", [b"\x16\x03\x01\r\n\r\n", get("/"), get("ftp://site.test/")])
async def test_what_is_not_a_proxy_request_is_dropped(site, data):
    async with open_page_proxy(guarded_dialer()) as proxy:
        assert await exchange(proxy, data) == b""
        assert b"still up" in await exchange(proxy, get(site.page("/", "still up")))


@pytest.mark.parametrize("tunnelled", [False, True])
async def test_bytes_are_capped(site, monkeypatch, tunnelled):
    monkeypatch.setattr(browser_proxy, "MAX_BYTES", 200_000)
    url = site.page("/", b"x" * 2_000_000)
    async with open_page_proxy(guarded_dialer()) as proxy:
        stream = await send(proxy, connect(site) if tunnelled else get(url))
        if tunnelled:
            assert b" 200 " in await stream.receive_some()
            await stream.send_all(get("/"))
        assert 0 < len(await rest_of(stream)) < 201_000
        assert await exchange(proxy, get(url)) == b""
    assert site.connections == 1
    assert proxy.failure_for(parse_url(url)).code is Code.TOO_LARGE


async def test_connections_are_capped(site, monkeypatch):
    monkeypatch.setattr(browser_proxy, "MAX_CONNECTIONS", 3)
    url = site.page("/", "fine")
    async with open_page_proxy(guarded_dialer()) as proxy:
        replies = [await exchange(proxy, get(url)) for _ in range(5)]
    assert [bool(reply) for reply in replies] == [True, True, True, False, False]
    assert "3 connections" in proxy.warnings()[0]


async def test_open_tunnels_are_capped_and_end_with_the_page(site, monkeypatch):
    monkeypatch.setattr(browser_proxy, "MAX_OPEN_CONNECTIONS", 1)
    async with open_page_proxy(guarded_dialer()) as proxy:
        tunnel = await send(proxy, connect(site))
        assert b" 200 " in await tunnel.receive_some()
        assert b" 502 " in await exchange(proxy, connect(site))
    assert await rest_of(tunnel) == b""
    with pytest.raises(OSError):
        await send(proxy, connect(site))
