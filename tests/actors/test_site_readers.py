"""The rules that bind every site reader: fallback, limits, tokens and the cache."""

import json

import pytest
import structlog
import trio

from odysseus_web_mcp.actors.render import RenderActor
from odysseus_web_mcp.messages.requests import Rendered
from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS
from tests.sites import apis
from tests.sites.apis import api_settings, as_json, asked, github_post, serve
from tests.support.launch import environment
from tests.support.loopback import RealProvider
from tests.support.pages import article
from tests.support.world import FOREVER, Response, gather, timed

ISSUE = "http://github.com/o/r/issues/1"
QUESTION = "http://stackoverflow.com/q/7"
COMMENTS = "/repos/o/r/issues/1/comments"
TOKEN = "t0ken-of-the-user"


@pytest.fixture
def routes(sim):
    sim.hosts["github.com"] = sim.hosts["stackoverflow.com"] = Response(article())
    return serve(sim, apis.github() | apis.stackexchange())


def running(sim, **settings):
    return sim.running(**api_settings() | settings)


async def test_the_result_is_an_ordinary_document(sim, routes):
    async with running(sim):
        first = await sim.fetch(ISSUE)
        comment = await sim.fetch(f"{ISSUE}#issuecomment-11")
        outline = await sim.fetch(ISSUE, view="outline")
        found = await sim.fetch(evidence_id=first["evidence_id"], find="use KEEPALIVE")
        raw = await sim.fetch(ISSUE, view="raw")
        answer = await sim.fetch(f"{QUESTION}#9")
        linked = await sim.fetch(QUESTION, view="linked")
    assert comment["content"] == "## cedar · 2025-03-07 · member\n\nFixed in 4.3."
    assert (comment["cache"], comment["via"]) == ("hit", "github")
    assert "birch · 2025-03-06 · score 4 (#issuecomment-10" in outline["content"]
    assert found["matches"] == 1 and "birch" in found["content"]
    assert [json.loads(line) for line in raw["content"].splitlines()][1] == routes[COMMENTS]
    assert answer["content"].startswith("## cedar")
    assert "Why does it [stop](http://stackoverflow.com/tags/io)?" in linked["content"]
    assert "github.com" not in sim.network.lookups


@pytest.mark.parametrize(
    "url", ["github.com/o/r/blob/main/a.py#L2-L3", "gitlab.com/o/r/-/blob/main/a.md?plain=1#L2-3"]
)
async def test_lines_of_a_file(sim, routes, url):
    file = Response("one\ntwo\nthree\nfour\n", content_type="text/plain")
    routes["/o/r/main/a.py"] = routes["/o/r/-/raw/main/a.md"] = file
    async with running(sim):
        reply = await sim.fetch(url)
    assert reply["content"].split() == ["two", "three"]


@pytest.mark.parametrize("status", [200, 403])
async def test_a_redirect_to_a_readers_site_is_read_by_it(sim, routes, status):
    sim.hosts["github.com"] = Response(article(), status)
    sim.hosts["short.example"] = Response(status=301, headers={"Location": ISSUE})
    async with running(sim):
        reply = await sim.fetch("http://short.example/x")
        routes.clear()
        failed = await sim.fetch("http://short.example/y")
    assert (reply["http_status"], failed["http_status"]) == (200, status)
    assert "github reader failed" in str(failed) and len(asked(sim, "github.com")) == 2
    assert (reply["via"], reply["final_url"]) == ("github", ISSUE)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (as_json({"message": "Down\nfor now."}, 500), "HTTP 500: Down for now."),
        (Response("<html>Wi-Fi login</html>"), "not understood"),
        (as_json([1, 2]), "not understood"),
        (Response("[" * 100_000), "not understood"),
        (Response(after=FOREVER), "did not answer in time"),
        (Response(status=302, headers={"Location": "http://10.0.0.1/"}), "blocked_destination"),
        (as_json({}, 401), "refused WEB_MCP_GITHUB_TOKEN"),
    ],
)
async def test_a_failed_reader_gives_the_page_and_is_tried_again(sim, routes, response, cause):
    good, routes["/repos/o/r/issues/1"] = routes["/repos/o/r/issues/1"], response
    async with running(sim, GITHUB_TOKEN=TOKEN):
        reply = await sim.fetch(ISSUE)
        routes["/repos/o/r/issues/1"] = good
        assert (await sim.fetch(ISSUE))["via"] == "github"
    (warning,) = reply["warnings"]
    assert cause in warning and "may lack comments" in warning
    assert reply["document_kind"] == "html" and "via" not in reply
    assert "10.0.0.1" not in dict(sim.network.dialled)


