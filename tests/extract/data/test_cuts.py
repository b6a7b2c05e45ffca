"""Bodies that HTTP calls whole, but that show their own cut or damage."""

import json

import pytest

from odysseus_web_mcp.excerpts.json_places import value_span
from odysseus_web_mcp.extract.reader import read_document
from tests.support.cases import cases, name_of, run_case
from tests.support.world import Response

URL = "http://site.example/data"
JSON, XML, RTF = "application/json", "application/xml", "application/rtf"
VALUE = {"rows": [{"id": 1, "amount": -12.5e30, "ok": True, "note": 'a "b" ] } \\ é'}], "n": None}
FEED = (
    "<rss><channel><title>News</title><item><title>Fee is 120</title>"
    "<link>http://a.example/120</link><description><![CDATA[<p>Due </rss> in 30 days</p>]]>"
    "</description></item></channel></rss>"
)
WHOLE = [
    (JSON, json.dumps(VALUE)),
    (JSON, json.dumps(VALUE, indent=1)),
    (JSON, '[\n{"a": 1},\n{"a": 2}\n]'),
    (JSON, '{"a": [1, /* ] */ 2,], // }\n "b": 3}'),
    (XML, '<a x="/>"><a/><a>12</a><!-- </a> --><![CDATA[</a>]]></a>'),
    (XML, FEED),
    (RTF, r"{\rtf1\ansi Fee {\b 120} caf\'e9 \} \\ end\par}"),
]


def read(body, content_type):
    return read_document(body.encode(), content_type, URL)


@pytest.mark.parametrize(("content_type", "body"), WHOLE)
def test_every_cut_is_partial(content_type, body):
    assert read(body, content_type).quality == "good"
    for end in range(12, len(body)):
        document = read(body[:end], content_type)
        assert (document.quality, document.is_cut) == ("partial", True), body[:end]
        assert "stops before its end" in document.warnings[0]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        (JSON, "12"),
        (JSON, '{"a": "5" tall", "b": 1}'),
        (JSON, '{"a": 1}\n{"a": 2}'),
        (JSON, '```json\n{"a": 1}\n```'),
        ("text/plain", "[1] Smith, 2020 [draft"),
        (XML, '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "<c>">]><a href="x/y"/>'),
        (XML, "<a>R&D <br> </a>\n<!-- cached --><br>Warning"),
        (RTF, "{\\rtf1 Text{\\*\\x\\bin2 {{}}\r\n\0"),
    ],
)
def test_other_flaws_are_no_cut(content_type, body):
    assert read(body, content_type).quality == "good"


def test_no_pointer_gives_a_cut_value_as_whole():
    body = json.dumps(VALUE)
    for end in range(1, len(body)):
        text = read(body[:end], JSON).main.content
        for key, value in VALUE["rows"][0].items():
            span = value_span(text, f"/rows/0/{key}")
            shown = text[slice(*span)] if span else "…cut-short"
            assert shown == json.dumps(value) or shown.endswith("…cut-short"), body[:end]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        (JSON, '{"rows":[{"id":1,"amount":12'),
        ("text/plain", '{"rows":[{"id":1,"amount":12'),
        (JSON, '{"amount":5}\n{"amount":12'),
        (XML, "<rows><amount>12"),
        (XML, FEED[: FEED.index("120") + 2]),
        (RTF, r"{\rtf1\ansi Fee {\b 12"),
    ],
)
async def test_a_cut_body_is_marked_and_not_cached(sim, content_type, body):
    sim.hosts["site.example"] = Response(body, headers={"ETag": "1"}, content_type=content_type)
    async with sim.running():
        await sim.fetch(URL)
        reply = await sim.fetch(URL)
        stored = await sim.fetch(evidence_id=reply["evidence_id"])
    assert reply["cache"] == "miss" and "12…cut-short" in reply["content"]
    assert reply["content_quality"] == stored["content_quality"] == "partial"


def test_half_a_link_is_no_link():
    assert read(FEED[: FEED.index("/120") + 3], XML).links == ()


@pytest.mark.parametrize("content_type", ["application/x-ndjson", "text/plain"])
@pytest.mark.parametrize("at", [0, 1, 3])
@pytest.mark.parametrize("damage", ['{"n": 12', '{"n": "ab', '{"n": [', '{"n":', "}]", "oops"])
async def test_a_damaged_line_hides_no_other(sim, content_type, at, damage):
    lines = [json.dumps({"n": f"bird{number}"}) for number in range(5)]
    lines[at] = damage
    sim.hosts["site.example"] = Response("\r\n".join(lines), content_type=content_type)
    async with sim.running():
        whole = await sim.fetch(URL)
        assert whole["content_quality"] == "good"
        assert whole["warnings"] == [f"Line {at + 1} is damaged: it is not JSON."]
        assert (await sim.fetch(f"{URL}#/4/n"))["content"] == '"bird4"'
        assert (await sim.fetch(f"{URL}#/{at}"))["content"] == damage
        assert "array, 5 items" in (await sim.fetch(URL, view="outline"))["content"]
        assert "#/4/n" in (await sim.fetch(URL, find="bird4"))["content"]


@pytest.mark.parametrize("case", cases("gzip-no-trailer"), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)
