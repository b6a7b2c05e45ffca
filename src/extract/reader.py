"""Turns a downloaded body into a Document, whatever its kind."""

from dataclasses import replace

from odysseus_web_mcp.extract.charset import choose_encoding, decode_as
from odysseus_web_mcp.extract.data.feeds import read_feed
from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.extract.html.meta.links import refresh_target
from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.extract.pdf.reader import read_pdf
from odysseus_web_mcp.extract.sniff import sniff
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.text.urls import host_of

_EMPTY = "The server sent an empty body. Check the URL, or try again with fresh: true."


def read_document(
    body: bytes, content_type: str, url: str, nosniff: bool = False, refresh: str = ""
) -> Document:
    """Raises a Failure for a kind that we don't read, or a file that is broken or locked."""
    document = _read_body(body, content_type, url, nosniff)
    target = refresh and refresh_target(refresh, url, url)
    return replace(document, refresh_url=target) if target else document


def _read_body(body: bytes, content_type: str, url: str, nosniff: bool) -> Document:
    kind = sniff(body, content_type, url)
    if kind is Kind.PDF:
        return read_pdf(body)
    if nosniff and kind in (Kind.HTML, Kind.FEED) and content_type.lower().startswith("text/plain"):
        kind = Kind.TEXT  # how code hosts serve a source file
    encoding = choose_encoding(body, content_type, kind is Kind.HTML, host_of(url))
    source = decode_as(body, encoding)
    if not source or source.isspace():
        return Document(kind, Quality.EMPTY, Text(), warnings=(_EMPTY,), encoding=encoding)
    document = _read_source(source, kind, url)
    warnings = document.warnings
    garbled = document.main.content.count("\ufffd")
    if garbled > len(document.main.content) // 200 and "\ufffd".encode() not in body:
        warnings += (f"Some bytes are not valid {encoding}, and show as \ufffd.",)
    return replace(document, encoding=encoding, warnings=warnings)


def _read_source(source: str, kind: Kind, url: str) -> Document:
    if kind is Kind.HTML:
        return read_html(source, url)
    if kind is Kind.MARKDOWN:
        return read_markdown(source, url)
    if kind is Kind.FEED:
        return read_feed(source, url) or Document(Kind.XML, Quality.GOOD, Text(source))
    return Document(kind, Quality.GOOD, Text(source))
