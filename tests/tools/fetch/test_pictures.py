from io import BytesIO

from PIL import Image

from odysseus_web_mcp.tools.fetch.pictures import take_picture
from odysseus_web_mcp.tools.replies import size_of
from tests.support.images import image_file
from tests.support.pages import article
from tests.support.pdfs import IMAGE_STREAM, make_pdf, pdf_from_streams, text_stream
from tests.support.world import Response

SITE = "http://site.example"
FILES = {
    "/red.png": image_file(),
    "/blue.png": image_file(colour="blue"),
    "/cut.png": image_file()[:50],
    "/text.pdf": make_pdf(["one", "two", "three"]),
    "/scan.pdf": pdf_from_streams([text_stream("Cover"), IMAGE_STREAM, IMAGE_STREAM]),
    "/page": article(),
}


def serve(sim):
    sim.hosts["site.example"] = lambda seen: Response(FILES[seen.target])
    return sim.running()


def picture_of(reply):
    return Image.open(BytesIO(reply["image"]["data"]))


async def test_an_image_comes_from_the_network_the_cache_and_its_evidence(sim):
    async with serve(sim):
        first, again = [await sim.fetch(f"{SITE}/red.png") for _ in range(2)]
        stored = await sim.fetch(evidence_id=first["evidence_id"], view="raw")
        other = await sim.fetch(f"{SITE}/blue.png")
    assert (first["document_kind"], again["cache"]) == ("image", "hit")
    assert first["content"] == stored["content"] == "PNG image, 40 × 20 pixels."
    assert first["image"] == again["image"] == stored["image"]
    assert picture_of(first).getpixel((0, 0)) == (255, 0, 0)
    assert other["evidence_id"] != first["evidence_id"]


async def test_view_image_shows_one_page_and_its_cursor_the_next(sim):
    async with serve(sim):
        second = await sim.fetch(f"{SITE}/text.pdf#page=2", view="image")
        third = await sim.fetch(cursor=second["next_cursor"])
    assert (second["image"]["page"], third["image"]["page"]) == (2, 3)
    assert (third["content"], third["truncated"]) == ("[Page 3]\n", False)
    assert picture_of(second).size == (second["image"]["width"], second["image"]["height"])
    assert picture_of(second).convert("L").getextrema()[0] < 100  # its ink


async def test_the_first_scanned_page_of_a_window_comes_as_a_picture(sim):
    async with serve(sim):
        whole = await sim.fetch(f"{SITE}/scan.pdf")
        last = await sim.fetch(f"{SITE}/scan.pdf", pages="3")
    assert (whole["image"]["page"], last["image"]["page"]) == (2, 3)
    assert last["content_quality"] == "empty"


async def test_nothing_else_sends_a_picture(sim):
    async with serve(sim):
        replies = [
            await sim.fetch(f"{SITE}/text.pdf"),
            await sim.fetch(f"{SITE}/scan.pdf", pages="1"),
            await sim.fetch(f"{SITE}/scan.pdf", find="cover"),
            await sim.fetch(f"{SITE}/scan.pdf", view="outline"),
            await sim.fetch(f"{SITE}/page", view="image"),
        ]
    assert [(reply["success"], "image" in reply) for reply in replies] == [(True, False)] * 5
    assert "PDF" in replies[-1]["warnings"][0]


async def test_a_batch_carries_one_picture(sim):
    names = ["page", "cut.png", "red.png", "blue.png", "scan.pdf"]
    async with serve(sim):
        reply = await sim.fetch(urls=[f"{SITE}/{name}" for name in names])
    _, cut, red, blue, _ = reply["results"]
    assert [result for result in reply["results"] if "image" in result] == [red]
    assert cut["error"]["code"] == "unreadable_document"
    assert "alone" in blue["warnings"][0]
    assert take_picture(reply)[1].startswith(b"\x89PNG")
    assert size_of(reply) <= 8000
