"""Waits that a user feels, each beside its floor: `python -m benchmarks.waits`.

Each ratio is the median of interleaved rounds, on made inputs. A distant site is played by a
relay that adds a round trip to each request, and two to a new connection (TCP and TLS).
"""

import argparse
import random
import re
import resource
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

from benchmarks.overheads import start_up
from benchmarks.rig import (
    MB,
    fetch_ms,
    ms_of,
    our_server,
    ratios,
    row,
    spread,
    succeed,
    uncached,
)
from tests.support.launch import LAUNCHER, environment
from tests.support.pages import article, paragraph, searxng_reply
from tests.support.sites import Site

_ROUND_TRIP_S = 0.1
_PAUSE_S = 50
_PROVIDER_S = 0.5
_PAGE_S = 0.7
_SCRIPT = """
import sys, httpx2, structlog, trio
from odysseus_web_mcp.extract.reader import read_document
body = httpx2.get(sys.argv[1], trust_env=False).content
print(read_document(body, "text/html", sys.argv[1]).main.content)
"""


def report(name, ours, floors, target):
    ratio = f"ratio {spread(ratios(ours, floors), 2)}, target {target}"
    row(name, f"ours {spread(ours)} ms", f"floor {spread(floors)} ms", ratio)


@contextmanager
def distant(site):
    """Yields the site's URL by way of the relay."""

    def copy(source, target, delay_s):
        with suppress(OSError):
            while data := source.recv(MB):
                time.sleep(delay_s)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            time.sleep(2 * _ROUND_TRIP_S)
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with socket.create_connection(("127.0.0.1", site.port)) as far:
                threading.Thread(target=copy, args=(far, self.request, 0), daemon=True).start()
                copy(self.request, far, _ROUND_TRIP_S)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}"
        relay.shutdown()


def pause(site, rounds):
    site.page("/near", article())
    with ExitStack() as stack, our_server() as ours:
        urls = [stack.enter_context(distant(site)) + "/near" for _ in range(rounds)]
        for url in urls:
            fetch_ms(ours, uncached(url))
        floors = [fetch_ms(ours, uncached(url)) for url in urls]
        time.sleep(_PAUSE_S)
        after = [fetch_ms(ours, uncached(url)) for url in urls]
    report(f"a fetch after {_PAUSE_S} s", after, floors, 1.5)


def grounding(site, rounds):
    def after(seconds, body, content_type="text/html"):
        def answer(request):
            time.sleep(seconds)
            request.reply(body, content_type=content_type)

        return answer

    site.route("/usual", after(_PAGE_S, article()))
    site.route("/slow", after(6, article()))
    times = {"/slow": [], "/usual": []}
    with our_server(SEARXNG_URL=site.url) as ours:
        fetch_ms(ours, uncached(site.url + "/usual"))
        for round_ in range(rounds):
            for last, took in times.items():
                urls = [uncached(site.url + path) for path in ("/usual", "/usual", last)]
                site.route("/search", after(_PROVIDER_S, searxng_reply(urls), "application/json"))
                started = time.perf_counter()
                reply = ours.search(queries=f"trio nursery {round_} {last}", mode="grounding")
                took.append((time.perf_counter() - started) * 1000)
                assert sum("passages" in each for each in succeed(reply)["sources"]) >= 2, reply
    report("grounding with one slow page", times["/slow"], times["/usual"], 1.8)


def second_find(site, rounds):
    pick = random.Random(1)
    towns = ("Port Ellen", "Bergen", "São Paulo", "New Haven", "Cádiz", "Oban")
    lines = (
        f"{n},{pick.choice(towns)},2024-{n % 12 + 1:02}-{n % 28 + 1:02},{pick.random():.5f},"
        f"Vessel {pick.randrange(10**6)},K{n}x,{pick.randrange(900)}\n"
        for n in range(100_000)
    )
    body = ("id,town,day,share,ship,code,crew\n" + "".join(lines)).encode()
    url = site.page("/ships.csv", body, "text/csv")
    with our_server() as ours:
        for name, spelling in (("a word", "K{}x"), ("several words", "{},Port Ellen")):
            numbers = re.findall(r"\n(\d{5}),Port Ellen", body.decode())[::1000][: rounds + 1]
            first, *phrases = map(spelling.format, numbers)
            assert succeed(ours.fetch(url=url, find=first))["matches"] == 1
            mine, floors = [], []
            for phrase in phrases:
                mine.append(fetch_ms(ours, url, "hit", find=phrase))
                floors.append(ms_of(lambda p=phrase: body.decode().casefold().count(p.casefold())))
            report(f"a second find in {len(body) / MB:.1f} MB, {name}", mine, floors, 2.5)


def linked_cursor(site, rounds):
    extra = "".join(f'<p>{paragraph(n)} <a href="/log/{n}">Log {n}</a></p>' for n in range(3000))
    url = site.page("/linked", article(extra=extra))
    with our_server() as ours:
        times = {"linked": [], "main": []}
        cursors = {view: ours.fetch(url=url, view=view)["next_cursor"] for view in times}
        for _ in range(5 * rounds):
            for view, took in times.items():
                took.append(fetch_ms(ours, cache="hit", cursor=cursors[view]))
    report("a cursor of view linked", times["linked"], times["main"], 3)


def one_shot(site, rounds):
    url = site.page("/once", article(paragraphs=60))

    def run(*command):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        ms = ms_of(subprocess.run, command, env=env, check=True, capture_output=True)
        return ms, (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000

    with tempfile.TemporaryDirectory() as state:
        env = environment(state)
        runs = [
            (*run(LAUNCHER, "fetch", uncached(url)), *run(sys.executable, "-c", _SCRIPT, url))
            for _ in range(rounds + 1)
        ]
    mine, my_cpu, floors, floor_cpu = zip(*runs[1:], strict=True)
    report("a one-shot fetch", mine, floors, 1.9)
    report("its CPU", my_cpu, floor_cpu, "none")


def launch(site, rounds):
    # Any text beyond ASCII has chardet load its models, which take a worker 25 MB.
    start_up(site.page("/first", article("Café society")), max(1, rounds // 5))


def main():
    parts = {
        f.__name__: f for f in (pause, grounding, second_find, linked_cursor, one_shot, launch)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with Site() as site:
        for name in options.only:
            parts[name](site, options.rounds)


if __name__ == "__main__":
    main()
