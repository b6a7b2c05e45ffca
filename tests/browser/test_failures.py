"""Each way for a page to fail has its code, and leaves the browser fit for the next."""

import gzip
import ssl
from concurrent.futures import CancelledError

import pytest
import trustme

from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.messages.limits import MAX_REDIRECTS
from tests.browser.rig import PROSE, needs_browser, needs_linux, open_rig, scripted, text_of
from tests.support.sites import Site, closed_port

pytestmark = needs_browser


def test_an_error_status_is_returned(rig, site):
    missing = rig.render(site.page("/gone", scripted("show('no such tide')"), status=404))
    assert missing.status == 404 and "no such tide" in text_of(missing)
    assert rig.render(site.page("/json", "{}" * 200, "application/json", 429)).status == 429
    empty = rig.render(site.page("/empty", status=503))
    assert (empty.status, empty.html) == (503, b"")


@pytest.mark.parametrize(
    "reply",
    [
        {"body": "%PDF-1.4", "content_type": "application/pdf"},
        {"body": "{}", "content_type": "application/json"},
        {"body": "just words", "content_type": None},
        {"body": PROSE, "headers": {"Content-Disposition": "attachment"}},
        {"status": 204},
    ],
    ids=["pdf", "json", "untyped text", "download", "no content"],
)
def test_what_is_not_a_page(rig, site, reply):
    assert rig.failure(site.page("/", **reply)).code is Code.UNSUPPORTED_CONTENT


def test_a_page_that_starts_a_download_is_read_and_names_the_file(rig, site):
    file = site.page("/tides.zip", "PK", "application/zip")
    rendered = rig.render(site.page("/", scripted("onload = () => location = '/tides.zip'")))
    assert "harbour" in text_of(rendered)
    assert file in rendered.warnings[0]


def test_a_local_file_is_never_opened(rig, site, tmp_path):
    file = tmp_path / "secret.html"
    file.write_text("<p>secret")
    assert rig.failure(file.as_uri()).code is Code.INVALID_ARGUMENT
    assert rig.failure(site.redirect("/moved", file.as_uri())).code is Code.BLOCKED_DESTINATION
    page = scripted(
        f"location = '{file.as_uri()}'", f"{PROSE}<iframe src={file.as_uri()}></iframe>"
    )
    assert "secret" not in rig.text(site.page("/", page))


def test_the_proxy_gives_the_reason(rig, site):
    unknown = rig.failure("https://unknown.test/")
    assert unknown.code is Code.DNS_FAILURE and "unknown.test" in unknown.message
    port = closed_port()
    closed = rig.failure(site.page("/", scripted(f"location = 'http://127.0.0.1:{port}/'")))
    assert closed.code is Code.CONNECTION_FAILED and str(port) in closed.message


def test_a_page_cut_short_is_not_passed_off_as_whole(rig, site):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99999\r\n\r\n"
    url = site.route("/", lambda request: request.raw(head + PROSE.encode() * 9))
    assert rig.failure(url).code is Code.CONNECTION_FAILED


def test_the_limit_on_redirects(rig, site):
    for hop in range(MAX_REDIRECTS + 1):
        site.redirect(f"/{hop}", f"/{hop + 1}")
    site.page(f"/{MAX_REDIRECTS + 1}", PROSE)
    assert len(rig.render(site.url + "/1").redirects) == MAX_REDIRECTS
    assert rig.failure(site.url + "/0").code is Code.TOO_MANY_REDIRECTS
    assert (
        rig.failure(site.page("/", scripted("location.reload()"))).code is Code.TOO_MANY_REDIRECTS
    )


def test_a_dom_past_the_limit(rig, site):
    script = (
        "document.body.append(Object.assign(document.createElement('p'), "
        "{hidden: true, textContent: '世'.repeat(7.1e6)}))"
    )
    failure = rig.failure(site.page("/", scripted(script)))
    assert failure.code is Code.TOO_LARGE and "20 MB" in failure.message


@needs_linux
def test_a_page_that_eats_memory(rig, site):
    script = "const a = []; for (;;) if (a.length < 30) a.push(new Uint8Array(3e7).fill(1))"
    failure = rig.failure(site.page("/", scripted(script)))
    assert failure.code is Code.TOO_LARGE and "memory" in failure.message
    assert "harbour" in rig.text(site.page("/next", PROSE))


@needs_linux
def test_a_body_that_expands_without_bound(rig, site):
    bomb = gzip.compress(b"<!--" + b" " * 600_000_000, 1)
    url = site.page("/", bomb, headers={"Content-Encoding": "gzip"})
    assert rig.failure(url).code is Code.TOO_LARGE


@pytest.mark.parametrize("loop", ["for (;;);", "for (;;) alert(1)"])
def test_an_endless_script_is_stopped_and_the_next_page_renders(rig, site, loop):
    script = f"show('before the loop'); setInterval(() => {{ {loop} }})"
    rig.warm_up(site)
    rendered = rig.render(site.page("/", scripted(script)), seconds=4.5)
    assert "before the loop" in text_of(rendered)
    assert "parts may be missing" in rendered.warnings[0]
    assert "harbour" in rig.text(site.page("/next", PROSE))


def test_a_page_with_nothing_to_show_times_out(rig, site):
    rig.warm_up(site)
    silent = rig.start(site.route("/silent", lambda request: request.hang()), seconds=2)
    assert rig.failure(site.page("/", scripted("for (;;);", "")), seconds=2).code is Code.TIMEOUT
    assert silent.exception().code is Code.TIMEOUT


def test_a_stalled_page_holds_up_no_other_and_cancelling_frees_its_socket(rig, site):
    stalled = rig.start(site.route("/stalled", lambda request: request.hang()), seconds=600)
    assert site.hanging.acquire(timeout=60)
    assert "harbour" in rig.text(site.page("/", PROSE))
    assert stalled.cancel()
    assert site.hung_up.acquire(timeout=60)
    with pytest.raises(CancelledError):
        stalled.result()


def secure_site(authority, name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return Site(tls=context)


def test_the_ca_bundle_adds_a_root_and_keeps_every_check(rig, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "roots.pem")
    with (
        secure_site(authority, "site.test") as site,
        secure_site(trustme.CA(), "site.test") as stranger,
        open_rig(ca_bundle=tmp_path / "roots.pem") as trusting,
    ):
        site.page("/", PROSE)
        url = f"https://site.test:{site.port}/"
        untrusted = rig.failure(url)
        assert untrusted.code is Code.TLS_FAILURE and "WEB_MCP_CA_BUNDLE" in untrusted.message
        assert "harbour" in trusting.text(url)
        for refused in (f"https://other.test:{site.port}/", f"https://site.test:{stranger.port}/"):
            assert trusting.failure(refused).code is Code.TLS_FAILURE
