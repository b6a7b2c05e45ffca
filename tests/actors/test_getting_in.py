"""What a browser would open is opened, and a failure says what to try next."""

import pytest

from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.messages.settings import PRODUCT
from tests.support.cases import CASES, FOLDER, check_case, run_case
from tests.support.launch import Server, environment
from tests.support.pages import article
from tests.support.sites import closed_port
from tests.support.world import Response

ARTICLE = Response((FOLDER / "article.html").read_bytes())
ARCHIVE = "https://web.archive.org/web/2/"


def redirect(location, cookie=None):
    return Response("", 302, {"Location": location} | ({"Set-Cookie": cookie} if cookie else {}))


async def test_a_cookie_lasts_for_one_chain(sim):
    def serve(seen):
        cookie = seen.headers.get("cookie", "")
        if seen.target == "/echo":
            return Response(f"Cookies received: [{cookie}]", content_type="text/plain")
        return ARTICLE if cookie == "visit=k7" else redirect("/", "visit=k7; Path=/; Max-Age=9999")

    sim.hosts["a.example"] = serve
    async with sim.running():
        check_case(CASES["cookie-redirect"], await sim.fetch("http://a.example/"))
        check_case(CASES["guard-cookie-ends-with-call"], await sim.fetch("http://a.example/echo"))


