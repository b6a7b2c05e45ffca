"""Parts a page's text by the way it runs, before any of it is laid out.

Sideways text with an area to itself, such as a table, is laid out as a page of its own. Sideways
or slanted labels, of columns or of an axis, keep their places. Other slanted text is a watermark
or a stamp, and stands apart.
"""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word, group_rows, union
from odysseus_web_mcp.extract.pdf.layout.words import Glyphs, Rect, lines_of, moved, turn

_MOST_SKEW = 10  # degrees; a scan's text layer is seldom quite level
_NO_FRAME = Box(0, 0, 0, 0)


class Layer(NamedTuple):
    """Lines that run one way, as they stand once the page is turned by `rotation` degrees."""

    lines: list[TextLine]
    rotation: int
    width: float
    height: float

    @property
    def is_slanted(self) -> bool:
        return self.rotation % 90 != 0


def group_by_angle(glyphs: list[Glyphs], bounds: Rect) -> tuple[Layer, list[Layer]]:
    """The layer with the most text, and those that stand apart from it."""
    groups = _by_angle(glyphs)
    level = [angle for angle in groups if angle % 90 == 0]
    rotation = max(level, key=lambda angle: _length(groups[angle]), default=0)
    main = _layer(groups.pop(rotation, []), rotation, bounds)
    frame = turn(bounds, rotation // 90)
    labels: list[TextLine] = []
    apart = []
    for angle, group in groups.items():
        if angle % 90:
            layer = Layer(lines_of([_level(g, angle) for g in group], _NO_FRAME), angle, 0, 0)
            boxes = [_foot(line, angle, rotation, frame) for line in layer.lines]
            is_apart = not _is_row_of_labels(layer.lines, boxes)
        else:
            layer = _layer(group, angle, bounds)
            boxes = [_turned(line.box, angle, rotation, bounds) for line in layer.lines]
            is_apart = _is_block(layer.lines) and not _holds_text(union(boxes), main.lines)
        if is_apart:
            apart.append(layer)
        else:
            labels += map(_as_one_word, layer.lines, boxes)
    return main._replace(lines=main.lines + labels), apart


def _length(glyphs: list[Glyphs]) -> int:
    return sum([len(glyph.text) for glyph in glyphs])


def _by_angle(glyphs: list[Glyphs]) -> dict[int, list[Glyphs]]:
    counts = Counter([glyph.style.angle for glyph in glyphs])
    rounded = {}
    for angle, count in counts.items():
        square = 90 * round(angle / 90)
        is_square = abs(angle - square) <= _MOST_SKEW or count > 0.8 * len(glyphs)
        rounded[angle] = (square if is_square else angle) % 360
    groups = defaultdict(list)
    for glyph in glyphs:
        groups[rounded[glyph.style.angle]].append(glyph)
    return groups


def _layer(glyphs: list[Glyphs], rotation: int, bounds: Rect) -> Layer:
    frame = turn(bounds, rotation // 90)
    return Layer(lines_of(glyphs, frame), rotation, frame.width, frame.height)


def _rotated(x: float, y: float, degrees: int) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos - y * sin, x * sin + y * cos


def _level(glyph: Glyphs, angle: int) -> Glyphs:
    """Slanted glyphs as if the page were turned to level them. `rect` is the box around them."""
    left, bottom, right, top = glyph.rect
    size = glyph.style.size
    x, y = _rotated((left + right) / 2, (bottom + top) / 2, -angle)
    spread = sum(map(abs, _rotated(1, 0, angle)))
    half = max(0.1 * size, (right - left + top - bottom) / spread - size) / 2
    style = glyph.style._replace(angle=0, origin=_rotated(*glyph.style.origin, -angle))
    return replace(glyph, rect=(x - half, y - size / 2, x + half, y + size / 2), style=style)


def _foot(line: TextLine, angle: int, rotation: int, frame: Box) -> Box:
    """A small box on the page, at the lower end of a slanted line."""
    ends = (_rotated(x, -line.box.y, angle) for x in (line.box.left, line.box.right))
    foot = max((turn(end * 2, rotation // 90) for end in ends), key=lambda box: box.top)
    half = line.size / 2
    return moved(Box(-half, -2 * half, half, 0), foot.left - frame.left, foot.top - frame.top)


def _is_row_of_labels(lines: list[TextLine], feet: list[Box]) -> bool:
    """A tiled watermark also stands in rows, but says the same in each place."""
    is_level = max(box.y for box in feet) - min(box.y for box in feet) < 2 * lines[0].size
    return is_level and len({line.text for line in lines}) > 2


def _turned(box: Box, own_rotation: int, rotation: int, bounds: Rect) -> Box:
    own_frame, frame = turn(bounds, own_rotation // 90), turn(bounds, rotation // 90)
    left, top, right, bottom = moved(box, own_frame.left, own_frame.top)
    turns = (rotation - own_rotation) // 90 % 4
    return moved(turn((left, -bottom, right, -top), turns), -frame.left, -frame.top)


def _is_block(lines: list[TextLine]) -> bool:
    """Rows of cells or of prose. The titles of columns make rows of one short line each."""
    rows = group_rows(lines)
    return sum(len(row) > 1 or len(row[0].words) > 7 for row in rows) >= max(2, len(rows) / 2)


def _holds_text(box: Box, lines: list[TextLine]) -> bool:
    return sum(not box.distance(line.box.x, line.box.y) for line in lines) > 1


def _as_one_word(line: TextLine, box: Box) -> TextLine:
    text = "".join(f" {w.text}" if w.space_before else w.text for w in line.words).strip()
    return TextLine([Word(text, box, box.y, line.size, space_before=True, space_after=True)])
