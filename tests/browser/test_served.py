"""Rendering through the real launcher."""

import json

import pytest

from tests.browser.built_apps import DIST, HOW_TO_BUILD, PARAGRAPHS, serve_app
from tests.browser.rig import PROSE, needs_browser, scripted
from tests.support.cases import FOLDER
from tests.support.launch import Server, environment
from tests.support.pages import article

pytestmark = needs_browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = environment(tmp_path_factory.mktemp("data"), RENDER_ENABLED="true")
    with Server(settings) as server:
        yield server


@pytest.mark.parametrize("name", ["react", "vue"])
def test_a_client_rendered_app(server, site, name):
    if not (DIST / name).is_dir():
        pytest.skip(f"the apps are not built: {HOW_TO_BUILD}")
    url = serve_app(site, name, api_delay_s=0.3)
    assert server.fetch(url=url, render="never")["content_quality"] == "needs_render"

    reply = server.fetch(url=url, max_chars=2000)
    assert (reply["rendered"], reply["title"]) == (True, "Spring tides")
    assert "warnings" not in reply
    content = reply["content"]
    while "next_cursor" in reply:
        reply = server.fetch(cursor=reply["next_cursor"])
        content += reply["content"]
    assert all(paragraph in content for paragraph in PARAGRAPHS)
    assert "| Cork | 4.2 m |" in content
    assert "Loading" not in content and "draft" not in content
    assert server.fetch(evidence_id=reply["evidence_id"], find="Brest")["matches"] == 1


def test_always_renders_a_whole_page_and_auto_does_not(server, site):
    url = site.page("/", scripted("show('added by ' + 'script')", PROSE * 5))
    assert "added by script" not in server.fetch(url=url, view="full")["content"]
    assert "added by script" in server.fetch(url=url, view="full", render="always")["content"]


def test_always_reads_other_types_without_the_browser(server, site):
    reply = server.fetch(url=site.page("/", '{"tide": 7}', "application/json"), render="always")
    assert reply["document_kind"] == "json" and not reply.get("rendered")


def test_a_shell_that_leads_somewhere_forbidden(server, site, forbidden):
    url = site.page("/", scripted(f"location = '{forbidden.url}'", "<div id=root></div>"))
    assert server.fetch(url=url, render="always")["error"]["code"] == "blocked_destination"
    fallback = server.fetch(url=url)
    assert fallback["content_quality"] == "needs_render"
    assert "blocked_destination" in " ".join(fallback["warnings"])


def test_a_route_is_followed_though_the_start_page_is_whole(server, site):
    url = site.page("/", scripted("show('route ' + location.hash)", PROSE * 5))
    assert server.fetch(url=f"{url}#/install", find="route #/install")["matches"] == 1
    assert server.fetch(url=f"{url}#users/12", render="always", find="#users/12")["matches"] == 1
    assert "start page" in server.fetch(url=f"{url}#/install", render="never")["warnings"][0]


def test_a_page_whose_data_never_came_is_warned_of_and_not_cached(server, site):
    site.route("/data", lambda request: request.hang())
    url = site.page("/", scripted("fetch('/data'); show('Search results: none so far')", ""))
    replies = [server.fetch(url=url, render="always") for _ in range(2)]
    assert replies[1]["cache"] == "miss" and "still loading" in " ".join(replies[1]["warnings"])


CHECK = """<title>Just a moment...</title><h1>Checking your browser</h1>
<script id="anubis_challenge" type="application/json">{}</script>
<script>setTimeout(() => { %s }, 100)</script>"""


def behind_a_check(site, status, script):
    def serve(request):
        if "passed=1" in request.headers.get("Cookie", ""):
            request.reply(article())
        else:
            request.reply(CHECK % script, status=status)

    return site.route("/", serve)


@pytest.mark.parametrize("status", [200, 403])
def test_auto_tries_the_browser_on_a_bot_check(server, site, status):
    url = behind_a_check(site, status, "document.cookie = 'passed=1'; location.reload()")
    assert 'render \\"auto\\"' in json.dumps(server.fetch(url=url, render="never"))
    reply = server.fetch(url=url)
    assert (reply["rendered"], reply["title"], reply["http_status"]) == (True, "The Voyage", 200)


@pytest.mark.parametrize("status", [200, 403])
def test_a_check_that_refuses_the_browser_too_is_tried_once(server, site, status):
    reply = server.fetch(url=behind_a_check(site, status, ""))
    assert (reply["http_status"], site.hits("/")) == (status, 2)
    assert "refused too" in str(reply) and not reply.get("rendered")


def test_a_plain_refusal_and_a_paywall_are_not_rendered(server, site):
    server.fetch(url=site.page("/refused", "<h1>Forbidden</h1>", status=403))
    server.fetch(url=site.page("/paywall", (FOLDER / "paywall-teaser.html").read_bytes()))
    assert len(site.requests) == 2


def test_a_page_that_lacks_a_script_is_rendered(server, site):
    page = (FOLDER / "partly-scripted.html").read_text("utf-8")
    url = site.page("/", page)
    assert server.fetch(url=url, render="never")["content_quality"] == "partial"
    assert server.fetch(url=url)["rendered"]
