"""Turns a downloaded body into a Document, whatever its kind."""

from dataclasses import replace

from odysseus_web_mcp.extract.html.meta.links import refresh_target
from odysseus_web_mcp.extract.kinds import SOURCE_CODE, recognise
from odysseus_web_mcp.extract.sheets.web_page import with_header_row
from odysseus_web_mcp.extract.sniff import Sample
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text

_EMPTY = "The server sent an empty body. Check the URL, or try again with fresh: true."


def read_document(
    body: bytes, content_type: str, url: str, nosniff: bool = False, refresh: str = ""
) -> Document:
    """Raises a Failure for a kind that we don't read, or a file that is broken or locked."""
    document = _read_body(body, content_type, url, nosniff)
    target = refresh and refresh_target(refresh, url, url)
    return replace(document, refresh_url=target) if target else document


def _read_body(body: bytes, content_type: str, url: str, nosniff: bool) -> Document:
    sample = Sample(body, content_type, url)
    row = recognise(sample)
    if row.signature:
        return row.read(body, url)
    if nosniff and row.kind in (Kind.HTML, Kind.FEED) and sample.media_type == "text/plain":
        row = SOURCE_CODE  # how code hosts serve a source file
    source, encoding = sample.text, sample.encoding
    if not source or source.isspace():
        return Document(row.kind, Quality.EMPTY, Text(), warnings=(_EMPTY,), encoding=encoding)
    document = row.read(with_header_row(sample) if row.kind is Kind.HTML else source, url)
    warnings = document.warnings
    garbled = document.main.content.count("\ufffd")
    if garbled > len(document.main.content) // 200 and "\ufffd".encode() not in body:
        warnings += (f"Some bytes are not valid {encoding}, and show as \ufffd.",)
    return replace(document, encoding=encoding, warnings=warnings)
