"""A long soak, an onslaught of hostile replies, and the time to stop. Linux only.

.venv/bin/python -m benchmarks.endurance [--calls 10000]
"""

import argparse
import gzip
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil
import trio

from benchmarks.rig import MB, ms_of, our_server, peak_memory, pss_mb, row, succeed, uncached
from odysseus_web_mcp.actors.system import open_system
from odysseus_web_mcp.config.logs import configure_logs
from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.tools.dispatch import Tools
from tests.support import hostile
from tests.support.launch import environment, reply_of, survivors
from tests.support.pages import article, searxng_reply
from tests.support.pdfs import make_pdf
from tests.support.sites import Site

AT_ONCE = 8
SAMPLES = 5


def mixed_calls(site):
    """Returns a function from a call's number to its tool and arguments."""
    page = site.page("/page", article(paragraphs=120))
    pdf = site.page("/pdf", make_pdf(["Land ho."] * 3), "application/pdf")
    dropped = site.route("/dropped", lambda request: request.raw(b""))
    site.page("/search", searxng_reply([page, pdf]))
    kinds = [
        lambda n: ("web_fetch", {"url": uncached(page)}),
        lambda n: ("web_fetch", {"url": page, "focus": f"{n} gulls"}),
        lambda n: ("web_fetch", {"urls": [uncached(pdf), page, f"{site.url}/missing"]}),
        lambda n: ("web_fetch", {"url": dropped}),
        lambda n: ("web_search", {"queries": f"trio nursery {n}"}),
        lambda n: ("web_search", {"queries": "trio nursery", "mode": "grounding"}),
    ]
    return lambda number: kinds[number % len(kinds)](number)


def soak(site, calls):
    call_of, outcomes = mixed_calls(site), Counter()
    with (
        our_server(SEARXNG_URL=site.url, STORE_MAX_MB=8) as ours,
        ThreadPoolExecutor(AT_ONCE) as pool,
    ):

        def call(number):
            name, arguments = call_of(number)
            reply = reply_of(ours.start("tools/call", name=name, arguments=arguments))
            return reply.get("error", {}).get("code", "ok")

        for part in range(1, SAMPLES + 1):
            outcomes.update(pool.map(call, range(outcomes.total(), calls * part // SAMPLES)))
            server = psutil.Process(ours.process.pid)
            row(
                f"after {outcomes.total():,} calls",
                f"PSS {pss_mb(ours):.0f} MB",
                f"{server.num_fds()} descriptors",
                f"{server.num_threads()} threads",
            )
    row("outcomes", str(dict(outcomes)))


async def count_tasks(site, calls):
    """Tasks can't be seen from outside, so the same calls run again in this process."""
    call_of, counts = mixed_calls(site), []
    with tempfile.TemporaryDirectory() as state:
        async with open_system(load_settings(environment(state, SEARXNG_URL=site.url))) as system:
            tools = Tools(system)
            for _ in range(SAMPLES):
                for start in range(0, calls // SAMPLES, AT_ONCE):
                    async with trio.open_nursery() as nursery:
                        for number in range(start, start + AT_ONCE):
                            nursery.start_soon(tools.call, *call_of(number))
                await trio.sleep(0.5)
                counts.append(trio.lowlevel.current_statistics().tasks_living)
    row("tasks at the same points", ", ".join(map(str, counts)))


def onslaught(site):
    bomb = gzip.compress(gzip.compress(b" " * 30 * MB) * 100)
    with Site() as hostile_site, our_server() as ours:
        urls = [
            *[hostile_site.page("/bomb", bomb, headers={"Content-Encoding": "gzip, gzip"})] * 16,
            *[hostile_site.page("/nested", hostile.NESTED)] * 2,
            *[hostile_site.page("/unclosed", hostile.UNCLOSED)] * 2,
            *[hostile_site.page("/burner", hostile.pdf_that_burns_cpu(), "application/pdf")] * 2,
            *[hostile_site.page("/dense", "<p><i>a</i> " * (19 * MB // 12))] * 2,
        ]
        page, times = site.page("/ordinary", article()), []
        time.sleep(1.5)
        with peak_memory(ours) as peak:
            calls = [ours.start_fetch(url=uncached(url)) for url in urls]
            while not all(call.done() for call in calls):
                times.append(ms_of(lambda: succeed(ours.fetch(url=uncached(page)))))
                time.sleep(0.1)
    outcomes = Counter(reply_of(call).get("error", {}).get("code", "read") for call in calls)
    row(f"{len(urls)} hostile replies at once", f"peak PSS {peak[0]:.0f} MB", str(dict(outcomes)))
    row("an ordinary fetch meanwhile, ms", f"median {median(times):.0f}, most {max(times):.0f}")


def time_to_stop(site):
    burner = site.page("/burner", hostile.pdf_that_burns_cpu(), "application/pdf")
    endings = {
        "end of input": lambda process: process.stdin.close(),
        "SIGTERM": lambda process: process.terminate(),
        "SIGKILL": lambda process: process.kill(),
    }
    for name, end in endings.items():
        with our_server() as ours:
            ours.start_fetch(url=burner)
            time.sleep(1)
            family = ours.family()
            end(ours.process)
            row(f"all gone after {name}, mid-call", f"{ms_of(survivors, family):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--calls", type=int, default=10_000)
    calls = parser.parse_args().calls
    configure_logs("error")
    with Site() as site:
        onslaught(site)
        time_to_stop(site)
        soak(site, calls)
        trio.run(count_tasks, site, calls)


if __name__ == "__main__":
    main()
