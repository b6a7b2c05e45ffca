"""Draws the page with and without the text in doubt. A glyph that changes no pixel is not seen.

Pieces of text that overlap are drawn in turns, so a figure that was typed over a covered one does
not vouch for it. A word that is only clipped stays whole. Inkless or pictured-over text stays where
the page shows print in its place: it is the transcript of a picture, or of letters drawn as shapes.
A scan's transcript stays, but for the words in whose place a light page is solid black.
"""

import ctypes
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.annotations import opaque_fields, painted_areas
from odysseus_web_mcp.extract.pdf.engines.doubts import Doubt
from odysseus_web_mcp.extract.pdf.engines.page_objects import (
    TINY,
    Drawn,
    Rect,
    area,
    around,
    colour_of,
    glyphs_by_object,
)

_SCALE = 1.5  # pixels a point
_MOST_PIXELS = 2_000_000
_MOST_TURNS = 4
_FAINTEST = 8  # of 255 shades
_BLACK = 60  # and darker
_EDGES = [ctypes.c_double() for _ in "lrbt"]  # for PDFium to write into


class _Canvas:
    """The part of the page that holds the doubts, not rotated."""

    def __init__(self, page: Any, rects: Sequence[Rect]) -> None:
        self._page = page
        bounds = page.get_bbox()
        left, bottom, right, top = around(rects)
        left, bottom = max(bounds[0], left - 2), max(bounds[1], bottom - 2)
        right, top = min(bounds[2], right + 2), min(bounds[3], top + 2)
        width, height = max(1, right - left), max(1, top - bottom)
        self._scale = scale = min(_SCALE, math.sqrt(_MOST_PIXELS / (width * height)))
        self.is_coarse = scale < 0.5  # as for a plan, whose small glyphs get a pixel or two
        self._whole = round((bounds[2] - bounds[0]) * scale), round((bounds[3] - bounds[1]) * scale)
        self._start = round((left - bounds[0]) * scale), round((bounds[3] - top) * scale)
        self._left = bounds[0] + self._start[0] / scale
        self._top = bounds[3] - self._start[1] / scale
        self.shape = math.ceil(height * scale), math.ceil(width * scale)
        self._flags = raw.FPDF_ANNOT if any(painted_areas(page)) else 0
        self._fields = opaque_fields(page)

    def draw(self) -> Any:
        height, width = self.shape
        turns = -self._page.get_rotation() // 90 % 4
        with closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            place = -self._start[0], -self._start[1], *self._whole
            raw.FPDF_RenderPageBitmap(bitmap, self._page, *place, turns, self._flags)
            pixels = bitmap.to_numpy().copy()
        for rect in self._fields:
            pixels[self.place(rect)] = 255
        return pixels

    def place(self, rect: Rect, trim: float = 0) -> tuple[slice, slice]:
        """Its pixels, less a share of its size on each side."""
        left, bottom, right, top = rect
        rows = self._span(self._top - top, self._top - bottom, trim)
        return rows, self._span(left - self._left, right - self._left, trim)

    def _span(self, start: float, end: float, trim: float) -> slice:
        margin = (end - start) * trim
        first, last = (start + margin) * self._scale, (end - margin) * self._scale
        return slice(max(0, math.floor(first)), max(0, math.floor(first) + 1, round(last)))


def unseen_glyphs(
    page: Any, text_page: Any, objects: Sequence[Drawn], doubts: Sequence[Doubt]
) -> Iterator[tuple[Doubt, list[int], bool]]:
    """Each doubt that has unseen glyphs, their indexes, and whether those are all that it has."""
    transcripts = [doubt for doubt in doubts if doubt.is_transcript]
    canvas = _Canvas(page, [page.get_bbox()] if transcripts else [d.text.rect for d in doubts])
    glyphs = glyphs_by_object(text_page)
    texts = [item for item in objects if item.kind == raw.FPDF_PAGEOBJ_TEXT]
    try:
        _set_active(texts, False)
        ground = canvas.draw()
        if transcripts:
            yield from _blacked_out(transcripts, text_page, glyphs, canvas, ground)
        to_draw = [doubt for doubt in doubts if _needs_drawing(doubt, canvas, ground)]
        for turn in _in_turns(canvas, to_draw):
            _set_active([doubt.text for doubt in turn], True)
            changed = _differs(canvas.draw(), ground)
            _set_active([doubt.text for doubt in turn], False)
            for doubt in turn:
                words = _words(
                    text_page, glyphs.get(bytes(doubt.text.handle), []), doubt.is_inkless
                )
                unseen = _unseen_of(doubt, words, text_page, canvas, ground, changed)
                if unseen and (doubt.is_inkless or doubt.is_under_picture):
                    unseen = _off_print(words, unseen, canvas, ground)
                if unseen:
                    yield doubt, unseen, len(unseen) == sum(map(len, words))
    finally:
        _set_active(texts, True)


