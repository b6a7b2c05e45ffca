"""A portfolio's member that is no PDF, as one page. Its own reader reads it when it is needed."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.kinds import recognise, unsupported
from odysseus_web_mcp.extract.pdf.engines.engine import RawPage
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Kind, Picture
from odysseus_web_mcp.messages.failures import Code, Failure

_NOT_MARKDOWN = (Kind.TEXT, Kind.JSON, Kind.XML)
_NOT_WHOLE = "its file has hidden or unread parts, which are left out"


class OtherFile:
    page_count = 1

    def __init__(self, body: bytes, name: str) -> None:
        """Raises a Failure if it is no document."""
        self._body, self._url = body, f"file:///{quote(name)}"
        row = recognise(sniff.Sample(body, "", self._url))
        is_packed = sniff.is_zip(body) and not sniff.has_office_parts(body)
        if (
            is_packed
            or row.kind in (Kind.ARCHIVE, Kind.IMAGE, Kind.PDF)
            or len(body) > row.max_bytes
        ):
            raise unsupported("no document")

    def bookmarks(self) -> Iterator[tuple[int, str, int]]:
        return iter(())

    def page(self, number: int) -> RawPage:
        document = read_document(self._body, "", self._url)
        is_page = document.kind is Kind.HTML  # its `full` is what a reader sees
        text = document.whole if is_page else document.main
        return RawPage(
            text.content,
            tuple((link.url, link.text) for link in document.links),
            is_markdown=document.kind not in _NOT_MARKDOWN,
            problem=_NOT_WHOLE if document.warnings and not is_page else "",
        )

    glance = skim = page

    def ocr(self, number: int, folder: Path) -> RawPage:
        return RawPage("")

    def picture(self, number: int) -> Picture:
        raise Failure(Code.INVALID_ARGUMENT, "This page is a file that is no PDF. Read its text.")
