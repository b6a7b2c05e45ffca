"""Reads a PDF with PDFium, which is faster than pypdf and knows more fonts."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any

import pypdfium2
from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines import annotations
from odysseus_web_mcp.extract.pdf.engines.engine import SCANT_TEXT, Bookmark, PdfFile, RawPage
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.messages.documents import Picture

_ENOUGH_DPI = 150
_ENOUGH_PIXELS = 800  # along a small page
_SEGMENTS_OF_A_DRAWING = 2000
_HYPHEN_AT_LINE_END = re.compile("[\ufffe\x02]")


class PdfiumFile:
    def __init__(self, body: bytes) -> None:
        self._body = body
        self._document = pypdfium2.PdfDocument(body)
        self._second_reader: PdfFile | None = None
        self.page_count = len(self._document)
        self.is_dynamic_form = annotations.is_dynamic_form(self._document)

    def metadata(self, key: str) -> str:
        value = str(self._document.get_metadata_value(key))
        if not value and key == "Title" and b"dc:title" in self._body:  # PDFium reads no XMP
            return self._pypdf().metadata(key)
        return value

    def bookmarks(self) -> Iterator[Bookmark]:
        for item in self._document.get_toc():
            if (target := item.get_dest()) and (index := target.get_index()) is not None:
                yield Bookmark(item.level + 1, item.get_title(), index + 1)

    def page(self, number: int) -> RawPage:
        return self._read(number, self._add_layout)

    def skim(self, number: int) -> RawPage:
        return self.page(number)

    def _read(self, number: int, finish: Callable[[RawPage, int, Any, Any], RawPage]) -> RawPage:
        with closing(self._document[number - 1]) as page, closing(page.get_textpage()) as letters:
            text = _HYPHEN_AT_LINE_END.sub("-\n", letters.get_text_range())
            share = 0.0
            if len(text.strip()) < SCANT_TEXT:
                share = image_share(page)
                text = text if letters.get_text_bounded().strip() else ""  # all off the page
            result = RawPage(text, tuple(self._links(page, letters)), (), share)
            with suppress(ArithmeticError, LookupError, ValueError):  # plain text beats none
                result = finish(result, number, page, letters)
            has_fields = annotations.has_fields(page)
        # PDFium may give right-to-left words backwards, and shows fields only to a form filler.
        backwards = not result.is_markdown and len(RIGHT_TO_LEFT.findall(text)) > 3
        if (backwards or has_fields) and (second := self._read_with_pypdf(number)):
            text = second.text if backwards and RIGHT_TO_LEFT.search(second.text) else result.text
            return result._replace(text=text, fields=result.fields + second.fields)
        return result

    def _add_layout(self, plain: RawPage, number: int, page: Any, text_page: Any) -> RawPage:
        return plain

    def picture(self, number: int) -> Picture:
        from odysseus_web_mcp.extract.picture import encode_picture, fitting_scale

        # A file of its own, since loading the form changes what the pages hold.
        with closing(pypdfium2.PdfDocument(self._body)) as document:
            document.init_forms()
            page = document[number - 1]
            size = page.get_size()
            enough = max(_ENOUGH_DPI / 72, _ENOUGH_PIXELS / max(size))
            scale = min(enough, 0.998 * fitting_scale(*size))  # PDFium rounds the size up
            return encode_picture(page.render(scale=scale).to_pil())

    def _pypdf(self) -> PdfFile:
        from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import PypdfFile

        self._second_reader = self._second_reader or PypdfFile(self._body)
        return self._second_reader

    def _read_with_pypdf(self, number: int) -> RawPage | None:
        try:
            return self._pypdf().page(number)
        except Exception:  # what PDFium read is still better than nothing
            return None

    def _links(self, page: Any, letters: Any) -> Iterator[tuple[str, str]]:
        position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
        while raw.FPDFLink_Enumerate(page, position, link):
            action = raw.FPDFLink_GetAction(link)
            if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
                continue
            size = raw.FPDFAction_GetURIPath(self._document, action, None, 0)
            target = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(self._document, action, target, size)
            raw.FPDFLink_GetAnnotRect(link, box)
            label = letters.get_text_bounded(box.left, box.bottom, box.right, box.top)
            yield target.value.decode("utf-8", "ignore"), label


def image_share(page: Any) -> float:
    """How much of the page its images cover. Many paths count too: they may be drawn letters."""
    area = 0.0
    paths = 0
    for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if item.type == raw.FPDF_PAGEOBJ_PATH:
            paths += raw.FPDFPath_CountSegments(item)
            if paths > _SEGMENTS_OF_A_DRAWING:
                return 1.0
            continue
        rect, form = item.get_bounds(), item.container
        while form is not None:  # bounds are in the space of the form that holds the image
            rect, form = form.get_matrix().on_rect(*rect), form.container
        area += (rect[2] - rect[0]) * (rect[3] - rect[1])
    return float(area / max(1.0, page.get_width() * page.get_height()))