def _needs_drawing(doubt: Doubt, canvas: _Canvas, ground: Any) -> bool:
    if not doubt.is_slight:
        return not doubt.is_transcript
    pixels = ground[canvas.place(doubt.text.rect, trim=0.02)][::2, ::2]
    return not _differs(pixels, _ink(doubt)).all()


def _blacked_out(
    transcripts: Sequence[Doubt],
    text_page: Any,
    glyphs: Mapping[bytes, Sequence[int]],
    canvas: _Canvas,
    ground: Any,
) -> Iterator[tuple[Doubt, list[int], bool]]:
    black = (ground[..., 0] < _BLACK) & (ground[..., 1] < _BLACK) & (ground[..., 2] < _BLACK)
    if black.mean() > 0.7:  # light print on black, which the transcript may just miss
        return
    for doubt in transcripts:
        unseen: list[int] = []
        for word in _split_words(text_page, glyphs.get(bytes(doubt.text.handle), [])):
            ends = (text_page.get_charbox(index, loose=True) for index in (word[0], word[-1]))
            pixels = black[canvas.place(around(ends), trim=0.25)]
            if pixels.size and pixels.mean() > 0.97:
                unseen += word
        if unseen:
            yield doubt, unseen, False


def take_off(texts: Sequence[Drawn]) -> None:
    """They are moved away too, since PDFium skips a text that has its like in the same place."""
    _set_active(texts, False)
    for text in texts:
        raw.FPDFPageObj_Transform(text.handle, 1, 0, 0, 1, -1e5, -1e5)


def _set_active(texts: Sequence[Drawn], is_active: bool) -> None:
    """What is not active is neither drawn nor read. The file stays as it is."""
    for text in texts:
        raw.FPDFPageObj_SetIsActive(text.handle, is_active)


def _differs(one: Any, other: Any) -> Any:
    changed = np.maximum(one, other) - np.minimum(one, other) > _FAINTEST
    return changed[..., 0] | changed[..., 1] | changed[..., 2]


def _in_turns(canvas: _Canvas, doubts: Sequence[Doubt]) -> list[list[Doubt]]:
    taken = np.zeros((_MOST_TURNS, *canvas.shape), bool)
    turns: list[list[Doubt]] = [[] for _ in range(_MOST_TURNS)]
    for doubt in reversed(doubts):  # if some must share a turn, let it be the lowest
        left, bottom, right, top = doubt.text.rect
        inset = min(right - left, top - bottom, 8) / 4  # neighbours may touch
        core = canvas.place((left + inset, bottom + inset, right - inset, top - inset))
        turn = next((n for n in range(_MOST_TURNS) if not taken[n][core].any()), -1)
        taken[turn][core] = True
        turns[turn].append(doubt)
    return list(filter(None, turns))


def _words(text_page: Any, indexes: Sequence[int], is_inkless: bool) -> list[dict[int, Rect]]:
    """The box of each glyph, by its index."""
    left, right, bottom, top = _EDGES
    handle, words = text_page.raw, []
    for word in _split_words(text_page, indexes):
        boxes = {}
        for index in word:
            raw.FPDFText_GetCharBox(handle, index, left, right, bottom, top)
            boxes[index] = left.value, bottom.value, right.value, top.value
            if is_inkless and not area(boxes[index]):  # OCR programs use fonts with no shapes
                boxes[index] = text_page.get_charbox(index, loose=True)
        words.append(boxes)
    return words


def _split_words(text_page: Any, indexes: Sequence[int]) -> list[list[int]]:
    handle = text_page.raw
    runs = groupby(indexes, lambda index: raw.FPDFText_GetUnicode(handle, index) == 0x20)
    return [list(word) for is_space, word in runs if not is_space]


