"""The rows that set us beside `mcp-server-fetch` and Trafilatura, on the same pages."""

import html
import json
import os
import re
import subprocess
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, median

from benchmarks import focus
from benchmarks.rig import (
    cpu_s,
    fetch_ms,
    ms_of,
    p95,
    peer_environment,
    ratios,
    row,
    spread,
    succeed,
    uncached,
)
from tests.support.launch import Server, text_of

AT_ONCE = 32
QUESTIONS_PER_LANGUAGE = 50
_TRAFILATURA = """
import json, sys, time, urllib.request, trafilatura
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for url in sys.stdin:
    started = time.perf_counter()
    trafilatura.extract(direct.open(url.strip()).read(), output_format="markdown")
    print(json.dumps((time.perf_counter() - started) * 1000), flush=True)
"""


def reference_server():
    """In its fastest set-up: with no Node on PATH it keeps to its Python extractor."""
    program = peer_environment("mcp-server-fetch", "2026.10.24") / "mcp-server-fetch"
    command = [program, "--ignore-robots-txt", "--allow-private-ips"]
    # The peer reads neither setting, but `Server` starts nothing that could reach a real service.
    closed = {"WEB_MCP_SEARCH_PROVIDER_CHAIN": "searxng", "WEB_MCP_SITE_READERS": "false"}
    return Server({"PATH": "", "HOME": os.devnull, **closed}, command)


def peer_fetch(peer, url, **arguments):
    call = peer.start("tools/call", name="fetch", arguments={"url": url, **arguments})
    text = text_of(call)
    assert not call.result()["result"].get("isError"), text
    return text


def one_at_a_time(ours, peer, urls, rounds):
    python = peer_environment("trafilatura", "2.4.0") / "python"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-c", _TRAFILATURA], **pipes) as library:

        def trafilatura_ms(url):
            print(url, file=library.stdin, flush=True)
            return json.loads(library.stdout.readline())

        contenders = {
            "ours": lambda url: fetch_ms(ours, url),
            "mcp-server-fetch": lambda url: ms_of(peer_fetch, peer, url),
            "Trafilatura": trafilatura_ms,
        }
        times = {name: [[] for _ in range(rounds)] for name in contenders}
        for timer in contenders.values():
            timer(uncached(urls[0]))
        for round_ in range(rounds):
            for url in urls:
                for name, timer in contenders.items():
                    times[name][round_].append(timer(uncached(url)))
    for label, summary in (("median", median), ("95th percentile", p95)):
        mine, *others = ([summary(run) for run in times[name]] for name in contenders)
        cells = [
            f"{name} {spread(theirs, 0)}, theirs/ours {spread(ratios(theirs, mine))}"
            for name, theirs in zip(list(contenders)[1:], others, strict=True)
        ]
        row(f"uncached fetch, {label}, ms", f"ours {spread(mine)}", *cells)


def many_at_once(ours, peer, urls, rounds):
    def pages_per_second(fetch):
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return len(urls) * 1000 / ms_of(lambda: list(pool.map(fetch, map(uncached, urls))))

    mine, theirs, cores = [], [], []
    for _ in range(rounds):
        cpu, started = cpu_s(ours), time.perf_counter()
        mine.append(pages_per_second(lambda url: succeed(ours.fetch(url=url))))
        cores.append((cpu_s(ours) - cpu) / (time.perf_counter() - started))
        theirs.append(pages_per_second(lambda url: peer_fetch(peer, url)))
    row(
        f"{AT_ONCE} at once, pages per second",
        f"ours {spread(mine)} on {spread(cores)} cores",
        f"mcp-server-fetch {spread(theirs)}, ours/theirs {spread(ratios(mine, theirs))}",
    )


def bytes_to_the_answer(ours, peer, site, folder):
    """Each reads on until it has seen the answer. We fall back to plain windows, like the peer."""
    mine, theirs = [], []
    for path in sorted(folder.glob("*.json.gz")):
        page, questions = focus.load(path)
        questions = questions[:: len(questions) // QUESTIONS_PER_LANGUAGE]
        body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in page.split("\n\n"))
        url = site.page(f"/{path.name}", f"<title>Facts</title><article>{body}</article>")
        windows = list(_peer_windows(peer, url))
        theirs.append(fmean(_bytes_until(answers, windows) for _, answers in questions))
        mine.append(
            fmean(_bytes_until(answers, _our_replies(ours, url, q)) for q, answers in questions)
        )
    row(
        "bytes until the answer, per language",
        f"ours {spread(mine, 0)}",
        f"mcp-server-fetch {spread(theirs, 0)}, theirs/ours {spread(ratios(theirs, mine))}",
    )


def _peer_windows(peer, url):
    start = 0
    while start is not None:
        text = peer_fetch(peer, url, start_index=start)
        more = re.search(r"start_index of (\d+)", text[-300:])
        start = int(more[1]) if more else None
        # Without its first line and its notice, so that an answer may span two windows.
        yield len(text.encode()), text.partition("\n")[2].partition("<error>")[0]


def _our_replies(ours, url, question):
    for arguments in ({"url": url, "focus": question}, {"url": url}):
        while any(arguments.values()):
            text = text_of(ours.start_fetch(**arguments))
            reply = json.loads(text)
            yield len(text.encode()), reply["content"]
            arguments = {"cursor": reply.get("next_cursor")}


def _bytes_until(answers, replies):
    def letters(text):  # neither side is marked down for its escapes or line breaks
        return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text))

    total, seen = 0, ""
    for size, content in replies:
        total, seen = total + size, seen[-500:] + letters(content)
        if any(letters(answer) in seen for answer in answers):
            return total
    raise AssertionError("the whole page was read, and the answer was not in it")
