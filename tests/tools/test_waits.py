"""Work that is kept for the next call: connections, late pages, views and folded texts."""

import socket
import sys
from ipaddress import ip_address

import pytest
import trio

from odysseus_web_mcp.excerpts.find import remembered
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.download import Service
from odysseus_web_mcp.net.network import SystemNetwork
from odysseus_web_mcp.text.recent import Recent
from odysseus_web_mcp.tools.search.late_pages import MOST_LATE_PAGES
from tests.support.pages import article, searxng_reply
from tests.support.world import FOREVER, Response, timed


def sites(sim, *delays):
    for number, after in enumerate(delays):
        sim.hosts[f"site{number}.example"] = Response(article(), after=after)

    def results(seen):
        return Response(searxng_reply([f"http://site{n}.example/{seen.at}" for n in range(3)]))

    sim.hosts["searxng.example"] = results


async def test_a_connection_outlasts_a_pause_and_none_is_opened_unasked(sim):
    sites(sim, 0)
    async with sim.running("searxng"):
        await sim.fetch(url="http://site0.example/a")
        await trio.sleep(110)
        await sim.fetch(url="http://site0.example/b")
        await trio.sleep(140)
        assert (len(sim.network.dialled), sim.network.open_connections) == (1, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the options by their Linux names")
async def test_a_real_connection_is_probed():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        async with await SystemNetwork().connect(ip_address("127.0.0.1"), port) as stream:
            assert stream.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert stream.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == 15
            assert stream.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 5000


@pytest.mark.parametrize(
    ("delays", "seconds", "read"),
    [((1, 1, 9), 1.5, 2), ((0, 0, 0.9), 0.9, 3), ((0, 3, 3.25), 3.25, 3), ((0, 9, 9), 4, 1)],
)
async def test_only_the_last_page_is_hurried(sim, delays, seconds, read):
    sites(sim, *delays)
    async with sim.running("searxng"):
        reply, took = await timed(sim.search(mode="grounding"))
    assert (took, sum("passages" in each for each in reply["sources"])) == (seconds, read)


@pytest.mark.parametrize(("pause", "cache", "seconds"), [(10, "hit", 0), (1, "miss", 4)])
async def test_a_late_page_is_downloaded_once(sim, pause, cache, seconds):
    sites(sim, 0, 0, 6)
    async with sim.running("searxng"):
        reply = await sim.search(mode="grounding")
        await trio.sleep(pause)
        page, took = await timed(sim.fetch(url=reply["sources"][2]["url"]))
    assert (page["cache"], took, len(sim.network.times("site2.example"))) == (cache, seconds, 1)


async def test_late_pages_are_bounded_and_do_not_delay_the_end(sim):
    sites(sim, FOREVER, FOREVER, FOREVER)
    async with sim.running("searxng"):
        for number in range(3):
            await sim.search(f"trio nursery {number}", mode="grounding")
        await trio.sleep(0.1)
        assert sim.network.open_connections == MOST_LATE_PAGES + 1  # and the provider's
        await trio.sleep(60)
        assert sim.network.open_connections == 1
        await sim.search(mode="grounding")
        stopped_at = trio.current_time()
    assert trio.current_time() == stopped_at


async def test_a_cancelled_search_leaves_no_page_loading(sim):
    sites(sim, FOREVER, FOREVER, FOREVER)
    async with sim.running("searxng"):
        with trio.move_on_after(2):
            await sim.search(mode="grounding")
        await trio.sleep(0.1)
        assert sim.network.open_connections == 1  # the provider's


async def test_a_linked_cursor_needs_no_worker(sim):
    extra = "".join(f'<p>The crew wrote <a href="/{n}">log {n}</a> today.</p>' for n in range(900))
    sim.hosts["site.example"] = Response(article(extra=extra))
    async with sim.running("searxng"):
        first = await sim.fetch(url="http://site.example/", view="linked")
        sim.workers.cost = lambda job: 1
        kept, seconds = await timed(sim.fetch(cursor=first["next_cursor"]))
        sim.system.linked_views.clear()
        remade = await sim.fetch(cursor=first["next_cursor"])
    assert (seconds, kept) == (0, remade)
    assert "](http://site.example/" in kept["content"]


def test_a_long_text_is_folded_once_and_never_mistaken_for_another(monkeypatch):
    remembered._results.clear()
    rows = "North Sea,12\n" * 10_000
    assert Occurrences(rows + "Red Bay", "red bay").count == 1
    steps = set(remembered._results)
    assert Occurrences(rows + "Red Bay", "north sea").count == 10_000
    assert steps and set(remembered._results) == steps
    assert Occurrences(rows + "Red Day", "red bay").count == 0
    monkeypatch.setattr(remembered, "_results", Recent(64, 300_000, len))
    assert Occurrences(rows + "Big Bay", "big bay").count == 1
    assert 0 < sum(map(len, remembered._results.values())) <= 300_000


@pytest.mark.parametrize(
    ("location", "followed"),
    [
        ("http://b.example/x?key=s3cret", "http://b.example/x"),
        ("/x?a=1&key=s3cret&b=2", "/x?a=1&b=2"),
        ("/login?next=%2Fx%3Fkey%3Ds3cret", "/login?next=%2Fx%3Fkey%3D"),
    ],
)
def test_a_redirect_never_carries_a_key_on(location, followed):
    service = Service("http://a.example", {}, query="key=s3cret")
    response = service.without_key(HttpResponse(302, {"location": location}, b""))
    assert response.headers["location"] == followed
