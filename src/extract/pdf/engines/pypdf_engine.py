"""What pypdf does better than PDFium: right-to-left text, form fields, XMP and damaged files."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from io import BytesIO
from typing import Any, NamedTuple

import pypdf

from odysseus_web_mcp.extract.pdf.engines.engine import LockedError, NoPagesError, RawPage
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
    def __init__(self, body: bytes) -> None:
        with _stream_limits():
            self._reader = pypdf.PdfReader(BytesIO(body[max(0, body.find(b"%PDF-", 0, 1100)) :]))
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                raise LockedError

    def rewritten(self) -> bytes:
        """A sound copy, for PDFium to read in place of a file that it refuses."""
        copy = BytesIO()
        with _stream_limits():
            if _entry(_entry(self._reader.root_object, "/Pages"), "/Kids") == []:
                raise NoPagesError
            writer = pypdf.PdfWriter(clone_from=self._reader)
            writer.pdf_header = "%PDF-1.7"
            writer.write(copy)
        return copy.getvalue()

    def is_portfolio(self) -> bool:
        with _stream_limits():
            return "/Collection" in self._reader.root_object

    def xmp_title(self) -> str:
        with _stream_limits():
            xmp = self._reader.xmp_metadata
            titles = xmp.dc_title if xmp else None
        return _string(next(iter((titles or {}).values()), ""))

    def page(self, number: int) -> RawPage:
        runs: list[_Run] = []

        def note_run(text: str, cm: Any, tm: Any, _font: Any, size: float) -> None:
            if text:
                scale, _, _, _, x, y = pypdf.mult(tm, cm)
                runs.append(_Run(text, x, y, abs(size * scale)))

        with _stream_limits():
            page = self._reader.pages[number - 1]
            text = page.extract_text(visitor_text=note_run)
            if RIGHT_TO_LEFT.search(text) and "".join(run.text for run in runs) == text:
                text = in_reading_order(_with_spaces(_with_end_marks(runs)))
            fields = []
            with suppress(Exception):  # broken annotations don't spoil the text
                for reference in _entry(page, "/Annots") or ():
                    if _entry(reference.get_object(), "/Subtype") == "/Widget":
                        fields.append(_field(reference.get_object()))
        return RawPage(text, fields=tuple(fields))


class _Run(NamedTuple):
    """A piece of text, where it starts, and its font size."""

    text: str
    x: float
    y: float
    size: float


def _with_spaces(runs: list[_Run]) -> Iterator[tuple[str, float]]:
    """With a space at each wide gap, which pypdf leaves out when it reads from the right."""
    for last, run in zip([None, *runs], runs, strict=False):
        if last and not (last.text[-1].isspace() or run.text[0].isspace()):
            left = min(last, run, key=lambda piece: piece.x)
            if abs(run.x - last.x) > left.size * (0.7 * len(left.text) + 0.5):
                yield " ", (last.x + run.x) / 2
        yield run.text, run.x


def _with_end_marks(drawn: list[_Run]) -> list[_Run]:
    """pypdf parts a right-to-left run from the marks at its left, which are its end."""
    runs: list[_Run] = []
    for run in drawn:
        is_same_place = runs and (runs[-1].x, runs[-1].y) == (run.x, run.y)
        if is_same_place and _MARKS.fullmatch(runs[-1].text) and RIGHT_TO_LEFT.search(run.text):
            words = run.text.rstrip("\n")
            run = run._replace(text=words + runs.pop().text[::-1] + run.text[len(words) :])
        runs.append(run)
    return runs


def _entry(dictionary: Any, key: str) -> Any:
    """The value under `key`, with a reference followed; None if there is no such thing."""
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
