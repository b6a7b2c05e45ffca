"""Reads a PDF with PDFium, which is faster than pypdf and knows more fonts."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.extract.pdf.engine import SCANT_TEXT, Bookmark, PdfFile, RawPage

_HYPHEN_AT_LINE_END = re.compile("[\ufffe\x02]")


class PdfiumFile:
    def __init__(self, body: bytes) -> None:
        self._body = body
        self._document = pypdfium2.PdfDocument(body)
        self._second_reader: PdfFile | None = None
        self.page_count = len(self._document)

    def metadata(self, key: str) -> str:
        return str(self._document.get_metadata_value(key))

    def bookmarks(self) -> Iterator[Bookmark]:
        for item in self._document.get_toc():
            if (target := item.get_dest()) and (index := target.get_index()) is not None:
                yield Bookmark(item.level + 1, item.get_title(), index + 1)

    def page(self, number: int) -> RawPage:
        with closing(self._document[number - 1]) as page, closing(page.get_textpage()) as letters:
            text = _HYPHEN_AT_LINE_END.sub("-\n", letters.get_text_range())
            image_share = 0.0
            if len(text.strip()) < SCANT_TEXT:
                image_share = _image_share(page)
                text = text if letters.get_text_bounded().strip() else ""  # all off the page
            result = RawPage(text, tuple(self._links(page, letters)), (), image_share)
            has_fields = _has_fields(page)
        # PDFium may give right-to-left words backwards, and shows fields only to a form filler.
        backwards = len(RIGHT_TO_LEFT.findall(text)) > 3
        if (backwards or has_fields) and (second := self._read_with_pypdf(number)):
            text = second.text if backwards and RIGHT_TO_LEFT.search(second.text) else text
            return result._replace(text=text, fields=second.fields)
        return result

    def _read_with_pypdf(self, number: int) -> RawPage | None:
        from odysseus_web_mcp.extract.pdf.pypdf_engine import PypdfFile

        try:
            self._second_reader = self._second_reader or PypdfFile(self._body)
            return self._second_reader.page(number)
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


def _image_share(page: Any) -> float:
    boxes = [image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(area / max(1.0, page.get_width() * page.get_height()))


def _has_fields(page: Any) -> bool:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if subtype == raw.FPDF_ANNOT_WIDGET:
            return True
    return False
