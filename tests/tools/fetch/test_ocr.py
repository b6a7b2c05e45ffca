"""Scans are read by OCR where its data is installed, and nothing else changes."""

from io import BytesIO

import numpy as np
import pypdfium2
import pytest

from odysseus_web_mcp.extract.pdf.engines import ocr, pdfium_engine
from odysseus_web_mcp.extract.pdf.engines.engine import RawPage
from odysseus_web_mcp.extract.pdf.engines.typesetting import Found, typeset
from odysseus_web_mcp.extract.pdf.geometry import Box
from odysseus_web_mcp.extract.pdf.reader import read_pages
from odysseus_web_mcp.messages.documents import OCR_FAILED_PAGE
from odysseus_web_mcp.messages.ocr import INSTALL_COMMAND, find_data, languages_in
from tests.support.pdfs import IMAGE_STREAM, make_pdf, pdf_from_streams, text_stream
from tests.support.world import Response

URL = "http://site.example/scan.pdf"
needs_ocr_data = pytest.mark.skipif(not find_data(None), reason="no Tesseract language data")


def folder_with(tmp_path, *languages):
    folder = tmp_path / "tessdata"
    folder.mkdir(exist_ok=True)
    for language in languages:
        (folder / f"{language}.traineddata").touch()
    return folder


@pytest.fixture
def ocr_runs(monkeypatch):
    """A stand-in for Tesseract, which notes each run."""
    runs = []

    def read(_file, number, _folder):
        runs.append(number)
        return RawPage(f"Receipt {number} for the turbine. " * 20)

    monkeypatch.setattr(pdfium_engine.PdfFile, "ocr", read)
    return runs


def serve(sim, *streams):
    body = pdf_from_streams(list(streams), "Papers")
    sim.hosts["site.example"] = Response(body, content_type="application/pdf")


async def rest(sim, cursor):
    text = ""
    while cursor:
        reply = await sim.fetch(cursor=cursor, max_chars=500)
        text, cursor = text + reply["content"], reply.get("next_cursor")
    return text


async def test_a_scan_is_read_on_demand_and_once(sim, tmp_path, ocr_runs):
    async with sim.running(OCR_DATA=folder_with(tmp_path, "eng")):
        serve(sim, text_stream("The cover"), IMAGE_STREAM, IMAGE_STREAM)
        shown = await sim.fetch(URL, pages="2")
        assert ocr_runs == [2]
        found = await sim.fetch(URL, find="Receipt 3")
    assert ocr_runs == [2, 3]
    assert "Receipt 2" in shown["content"]
    assert (shown["image"]["page"], shown["content_quality"]) == (2, "good")
    assert "OCR" in shown["warnings"][0]
    assert found["matches"] == 20


async def test_a_long_scan_is_searched(sim, tmp_path, ocr_runs):
    async with sim.running(OCR_DATA=folder_with(tmp_path, "eng")):
        serve(sim, *[IMAGE_STREAM] * 45)
        found = await sim.fetch(URL, find="Receipt 44")
    assert (found["matches"], sorted(ocr_runs)) == (20, list(range(1, 46)))


async def test_data_that_comes_later_makes_a_stored_scan_searchable_and_breaks_no_cursor(
    sim, tmp_path, ocr_runs
):
    prose = text_stream("\n".join(f"Line {n} of the covering letter." for n in range(40)))
    folder = folder_with(tmp_path)
    async with sim.running(OCR_DATA=folder):
        serve(sim, prose, IMAGE_STREAM, IMAGE_STREAM, prose)
        before = await sim.fetch(URL, find="turbine")
        old_cursor = (await sim.fetch(URL, max_chars=500))["next_cursor"]
        old_rest = await rest(sim, old_cursor)
        folder_with(tmp_path, "eng")
        after = await sim.fetch(evidence_id=before["evidence_id"], find="turbine")
        new_cursor = (await sim.fetch(URL, max_chars=500))["next_cursor"]
        new_rest = await rest(sim, new_cursor)
        assert await rest(sim, old_cursor) == old_rest
        (folder / "eng.traineddata").unlink()
        assert await rest(sim, new_cursor) == new_rest
    assert INSTALL_COMMAND in before["warnings"][-1]
    assert (before["matches"], after["matches"]) == (0, 40)
    assert (old_rest.count("turbine"), new_rest.count("turbine")) == (0, 40)


