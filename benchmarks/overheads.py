"""The rows that set us beside a floor: a ping, a bare download, an empty server."""

import http.client
import io
import itertools
import logging
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import pypdf
from selectolax.lexbor import LexborHTMLParser

from benchmarks.rig import (
    MB,
    fetch_ms,
    ms_of,
    our_server,
    peak_memory,
    pss_mb,
    ratios,
    row,
    spread,
    succeed,
    uncached,
)
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.evidence import Evidence
from odysseus_web_mcp.store.evidence_store import EvidenceStore
from tests.support.launch import Server, environment
from tests.support.pages import article, paragraph, searxng_reply

_EMPTY_SERVER = """
import mcp_types, trio
from mcp.server import Server
from mcp.server.stdio import stdio_server
async def list_tools(context, params):
    return mcp_types.ListToolsResult(tools=[])
async def main():
    server = Server("empty", on_list_tools=list_tools)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())
trio.run(main)
"""


def downloader(site):
    connection = http.client.HTTPConnection("127.0.0.1", site.port)

    def download(url):
        connection.request("GET", urlsplit(url).path)
        return connection.getresponse().read()

    return download


def cached_calls(ours, urls, rounds):
    firsts = [succeed(ours.fetch(url=url)) for url in urls]
    long_ones = [reply for reply in firsts if "next_cursor" in reply]
    pings, hits, cursors = ([[] for _ in range(rounds)] for _ in range(3))
    for round_, reply in itertools.product(range(rounds), long_ones):
        pings[round_].append(ms_of(ours.request, "ping"))
        for times, name, field in ((hits, "url", "url"), (cursors, "cursor", "next_cursor")):
            times[round_].append(fetch_ms(ours, cache="hit", **{name: reply[field]}))
    pings, hits, cursors = ([median(run) for run in times] for times in (pings, hits, cursors))
    row(
        "cached fetch and cursor, ms",
        f"cached {spread(hits, 2)}",
        f"cursor {spread(cursors, 2)}",
        f"ping {spread(pings, 2)}, so at most {3 * median(pings) + 2:.2f}",
    )


def search_overhead(site, replies, rounds):
    download = downloader(site)
    for name, path, recording, query in (
        ("searxng", "/search", "search.json", "albert einstein"),
        ("duckduckgo", "/html/", "html-direct-links.html", "rust programming language"),
    ):
        url = site.page(path, (replies / name / recording).read_bytes(), None)
        settings = {"SEARCH_PROVIDER_CHAIN": name, f"{name.upper()}_URL": site.url}
        extra = []
        for _ in range(rounds):
            # A new server for each round keeps within the provider's pace.
            with our_server(**settings, CACHE_TTL_S=0) as ours:
                time.sleep(1)
                times = [
                    ms_of(lambda q=query: succeed(ours.search(queries=q))) - ms_of(download, url)
                    for _ in range(12)
                ]
            extra.append(median(times))
        row(f"search over {name}'s time, ms", spread(extra))


def hung_provider(site):
    site.route("/hung/search", lambda request: request.hang())
    site.page("/well/search", searxng_reply(["https://a.example/"]))
    settings = {"SEARXNG_URL": f"{site.url}/hung", "TAVILY_URL": f"{site.url}/well"}
    with our_server(SEARCH_PROVIDER_CHAIN="searxng,tavily", TAVILY_API_KEY="k", **settings) as ours:
        times = [ms_of(lambda n=n: succeed(ours.search(queries=f"trio {n}"))) for n in range(6)]
    row("searches past a hung provider, ms", ", ".join(f"{ms:,.0f}" for ms in times))


