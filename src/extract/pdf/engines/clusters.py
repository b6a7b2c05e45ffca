"""Mends what PDFium makes of a syllable that is drawn in pieces, as in Thai, Tamil and Hindi.

A file gives such a syllable's letters once for all its pieces, as "ActualText". PDFium gives them
the first piece's box, so the rest looks like a space. It also sorts a line's pieces from the left,
which can move a mark past other letters, and then it may give the syllable twice.
"""

import ctypes
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.page_objects import Drawn, Rect, around
from odysseus_web_mcp.extract.pdf.layout.words import Glyphs

_WIDEST = 4  # of the font size; a wider one is a phrase and no syllable
_FARTHEST_MOVE = 200  # glyphs


def mend_clusters(glyphs: Sequence[tuple[bytes, Glyphs]], objects: Sequence[Drawn]) -> list[Glyphs]:
    """Each glyph comes with `bytes(handle)` of its text object."""
    texts = [item for item in objects if item.kind == raw.FPDF_PAGEOBJ_TEXT]
    orders = {bytes(text.handle): order for order, text in enumerate(texts)}
    syllables = _syllables(texts)
    given_by: dict[Rect, bytes] = {}
    mended: list[tuple[int, Glyphs]] = []
    for key, glyph in glyphs:
        order, place = orders.get(key, len(orders)), len(mended)
        if not glyph.text.isascii():
            whole = syllables.get(key)
            if whole and whole[2] - whole[0] < _WIDEST * glyph.style.size:
                if given_by.setdefault(whole, key) != key:
                    continue
                glyph = replace(glyph, rect=whole)
            if unicodedata.category(glyph.text[0]) == "Mn":
                while place > max(0, len(mended) - _FARTHEST_MOVE) and mended[place - 1][0] > order:
                    place -= 1
                if not place or mended[place - 1][0] not in (order - 1, order):
                    place = len(mended)  # it was not drawn right after a letter of this line
        mended.insert(place, (order, glyph))
    return [glyph for _, glyph in mended]


def _syllables(texts: Sequence[Drawn]) -> dict[bytes, Rect]:
    """The box of the whole syllable, for each of its pieces."""
    spans: dict[bytes, list[Drawn]] = {}
    for text in texts:
        span = _span_of(text.handle)
        if span:
            spans.setdefault(span, []).append(text)
    boxes: dict[bytes, Rect] = {}
    for pieces in spans.values():
        if len(pieces) > 1:
            whole = around(piece.rect for piece in pieces)
            boxes |= {bytes(piece.handle): whole for piece in pieces}
    return boxes


def _span_of(handle: Any) -> bytes:
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, index)
        if raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, ctypes.c_ulong()):
            return bytes(mark)
    return b""
