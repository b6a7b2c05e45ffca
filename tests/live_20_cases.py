"""Shows what works: ten searches, ten fetches, each provider and each site reader.

    .venv/bin/python tests/live_20_cases.py --output reports/live-20-cases.json [--loopback]

Without --loopback this reaches the live web, with your keys and providers but a throwaway store.
Each provider is also asked alone, since the chain would stop at the first that answers, and each
site reader gets a page. For Dropbox and SharePoint, give a link of your own with --link URL.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.sites.registry import ROUTES
from tests.sites import live_pages
from tests.sites.live_pages import link_for, reader_of
from tests.support.fake_providers import KEYLESS
from tests.support.launch import Server, environment
from tests.support.sites import Site
from tests.support.small_web import serve_small_web

CHAIN = "WEB_MCP_SEARCH_PROVIDER_CHAIN"
RFC = "https://www.rfc-editor.org/rfc"

# (arguments, what the sources or the content must hold)
LIVE_SEARCHES = [
    ({"queries": "python programming language"}, "python.org"),
    ({"queries": "trio nursery structured concurrency"}, "trio.readthedocs.io"),
    ({"queries": ["rust borrow checker", "rust ownership rules"]}, "rust-lang.org"),
    ({"queries": "write-ahead logging", "include_domains": ["sqlite.org"]}, "sqlite.org/wal"),
    ({"queries": "Alan Turing", "exclude_domains": ["wikipedia.org"]}, "mathematician"),
    ({"queries": "富士山 標高", "language": "ja"}, "富士山"),
    ({"queries": "United Nations", "vertical": "news", "freshness": "week"}, "United Nations"),
    ({"queries": "attention is all you need", "vertical": "academic"}, "1706.03762"),
    ({"queries": "ripgrep", "vertical": "code"}, "BurntSushi/ripgrep"),
    ({"queries": "year the Eiffel Tower was completed", "mode": "grounding"}, "1889"),
]
LIVE_FETCHES = [
    ({"url": "https://example.com/"}, "domain"),
    ({"url": "http://python.org/"}, "Python"),
    ({"url": "https://docs.python.org/3/library/json.html", "find": "sort_keys"}, "sort_keys"),
    (
        {"url": "https://en.wikipedia.org/wiki/Odyssey", "focus": "Who is Odysseus's wife?"},
        "Penelope",
    ),
    ({"url": "https://ja.wikipedia.org/wiki/富士山"}, "活火山"),
    ({"url": f"{RFC}/rfc9309.txt"}, "Robots Exclusion Protocol"),
    ({"url": "https://arxiv.org/pdf/1706.03762", "pages": "1"}, "Attention Is All You Need"),
    ({"url": "https://api.github.com/repos/python/cpython"}, "python/cpython"),
    ({"url": "https://peps.python.org/pep-0008/", "view": "outline"}, "Naming Conventions"),
    ({"urls": [f"{RFC}/rfc1149.txt", f"{RFC}/rfc2324.txt"]}, "Coffee Pot"),
]
# The second makes each service use its filters, and Exa its other tool.
LIVE_PROVIDER_SEARCHES = [
    ({"queries": "python programming language"}, "python"),
    ({"queries": "write-ahead logging", "include_domains": ["sqlite.org"]}, "sqlite.org"),
]
LIVE_VERTICALS = {
    "news": ("United Nations", "http"),
    "academic": ("attention is all you need", "attention"),
    "code": ("ripgrep", "ripgrep"),
}
LOOPBACK_SEARCHES = [
    ({"queries": "lighthouse history"}, "/lighthouse"),
    ({"queries": "ferry timetable"}, "/ferry"),
    ({"queries": ["sailing knots", "harbour weather"]}, "/weather.json"),
    ({"queries": "tide tables", "include_domains": ["127.0.0.1"]}, "/tides.pdf"),
    ({"queries": "bowline", "exclude_domains": ["example.com"]}, "/knots.md"),
    ({"queries": "灯台 歴史", "language": "ja"}, "灯台"),
    ({"queries": "harbour wind", "vertical": "news", "freshness": "week"}, "/weather.json"),
    ({"queries": "neap tide", "vertical": "academic"}, "/tides.pdf"),
    ({"queries": "tie knots", "vertical": "code", "count": 1}, "/knots.md"),
    ({"queries": "when the last ferry leaves", "mode": "grounding"}, "18:40"),
]


def loopback_fetches(base):
    return [
        ({"url": f"{base}/lighthouse"}, "# Gull Rock lighthouse"),
        ({"url": f"{base}/old-ferry"}, "# Ferry timetable"),
        ({"url": f"{base}/lighthouse", "find": "first lit"}, "1872"),
        ({"url": f"{base}/lighthouse", "focus": "How tall is the tower?"}, "41 metres"),
        ({"url": f"{base}/toudai"}, "明治五年"),
        ({"url": f"{base}/knots.md"}, "fixed loop"),
        ({"url": f"{base}/tides.pdf", "pages": "2"}, "5.2 metres"),
        ({"url": f"{base}/weather.json"}, '"wind": "west"'),
        ({"url": f"{base}/lighthouse", "view": "outline"}, "#visiting"),
        ({"urls": [f"{base}/ferry", f"{base}/knots.md"]}, "bowline"),
    ]


def fault_in(reply, arguments, expected):
    """Empty if the reply passes."""
    parts = reply.get("results", [reply])
    for part in parts:
        if part["exit_code"]:
            return f"{part['error']['code']}: {part['error']['message']}"
        if part.get("content_quality", "good") not in ("good", "thin"):
            return f"the content is {part['content_quality']}"
        if "evidence_id" not in part:
            return "no evidence was kept"
    if arguments.get("mode") == "grounding":
        judged = [source.get("passages") for source in reply["sources"]]
    else:
        judged = reply["sources"] if "sources" in reply else [part["content"] for part in parts]
    return "" if expected.lower() in str(judged).lower() else f"it lacks {expected!r}"


def run_case(tool, call, arguments, expected, judge=fault_in):
    started = time.perf_counter()
    reply = call(**arguments)
    ms = round((time.perf_counter() - started) * 1000)
    fault = judge(reply, arguments, expected)
    print(f"{'FAIL' if fault else 'pass'} {ms:>5} ms  {tool} {arguments} {fault}")
    case = {"tool": tool, "arguments": arguments, "expected": expected}
    return case | {"passed": not fault, "fault": fault, "ms": ms, "reply": reply}


def provider_searches(provider):
    if provider.specialty:
        query, expected = LIVE_VERTICALS[provider.specialty]
        return [({"queries": query, "vertical": provider.specialty}, expected)]
    return LIVE_PROVIDER_SEARCHES[: 1 if provider.narrow else 2]


def usable_providers(env):
    """Those that need no key or URL, or have theirs, whatever the chain."""
    for config in load_settings(env | {CHAIN: ",".join(PROVIDERS)}).providers:
        provider = PROVIDERS[config.name]
        lacks_key = provider.needs_key and not config.key
        if not (lacks_key or (provider.needs_url and not config.base_url)):
            yield config.name


def run_provider(name, env, searches, live):
    with Server(env | {CHAIN: name}, live=live) as server:
        return [run_case(f"web_search ({name})", server.search, *case) for case in searches]


def reader_fault(reply, arguments, expected):
    """Some readers are always `partial`. The page itself, after a reader failed, is no pass."""
    if not reply["exit_code"] and reply.get("via") != reader_of(arguments["url"]):
        return f"this is the page itself: {' '.join(reply.get('warnings', []))}"
    for warning in reply.get("warnings", []):
        if warning.startswith("Some ") and " are missing: it" in warning:  # not a limit of ours
            return warning
    if reply.get("content_quality") == "partial":
        reply = reply | {"content_quality": "good"}
    return fault_in(reply, arguments, expected)


def run_readers(server, pages, linked):
    """The cases of each reader, which are none if it had no page to try."""
    readers = {route.via: [] for route in ROUTES if route.read or route.rewrite}
    for reader, readme, expected in linked:
        url = link_for(reader, server.fetch(url=readme, max_chars=40000).get("content", ""))
        pages = [*pages, (url, expected)] if url else pages
    for url, expected in pages:
        name, arguments = reader_of(url), {"url": url, "max_chars": 40000}
        case = run_case(f"web_fetch ({name})", server.fetch, arguments, expected, reader_fault)
        readers[name].append(case)
    return readers


def summarise(what, groups, way_to_try):
    """Prints which work, and returns their names."""
    tried = [name for name, cases in groups.items() if cases]
    working = [name for name in tried if all(case["passed"] for case in groups[name])]
    print(f"{len(working)} of {len(tried)} {what} work: {', '.join(working)}")
    for label, names in (
        ("FAILED", [name for name in tried if name not in working]),
        (f"not tried ({way_to_try})", [name for name in groups if name not in tried]),
    ):
        if names:
            print(f"  {label}: {', '.join(names)}")
    return working


def readers_link(url):
    if not reader_of(url):
        raise argparse.ArgumentTypeError(f"no site reader takes {url}")
    return url


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--output", type=Path, default=Path("reports/live-20-cases.json"))
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--loopback", action="store_true", help="rehearse on a made-up local web")
    where.add_argument(
        "--link", type=readers_link, action="append", default=[], help="one more page for a reader"
    )
    options = parser.parse_args()
    live = not options.loopback
    with ExitStack() as stack:
        state = stack.enter_context(tempfile.TemporaryDirectory())
        if live:
            env = os.environ | {"WEB_MCP_DATA_DIR": state}
            searches, fetches = LIVE_SEARCHES, LIVE_FETCHES
            alone = {name: provider_searches(PROVIDERS[name]) for name in usable_providers(env)}
            pages = [*live_pages.LIVE, *((url, "") for url in options.link)], live_pages.LIVE_LINKED
            reading = Server(env | {"WEB_MCP_SITE_READERS": "true"}, live=True)
        else:
            site = stack.enter_context(Site())
            env = environment(state, **serve_small_web(site))
            searches, fetches = LOOPBACK_SEARCHES, loopback_fetches(site.url)
            alone = {name: [searches[0], searches[3]] for name in ("searxng", *KEYLESS)}
            pages = live_pages.loopback(site.url)
            with_apis = environment(state, **live_pages.serve_apis(site))
            reading = Server(with_apis, live_pages.LOOPBACK_COMMAND)
        with reading:
            readers = run_readers(reading, *pages)
        with Server(env, live=live) as server:
            cases = [run_case("web_search", server.search, *case) for case in searches]
            cases += [run_case("web_fetch", server.fetch, *case) for case in fetches]
        providers = {name: [] for name in PROVIDERS}
        providers |= {name: run_provider(name, env, own, live) for name, own in alone.items()}
    passed = sum(case["passed"] for case in cases)
    mode = "live" if live else "loopback"
    print(f"{passed} of {len(cases)} {mode} cases passed; the report is {options.output}")
    untried = "each needs its key or URL" if live else "the rehearsal has no stand-in"
    report = {"mode": mode, "passed": passed, "failed": len(cases) - passed, "cases": cases}
    report |= {"providers": providers, "readers": readers}
    report["providers_passed"] = summarise("providers", providers, untried)
    report["readers_passed"] = summarise("readers", readers, "give a page with --link")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(json.dumps(report, indent=2, ensure_ascii=False), "utf-8")
    every = chain(cases, *providers.values(), *readers.values())
    return int(not all(case["passed"] for case in every))


if __name__ == "__main__":
    sys.exit(main())
