"""Reads a PDF with pypdf."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from io import BytesIO
from typing import Any, NamedTuple

import pypdf

from odysseus_web_mcp.extract.pdf_engine import SCANT_TEXT, Bookmark, LockedError, RawPage

# It warns about every oddity, with bits of the file in the message.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)

_LONGEST_STREAM = 30_000_000
_DEEPEST_NESTING = 8


def _capped() -> AbstractContextManager[object]:
    return pypdf.apply_configuration(
        zlib_maximum_output_length=_LONGEST_STREAM,
        lzw_maximum_output_length=_LONGEST_STREAM,
        brotli_maximum_output_length=_LONGEST_STREAM,
        run_length_maximum_output_length=_LONGEST_STREAM,
        array_based_stream_maximum_output_length=_LONGEST_STREAM,
        jbig2dec_binary=None,
    )


class PypdfFile:
    def __init__(self, body: bytes) -> None:
        with _capped():
            self._reader = pypdf.PdfReader(BytesIO(body[max(0, body.find(b"%PDF-", 0, 1100)) :]))
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                raise LockedError
            self.page_count = len(self._reader.pages)

    def metadata(self, key: str) -> str:
        with _capped():
            value = _entry(self._reader.metadata, f"/{key}")
            if not value and key == "Title" and (xmp := self._reader.xmp_metadata):
                value = next(iter((xmp.dc_title or {}).values()), "")
        return _string(value)

    def bookmarks(self) -> Iterator[Bookmark]:
        with _capped():
            return iter(list(self._bookmarks(self._reader.outline, 1)))

    def _bookmarks(self, outline: list[Any], level: int) -> Iterator[Bookmark]:
        for item in outline:
            if isinstance(item, list):
                yield from self._bookmarks(item, level + 1)
            elif (index := self._reader.get_destination_page_number(item)) is not None:
                yield Bookmark(level, _string(item.title), index + 1)

    def page(self, number: int) -> RawPage:
        with _capped():
            page = self._reader.pages[number - 1]
            drawing = _Drawing()
            text = page.extract_text(
                visitor_text=drawing.note_text, visitor_operand_before=drawing.note_operator
            )
            links, fields = [], []
            with suppress(Exception):  # broken annotations don't spoil the text
                for reference in _entry(page, "/Annots") or ():
                    annotation = reference.get_object()
                    if target := _string(_entry(_entry(annotation, "/A"), "/URI")):
                        links.append((target, drawing.text_within(_entry(annotation, "/Rect"))))
                    elif _entry(annotation, "/Subtype") == "/Widget":
                        fields.append(_field(annotation))
            image_share = 0.0
            if len(text.strip()) < SCANT_TEXT and drawing.image_area:
                box = page.mediabox
                image_share = drawing.image_area / max(1.0, abs(box.width * box.height))
                text = text if drawing.runs_within(box) else ""  # all off the page
        return RawPage(text, tuple(links), tuple(fields), image_share)


class _Run(NamedTuple):
    text: str
    x: float
    y: float
    size: float


class _Drawing:
    """Where a page's text starts and how much its images cover, noted as pypdf reads it."""

    def __init__(self) -> None:
        self.image_area = 0.0
        self._runs: list[_Run] = []

    def note_operator(self, operator: bytes, _operands: Any, cm: Any, _tm: Any) -> None:
        if operator in (b"Do", b"INLINE IMAGE"):
            self.image_area += abs(cm[0] * cm[3] - cm[1] * cm[2])

    def note_text(self, text: str, cm: Any, tm: Any, _font: Any, size: float) -> None:
        if text.strip():
            scale, _, _, _, x, y = pypdf.mult(tm, cm)
            self._runs.append(_Run(text, x, y, abs(size * scale)))

    def runs_within(self, box: Any) -> list[_Run]:
        corners = [float(number) for number in box or (0, 0, 0, 0)]
        (left, right), (bottom, top) = sorted(corners[0::2]), sorted(corners[1::2])
        return [
            run for run in self._runs if left - 2 <= run.x < right and bottom - 2 <= run.y < top
        ]

    def text_within(self, box: Any) -> str:
        """What starts in the box, unless it is plainly too long to end there."""
        runs = self.runs_within(box)
        least_width = sum(len(run.text.strip()) * run.size * 0.35 for run in runs)
        fits = runs and least_width <= abs(box[2] - box[0])
        return "".join(run.text for run in runs) if fits else ""


def _entry(dictionary: Any, key: str) -> Any:
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None


def _string(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "ignore")
    return str(value) if isinstance(value, str) else ""


def _field(widget: Any) -> tuple[str, str]:
    """A form field's name and value, either of which it may inherit."""
    name, value = "", None
    for _ in range(_DEEPEST_NESTING):
        name = name or _string(_entry(widget, "/TU") or _entry(widget, "/T"))
        value = _entry(widget, "/V") if value is None else value
        widget = _entry(widget, "/Parent")
    if isinstance(value, pypdf.generic.NameObject):  # a box or a button
        return name, "" if value == "/Off" else value[1:]
    values = value if isinstance(value, list) else [value]
    return name, ", ".join(map(_string, values))
