import json
import shutil
from pathlib import Path

import pytest

from odysseus_web_mcp.excerpts.views.pages import frame_chars
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.store import records
from odysseus_web_mcp.workers import jobs
from tests.support.pdfs import make_pdf, pdf_from_streams, text_stream
from tests.support.world import Response

URL = "http://site.example/a.pdf"


def serve(sim, body):
    sim.hosts["site.example"] = Response(body, content_type="application/pdf")


def chapter(title, text):
    return b"BT /F2 20 Tf 50 740 Td (%s) Tj ET\n" % title.encode() + text_stream(text, y=700)


async def test_outline_and_find_use_the_headings_on_the_pages(sim):
    text = "The harbour fees are set each spring by the council.\nThey are due in May."
    serve(sim, pdf_from_streams([chapter("Moorings", text), chapter("Repairs", text + " Ask Bo.")]))
    async with sim.running():
        outline = await sim.fetch(URL, view="outline")
        found = await sim.fetch(URL, find="ask bo")
    assert outline["content"] == "- Moorings (#page=1, 1 pages)\n- Repairs (#page=2, 1 pages)"
    assert "# Repairs" in found["content"] and "Moorings" not in found["content"]


async def test_windows_join_to_the_whole_and_load_only_their_own_pages(sim, monkeypatch):
    serve(sim, make_pdf([f"This is the text of page {n}, and no other." for n in range(1, 61)]))
    decoded = []
    decode = records.decode_pdf_page
    async with sim.running():
        whole = await sim.fetch(URL, max_chars=80_000)
        replies = [await sim.fetch(URL, max_chars=250)]
        monkeypatch.setattr(records, "decode_pdf_page", lambda *a: decoded.append(1) or decode(*a))
        while cursor := replies[-1].get("next_cursor"):
            decoded.clear()
            replies.append(await sim.fetch(cursor=cursor, max_chars=250))
            assert len(decoded) <= 16
    assert "".join(reply["content"] for reply in replies) == whole["content"]
    assert {reply["total_chars"] for reply in replies} == {len(whole["content"])}


async def test_linked_windows_join_though_links_make_the_pages_longer(sim):
    target = b"https://example.com/" + b"x" * 150
    link = b"/Annots [<< /Subtype /Link /Rect [48 775 90 792] /A << /S /URI /URI (%s) >> >>]"
    streams = [text_stream(f"Our site\nhas page {n}, with {'some words ' * 7}") for n in range(6)]
    serve(sim, pdf_from_streams(streams, page_entries=link % target))
    async with sim.running():
        whole = await sim.fetch(URL, view="linked")
        replies = [await sim.fetch(URL, view="linked", max_chars=250)]
        while cursor := replies[-1].get("next_cursor"):
            replies.append(await sim.fetch(cursor=cursor, max_chars=250))
    assert "".join(reply["content"] for reply in replies) == whole["content"]
    assert {reply.get("total_chars") for reply in replies} <= {None, whole["total_chars"]}


async def test_a_pdf_that_the_first_release_half_read_keeps_those_pages(sim):
    """That release wrote this store and `expected.json`. Never write them again."""
    folder = Path(__file__).parent / "half_read_pdf"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    shutil.copytree(folder, sim.data_dir)
    text, reply = expected["read"], expected
    async with sim.running():
        while cursor := reply.get("next_cursor"):
            reply = await sim.fetch(cursor=cursor, max_chars=200)
            text += reply["content"]
    stored, mark, unread = expected["whole"].partition("[Page 4]")
    assert text.startswith(stored + mark + "\n\\# Day 4")  # as Markdown, with today's escape
    assert text[len(stored + mark) :].replace("\\#", "#").split() == unread.split()


@pytest.mark.parametrize("pages", [1, 9, 10, 1234])
def test_frame_chars(pages):
    assert frame_chars(pages) == len("\n\n".join(f"[Page {n + 1}]\n" for n in range(pages)))


async def test_a_page_that_exhausts_its_worker_costs_only_itself(sim, monkeypatch):
    def read_pages(body, numbers, *rest):
        if 2 in (numbers := list(numbers)):
            raise Failure(Code.TOO_LARGE, "Out of memory.")
        return real(body, numbers, *rest)

    real = jobs.read_pages
    monkeypatch.setattr(jobs, "read_pages", read_pages)
    serve(sim, make_pdf(["one", "two", "three"]))
    async with sim.running():
        reply = await sim.fetch(URL)
    assert reply["content"] == "[Page 1]\none\n\n[Page 2]\n\n\n[Page 3]\nthree"
    assert reply["warnings"] == ["Page 2: it is damaged or too large to read."]


@pytest.mark.parametrize("options", [{}, {"pages": "2,4-6"}])
async def test_linked_windows_join_when_pages_have_their_own_words_for_one_address(sim, options):
    link = b"/Annots [<< /Subtype /Link /Rect [48 775 300 792] /A << /S /URI /URI (%s) >> >>]"
    labels = ["Home", "Our site", "More about us", "Home [1](a)", "The shop", "Start"]
    streams = [text_stream(f"{label}\n\n{'Some words. ' * 9}") for label in labels]
    serve(sim, pdf_from_streams(streams, page_entries=link % b"https://example.com/"))
    async with sim.running():
        replies = [await sim.fetch(URL, view="linked", max_chars=200, **options)]
        while cursor := replies[-1].get("next_cursor"):
            replies.append(await sim.fetch(cursor=cursor, max_chars=200 + 30 * len(replies)))
        whole = await sim.fetch(URL, view="linked", **options)
        found = await sim.fetch(URL, view="linked", find="site", **options)
    assert "[Page 5]\n[The shop](https://example.com/)" in whole["content"]
    assert "".join(reply["content"] for reply in replies) == whole["content"]
    assert len(found.get("links", [])) <= 1
