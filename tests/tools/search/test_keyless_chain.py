"""The keyless chain on the mock clock: who is asked, when, and what is sent."""

import json

import pytest
import trio

from tests.support import fake_providers
from tests.support.fake_providers import KEYLESS
from tests.support.world import FOREVER, Response, Simulation, gather, timed

CHAIN = ",".join(("duckduckgo", *KEYLESS, "wikipedia"))
PAGES = [("Trio nursery", f"https://site{n}.example/", "A trio nursery.") for n in range(3)]
HUNG = Response(after=FOREVER)


def found(name, after=0, pages=PAGES):
    return Response(fake_providers.results(name, pages)[0], after=after)


def limited(name, wait_s=120):
    body, _, status = fake_providers.limit(name, wait_s)
    return Response(body, status)


def running(sim, chain=CHAIN, settings=None, **responses):
    article = json.dumps({"query": {"search": [{"title": "Trio nursery"}]}})
    defaults = {name: found(name) for name in KEYLESS} | {"wikipedia": Response(article)}
    defaults["duckduckgo"] = Response('<form id="challenge-form"></form>', 202)
    sim.hosts.update({f"{name}.example": r for name, r in (defaults | responses).items()})
    return sim.running(chain, TAVILY_API_KEY="", **settings or {})


def asked(sim):
    return [seen.host.partition(".")[0] for seen in sim.network.requests]


async def test_none_is_asked_while_duckduckgo_answers(sim):
    page = Response('<a class="result__a" href="https://a.example/">Trio nursery</a>', after=0.9)
    async with running(sim, duckduckgo=page):
        assert (await sim.search())["provider_attempts"] == {"duckduckgo": "ok"}
    (seen,) = sim.network.requests
    assert " ".join(seen.headers) == (
        "host accept accept-encoding accept-language user-agent sec-fetch-dest sec-fetch-mode "
        "sec-fetch-site sec-fetch-user referer content-length content-type"
    )
    assert "gzip" in seen.headers["accept-encoding"] and "Chrome/" in seen.headers["user-agent"]


async def test_a_challenge_is_known_without_waiting_for_a_worker(sim):
    sim.workers.start_s = 5
    async with running(sim, "duckduckgo,exa"):
        reply, seconds = await timed(sim.search())
    assert (reply["provider_attempts"], seconds) == ({"duckduckgo": "blocked", "exa": "ok"}, 0)


async def test_limits_pass_the_search_on_and_their_words_reach_no_reply(sim):
    async with running(sim, CHAIN.removesuffix(",wikipedia"), **{n: limited(n) for n in KEYLESS}):
        first, second = await sim.search(), await sim.search()
    assert [first["provider_attempts"][name] for name in KEYLESS] == ["rate_limited"] * 5
    assert set(second["provider_attempts"].values()) == {"cooling_down"}
    assert first["error"]["code"] == "providers_failed"
    assert "buy.example" not in str([first, second])


async def test_a_service_at_its_usual_speed_is_the_only_scarce_one_asked(sim):
    async with running(sim, keenable=limited("keenable"), parallel=found("parallel", 2.5)):
        assert (await timed(sim.search()))[1] == 2.5
    assert asked(sim) == ["duckduckgo", "keenable", "parallel"]


async def test_the_end_of_the_chain_is_reached_though_all_of_them_hang(sim):
    async with running(sim, **dict.fromkeys(("duckduckgo", *KEYLESS), HUNG)):
        reply = await sim.search()
    assert reply["sources"][0]["provider"] == "wikipedia"


async def test_a_query_with_no_results_does_not_spend_every_allowance(sim):
    async with running(sim, **{name: found(name, pages=[]) for name in KEYLESS}):
        await sim.search()
    assert asked(sim) == ["duckduckgo", "keenable", "parallel", "wikipedia"]


async def test_nor_does_one_whose_results_all_seem_unrelated(sim):
    cake = [("Chocolate cake", "https://a.example/", "Bake it.")]
    async with running(sim, **{name: found(name, pages=cake) for name in KEYLESS}):
        await sim.search()
    assert asked(sim) == ["duckduckgo", "keenable", "parallel", "exa", "wikipedia"]


async def test_results_outside_the_domains_leave_the_search_to_one_that_can_filter(sim):
    inside = found("you", pages=[("Trio nursery", "https://a.org/docs/1", "")])
    async with running(sim, "keenable,parallel,you", you=inside):
        for arguments in ({"include_domains": "a.org"}, {"queries": "trio site:a.org/docs"}):
            assert [s["provider"] for s in (await sim.search(**arguments))["sources"]] == ["you"]
        reply = await sim.search(include_domains="b.org")
    assert (reply["status"], "outside the domain lists" in reply["warnings"][0]) == ("empty", True)


