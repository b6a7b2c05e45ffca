"""How jobs share the workers."""

import errno
import gzip
import subprocess
import sys

import pytest
import trio

from odysseus_web_mcp.actors.extract import SLOW_JOBS, WARM_WORKERS
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.excerpt_jobs import Compare, Read
from odysseus_web_mcp.messages.excerpts import Reading, Stored
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import ReadDocument
from odysseus_web_mcp.messages.site_indexes import SearchIndex, SitePage
from odysseus_web_mcp.workers.child import ChildDied, ChildKilled, ChildProcess
from tests.support import world
from tests.support.pages import article, searxng_reply
from tests.support.pdfs import make_pdf
from tests.support.world import FOREVER, Response, gather, timed


def read(sim, size):
    job = ReadDocument(trio.current_time() + 25, b"x" * size, "text/html", "http://a.example/")
    return sim.system.extract.ask(job)


async def test_large_pages_are_read_one_at_a_time_and_small_ones_do_not_wait(sim, monkeypatch):
    monkeypatch.setattr(world, "perform", lambda job: "read")
    sim.workers.cost = lambda job: 2 if job.size > MB else 0.05
    async with sim.running():
        results = await gather(*(timed(read(sim, size)) for size in (5 * MB, 5 * MB, 100)))
    assert sorted(results) == [("read", 0.05), ("read", 2), ("read", 4)]


async def test_workers_added_for_slow_jobs_are_stopped_once_idle(sim):
    sim.workers.cost = lambda job: 5
    async with sim.running():
        await gather(*(read(sim, 100) for _ in range(SLOW_JOBS)))
        assert sim.workers.alive == SLOW_JOBS + 1
        await trio.sleep(20)
        assert sim.workers.alive == WARM_WORKERS


@pytest.mark.parametrize("body", [make_pdf(["Land ho."]), "<p>a" * 10_001, "a " * 600_000], ids=len)
@pytest.mark.parametrize("costly_jobs", [1, 2, 8])
async def test_a_worker_is_always_free_for_an_ordinary_page(sim, body, costly_jobs, monkeypatch):
    def perform(job):
        return real_perform(job) if "costly" not in job.url else None

    real_perform = world.perform
    monkeypatch.setattr(world, "perform", perform)
    sim.hosts |= {"costly.example": Response(body), "site.example": Response(article())}
    sim.workers.cost = lambda job: FOREVER if "costly" in job.url else 0
    sim.workers.start_s = 0.6
    async with sim.running(), trio.open_nursery() as nursery:
        await trio.sleep(2)
        for number in range(costly_jobs):
            nursery.start_soon(sim.fetch, f"http://costly.example/{number}")
        for number in range(25):
            await trio.sleep(0.33)
            reply, seconds = await timed(sim.fetch(f"http://site.example/{number}"))
            assert (reply["success"], seconds) == (True, 0)
        nursery.cancel_scope.cancel()


def search_of(sitemap):
    page = SitePage("http://a.example/", b"", "utf-8", ())
    return SearchIndex(25, page, "a", (("http://a.example/sitemap.xml", sitemap),))


def read_of(text):
    return Read(25, Stored(Document(Kind.TEXT, Quality.GOOD, Text(text))), Reading())


@pytest.mark.parametrize(
    "job",
    [
        ReadDocument(25, b"## a\n\n" * 6000, "text/markdown", "http://a.example/"),
        ReadDocument(25, b"[a](/b) " * 10_001, "text/markdown", "http://a.example/"),
        read_of("a\n" * 10_001),
        Compare(25, read_of("a\n" * 6000), read_of("b\n" * 6000)),
        search_of(b"<loc>/a</loc>" * 30_000),
        search_of(gzip.compress(b"<loc>/a</loc>" * 30_000)),
    ],
    ids=["headings", "links", "find", "since", "sitemap", "packed sitemap"],
)
async def test_small_texts_of_many_parts_leave_a_worker_free(sim, job, monkeypatch):
    monkeypatch.setattr(world, "perform", lambda job: "read")
    sim.workers.cost = lambda each: 2 if each is job else 0
    async with sim.running(), trio.open_nursery() as nursery:
        for _ in range(4):
            nursery.start_soon(sim.system.extract.ask, job)
        await trio.sleep(0.1)
        assert await timed(read(sim, 100)) == ("read", 0)


