"""Lists what a page draws, in the order drawn, with no more calls into PDFium than it must."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

Rect = tuple[float, float, float, float]  # left, bottom, right, top, as the file counts
Colour = tuple[int, int, int, int]  # red, green, blue and opacity, to 255

TINY = 2.1  # points of font size, below which nobody reads
MOST_PATHS = 10_000
_FLAT = 0.15  # of a letter's usual width
_DEEPEST_FORM = 30
_EDGES = [ctypes.c_float() for _ in "lbrt"]  # for PDFium to write into
_MATRIX = raw.FS_MATRIX()
_CHANNELS = [ctypes.c_uint() for _ in "rgba"]


class Drawn(NamedTuple):
    """A piece of text, a path, an image or a shading."""

    handle: Any
    kind: int
    rect: Rect
    forms: tuple[Any, ...]  # that hold it, from the outermost
    matrix: Any  # from the innermost form's space to the page's; None outside a form


def page_objects(page: Any) -> list[Drawn]:
    """Of a map's paths only the first MOST_PATHS are listed, to bound the memory."""
    count = raw.FPDFPage_CountObjects(page.raw)
    objects, paths = [], 0
    for item in _walk(raw.FPDFPage_GetObject, page.raw, count, (), None):
        paths += item.kind == raw.FPDF_PAGEOBJ_PATH
        if item.kind != raw.FPDF_PAGEOBJ_PATH or paths <= MOST_PATHS:
            objects.append(item)
    return objects


def _walk(
    get: Any, holder: Any, count: int, forms: tuple[Any, ...], matrix: Any
) -> Iterator[Drawn]:
    left, bottom, right, top = _EDGES
    for index in range(count):
        handle = get(holder, index)
        kind = raw.FPDFPageObj_GetType(handle)
        if kind != raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
            rect = left.value, bottom.value, right.value, top.value
            yield Drawn(handle, kind, matrix.on_rect(*rect) if matrix else rect, forms, matrix)
        elif len(forms) < _DEEPEST_FORM:
            own = matrix_of(handle).multiply(matrix) if matrix else matrix_of(handle)
            inside = raw.FPDFFormObj_CountObjects(handle)
            yield from _walk(raw.FPDFFormObj_GetObject, handle, inside, (*forms, handle), own)


def matrix_of(handle: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix)


def font_size(text: Drawn) -> float:
    size = ctypes.c_float()
    raw.FPDFTextObj_GetFontSize(text.handle, size)
    matrix = matrix_of(text.handle).multiply(text.matrix) if text.matrix else matrix_of(text.handle)
    return abs(size.value) * math.hypot(matrix.c, matrix.d)


def is_flat(text: Drawn, thinnest: float) -> bool:
    """Whether it is squeezed or sheared into a streak."""
    matrix = _MATRIX
    raw.FPDFPageObj_GetMatrix(text.handle, matrix)
    if text.matrix:
        matrix = matrix_of(text.handle).multiply(text.matrix)
    a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
    longest = max(math.hypot(a, b), math.hypot(c, d))
    share = abs(a * d - b * c) / longest**2 if longest else 0
    return share < _FLAT and share * font_size(text) < thinnest


def colour_of(handle: Any, is_stroke: bool = False) -> Colour:
    red, green, blue, opacity = _CHANNELS
    read = raw.FPDFPageObj_GetStrokeColor if is_stroke else raw.FPDFPageObj_GetFillColor
    if not read(handle, red, green, blue, opacity):
        return 0, 0, 0, 255
    return red.value, green.value, blue.value, opacity.value


def area(rect: Rect) -> float:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def around(rects: Iterable[Rect]) -> Rect:
    lefts, bottoms, rights, tops = zip(*rects, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def holds(outer: Rect, inner: Rect, slack: float = 1) -> bool:
    return (
        outer[0] - slack <= inner[0]
        and outer[1] - slack <= inner[1]
        and inner[2] <= outer[2] + slack
        and inner[3] <= outer[3] + slack
    )


def glyphs_by_object(text_page: Any) -> dict[bytes, list[int]]:
    """The indexes of each text object's glyphs, under `bytes(handle)`."""
    indexes: dict[bytes, list[int]] = {}
    handle = text_page.raw
    for index in range(text_page.count_chars()):
        indexes.setdefault(bytes(raw.FPDFText_GetTextObject(handle, index)), []).append(index)
    return indexes
