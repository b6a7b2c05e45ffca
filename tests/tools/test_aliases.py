"""Argument names that models bring from other tools, and domains with a path."""

import pytest

from odysseus_web_mcp.tools.fetch.arguments import parse_fetch
from odysseus_web_mcp.tools.search.arguments import parse_search
from tests.support.cases import cases, name_of, run_case
from tests.support.pages import searxng_reply
from tests.support.world import Response

URL = "http://site.example/"


@pytest.mark.parametrize("case", cases(group="arguments"), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


def test_our_own_name_wins_unless_it_is_blank():
    call = parse_fetch(
        {"url": URL, "prompt": "a", "focus": "b", "max_length": 999, "max_chars": ""}
    )
    assert (call.reading.focus, call.max_chars) == ("b", 999)
    for alias in ("question", "query"):
        assert parse_fetch({"url": URL, alias: "a"}).reading.focus == "a"
    query = parse_search({"query": "a", "numResults": "3", "blocked_domains": "b.example"}).queries
    assert (query[0].count, query[0].exclude_domains) == (3, ("b.example",))
    assert parse_search({"query": "a", "limit": 3, "count": 5}).queries[0].count == 5


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("https://GitHub.com/Python/", "github.com/Python"),
        ("site:github.com/python/*", "github.com/python"),
        ("*.example.com/a b".replace(" ", "%20") + "?x=1#y", "example.com/a%20b"),
        ("example.com/é", "example.com/%C3%A9"),
        ("http://example.com:8080/", "example.com"),
        ("example.com?q=a/b", "example.com"),
    ],
)
def test_a_domain_keeps_its_path(typed, kept):
    call = parse_search({"queries": "a", "include_domains": [typed]})
    assert call.queries[0].include_domains == (kept,)


async def test_what_is_ignored_or_refused_is_named(sim):
    sim.hosts["site.example"] = Response("0123456789", content_type="text/plain")
    sim.hosts["searxng.example"] = Response(searxng_reply([URL]))
    async with sim.running():
        for reply in (await sim.fetch(URL, timeout=5), await sim.search(timeout="30s")):
            assert "`timeout` was ignored" in reply["warnings"][0]
        assert "warnings" not in await sim.search()
        assert (await sim.fetch(URL + "#L1", start_index="4"))["content"] == "456789"
        assert "past the end" in (await sim.fetch(URL, start_index=10))["warnings"][0]
        assert "not used" in (await sim.fetch(URL, start_index=4, find="1"))["warnings"][0]
        assert "`start_index` takes" in (await sim.fetch(URL, start_index=-1))["error"]["message"]
        assert "`max_results`" in (await sim.search(max_results=99))["error"]["message"]