async def test_a_page_that_is_no_repository_is_read_without_a_warning(sim, routes):
    async with running(sim):
        reply = await sim.fetch("http://github.com/new-feature/tour")
    assert reply["document_kind"] == "html" and "warnings" not in reply


async def test_late_comments_leave_a_partial_thread_that_is_not_cached(sim, routes):
    routes[COMMENTS] = Response(after=FOREVER)
    async with running(sim):
        reply, seconds = await timed(sim.fetch(ISSUE))
        assert (await sim.fetch(ISSUE))["cache"] == "miss"
    assert seconds < 25 and reply["content_quality"] == "partial"
    assert reply["warnings"] == [
        "This has 0 of the 2 comments.",
        "Some comments are missing: it did not answer in time.",
    ]


async def test_an_endless_thread_stops_at_the_limit(sim, routes):
    def page(query):
        number = int(query.get("page", [1])[0])
        link = f'<https://api.github.com/repositories/5/comments?page={number + 1}>; rel="next"'
        return as_json([github_post(100 + number, "birch", 6, f"Comment {number}.")], Link=link)

    routes[COMMENTS] = routes["/repositories/5/comments"] = page
    async with running(sim):
        reply = await sim.fetch(ISSUE)
        assert (await sim.fetch(ISSUE))["cache"] == "hit"
    assert len(asked(sim)) == MAX_SITE_REQUESTS and reply["content"].endswith("Comment 11.")
    assert reply["warnings"] == ["Some comments are missing: one call sends at most 12 requests."]


@pytest.mark.parametrize(
    "headers",
    [
        {"x_ratelimit_remaining": "0", "x_ratelimit_reset": "1800003000"},
        {"x_ratelimit_remaining": "0.0", "x_ratelimit_reset": "3000"},
        {"retry_after": "3000"},
    ],
)
async def test_a_spent_allowance_is_remembered_until_it_resets(sim, routes, headers):
    good, routes["/repos/o/r/issues/1"] = routes["/repos/o/r/issues/1"], as_json({}, 403, **headers)
    async with running(sim):
        replies = [await sim.fetch(ISSUE), await sim.fetch("http://github.com/o/r")]
        assert len(asked(sim)) == 1
        assert (await sim.fetch(QUESTION))["via"] == "stackexchange"
        routes["/repos/o/r/issues/1"] = good
        await trio.sleep(3000)
        assert (await sim.fetch(ISSUE))["via"] == "github"
    for reply in replies:
        assert "spent for 50 minutes" in reply["warnings"][0]
        assert "WEB_MCP_GITHUB_TOKEN" in reply["warnings"][0]


async def test_when_the_page_fails_too_the_error_gives_both_causes(sim, routes):
    message = "too many requests from this IP, more requests available in 7200 seconds"
    routes["/2.3/questions/7"] = as_json({"error_id": 502, "error_message": message}, 400)
    sim.hosts["stackoverflow.com"] = Response("Just a moment", 403)
    async with running(sim):
        first, second = await sim.fetch(QUESTION), await sim.fetch(QUESTION)
    assert first["http_status"] == 403 and "7200 seconds" in first["error"]["message"]
    assert "spent for 120 minutes" in second["error"]["message"] and len(asked(sim)) == 1


