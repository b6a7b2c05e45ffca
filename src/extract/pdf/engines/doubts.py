"""Picks the text that might not show. It decides nothing, but spares most pages a drawing.

Text is in doubt if it is pale, clear, inkless, tiny, flat, clipped, off the page or in a layer; if
a box, picture, field or annotation is drawn over it; or if it lies on a box of its own colour, a
picture or a pattern. Text that no font here can draw is not noticed.

A scan is a page that pictures fill, with nearly all its text inkless or beneath them. That text is
its transcript, and is in doubt only under a box, be it drawn or part of the picture.
"""

import ctypes
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.annotations import painted_areas
from odysseus_web_mcp.extract.pdf.engines.page_objects import (
    MOST_PATHS,
    TINY,
    Colour,
    Drawn,
    Rect,
    area,
    colour_of,
    font_size,
    holds,
    is_flat,
    matrix_of,
)

_PALE = 225
_SAME_COLOUR = 40
_THINNEST_COVER = 2.5  # points; a rule or an underline hides nothing
_SMALL_PAGE = 500  # points; a viewer enlarges a smaller one
_MOST_COVERS = 500  # with more, drawing costs less than comparing
_MOST_CLIP_POINTS = 6
_INKLESS = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_LAYERED_FORM = re.compile(rb"/OC\s{0,9}(?:\d{1,9}\s{1,9}\d{1,9}\s{1,9}R|<<)")
_PATTERN_COLOURS = ((255, 255, 255), (191, 191, 191))  # what PDFium calls one


class FileTraits(NamedTuple):
    """What PDFium doesn't say of an object, but the file's bytes show that it may have."""

    has_layered_forms: bool  # a form's dictionary is never compressed
    has_patterns: bool  # a gradient's seldom is


def traits_of(body: bytes) -> FileTraits:
    return FileTraits(bool(_LAYERED_FORM.search(body)), b"/PatternType" in body)


@dataclass(slots=True)
class Doubt:
    text: Drawn
    is_inkless: bool
    is_tiny: bool = False
    is_under_box: bool = False
    is_under_picture: bool = False
    is_transcript: bool = False
    is_slight: bool = False  # it only lies on a large picture


class _Cover(NamedTuple):
    order: int
    rect: Rect
    colour: Colour | None  # a picture has none


def off_page(objects: Sequence[Drawn], bounds: Rect) -> list[Drawn]:
    """The text that lies wholly beside the page, as the other half of a spread does."""
    left, bottom, right, top = bounds
    return [
        item
        for item in objects
        if item.kind == raw.FPDF_PAGEOBJ_TEXT
        and not (
            item.rect[0] < right
            and left < item.rect[2]
            and item.rect[1] < top
            and bottom < item.rect[3]
        )
    ]


def find_doubts(page: Any, objects: Sequence[Drawn], traits: FileTraits) -> list[Doubt]:
    orders = [order for order, item in enumerate(objects) if item.kind == raw.FPDF_PAGEOBJ_TEXT]
    if not orders:
        return []
    texts, bounds = [objects[order] for order in orders], page.get_bbox()
    modes = [raw.FPDFTextObj_GetTextRenderMode(text.handle) for text in texts]
    inks = np.array([colour_of(text.handle) for text in texts])
    rects = np.array([text.rect for text in texts])
    inkless = np.isin(modes, _INKLESS) | (inks[:, 3] == 0)
    covers = [*_covers(objects), *(_Cover(len(objects), r, (0,) * 4) for r in painted_areas(page))]
    if sum(item.kind == raw.FPDF_PAGEOBJ_PATH for item in objects) >= MOST_PATHS:
        covers.append(_Cover(len(objects), bounds, (0,) * 4))  # for those that were not listed
    is_filled = sum(area(cover.rect) for cover in covers if not cover.colour) > area(bounds) / 2
    if traits.has_patterns:  # each may be one, and then is like a picture beneath the text
        patterns = (c for c in covers if c.colour and c.colour[:3] in _PATTERN_COLOURS)
        covers += [_Cover(-1, cover.rect, None) for cover in patterns]
    overlaps = _overlaps(np.array(orders), rects, inks, covers, area(bounds))
    boxed, pictured, on_its_like, on_large_picture = overlaps
    pale = (inks[:, :3].min(axis=1) > _PALE) | (inks[:, 3] < 40)
    outlined = np.equal(modes, raw.FPDF_TEXTRENDERMODE_STROKE)
    sticks_out = (rects[:, :2] < bounds[:2]).any(axis=1) | (rects[:, 2:] > bounds[2:]).any(axis=1)
    doubted = inkless | pale | outlined | sticks_out | boxed | pictured | on_its_like
    sizes = rects[:, 2:] - rects[:, :2]
    transcript = (inkless | pictured) & ~boxed
    is_scan = is_filled and sizes[inkless | pictured, 0].sum() > 0.7 * sizes[:, 0].sum()
    is_blank = sizes.max(axis=1) == 0  # a space, which draws nothing anyway
    is_thin = sizes.min(axis=1) < TINY
    longest = max(bounds[2] - bounds[0], bounds[3] - bounds[1])
    tiny = TINY * min(1, longest / _SMALL_PAGE)
    doubts = []
    for index in np.flatnonzero(~is_blank).tolist():
        text = texts[index]
        if is_scan and transcript[index]:
            doubts.append(Doubt(text, bool(inkless[index]), is_transcript=True))
            continue
        is_tiny = bool(is_thin[index]) and font_size(text) < tiny
        if is_flat(text, tiny):  # its ink shows no letters
            doubts.append(Doubt(text, is_inkless=True))
        elif doubted[index] or is_tiny or _is_restricted(text, traits.has_layered_forms):
            flags = bool(boxed[index]), bool(pictured[index])
            doubts.append(Doubt(text, bool(inkless[index]), is_tiny, *flags))
        elif on_large_picture[index]:
            doubts.append(Doubt(text, is_inkless=False, is_slight=True))
    return doubts


