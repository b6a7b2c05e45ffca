"""Reads a page's glyphs from PDFium, and groups them into words and lines.

A line here ends at any wide gap, so it never spans two columns or two cells of a table.
"""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word, same_row, union
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT

_WIDE_GAP = 0.9  # of the font size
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


class _Style(NamedTuple):
    """What the glyphs of one text object share."""

    size: float
    bold: bool
    turns: int  # quarter turns of the page that make the text upright
    origin: tuple[float, float]
    hidden: bool
    monospaced: bool
    is_pale: bool  # white or clear, so it shows only on a darker ground


@dataclass(slots=True)
class _Glyphs:
    """One or more glyphs in a row, from one text object."""

    text: str
    rect: tuple[float, float, float, float]  # left, bottom, right, top, as the file counts
    style: _Style
    unmapped: int
    space_before: bool
    space_after: bool


class PageText(NamedTuple):
    """A page's lines, in the order in which they were drawn."""

    lines: list[TextLine]
    turn_to: int | None  # the rotation that makes most text upright, if the page has another
    width: float
    height: float
    hidden_chars: int  # drawn with no ink, or too small to see
    pale: list[tuple[int, tuple[float, float, float, float]]]  # each white word's length and place


def read_lines(page: Any, text_page: Any) -> PageText:
    bounds = page.get_bbox()
    glyphs = _join_accents(list(_read_glyphs(text_page.raw, text_page.get_text_range(), bounds)))
    directions: Counter[int] = Counter()
    for glyph in glyphs:
        directions[glyph.style.turns] += len(glyph.text)
    turns = max(directions, key=directions.__getitem__, default=0)
    frame = _turn(bounds, turns)
    lines: list[TextLine] = []
    for direction in directions:
        group = [glyph for glyph in glyphs if glyph.style.turns == direction]
        own_frame = _turn(bounds, direction)
        found = _group_lines(_group_words(group, own_frame))
        if direction != turns:
            found = [_sideways(line, own_frame, turns - direction, frame) for line in found]
        lines += found
    hidden = sum(len(glyph.text) for glyph in glyphs if glyph.style.hidden)
    turn_to = None if page.get_rotation() == 90 * turns else 90 * turns
    pale = [(len(glyph.text), glyph.rect) for glyph in glyphs if glyph.style.is_pale]
    return PageText(lines, turn_to, frame.width, frame.bottom - frame.top, hidden, pale)


def _turn(rect: tuple[float, float, float, float], turns: int) -> Box:
    """The rectangle after so many clockwise quarter turns, with y counted downwards."""
    left, bottom, right, top = rect
    if turns % 2:
        return Box(bottom, left, top, right) if turns == 1 else Box(-top, -right, -bottom, -left)
    return Box(-right, bottom, -left, top) if turns else Box(left, -top, right, -bottom)


def _moved(box: Box, x: float, y: float) -> Box:
    return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)


def _sideways(line: TextLine, own_frame: Box, turns: int, frame: Box) -> TextLine:
    """A line that runs across the rest, such as an axis label, as one word."""
    left, top, right, bottom = _moved(line.box, own_frame.left, own_frame.top)
    box = _moved(_turn((left, -bottom, right, -top), turns % 4), -frame.left, -frame.top)
    text = "".join(f" {w.text}" if w.space_before else w.text for w in line.words).strip()
    return TextLine([Word(text, box, box.y, line.size, space_before=True, space_after=True)])


def _read_glyphs(text_page: Any, text: str, bounds: tuple[float, ...]) -> Iterator[_Glyphs]:
    """Leaves out those that are off the page, and those drawn again to look bold."""
    indexes = range(raw.FPDFText_CountChars(text_page))
    if len(text) != len(indexes) or not text.isascii():  # `text` may skip or replace some glyphs
        codes = map(partial(raw.FPDFText_GetUnicode, text_page), indexes)
        text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
    errors = [*map(partial(raw.FPDFText_HasUnicodeMapError, text_page), indexes)]
    if 1 in errors:  # the code of such a glyph means nothing, even if it is a tab's
        pairs = zip(text, errors, strict=True)
        text = "".join("\0" if error and char < " " else char for char, error in pairs)
    text = text.translate(_HYPHEN_AT_LINE_END)
    styles: dict[bytes, _Style] = {}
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
        last = _Glyphs(text[start:end], rect, style, errors[start:end].count(1), spaced, after)
        yield last


def _stretches(text_page: Any, text: str) -> Iterator[tuple[int, int, Any]]:
    """Words, cut where the text object changes. A call into PDFium for each glyph is slow."""
    object_at = partial(raw.FPDFText_GetTextObject, text_page)
    # To place an accent or to order right-to-left letters, every glyph's position is needed.
    one_by_one = _SEPARATE_ACCENT.search(text) or RIGHT_TO_LEFT.search(text)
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


