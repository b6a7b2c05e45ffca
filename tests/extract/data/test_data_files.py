"""Notebooks, inline base64, .gz files and mislabelled tables."""

import base64
import gzip
import json
import random

import pytest

from odysseus_web_mcp.extract.data.base64_data import without_base64
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.net.decoding import Decoder
from tests.support.cases import cases, name_of, run_case
from tests.support.pdfs import make_pdf
from tests.support.world import Response

BYTES = random.Random(1).randbytes(4000)
DATA = base64.b64encode(BYTES).decode()
WRAPPED = base64.encodebytes(BYTES).decode()


def read(source, content_type="text/plain", name="file"):
    return read_document(source.encode(), content_type, f"https://example.com/{name}")


@pytest.mark.parametrize("case", cases("find-setext", group="files"), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


@pytest.mark.parametrize(
    "source",
    [
        f"![a](data:image/png;base64,{DATA[:200]}) after",
        f"<photo>{DATA}</photo> after",
        f"Content-Transfer-Encoding: base64\n\n{WRAPPED}\nafter",
        json.dumps({"content": WRAPPED, "next": "after"}),
        json.dumps([f'<img src="data:image/png;base64,{DATA}">', "after"]).replace("/", "\\/"),
    ],
    ids=["uri", "element", "mail", "json", "escaped"],
)
def test_base64_is_left_out_and_lines_keep_their_numbers(source):
    document = read(source)
    content = document.main.content
    assert "after" in content and len(content) < 200
    assert content.count("\n") == source.count("\n")
    assert "raw" in document.warnings[0]
    assert document.kind is not Kind.JSON or json.loads(content)


@pytest.mark.parametrize(
    "text",
    [BYTES.hex(), "ACGT" * 2000, WRAPPED[:1500], json.dumps("日本語の文章" * 500), "-" * 5000],
    ids=["hex", "dna", "certificate", "escapes", "rule"],
)
def test_other_long_runs_stay(text):
    assert without_base64(text) == (text, ())


def notebook(*cells):
    return json.dumps(
        {"metadata": {"kernelspec": {"language": "R"}}, "nbformat": 4, "cells": cells}
    )


def test_a_notebook_shows_its_cells_and_their_outputs():
    frame = "<table><tr><th>bird</th><th>n</th></tr><tr><td>Tern</td><td>2</td></tr></table>"
    outputs = [
        {"output_type": "stream", "text": ["10%\r", "100%\n"]},
        {"data": {"text/html": frame, "text/plain": "bird n"}},
        {"data": {"image/png": DATA, "text/plain": "<Figure>"}},
        {"ename": "E", "evalue": "no", "traceback": ["\x1b[31mE\x1b[0m: no"]},
    ]
    document = read(
        notebook(
            {"cell_type": "markdown", "source": ["# Birds\n", "<!-- secret"]},
            {"cell_type": "markdown", "source": "```\nopen"},
            {"cell_type": "code", "source": "x <- 1\n```\n# no heading", "outputs": outputs},
        )
    )
    assert (document.kind, [each.text for each in document.main.headings]) == (
        Kind.NOTEBOOK,
        ["Birds"],
    )
    assert document.main.content.split("\n\n") == [
        "# Birds",
        "```\nopen\n```",
        "````R\nx <- 1\n```\n# no heading\n````",
        "```\n100%\n```",
        "| bird | n |\n| --- | --- |\n| Tern | 2 |",
        "(A picture is left out.)",
        "```\nE: no\n```",
    ]


@pytest.mark.parametrize(
    "source", ['{"nbformat": 4, "about": "cell_type"}', notebook({"cell_type": 1})[:-3]]
)
def test_json_that_is_no_notebook_stays_json(source):
    document = read(source)
    assert document.kind is Kind.JSON and document.main.content.removesuffix("…cut-short") == source


@pytest.mark.parametrize(
    "source",
    [
        "bird,n\nTern,2\n",
        "Survey\r\n\r\nbird;n\r\nTern;2\r\n",
        "a\tb\n" + "1\t<2\n" * 5 + "<b>x</b>\t3\n",
    ],
)
def test_a_csv_served_as_html_keeps_its_rows(source):
    assert read(source, "text/html").main.content == source


def test_a_page_that_starts_with_text_is_still_a_page():
    assert read("Notice: a, b\n<p>One, two</p>\n<p>Three</p>", "text/html").kind is Kind.HTML


@pytest.mark.parametrize("body", [gzip.compress(b"a,b\n", mtime=0), b"a,b\n", b"\x1fa,b\n"])
def test_a_gz_file_is_unpacked_however_its_bytes_arrive(body):
    decoder = Decoder("", unpack_file=True)
    assert b"".join(p for byte in body for p in decoder.feed(bytes([byte]))).endswith(b"a,b\n")
    assert decoder.complete


async def test_a_gz_file_is_read_as_what_it_holds(sim):
    files = {
        "/a.pdf.gz": make_pdf(["Tides"]),
        "/a.md.gz": b"# Tides",
        "/a.tar.gz": b"a".ljust(257, b"\0") + b"ustar\0".ljust(999, b"\0"),
        "/bomb.gz": b"a" * (21 << 20),
    }
    sim.hosts["site.example"] = lambda seen: Response(
        gzip.compress(files[seen.target], 1), content_type="application/gzip"
    )
    async with sim.running():
        pdf, markdown, tar, bomb = [await sim.fetch(f"http://site.example{path}") for path in files]
        raw = await sim.fetch(evidence_id=markdown["evidence_id"], view="raw")
    assert "Tides" in pdf["content"]
    assert (markdown["document_kind"], raw["content"]) == ("markdown", "# Tides")
    assert "archive is damaged" in tar["error"]["message"]
    assert bomb["error"]["code"] == "too_large"
