"""A page is served from the store no longer than any reply behind it allows."""

import math
import time
from email.utils import formatdate

import pytest
import trio

from odysseus_web_mcp.actors.render import RenderActor
from odysseus_web_mcp.messages.requests import Rendered
from odysseus_web_mcp.net.lifetimes import stated_lifetime_s
from tests.sites import apis
from tests.support.pages import article
from tests.support.world import Response

URL = "http://site.example/"
NOW = 1_800_000_000


def date(seconds):
    return formatdate(NOW + seconds, usegmt=True)


@pytest.fixture(autouse=True)
def still_wall_clock(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, math.inf),
        ({"cache-control": "public, s-maxage=5", "age": "70", "vary": "Accept"}, math.inf),
        ({"cache-control": 'Private,MAX-AGE="60"'}, 60),
        ({"cache-control": "max-age=60, s-maxage=1, max-age=30"}, 30),
        ({"cache-control": "max-age=60", "age": "45"}, 15),
        ({"cache-control": "max-age=60", "age": "99"}, 0),
        ({"cache-control": "max-age=60", "date": date(-20)}, 40),
        ({"cache-control": "max-age=60", "expires": "0", "pragma": "no-cache"}, 60),
        ({"cache-control": 'no-cache="Set-Cookie, no-store", max-age=60'}, 60),
        ({"cache-control": "max-age=" + "9" * 5000}, 2**31),
        ({"cache-control": "max-age=-1"}, 0),
        ({"cache-control": "max-age=60, no-cache"}, 0),
        ({"cache-control": "max-age=60", "vary": "Accept, *"}, 0),
        ({"pragma": "no-cache"}, 0),
        ({"expires": date(30)}, 30),
        ({"expires": date(3630), "date": date(3600)}, 30),  # the site's clock is ahead
        ({"expires": "-1"}, 0),
    ],
)
def test_what_a_reply_states(headers, seconds):
    assert stated_lifetime_s(headers) == seconds


class Status:
    """A status API whose 304 is bare."""

    def __init__(self, headers):
        self.headers, self.state = headers, "up"

    def __call__(self, seen):
        if seen.headers.get("if-none-match") == self.state:
            return Response("", 304)
        headers = {"ETag": self.state, **self.headers}
        return Response(f'["{self.state}"]', 200, headers, content_type="application/json")


async def caches(sim, *waits, url=URL):
    found = []
    for wait in waits:
        await trio.sleep(wait)
        found.append((await sim.fetch(url))["cache"])
    return " ".join(found)


@pytest.mark.parametrize(
    "headers", [{"Cache-Control": "max-age=0, must-revalidate"}, {"Vary": "*"}, {"Expires": "0"}]
)
async def test_a_change_shows_at_once_and_evidence_needs_no_network(sim, headers):
    sim.hosts["site.example"] = status = Status(headers)
    async with sim.running():
        first = await sim.fetch(URL)
        assert await caches(sim, 0, 0) == "revalidated revalidated"
        status.state = "DOWN"
        assert (await sim.fetch(URL))["content"] == '["DOWN"]'
        assert (await sim.fetch(evidence_id=first["evidence_id"]))["content"] == '["up"]'
    assert len(sim.network.requests) == 4


@pytest.mark.parametrize(
    ("headers", "ttl", "after_a_304"),
    [
        ({"Cache-Control": "max-age=60"}, 900, "hit"),
        ({"Cache-Control": "max-age=9999"}, 60, "hit"),
        ({"Expires": date(60)}, 900, "revalidated"),  # a date that has passed stays passed
    ],
)
async def test_the_shorter_lifetime_wins_across_a_restart(sim, headers, ttl, after_a_304):
    sim.hosts["site.example"] = Status(headers)
    async with sim.running(CACHE_TTL_S=ttl):
        await sim.fetch(URL)
    async with sim.running(CACHE_TTL_S=ttl):
        assert await caches(sim, 58, 3, 1) == f"hit revalidated {after_a_304}"
        assert await caches(sim, 60) == "revalidated"


@pytest.mark.parametrize("by_refresh", [False, True])
@pytest.mark.parametrize(("control", "soon"), [("max-age=10", "hit"), ("no-store", "revalidated")])
async def test_each_hop_has_a_say(sim, by_refresh, control, soon):
    def leading_to(host):
        if by_refresh:
            return Response("", 200, {"Refresh": f"0; url=//{host}/", "Cache-Control": control})
        return Response("", 302, {"Location": f"//{host}/", "Cache-Control": control})

    sim.hosts["v1.example"] = Status({"Cache-Control": "max-age=9999"})
    sim.hosts["v2.example"] = Response(article())
    sim.hosts["site.example"] = leading_to("v1.example")
    async with sim.running():
        assert await caches(sim, 0, 5, 6) == f"miss {soon} revalidated"
        sim.hosts["site.example"] = leading_to("v2.example")
        await trio.sleep(11)
        assert (await sim.fetch(URL))["final_url"] == "http://v2.example/"


async def test_a_site_readers_replies_are_obeyed_and_revalidated(sim):
    issue, comments = "http://github.com/o/r/issues/1", "/repos/o/r/issues/1/comments"
    routes, statuses = apis.github(), []

    def api(seen):
        path = seen.target.partition("?")[0]
        tag = str(len(str(routes[path])))
        statuses.append(304 if seen.headers.get("if-none-match") == tag else 200)
        if statuses[-1] == 304:
            return Response("", 304)
        control = "max-age=60" if path == comments else "max-age=600"
        return apis.as_json(routes[path], ETag=tag, Cache_Control=control)

    sim.hosts["api.example"] = api
    async with sim.running(**apis.api_settings()):
        assert await caches(sim, 0, 50, 20, 50, url=issue) == "miss hit revalidated hit"
        routes[comments].append(apis.github_post(99, "elm", 9, "Broken again."))
        await trio.sleep(20)
        assert "Broken again." in (await sim.fetch(issue))["content"]
        assert (await sim.fetch(issue, fresh=True))["cache"] == "miss"
    assert statuses == [200, 200, 304, 304, 304, 200, 200, 200]


async def test_a_rendered_page_has_a_lifetime_too(sim, monkeypatch):
    async def render(request):
        return Rendered(request.url, 200, article().encode(), lifetime_s=10)

    monkeypatch.setattr(RenderActor, "run", lambda actor: actor.mailbox.serve(render, 1))
    sim.hosts["site.example"] = Response(article())
    async with sim.running(RENDER_ENABLED="true"):
        for wait, cache in ((0, "miss"), (9, "hit"), (2, "miss")):
            await trio.sleep(wait)
            assert (await sim.fetch(URL, render="always"))["cache"] == cache
