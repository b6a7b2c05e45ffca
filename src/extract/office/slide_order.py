"""Puts a slide's shapes in the order in which they are read, whatever order they were drawn in.

The slide is cut in two along its widest empty band, and so on. So a heading stays with the text
nearest to it, whether the slide is laid out in rows or in columns.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

_Shape = TypeVar("_Shape")
_MAX_CUT_SHAPES = 150
_MARGIN = 0.1  # of a box's size. Text doesn't fill its box, and neighbours often overlap a little


class ShapeBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "ShapeBox") -> bool:
        is_beside = self.left > other.right or other.left > self.right
        return not (is_beside or self.top > other.bottom or other.top > self.bottom)


def in_reading_order(shapes: Sequence[tuple[ShapeBox | None, _Shape]]) -> list[_Shape]:
    """A shape with no known place stays after the one that was drawn before it."""
    boxes = {number: box for number, (box, _) in enumerate(shapes) if box}
    ranks = {number: rank for rank, number in enumerate(_ordered(list(boxes), boxes))}
    for number in range(len(shapes)):
        ranks.setdefault(number, ranks.get(number - 1, -1))
    return [shapes[number][1] for number in sorted(range(len(shapes)), key=ranks.__getitem__)]


def _ordered(numbers: list[int], boxes: dict[int, ShapeBox]) -> list[int]:
    by_top = sorted(numbers, key=lambda number: (boxes[number].top, boxes[number].left))
    if not 1 < len(numbers) <= _MAX_CUT_SHAPES:
        return by_top
    widest, halves = 0.0, None
    for side in (1, 0):  # rows win a tie
        line = sorted(by_top, key=lambda number: boxes[number][side])
        inner_end = end = None
        for index, number in enumerate(line):
            low, high = boxes[number][side], boxes[number][side + 2]
            margin = _MARGIN * (high - low)
            is_apart = inner_end is not None and low + margin >= inner_end
            if is_apart and end is not None and (halves is None or low - end > widest):
                widest, halves = low - end, (line[:index], line[index:])
            end = high if end is None else max(end, high)
            inner_end = high - margin if inner_end is None else max(inner_end, high - margin)
    return by_top if halves is None else [n for half in halves for n in _ordered(half, boxes)]
