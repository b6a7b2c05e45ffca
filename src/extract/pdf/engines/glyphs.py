"""Reads a page's glyphs from PDFium."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.clusters import mend_clusters
from odysseus_web_mcp.extract.pdf.engines.letters import FontLetters
from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine
from odysseus_web_mcp.extract.pdf.layout.angles import Layer, group_by_angle
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.extract.pdf.layout.words import STACKED, Glyphs, Style, turn

_HYPHEN_AT_LINE_END = {2: "-", 0xFFFE: "-"}  # PDFium's marks for it
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|(?:cm|sf)\w?bx", re.IGNORECASE)
_MONOSPACED_FONT = re.compile(rb"(?i:courier|consol|menlo|monaco)|Mono(?!t)|MonL|(?:CM|SF)S?L?TT")
_RECTS = raw.FS_RECTF(), raw.FS_RECTF()  # for PDFium to write into
_COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
)
_SEPARATE_ACCENT = re.compile(r"[´ˆ˜¯ˉ˘˙¨˚˝ˇ¸˛]|[^\W\d][`^~]|[`^~][aeinouAEINOUı]")


class PageText(NamedTuple):
    """A page's lines, in the order in which they were drawn."""

    lines: list[TextLine]
    turn_to: int | None  # the rotation that makes most text upright, if the page has another
    width: float
    height: float
    apart: list[Layer]  # a sideways table, or a watermark


def read_lines(letters: FontLetters) -> PageText:
    page = letters.page
    bounds = page.get_bbox()
    read = list(_read_glyphs(letters, bounds))
    if STACKED.search(letters.text):
        glyphs = mend_clusters(read, letters.objects)
    else:
        glyphs = [glyph for _, glyph in read]
    main, apart = group_by_angle(_join_accents(glyphs), bounds)
    turn_to = None if page.get_rotation() == main.rotation else main.rotation
    return PageText(main.lines, turn_to, main.width, main.height, apart)


def read_rows(letters: FontLetters) -> Iterator[list[str]]:
    """Each line's glyphs and spaces from the left, by their places alone.

    On a right-to-left page, PDFium's own order, spaces and line ends can't be trusted.
    """
    orders = {bytes(item.handle): order for order, item in enumerate(letters.objects)}
    read = _read_glyphs(letters, letters.page.get_bbox())
    rows: list[list[tuple[Box, Glyphs]]] = []
    as_drawn = sorted(read, key=lambda pair: orders.get(pair[0], 0))
    for glyph in mend_clusters(as_drawn, letters.objects):
        box = turn(glyph.rect, glyph.style.turns)
        if not rows or abs(rows[-1][0][0].y - box.y) > 0.8 * glyph.style.size:
            rows.append([])
        rows[-1].append((box, glyph))
    for row in rows:
        marks = [pair for pair in row if unicodedata.combining(pair[1].text[0])]
        bases = [pair for pair in row if not unicodedata.combining(pair[1].text[0])] or marks
        bases.sort(key=lambda pair: pair[0].x)
        middles = [(one.x + other.x) / 2 for (one, _), (other, _) in pairwise(bases)]
        for box, mark in marks:
            bases[bisect(middles, box.x)][1].text += mark.text
        texts, right = [], bases[0][0].right
        for box, glyph in bases:
            if box.left - right > 0.13 * glyph.style.size:
                texts.append(" ")
            texts.append(glyph.text)
            right = max(right, box.right)
        yield texts


