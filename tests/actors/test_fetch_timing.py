"""The FetchActor's cache, retries and limits, and the workers' lanes, on the mock clock."""

import json

import pytest
import trio

from odysseus_web_mcp.workers.child import ChildDied
from tests.support.pages import article
from tests.support.world import FOREVER, RESET, Response, gather, timed

URL = "http://site.example/a"
PAGE = Response(article())


def in_turn(*responses):
    remaining = iter(responses)
    return lambda seen: next(remaining)


async def test_within_the_ttl_a_page_costs_no_network(sim):
    sim.hosts["site.example"] = PAGE
    async with sim.running():
        views = ("main", "full", "outline", "links", "raw")
        replies = [await sim.fetch(f"{URL}#top", view=view) for view in views]
        assert [reply["cache"] for reply in replies] == ["miss"] + ["hit"] * 4
        assert (await sim.fetch(URL, fresh=True))["cache"] == "miss"
        await trio.sleep(901)
        assert (await sim.fetch(URL))["cache"] == "miss"
    assert len(sim.network.requests) == 3


@pytest.mark.parametrize(
    ("validator", "condition"), [("ETag", "if-none-match"), ("Last-Modified", "if-modified-since")]
)
@pytest.mark.parametrize(("control", "wait"), [("no-cache", 0), ("public", 901)])
async def test_revalidation(sim, validator, condition, control, wait):
    page = Response(article(), headers={validator: "v1", "Cache-Control": control})
    sim.hosts["site.example"] = lambda seen: (
        Response(status=304) if seen.headers.get(condition) == "v1" else page
    )
    async with sim.running():
        first = await sim.fetch(URL)
        await trio.sleep(wait)
        assert await sim.fetch(URL) == first | {"cache": "revalidated"}
        assert (await sim.fetch(URL))["cache"] == ("hit" if wait else "revalidated")


@pytest.mark.parametrize(("control", "ttl"), [("private, No-Store", 900), ("public", 0)])
async def test_what_must_not_be_cached_is_still_evidence(sim, control, ttl):
    sim.hosts["site.example"] = Response(article(), headers={"Cache-Control": control, "ETag": "1"})
    async with sim.running(CACHE_TTL_S=ttl):
        first, second = await sim.fetch(URL), await sim.fetch(URL)
        assert (await sim.fetch(evidence_id=first["evidence_id"]))["content"] == first["content"]
    assert second["cache"] == "miss"
    assert "if-none-match" not in sim.network.requests[1].headers


async def test_a_changed_page_gets_a_new_id_and_the_old_one_opens(sim):
    sim.hosts["site.example"] = in_turn(Response(article("Before")), Response(article("After")))
    async with sim.running():
        old, new = await sim.fetch(URL), await sim.fetch(URL, fresh=True)
        assert old["evidence_id"] != new["evidence_id"]
        assert (await sim.fetch(evidence_id=old["evidence_id"]))["title"] == "Before"
        assert (await sim.fetch(URL))["title"] == "After"


@pytest.mark.parametrize("now", [{}, {"ALLOW_PRIVATE": "127.0.0.1", "BLOCK_DOMAINS": "b.example"}])
async def test_a_cached_page_obeys_todays_settings(sim, now):
    sim.network.dns["b.example"] = ["127.0.0.1"]
    sim.hosts["site.example"] = Response(status=301, headers={"Location": "//b.example/"})
    sim.hosts["b.example"] = PAGE
    async with sim.running(ALLOW_PRIVATE="127.0.0.1"):
        assert (await sim.fetch(URL))["success"]
    async with sim.running(**now):
        assert (await sim.fetch(URL))["error"]["code"] == "blocked_destination"


async def test_twins_share_a_download_that_outlives_the_one_who_began_it(sim):
    sim.hosts["site.example"] = Response(article(), after=2)

    async def impatient():
        with trio.move_on_after(1):
            await sim.fetch(URL)

    async def later():
        await trio.sleep(0.5)
        return await sim.fetch(URL, focus="gulls")

    async with sim.running():
        (_, reply), seconds = await timed(gather(impatient(), later()))
    assert (reply["success"], seconds, len(sim.network.requests)) == (True, 2, 1)


@pytest.mark.parametrize(
    ("responses", "code", "asked_at"),
    [
        ([RESET, PAGE], None, [0, 0]),
        ([RESET, RESET], "connection_failed", [0, 0]),
        ([Response("", 429, {"Retry-After": "3"}), PAGE], None, [0, 3]),
        ([Response("", 503, {"Retry-After": "3"})] * 2, "http_error", [0, 3]),
        ([Response("", 429, {"Retry-After": "60"})], "http_error", [0]),
        ([Response("", 503)], "http_error", [0]),
    ],
)
async def test_one_retry(sim, responses, code, asked_at):
    sim.hosts["site.example"] = in_turn(*responses)
    async with sim.running():
        reply = await sim.fetch(URL)
    assert reply.get("error", {}).get("code") == code
    assert sim.network.times("site.example") == asked_at


