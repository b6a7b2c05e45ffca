"""What a reading costs in trips to a worker, and what it is told about its text."""

from dataclasses import replace

import pytest

from odysseus_web_mcp.messages.documents import THIN_WARNING
from odysseus_web_mcp.tools.fetch.cursors import decode_cursor, encode_cursor
from tests.excerpts.texts import filler
from tests.support.world import Response

URL = "http://site.example/"
PARAGRAPHS = "".join(
    f'<p>Paragraph {n} is about the harbour, and has <a href="/{n}">a link to berth {n}</a>.</p>'
    for n in range(300)
)
PAGE = (
    f'<title>Harbour</title><main><h1>Harbour</h1>{PARAGRAPHS}<h2 id="fees">Fees</h2>'
    "<p>Mooring costs ten crowns.</p></main><footer>Opening hours: nine to five.</footer>"
)


async def fetch_file(sim, name, text, **arguments):
    sim.network.hosts["site.example"] = Response(text, content_type="text/plain")
    async with sim.running():
        return await sim.fetch(url=URL + name, **arguments)


@pytest.mark.parametrize(
    ("arguments", "trips", "shown"),
    [
        ({}, 0, "Paragraph 0"),
        ({"view": "full"}, 0, "Paragraph 0"),
        ({"view": "raw"}, 0, "<title>"),
        ({"focus": "harbour berth"}, 1, "berth"),
        ({"focus": "opening hours"}, 1, "nine to five"),
        ({"focus": "zebra"}, 1, "Paragraph 0"),
        ({"focus": "berth 7", "view": "linked"}, 1, f"({URL}7)"),
        ({"focus": "berth", "view": "links"}, 1, "- [a link"),
        ({"find": "berth"}, 1, "berth 0"),
        ({"view": "outline"}, 1, "#fees"),
        ({"url": URL + "#fees"}, 1, "ten crowns"),
    ],
)
async def test_a_reading_costs_one_trip_at_most(sim, arguments, trips, shown):
    sim.network.hosts["site.example"] = Response(PAGE)
    jobs = []
    async with sim.running():
        await sim.fetch(url=URL)
        sim.workers.cost = lambda job: jobs.append(type(job).__name__) or 0
        reply = await sim.fetch(**{"url": URL} | arguments)
    assert shown in reply["content"]
    assert jobs == ["Read"] * trips


@pytest.mark.parametrize("resume", ["40", "b40", "b3-120"])
async def test_a_cursor_of_an_older_ranking_starts_again(sim, resume):
    sim.network.hosts["site.example"] = Response(PAGE)
    async with sim.running():
        first = await sim.fetch(url=URL, focus="harbour berth", max_chars=1000)
        evidence_id, reading = decode_cursor(first["next_cursor"])
        old = encode_cursor(evidence_id, replace(reading, resume=resume))
        again = await sim.fetch(cursor=old, max_chars=1000)
        second = await sim.fetch(cursor=again["next_cursor"], max_chars=1000)
    assert again["content"] == first["content"] != second["content"]
    assert "restarts" in again["warnings"][0] and "warnings" not in second


@pytest.mark.parametrize("search", ["focus", "find"])
@pytest.mark.parametrize(
    ("name", "mark", "is_title"),
    [
        ("a.py", "# TODO", False),
        ("a.txt", "[Page 1]", False),
        ("a.md", "[Page 1]", False),
        ("a.yaml", "kind: Pod\n---", False),
        ("a.md", "# TODO", True),
        ("llms.txt", "# TODO", True),
        ("a.rst", "TODO\n====", True),
    ],
)
async def test_only_a_real_title_is_shown_above_a_passage(sim, search, name, mark, is_title):
    text = f"{mark}\n\n{filler(200)}\n\nThe walrus sleeps.\n\n{filler(200)}"
    text = text.replace(",", "")  # or a plain file would be a table of two columns
    reply = await fetch_file(sim, name, text, max_chars=400, **{search: "walrus"})
    assert "The walrus sleeps." in reply["content"]
    assert (mark in reply["content"]) == is_title


@pytest.mark.parametrize("arguments", [{"view": "full"}, {"view": "raw"}, {"find": "Closed"}])
async def test_advice_to_read_the_full_view_goes_once_all_is_read(sim, arguments):
    menu = "".join(f'<a href="/{n}">Section number {n}</a> ' for n in range(60))
    sim.network.hosts["site.example"] = Response(f"<nav>{menu}</nav><main><p>Closed.</p></main>")
    async with sim.running():
        main = await sim.fetch(url=URL)
        whole = await sim.fetch(evidence_id=main["evidence_id"], **arguments)
    assert main["warnings"] == [THIN_WARNING] and "warnings" not in whole
