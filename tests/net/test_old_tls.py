"""A TLS 1.2 server without RFC 5746. OpenSSL can't be one, so this speaks just enough TLS."""

import hashlib
import hmac
import socket
import ssl
import struct
from contextlib import suppress

import pytest
import trustme
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.net.tls import Tls
from tests.net.test_tls import ROOT, serving
from tests.sites.apis import api_settings
from tests.support.launch import Server, environment

LEAF = ROOT.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
CHANGE_CIPHER, HANDSHAKE, DATA, VERSION = b"\x14", b"\x16", b"\x17", b"\x03\x03"


def sized(data, width):
    return len(data).to_bytes(width) + data


def expand(secret, seed, size):
    output, link = b"", seed
    while len(output) < size:
        link = hmac.digest(secret, link, "sha256")
        output += hmac.digest(secret, link + seed, "sha256")
    return output[:size]


def answer_once(connection, requests):
    """With the suite AES128-GCM-SHA256, and no extensions."""
    file = connection.makefile("rb")

    def receive():
        return file.read(int.from_bytes(file.read(5)[3:]))

    def send(kind, data):
        connection.sendall(kind + VERSION + sized(data, 2))

    hello, random = receive(), bytes(32)
    certificate = ssl.PEM_cert_to_DER_cert(LEAF.cert_chain_pems[0].bytes().decode())
    ours = b"\x02" + sized(VERSION + random + b"\x00\x00\x9c\x00", 3)
    ours += b"\x0b" + sized(sized(sized(certificate, 3), 3), 3) + b"\x0e\x00\x00\x00"
    send(HANDSHAKE, ours)
    exchange = receive()
    if not exchange.startswith(b"\x10"):
        return  # an alert
    key = load_pem_private_key(LEAF.private_key_pem.bytes(), None)
    seed = key.decrypt(exchange[6:], PKCS1v15())
    master = expand(seed, b"master secret" + hello[6:38] + random, 48)
    keys = expand(master, b"key expansion" + random + hello[6:38], 40)

    def opened(number, kind):
        record = receive()
        head = number.to_bytes(8) + kind + VERSION + (len(record) - 24).to_bytes(2)
        return AESGCM(keys[:16]).decrypt(keys[32:36] + record[:8], record[8:], head)

    def send_sealed(number, kind, data):
        nonce = number.to_bytes(8)
        head = nonce + kind + VERSION + len(data).to_bytes(2)
        send(kind, nonce + AESGCM(keys[16:32]).encrypt(keys[36:] + nonce, data, head))

    receive()  # the change of cipher
    digest = hashlib.sha256(hello + ours + exchange + opened(0, HANDSHAKE)).digest()
    send(CHANGE_CIPHER, b"\x01")
    send_sealed(0, HANDSHAKE, b"\x14" + sized(expand(master, b"server finished" + digest, 12), 3))
    requests.append(opened(1, DATA))
    send_sealed(1, DATA, b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 5\r\n\r\nHello")


def each_connection(handle):
    def serve(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    handle(connection)

    return serve


def test_an_old_server_gives_pages_but_gets_no_secret(tmp_path):
    requests = []
    ROOT.cert_pem.write_to_path(tmp_path / "root.pem")
    with serving(each_connection(lambda connection: answer_once(connection, requests))) as url:
        settings = {"SEARXNG_URL": url.replace("//", "//ann:secret@")}
        settings |= {"SEARCH_PROVIDER_CHAIN": "searxng", "CA_BUNDLE": tmp_path / "root.pem"}
        with Server(environment(tmp_path, **settings)) as server:
            assert server.fetch(url=url)["content"] == "Hello"
            assert "legacy renegotiation" in server.search(queries="trio")["error"]["message"]
            assert server.fetch(url=f"{url}/again")["content"] == "Hello"
    assert len(requests) == 2


@pytest.mark.parametrize("token", ["", "secret"])
async def test_an_apis_token_never_goes_over_legacy_tls(sim, monkeypatch, token):
    handshakes = []

    async def start(_self, stream, host, *, http2=True, legacy=False):
        handshakes.append((host, legacy))
        await stream.aclose()
        raise Failure(Code.TLS_FAILURE, "No TLS here.")

    monkeypatch.setattr(Tls, "start", start)
    sim.hosts["api.github.com"] = sim.hosts["github.com"] = None
    async with sim.running(**api_settings() | {"GITHUB_API_URL": "", "GITHUB_TOKEN": token}):
        await sim.fetch("https://github.com/o/r/issues/1")
    assert handshakes == [("api.github.com", not token), ("github.com", True)]


async def test_renegotiation_is_off():
    assert (await Tls().load()).options & ssl.OP_NO_RENEGOTIATION


def test_a_reset_handshake_names_the_proxy_setting(tmp_path, forbidden):
    def reset(connection):
        connection.recv(65536)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    env = environment(tmp_path) | {"HTTPS_PROXY": forbidden.url}
    with serving(each_connection(reset)) as url, Server(env) as server:
        error = server.fetch(url=url)["error"]
    assert error["code"] == "connection_failed" and "WEB_MCP_PROXY" in error["message"]
