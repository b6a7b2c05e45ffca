"""Seeded schedules, with delays, failures, crashes and cancellations thrown in.

A failure names its seed; `pytest tests/actors/test_schedules.py -k "[SEED]"` replays it.
SCHEDULE_SEEDS says how many there are.
"""

import os
import random
from collections import Counter

import pytest
import trio
import trio.testing

from odysseus_web_mcp.actors.mailbox import Mailbox
from odysseus_web_mcp.workers.child import ChildDied
from tests.support.pages import article, searxng_reply
from tests.support.world import FOREVER, RESET, Response, Simulation, gather

SEEDS = int(os.environ.get("SCHEDULE_SEEDS", 80))
CALLS = 12
DEADLINES = {"fetch": 6, "search": 4}
PAGES = [f"http://site{n % 2}.example/{n}" for n in range(5)]
DELAYS = [0, 0, 0, 0.1, 0.4, 1, 1, 2, 3.75, 4, 6, FOREVER]  # many tie with our own timers


def throw_in_faults(sim, chance):
    def responder(good):
        def respond(seen):
            moved = Response(status=302, headers={"Location": chance.choice(PAGES)})
            bad = [RESET, moved, Response("x", 500), Response("", 429, {"Retry-After": "1"})]
            good_ones = [Response(good, after=chance.choice(DELAYS))] * 8
            return chance.choice(bad + good_ones)

        return respond

    def cost(job):
        if chance.random() < 0.1:
            raise chance.choice([ChildDied, ZeroDivisionError])
        return chance.choice(DELAYS)

    async def slow_disk(operation):
        await trio.sleep(chance.choice([0, 0, 0.01, 0.3]))
        return operation()

    sim.hosts |= {f"site{n}.example": responder(article(paragraphs=2)) for n in range(2)}
    sim.hosts |= {
        f"{name}.example": responder(searxng_reply(PAGES)) for name in ("searxng", "tavily")
    }
    sim.workers.cost, sim.workers.start_s, sim.run_blocking = cost, 0.3, slow_disk


def count_tasks():
    return trio.lowlevel.current_statistics().tasks_living


async def play(data_dir, seed):
    chance, sim, history = random.Random(seed), Simulation(data_dir), []

    async def call(number):
        await trio.sleep(chance.choice([0, 0, 0.1, 1, 3]))
        tool, started = chance.choice(["fetch", "fetch", "search"]), trio.current_time()
        outcome = "cancelled"
        with trio.move_on_after(chance.choice([FOREVER] * 4 + [0, 0.4, 1])):
            if tool == "search":
                mode = chance.choice(["discovery", "grounding"])
                reply = await sim.search(
                    chance.sample(["trio", "nursery"], 1 + number % 2), mode=mode
                )
            elif number % 3:
                reply = await sim.fetch(chance.choice(PAGES), fresh=number % 2)
            else:
                reply = await sim.fetch(urls=chance.sample(PAGES, 3))
            outcome = reply["error"]["code"] if reply["exit_code"] else "ok"
            if evidence_id := reply.get("evidence_id"):
                handed_out.append(evidence_id)
        assert trio.current_time() - started <= DEADLINES[tool] + 1e-9
        history.append((number, outcome, trio.current_time()))

    handed_out = []
    settings = {f"{tool.upper()}_DEADLINE_S": seconds for tool, seconds in DEADLINES.items()}
    async with sim.running("searxng,tavily", **settings):
        await trio.sleep(1)
        tasks_at_rest = count_tasks()
        throw_in_faults(sim, chance)
        await gather(*(call(number) for number in range(CALLS)))
        await trio.sleep(DEADLINES["fetch"] + 1)  # grounding may leave pages loading until then
        assert sim.system.fetch.handling == sim.system.extract.handling == 0
        for evidence_id in handed_out:
            assert (await sim.fetch(evidence_id=evidence_id))["success"]
        await trio.sleep(169.5)  # idle connections and spare workers go
        assert (count_tasks(), sim.network.open_connections) == (tasks_at_rest, 0)
        assert sim.workers.alive == 2
    assert sim.workers.alive == 0
    assert sorted(number for number, _, _ in history) == list(range(CALLS))
    return history


@pytest.fixture
def run_seed(tmp_path_factory, seed_scheduler):
    def run(seed):
        seed_scheduler(seed)
        clock = trio.testing.MockClock(autojump_threshold=0)
        return trio.run(play, tmp_path_factory.mktemp("seed"), seed, clock=clock)

    return run


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_call_gets_one_reply_in_time_and_nothing_is_left_running(run_seed, seed):
    expected = "ok cancelled timeout http_error connection_failed unreadable_document internal"
    assert {outcome for _, outcome, _ in run_seed(seed)} <= {*expected.split(), "providers_failed"}


def test_a_seed_replays_exactly(run_seed):
    histories = [run_seed(seed) for seed in range(8)]
    assert histories == [run_seed(seed) for seed in range(8)]
    assert len({outcome for history in histories for _, outcome, _ in history}) >= 4


async def test_on_the_real_clock_a_deadline_is_always_a_timeout():
    """A mock clock can't show two timers racing."""
    mailbox, chance, outcomes = Mailbox(16), random.Random(0), Counter()

    async def handle(seconds):
        await trio.sleep(seconds)
        return "answered"

    async def ask():
        outcome = "timeout"
        with trio.move_on_after(chance.uniform(0, 0.3)):
            outcome = await mailbox.ask(chance.choice([0, 0.001, FOREVER]))
        outcomes[outcome] += 1

    async with trio.open_nursery() as nursery:
        nursery.start_soon(mailbox.serve, handle, 500)
        await gather(*(ask() for _ in range(3000)))
        await trio.testing.wait_all_tasks_blocked()
        assert mailbox.handling == 0
        assert await mailbox.ask(0) == "answered"
        nursery.cancel_scope.cancel()
    assert outcomes["timeout"] + outcomes["answered"] == 3000
