"""How jobs share the workers."""

import trio

from odysseus_web_mcp.actors.extract import SLOW_JOBS, WARM_WORKERS
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import ReadDocument
from tests.support import world
from tests.support.world import gather, timed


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
