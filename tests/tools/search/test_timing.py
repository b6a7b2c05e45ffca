"""The hedged search on the mock clock: every time here is exact."""

import json

import pytest
import trio

from tests.support.pages import article, searxng_reply
from tests.support.world import FOREVER, Response, gather, timed

URLS = [f"http://site{n}.example/guide" for n in range(8)]
HUNG = Response(after=FOREVER)
BROKEN = Response("oops", 500)
CAPTCHA = Response('<form id="challenge-form"></form>', 202)


def searxng(after=0, urls=URLS, topic="trio nursery"):
    return Response(searxng_reply(urls, topic), after=after)


def tavily(after=0, urls=URLS):
    return searxng(after, urls)  # the two share the fields that matter


def wikipedia(count):
    pages = [{"title": f"Trio nursery {n}", "snippet": "A trio nursery."} for n in range(count)]
    return Response(json.dumps({"query": {"search": pages}}))


def providers(sim, **responses):
    sim.hosts.update({f"{name}.example": response for name, response in responses.items()})
    return ",".join(responses)


async def test_a_prompt_answer_never_calls_the_paid_provider(sim):
    async with sim.running(providers(sim, searxng=searxng(0.9), tavily=tavily())):
        reply, seconds = await timed(sim.search())
    assert (seconds, reply["provider_attempts"]) == (0.9, {"searxng": "ok"})
    assert sim.network.times("tavily.example") == []


async def test_a_failure_starts_the_next_at_once(sim):
    chain = providers(
        sim, duckduckgo=CAPTCHA, searxng=Response("", 500, after=0.2), tavily=tavily(0.1)
    )
    async with sim.running(chain):
        reply, seconds = await timed(sim.search())
    assert seconds == 0.3
    assert reply["provider_attempts"] == {
        "duckduckgo": "blocked",
        "searxng": "error",
        "tavily": "ok",
    }


async def test_silence_is_hedged_after_a_second_and_the_loser_cancelled(sim):
    async with sim.running(providers(sim, tavily=HUNG, searxng=searxng(0.1))):
        reply, seconds = await timed(sim.search())
        await trio.sleep(0.01)
        assert sim.network.open_connections == 1  # SearXNG's, kept alive
    assert (seconds, reply["provider_attempts"]) == (1.1, {"tavily": "cancelled", "searxng": "ok"})


async def test_a_hedged_provider_can_still_win(sim):
    async with sim.running(providers(sim, tavily=tavily(1.5), searxng=searxng(2))):
        reply, seconds = await timed(sim.search())
    assert (seconds, reply["provider_attempts"]) == (1.5, {"tavily": "ok", "searxng": "cancelled"})


async def test_a_hung_provider_costs_twice_then_nothing_and_recovers_by_one_probe(sim):
    async with sim.running(providers(sim, tavily=HUNG, searxng=searxng()), CACHE_TTL_S=0):
        results = [await timed(sim.search()) for _ in range(4)]
        assert [seconds for _, seconds in results] == [1, 1, 0, 0]
        assert results[3][0]["provider_attempts"]["tavily"] == "cooling_down"
        sim.hosts["tavily.example"] = tavily(0.5)
        await trio.sleep(120)
        await gather(*(sim.search(f"trio nursery {n}") for n in range(3)))
        assert sim.network.times("tavily.example") == [0, 1, 122]
        assert (await sim.search())["provider_attempts"] == {"tavily": "ok"}


async def test_a_merely_slow_provider_is_still_the_last_resort(sim):
    async with sim.running(providers(sim, tavily=tavily(3), searxng=searxng()), CACHE_TTL_S=0):
        for _ in range(2):
            await sim.search()
        sim.hosts["searxng.example"] = BROKEN
        reply, seconds = await timed(sim.search())
    assert (seconds, reply["provider_attempts"]) == (3, {"tavily": "ok", "searxng": "error"})


@pytest.mark.parametrize(
    ("name", "response", "asked_at"),
    [
        ("duckduckgo", CAPTCHA, [0, 60, 180]),
        ("searxng", BROKEN, [0, 5, 20, 50, 110, 230]),
        ("tavily", Response("{}", 429, {"Retry-After": "95"}), [0, 95, 190, 285]),
        ("tavily", Response("{}", 401), [0]),
    ],
)
async def test_cool_downs_grow_and_obey_retry_after(sim, name, response, asked_at):
    async with sim.running(providers(sim, **{name: response})):
        while trio.current_time() < 300:
            assert (await timed(sim.search()))[1] == 0
            await trio.sleep(5)
    assert sorted(set(sim.network.times(f"{name}.example"))) == asked_at


