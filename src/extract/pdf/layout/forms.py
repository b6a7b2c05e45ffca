"""Writes a filled form's values and ticks into the lines of their printed labels.

A tick is `[x]` and an empty box `[ ]`, on the side of its label where the page has it. A value
follows the label to its left, or else the one just above. Any other value is a line of its own, if
it is in a grid of fields, and else is left for the list under the page.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word
from odysseus_web_mcp.extract.pdf.inline import TICKS
from odysseus_web_mcp.extract.pdf.layout.words import Rect, moved, turn

_MOST_FIELDS = 1000
_FURTHEST_LABEL = 20  # font sizes


class Field(NamedTuple):
    name: str  # the file's own, often as bare as "Text2"
    value: str  # empty if it isn't filled or ticked
    rect: Rect
    is_box: bool


def fill_in(
    lines: Sequence[TextLine], fields: Sequence[Field], bounds: Rect, rotation: int
) -> tuple[list[TextLine], list[Field]]:
    """The page's lines with the values in them, and the fields that found no place."""
    frame = turn(bounds, rotation // 90)
    boxes = [
        moved(turn(field.rect, rotation // 90), -frame.left, -frame.top)
        for field in fields[:_MOST_FIELDS]
    ]
    added: dict[TextLine, list[Word]] = {}
    alone, left_over = [], list(fields[_MOST_FIELDS:])
    for field, box in zip(fields, boxes, strict=False):
        text = " ".join(field.value.split())
        if field.is_box:
            text = TICKS[bool(text)]
        if not text:
            continue
        others = [other for other in boxes if other is not box]
        is_in_grid = any(_is_under(box, other) or _is_under(other, box) for other in others)
        label = _label_beside(box, field.is_box, lines, others)
        if not label and not is_in_grid:
            label = _label_above(box, lines)
            box = label.box._replace(left=label.box.right) if label else box
        size = label.size if label else min(10, max(4, box.height))
        baseline = label.baseline if label else box.y + 0.3 * size
        right = min(box.right, box.left + 0.5 * size * len(text))
        place = Box(box.left, baseline - 0.8 * size, right, baseline + 0.2 * size)
        word = Word(text, place, baseline, size, space_before=True, space_after=True, is_field=True)
        if label:
            added.setdefault(label, []).append(word)
        elif is_in_grid and box.area:
            alone.append(TextLine([word]))
        else:
            left_over.append(field)
    return [_with_words(line, added.get(line, [])) for line in lines] + alone, left_over


def _is_under(box: Box, other: Box) -> bool:
    is_same_column = abs(box.left - other.left) + abs(box.right - other.right) < 4
    return is_same_column and -2 < box.top - other.bottom < 6


def _label_beside(
    box: Box, is_tick: bool, lines: Sequence[TextLine], others: Sequence[Box]
) -> TextLine | None:
    """The nearest on its row, with no other field between. Only a tick's may be on the right."""
    row = [
        line
        for line in lines
        if box.top - 2 < line.middle < box.bottom + 2 and (is_tick or line.box.left < box.left)
    ]
    # Of a tall field's lines, the first.
    label = min(
        row, key=lambda line: (-round(line.box.overlap(box) / 4), line.middle), default=None
    )
    if label is None or -label.box.overlap(box) > _FURTHEST_LABEL * label.size:
        return None
    left, right = min(label.box.right, box.right), max(label.box.left, box.left)
    between = Box(left, box.top, right, box.bottom)
    return None if any(map(between.holds, others)) else label


def _label_above(box: Box, lines: Sequence[TextLine]) -> TextLine | None:
    above = [
        line
        for line in lines
        if line.box.overlap(box) > 0 and -line.size < box.top - line.baseline < 1.2 * line.size
    ]
    return max(above, key=lambda line: (line.baseline, -line.box.left), default=None)


def _with_words(line: TextLine, values: list[Word]) -> TextLine:
    """A value takes the place of the blank or the box that is printed for it."""
    if not values:
        return line
    words = [
        replace(word, text=word.text.rstrip("_")) if word.text.endswith("___") else word
        for word in line.words
        if word.text.strip("_☐□❏❑○") or all(word.box.overlap(v.box) <= 0 for v in values)
    ]
    words = [word for word in words if word.text]
    return TextLine(sorted(words + values, key=lambda word: word.box.left))