def quick_doubts(objects: Sequence[Drawn], doubts: Sequence[Doubt]) -> list[Doubt]:
    """Those that can be settled without drawing a large picture, or a plot of many shapes."""
    if sum(item.kind != raw.FPDF_PAGEOBJ_TEXT for item in objects) > _MOST_COVERS:
        return []
    return [doubt for doubt in doubts if not (doubt.is_transcript or doubt.is_slight)]


def _covers(objects: Sequence[Drawn]) -> Iterator[_Cover]:
    fill, stroke, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    for order, (handle, kind, rect, _, _) in enumerate(objects):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind != raw.FPDF_PAGEOBJ_PATH:
            yield _Cover(order, rect, None)
        elif min(rect[2] - rect[0], rect[3] - rect[1]) >= _THINNEST_COVER:
            raw.FPDFPath_GetDrawMode(handle, fill, stroke)
            if fill.value:
                yield _Cover(order, rect, colour_of(handle))
            elif raw.FPDFPageObj_GetStrokeWidth(handle, width) and width.value >= _THINNEST_COVER:
                yield _Cover(order, rect, colour_of(handle, is_stroke=True))


def _overlaps(
    orders: Any, rects: Any, inks: Any, covers: Sequence[_Cover], page_area: float
) -> Any:
    """For each text: is it under a box, under a picture, on its like, and on a large picture?"""
    boxed, pictured, on_its_like, on_large_picture = found = np.zeros((4, len(orders)), bool)
    if len(covers) > _MOST_COVERS:
        boxed[:] = True
        pictured[:] = any(cover.colour is None for cover in covers)
        return found
    lefts, bottoms, rights, tops = rects.T
    for order, (left, bottom, right, top), colour in covers:
        meets = (
            (lefts < right - 1) & (left + 1 < rights) & (bottoms < top - 1) & (bottom + 1 < tops)
        )
        if not meets.any():
            continue
        if colour:
            boxed |= meets & (orders < order)
            on_its_like |= meets & (abs(inks[:, :3] - colour[:3]).max(axis=1) < _SAME_COLOUR)
        else:
            pictured |= meets & (orders < order)
            if area((left, bottom, right, top)) < page_area / 10:
                on_its_like |= meets
            else:
                on_large_picture |= meets
    return found


def _is_restricted(text: Drawn, has_layered_forms: bool) -> bool:
    """Whether a layer, a mask or a clip bears on it, or on a form that holds it."""
    if has_layered_forms and text.forms:
        return True
    matrix = None
    for handle in (*text.forms, text.handle):
        if _is_in_layer(handle):
            return True
        if raw.FPDFPageObj_HasTransparency(handle) and (
            handle is text.handle or colour_of(handle)[3] < 255
        ):
            return True
        clip = raw.FPDFPageObj_GetClipPath(handle)
        for path in range(raw.FPDFClipPath_CountPaths(clip)):
            rect = _clip_rect(clip, path)
            if not rect or not holds(matrix.on_rect(*rect) if matrix else rect, text.rect):
                return True
        if handle is not text.handle:
            matrix = matrix_of(handle).multiply(matrix) if matrix else matrix_of(handle)
    return False


def _is_in_layer(handle: Any) -> bool:
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        name, size = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(handle, index), name, 6, size)
        if bytes(name) == "OC\0".encode("utf-16-le"):
            return True
    return False


def _clip_rect(clip: Any, path: int) -> Rect | None:
    """None if it is no rectangle."""
    count = raw.FPDFClipPath_CountPathSegments(clip, path)
    if not 4 <= count <= _MOST_CLIP_POINTS:
        return None
    x, y, xs, ys = ctypes.c_float(), ctypes.c_float(), set(), set()
    for index in range(count):
        raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
        xs.add(round(x.value))
        ys.add(round(y.value))
    return (min(xs), min(ys), max(xs), max(ys)) if len(xs) == len(ys) == 2 else None