def _read_style(text_page: Any, index: int, text_object: Any) -> _Style:
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), flags)
    font_size = raw.FPDFText_GetFontSize(text_page, index)
    size = abs(font_size) * math.hypot(matrix.c, matrix.d)
    mode = raw.FPDFTextObj_GetTextRenderMode(text_object)
    hidden = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    if not 1.5 <= size < 1e4:  # a Type 3 font may hold its scale itself, so measure a glyph
        _, bottom, _, top = _rect(text_page, index, index)
        size = max(0.1, top - bottom)
        hidden = hidden or size < 0.3
    angle = math.atan2(matrix.b, matrix.a) + (math.pi if font_size < 0 else 0)
    turns = round(angle / (math.pi / 2)) % 4 if math.isfinite(angle) else 0
    bold = bool(_BOLD_FONT.search(name.value)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    monospaced = bool(_MONOSPACED_FONT.search(name.value))
    *colour, opacity = ink = [ctypes.c_uint() for _ in "RGBA"]
    has_ink = raw.FPDFText_GetFillColor(text_page, index, *ink) and not hidden
    is_pale = bool(has_ink) and (min(part.value for part in colour) > 245 or opacity.value < 8)
    return _Style(round(size, 1), bold, turns, (x.value, y.value), hidden, monospaced, is_pale)


def _join_accents(glyphs: list[_Glyphs]) -> list[_Glyphs]:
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


def _crosses_out(slash: _Glyphs, sign: _Glyphs) -> bool:
    """TeX draws "≠" as a slash over "=", and the slash has the code of a "6"."""
    if unicodedata.category(sign.text[0]) != "Sm":
        return False
    (x, y), (slash_x, slash_y) = sign.rect[:2], slash.rect[:2]
    return abs(x - slash_x) < 0.25 * slash.style.size and abs(y - slash_y) < slash.style.size


def _is_under(letter: _Glyphs, accent: _Glyphs) -> bool:
    if letter.text in _COMBINING or not letter.text[0].isalpha():
        return False
    below, above = _turn(letter.rect, letter.style.turns), _turn(accent.rect, letter.style.turns)
    return below.left < above.x < below.right and abs(below.y - above.y) < 0.6 * letter.style.size


def _group_words(glyphs: list[_Glyphs], frame: Box) -> Iterator[Word]:
    group: list[tuple[_Glyphs, Box]] = []
    baseline = 0.0
    for glyph in glyphs:
        style = glyph.style
        box = _turn(glyph.rect, style.turns)
        own_baseline = baseline
        if not group or style is not group[-1][0].style:
            own_baseline = _turn(style.origin * 2, style.turns).top
        if group:
            last, last_box = group[-1]
            if (
                glyph.space_before
                or style.size != last.style.size
                or abs(own_baseline - baseline) > 0.1 * style.size
                or not -2 * style.size < box.left - last_box.right < 0.5 * style.size
            ):
                yield _word(group, baseline, frame)
                group = []
        group.append((glyph, box))
        baseline = own_baseline
    if group:
        yield _word(group, baseline, frame)


def _word(group: list[tuple[_Glyphs, Box]], baseline: float, frame: Box) -> Word:
    first, last = group[0][0], group[-1][0]
    text = "".join([glyph.text for glyph, _ in group])
    if not text.isascii():
        if len(RIGHT_TO_LEFT.findall(text)) == len(text):
            text = "".join(g.text for g, _ in sorted(group, key=lambda pair: -pair[1].left))
        # PDFium gives a character beyond U+FFFF as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    box = union([box for _, box in group]) if len(group) > 1 else group[0][1]
    return Word(
        text,
        _moved(box, -frame.left, -frame.top),
        baseline - frame.top,
        first.style.size,
        first.style.bold,
        first.space_before,
        last.space_after,
        sum([glyph.unmapped for glyph, _ in group]),
        first.style.monospaced,
    )


def _group_lines(words: Iterator[Word]) -> list[TextLine]:
    lines: list[list[Word]] = []
    for word in words:
        if lines and _continues(lines[-1], word):
            lines[-1].append(word)
        else:
            lines.append([word])
    return list(map(TextLine, lines))


def _continues(line: list[Word], word: Word) -> bool:
    last = line[-1]
    if word.baseline == last.baseline and word.size == last.size and word.text.isascii():
        return -2 * word.size < word.box.left - last.box.right < _WIDE_GAP * word.size
    largest = max(line[-3:], key=lambda other: other.size)
    size = min(largest.size, word.size)
    gap = word.box.left - last.box.right
    if RIGHT_TO_LEFT.search(last.text + word.text):
        gap = min(abs(word.box.overlap(other.box)) for other in line[-8:])
    is_initial = len(line) == 1 and len(last.text) <= 2 and last.size > 1.8 * word.size
    return same_row(largest, word) and -2 * size < gap < _WIDE_GAP * size and not is_initial
