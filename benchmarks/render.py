"""What rendering costs, through the real launcher: time beyond a page's own delays, and memory.

    python -m benchmarks.render [--runs 20] [--pause 0.3]

Linux only, for PSS. The React and Vue rows need tests/browser/apps to be built.
"""

import argparse
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from tests.browser.built_apps import DIST, serve_app, slowly
from tests.browser.rig import PROSE, scripted
from tests.support.launch import Server, environment, reply_of
from tests.support.sites import Site

API_DELAY_S = 0.3  # React holds a Suspense fallback this long, however soon the data comes
Page = tuple[Callable[[Site], str], float, str]  # how to serve it, its own delays, its last words


def late_data(site: Site) -> str:
    site.route("/data", slowly("late news", 0.5))
    return site.page("/", scripted("fetch('/data').then((reply) => reply.text()).then(show)"))


def requesting(script: str) -> Page:
    """/poll and /updates never answer, and /ping answers at once."""

    def serve(site: Site) -> str:
        site.route("/poll", lambda request: request.hang())
        site.route("/updates", lambda request: request.hang())
        site.page("/ping", "ok", "text/plain")
        return site.page("/", scripted(f"show('built'); {script}"))

    return serve, 0, "built"


def pages() -> dict[str, Page]:
    timer = scripted("setTimeout(show, 500, 'late news')")
    heartbeat = scripted("show('built'); setInterval(() => 0, 1000)")
    found: dict[str, Page] = {
        "script": (lambda site: site.page("/", scripted("show('built')", PROSE * 20)), 0, "built"),
        "1 s heartbeat": (lambda site: site.page("/", heartbeat), 0, "built"),
        "long poll": requesting("fetch('/poll').then(show)"),
        "ignored request": requesting("fetch('/updates')"),
        "ignored pings": requesting("setInterval(() => fetch('/ping').catch(() => 0), 1000)"),
        # These two can't be told from slow data and from waiting for a job.
        "unmarked poll": requesting("fetch('/updates').then(show)"),
        "awaited pings": requesting("setInterval(async () => await fetch('/ping'), 1000)"),
        "timer": (lambda site: site.page("/", timer), 0.5, "late news"),
        "late data": (late_data, 0.5, "late news"),
    }
    for name in ("react", "vue"):
        if (DIST / name).is_dir():
            found[name] = (lambda s, n=name: serve_app(s, n, API_DELAY_S), 2 * API_DELAY_S, "Cork")
    return found


def pss_mb(server: Server) -> float:
    """Chromium's crash handlers leave the family, so they are found by their arguments."""
    processes = set(server.family())
    total = 0
    scratch = next((a for p in processes for a in _arguments(p) if "/web-mcp-" in a), None)
    if scratch:
        folder = scratch[scratch.index("/web-mcp-") :].split("/")[1]
        processes |= {p for p in psutil.process_iter() if folder in " ".join(_arguments(p))}
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def _arguments(process: psutil.Process) -> list[str]:
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def timed_render(server: Server, url: str, last_words: str) -> float:
    started = time.perf_counter()
    reply = server.fetch(url=url, render="always", fresh=True, view="full", max_chars=20_000)
    seconds = time.perf_counter() - started
    assert reply["rendered"] and last_words in reply["content"], reply
    return seconds


def peak_mb(server: Server, url: str, at_once: int) -> float:
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.05):
            samples.append(pss_mb(server))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        for _ in range(3):
            urls = [f"{url}?{number}" for number in range(at_once)]
            calls = [server.start_fetch(url=each, render="always", fresh=True) for each in urls]
            assert all(reply_of(call)["rendered"] for call in calls)
    finally:
        done.set()
        sampler.join()
    return max(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--pause", type=float, default=0.3, help="seconds between renders")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        Server(environment(data, RENDER_ENABLED="true")) as server,
        Site() as site,
    ):
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
        print(f"first render: {timed_render(server, site.page('/', PROSE), 'tide') * 1000:.0f} ms")
        print("page            own delays   more: median   p90   max (ms)")
        for name, (serve, delays_s, last_words) in pages().items():
            url, extra_ms = serve(site), []
            for _ in range(options.runs):
                time.sleep(options.pause)
                extra_ms.append((timed_render(server, url, last_words) - delays_s) * 1000)
            p90 = statistics.quantiles(extra_ms, n=10, method="inclusive")[-1]
            print(
                f"{name:<15} {delays_s * 1000:>10.0f} {statistics.median(extra_ms):>14.0f} "
                f"{p90:>5.0f} {max(extra_ms):>5.0f}"
            )
        time.sleep(1)
        print(f"PSS, warm and idle: {pss_mb(server):.0f} MB")
        for at_once in (1, 3):
            print(f"PSS, peak, {at_once} asked at once: {peak_mb(server, url, at_once):.0f} MB")
        print(f"load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
