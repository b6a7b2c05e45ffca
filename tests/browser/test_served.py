"""Rendering through the real launcher."""

import pytest

from tests.browser.built_apps import DIST, HOW_TO_BUILD, PARAGRAPHS, serve_app
from tests.browser.rig import PROSE, needs_browser, scripted
from tests.support.launch import Server, environment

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
