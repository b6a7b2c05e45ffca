"""`focus` cites, a fragment limits a search, and a batch spends its room on content."""

import json
import re

import pytest

from odysseus_web_mcp.tools.replies import size_of
from tests.excerpts.texts import filler
from tests.support.pages import searxng_reply
from tests.support.pdfs import pdf_from_streams, text_stream
from tests.support.world import Response

URL = "http://site.example/"
PADDING = "".join(f"<p>{line}</p>" for line in filler(80).split("\n\n"))
PORTS = "".join(
    f'<h2 id="{name}">{name.title()} side</h2>{PADDING}<p>The {name} ferry leaves at {hour}.</p>'
    for name, hour in (("north", "six"), ("south", "nine"), ("west", "noon"))
)


def serve(sim, body, content_type="text/html"):
    if content_type == "text/html":
        body = f"<html><title>Ports</title><body><main><h1>Ports</h1>{body}</main></body></html>"
    sim.hosts["site.example"] = Response(body, content_type=content_type)


def places(reply):
    return re.findall(r"^\[at (.*)\]$", reply["content"], re.MULTILINE)


async def test_each_passage_is_at_the_place_named_above_it(sim):
    serve(sim, PORTS)
    async with sim.running():
        reply = await sim.fetch(URL, focus="ferry")
        assert places(reply) == ["#north", "#south", "#west"]
        for place, run in re.findall(r"\[at (#\w+)\]((?:(?!\[at ).)*)", reply["content"], re.S):
            section = await sim.fetch(URL + place, max_chars=20_000)
            assert re.search(r"The \w+ ferry.*", run)[0] in section["content"]


async def test_grounding_gives_each_passage_its_place(sim):
    serve(sim, PORTS)
    sim.hosts["searxng.example"] = Response(searxng_reply([URL]))
    async with sim.running():
        found = await sim.search(["ferry"], mode="grounding")
        missed = await sim.search(["zebra"], mode="grounding")
    heads = [passage.split("\n")[0] for passage in found["sources"][0]["passages"]]
    assert sorted(heads) == ["[at #north]", "[at #south]", "[at #west]"]
    assert missed["sources"][0]["passages"][0].startswith("[at #ports]\n# Ports")


async def test_a_file_is_cited_by_line_and_json_by_pointer(sim):
    async with sim.running():
        serve(sim, f"{filler(200)}\n\nA zeppelin burned.", "text/plain")
        (line,) = places(await sim.fetch(URL + "a.txt", focus="zeppelin"))
        rows = [{"note": "a zeppelin" if n == 400 else "nothing"} for n in range(900)]
        serve(sim, json.dumps({"rows": rows}), "application/json")
        pointers = places(await sim.fetch(URL + "a.json", focus="zeppelin"))
    assert 380 < int(line.removeprefix("#L")) <= 401
    assert pointers and all(each.startswith("#/rows/") for each in pointers)


@pytest.mark.parametrize("search", ["focus", "find"])
async def test_a_fragment_limits_a_search(sim, search):
    serve(sim, PORTS)
    async with sim.running():
        inside = await sim.fetch(URL + "#south", **{search: "ferry"})
        elsewhere = await sim.fetch(URL + "#south", **{search: "noon"})
        unknown = await sim.fetch(URL + "#east", **{search: "ferry"})
    assert places(inside) == ["#south"] and "warnings" not in inside
    assert "nine" in inside["content"] and "noon" not in inside["content"]
    assert inside.get("matches", 1) == 1
    assert places(elsewhere) == ["#west"]
    assert elsewhere["warnings"] == [
        "Nothing matched in #south, so the whole document was searched."
    ]
    assert len(places(unknown)) == 3 and unknown["warnings"][0].startswith("No section #east")


@pytest.mark.parametrize("search", ["focus", "find"])
async def test_the_cursor_keeps_to_the_fragment(sim, search):
    serve(sim, PORTS)
    async with sim.running():
        replies = [await sim.fetch(URL + "#south", max_chars=1500, **{search: "rambles"})]
        while "next_cursor" in replies[-1]:
            replies.append(await sim.fetch(cursor=replies[-1]["next_cursor"], max_chars=1500))
    assert len(replies) > 2 and {place for each in replies for place in places(each)} == {"#south"}


