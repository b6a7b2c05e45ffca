"""The longest wait for a `ping` while the server works on a huge or degenerate input.

    python -m benchmarks.stalls [--only WORD] [--verbose] [--quick]

Each input gets a new server and each of its calls in turn, while another thread pings without
pause. A row gives the longest wait, and the most CPU time that the server's own process used
during one wait. On a busy machine the second is the fairer figure. The target is 100 ms.
`--quick` runs only `QUICK_CASES`, and gives each call 6 s.
"""

import argparse
import gzip
import json
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field

import psutil

from benchmarks import hostile_files as files
from benchmarks.hostile_files import numbered
from benchmarks.rig import SHORT_DEADLINE, our_server, row
from tests.support.launch import PATIENCE_S
from tests.support.pdfs import make_pdf
from tests.support.sites import Site

HTML, TEXT, MARKDOWN = "text/html; charset=utf-8", "text/plain; charset=utf-8", "text/markdown"
RAW = "the body is the whole HTTP reply"
OK = "HTTP/1.1 200 OK\r\n"
EARLIER = "the evidence_id of the first call"
SEARCHES = [{"find": "needle 7"}, {"focus": "Where is needle 7?"}]
VIEWS = [{"view": view} for view in ("raw", "outline", "links", "linked")]
EVERY_CALL = [*SEARCHES, *VIEWS, {"view": "links", "focus": "needle"}, {"since": EARLIER}]

READS = [*SEARCHES, {"view": "outline"}]
SITE = [{"path": "/docs/", "view": "site", "focus": "needle"}]
BYTES, YAML = "application/octet-stream", "application/yaml"


@dataclass
class Case:
    """A plain fetch of `body` comes first. In a call, "#" stands for a fragment on the URL."""

    name: str
    body: Callable[[], str | bytes]
    content_type: str
    calls: list[dict]
    headers: dict = field(default_factory=dict)
    path: str = "/page"
    settings: dict = field(default_factory=dict)


def large_json():
    items = [{"id": n, "name": f"needle {n}", "note": "café ☕ " * 5} for n in range(195_000)]
    return json.dumps(items, ensure_ascii=False)


def provider_reply(snippet, count, path=""):
    hit = {"title": snippet[:2000], "content": snippet}
    urls = (f"https://a{n}.example/{path}" for n in range(count))
    return json.dumps({"results": [hit | {"url": url} for url in urls]})


