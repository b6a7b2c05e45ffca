"""Simulates a working day of keyless search: 200 searches from three servers.

    python -m benchmarks.working_day [--days 3]

The real actors run on a mock clock, against made-up providers with the documented allowances and
delays. DuckDuckGo challenges every request, and Bing answers another question.
"""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import trio
import trio.testing

from benchmarks.rig import p95, row
from odysseus_web_mcp.config.logs import configure_logs
from odysseus_web_mcp.providers.registry import default_chain
from tests.support import fake_providers
from tests.support.world import Response, Simulation, timed

SEARCHES, SERVERS, HOUR = 200, 3, 3600
DAY = 24 * HOUR
# name: (usual delay, [(requests, within seconds)]). Parallel's and Tavily's limits, and Tavily's
# delay, are not published: Parallel's is the smallest burst reported, and Tavily's are guesses.
SERVICES = {
    "keenable": (0.5, [(10, 1), (1000, HOUR)]),
    "parallel": (1.75, [(10, 240)]),
    "exa": (1.0, [(2, 1), (50, DAY)]),
    "you": (2.0, [(100, DAY)]),
    "tavily": (1.5, [(10, HOUR), (30, DAY)]),
}
# name: the services whose allowance others at this address have already spent
SCENARIOS = {
    "fresh allowances": (),
    "Keenable spent": ("keenable",),
    "Keenable and Parallel spent": ("keenable", "parallel"),
}
KEENABLE_OFF_TOPIC = EXA_POOL_SPENT = 0.05  # both are reported, but not how often
TOPICS = "rust python sqlite kernel docker postgres compiler network browser garden climate tariff"
ASPECTS = "memory release timeout install history licence benchmark migration security tutorial"
CHALLENGE = Response('<form id="challenge-form"></form>', 202, after=0.3)
BING = '<li class="b_algo"><h2><a href="https://junk.example/">Chocolate cake</a></h2></li>'


class Service:
    """One keyless service, with one allowance for all three servers."""

    def __init__(self, name, chance, is_spent, delays):
        self.name, self._chance, self._is_spent, self._delays = name, chance, is_spent, delays
        self.served, self.refused = [], 0

    def __call__(self, seen):
        usual_s, limits = SERVICES[self.name]
        waits = [
            self.served[-most] + span - seen.at for most, span in limits if len(self.served) >= most
        ]
        wait_s = HOUR - seen.at % HOUR if self._is_spent else max(waits, default=0)
        if wait_s > 0 or (self.name == "exa" and self._chance.random() < EXA_POOL_SPENT):
            self.refused += 1
            body, kind, status = fake_providers.limit(self.name, int(wait_s) + 1)
            return Response(body, status, after=0.3, content_type=kind)
        self.served.append(seen.at)
        query = fake_providers.query_in(seen.target, seen.body)
        delay = self._delays[self.name, query] = usual_s * self._chance.lognormvariate(0, 0.25)
        is_junk = self.name == "keenable" and self._chance.random() < KEENABLE_OFF_TOPIC
        title, host = ("Chocolate cake", "junk") if is_junk else (query, "relevant")
        pages = [
            (title, f"https://{host}.example/{self.name}/{len(self.served)}/{n}", title)
            for n in range(8)
        ]
        body, kind = fake_providers.results(self.name, pages)
        return Response(body, after=delay, content_type=kind)


def sittings(chance):
    """Each server's bursts of 2 to 12 searches, seconds apart, at random times in eight hours."""
    plans, number = [[] for _ in range(SERVERS)], 0
    while number < SEARCHES:
        burst = []
        for _ in range(min(chance.randint(2, 12), SEARCHES - number)):
            number += 1
            topic = chance.choice(TOPICS.split())
            aspects = chance.sample(ASPECTS.split(), chance.choice([1, 1, 1, 1, 2, 3]))
            burst.append([f"{topic} {aspect} case{number}" for aspect in aspects])
        chance.choice(plans).append((chance.uniform(0, 8 * HOUR), burst))
    return [sorted(plan) for plan in plans]


async def one_day(seed, spent, data_dir):
    chance, delays, outcomes = random.Random(seed), {}, []
    services = [Service(name, chance, name in spent, delays) for name in SERVICES]
    hosts = {f"{service.name}.example": service for service in services}
    articles = json.dumps({"query": {"search": [{"title": "Computing", "snippet": "Computers"}]}})
    hosts["duckduckgo.example"] = CHALLENGE
    hosts["wikipedia.example"] = Response(articles, after=0.3)
    hosts["bing.example"] = Response(BING * 10, after=0.4)
    names = default_chain()
    chain = ",".join(names[names.index("duckduckgo") : names.index("bing") + 1])

    async def server(plan):
        sim = Simulation(data_dir)
        sim.hosts.update(hosts)
        for start, burst in plan:
            await trio.sleep_until(start)
            async with sim.running(chain, TAVILY_API_KEY=""):  # a new process for each burst
                for queries in burst:
                    reply, seconds = await timed(sim.search(queries))
                    outcomes.append(judged(reply, queries, seconds, delays))
                    await trio.sleep(chance.uniform(2, 30))

    async with trio.open_nursery() as nursery:
        for plan in sittings(chance):
            nursery.start_soon(server, plan)
    return outcomes, services


def judged(reply, queries, seconds, delays):
    """The time over the provider's own, or None unless every query got relevant web results."""
    good = {s["title"]: s["provider"] for s in reply["sources"] if "//relevant." in s["url"]}
    if not good.keys() >= set(queries):
        return None
    return seconds / max(delays[good[query], query] for query in queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--days", type=int, default=3, help="each with its own seed")
    days = parser.parse_args().days
    configure_logs("error")
    for scenario, spent in SCENARIOS.items():
        outcomes, served, refused, cpu = [], Counter(), 0, time.process_time()
        for seed in range(days):
            with tempfile.TemporaryDirectory() as folder:
                clock = trio.testing.MockClock(autojump_threshold=0)
                found, services = trio.run(one_day, seed, spent, Path(folder), clock=clock)
            outcomes += found
            served.update({service.name: len(service.served) for service in services})
            refused += sum(service.refused for service in services)
        ratios = [ratio for ratio in outcomes if ratio]
        row(
            scenario,
            f"relevant {len(ratios) / len(outcomes):.1%} of {len(outcomes)}",
            f"time over the provider's: median {median(ratios):.2f}, p95 {p95(ratios):.2f}",
            f"CPU {(time.process_time() - cpu) / len(outcomes) * 1000:.0f} ms a search",
        )
        asked = ", ".join(f"{name} {count / days:.0f}" for name, count in served.items())
        row("  requests a day", asked, f"refused {refused / days:.0f}")


if __name__ == "__main__":
    main()
