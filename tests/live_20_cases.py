"""Ten searches and ten fetches through the real launcher, each judged on its content.

    .venv/bin/python tests/live_20_cases.py --output reports/live-20-cases.json [--loopback]

Without --loopback this reaches the live web, with your keys and providers but a throwaway store.
Each keyless service is then asked alone, since the chain would stop at the first that answers.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.fake_providers import KEYLESS
from tests.support.launch import Server, environment
from tests.support.sites import Site
from tests.support.small_web import serve_small_web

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


def run_case(tool, call, arguments, expected):
    started = time.perf_counter()
    reply = call(**arguments)
    ms = round((time.perf_counter() - started) * 1000)
    fault = fault_in(reply, arguments, expected)
    print(f"{'FAIL' if fault else 'pass'} {ms:>5} ms  {tool} {arguments} {fault}")
    case = {"tool": tool, "arguments": arguments, "expected": expected}
    return case | {"passed": not fault, "fault": fault, "ms": ms, "reply": reply}


def run_provider(name, env, searches, live):
    with Server(env | {"WEB_MCP_SEARCH_PROVIDER_CHAIN": name}, live=live) as server:
        return [run_case(f"web_search ({name})", server.search, *case) for case in searches]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--output", type=Path, default=Path("reports/live-20-cases.json"))
    parser.add_argument("--loopback", action="store_true", help="rehearse on a made-up local web")
    options = parser.parse_args()
    with ExitStack() as stack:
        state = stack.enter_context(tempfile.TemporaryDirectory())
        env = os.environ | {"WEB_MCP_DATA_DIR": state}
        searches, fetches = LIVE_SEARCHES, LIVE_FETCHES
        alone = LIVE_PROVIDER_SEARCHES
        if options.loopback:
            site = stack.enter_context(Site())
            env = environment(state, **serve_small_web(site))
            searches, fetches = LOOPBACK_SEARCHES, loopback_fetches(site.url)
            alone = [LOOPBACK_SEARCHES[0], LOOPBACK_SEARCHES[3]]
        server = stack.enter_context(Server(env, live=not options.loopback))
        cases = [run_case("web_search", server.search, *case) for case in searches]
        cases += [run_case("web_fetch", server.fetch, *case) for case in fetches]
        providers = {name: run_provider(name, env, alone, not options.loopback) for name in KEYLESS}
    passed = sum(case["passed"] for case in cases)
    mode = "loopback" if options.loopback else "live"
    report = {"mode": mode, "passed": passed, "failed": len(cases) - passed, "cases": cases}
    working = [name for name, own in providers.items() if all(case["passed"] for case in own)]
    report |= {"providers": providers, "providers_passed": working}
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(json.dumps(report, indent=2, ensure_ascii=False), "utf-8")
    print(f"{passed} of {len(cases)} {mode} cases passed; the report is {options.output}")
    print(f"{len(working)} of {len(providers)} keyless services passed alone")
    return int(passed < len(cases) or len(working) < len(providers))


if __name__ == "__main__":
    sys.exit(main())
