"""Has a release write a store for `test_released_formats.py`, with what it then reads from it.

In a checkout of that release, with its own environment:

    PYTHONPATH=. .venv/bin/python PATH/TO/write_fixture.py PATH/TO/fixtures/format-N-by-COMMIT
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import trio
import trio.testing

from tests.sites import apis
from tests.support.pages import article, searxng_reply
from tests.support.pdfs import make_pdf
from tests.support.world import Response, Simulation

INPUTS = Path(__file__).parents[1] / "snapshots" / "inputs"
FILES = """
    guide.html japanese.html report.pdf plain.txt notes.md weather.json boats.xml news.rss
    marks.docx fares.xlsx marks.pptx marks.epub tides.ipynb picture.png
"""
STORED_FIELDS = """
    exit_code url final_url http_status redirects title author published document_kind
    content_quality total_chars total_pages via rendered fetched_at content
"""
SITE = "http://site.example"
EVERYTHING = {"max_chars": 80_000}


def entry(number, bird="gulls"):
    """The test knows a passage by its word "entry7"."""
    return f"In entry{number} the crew counted {bird} and wrote the weather into the log."


def log_page(bird):
    days = (
        f'<h2 id="day-{n}">Day {n} of the voyage</h2><p>{entry(n, bird)} See '
        f'<a href="/charts/{n}">the chart of day {n}</a>.</p>'
        for n in range(12)
    )
    long_section = "".join(f"<p>{entry(n, bird)}</p>" for n in range(20, 30))
    return article("The log", 0, f'<h2 id="storm">Storm</h2>{long_section}{"".join(days)}')


def log_pdf(title):
    return make_pdf(["\n".join(entry(3 * n + k) for k in range(3)) for n in range(40)], title)


def serve(sim):
    """Returns the pages by path, so that one can be changed."""
    bodies = {name: (INPUTS / name).read_bytes() for name in FILES.split()}
    pages = {f"/{name}": Response(body, content_type="text/plain") for name, body in bodies.items()}
    days = {"days": {f"day_number_{n}": {"log": entry(n)} for n in range(30)}}
    pages |= {
        "/old": Response(status=301, headers={"Location": "/guide.html"}),
        "/log": Response(log_page("gulls")),
        "/log.json": Response(json.dumps(days), content_type="application/json"),
        "/log.txt": Response("\n".join(map(entry, range(20))), content_type="text/plain"),
        "/half-read.pdf": Response(log_pdf("Half read")),
        "/searched.pdf": Response(log_pdf("Searched")),
    }
    sim.hosts["site.example"] = lambda seen: pages[seen.target]
    sim.hosts["searxng.example"] = Response(searxng_reply([f"{SITE}/guide.html", f"{SITE}/log"]))
    apis.serve(sim, apis.stackexchange())
    return pages


async def fill(sim):
    """Returns the calls to record, each with its name and the promise that the test checks."""
    pages = serve(sim)
    calls = []

    def add_document(name, reply, *views):
        for view in ("main", *views):
            arguments = {"evidence_id": reply["evidence_id"], "view": view, **EVERYTHING}
            calls.append({"name": f"{name}, {view}", "promise": "exact", "arguments": arguments})

    async def add_cursor(name, promise, path, may_restart=False, **reading):
        reply = await sim.fetch(SITE + path, max_chars=200, **reading)
        arguments = {"cursor": reply["next_cursor"], **EVERYTHING}
        calls.append({"name": f"cursor: {name}", "promise": promise, "arguments": arguments})
        if may_restart:
            calls[-1]["may_restart"] = True
        return reply

    for name in FILES.split():
        add_document(name, await sim.fetch(f"{SITE}/{name}"))
    add_document("redirected", await sim.fetch(f"{SITE}/old"), "full", "raw")
    add_document("search", await sim.search(), "raw")
    add_document("site reader", await sim.fetch("http://stackoverflow.com/q/7"), "raw")

    first = await add_cursor("window", "exact", "/log")
    await add_cursor("full", "exact", "/log", view="full")
    await add_cursor("raw", "exact", "/log", view="raw")
    await add_cursor("section", "exact", "/log#storm")
    await add_cursor("lines", "exact", "/log.txt#L3-L12")
    await add_cursor("JSON value", "exact", "/log.json#/days")
    await add_cursor("find", "entries", "/log", find="counted gulls")
    await add_cursor("focus", "entries", "/log", True, focus="What did the crew count?")
    for view in ("outline", "links", "linked"):
        await add_cursor(view, "exact", "/log", True, view=view)
    await add_cursor("ranked links", "exact", "/log", True, view="links", focus="chart of day 7")
    await add_cursor("JSON outline", "exact", "/log.json#/days", True, view="outline")
    pages["/log"] = Response(log_page("terns"))
    await add_cursor("since", "exact", "/log", True, since=first["evidence_id"])

    half_read = await add_cursor("into unread PDF pages", "words", "/half-read.pdf")
    await add_cursor("PDF page range", "words", "/half-read.pdf", pages="20-24")
    read_page = {"evidence_id": half_read["evidence_id"], "pages": "1"}
    calls.insert(
        0, {"name": "a PDF page that was read", "promise": "exact", "arguments": read_page}
    )
    await add_cursor("PDF find", "entries", "/searched.pdf", find="counted gulls", pages="1-6")
    await add_cursor("PDF focus", "entries", "/searched.pdf", True, focus="entry7 entry50 entry90")
    return calls


async def write(folder, data_dir):
    sim = Simulation(data_dir)
    async with sim.running(**apis.api_settings()):
        calls = await fill(sim)
    folder.mkdir()
    shutil.copy(data_dir / "evidence.sqlite3", folder)  # now, since reading on stores more pages
    async with sim.running():
        for call in calls:
            reply = await sim.fetch(**call["arguments"])
            assert not reply["exit_code"], (call, reply)
            call["reply"] = {name: reply[name] for name in STORED_FIELDS.split() if name in reply}
    text = json.dumps(calls, indent=1, ensure_ascii=False)
    (folder / "expected.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        clock = trio.testing.MockClock(autojump_threshold=0)
        trio.run(write, Path(sys.argv[1]), Path(scratch, "data"), clock=clock)