def start_up(url, rounds):
    mine, empty, my_cpu, empty_cpu, first, soon, later, unused, idle = ([] for _ in range(9))
    for _ in range(10 * rounds):  # launches vary far more than calls do
        started = time.perf_counter()
        with Server(environment("-"), [sys.executable, "-c", _EMPTY_SERVER]) as server:
            server.request("tools/list")
            empty.append((time.perf_counter() - started) * 1000)
            empty_cpu.append(_own_cpu_ms(server))
        started = time.perf_counter()
        with our_server() as ours:
            ours.request("tools/list")
            mine.append((time.perf_counter() - started) * 1000)
            my_cpu.append(_own_cpu_ms(ours))
            fetch_ms(ours, uncached(url))
            first.append((time.perf_counter() - started) * 1000)
        with our_server() as ours:
            time.sleep(1)  # no model asks sooner
            unused.append(pss_mb(ours))
            soon.append(fetch_ms(ours, uncached(url)))
            time.sleep(1.5)
            idle.append(pss_mb(ours))
            later.append(fetch_ms(ours, uncached(url)))
    for name, own, floor in (("launch to tools/list", mine, empty), ("its CPU", my_cpu, empty_cpu)):
        ratio = f"ours/empty {spread(ratios(own, floor), 2)}"
        row(f"{name}, ms", f"ours {spread(own, 0)}", f"empty {spread(floor, 0)}", ratio)
    row("launch to the reply of a fetch, ms", spread(first, 0))
    row("a first fetch 1 s after launch, ms", spread(soon, 0), f"a second {spread(later, 0)}")
    row("idle memory, PSS, MB", f"unused {spread(unused, 0)}", f"after a fetch {spread(idle, 0)}")


def _own_cpu_ms(server):
    """Without its workers, which start on another core."""
    return 1000 * sum(server.family()[0].cpu_times()[:2])


def first_window_of_a_book(ours, site, path, rounds):
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    mine, whole = [], []
    for round_ in range(rounds):
        book = path.read_bytes() + b"\n" * round_  # or a worker would still have it open
        url = site.page("/book.pdf", book, "application/pdf")
        mine.append(fetch_ms(ours, uncached(url)))
        pages = pypdf.PdfReader(io.BytesIO(book)).pages
        whole.append(ms_of(lambda pages=pages: [page.extract_text() for page in pages]))
    row(
        "first window of the book, ms",
        f"ours {spread(mine, 0)}",
        f"pypdf, whole {spread(whole, 0)}, ours/whole {spread(ratios(mine, whole), 2)}",
    )


def where_the_time_goes(ours, site, urls):
    download, parts = downloader(site), {}
    with tempfile.TemporaryDirectory() as state:
        store = EvidenceStore(Path(state), 1024)
        for url in urls:
            body = download(url)
            document = read_document(body, "text/html; charset=utf-8", url)
            times = {
                "download": ms_of(download, url),
                "lexbor": ms_of(LexborHTMLParser, body),
                "extraction, with lexbor": ms_of(read_document, body, "text/html", url),
                "store": ms_of(store.keep, Evidence(document, url), body),
                "whole call": fetch_ms(ours, uncached(url)),
            }
            for name, ms in times.items():
                parts.setdefault(name, []).append(ms)
        store.close()
    row("a fetch's parts, median ms", *(f"{name} {median(ms):.1f}" for name, ms in parts.items()))


def growth(site, rounds):
    for size in (MB // 10, MB, 10 * MB):
        url = site.page("/sized", article(paragraphs=size // len(f"<p>{paragraph(999)}</p>")))
        with our_server() as ours:
            time.sleep(1.5)
            times = [fetch_ms(ours, uncached(url)) for _ in range(rounds)]
            with peak_memory(ours) as peak:
                ours.fetch(url=uncached(url))
                time.sleep(0.1)
        download = downloader(site)
        floor = min(ms_of(lambda d=download, u=url: LexborHTMLParser(d(u))) for _ in range(rounds))
        cells = f"{spread(times, 0)} ms", f"floor {floor:.1f} ms", f"peak PSS {peak[0]:.0f} MB"
        row(f"a page of {size / MB:.1f} MB", *cells)
