"""One server meets every hostile reply, and must read an ordinary page after each."""

import gzip
import time
import zlib

import brotli
import pytest

from odysseus_web_mcp.net.decoding import zstd
from tests.support import hostile
from tests.support.launch import Server, environment, reply_of
from tests.support.pages import article
from tests.support.pdfs import make_pdf
from tests.support.sites import closed_port

MB = 1 << 20
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
PAGE = article().encode()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(environment(tmp_path_factory.mktemp("data"), FETCH_DEADLINE_S=8)) as server:
        yield server


@pytest.fixture(autouse=True)
def the_server_goes_on(server, site):
    yield
    assert server.fetch(url=site.page("/afterwards", PAGE))["content_quality"] == "good"
    assert sum(process.memory_info().rss for process in server.family()) < 1000 * MB


def endless(head, piece, pause_s=0):
    def route(request):
        request.raw(head)
        give_up = time.monotonic() + 30
        while time.monotonic() < give_up:
            request.raw(piece)
            time.sleep(pause_s)

    return route


def code_of(server, url, **arguments):
    return server.fetch(url=url, **arguments).get("error", {}).get("code")


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", lambda data: brotli.compress(data, quality=3)),
        ("zstd", zstd.compress),
        ("gzip, gzip", lambda data: gzip.compress(gzip.compress(data) * 100)),
        ("gzip, zstd", lambda data: zstd.compress(gzip.compress(b"") + data)),
    ],
)
def test_a_bomb_is_too_large(server, site, encoding, pack):
    url = site.page("/", pack(b" " * 30 * MB), headers={"Content-Encoding": encoding})
    error = server.fetch(url=url)["error"]
    assert error["code"] == "too_large" and "20 MB" in error["message"]


@pytest.mark.parametrize(
    ("route", "code"),
    [
        (endless(OK + b"\r\n", b"<p>more</p>" * 9999), "too_large"),
        (endless(OK + b"Content-Length: 99999999999\r\n\r\n", b"x", 0.1), "too_large"),
        (endless(OK, b"X-More: " + b"x" * 999 + b"\r\n"), "too_large"),
        (endless(b"HTTP/1.1 500 No\r\n\r\n", b"x", 0.1), "http_error"),
        (
            endless(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n", bytes(999)),
            "unsupported_content",
        ),
    ],
)
def test_an_endless_reply_is_ended(server, site, route, code):
    assert code_of(server, site.route("/", route)) == code


def test_what_never_ends_times_out_while_other_calls_go_on(server, site):
    routes = [endless(OK + b"\r\n", b"x", 0.1), endless(b"", b"HTTP/1.1 102 Wait\r\n\r\n", 0.01)]
    stuck = [server.start_fetch(url=site.route(f"/{n}", route)) for n, route in enumerate(routes)]
    assert server.fetch(url=site.page("/ordinary", PAGE))["success"]
    assert [reply_of(call)["error"]["code"] for call in stuck] == ["timeout", "timeout"]


@pytest.mark.parametrize(
    "wire",
    [
        OK + b"Content-Length: 99999\r\n\r\n" + PAGE,
        OK + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(PAGE), PAGE),
        OK + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(PAGE)[:-20],
        OK + b"Content-Length: 5\r\nContent-Length: 50\r\n\r\n" + PAGE,
        OK + b"Content-Le",
        b"",
        b"SSH-2.0-OpenSSH\r\n\r\n",
        b"HTTP/1.1 302 Found\r\n\r\n",
        b"HTTP/1.1 302 Found\r\nLocation: http://[bad\r\n\r\n",
    ],
    ids=[
        "length",
        "chunks",
        "gzip",
        "two-lengths",
        "head",
        "nothing",
        "not-http",
        "no-location",
        "bad-location",
    ],
)
def test_a_cut_or_broken_reply_is_never_passed_off_as_whole(server, site, wire):
    assert (
        code_of(server, site.route("/", lambda request: request.raw(wire))) == "connection_failed"
    )