async def test_a_stalled_host_takes_16_connections_and_freezes_nobody(sim):
    sim.hosts |= {"site.example": PAGE, "stalled.example": Response(after=FOREVER)}

    async def healthy():
        await trio.sleep(1)
        assert sim.network.open_connections == 16
        return await timed(sim.fetch(URL))

    async with sim.running():
        stalled = [timed(sim.fetch(f"http://stalled.example/{n}")) for n in range(400)]
        (reply, seconds), *rest = await gather(healthy(), *stalled)
    assert (reply["success"], seconds) == (True, 0)
    assert {(reply["error"]["code"], seconds) for reply, seconds in rest} == {("timeout", 25)}


async def test_a_stalled_url_fails_alone_in_its_batch(sim):
    sim.hosts |= {"site.example": PAGE, "stalled.example": Response(after=FOREVER)}
    async with sim.running():
        reply, seconds = await timed(sim.fetch(urls=["http://stalled.example/", URL]))
    assert [result["success"] for result in reply["results"]] == [False, True]
    assert (reply["exit_code"], seconds) == (0, 24.75)


async def test_past_a_thousand_calls_the_answer_is_a_prompt_busy(sim):
    sim.hosts["site.example"] = Response(article(), after=1)
    async with sim.running():
        results = await gather(*(timed(sim.fetch(URL)) for _ in range(1003)))
    outcomes = [(reply.get("error", {}).get("code"), seconds) for reply, seconds in results]
    assert (outcomes.count((None, 1)), outcomes.count(("busy", 0))) == (1000, 3)


@pytest.mark.parametrize(("burners", "delay"), [(1, 0), (3, 0), (8, 2.2)])
async def test_costly_pages_do_not_take_every_worker(sim, burners, delay):
    sim.hosts["site.example"] = PAGE
    sim.workers.cost = lambda job: FOREVER if "burn" in job.url else 0

    async def ordinary():
        await trio.sleep(1)
        return await timed(sim.fetch(URL))

    async with sim.running():
        burning = [sim.fetch(f"{URL}/burn{n}") for n in range(burners)]
        (reply, seconds), *burnt = await gather(ordinary(), *burning)
        await trio.sleep(60)
        assert sim.workers.alive == 2
    assert reply["success"]
    assert seconds == delay
    assert {reply["error"]["code"] for reply in burnt} == {"timeout"}
    assert sim.workers.alive == 0


@pytest.mark.parametrize(
    ("fault", "code"), [(ChildDied, "unreadable_document"), (ZeroDivisionError, "internal")]
)
async def test_a_crash_or_a_bug_fails_one_request(sim, fault, code, caplog):
    def cost(job):
        if "bad" in job.url:
            raise fault
        return 0.1

    sim.hosts["site.example"], sim.workers.cost = PAGE, cost
    async with sim.running():
        bad, good = await gather(sim.fetch(f"{URL}/bad"), sim.fetch(URL))
        assert (await sim.fetch(f"{URL}/next"))["success"]
        assert sim.workers.alive == 2
    assert (bad["error"]["code"], good["success"]) == (code, True)
    (complaint,) = map(json.loads, caplog.messages)
    assert (complaint["request_id"] in bad["error"]["message"]) is (code == "internal")


async def test_workers_that_cannot_start_give_an_error_not_a_hang(sim):
    async def fail(module):
        await trio.sleep(0.1)
        raise OSError

    sim.hosts["site.example"], sim.workers.start = PAGE, fail
    async with sim.running():
        reply, seconds = await timed(sim.fetch(URL))
    assert (reply["error"]["code"], seconds) == ("internal", 0.1)


@pytest.mark.parametrize(("seconds", "started"), [(0.25, 2), (FOREVER, 3)])
async def test_a_cancelled_call_frees_its_worker(sim, seconds, started):
    sim.hosts["site.example"], sim.workers.cost = PAGE, lambda job: seconds
    async with sim.running():
        with trio.move_on_after(0.2):
            await sim.fetch(URL)
        await trio.sleep(0.11)
        assert (sim.system.extract.handling, sim.workers.alive) == (0, 2)
    assert len(sim.workers.all) == started


async def test_when_the_workers_memory_runs_out_the_largest_job_gives_way(sim):
    sim.hosts["site.example"], sim.workers.cost = PAGE, lambda job: 1
    sim.workers.memory = lambda job: int(job.url[-3:]) << 20
    async with sim.running():
        large, small = await gather(sim.fetch(f"{URL}500"), sim.fetch(f"{URL}200"))
        assert (large["error"]["code"], small["success"]) == ("busy", True)


async def test_a_pending_reply_and_a_page_that_has_gone_are_not_served_again(sim):
    sim.hosts["site.example"] = in_turn(Response("Wait", 202), PAGE, *[Response("", 410)] * 2)
    async with sim.running():
        replies = [await sim.fetch(URL, fresh=fresh) for fresh in (False, False, True, False)]
    assert [reply["http_status"] for reply in replies] == [202, 200, 410, 410]
