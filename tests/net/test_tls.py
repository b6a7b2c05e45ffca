import socket
import ssl
import threading
from datetime import UTC, datetime

import h2.config
import h2.connection
import h2.events
import pytest
import trustme

from tests.support.launch import Server, environment
from tests.support.pages import article
from tests.support.sites import Site

ROOT = trustme.CA()


def context_for(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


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


def serve_one_http2_connection(listener, context):
    with context.wrap_socket(listener.accept()[0], server_side=True) as stream:
        connection = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        connection.initiate_connection()
        while data := stream.recv(65536):
            for event in connection.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    headers = [(":status", "200"), ("content-type", "text/plain")]
                    connection.send_headers(event.stream_id, headers)
                    connection.send_data(event.stream_id, b"stream %d" % event.stream_id, True)
            stream.sendall(connection.data_to_send())


def test_http2_is_spoken_and_kept_alive(server):
    context = context_for(ROOT.issue_cert("127.0.0.1"))
    context.set_alpn_protocols(["h2"])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = (listener, context)
        threading.Thread(target=serve_one_http2_connection, args=arguments, daemon=True).start()
        url = f"https://127.0.0.1:{listener.getsockname()[1]}"
        contents = [server.fetch(url=f"{url}/{path}")["content"] for path in "ab"]
    assert contents == ["stream 1", "stream 3"]