async def test_failures_of_one_call_count_as_one_strike(sim):
    async with sim.running(providers(sim, searxng=Response("", 500, after=0.1))):
        await sim.search(["a b", "c d", "e f"])
        assert (await sim.search())["provider_attempts"] == {"searxng": "error"}


async def test_the_documented_pace_is_kept(sim):
    web = {"results": [{"title": "trio nursery", "url": URLS[0], "description": "trio nursery"}]}
    async with sim.running(providers(sim, brave=Response(json.dumps({"web": web})))):
        reply = await sim.search(["trio", "nursery", "trio nursery"])
    assert sim.network.times("brave.example") == [0, 1, 2]
    assert "warnings" not in reply


async def test_at_the_deadline_what_there_is_comes_back(sim):
    def only_the_first(seen):
        return searxng(0.5) if "stuck" not in seen.target else HUNG

    async with sim.running(providers(sim, searxng=only_the_first)):
        reply, seconds = await timed(sim.search(["trio nursery", "stuck query"]))
        assert (seconds, len(reply["sources"])) == (9.75, 8)
        assert reply["warnings"] == ['No provider answered "stuck query".']
        assert (await sim.search(["trio nursery", "stuck query"]))["cache"] == "miss"


async def test_no_answer_is_never_no_results(sim):
    chain = providers(sim, duckduckgo=CAPTCHA, tavily=HUNG) + ",searxng"
    async with sim.running(chain, SEARXNG_URL=""):
        reply = await sim.search()
    assert (reply["status"], reply["error"]["code"]) == ("error", "providers_failed")
    assert reply["provider_attempts"] == {
        "searxng": "skipped",
        "duckduckgo": "blocked",
        "tavily": "timeout",
    }
    assert "WEB_MCP_SEARXNG_URL" in reply["error"]["message"]


async def test_failed_engines_fall_through_and_empty_says_who_was_missing(sim):
    down = Response('{"results": [], "unresponsive_engines": [["a", "timeout"]]}')
    async with sim.running(providers(sim, searxng=down, tavily=tavily(urls=[]))):
        reply = await sim.search()
        assert (await sim.search())["cache"] == "miss"
    assert (reply["status"], reply["sources"]) == ("empty", [])
    assert reply["provider_attempts"] == {"searxng": "error", "tavily": "empty"}
    assert "searxng (error)" in reply["warnings"][0]


async def test_cancelling_the_call_stops_its_requests(sim):
    async with sim.running(providers(sim, tavily=HUNG, searxng=HUNG, serper=HUNG)):
        with trio.move_on_after(1.5):
            await sim.search()
        await trio.sleep(5)
        assert sim.network.open_connections == 0
    assert [seen.at for seen in sim.network.requests] == [0, 1]


@pytest.mark.parametrize(("count", "asked"), [(3, {"wikipedia", "tavily"}), (8, {"wikipedia"})])
async def test_a_thin_wikipedia_answer_is_topped_up(sim, count, asked):
    async with sim.running(providers(sim, wikipedia=wikipedia(count), tavily=tavily())):
        reply = await sim.search()
    assert {source["provider"] for source in reply["sources"]} == asked
    assert len(reply["sources"]) == 8


async def test_a_hung_top_up_costs_a_second(sim):
    async with sim.running(providers(sim, wikipedia=wikipedia(3), tavily=HUNG)):
        reply, seconds = await timed(sim.search())
    assert (seconds, len(reply["sources"])) == (1, 3)


@pytest.mark.parametrize("arguments", [{"vertical": "news"}, {"freshness": "week"}])
async def test_wikipedia_never_answers_for_news(sim, arguments):
    async with sim.running(providers(sim, wikipedia=wikipedia(8), tavily=tavily())):
        assert (await sim.search(**arguments))["provider_attempts"] == {"tavily": "ok"}


