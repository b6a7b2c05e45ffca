"""A long soak, an onslaught of hostile replies, and the time to stop. Linux only.

.venv/bin/python -m benchmarks.endurance [--calls 10000] [--quick]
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

from benchmarks import hostile_files as files
from benchmarks import made_files as made
from benchmarks.rig import (
    MB,
    SHORT_DEADLINE,
    ms_of,
    our_server,
    peak_memory,
    pss_mb,
    row,
    succeed,
    uncached,
)
from benchmarks.stalls import cells, pinging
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
    archive = site.page("/kit.tar.gz", made.tarball(range(5)), "application/gzip")
    api = site.page("/api.yaml", made.openapi(range(10)), "application/yaml")
    cues = site.page("/talk.srt", made.subtitles(range(50)), "text/plain")
    table = site.page("/table.csv", files.TABLE, "text/csv")
    home = site.page("/docs/", '<script>var base_url = ".";</script><p>Welcome.</p>')
    site.page("/docs/search/search_index.json", made.mkdocs_index(range(30)), "application/json")
    kinds = [
        lambda n: ("web_fetch", {"url": uncached(archive) + "#kit-1.0/part0/1.txt"}),
        lambda n: ("web_fetch", {"url": uncached(api), "focus": made.QUESTION}),
        lambda n: ("web_fetch", {"url": uncached(cues), "find": made.PHRASE}),
        lambda n: ("web_fetch", {"url": uncached(table), "sql": f"SELECT size + {n} FROM t1"}),
        lambda n: ("web_fetch", {"url": home, "view": "site", "focus": made.WORDS[n % 99]}),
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


def hostile_calls(site):
    """Calls whose arguments make the work, and the files that only such calls read."""
    table = site.page("/table.csv", files.TABLE, "text/csv")
    site.page("/docs/searchindex.js", files.sphinx_index(), "text/plain")
    find, focus = {"find": "needle 7"}, {"focus": "needle 7"}
    return [
        {"url": table, "sql": files.ENDLESS_SQL},
        {"url": table, "sql": files.HUGE_SQL},
        {"url": site.page("/docs/", files.SPHINX_PAGE), "view": "site", **focus},
        {"url": site.page("/a.zip", files.many_members(), "application/zip"), **focus},
        {"url": site.page("/a.tar.gz", files.tar_bomb(), "application/gzip"), **find},
        {"url": site.page("/a.yaml", files.openapi_cycles(), "application/yaml"), **focus},
        {"url": site.page("/a.vtt", files.many_cues(), "text/vtt"), **find},
        {"url": site.page("/selectors", files.many_selectors())},
        {"url": site.page("/styles", files.nested_styles())},
    ]


def onslaught(site, settings):
    bomb = gzip.compress(gzip.compress(b" " * 30 * MB) * 100)
    with Site() as hostile_site, our_server(**settings) as ours:
        urls = [
            *[hostile_site.page("/bomb", bomb, headers={"Content-Encoding": "gzip, gzip"})] * 16,
            *[hostile_site.page("/nested", hostile.NESTED)] * 2,
            *[hostile_site.page("/unclosed", hostile.UNCLOSED)] * 2,
            *[hostile_site.page("/burner", hostile.pdf_that_burns_cpu(), "application/pdf")] * 2,
            *[hostile_site.page("/dense", "<p><i>a</i> " * (19 * MB // 12))] * 2,
        ]
        asked = [*hostile_calls(hostile_site), *({"url": url} for url in urls)]
        page, times = site.page("/ordinary", article()), []
        time.sleep(1.5)
        with peak_memory(ours) as peak, pinging(ours) as worst:
            calls = [ours.start_fetch(**call | {"url": uncached(call["url"])}) for call in asked]
            while not all(call.done() for call in calls):
                times.append(ms_of(lambda: succeed(ours.fetch(url=uncached(page)))))
                time.sleep(0.1)
    outcomes = Counter(reply_of(call).get("error", {}).get("code", "read") for call in calls)
    row(f"{len(asked)} hostile replies at once", f"peak PSS {peak[0]:.0f} MB", str(dict(outcomes)))
    row("an ordinary fetch meanwhile, ms", f"median {median(times):.0f}, most {max(times):.0f}")
    row("but the first, which arrives with them", f"most {max(times[1:]):.0f}")
    row("a ping meanwhile", *cells(worst))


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
    parser.add_argument("--quick", action="store_true", help="600 calls, and a short deadline")
    options = parser.parse_args()
    calls = 600 if options.quick else options.calls
    configure_logs("error")
    with Site() as site:
        onslaught(site, SHORT_DEADLINE if options.quick else {})
        time_to_stop(site)
        soak(site, calls)
        trio.run(count_tasks, site, calls)


if __name__ == "__main__":
    main()