@pytest.mark.parametrize(("name", "cache"), [("parallel", "miss"), ("exa", "hit")])
async def test_parallels_answers_are_never_served_again(sim, name, cache):
    async with running(sim, name):
        assert (await sim.search())["evidence_id"]
        assert (await sim.search())["cache"] == cache
        await trio.sleep(1000)
        sim.hosts[f"{name}.example"] = limited(name)
        assert (await sim.search())["exit_code"] == (name == "parallel")


async def test_a_limit_that_repeats_is_waited_out_for_longer(sim):
    async with running(sim, "tavily", tavily=limited("tavily", 100)):
        for _ in range(15):
            await sim.search()
            await trio.sleep(50)
    assert sim.network.times("tavily.example") == [0, 100, 300, 700]


@pytest.mark.parametrize(
    ("name", "contact", "times"),
    [
        ("crossref", "", [0, 4]),
        ("crossref", "https://me.example/", [0, 4]),
        ("crossref", "me@me.example", [0, 0.35]),
        ("arxiv", "me@me.example", [0, 4]),
    ],
)
async def test_requests_in_flight(sim, name, contact, times):
    slow = Response('{"message": {"items": []}}' if name == "crossref" else "<feed/>", after=4)
    async with running(sim, name, {"CONTACT": contact}, **{name: slow}):
        await gather(*(sim.search(text, vertical="academic") for text in "ab"))
    assert sim.network.times(f"{name}.example") == times


async def test_one_in_flight_holds_across_servers(sim):
    other = Simulation(sim.data_dir)
    slow = Response('{"message": {"items": []}}', after=2)
    async with running(sim, "crossref", crossref=slow), running(other, "crossref", crossref=slow):
        await gather(*(server.search(vertical="academic") for server in (sim, other)))
    first, second = sorted(seen.at for server in (sim, other) for seen in server.network.requests)
    assert first == 0 and 2 <= second < 2.2


async def test_wikipedia_gets_ten_requests_in_any_minute(sim):
    async with running(sim, "wikipedia", {"CACHE_TTL_S": 0}):
        while trio.current_time() < 70:
            await sim.search()
            await trio.sleep(1)
    times = sim.network.times("wikipedia.example")
    assert times[9] < 10 and times[10] == 60


async def test_a_notice_beside_results_is_not_kept_as_evidence(sim):
    body = json.loads(found("tavily").body) | {"keyless_notice": fake_providers.SALES_TEXT}
    async with running(sim, "tavily", tavily=Response(json.dumps(body))):
        raw = await sim.fetch(evidence_id=(await sim.search())["evidence_id"], view="raw")
    assert "site0.example" in raw["content"] and "buy.example" not in raw["content"]


async def test_the_contact_goes_only_to_those_that_give_more_for_it(sim):
    chain = f"{CHAIN},crossref,github,arxiv"
    broken = dict.fromkeys(chain.split(","), Response("", 500))
    async with running(sim, chain, {"CONTACT": "mailto:me@me.example"}, **broken):
        for vertical in ("academic", "code"):
            await sim.search(vertical=vertical)
    told = {seen.host: seen for seen in sim.network.requests if "me.example" in str(seen)}
    assert told.keys() == {"wikipedia.example", "crossref.example"}
    assert told["wikipedia.example"].headers["user-agent"].endswith(" (me@me.example)")
    assert "mailto=me%40me.example" in told["crossref.example"].target


@pytest.mark.parametrize(("contact", "sent"), [("", 10), ("https://me.example/", 12)])
async def test_a_contact_raises_wikipedias_rate(sim, contact, sent):
    async with running(sim, "wikipedia", {"CONTACT": contact, "CACHE_TTL_S": 0}):
        for _ in range(12):
            await sim.search()
    assert sim.network.times("wikipedia.example") == [0] * sent


async def test_tavily_with_a_key_is_not_quoted_when_it_forbids_a_search(sim):
    body = json.dumps({"detail": {"error": fake_providers.SALES_TEXT}})
    sim.hosts["tavily.example"] = Response(body, 403)
    async with sim.running("tavily"):
        message = (await sim.search())["error"]["message"]
    assert "TAVILY_API_KEY" in message and "buy.example" not in message