@pytest.mark.parametrize("kills", [1, 2])
async def test_a_worker_killed_from_outside_is_no_fault_of_the_page(sim, kills):
    jobs = []

    def cost(job):
        jobs.append(job)
        if len(jobs) <= kills:
            raise ChildKilled
        return 0

    sim.hosts["site.example"], sim.workers.cost = Response(article()), cost
    async with sim.running():
        reply = await sim.fetch("http://site.example/")
    error = reply.get("error")
    assert reply["success"] if kills == 1 else error["retryable"] and "outside" in error["message"]


@pytest.mark.parametrize(
    ("error", "failed_starts", "code"),
    [
        (ChildKilled(), 2, None),
        (ChildKilled(), 100, "busy"),
        (OSError(errno.EAGAIN, "Resource temporarily unavailable"), 100, "busy"),
        (ChildDied(), 100, "internal"),
    ],
)
async def test_a_worker_that_does_not_start(sim, error, failed_starts, code):
    start, errors = sim.workers.start, [error] * failed_starts

    async def failing_start(module):
        await trio.sleep(0.2)
        if errors:
            raise errors.pop()
        return await start(module)

    sim.hosts["site.example"], sim.workers.start = Response(article()), failing_start
    async with sim.running():
        reply = await sim.fetch("http://site.example/")
        assert reply.get("error", {}).get("code") == code
        errors.clear()
        assert (await sim.fetch("http://site.example/"))["success"]


async def test_killed_workers_do_not_cool_a_provider_down(sim):
    def killed(job):
        raise ChildKilled

    too_long_to_read_inline = searxng_reply(["http://a.example/"]) + " " * 60_000
    sim.hosts["searxng.example"], sim.workers.cost = Response(too_long_to_read_inline), killed
    async with sim.running():
        for _ in range(5):
            assert (await sim.search())["provider_attempts"] == {"searxng": "error"}
        sim.workers.cost = lambda job: 0
        assert (await sim.search())["provider_attempts"] == {"searxng": "ok"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "death"), [("SIGKILL", ChildKilled), ("SIGSEGV", ChildDied)])
async def test_a_kill_is_told_from_a_crash(name, death):
    command = ["sh", "-c", f"ulimit -c 0; kill -{name[3:]} $$"]
    pipe = subprocess.PIPE
    child = ChildProcess(await trio.lowlevel.open_process(command, stdin=pipe, stdout=pipe))
    with pytest.raises(ChildDied) as raised:
        await child.receive()
    await child.kill()
    assert raised.type is death


async def test_jobs_that_get_stopped_leave_the_warm_worker_to_ordinary_pages(sim, monkeypatch):
    readers, send = set(), world._Worker.send

    async def noting(worker, message):
        if getattr(message[0], "url", "").startswith("http://site.example/"):
            readers.add(worker)
        await send(worker, message)

    monkeypatch.setattr(world._Worker, "send", noting)
    sim.hosts |= {"costly.example": Response("a " * 600_000), "site.example": Response(article())}
    sim.workers.cost = lambda job: FOREVER if "costly" in job.url else 0
    sim.workers.start_s = 0.6
    async with sim.running(), trio.open_nursery() as nursery:
        for number in range(8):
            nursery.start_soon(sim.fetch, f"http://costly.example/{number}")
        await trio.sleep(3)
        for number in range(20):
            await trio.sleep(0.33)
            await sim.fetch(f"http://site.example/{number}")
        nursery.cancel_scope.cancel()
    assert len(readers) == 1 and len(sim.workers.all) > 6
