import gzip
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.extract.sniff import looks_like_pdf
from odysseus_web_mcp.messages.documents import Kind, Quality
from odysseus_web_mcp.messages.failures import Code, Failure
from tests.support.pdfs import make_pdf

URL = "https://example.com/thing"
PAGE = b"<!DOCTYPE html><html><body><p>Hello there.</p></body></html>"
FEED = b"<rss><channel><title>News</title><item><title>One</title></item></channel></rss>"
OCTETS = "application/octet-stream"


@pytest.mark.parametrize(
    ("body", "content_type", "kind"),
    [
        (make_pdf(["x"]), "text/html", Kind.PDF),
        (make_pdf(["x"]), OCTETS, Kind.PDF),
        (b"Warning: something\n" + make_pdf(["x"]), "", Kind.PDF),
        (PAGE, OCTETS, Kind.HTML),
        (PAGE, "", Kind.HTML),
        (PAGE, "text/plain", Kind.HTML),
        (PAGE, "application/pdf", Kind.HTML),
        (PAGE, "application/json", Kind.HTML),
        (PAGE + b"\0" * 500, "TEXT/HTML;", Kind.HTML),
        (b"\xef\xbb\xbf\n<!-- hi -->" + PAGE, "", Kind.HTML),
        (b"<div>Hello</div>", "", Kind.HTML),
        (b"[1] A footnote<br>", "text/html", Kind.HTML),
        (b'<?xml version="1.0"?><html><p>Hi</p></html>', "application/xhtml+xml", Kind.HTML),
        (FEED, "text/html", Kind.FEED),
        (b'<?xml version="1.0"?>\n<?xml-stylesheet href="a"?>' + FEED, "text/xml", Kind.FEED),
    ],
    ids=lambda value: str(value)[:30],
)
def test_kind_is_sniffed(body, content_type, kind):
    assert read_document(body, content_type, URL).kind is kind


@pytest.mark.parametrize(
    ("source", "content_type", "kind"),
    [
        ('{"a": "<b>x</b>",\r\n "b": 1}', "text/html", Kind.JSON),
        ("[1, 2]", "", Kind.JSON),
        ('{"a":1}\n{"a":2}\n', "application/x-ndjson", Kind.JSON),
        ("{}", "application/ld+json", Kind.JSON),
        ('<?xml version="1.0"?><a><b/></a>', "", Kind.XML),
        ('<?xml version="1.0"?><book><title>T</title></book>', "text/html", Kind.XML),
        ("<urlset><url/></urlset>", "application/xml", Kind.XML),
        ("<feed><grain/></feed>", "application/xml", Kind.XML),
        ('<p align="center">Logo</p>\n\n# Read me\n', "text/plain", Kind.TEXT),
        ('print("<html><body>")\n', "text/plain", Kind.TEXT),
        ("<?php echo 1; ?>\n<html></html>", "text/plain", Kind.TEXT),
        ("A PDF starts with\n%PDF-1.4\n1 0 obj\n", "text/plain", Kind.TEXT),
        ("\x1b[1mbold\x1b[0m\x0c", "text/plain", Kind.TEXT),
        ("a,b\n1,2\n", "application/vnd.ms-excel", Kind.TEXT),
        ("<div>Hi</div>\n\n# Title  \n", "text/markdown; charset=utf-8", Kind.MARKDOWN),
    ],
)
def test_text_kinds_pass_through_unchanged(source, content_type, kind):
    document = read_document(source.encode(), content_type, URL)
    assert (document.kind, document.main.content) == (kind, source)


def test_markdown_is_known_by_its_name():
    assert read_document(b"# Hi", "text/plain", URL + "/README.md?raw=1").kind is Kind.MARKDOWN


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (b"wOF2\x00" + bytes(30), "a font"),
        (gzip.compress(PAGE, mtime=0), "a compressed file that is no tar archive"),
        (random.Random(1).randbytes(3000), "a binary file"),
        (bytes(3000), "a binary file"),
        (b"\x00\x01\x02\x03", "a binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("content_type", ["text/plain", "text/html; charset=utf-8", ""])
def test_a_binary_file_is_refused_by_name(body, name, content_type):
    with pytest.raises(Failure, match=f"{name}.*web_fetch reads HTML") as caught:
        read_document(body, content_type, URL)
    assert caught.value.code is Code.UNSUPPORTED_CONTENT


def test_a_binary_type_is_believed_unless_the_body_is_plainly_text():
    with pytest.raises(Failure, match="served as image/x-odd"):
        read_document(b"\xf1\x02\xd7\xff\x90", "image/x-odd", URL)
    assert read_document(b"Not found", "image/png", URL).main.content == "Not found"


@pytest.mark.parametrize("body", [b"", b" \r\n", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("content_type", ["", "text/html", "application/json", "application/pdf"])
def test_an_empty_body(body, content_type):
    document = read_document(body, content_type, URL)
    assert (document.quality, document.main.content) == (Quality.EMPTY, "")
    assert "empty" in document.warnings[0]


def test_looks_like_pdf():
    assert looks_like_pdf(b"\n%PDF-1.7")
    assert not looks_like_pdf(b"<p>The header is %PDF-1.7</p>")


STARTS = [b"", b"%PDF-1.4\n", b"<rss><item><title>", b"\xff\xfe", b"# &#xD800;", b"[", b"<?xml "]
TYPES = ["", "text/html", "text/markdown", "text/xml; charset=utf-16", "text/plain; charset=gbk"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(STARTS), st.binary() | st.text().map(str.encode), st.sampled_from(TYPES))
def test_any_body_is_read_or_refused(start, rest, content_type):
    try:
        document = read_document(start + rest, content_type, URL)
    except Failure as failure:
        assert failure.code in (Code.UNSUPPORTED_CONTENT, Code.UNREADABLE_DOCUMENT)
    else:
        assert not re.search("[\ud800-\udfff]", document.title + document.main.content)


def test_what_the_server_process_imports_stays_light():
    program = (
        "import sys, odysseus_web_mcp.text.charset, odysseus_web_mcp.extract.kinds,"
        "odysseus_web_mcp.extract.pdf.reader, odysseus_web_mcp.tools.dispatch;"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"pypdf", "pypdfium2", "numpy", "selectolax", "chardet", "anydoc", "lxml"}