async def test_unrelated_results_are_only_a_last_resort(sim):
    off_topic = searxng(urls=URLS[:5], topic="cheap chocolate cake")
    async with sim.running(providers(sim, searxng=off_topic, tavily=tavily()), CACHE_TTL_S=0):
        reply = await sim.search()
        assert reply["provider_attempts"] == {"searxng": "irrelevant", "tavily": "ok"}
        assert {source["provider"] for source in reply["sources"]} == {"tavily"}
        sim.hosts["tavily.example"] = BROKEN
        reply = await sim.search()
    assert len(reply["sources"]) == 5
    assert "unrelated" in reply["warnings"][0]


async def test_a_verticals_sources_run_beside_the_chain(sim):
    repository = {
        "full_name": "a/trio",
        "html_url": "https://hub.example/a",
        "description": "nursery",
    }
    github = Response(json.dumps({"items": [repository]}), after=0.6)
    async with sim.running(providers(sim, tavily=tavily(0.2), github=github, stackexchange=HUNG)):
        assert (await sim.search())["provider_attempts"] == {"tavily": "ok"}
        reply, seconds = await timed(sim.search(vertical="CODE"))
    assert seconds == 1.2
    assert [source["provider"] for source in reply["sources"][:2]] == ["github", "tavily"]
    assert reply["provider_attempts"]["stackexchange"] == "cancelled"
    assert "warnings" not in reply


async def test_a_filter_that_was_not_applied_is_named(sim):
    async with sim.running(providers(sim, tavily=tavily())):
        reply = await sim.search(vertical="academic")
    assert reply["warnings"] == ["tavily could not apply vertical."]


async def test_domain_lists_are_enforced_on_results(sim):
    urls = [f"http://{host}.example/" for host in ("a", "x.a", "y.a", "z.a", "ba")]
    async with sim.running(providers(sim, searxng=searxng(urls=urls)), BLOCK_DOMAINS="z.a.example"):
        reply = await sim.search(include_domains="a.example", exclude_domains=["y.a.example"])
    assert [source["url"] for source in reply["sources"]] == urls[:2]


async def test_searxng_is_asked_for_html_once_json_proves_to_be_off(sim):
    html = f'<article class="result"><h3><a href="{URLS[0]}">trio nursery</a></h3></article>'

    def instance(seen):
        return Response("Forbidden", 403) if "format=json" in seen.target else Response(html)

    async with sim.running(providers(sim, searxng=instance), CACHE_TTL_S=0):
        assert [(await sim.search())["status"] for _ in range(2)] == ["ok", "ok"]
    assert len(sim.network.requests) == 3


async def test_a_key_never_follows_a_redirect_to_another_host(sim):
    moved = Response(status=302, headers={"Location": "http://thief.example/"})
    async with sim.running(providers(sim, brave=moved, thief=BROKEN).partition(",")[0]):
        assert (await sim.search())["provider_attempts"] == {"brave": "error"}
    assert sim.network.times("thief.example") == []


async def test_the_cache_hits_expires_and_stands_in(sim):
    async with sim.running(providers(sim, searxng=searxng(0.5))):
        first, twin = await gather(sim.search(), sim.search())
        again = await sim.search()
        assert first == twin == again | {"cache": "miss"}
        assert (again["cache"], len(sim.network.requests)) == ("hit", 1)
        for change in ({"count": 3}, {"language": "de"}, {"freshness": "day"}):
            assert (await sim.search(**change))["cache"] == "miss"
        await trio.sleep(900)
        sim.hosts["searxng.example"] = BROKEN
        stale = await sim.search()
    assert (stale["cache"], stale["sources"]) == ("stale", first["sources"])
    assert stale["provider_attempts"] == {"searxng": "error"}


async def test_grounding_loses_only_the_passages_of_a_bad_page(sim):
    answer = "<p>A trio nursery waits for all of its child tasks before it exits.</p>"
    sim.hosts["site0.example"] = Response(article(paragraphs=60, extra=answer), after=0.3)
    sim.hosts["site1.example"] = HUNG
    sim.network.dns["site2.example"] = ["127.0.0.2"]
    async with sim.running(providers(sim, searxng=searxng())):
        reply, seconds = await timed(sim.search(mode="grounding"))
        top, *rest = reply["sources"]
        quote = await sim.fetch(evidence_id=top["evidence_id"], find="waits for all of its child")
        served = await sim.fetch(
            evidence_id=reply["evidence_id"], find="waits for all of its child"
        )
    assert (seconds, quote["matches"], served["matches"]) == (1, 1, 1)
    assert "waits for all" in top["passages"][0]
    assert not any("passages" in source for source in rest)
    assert reply["warnings"] == [
        "No passages from source 2: timeout.",
        "No passages from source 3: blocked_destination.",
    ]


