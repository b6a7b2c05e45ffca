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
from odysseus_web_mcp.extract.pdf.layout.forms import Field

# pypdf logs every flaw that it meets, and quotes the file when it does.
logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)

_LONGEST_STREAM = 30_000_000
_DEEPEST_NESTING = 8
_HIDDEN = 2 | 32  # an annotation's flags
_PUSH_BUTTON = 1 << 16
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
        return RawPage(text)

    def fields(self, number: int) -> list[Field]:
        """Those of the form's fields that the page shows."""
        fields = []
        with _stream_limits():
            for reference in _entry(self._reader.pages[number - 1], "/Annots") or ():
                with suppress(Exception):  # a broken annotation doesn't spoil the others
                    widget = reference.get_object()
                    is_shown = not (_entry(widget, "/F") or 0) & _HIDDEN
                    is_button = (_inherited(widget, "/Ff") or 0) & _PUSH_BUTTON
                    if _entry(widget, "/Subtype") == "/Widget" and is_shown and not is_button:
                        fields.append(_field(widget))
        return fields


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


def _inherited(widget: Any, *keys: str) -> Any:
    """The first of these entries that the widget has, or else its nearest parent."""
    for _ in range(_DEEPEST_NESTING):
        for key in keys:
            if _entry(widget, key) not in (None, ""):
                return widget[key]
        widget = _entry(widget, "/Parent")
    return None


def _field(widget: Any) -> Field:
    name, value = _string(_inherited(widget, "/TU", "/T")), _inherited(widget, "/V")
    x1, y1, x2, y2 = map(float, _entry(widget, "/Rect") or (0, 0, 0, 0))
    rect = min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)
    if _inherited(widget, "/FT") == "/Btn":
        # The buttons of a group share one value, so each one's own state tells which is chosen.
        states = _entry(_entry(widget, "/AP"), "/N")
        state = "/" + _string(value or _entry(widget, "/AS")).removeprefix("/")
        if isinstance(states, dict) and "/BBox" not in states and state not in states:
            state = _string(_entry(widget, "/AS"))
        elif _entry(widget, "/AS") == "/Off" and "/V" not in widget:
            state = "/Off"
        return Field(name, "" if state == "/Off" else state[1:], rect, True)
    options = (option.get_object() for option in _inherited(widget, "/Opt") or ())
    shown = {_string(pair[0]): _string(pair[-1]) for pair in options if isinstance(pair, list)}
    values = map(_string, value if isinstance(value, list) else [value])
    return Field(name, ", ".join(shown.get(each, each) for each in values), rect, False)