async def test_a_backoff_delays_only_that_method(sim, routes):
    routes["/2.3/questions/7"]["backoff"] = 10
    async with running(sim):
        (_, first), (reply, second) = [await timed(sim.fetch(QUESTION, fresh=True)) for _ in "12"]
    assert (first, second, reply["via"]) == (0, 10, "stackexchange")


async def test_many_calls_at_once_stay_under_the_rate_that_brings_a_ban(sim, routes):
    async with running(sim):
        replies = await gather(*(sim.fetch(f"{QUESTION}?n={n}") for n in range(30)))
    times = sim.network.times("api.example")
    assert all(reply["via"] for reply in replies)
    assert all(later - earlier > 1 for earlier, later in zip(times, times[29:], strict=False))


@pytest.mark.parametrize("other", ["http://other.example", "http://api.example:8080"])
@pytest.mark.parametrize("way", ["Location", "Link"])
async def test_the_token_goes_to_its_own_origin_alone(sim, routes, way, other):
    routes["/moved"], sim.hosts["other.example"] = routes[COMMENTS], sim.hosts["api.example"]
    routes["/o/r/main/a.py"] = Response("x = 1", content_type="text/plain")
    routes[COMMENTS] = {
        "Location": as_json([], 301, Location=f"{other}/moved"),
        "Link": as_json([], Link=f'<{other}/moved>; rel="next"'),
    }[way]
    with structlog.testing.capture_logs() as logs:
        async with running(sim, GITHUB_TOKEN=TOKEN):
            assert "Fixed in 4.3." in (await sim.fetch(ISSUE))["content"]
            await sim.fetch("http://github.com/o/r/blob/main/a.py")
            await sim.fetch(QUESTION)
            raw = await sim.fetch("http://github.com/o/r", view="raw")
            assert TOKEN not in repr(sim.system.settings) + sim.system.settings.cache_scope
    for seen in sim.network.requests:
        is_own = seen.target.startswith("/repos/")
        assert seen.headers.get("authorization") == (f"Bearer {TOKEN}" if is_own else None)
    assert TOKEN not in str(logs) and "SHORTLIVED" not in raw["content"]


async def test_the_domain_lists_bind_the_page_and_the_api(sim, routes):
    async with running(sim, BLOCK_DOMAINS="github.com"):
        assert (await sim.fetch(ISSUE))["error"]["code"] == "blocked_destination"
    async with running(sim, ALLOW_DOMAINS="github.com"):
        assert "not in WEB_MCP_ALLOW_DOMAINS" in (await sim.fetch(ISSUE))["warnings"][0]
    assert not asked(sim)


async def test_robots_txt_binds_the_api(sim, routes):
    routes["/robots.txt"] = Response("User-agent: *\nDisallow: /repos", content_type="text/plain")
    async with running(sim, RESPECT_ROBOTS="true"):
        assert "robots.txt" in (await sim.fetch(ISSUE))["warnings"][0]
    assert asked(sim) == ["/robots.txt"]


async def test_a_private_base_is_reached_directly_but_stays_closed_to_fetch(sim, routes):
    sim.hosts["10.0.0.5"] = sim.hosts["api.example"]
    async with running(sim, GITHUB_API_URL="http://10.0.0.5", PROXY="http://proxy.example"):
        assert (await sim.fetch(ISSUE))["via"] == "github"
        refused = await sim.fetch("http://10.0.0.5/repos/o/r")
    assert refused["error"]["code"] == "blocked_destination"
    assert "proxy.example" not in sim.network.lookups


async def test_each_setting_starts_a_new_cache(sim, routes):
    sim.hosts["other.example"] = sim.hosts["api.example"]
    changes = [{}, {"GITHUB_TOKEN": "a"}, {"GITHUB_TOKEN": "b"}]
    for settings in [*changes, {"GITHUB_API_URL": "http://other.example"}, {"SITE_READERS": 0}]:
        async with running(sim, **settings):
            reply = await sim.fetch(ISSUE)
        assert reply["cache"] == "miss" and ("via" in reply) == ("SITE_READERS" not in settings)