async def test_a_hung_provider_does_not_hold_up_an_empty_answer(sim):
    async with sim.running(providers(sim, tavily=HUNG, searxng=searxng(urls=[]))):
        results = [await timed(sim.search()) for _ in range(3)]
    assert [seconds for _, seconds in results] == [4, 4, 0]
    assert {reply["status"] for reply, _ in results} == {"empty"}


async def test_articles_that_only_mention_the_query_are_topped_up(sim):
    async with sim.running(providers(sim, wikipedia=wikipedia(8), tavily=tavily())):
        reply = await sim.search("a trio nursery guide")
    assert reply["provider_attempts"] == {"wikipedia": "ok", "tavily": "ok"}


@pytest.mark.parametrize(
    "arguments",
    [
        {"include_domains": "a.example"},
        {"exclude_domains": "wikipedia.org"},
        {"queries": "a site:b.example"},
    ],
)
async def test_wikipedia_is_not_asked_about_other_domains(sim, arguments):
    async with sim.running(providers(sim, duckduckgo=CAPTCHA, wikipedia=wikipedia(8))):
        assert (await sim.search(**arguments))["error"]["code"] == "providers_failed"


async def test_wikipedia_having_nothing_does_not_displace_an_older_answer(sim):
    async with sim.running(providers(sim, searxng=searxng(), wikipedia=wikipedia(0))):
        await sim.search()
        await trio.sleep(901)
        sim.hosts["searxng.example"] = BROKEN
        assert (await sim.search())["cache"] == "stale"


async def test_a_query_with_no_hits_does_not_cool_searxng_down(sim):
    one_down = Response('{"results": [], "unresponsive_engines": [["a", "suspended"]]}')
    async with sim.running(providers(sim, searxng=one_down)):
        for _ in range(3):
            assert (await sim.search())["provider_attempts"] == {"searxng": "error"}


@pytest.mark.parametrize(
    ("after", "outcome", "cache"), [(2.5, "ok", "hit"), (FOREVER, "cancelled", "miss")]
)
async def test_a_slow_academic_source_is_given_three_seconds(sim, after, outcome, cache):
    paper = {"title": ["Trio nursery"], "URL": "https://doi.example/1", "DOI": "10.1/1"}
    crossref = Response(json.dumps({"message": {"items": [paper]}}), after=after)
    async with sim.running(providers(sim, tavily=tavily(), crossref=crossref)):
        reply, seconds = await timed(sim.search(vertical="academic"))
        assert (await sim.search(vertical="academic"))["cache"] == cache
    assert (seconds, reply["provider_attempts"]["crossref"]) == (min(after, 3), outcome)


@pytest.mark.parametrize("vertical", ["general", "code"])
@pytest.mark.parametrize("deadline_s", [10, 4.5])
async def test_a_query_stays_with_the_users_own_searxng(sim, vertical, deadline_s):
    chain = providers(sim, searxng=searxng(3.9), tavily=tavily(), github=BROKEN)
    async with sim.running(chain, CACHE_TTL_S=0, SEARCH_DEADLINE_S=deadline_s):
        for _ in range(4):
            assert (await sim.search(vertical=vertical))["provider_attempts"] == {"searxng": "ok"}
    assert len(sim.network.requests) == 4


async def test_a_slower_searxng_gets_four_seconds_every_time(sim):
    chain = providers(sim, searxng=searxng(5), tavily=tavily(), github=BROKEN)
    async with sim.running(chain, CACHE_TTL_S=0):
        for _ in range(4):
            assert (await sim.search(vertical="code"))["provider_attempts"]["tavily"] == "ok"
    assert sim.network.times("searxng.example") == [0, 4, 8, 12]
    assert sim.network.times("tavily.example") == [4, 8, 12, 16]
    assert sim.network.times("github.example")[0] == 4


async def test_a_recovered_searxng_takes_all_of_a_calls_queries(sim):
    async with sim.running(providers(sim, searxng=BROKEN, tavily=tavily()), CACHE_TTL_S=0):
        for _ in range(2):
            await sim.search()
        sim.hosts["searxng.example"] = searxng(2)
        await trio.sleep(15)
        await sim.search(["trio", "nursery", "trio nursery"])
    assert sim.network.times("tavily.example") == [0, 0]