def _read_glyphs(letters: FontLetters, bounds: tuple[float, ...]) -> Iterator[tuple[bytes, Glyphs]]:
    """Each with its text object. Leaves out those off the page, or drawn again to look bold."""
    text_page, errors = letters.text_page.raw, letters.unmapped
    text = letters.text.translate(_HYPHEN_AT_LINE_END)
    styles: dict[bytes, Style] = {}
    drawn: dict[tuple[str, int], list[tuple[float, float]]] = {}
    last = None
    for start, end, text_object in _stretches(text_page, text):
        rect = left, bottom, right, top = _rect(text_page, start, end - 1)
        is_on_page = bounds[0] <= right and left <= bounds[2] and bottom <= bounds[3]
        if not (is_on_page and bounds[1] <= top and right - left + top - bottom < 1e6):
            continue
        key = bytes(text_object)
        if key not in styles:
            styles[key] = _read_style(text_page, start, text_object)
        style = styles[key]
        places = drawn.setdefault((text[start:end], int(bottom) // 8), [])
        # The letters of a ligature share one box.
        if places and not (last and last.style is style and last.rect == rect):
            near = min((right - left) / (end - start), top - bottom) / 3
            if any(abs(left - x) + abs(bottom - y) < near for x, y in places[-40:]):
                continue
        places.append((left, bottom))
        before = text[start - 1 : start]
        after = text[end : end + 1].isspace() and not raw.FPDFText_IsGenerated(text_page, end)
        spaced = before.isspace() and before != "\n"
        last = Glyphs(text[start:end], rect, style, errors[start:end].count(1), spaced, after)
        yield key, last


def _stretches(text_page: Any, text: str) -> Iterator[tuple[int, int, Any]]:
    """Words, cut where the text object changes. A call into PDFium for each glyph is slow."""
    object_at = partial(raw.FPDFText_GetTextObject, text_page)
    # To place an accent or to order right-to-left letters, every glyph's position is needed.
    one_by_one = _SEPARATE_ACCENT.search(text) or RIGHT_TO_LEFT.search(text) or STACKED.search(text)
    for word in re.finditer(r"\S" if one_by_one else r"\S+", text):
        start, end = word.span()
        first = object_at(start)
        if end - start > 1 and bytes(first) != bytes(object_at(end - 1)):
            for index in range(start + 1, end):
                other = object_at(index)
                if bytes(other) != bytes(first):
                    yield start, index, first
                    start, first = index, other
        yield start, end, first


def _rect(text_page: Any, first: int, last: int) -> tuple[float, float, float, float]:
    one, other = _RECTS
    raw.FPDFText_GetLooseCharBox(text_page, first, one)
    if first == last:
        return one.left, one.bottom, one.right, one.top
    raw.FPDFText_GetLooseCharBox(text_page, last, other)
    left, bottom = min(one.left, other.left), min(one.bottom, other.bottom)
    return left, bottom, max(one.right, other.right), max(one.top, other.top)


def _read_style(text_page: Any, index: int, text_object: Any) -> Style:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), flags)
    font_size = raw.FPDFText_GetFontSize(text_page, index)
    size = abs(font_size) * math.hypot(matrix.c, matrix.d)
    mode = raw.FPDFTextObj_GetTextRenderMode(text_object)
    if not 1.5 <= size < 1e4:  # a Type 3 font may hold its scale itself, so measure a glyph
        _, bottom, _, top = _rect(text_page, index, index)
        size = max(0.1, top - bottom)
    angle = math.atan2(matrix.b, matrix.a) + (math.pi if font_size < 0 else 0)
    degrees = round(math.degrees(angle)) if math.isfinite(angle) else 0
    bold = bool(_BOLD_FONT.search(name.value)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    monospaced = bool(_MONOSPACED_FONT.search(name.value))
    return Style(round(size, 1), bold, degrees, (x.value, y.value), monospaced)


def _join_accents(glyphs: list[Glyphs]) -> list[Glyphs]:
    """An accent that is drawn over a letter becomes part of it."""
    joined = set()
    for index, accent in enumerate(glyphs):
        if accent.text in ("6", "\u0338"):
            for sign in glyphs[max(0, index - 1) : index + 2]:
                if index not in joined and _crosses_out(accent, sign):
                    sign.text = f"{sign.text[0]}\u0338{sign.text[1:]}"
                    sign.space_before |= accent.space_before
                    joined.add(index)
        if accent.text not in _COMBINING:
            continue
        nearby = glyphs[index + 1 : index + 3] + glyphs[max(0, index - 2) : index]
        if not accent.text.isascii():  # some programs draw a line's accents after its letters
            nearby += glyphs[max(0, index - 200) : index + 200]
        letter = next((glyph for glyph in nearby if _is_under(glyph, accent)), None)
        if letter:
            letter.text = letter.text.replace("ı", "i").replace("ȷ", "j") + _COMBINING[accent.text]
            joined.add(index)
            if letter is nearby[0] and index + 1 < len(glyphs):
                letter.space_before = accent.space_before
            elif index and index + 1 < len(glyphs) and accent.space_before:
                glyphs[index + 1].space_before &= glyphs[index - 1] is letter
    return [glyph for index, glyph in enumerate(glyphs) if index not in joined]


def _crosses_out(slash: Glyphs, sign: Glyphs) -> bool:
    """TeX draws "≠" as a slash over "=", and the slash has the code of a "6"."""
    if unicodedata.category(sign.text[0]) != "Sm":
        return False
    (x, y), (slash_x, slash_y) = sign.rect[:2], slash.rect[:2]
    return abs(x - slash_x) < 0.25 * slash.style.size and abs(y - slash_y) < slash.style.size


def _is_under(letter: Glyphs, accent: Glyphs) -> bool:
    if letter.text in _COMBINING or not letter.text[0].isalpha():
        return False
    below, above = turn(letter.rect, letter.style.turns), turn(accent.rect, letter.style.turns)
    return below.left < above.x < below.right and abs(below.y - above.y) < 0.6 * letter.style.size
