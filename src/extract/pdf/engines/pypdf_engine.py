"""Reads a PDF with pypdf."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from io import BytesIO
from typing import Any, NamedTuple

import pypdf

from odysseus_web_mcp.extract.pdf.engines.engine import SCANT_TEXT, Bookmark, LockedError, RawPage
from odysseus_web_mcp.extract.pdf.engines.outline import entry, string, walk_outline
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT, in_reading_order

# pypdf logs every flaw that it meets, and quotes the file when it does.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)

_LONGEST_STREAM = 30_000_000
_DEEPEST_NESTING = 8
_MARKS = re.compile(r"[^\w\n]+")


def _stream_limits() -> AbstractContextManager[object]:
    filters = ("zlib", "lzw", "brotli", "run_length", "array_based_stream")
    limits: dict[str, Any] = {f"{name}_maximum_output_length": _LONGEST_STREAM for name in filters}
    return pypdf.apply_configuration(jbig2dec_binary=None, **limits)


class PypdfFile:
    is_dynamic_form = False

    def __init__(self, body: bytes) -> None:
        with _stream_limits():
            self._reader = pypdf.PdfReader(BytesIO(body[max(0, body.find(b"%PDF-", 0, 1100)) :]))
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                raise LockedError
            self.page_count = len(self._reader.pages)

    def metadata(self, key: str) -> str:
        with _stream_limits():
            value = entry(self._reader.metadata, f"/{key}")
            if not value and key == "Title" and (xmp := self._reader.xmp_metadata):
                value = next(iter((xmp.dc_title or {}).values()), "")
        return string(value)

    def bookmarks(self) -> Iterator[Bookmark]:
        with _stream_limits():
            yield from walk_outline(self._reader)

    def skim(self, number: int) -> RawPage:
        return self.page(number)

    def page(self, number: int) -> RawPage:
        with _stream_limits():
            page = self._reader.pages[number - 1]
            drawing = _Drawing()
            text = page.extract_text(
                visitor_text=drawing.note_text, visitor_operand_before=drawing.note_operator
            )
            if RIGHT_TO_LEFT.search(text) and "".join(run.text for run in drawing.runs) == text:
                text = in_reading_order(drawing.spaced_runs())
            links, fields = [], []
            with suppress(Exception):  # broken annotations don't spoil the text
                for reference in entry(page, "/Annots") or ():
                    annotation = reference.get_object()
                    if target := string(entry(entry(annotation, "/A"), "/URI")):
                        links.append((target, drawing.text_within(entry(annotation, "/Rect"))))
                    elif entry(annotation, "/Subtype") == "/Widget":
                        fields.append(_field(annotation))
            image_share = 0.0
            if len(text.strip()) < SCANT_TEXT and drawing.image_area:
                box = page.mediabox
                image_share = drawing.image_area / max(1.0, abs(box.width * box.height))
                is_on_page = any(run.text.strip() for run in drawing.runs_within(box))
                text = text if is_on_page else ""
        return RawPage(text, tuple(links), tuple(fields), image_share)


class _Run(NamedTuple):
    """A piece of text, where it starts, and its font size."""

    text: str
    x: float
    y: float
    size: float


class _Drawing:
    """Where a page's text starts and how much its images cover, noted as pypdf reads it."""

    def __init__(self) -> None:
        self.image_area = 0.0
        self.runs: list[_Run] = []

    def note_operator(self, operator: bytes, _operands: Any, cm: Any, _tm: Any) -> None:
        if operator in (b"Do", b"INLINE IMAGE"):
            self.image_area += abs(cm[0] * cm[3] - cm[1] * cm[2])

    def note_text(self, text: str, cm: Any, tm: Any, _font: Any, size: float) -> None:
        if text:
            scale, _, _, _, x, y = pypdf.mult(tm, cm)
            self.runs.append(_Run(text, x, y, abs(size * scale)))

    def spaced_runs(self) -> Iterator[tuple[str, float]]:
        """With a space at each wide gap, which pypdf leaves out when it reads from the right."""
        runs = self._whole_runs()
        for last, run in zip([None, *runs], runs, strict=False):
            if last and not (last.text[-1].isspace() or run.text[0].isspace()):
                left = min(last, run, key=lambda piece: piece.x)
                if abs(run.x - last.x) > left.size * (0.7 * len(left.text) + 0.5):
                    yield " ", (last.x + run.x) / 2
            yield run.text, run.x

    def _whole_runs(self) -> list[_Run]:
        """pypdf parts a right-to-left run from the marks at its left, which are its end."""
        runs: list[_Run] = []
        for run in self.runs:
            is_same_place = runs and (runs[-1].x, runs[-1].y) == (run.x, run.y)
            if is_same_place and _MARKS.fullmatch(runs[-1].text) and RIGHT_TO_LEFT.search(run.text):
                words = run.text.rstrip("\n")
                run = run._replace(text=words + runs.pop().text[::-1] + run.text[len(words) :])
            runs.append(run)
        return runs

    def runs_within(self, box: Any) -> list[_Run]:
        corners = [float(number) for number in box or (0, 0, 0, 0)]
        (left, right), (bottom, top) = sorted(corners[0::2]), sorted(corners[1::2])
        return [run for run in self.runs if left - 2 <= run.x < right and bottom - 2 <= run.y < top]

    def text_within(self, box: Any) -> str:
        """The text that starts in the box; nothing if it is too long to fit in it."""
        runs = self.runs_within(box)
        least_width = sum(len(run.text.strip()) * run.size * 0.35 for run in runs)
        fits = runs and least_width <= abs(box[2] - box[0])
        return "".join(run.text for run in runs) if fits else ""


def _field(widget: Any) -> tuple[str, str]:
    """A form field's name and value, either of which it may inherit."""
    name, value = "", None
    for _ in range(_DEEPEST_NESTING):
        name = name or string(entry(widget, "/TU") or entry(widget, "/T"))
        value = entry(widget, "/V") if value is None else value
        widget = entry(widget, "/Parent")
    if isinstance(value, pypdf.generic.NameObject):  # a box or a button
        return name, "" if value == "/Off" else value[1:]
    values = value if isinstance(value, list) else [value]
    return name, ", ".join(map(string, values))
