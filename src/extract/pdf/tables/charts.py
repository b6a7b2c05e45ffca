"""Finds a page's charts, whose labels and grid lines would otherwise pass for tables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, group_columns, union
from odysseus_web_mcp.extract.pdf.tables.rules import Rules

_TICK = re.compile(r"[$€£]?([-−–]?)[$€£]?(\.?\d[\d,. ]{0,12}) ?[%kKM]?")
_LEAST_WIDTH = 120  # of a chart whose axis has no line


class Charts:
    def __init__(self, lines: Sequence[TextLine], drawing: Drawing, rules: Rules) -> None:
        self._axes = list(_axes(lines))
        self._plots = [_plot(axis, rules) for axis in self._axes]
        self._bars = list(_bars(drawing))
        self._curves = [box for box in drawing.curves if max(box.width, box.height) > 20]

    def cover(self, box: Box) -> bool:
        """Whether this area is mostly a chart's, or has an axis in it."""
        shared = sum(box.shared_area(area) for area in self._plots)
        return shared > 0.25 * box.area or any(map(box.holds, self._axes))

    def cross(self, box: Box) -> bool:
        """Whether bars, plotted lines, slices or arrows lie in this area. A round frame is none."""
        if sum(map(box.shared_area, self._bars)) > 0.25 * box.area:
            return True
        inside = [c for c in self._curves if box.holds(c) and c.area < 0.7 * box.area]
        return len(inside) > 1 or any(curve.area > 0.1 * box.area for curve in inside)


def _plot(axis: Box, rules: Rules) -> Box:
    """As far to the right as the lines that start at the axis."""
    near = axis.grown(20)
    rights = [
        r.right for r in rules.between(near.top, near.bottom) if near.left < r.left < near.right
    ]
    return axis._replace(right=max([*rights, axis.right + _LEAST_WIDTH]))


def _bars(drawing: Drawing) -> Iterator[Box]:
    """Shades of one thickness that start on one line, and differ in length."""
    groups = defaultdict(list)
    for _, box in drawing.shades:
        groups["up", round(box.bottom), round(box.width)].append((round(box.height / 2), box))
        groups["along", round(box.left), round(box.height)].append((round(box.width / 2), box))
    for bars in groups.values():
        lengths = {length for length, _ in bars}
        if len(lengths) >= max(3, 0.6 * len(bars)):
            yield union(box for _, box in bars)


def _value(line: TextLine) -> float | None:
    tick = _TICK.fullmatch(line.text)
    if not tick:
        return None
    digits = re.sub(r"[, ]|\.(?=.*\.)", "", tick[2])
    return -float(digits) if tick[1] else float(digits)


def _axes(lines: Sequence[TextLine]) -> Iterator[Box]:
    """Numbers that fall in even steps, and have no rows of cells beside them."""
    read = zip(lines, map(_value, lines), strict=True)
    values = {line: value for line, value in read if value is not None}
    scales = [scale for column in group_columns(values) for scale in _scales(column, values)]
    ticks = {line for scale in scales for line in scale}
    others = {round(line.baseline) for line in lines if line not in ticks} if scales else set()
    for scale in scales:
        if sum(round(line.baseline) in others for line in scale) <= len(scale) / 2:
            yield union(line.box for line in scale)


def _scales(column: list[TextLine], values: dict[TextLine, float]) -> Iterator[list[TextLine]]:
    runs: list[list[TextLine]] = []
    last_step = last_gap = 0.0
    for above, below in pairwise(sorted(column, key=lambda line: line.baseline)):
        step, gap = values[above] - values[below], below.baseline - above.baseline
        if not runs or abs(step - last_step) > 1e-6 or abs(gap - last_gap) > 1.5:
            runs.append([above])
        runs[-1].append(below)
        last_step, last_gap = step, gap
    for run in runs:
        first, last = values[run[0]], values[run[-1]]
        is_years = 1900 < last < first < 2100
        if first > last and len(run) >= (4 if last else 3) and not is_years:
            yield run


def is_on_grid_lines(lines: Sequence[TextLine], rules: Rules) -> bool:
    """A plot's labels are centred on its grid lines. A table's text stands between its rules."""
    boxes = [line.box for line in lines[:40]]
    centred = sum(
        any(abs(r.x - b.x) < b.width / 4 and r.top < b.y < r.bottom for r in rules.down)
        or any(abs(r.y - b.y) < b.height / 4 and r.left < b.x < r.right for r in rules.across)
        for b in boxes
    )
    return centred > len(boxes) / 2


def is_legend(lines: Sequence[TextLine], drawing: Drawing) -> bool:
    """Most of its labels follow a sample of a colour or a line."""
    area = union(line.box for line in lines).grown(40)
    shapes = (*drawing.strokes, *drawing.curves, *(box for _, box in drawing.shades))
    samples = [box for box in shapes if 3 < box.width < 45 and box.height < 15 and area.holds(box)]
    keyed = sum(
        any(
            -1 < line.box.left - box.right < 1.5 * line.size
            and abs(box.y - line.box.y) < 0.3 * line.size
            for box in samples[:200]
        )
        for line in lines[:40]
    )
    return keyed > 0.6 * len(lines[:40])
