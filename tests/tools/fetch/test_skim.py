"""`view: skim`."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.read import read
from odysseus_web_mcp.excerpts.views.pages import paged_document
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, PdfPage, Quality, Text
from odysseus_web_mcp.messages.excerpts import Budget, Reading, Stored, View
from odysseus_web_mcp.tools.fetch.pdf.skim import pages_to_skim
from odysseus_web_mcp.tools.replies import size_of
from odysseus_web_mcp.workers import jobs
from tests.excerpts.texts import budgets, filler, pages, within
from tests.support.pdfs import pdf_from_streams, text_stream
from tests.support.shared_data import DATA, needs_data
from tests.tools.fetch.test_cited import PADDING, PORTS, URL, places, serve


def chapters(count):
    return "".join(
        f'<h2 id="c{n}">Chapter {n}</h2><p>Part {n} opens here.</p>{PADDING[: 73 * 40]}</p>'
        for n in range(count)
    )


async def test_every_heading_has_its_place_and_an_equal_opening(sim):
    serve(sim, chapters(30) + PADDING * 5)
    async with sim.running():
        reply = await sim.fetch(URL, view="skim")
    assert 6000 < size_of(reply) <= 8000 and not reply["truncated"]
    parts = reply["content"].split("[at #c")[1:]
    for number, part in enumerate(parts):
        assert part.startswith(f"{number}]\n## Chapter {number}\nPart {number} opens here.")
    assert len(parts) == 30 and max(map(len, parts)) < 1.5 * min(map(len, parts))


async def test_headings_that_do_not_fit_go_on_by_cursor(sim):
    serve(sim, chapters(40))
    async with sim.running():
        replies = [await sim.fetch(URL, view="skim", max_chars=500)]
        while "next_cursor" in replies[-1]:
            replies.append(await sim.fetch(cursor=replies[-1]["next_cursor"], max_chars=700))
    assert [place for each in replies for place in places(each)][1:] == [
        f"#c{n}" for n in range(40)
    ]


async def test_a_fragment_limits_it_and_a_search_wins_over_it(sim):
    serve(sim, PORTS)
    async with sim.running():
        part = await sim.fetch(URL + "#south", view="skim")
        found = await sim.fetch(URL, view="skim", find="ferry")
    assert set(places(part)) == {"#south"}
    assert found["matches"] == 3 and "skim" in found["warnings"][0]


async def test_a_text_with_no_headings_goes_by_equal_parts(sim):
    serve(sim, filler(1000), "text/plain")
    async with sim.running():
        reply = await sim.fetch(URL, view="skim")
    lines = [int(place.removeprefix("#L")) for place in places(reply)]
    assert len(lines) >= 15 and lines[0] == 1 and lines[-1] > 1800
    for line, number in re.findall(r"#L(\d+)\]\nParagraph (\d+)", reply["content"]):
        assert int(line) == 2 * int(number) + 1


async def test_a_long_pdf_has_only_the_pages_laid_out_that_are_shown(sim, monkeypatch):
    streams = [text_stream(f"Step {n} is to close the valve.") for n in range(1, 211)]
    serve(sim, pdf_from_streams(streams, "Manual"), "application/pdf")
    laid_out, real = [], jobs.read_pages

    def read_pages(*arguments):
        pages = real(*arguments)
        laid_out.extend(page.number for page in pages)
        return pages

    monkeypatch.setattr(jobs, "read_pages", read_pages)
    async with sim.running():
        reply = await sim.fetch(URL, view="skim")
    assert places(reply) == [f"#page={n}" for n in sorted(laid_out)] and len(laid_out) == 40
    assert "[at #page=210]\nStep 210 is" in reply["content"] and not reply["truncated"]


async def test_a_report_without_bookmarks_is_read_whole_and_fits_one_reply(sim):
    assert pages_to_skim(range(1, 114), [], 8000)[0] == list(range(1, 114))
    streams = [text_stream(f"Step {n} is to close the valve.") for n in range(1, 114)]
    serve(sim, pdf_from_streams(streams, "Manual"), "application/pdf")
    async with sim.running():
        reply = await sim.fetch(URL, view="skim")
    assert len(places(reply)) == 40 and places(reply)[-1] == "#page=113"
    assert not reply["truncated"] and "warnings" not in reply


def test_higher_bookmarks_get_their_pages_first():
    marks = [Heading(2 if n % 10 else 1, "", f"page={n}", n) for n in range(1, 301)]
    chosen, _ = pages_to_skim(range(1, 301), marks, 8000)
    assert len(chosen) == 40 and set(range(10, 301, 10)) <= set(chosen)


@needs_data
async def test_a_book_goes_by_its_bookmarks(sim):
    serve(sim, (DATA / "pdf" / "GeoTopo-komprimiert.pdf").read_bytes(), "application/pdf")
    async with sim.running():
        reply = await sim.fetch(URL, view="skim")
        outline = await sim.fetch(URL, view="outline")
    assert places(reply)[1:] == re.findall(r"\((#page=\d+),", outline["content"])
    assert "## 1.1 Topologische Räume\nEin topologischer Raum ist" in reply["content"]
    assert not reply["truncated"]


@settings(derandomize=True, deadline=None)
@given(pages, budgets, st.sampled_from([Kind.HTML, Kind.TEXT, Kind.JSON]))
def test_any_text_keeps_to_the_budget_and_the_cursor_ends(text, budget, kind):
    stored, seen = Stored(Document(kind, Quality.GOOD, Text(text))), [""]
    while len(seen) == 1 or seen[-1]:
        excerpt = read(stored, Reading(View.SKIM, resume=seen[-1]), budget).excerpt
        assert within(excerpt.content, budget) and excerpt.resume not in seen[1:]
        seen.append(excerpt.resume)


def test_a_bookmark_opens_after_its_own_title_and_only_if_its_page_is_there():
    text = "The end of the last one.\n\n2 Care\nOil the hinge.\n\n3 Repair\n\nCall the smith."
    marks = [("Care", 2), ("Repair", 2), ("Index", 9)]
    bookmarks = tuple(Heading(1, title, f"page={page}", page) for title, page in marks)
    stored = Stored(paged_document([PdfPage(2, text)]), bookmarks=bookmarks)
    assert read(stored, Reading(View.SKIM), Budget(2000)).excerpt.content.endswith(
        "[at #page=2]\n# Care\nOil the hinge. […]\n\n"
        "[at #page=2]\n# Repair\nCall the smith. […]\n\n[at #page=9]\n# Index"
    )