async def test_lines_values_and_pages_limit_a_search_too(sim):
    async with sim.running():
        serve(sim, "gull\n" * 50, "text/plain")
        lines = await sim.fetch(URL + "a.txt#L10-L12", find="gull")
        serve(sim, json.dumps({"a": ["é" * 40, "gull"], "b": ["gull"]}), "application/json")
        value = await sim.fetch(URL + "a.json#/b", find="gull")
        streams = [text_stream(f"The gull has {word} eggs.") for word in ("two", "three", "four")]
        serve(sim, pdf_from_streams(streams, "Gulls"), "application/pdf")
        page = await sim.fetch(URL + "a.pdf#page=2", find="gull")
        other = await sim.fetch(URL + "a.pdf#page=2", find="four")
    assert (lines["matches"], lines["content"].count("gull")) == (3, 3)
    assert (value["matches"], places(value)) == (1, ["#/b/0"])
    assert (page["matches"], places(page)) == (1, ["#page=2"])
    assert places(other) == ["#page=3"] and "Nothing matched in #page=2" in other["warnings"][0]


@pytest.mark.parametrize("view", ["outline", "links", "raw", "skim", "full", "linked"])
async def test_a_fragment_that_names_nothing_warns_in_every_view(sim, view):
    serve(sim, PORTS + '<a href="/a">A</a>')
    async with sim.running():
        assert "warnings" not in await sim.fetch(URL + "#west", view=view)
        assert "No section #east" in (await sim.fetch(URL + "#east", view=view))["warnings"][0]


@pytest.mark.parametrize(
    ("sentence", "question", "language"),
    [
        ("Der Turm ist nicht hoch, und die Treppe ist steil.", "opening hours", "German"),
        ("Le phare est sur une île dans la baie.", "When was it built?", "French"),
        ("この灯台は海の近くにあります。", "opening hours", "Japanese"),
        ("Маяк стоит на скале, и это не далеко от города.", "height", "Russian"),
        ("The tower is on a rock in the bay.", "Öffnungszeiten", "English"),
        ("The tower is on a rock in the bay.", "zebra", None),
        ("Der Turm ist nicht hoch, und die Treppe ist steil.", "Wie alt ist das Zebra?", None),
    ],
)
async def test_a_miss_names_the_language_of_a_page_in_another(sim, sentence, question, language):
    serve(sim, f"<p>{sentence}</p>" * 20)
    async with sim.running():
        warning = (await sim.fetch(URL, focus=question))["warnings"][-1]
    assert re.findall(r"The page is in (\w+)", warning) == ([language] if language else [])


async def test_a_batch_has_links_only_where_its_content_leaves_room(sim):
    line = '<p>Paragraph {0} rambles on over <a href="/to/{0}">nothing</a> much, as ever.</p>'
    urls = [f"{URL}{n}" for n in range(8)]
    async with sim.running():
        serve(sim, "".join(map(line.format, range(300))))
        long = await sim.fetch(urls=urls)
        serve(sim, "".join(map(line.format, range(20))))
        short = await sim.fetch(urls=urls, fresh=True)
    assert size_of(long) <= 29_000
    assert all(len(each["content"]) > 2800 for each in long["results"])
    assert all(each["links"] and not each["truncated"] for each in short["results"])


async def test_a_short_page_comes_whole_with_its_places(sim):
    serve(sim, '<h1 id="a">Ports</h1><p>Two are open.</p><h2 id="b">Fees</h2><p>A berth is $5.</p>')
    async with sim.running():
        reply = await sim.fetch(URL, focus="berth")
    whole = "[at #a]\n# Ports\n\nTwo are open.\n\n[at #b]\n## Fees\n\nA berth is $5."
    assert reply["content"].endswith(whole)
