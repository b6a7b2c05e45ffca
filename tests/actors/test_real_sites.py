"""Sites as they really behave, and URLs as people really paste them."""

import pytest
import structlog
import trio

from odysseus_web_mcp.browser.advice import HOW_TO_ENABLE
from odysseus_web_mcp.config.settings import load_settings
from tests.sites import apis
from tests.sites.apis import api_settings, as_json, asked, serve
from tests.support.pages import article
from tests.support.world import Response, timed

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 12345\n"
SHELL = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'


def plain(text):
    return Response(text, content_type="text/plain")


@pytest.mark.parametrize("host", ["www.reddit.com", "openreview.net", "onedrive.live.com"])
@pytest.mark.parametrize(
    "response",
    [
        Response("No", 403),
        Response("", 429, {"Retry-After": 600}),
        Response(SHELL),
        Response("No feed", 404),
    ],
    ids=["403", "429", "shell", "404"],
)
async def test_a_site_that_lets_no_program_in_says_so(sim, host, response):
    sim.hosts[host] = response
    sim.hosts["short.example"] = Response(status=301, headers={"Location": f"http://{host}/b"})
    async with sim.running(**api_settings()):
        for url in (f"http://{host}/r/a/comments/b/c/", "http://short.example/"):
            error = (await sim.fetch(url))["error"]
            assert "lets no program in" in error["message"] and error["retryable"] is False
            assert "WEB_MCP_RENDER_ENABLED" not in error["message"]


async def test_such_a_site_is_read_if_it_does_answer(sim):
    sim.hosts["reddit.com"] = Response(article())
    async with sim.running():
        assert (await sim.fetch("http://reddit.com/a"))["title"] == "The Voyage"


def test_the_setting_of_the_reddit_reader_does_not_stop_a_start():
    assert "reddit" not in load_settings({"WEB_MCP_REDDIT_API_URL": "?"}).sites.base_urls


async def test_a_git_lfs_file_is_fetched_or_called_a_pointer(sim):
    routes = serve(sim, {"/o/r/main/a.txt": plain(POINTER)})
    url = "http://github.com/o/r/blob/main/a.txt"
    async with sim.running(**api_settings()):
        pointers = [await sim.fetch(url), await sim.fetch("http://api.example/o/r/main/a.txt")]
        routes["/media/o/r/main/a.txt"] = plain("The file itself.")
        file = await sim.fetch(url)
    for pointer in pointers:
        assert pointer["content_quality"] == "partial"
        assert "Git LFS pointer to a file of 12,345 bytes" in pointer["warnings"][0]
    assert (file["content"], file["content_quality"]) == ("The file itself.", "good")


async def test_retry_after_binds_the_origins_other_pages(sim):
    sim.hosts["a.example"] = Response("", 429, {"Retry-After": 100})
    sim.hosts["b.example"] = Response(article())
    async with sim.running():
        await sim.fetch("http://a.example/1")
        sim.hosts["a.example"] = Response(article())
        await trio.sleep(40)
        refused = await sim.fetch("http://a.example/2")
        assert (await sim.fetch("http://b.example/"))["success"]
        await trio.sleep(55)
        waited, seconds = await timed(sim.fetch("http://a.example/3"))
    assert "in 60 s" in refused["error"]["message"] and refused["error"]["retryable"]
    assert waited["success"] and seconds == 5 and asked(sim, "a.example") == ["/1", "/3"]


async def test_githubs_secondary_limit_means_a_minute(sim):
    sim.hosts["github.com"] = Response(article())
    sim.hosts["api.example"] = as_json({"message": "You have exceeded a secondary rate limit"}, 403)
    async with sim.running(**api_settings()):
        await sim.fetch("http://github.com/o/r/issues/1")
        serve(sim, apis.github())
        paused = await sim.fetch("http://github.com/o/r/issues/1")
        assert "spent for 60 s" in paused["warnings"][0] and len(asked(sim)) == 1
        await trio.sleep(60)
        assert (await sim.fetch("http://github.com/o/r/issues/1"))["via"] == "github"


async def test_the_contact_goes_to_wikimedia_alone(sim):
    moved = Response(status=302, headers={"Location": "http://notwikipedia.org/"})
    sim.hosts |= {"de.wikipedia.org": moved, "notwikipedia.org": Response(article())}
    async with sim.running(CONTACT="me@example.org"):
        await sim.fetch("http://de.wikipedia.org/wiki/A")
    agents = [seen.headers["user-agent"] for seen in sim.network.requests]
    assert agents[0] == f"{agents[1]} (me@example.org)"


async def test_the_stack_exchange_key_goes_to_its_origin_alone(sim):
    routes = serve(sim, apis.stackexchange())
    sim.hosts["stackoverflow.com"] = Response(article())
    sim.hosts["other.example"] = as_json(routes["/2.3/questions/7"])
    routes["/2.3/questions/7"] = Response(status=302, headers={"Location": "http://other.example/"})
    routes["/2.3/questions/1"] = as_json({"error_message": "`key` s3cr3t is unknown"}, 400)
    routes["/2.3/questions/2"] = as_json({"error_message": "Bad request: s3cr3t"}, 500)
    with structlog.testing.capture_logs() as logs:
        async with sim.running(**api_settings(), STACKEXCHANGE_KEY="s3cr3t"):
            replies = [await sim.fetch(f"http://stackoverflow.com/q/{n}") for n in (7, 1, 2)]
    assert all(target.endswith("&key=s3cr3t") for target in asked(sim))
    assert not any("authorization" in seen.headers for seen in sim.network.requests)
    assert asked(sim, "other.example") == ["/"] and replies[0]["via"] == "stackexchange"
    assert "refused WEB_MCP_STACKEXCHANGE_KEY" in replies[1]["warnings"][0]
    stored = b"".join(path.read_bytes() for path in sim.data_dir.rglob("*") if path.is_file())
    assert "s3cr3t" not in f"{replies}{logs}{stored}{sim.system.settings}"
    scopes = {load_settings({"WEB_MCP_STACKEXCHANGE_KEY": key}).cache_scope for key in "ab"}
    assert len(scopes) == 1


@pytest.mark.parametrize(
    "form",
    [
        *("`{}`", "``{}``.", "**{}**", "_{}_", "**`{}`**", "“{}”", "[A (b)]({})", "[{0}]({0})"),
        *("[see {0}]({0})", '[a]({} "Title")', "[a](<{}>),", "**[a]({})**", "![a]({})"),
    ],
)
async def test_a_url_in_markdown_is_the_url(sim, form):
    sim.hosts["a.example"] = Response(article())
    async with sim.running():
        await sim.fetch(form.format("http://a.example/A_(b)_c?d=*"))
    assert asked(sim, "a.example") == ["/A_(b)_c?d=*"]


@pytest.mark.parametrize(("status", "is_told"), [(403, True), (401, False), (500, False)])
async def test_a_403_says_how_to_turn_the_browser_on(sim, status, is_told):
    sim.hosts["a.example"] = Response("Forbidden", status)
    async with sim.running():
        message = (await sim.fetch("http://a.example/"))["error"]["message"]
    assert (HOW_TO_ENABLE in message) == is_told
