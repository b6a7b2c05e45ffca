import socket
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

from tests.support.pages import article, searxng_reply
from tests.support.sites import Site, closed_port
from tests.support.world import PUBLIC, Response


def relay(client, port):
    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    with socket.create_connection(("127.0.0.1", port)) as upstream:
        back = threading.Thread(target=pump, args=(upstream, client), daemon=True)
        back.start()
        pump(client, upstream)
        back.join()


def test_https_goes_through_a_connect_tunnel(launch, site, tmp_path):
    root, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    root.issue_cert("127.0.0.1").configure_cert(context)
    root.cert_pem.write_to_path(tmp_path / "root.pem")
    with Site(tls=context) as origin:

        def tunnel(request):
            request.raw(b"HTTP/1.1 200 OK\r\n\r\n")
            relay(request.connection, origin.port)

        site.fallback = tunnel
        proxy = f"http://ann:s%40cret@127.0.0.1:{site.port}"
        server = launch(PROXY=proxy, CA_BUNDLE=tmp_path / "root.pem", LOG_LEVEL="debug")
        assert server.fetch(url=origin.page("/", article()))["title"] == "The Voyage"
    (seen,) = site.requests
    assert (seen.method, seen.target) == ("CONNECT", f"127.0.0.1:{origin.port}")
    assert seen.headers["proxy-authorization"] == "Basic YW5uOnNAY3JldA=="
    assert "proxy-authorization" not in origin.requests[0].headers
    assert "cret" not in server.stderr()


def test_socks5(launch, site):
    asked = []

    def serve(listener):
        with listener.accept()[0] as client:
            client.recv(3)
            client.sendall(b"\x05\x00")
            asked.append(client.recv(10))
            client.sendall(b"\x05\x00\x00\x01" + bytes(6))
            relay(client, site.port)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        server = launch(PROXY=f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert server.fetch(url=site.page("/", article()))["success"]
    assert asked == [b"\x05\x01\x00\x01\x7f\x00\x00\x01" + site.port.to_bytes(2)]


def test_a_dead_proxy_is_named_and_never_bypassed(launch, site):
    server = launch(PROXY=f"127.0.0.1:{closed_port()}")
    assert "WEB_MCP_PROXY" in server.fetch(url=site.page("/", article()))["error"]["message"]
    assert site.connections == 0


async def test_a_name_that_only_the_proxy_can_resolve_is_passed_on(sim):
    sim.network.dns = {"proxy.example": ["127.0.0.1"], "site.example": None}
    sim.hosts["site.example"] = Response(article())
    async with sim.running(PROXY="proxy.example:3128"):
        assert (await sim.fetch("http://site.example/a"))["success"]
    assert sim.network.dialled == [("127.0.0.1", 3128)]
    assert sim.network.requests[0].target == "http://site.example/a"


@pytest.mark.parametrize("host", ["127.0.0.2", "inner.example", "intranet", "nas.local"])
async def test_the_guard_still_refuses_what_it_can_see(sim, host):
    sim.network.dns = {"proxy.example": [PUBLIC], "inner.example": ["127.0.0.2"]}
    async with sim.running(PROXY="proxy.example:3128"):
        assert (await sim.fetch(f"http://{host}/"))["error"]["code"] == "blocked_destination"
    assert sim.network.dialled == []


@pytest.mark.parametrize(("host", "port"), [("localhost", 8080), ("searxng.example", 3128)])
async def test_only_a_local_searxng_is_reached_directly(sim, host, port):
    sim.network.dns["proxy.example"] = [PUBLIC]
    sim.hosts[host] = Response(searxng_reply(["https://a.example/"]))
    async with sim.running(PROXY="proxy.example:3128", SEARXNG_URL=f"http://{host}:8080"):
        assert (await sim.search())["status"] == "ok"
    assert sim.network.dialled[0][1] == port
