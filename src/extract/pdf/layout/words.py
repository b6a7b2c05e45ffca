"""Groups glyphs that run the same way into words and lines.

A line here ends at any wide gap, so it never spans two columns or two cells of a table.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word, same_row, split_where, union
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.text.characters import join_surrogates

Rect = tuple[float, float, float, float]  # left, bottom, right, top, as the file counts

# Scripts that stack marks on their letters: India's, Thai, Lao, Tibetan, Burmese and Khmer.
STACKED = re.compile("[\u0900-\u109f\u1780-\u17ff]")
_WIDE_GAP = 0.9  # of the font size


class Style(NamedTuple):
    """What the glyphs of one text object share."""

    size: float
    bold: bool
    angle: int  # of the baseline, in degrees against the clock
    origin: tuple[float, float]
    monospaced: bool

    @property
    def turns(self) -> int:
        """The quarter turns of the page that make the text upright."""
        return round(self.angle / 90) % 4


@dataclass(slots=True)
class Glyphs:
    """One or more glyphs in a row, from one text object."""

    text: str
    rect: Rect
    style: Style
    unmapped: int
    space_before: bool
    space_after: bool


def turn(rect: Rect, turns: int) -> Box:
    """The rectangle after so many clockwise quarter turns, with y counted downwards."""
    left, bottom, right, top = rect
    if turns % 2:
        return Box(bottom, left, top, right) if turns == 1 else Box(-top, -right, -bottom, -left)
    return Box(-right, bottom, -left, top) if turns else Box(left, -top, right, -bottom)


def moved(box: Box, x: float, y: float) -> Box:
    return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)


def lines_of(glyphs: list[Glyphs], frame: Box) -> list[TextLine]:
    """`frame` is the page, turned as these glyphs need."""
    lines = split_where(_group_words(glyphs, frame), lambda line, word: not _continues(line, word))
    return list(map(TextLine, lines))


def _group_words(glyphs: list[Glyphs], frame: Box) -> Iterator[Word]:
    group: list[tuple[Glyphs, Box]] = []
    baseline = 0.0
    turns = glyphs[0].style.turns if glyphs else 0
    for glyph in glyphs:
        style = glyph.style
        box = turn(glyph.rect, turns)
        own_baseline = baseline
        if not group or style is not group[-1][0].style:
            own_baseline = turn(style.origin * 2, turns).top
        if group:
            last, last_box = group[-1]
            if not last.text.isascii() and _is_same_cluster(group, glyph, box):
                own_baseline = baseline
            elif (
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


def _is_same_cluster(group: list[tuple[Glyphs, Box]], glyph: Glyphs, box: Box) -> bool:
    """PDFium measures a gap from the last glyph, which here may be a narrow mark over a letter.

    So it makes up spaces inside words. We measure from the letter.
    """
    last, last_box = group[-1]
    if not STACKED.match(last.text):
        return False
    size = glyph.style.size
    gap = box.left - max(other.right for _, other in group[-4:])
    widest = 0.08 if last.space_after else 0.16  # it may also list a real space out of its turn
    return -2.5 * size < gap < widest * size and abs(box.y - last_box.y) < 0.8 * size


def _word(group: list[tuple[Glyphs, Box]], baseline: float, frame: Box) -> Word:
    first, last = group[0][0], group[-1][0]
    text = "".join([glyph.text for glyph, _ in group])
    if not text.isascii():
        if len(RIGHT_TO_LEFT.findall(text)) == len(text):
            text = "".join(g.text for g, _ in sorted(group, key=lambda pair: -pair[1].left))
        text = join_surrogates(text)
    box = union([box for _, box in group]) if len(group) > 1 else group[0][1]
    return Word(
        text,
        moved(box, -frame.left, -frame.top),
        baseline - frame.top,
        first.style.size,
        first.style.bold,
        first.space_before,
        last.space_after,
        sum([glyph.unmapped for glyph, _ in group]),
        first.style.monospaced,
    )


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