@pytest.mark.parametrize(
    ("cookie", "target", "sent"),
    [
        ("a=1\r\nSet-Cookie: b=2; HttpOnly; SameSite=Lax", "www.a.example/x", "a=1; b=2"),
        ("a=Grüße", "www.a.example/x", "a=Grüße"),
        ('a="x y"; Expires=Wed, 01 Jan 2121 00:00:00 GMT', "www.a.example/x", 'a="x y"'),
        ("a=1; Domain=a.example", "login.a.example/", "a=1"),
        ("a=1; Domain=; Path=x; Max-Age=soon", "www.a.example/x", "a=1"),
        ('a=1; Version=2; Port="x"', "www.a.example/x", "a=1"),
        ("a=1; Max-Age=" + "9" * 400, "www.a.example/x", "a=1"),
        ("a=1; expires=Thu, 01 Jan 1970 00:00:01 GMT", "www.a.example/x", None),
        ("a=1", "login.a.example/", None),
        ("a=1", "sub.www.a.example/", None),
        ("a=1; Domain=b.example", "b.example/", None),
        ("a=1; Domain=example", "b.example/", None),
        ("a=1; Secure", "www.a.example/x", None),
        ("a=1; Path=/y", "www.a.example/x", None),
        ("a=1; Max-Age=0", "www.a.example/x", None),
        ("a=" + "1" * 5000, "www.a.example/x", None),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_cookie_goes_only_where_a_browser_would_send_it(sim, cookie, target, sent):
    first = redirect(f"http://{target}", cookie)
    for host in ("www.a.example", target.partition("/")[0]):
        sim.hosts[host] = lambda seen: first if seen.target == "/start" else ARTICLE
    async with sim.running():
        assert (await sim.fetch("http://www.a.example/start"))["success"]
    assert sim.network.requests[1].headers.get("cookie") == sent


async def test_a_cookie_outlasts_a_refresh(sim):
    refresh = Response('<meta http-equiv=refresh content="0; url=/b">', 200, {"Set-Cookie": "a=1"})
    sim.hosts["a.example"] = lambda seen: ARTICLE if "cookie" in seen.headers else refresh
    async with sim.running():
        assert "rehung" in (await sim.fetch("http://a.example/"))["content"]


async def test_after_406_the_whole_chain_is_tried_once_as_a_browser(sim):
    def resolve(seen):
        wants_html = seen.headers["accept"].startswith("text/html")
        return redirect("http://journal.example/" if wants_html else "http://metadata.example/")

    refusal = Response("", 406)
    sim.hosts |= {"journal.example": ARTICLE, "metadata.example": refusal}
    sim.hosts |= {"resolver.example": resolve, "doi.org": resolve, "dx.doi.org": resolve}
    sim.hosts["a.example"] = lambda seen: (
        refusal if "markdown" in seen.headers["accept"] else ARTICLE
    )
    async with sim.running():
        check_case(CASES["accept-406"], await sim.fetch("http://a.example/"))
        for host in ("doi.org", "dx.doi.org"):
            assert (await sim.fetch(f"http://{host}/10.0000/lock.1"))["success"]
        assert not sim.network.times("metadata.example")
        assert (await sim.fetch("http://metadata.example/"))["http_status"] == 406
        assert len(sim.network.times("metadata.example")) == 2
        reply = await sim.fetch("http://resolver.example/10.0000/lock.1")
    check_case(CASES["accept-resolver"], reply)
    assert len(reply["redirects"]) == 1
    assert {seen.headers["user-agent"] for seen in sim.network.requests} == {PRODUCT}


async def test_a_dead_page_gives_its_archive_address_without_calling_it(sim):
    sim.hosts["a.example"] = lambda seen: Response("Not here", int(seen.target[1:4]))
    async with sim.running():
        for url in ("http://a.example/404?page=2", "http://a.example/410", "http://gone.example/x"):
            reply = await sim.fetch(url + "#part")
            assert ARCHIVE + url in reply["error"]["message"].split()
            assert "evidence_id" not in reply
        assert ARCHIVE not in (await sim.fetch("http://a.example/403"))["error"]["message"]
    assert set(sim.network.lookups) == {"a.example", "gone.example"}


async def test_an_article_under_an_error_status_is_an_error_that_can_be_read(sim):
    reply = await run_case(sim, CASES["page-under-404"])
    assert reply["error"]["code"] == "http_error" and "`evidence_id`" in reply["error"]["message"]


@pytest.mark.parametrize(("padding", "is_whole"), [(1_000_000, True), (5_000_000, False)])
async def test_a_large_error_page_is_kept_whole_or_says_that_it_is_not(sim, padding, is_whole):
    body = article(paragraphs=5) + f"<!--{'x' * padding}--><p>The very end."
    sim.hosts["a.example"] = Response(body, 500)
    async with sim.running():
        reply = await sim.fetch(urls=["http://a.example/"])
        stored = await sim.fetch(evidence_id=reply["results"][0]["evidence_id"], view="full")
        assert (await sim.fetch("http://a.example/"))["exit_code"] == 1
    assert stored["http_status"] == 500 and "HTTP 500" in str(stored["warnings"])
    assert ("The very end" in stored["content"]) == is_whole
    assert ("only its start" in str(stored["warnings"])) != is_whole


@pytest.mark.parametrize(("status", "header"), [(403, "Cf-Mitigated"), (202, "X-Amzn-Waf-Action")])
async def test_a_bot_check_known_by_its_header_points_to_the_browser(sim, status, header):
    sim.hosts["a.example"] = Response("<p>Un instant", status, {header: "challenge"})
    async with sim.running():
        reply = await sim.fetch("http://a.example/")
    assert "WEB_MCP_RENDER_ENABLED" in str(reply)
    assert reply["exit_code"] or reply["content_quality"] == "blocked"


async def test_an_error_page_sent_as_200_is_not_cached(sim):
    sim.hosts["a.example"] = Response((FOLDER / CASES["soft-404"]["file"]).read_bytes())
    async with sim.running():
        reply = await sim.fetch("http://a.example/")
        assert reply["content_quality"] == "not_found" and ARCHIVE in str(reply["warnings"])
        sim.hosts["a.example"] = ARTICLE
        assert (await sim.fetch("http://a.example/"))["content_quality"] == "good"


def test_an_unused_proxy_variable_is_mentioned(tmp_path, forbidden):
    url = f"https://127.0.0.1:{closed_port()}"
    env = environment(tmp_path, SEARCH_PROVIDER_CHAIN="searxng", SEARXNG_URL=url)
    with Server(env | {"HTTPS_PROXY": forbidden.url.replace("//", "//ann:secret@")}) as server:
        fetched, found = server.fetch(url=url), server.search(queries="lock gates")
        assert "PROXY" not in str(server.fetch(url="file:///a"))
    check_case(CASES["ambient-proxy-fetch"], fetched)
    check_case(CASES["ambient-proxy-search"], found)
    assert "secret" not in str([fetched, found]) and not forbidden.connections


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"https_proxy": "x"}, "HTTPS_PROXY"),
        ({"HTTPS_PROXY": "x", "WEB_MCP_PROXY": "http://p.example"}, ""),
        ({}, ""),
    ],
)
def test_a_proxy_variable_counts_only_while_ours_is_unset(variables, named):
    assert load_settings(variables).unused_proxy_variable == named


@pytest.mark.parametrize("kind", ["html", "pdf"])
async def test_a_newer_reader_reads_a_cached_page_anew(sim, monkeypatch, kind):
    body = ARTICLE.body if kind == "html" else (FOLDER / "ligatures.pdf").read_bytes()
    whole = Response(body, headers={"ETag": '"1"'})
    sim.hosts["a.example"] = lambda seen: (
        Response("", 304) if "if-none-match" in seen.headers else whole
    )
    async with sim.running():
        old = await sim.fetch("http://a.example/", max_chars=200)
        assert (await sim.fetch("http://a.example/"))["cache"] == "hit"
        for module in ("actors.fetch.actor", "store.evidence_store"):
            monkeypatch.setattr(f"odysseus_web_mcp.{module}.READER_VERSION", 999)
        new = await sim.fetch("http://a.example/")
        assert new["cache"] == "miss"
        assert kind == "html" or new["evidence_id"] != old["evidence_id"]
        again = await sim.fetch(evidence_id=old["evidence_id"], max_chars=200)
    assert again["content"] == old["content"]
