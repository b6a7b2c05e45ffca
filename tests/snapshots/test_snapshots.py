"""Whole replies for small inputs of our own, so that a diff shows what a change does.

Each input has one file in expected/. They record what we give today, right or wrong. To rewrite
them all, run this and then read `git diff`:

    ./run-web-mcp.sh --test tests/snapshots --rewrite-snapshots

To add an input, put it in inputs/. `MORE_CALLS` lists the calls that follow the plain fetch.
"""

import json
from pathlib import Path

import pytest

from tests.sites import apis
from tests.support.transcript import as_text
from tests.support.world import Response

HERE = Path(__file__).parent
TESTS = HERE.parent
EXPECTED = HERE / "expected"

BORROWED = """
    api-method.html article.html cell-with-listing.html code-line-spans.html diff-lines.html
    icon-cells-aria.html katex-html-only.html list-letters.html paywall-teaser.html
    price-json-ld.html ruby-readings.html soft-404.html struck-price.html tabs-labels.html
    thread-answers.html thread-forum.html thread-issue.html
    blank-cells.pdf line-numbers.pdf superscript.pdf two-columns.pdf typed-annotation.pdf
"""
FILES = [
    *sorted((HERE / "inputs").glob("[!.]*")),
    *(TESTS / "cases" / "data" / name for name in BORROWED.split()),
    TESTS / "extract" / "pdf" / "data" / "arabic-ruled.pdf",
]
# Source code is saved with ".txt" after its name, so that linters leave it alone.
INPUTS = {path.name.replace(".py.txt", ".py"): path for path in FILES}
SITE_PAGES = {
    "site-github": "http://github.com/o/r/issues/1",
    "site-hackernews": "http://news.ycombinator.com/item?id=1",
    "site-stackexchange": "http://stackoverflow.com/q/7",
}
CONTENT_TYPES = {
    ".html": "text/html",
    ".md": "text/markdown",
    ".txt": "text/plain",
    ".py": "text/plain",
    ".csv": "text/csv",
    ".json": "application/json",
    ".xml": "application/xml",
}
POWERS = [{"find": "10^6"}, {"find": "10⁶"}]
MORE_CALLS = {
    "guide.html": [
        {"focus": "How tall is the tower?", "max_chars": 300},
        {"focus": "When does the ferry leave?", "view": "links"},
        {"find": "keepers"},
        {"find": "terms of use"},
        {"find": "keepers lived on a rock"},
        {"fragment": "visiting"},
        {"max_chars": 300},
        *({"view": view} for view in ("full", "outline", "links", "linked")),
    ],
    "marks.html": POWERS,
    "marks.docx": [*POWERS, {"view": "outline"}],
    "marks.epub": [{"view": "linked"}, {"view": "links"}],
    "tables.html": [{"view": "linked"}, {"find": "free on Sundays"}],
    "thread-answers.html": [{"view": "outline"}],
    "notes.md": [{"view": "outline"}, {"view": "links"}, {"find": "clove"}, {"view": "raw"}],
    "page-line.md": [{"focus": "Was the ferry approved?"}, {"find": "ferry"}],
    "source.py": [{"view": "outline"}, {"find": "depth"}, {"fragment": "L4-L5"}],
    "fares.csv": [{"find": "Pier"}],
    "fares.xlsx": [{"view": "full"}, {"find": "Pier"}],
    "weather.json": [{"view": "outline"}, {"find": "Café"}, {"fragment": "/days/1"}],
    "news.rss": [{"view": "linked"}],
    "report.pdf": [
        {"pages": "3"},
        {"view": "outline"},
        {"find": "storm"},
        {"focus": "How many keepers lived there?", "max_chars": 200},
    ],
    "site-stackexchange": [{"view": "linked"}, {"view": "outline"}],
}


def serve(sim, name):
    """Returns the input's URL."""
    if name in SITE_PAGES:
        apis.serve(sim, apis.github() | apis.hackernews() | apis.stackexchange())
        return SITE_PAGES[name]
    content_type = CONTENT_TYPES.get(Path(name).suffix, "application/octet-stream")
    sim.hosts["site.example"] = Response(INPUTS[name].read_bytes(), content_type=content_type)
    return f"http://site.example/{name}"


@pytest.mark.parametrize("name", [*INPUTS, *SITE_PAGES])
async def test_snapshot(sim, name, pytestconfig):
    url = serve(sim, name)
    parts = []
    async with sim.running(**apis.api_settings()):
        for call in [{}, *MORE_CALLS.get(name, [])]:
            arguments = dict(call)
            fragment = arguments.pop("fragment", "")
            reply = await sim.fetch(f"{url}#{fragment}" if fragment else url, **arguments)
            parts.append(f"======== {json.dumps(call, ensure_ascii=False)}\n{as_text(reply)}")
    text = "\n".join(parts)
    expected = EXPECTED / f"{name}.txt"
    if pytestconfig.getoption("--rewrite-snapshots"):
        expected.write_bytes(text.encode())
    assert text == expected.read_bytes().decode(), "If this is meant, use --rewrite-snapshots."


def test_nothing_is_left_of_a_removed_input():
    names = {*INPUTS, *SITE_PAGES}
    assert {path.stem for path in EXPECTED.glob("*.txt")} <= names
    assert MORE_CALLS.keys() <= names