QUICK_CASES = [
    Case("an archive of 19,900 members", files.many_members, BYTES, [*READS, {"#": "kit/7/"}]),
    Case("190 MB in a tar.gz", files.tar_bomb, BYTES, [{"find": "needle 7"}, {"#": "a.txt"}]),
    Case("YAML aliases, 40 deep", files.yaml_aliases, YAML, [*READS, {"sql": "SELECT 1"}]),
    Case("YAML nested 100,000 deep", lambda: "a: " + "[" * 100_000, YAML, READS),
    Case("OpenAPI that refers to itself", files.openapi_cycles, YAML, READS),
    Case("100,000 subtitles", files.many_cues, "text/vtt", SEARCHES),
    Case(
        "sql without end",
        lambda: files.TABLE,
        "text/csv",
        [
            {"sql": files.ENDLESS_SQL},
            {"sql": files.HUGE_SQL},
            {"sql": "SELECT printf('%.*c', 900000000, 'a')"},
        ],
    ),
    Case(
        "a site index of 50,000 pages", files.sphinx_index, TEXT, SITE, path="/docs/searchindex.js"
    ),
    Case("a site index that unpacks", files.inventory_bomb, BYTES, SITE, path="/docs/objects.inv"),
    Case("a style sheet of 20,000 rules", files.many_selectors, HTML, [{"view": "skim"}]),
    Case("a style sheet 50,000 deep", files.nested_styles, HTML, []),
]
CASES = [
    *QUICK_CASES,
    Case("a rule of 72 dashes", lambda: "-" * 72, TEXT, [{"find": "- " * 20 + "cut here"}]),
    Case("360 KB of zeros", lambda: "0 " * 180_000, TEXT, [{"find": "0 " * 100 + "1"}]),
    Case("60,000 combining marks", lambda: "a" + "\u0301\u0316" * 30_000, TEXT, SEARCHES),
    Case("18 MB of JSON", large_json, "application/json", [{"#": "/190000"}, *EVERY_CALL]),
    Case("19 MB of blank lines", lambda: "a" + " \n" * 9_500_000 + "b", TEXT, [{"#": "L1"}]),
    Case(
        "18 MB of Shift JIS",
        lambda: "港の灯台は白い。\n".encode("cp932") * 1_080_000,
        "text/plain; charset=shift_jis",
        [{"view": "raw"}, {"#": "L9999999"}],
    ),
    Case(
        "19 MB in 19 KB of gzip",
        lambda: gzip.compress(b"a" * 19_000_000),
        TEXT,
        [{"max_chars": 80_000}],
        {"Content-Encoding": "gzip"},
    ),
    Case(
        "150,000 headings",
        lambda: numbered("## Part @\n\nneedle @\n\n", 150_000),
        MARKDOWN,
        [{"#": "part-149000"}, {"view": "outline"}, {"find": "needle 7"}],
    ),
    Case(
        "100,000 links and anchors",
        lambda: (
            "<title>Index</title><ul>"
            + numbered('<li id="n@"><a href="/to/@">needle [@]</a></li>', 100_000)
        ),
        HTML,
        [{"#": "n5"}, *EVERY_CALL],
    ),
    Case(
        "a PDF of 1,000 pages",
        lambda: make_pdf([f"needle {n}" for n in range(1000)]),
        "application/pdf",
        [*SEARCHES, {"view": "outline"}, {"pages": "990-"}],
    ),
    Case("headers of 90 KB", lambda: "Hello.", TEXT, [], {"Cache-Control": f"a{' ' * 90_000}b"}),
    Case(
        "chunks of one byte",
        lambda: OK + "Transfer-Encoding: chunked\r\n\r\n" + "1\r\na\r\n" * 50_000 + "0\r\n\r\n",
        RAW,
        [],
    ),
    Case("20,000 interim replies", lambda: "HTTP/1.1 100\n\n" * 20_000 + OK + "\r\nHi.", RAW, []),
    Case("20,000 headers", lambda: OK + "a:b\n" * 20_000 + "\r\nHello.", RAW, []),
    Case(
        "a robots.txt of wildcards",
        lambda: "User-agent: *\n" + numbered("Disallow:*aab@\n", 30_000),
        TEXT,
        [{"#": "", "path": "/" + "a" * 8000}],
        path="/robots.txt",
        settings={"RESPECT_ROBOTS": "true"},
    ),
    # The first two replies are just small enough to be read on the event loop.
    Case(
        "a provider's reply of marks",
        lambda: provider_reply("**[a](/ &lt;&gt;" * 5, 100),
        "application/json",
        [{"queries": ["needle", "a b", "c"], "count": 20}],
        path="/search",
    ),
    Case(
        "a provider's invisible characters",
        lambda: provider_reply("a\x7f" * 45, 100).replace("\\u007f", "\x7f"),
        "application/json",
        [{"queries": ["needle", "a b", "c"], "count": 20}],
        path="/search",
    ),
    Case(
        "a provider's reply of 1,700 results",
        lambda: provider_reply("", 1700),
        "application/json",
        [{"queries": ["needle"], "count": 20}],
        path="/search",
    ),
    Case(
        "a provider's huge URLs and ligatures",
        lambda: provider_reply("ﷺ" * 500, 100, "%CC%81%CC%96" * 660),
        "application/json",
        [{"queries": ["needle haystack", "a b", "thread bobbin"], "count": 20}],
        path="/search",
    ),
    Case(
        "arguments of 4 MB",
        lambda: "Hello.",
        TEXT,
        [
            {"url": "http://127.0.0.1/" + " " * 4_000_000 + "."},
            {"#": "%41" * 1_300_000},
            {"pages": "1," * 2_000_000},
            {"cursor": "1." * 2_000_000},
            {"queries": "a", "include_domains": "a " * 2_000_000},
        ],
    ),
    Case("an argument of 800,000 items", lambda: "Hello.", TEXT, [{"urls": ["/"] * 800_000}]),
    # One message of 18 MB holds the pipe, and the SDK writes it in one step: above the target.
    Case("a resource of 18 MB", large_json, "application/json", [{"resource": EARLIER}]),
]


