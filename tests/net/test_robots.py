import tracemalloc

import pytest

from odysseus_web_mcp.messages.settings import DEFAULT_USER_AGENT
from odysseus_web_mcp.net.robots import Robots
from tests.support.pages import article
from tests.support.world import Response


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Disallow: /a", "/about", False),
        ("Disallow: /a", "/A", True),
        ("Disallow:", "/a", True),
        ("Disallow: /a\nAllow: /a/b", "/a/b/c", True),
        ("Allow: /a\nDisallow: /a/b", "/a/b/c", False),
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("Disallow: /*.pdf$", "/x/y.pdf", False),
        ("Disallow: /*.pdf$", "/x/y.pdf?z", True),
        ("Disallow: /*?id= # why", "/p?id=3", False),
        ("Disallow: /ツ", "/%e3%83%84", False),
        ("Disallow: /%62az", "/baz", False),
        ("Disallow: /a%2Ab", "/a*b", False),
        ("Disallow: /", "/robots.txt", True),
        ("Disallow: //a", "//a/b", False),
        ("Allow: /\nUser-agent: odysseus\nDisallow: /", "/a", True),
        ("Disallow: /\n\nUser-agent: Odysseus-Web-MCP/2\nDisallow: /x", "/a", True),
        ("Allow: /\nUser-agent: odysseus-web-mcp\nUser-agent: b\nDisallow: /", "/a", False),
        ("Allow: /x\nUser-agent: other\nDisallow: /", "/a", True),
        ("Disallow: /" + "*a" * 200 + "b", "/" + "a" * 5000, True),
    ],
)
def test_rules(rules, path, allowed):
    body = f"\ufeffUser-Agent: *\r\n{rules}".encode()
    assert Robots(body, DEFAULT_USER_AGENT).allows(f"http://a.example{path}") is allowed


def test_many_agents_with_many_rules_take_little_memory():
    agents = "".join(f"User-agent: bot{number}\n" for number in range(2000))
    rules = "".join(f"Disallow: /{number}\n" for number in range(2000))
    tracemalloc.start()
    try:
        robots = Robots(f"User-agent: *\n{agents}{rules}".encode(), DEFAULT_USER_AGENT)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10_000_000 and robots.is_slow
    assert not robots.allows("http://a.example/1999")


def site_with(robots):
    def answer(seen):
        if seen.target == "/moved":
            return Response(status=301, headers={"Location": "/private"})
        return robots if seen.target == "/robots.txt" else Response(article())

    return answer


async def test_robots_txt_binds_every_hop_and_is_read_once(sim):
    sim.hosts["site.example"] = site_with(Response("User-agent: *\nDisallow: /private"))
    async with sim.running(RESPECT_ROBOTS="true"):
        assert (await sim.fetch("http://site.example/open"))["success"]
        reply = await sim.fetch("http://site.example/moved")
    assert reply["error"]["code"] == "blocked_destination"
    assert [seen.target for seen in sim.network.requests] == ["/robots.txt", "/open", "/moved"]


@pytest.mark.parametrize(
    ("setting", "status", "allowed"), [("true", 404, True), ("true", 500, False), ("", 200, True)]
)
async def test_a_missing_file_allows_and_a_failing_one_forbids(sim, setting, status, allowed):
    sim.hosts["site.example"] = site_with(Response("User-agent: *\nDisallow: /", status))
    async with sim.running(RESPECT_ROBOTS=setting):
        assert (await sim.fetch("http://site.example/a"))["success"] is allowed
