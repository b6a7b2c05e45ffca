import socket
import ssl
import sys
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import h2.config
import h2.connection
import h2.errors
import h2.events
import h2.exceptions
import pytest
import trustme

from odysseus_web_mcp.net.tls import Tls
from tests.support.launch import Server, environment
from tests.support.pages import article
from tests.support.sites import Site

ROOT = trustme.CA()


def context_for(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


@contextmanager
def serving(serve):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        yield f"https://127.0.0.1:{listener.getsockname()[1]}"


def speak_http2(stream, answer):
    connection = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
    connection.initiate_connection()
    with suppress(OSError, h2.exceptions.ProtocolError):
        while data := stream.recv(65536):
            for event in connection.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    answer(connection, event.stream_id)
            stream.sendall(connection.data_to_send())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    ROOT.cert_pem.write_to_path(folder / "root.pem")
    with Server(environment(folder, CA_BUNDLE=folder / "root.pem")) as server:
        yield server


def test_a_good_certificate_is_trusted_for_its_own_name_only(server):
    with Site(tls=context_for(ROOT.issue_cert("localhost"))) as site:
        by_address = site.page("/", article())
        assert server.fetch(url=f"localhost:{site.port}")["title"] == "The Voyage"
        # The same socket address, with a connection to it kept alive.
        assert server.fetch(url=by_address)["error"]["code"] == "tls_failure"


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (ROOT.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC)), "expired"),
        (ROOT.issue_cert("other.example"), "mismatch"),
        (trustme.CA().issue_cert("127.0.0.1"), "WEB_MCP_CA_BUNDLE"),
    ],
)
def test_a_bad_certificate_is_refused_with_its_reason(server, certificate, reason):
    with Site(tls=context_for(certificate)) as site:
        error = server.fetch(url=site.page("/", article()))["error"]
    assert (error["code"], error["retryable"], site.requests) == ("tls_failure", False, [])
    assert reason in error["message"]


def test_https_to_a_plain_port_suggests_http(server, site):
    assert "http://" in server.fetch(url=f"127.0.0.1:{site.port}")["error"]["message"]


@pytest.mark.parametrize("suite", ["ECDHE-RSA-AES128-SHA", "AES128-GCM-SHA256", "AES256-SHA"])
def test_an_old_site_that_browsers_still_read_is_read(server, suite):
    context = context_for(ROOT.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA))
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(suite)
    with Site(tls=context) as site:
        assert server.fetch(url=site.page("/", article()))["title"] == "The Voyage"


@pytest.mark.skipif(sys.platform != "linux", reason="truststore does not list its suites")
async def test_no_weak_suite_is_offered_and_the_best_come_first():
    context = await Tls().load()
    suites = context.get_ciphers()
    assert all(suite["strength_bits"] >= 128 and suite["auth"] != "auth-null" for suite in suites)
    is_old = [suite["kea"] == "kx-rsa" or suite["digest"] == "sha1" for suite in suites]
    assert is_old == sorted(is_old)
    assert context.minimum_version >= ssl.TLSVersion.TLSv1_2


def test_a_stale_ssl_cert_file_is_named_and_the_server_goes_on(tmp_path, site):
    env = environment(tmp_path) | {"SSL_CERT_FILE": str(tmp_path / "gone.pem")}
    with Server(env) as server:
        error = server.fetch(url=f"https://127.0.0.1:{site.port}")["error"]
        assert server.fetch(url=site.page("/", article()))["success"]
    assert error["code"] == "tls_failure"
    assert "SSL_CERT_FILE" in error["message"] and "gone.pem" in error["message"]


@pytest.mark.parametrize(
    "refuse",
    [
        lambda connection: connection.close_connection(last_stream_id=1),
        lambda connection: connection.reset_stream(1, h2.errors.ErrorCodes.HTTP_1_1_REQUIRED),
    ],
    ids=["goaway", "http-1.1-required"],
)
def test_a_site_whose_http2_fails_is_read_over_http1(server, refuse):
    def serve(listener):
        for _ in range(2):
            with context.wrap_socket(listener.accept()[0], server_side=True) as stream:
                if stream.selected_alpn_protocol() == "h2":
                    speak_http2(stream, lambda connection, _stream_id: refuse(connection))
                else:
                    stream.recv(65536)
                    stream.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello")

    context = context_for(ROOT.issue_cert("127.0.0.1"))
    context.set_alpn_protocols(["h2", "http/1.1"])
    with serving(serve) as url:
        assert server.fetch(url=url)["content"] == "Hello"


def test_http2_is_spoken_and_kept_alive(server):
    def answer(connection, stream_id):
        connection.send_headers(stream_id, [(":status", "200"), ("content-type", "text/plain")])
        connection.send_data(stream_id, b"stream %d" % stream_id, True)

    def serve(listener):
        with context.wrap_socket(listener.accept()[0], server_side=True) as stream:
            speak_http2(stream, answer)

    context = context_for(ROOT.issue_cert("127.0.0.1"))
    context.set_alpn_protocols(["h2"])
    with serving(serve) as url:
        contents = [server.fetch(url=f"{url}/{path}")["content"] for path in "ab"]
    assert contents == ["stream 1", "stream 3"]