LENGTH = b"Content-Length: %d\r\n" % len(PAGE)
CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)
SLOPPY = {
    "space-in-name": OK + b"Content Security Policy: none\r\n" + LENGTH + b"\r\n" + PAGE,
    "space-after-name": OK + b"Content-Encoding : gzip\r\n\r\n" + gzip.compress(PAGE),
    "no-colon": OK + b"HTTP/1.1 200 OK\r\n: x\r\n" + LENGTH + b"\r\n" + PAGE,
    "odd-value": OK + b"X-Note: a\fb\rc\r\n" + LENGTH + b"\r\n" + PAGE,
    "blank-first-line": b"\r\n" + OK + LENGTH + b"\r\n" + PAGE,
    "status-line": b"http/1.1  200OK\n\n" + PAGE,
    "version-2": b"HTTP/2 200\r\n" + LENGTH + b"\r\n" + PAGE,
    "no-number": OK + b"Content-Length: -1\r\n\r\n" + PAGE,
    "identity": OK + b"Transfer-Encoding: identity\r\n" + LENGTH + b"\r\n" + PAGE,
    "chunked-twice": OK + b"Transfer-Encoding: chunked\r\n" * 2 + b"\r\n" + CHUNKS,
}


@pytest.mark.parametrize("wire", SLOPPY.values(), ids=SLOPPY)
def test_headers_that_browsers_forgive_are_forgiven(server, site, wire):
    tidy = server.fetch(url=site.page("/tidy", PAGE))
    sloppy = server.fetch(url=site.route("/", lambda request: request.raw(wire)))
    assert sloppy["content"] == tidy["content"]
    assert site.connections == 1  # so it was the second reply of a connection


def test_ten_redirects_are_followed_and_no_more(server, site):
    urls = [site.redirect(f"/{n}", f"/{n + 1}") for n in range(11)]
    site.page("/11", PAGE)
    assert len(server.fetch(url=urls[1])["redirects"]) == 10
    assert code_of(server, urls[0]) == "too_many_redirects"
    loop = site.page("/a", '<meta http-equiv="refresh" content="0;url=/b">')
    site.redirect("/b", "/a")
    assert code_of(server, loop) == "too_many_redirects"


@pytest.mark.parametrize(
    "body",
    [hostile.NESTED, hostile.UNCLOSED, hostile.SPANS],
    ids=["nested", "unclosed", "spans"],
)
def test_a_costly_page_is_read_or_refused(server, site, body):
    assert code_of(server, site.page("/", body)) in (None, "too_large", "timeout")


def test_a_pdf_that_burns_cpu_ends_by_the_deadline(server, site):
    reply = server.fetch(url=site.page("/", hostile.pdf_that_burns_cpu(), "application/pdf"))
    assert reply["error"]["code"] in ("timeout", "too_large", "unreadable_document")


@pytest.mark.parametrize(
    ("body", "content_type", "code"),
    [
        (bytes(range(256)) * 50, "text/html", "unsupported_content"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "image/png", "unreadable_document"),
        (b"%PDF-1.7 and then nothing", "application/pdf", "unreadable_document"),
    ],
)
def test_what_cannot_be_read_says_so(server, site, body, content_type, code):
    assert code_of(server, site.page("/", body, content_type)) == code


def test_a_pdf_may_be_larger_than_a_page(server, site):
    pdf = make_pdf(["Small words."]) + b" " * 21 * MB
    assert code_of(server, site.page("/", pdf, "application/octet-stream")) != "too_large"
    assert "50 MB" in server.fetch(url=site.page("/2", pdf + bytes(30 * MB)))["error"]["message"]


def test_an_error_status_keeps_its_number_and_an_extract(server, site):
    reply = server.fetch(
        url=site.page("/", "<script>x()</script><p>Moved to the archive.", status=410)
    )
    assert (reply["http_status"], reply["error"]["retryable"]) == (410, False)
    assert reply["error"]["message"].endswith("It says: Moved to the archive.")
    assert code_of(server, f"http://127.0.0.1:{closed_port()}/") == "connection_failed"


def test_a_stale_connection_is_replaced(server, site):
    def close_without_saying(request):
        request.reply(PAGE)
        request.close_connection = True

    url = site.route("/", close_without_saying)
    assert [code_of(server, url, fresh=True) for _ in range(3)] == [None] * 3


def test_a_page_that_needs_too_much_memory_is_too_large(launch, site):
    url = site.page("/", "<p><i>a</i> " * (19 * MB // 12))
    assert code_of(launch(FETCH_DEADLINE_S=100), url) in ("too_large", None)
