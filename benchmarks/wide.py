"""Each feature's CPU time beside its floor, through MCP, Python and the command line.

    python -m benchmarks.wide [--quick] [--only WORD ...] [--rounds 3]

A floor is the least that a script must do: download the input, and run the bare library or one
plain pass over it. Calls and floors take turns, and every call reads a new copy of its input, so
nothing is cached. CPU counts the workers too. A call's fixed cost is measured on a tiny page, and
added to each floor: for the command line that is mostly its launch. Rows are sorted by MCP's ratio.
`--quick` runs two rounds, and the command line only for the large inputs. Linux only.
"""

import argparse
import csv
import difflib
import io
import itertools
import json
import os
import re
import resource
import sqlite3
import subprocess
import tarfile
import tempfile
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import anydoc
import liteparse
import psutil
import pypdfium2
import python_calamine
import yaml
from selectolax.lexbor import LexborHTMLParser

from benchmarks import made_files as made
from benchmarks.rig import our_server, row, succeed
from benchmarks.sql import QUERIES, sales
from odysseus_web_mcp import Web
from odysseus_web_mcp.messages.ocr import find_data
from tests.support.launch import LAUNCHER, environment
from tests.support.pages import searxng_reply
from tests.support.sites import Site

OCR_DATA = find_data(None)
FOCUS, FIND, OUTLINE = {"focus": made.QUESTION}, {"find": made.PHRASE}, {"view": "outline"}
_serial = itertools.count()
_copies = defaultdict(itertools.count)
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def html_text(body):
    return LexborHTMLParser(body).text(separator="\n")


def count_words(text):
    return Counter(re.findall(r"\w+", text.casefold()))


def html_words(body):
    return count_words(html_text(body))


def html_diff(body):
    lines = html_text(body).splitlines()
    return list(difflib.unified_diff(lines, [*lines[1:], "new"]))


def pdf_text(body):
    with pypdfium2.PdfDocument(body) as document:
        return [page.get_textpage().get_text_range() for page in document]


def bare_ocr(body):
    return liteparse.LiteParse(tessdata_path=str(OCR_DATA), quiet=True, num_workers=1).parse(body)


def bare_sheet(body):
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(body))
    return book.get_sheet_by_index(0).to_python()


def bare_sql(body):
    header, *rows = csv.reader(io.StringIO(body.decode()))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t1 ({','.join(header)})")
        database.executemany(f"INSERT INTO t1 VALUES ({','.join('?' * len(header))})", rows)
        return database.execute(QUERIES[0]).fetchall()


def tar_text(body):
    with tarfile.open(fileobj=io.BytesIO(body)) as archive:
        return "".join(archive.extractfile(member).read().decode() for member in archive)


def yaml_events(body):
    return sum(1 for _ in yaml.parse(body, yaml.CBaseLoader))


def index_words(body):
    return count_words(" ".join(part["text"] for part in json.loads(body)["docs"]))


@dataclass(frozen=True)
class Input:
    name: str
    content_type: str
    make: Callable
    sizes: tuple[int, int]

    def body(self, parts):
        body = self.make(parts)
        return body.encode() if isinstance(body, str) else body


BYTES = "application/octet-stream"
PAGE = Input("a.html", "text/html", made.page, (20, 1500))
PAGES = Input("a.html", "text/html", made.page, (20, 200))
RESULTS = Input("search", "application/json", str, (3, 50))
PDF = Input("a.pdf", "application/pdf", made.pdf, (2, 60))
SCAN = Input("a.pdf", "application/pdf", made.scan, (1, 2))
WORD = Input("a.docx", BYTES, made.word_file, (30, 3000))
BOOK = Input("a.xlsx", BYTES, made.workbook, (100, 10_000))
CSV = Input("a.csv", "text/csv", lambda rows: sales(len(rows), rows.start), (100, 15_000))
TAR = Input("a.tar.gz", BYTES, made.tarball, (10, 1000))
API = Input("a.yaml", "application/yaml", made.openapi, (20, 3000))
SRT = Input("a.srt", "text/plain", made.subtitles, (100, 10_000))
INDEX = Input("search/search_index.json", "application/json", made.mkdocs_index, (50, 3000))


@dataclass(frozen=True)
class Feature:
    name: str
    input: Input
    floor: Callable
    arguments: dict = field(default_factory=dict)
    copies: int = 1


FIXED = Feature("fixed cost", PAGE, len)
FEATURES = [
    Feature("fetch", PAGE, html_text),
    Feature("focus", PAGE, html_words, FOCUS),
    Feature("find", PAGE, lambda body: html_text(body).casefold().count(made.PHRASE), FIND),
    Feature("since", PAGE, html_diff, {"since": "an earlier edition"}),
    Feature("outline", PAGE, html_text, OUTLINE),
    Feature("links", PAGE, html_text, {"view": "links"}),
    Feature("skim", PAGE, html_text, {"view": "skim"}),
    Feature("batch of 8", PAGES, html_text, copies=8),
    Feature("search", RESULTS, json.loads, {"mode": "discovery"}),
    Feature("grounding", PAGES, html_words, {"mode": "grounding"}, copies=3),
    Feature("PDF find", PDF, pdf_text, FIND),
    Feature("Word, checked", WORD, lambda body: anydoc.to_document(body, "docx")),
    Feature("workbook", BOOK, bare_sheet),
    Feature("sql", CSV, bare_sql, {"sql": QUERIES[0]}),
    Feature("archive", TAR, tar_text),
    Feature("archive find", TAR, lambda body: tar_text(body).casefold().count(made.PHRASE), FIND),
    Feature("archive focus", TAR, lambda body: count_words(tar_text(body)), FOCUS),
    Feature("OpenAPI outline", API, yaml_events, OUTLINE),
    Feature("OpenAPI focus", API, yaml_events, FOCUS),
    Feature("YAML find", API, yaml_events, FIND),
    Feature("subtitles focus", SRT, lambda body: count_words(body.decode()), FOCUS),
    Feature("subtitles find", SRT, lambda body: body.decode().casefold().count(made.PHRASE), FIND),
    Feature("site", INDEX, index_words, FOCUS | {"view": "site"}),
    Feature("OCR", SCAN, bare_ocr, {"find": made.WORDS[0]}),
]