async def test_a_failure_is_not_stored(sim, tmp_path, ocr_runs, monkeypatch):
    async with sim.running(OCR_DATA=folder_with(tmp_path, "eng")):
        serve(sim, IMAGE_STREAM)
        with monkeypatch.context() as broken:
            broken.setattr(pdfium_engine.PdfFile, "ocr", lambda *_: 1 / 0)
            failed = await sim.fetch(URL)
        assert "Receipt 1" in (await sim.fetch(URL))["content"]
    assert f"Page 1: {OCR_FAILED_PAGE}." in failed["warnings"]
    assert "image" in failed


def test_liteparse_is_never_asked_for_a_language_that_it_would_download(tmp_path, monkeypatch):
    asked = []
    body = pdf_from_streams([IMAGE_STREAM])
    monkeypatch.setattr(ocr.liteparse, "LiteParse", lambda **options: asked.append(options))
    read_pages(body, [1], ocr_data=folder_with(tmp_path, "osd"))
    assert asked == []
    folder = folder_with(tmp_path, "deu", "fra+spa")
    read_pages(body, [1], ocr_data=folder)
    assert [(o["ocr_language"], o["tessdata_path"]) for o in asked] == [("deu", str(folder))]


def test_of_many_languages_only_english_is_used(tmp_path):
    assert languages_in(folder_with(tmp_path, "deu", "eng", "osd")) == ["eng", "deu"]
    assert languages_in(folder_with(tmp_path, "afr", "fra")) == ["eng"]


@pytest.mark.parametrize(
    "words", ["help was on the way", "Причал был на месте ещё", "港口 已经 关闭 请勿 入内"]
)
def test_words_of_uneven_height_stay_in_their_line(words):
    heights = [(100, 109), (103, 107), (103, 107), (100, 107), (103, 109)]
    found = [
        Found(word, Box(72 + 25 * place, top, 94 + 25 * place, bottom))
        for place, (word, (top, bottom)) in enumerate(zip(words.split(), heights, strict=True))
    ]
    assert read_pages(typeset(found, [], 595, 842), [1])[0].text == words


def test_the_rules_of_a_scan_are_its_long_thin_lines():
    dark = np.zeros((200, 200), bool)
    dark[10:12, 20:180] = dark[30:90, 5] = dark[120:170, 100:190] = dark[100, 50:60] = True
    assert ocr._rules(dark, 1) == [Box(20, 10, 180, 10), Box(5, 30, 5, 90)]


@needs_ocr_data
def test_a_confined_worker_reads_a_real_scan(launch, site):
    sentence = "The harbour closes at seven on Sundays."
    scan = BytesIO()
    drawn = pypdfium2.PdfDocument(make_pdf([sentence]))[0].render(scale=150 / 72, grayscale=True)
    drawn.to_pil().save(scan, "PDF", resolution=150)
    server = launch(OCR_DATA=find_data(None))
    reply = server.fetch(
        url=site.page("/scan.pdf", scan.getvalue(), "application/pdf"), find="harbour"
    )
    assert sentence in reply["content"]


@needs_ocr_data
@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_sheet_is_read_whichever_way_up_it_was_scanned(angle):
    lines = ["The harbour closes at seven on Sundays.", "Ships must then wait outside the wall."]
    drawn = pypdfium2.PdfDocument(make_pdf(["\n".join(lines * 2)]))[0]
    picture = drawn.render(scale=200 / 72, crop=(30, 700, 330, 30), grayscale=True).to_pil()
    scan = BytesIO()
    picture.rotate(angle, expand=True).save(scan, "PDF", resolution=200)
    text = read_pages(scan.getvalue(), [1], ocr_data=find_data(None))[0].text
    assert text.split() == " ".join(lines * 2).split()


def test_a_rule_beside_a_cell_is_no_bar_in_its_text():
    rules = [Box(76, 58, 76, 257)]
    assert ocr._without_bars(Found("| Grain", Box(74, 90, 120, 102)), rules).text == "Grain"
    assert ocr._without_bars(Found("No. |", Box(55, 90, 77, 102)), rules).text == "No."
    assert ocr._without_bars(Found("| sort", Box(200, 90, 240, 102)), rules).text == "| sort"