def test_through_the_launcher(launch, site):
    for path, value in apis.github().items():
        if not isinstance(value, Response):
            site.page(path, json.dumps(value), "application/json")
    server = launch(**api_settings(site.url), GITHUB_TOKEN=TOKEN, LOG_LEVEL="debug")
    reply = server.fetch(url="github.com/o/r/pull/2#discussion_r21")
    assert reply["content"].rstrip() == "### alder · 2025-03-09\n\nBecause."
    assert site.requests[0].headers["accept"] == "application/vnd.github+json"
    assert TOKEN not in server.stderr()


def test_no_test_server_starts_with_a_real_api(tmp_path):
    assert environment(tmp_path)["WEB_MCP_SITE_READERS"] == "false"
    with pytest.raises(RealProvider, match="PUBMED_API_URL"):
        environment(tmp_path, **api_settings("http://127.0.0.1") | {"PUBMED_API_URL": ""})


@pytest.mark.parametrize("body", ["", article()], ids=["no body", "a body"])
async def test_a_refused_page_that_a_reader_supplies_keeps_its_redirects(sim, routes, body):
    sim.hosts["stackoverflow.com"] = Response(body, 403)
    sim.hosts["short.example"] = Response(status=301, headers={"Location": f"{QUESTION}#9"})
    async with running(sim):
        reply = await sim.fetch("http://short.example/x")
    assert reply["redirects"] == [{"url": "http://short.example/x", "status": 301}]
    assert reply["via"] == "stackexchange" and reply["content"].startswith("## cedar")


@pytest.mark.parametrize(
    ("asked_for", "moved_to", "words"),
    [
        ("tree/main/a.py", "blob/main/a.py", "x = 1"),
        ("blob/main/src", "tree/main/src", "- sub dir/"),
        ("issues/99", "issues/1", "Fixed in 4.3."),
    ],
)
async def test_what_the_api_lacks_is_read_where_its_page_leads(
    sim, routes, asked_for, moved_to, words
):
    routes["/repos/o/r/contents/a.py"] = apis.github_file("a.py", "x = 1")
    routes["/o/r/main/a.py"] = Response("x = 1", content_type="text/plain")
    moved = Response(status=301, headers={"Location": f"/o/r/{moved_to}"})
    sim.hosts["github.com"] = lambda seen: moved if asked_for in seen.target else Response("Menu")
    async with running(sim):
        reply = await sim.fetch(f"http://github.com/o/r/{asked_for}")
    assert words in reply["content"] and reply["final_url"].endswith(moved_to)
    assert reply["via"] == "github" and "warnings" not in reply


async def test_a_spent_allowance_binds_the_next_server_unless_it_has_a_token(sim, routes):
    routes["/repos/o/r/issues/1"] = as_json({}, 429, Retry_After="600")
    for settings, wait, requests in [({}, 0, 1), ({}, 0, 1), ({"GITHUB_TOKEN": TOKEN}, 601, 2)]:
        async with running(sim, **settings):
            assert "spent for 10 minutes" in (await sim.fetch(ISSUE))["warnings"][0]
        assert len(asked(sim)) == requests
        await trio.sleep(wait)
    async with running(sim):
        await sim.fetch(ISSUE)
    assert len(asked(sim)) == 3


async def test_a_failed_reader_is_still_mentioned_when_the_browser_reads_the_page(sim, monkeypatch):
    async def render(_actor, request):
        return Rendered(request.url, 200, article().encode())

    monkeypatch.setattr(RenderActor, "_handle", render)
    sim.hosts["github.com"] = Response('<body><div id="root"></div><script src="/a.js"></script>')
    sim.hosts["api.example"] = as_json({}, 500)
    async with running(sim, RENDER_ENABLED="true"):
        reply = await sim.fetch(ISSUE)
    assert reply["rendered"] and "may lack comments" in reply["warnings"][0]