@contextmanager
def pinging(server):
    """Yields a list of the longest wait and the most CPU time in one wait, in ms."""
    worst, done = [0.0, 0.0], threading.Event()
    process = psutil.Process(server.process.pid)

    def ping():
        while not done.wait(0.005):
            cpu, started = sum(process.cpu_times()[:2]), time.perf_counter()
            server.request("ping")
            worst[0] = max(worst[0], (time.perf_counter() - started) * 1000)
            worst[1] = max(worst[1], (sum(process.cpu_times()[:2]) - cpu) * 1000)

    pinger = threading.Thread(target=ping)
    pinger.start()
    try:
        yield worst
    finally:
        done.set()
        pinger.join()


def request_for(call, site, case, earlier):
    arguments = {name: earlier if value is EARLIER else value for name, value in call.items()}
    if "resource" in arguments:
        return "resources/read", {"uri": f"evidence://{earlier}"}
    if "queries" in arguments:
        return "tools/call", {"name": "web_search", "arguments": arguments}
    url = site.url + arguments.pop("path", case.path) + "#" + arguments.pop("#", "")
    if not arguments.keys() & {"url", "urls", "cursor"}:
        arguments["url"] = url
    return "tools/call", {"name": "web_fetch", "arguments": arguments}


def run(case, verbose, settings):
    """The worst figures of any call, and how each call ended."""
    body, worst, outcomes, earlier = case.body(), [0.0, 0.0], [], ""
    body = body.encode() if isinstance(body, str) else body

    def serve(seen):
        if case.content_type is RAW:
            seen.raw(body)
        else:
            seen.reply(body, case.content_type, headers=case.headers)

    with Site() as site, our_server(SEARXNG_URL=site.url, **settings, **case.settings) as server:
        site.routes[case.path] = serve
        site.routes["/warm"] = lambda seen: seen.reply("<p>Hello.</p>")
        site.page("/docs/", files.SPHINX_PAGE)
        server.fetch(url=site.url + "/warm")
        for call in [{}, *case.calls]:
            method, params = request_for(call, site, case, earlier)
            if "since" in call:  # or there would be nothing to compare
                body = body.replace(b"needle 77", b"thread 77")
            started = time.perf_counter()
            with pinging(server) as own:
                result = server.start(method, **params).result(PATIENCE_S).get("result", {})
            blocks = result.get("content") or result.get("contents")
            reply = json.loads(blocks[0]["text"]) if blocks else {"error": {"code": "refused"}}
            earlier = earlier or reply.get("evidence_id", "")
            outcomes.append(reply["error"]["code"] if "error" in reply else "ok")
            worst = list(map(max, worst, own))
            if verbose:
                took = f"{outcomes[-1]} after {time.perf_counter() - started:.1f} s"
                row(f"  {call!s:.36}", *cells(own), took)
    return worst, outcomes


def cells(worst):
    return f"wait {worst[0]:5.0f} ms", f"CPU {worst[1]:5.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", default=[""], help="words in the inputs' names")
    parser.add_argument("--verbose", action="store_true", help="a row for each call")
    parser.add_argument("--quick", action="store_true", help="about a minute")
    options = parser.parse_args()
    longest = [0.0, 0.0]
    settings = SHORT_DEADLINE if options.quick else {}
    for case in QUICK_CASES if options.quick else CASES:
        if any(word in case.name for word in options.only):
            worst, outcomes = run(case, options.verbose, settings)
            counts = ", ".join(f"{outcomes.count(each)} {each}" for each in dict.fromkeys(outcomes))
            row(case.name, *cells(worst), counts)
            longest = list(map(max, longest, worst))
    row("all", *cells(longest), "target 100 ms")


if __name__ == "__main__":
    main()