def _unseen_of(
    doubt: Doubt,
    words: Sequence[dict[int, Rect]],
    text_page: Any,
    canvas: _Canvas,
    ground: Any,
    changed: Any,
) -> list[int]:
    indexes = [index for word in words for index in word]
    if doubt.is_inkless or (doubt.is_tiny and all(_is_tiny(text_page, i) for i in indexes)):
        return indexes
    is_covered = doubt.is_under_box or doubt.is_under_picture
    unseen: list[int] = []
    for word in words:
        # A glyph that this machine has no font for draws nothing, and proves nothing.
        drawn = {index: box for index, box in word.items() if box[3] - box[1] > 0.05 < area(box)}
        if drawn and _only_nicks_rules(
            doubt, canvas.place(around(drawn.values())), ground, changed
        ):
            unseen += word
            continue
        if not is_covered and any(_shows(box, canvas, changed) for box in drawn.values()):
            continue
        hidden = [index for index, box in drawn.items() if not _shows(box, canvas, changed)]
        if drawn and len(hidden) == len(drawn):
            unseen += word
        elif _has_letter(text_page, hidden):
            unseen += hidden
    # A minus or a decimal point is so small that the drawing may miss it.
    return unseen if len(unseen) == len(indexes) or _has_letter(text_page, unseen) else []


def _has_letter(text_page: Any, indexes: Sequence[int]) -> bool:
    return any(chr(raw.FPDFText_GetUnicode(text_page, index)).isalnum() for index in indexes)


def _ink(doubt: Doubt) -> Any:
    red, green, blue, _ = colour_of(doubt.text.handle)
    return np.array([blue, green, red], np.uint8)


def _only_nicks_rules(doubt: Doubt, place: tuple[slice, slice], ground: Any, changed: Any) -> bool:
    """White words across a table change the pixels of its rules, and can't be read for that."""
    marks = changed[place]
    if min(marks.shape) < 4 or not 0 < marks.mean() < 0.2:
        return False
    other = _differs(ground[place], _ink(doubt))
    columns, rows = other.all(axis=0), other.all(axis=1)
    if any(np.convolve(lines, [1, 1, 1, 1]).max() == 4 for lines in (columns, rows)):
        return False  # so thick a one is a ground to read them on
    return not (marks & ~columns & ~rows[:, None]).any()


def _is_tiny(text_page: Any, index: int) -> bool:
    """A Type 3 font may hold its scale itself, so the glyph is measured."""
    left, bottom, right, top = text_page.get_charbox(index, loose=True)
    return bool(max(right - left, top - bottom) < 1.25 * TINY)


def _shows(box: Rect, canvas: _Canvas, changed: Any) -> bool:
    """A tail that sticks out from under a box is not enough."""
    if changed[canvas.place(box, trim=-0.3 if canvas.is_coarse else 0.3)].any():
        return True
    pixels = changed[canvas.place(box, trim=0.1)]
    rows, columns = np.nonzero(pixels)  # an "L" or an "O" has nothing in its middle
    return len(rows) > 0 and bool(
        np.ptp(rows) + 1 >= pixels.shape[0] / 2 and np.ptp(columns) + 1 >= pixels.shape[1] / 2
    )


def _off_print(
    words: Sequence[dict[int, Rect]], unseen: list[int], canvas: _Canvas, ground: Any
) -> list[int]:
    """Those of the unseen glyphs in whose place the page shows no print."""
    hidden = set(unseen)
    left_out: list[int] = []
    for word in words:
        boxes = {index: box for index, box in word.items() if index in hidden}
        if boxes and not _is_print(ground[canvas.place(around(boxes.values()))]):
            left_out += boxes
    return left_out


def _is_print(pixels: Any) -> bool:
    """Sharp marks on an even ground, in most rows. A photograph or a box's edge is not that."""
    if min(pixels.shape[:2]) < 2:
        return False
    shades = pixels.mean(axis=2)
    steps = abs(np.diff(shades, axis=1))
    return bool((steps.max(axis=1) > 40).mean() > 0.4 and ((steps > 40).sum(axis=1) > 1).any())