def publish(site, feature, size, fetch):
    """Serves new copies of the input. Returns their URLs, the tool and its arguments."""
    source, arguments = feature.input, dict(feature.arguments)
    folders = [f"/copy{next(_serial)}/" for _ in range(feature.copies)]
    # Each copy starts a part later, since a worker remembers what it made of the same text.
    starts = [next(_copies[source.make]) for _ in folders]
    parts = [range(start, start + size) for start in starts]
    urls = [
        site.page(folder + source.name, source.body(each), source.content_type)
        for folder, each in zip(folders, parts, strict=True)
    ]
    if "mode" in arguments:
        topic = f"{made.QUESTION} {next(_serial)}"
        if source is RESULTS:
            listed = [f"{site.url}/result{n}" for n in range(size)]
            urls = [site.page("/search", searxng_reply(listed, topic))]
        else:
            site.page("/search", searxng_reply(urls, topic))
        return urls, "search", arguments | {"queries": topic}
    if "since" in arguments:
        earlier = site.page(folders[0] + "old.html", made.page(parts[0], edition=1))
        arguments["since"] = succeed(fetch("fetch", {"url": earlier}))["evidence_id"]
    if source is INDEX:
        home = site.page(folders[0], '<script>var base_url = ".";</script><p>Welcome.</p>')
        return urls, "fetch", arguments | {"url": home}
    return urls, "fetch", arguments | ({"urls": urls} if len(urls) > 1 else {"url": urls[0]})


def cpu_below():
    """In seconds, of all processes below this one. Ticks are too coarse, so it asks the clocks."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = ended.ru_utime + ended.ru_stime
    for child in psutil.Process().children(recursive=True):
        with suppress(OSError, psutil.Error):
            total += sum(child.cpu_times()[2:4])  # a worker that was replaced
            total += time.clock_gettime((~child.pid << 3) | 2)  # as clock_getcpuclockid gives
    return total


def cpu_of(function, *arguments):
    """In ms, of this process and all below it."""
    below, own = cpu_below(), time.process_time()
    function(*arguments)
    own = time.process_time() - own
    return (own + cpu_below() - below) * 1000


def run_call(call, tool, arguments):
    """A quick way round the work must not score as a quick answer."""
    reply = succeed(call(tool, arguments))
    assert reply.get("matches", 1) and reply.get("via", "mkdocs") == "mkdocs", reply


def run_floor(feature, urls):
    for url in urls:
        with _direct.open(url) as reply:
            feature.floor(reply.read())


def command(env, tool, arguments):
    words = []
    for name, value in arguments.items():
        if name in ("url", "urls", "queries"):
            words += value if name == "urls" else [value]
        else:
            words.append(f"--{name}={value}")
    done = subprocess.run([LAUNCHER, tool, "--json", *words], env=env, capture_output=True)
    return json.loads(done.stdout)


def measure(site, feature, size, doors, rounds):
    """The least CPU of the floor, and of a call through each door."""
    times = {"floor": []}
    for turn in range(rounds):
        for door, call in doors.items():
            if door != "command" or turn == 0:
                urls, *request = publish(site, feature, size, call)
                times.setdefault(door, []).append(cpu_of(run_call, call, *request))
        times["floor"].append(cpu_of(run_floor, feature, urls))
    site.routes.clear()
    return {name: min(values) for name, values in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", default=[""], help="words in the features' names")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="about a minute")
    options = parser.parse_args()
    rounds = 2 if options.quick else options.rounds
    os.environ["OMP_THREAD_LIMIT"] = "1"  # as in a worker
    with Site() as site, tempfile.TemporaryDirectory() as state:
        settings = {"SEARXNG_URL": site.url, "OCR_DATA": OCR_DATA or state}
        env = environment(Path(state, "command"), **settings)
        with our_server(**settings) as server, Web(environment(state, **settings)) as web:
            warm = {
                "MCP": lambda tool, arguments: getattr(server, tool)(**arguments),
                "Python": lambda tool, arguments: getattr(web, tool)(**arguments),
            }
            doors = warm | {"command": lambda tool, arguments: command(env, tool, arguments)}
            measure(site, FIXED, 1, doors, 2)  # starts the workers
            fixed, rows = measure(site, FIXED, 1, doors, 20), []
            row("a tiny page", *(f"{door} {fixed[door]:.0f} ms" for door in doors))
            for feature in FEATURES:
                if feature.input is SCAN and not OCR_DATA:
                    row(feature.name, "not run: it needs Tesseract's English data")
                elif any(word in feature.name for word in options.only):
                    small, large = feature.input.sizes
                    for size, used in ((small, warm if options.quick else doors), (large, doors)):
                        times = measure(site, feature, size, used, rounds)
                        ratios = {
                            door: times[door] / (times["floor"] + fixed[door]) for door in used
                        }
                        name = f"{feature.name}, {'small' if size == small else 'large'}"
                        rows.append((ratios, times, name))
    for ratios, times, name in sorted(rows, key=lambda each: -each[0]["MCP"]):
        cells = (f"{door} {times[door]:5.0f} ms, {ratio:4.1f}x" for door, ratio in ratios.items())
        row(name, f"floor {times['floor']:5.0f} ms", *cells)


if __name__ == "__main__":
    main()
