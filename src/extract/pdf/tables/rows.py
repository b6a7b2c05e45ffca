"""Decides which printed lines make one row of a table, and which cells span several.

A horizontal rule always ends a row. Between two rules lies one row, unless its lines read as rows
of their own. Then a line joins the one above only if its words wrap from there.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word
from odysseus_web_mcp.extract.pdf.layout.paragraphs import BULLET
from odysseus_web_mcp.extract.pdf.tables.columns import (
    columns_under,
    nearest_column,
    walled_columns,
)
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, Row, is_figure, row_box
from odysseus_web_mcp.extract.pdf.tables.rules import Rules

_OPEN_ENDS = ("-", "\xad", ",", "/", "&", "–")


class _Line(NamedTuple):
    """A printed line of the table."""

    cells: Row
    baseline: float
    size: float

    @property
    def y(self) -> float:
        return self.baseline - 0.3 * self.size


def read_rows(printed: Sequence[list[TextLine]], columns: Sequence[Box], rules: Rules) -> Grid:
    lines = [_in_columns(row, columns) for row in printed]
    bands = _bands(lines, columns, rules)
    is_ruled = len(bands) > 2 or (len(bands) > 1 and bool(rules.down))
    rows: list[list[_Line]] = []
    for band in bands:
        if _holds_rows(band) or not is_ruled:
            rows += _split(band, columns)
        else:
            rows.append(band)
    grid = [_joined(row) for row in rows]
    _spread_down(grid, rows, columns, rules)
    for cells in grid:
        _spread_across(cells, columns, rules)
    return grid


def _bands(lines: list[_Line], columns: Sequence[Box], rules: Rules) -> list[list[_Line]]:
    """The lines from one rule to the next. A rule with no text under it parts nothing."""
    gaps = [_ruled_columns(above, line, columns, rules) for above, line in pairwise(lines)]
    starts = [number for number, gap in enumerate(gaps, 1) if any(gap)]
    bands = [lines[: min(starts, default=len(lines))]]
    for start, end in pairwise([*starts, len(lines)]):
        under = zip(gaps[start - 1], _joined(lines[start:end]), strict=True)
        if any(is_ruled and cell for is_ruled, cell in under):
            bands.append([])
        bands[-1] += lines[start:end]
    return bands


def _in_columns(row: list[TextLine], columns: Sequence[Box]) -> _Line:
    cells: Row = [[] for _ in columns]
    for piece in row:
        is_label = piece.box.left < columns[0].right - 0.5
        cells[0 if is_label else nearest_column(piece.box, columns)] += piece.words
    largest = max(row, key=lambda piece: piece.size)
    return _Line(cells, largest.baseline, largest.size)


def _joined(lines: Sequence[_Line]) -> Row:
    stacks = zip(*(line.cells for line in lines), strict=True)
    return [[word for cell in stack for word in cell] for stack in stacks]


def _ruled_columns(above: _Line, line: _Line, columns: Sequence[Box], rules: Rules) -> list[bool]:
    between = rules.between(above.y, line.y)
    return [any(rule.left < column.x < rule.right for rule in between) for column in columns]


def _stacked_figures(above: Row, below: Row) -> list[list[Word]]:
    """The figures that stand under another."""
    pairs = zip(above, below, strict=True)
    return [
        low
        for top, low in pairs
        if top and low and is_figure(top) and is_figure(low) and not _is_open_range(top)
    ]


def _is_open_range(cell: list[Word]) -> bool:
    return cell[-1].text.endswith(("-", "–")) and not cell[-1].text.endswith((".-", ",-"))


def _holds_rows(band: Sequence[_Line]) -> bool:
    """Whether the lines between two rules are several rows."""
    if len(band) < 2:
        return False
    valued = [line for line in band if any(line.cells[1:])]
    for above, line in pairwise(valued):
        # A margin of error, such as "(0.3)", belongs to the figure above it.
        stacked = _stacked_figures(above.cells[1:], line.cells[1:])
        count = sum(cell[0].text[0] not in "([±" for cell in stacked)
        if count > 1 or (count and line.cells[0] and not line.cells[0][0].text[0].islower()):
            return True
    labelled = [index for index, line in enumerate(band) if line.cells[0]]
    if labelled:
        for index in range(labelled[0] + 1, labelled[-1] + 1):
            # Space across all the columns, with a label above it and another below.
            is_apart = band[index].baseline - band[index - 1].baseline > 1.7 * band[index].size
            if is_apart and valued and valued[-1].baseline >= band[index].baseline:
                return True
    starts = [line for line in band if all(map(_starts_anew, line.cells))]
    return len(starts) > max(2, 0.7 * len(band))


def _starts_anew(cell: list[Word]) -> bool:
    return bool(cell) and not cell[0].text[0].islower() and not BULLET.match(cell[0].text)


def _split(band: Sequence[_Line], columns: Sequence[Box]) -> list[list[_Line]]:
    row_step = _row_step(band)
    rows = [[band[0]]]
    for number, line in enumerate(band[1:], 2):
        later = next((each.cells[0] for each in band[number : number + 4] if each.cells[0]), [])
        if not _continues(rows[-1], line, later, columns, row_step):
            rows.append([])
        rows[-1].append(line)
    return rows


def _row_step(band: Sequence[_Line]) -> float:
    """A step between a cell's lines is less than this, if rows stand further apart. Else 0."""
    pairs = [(below.baseline - above.baseline, above, below) for above, below in pairwise(band)]
    pairs = [pair for pair in pairs if pair[0] > 0.8 * pair[2].size]
    least = min((step for step, _, _ in pairs), default=0)
    tight = [(above, below) for step, above, below in pairs if step < 1.18 * least]
    wide = [step for step, _, _ in pairs if step >= 1.18 * least]
    if not wide or any(_stacked_figures(above.cells, below.cells) for above, below in tight):
        return 0
    valued = max(
        sum(map(is_figure, cells)) for cells in zip(*(ln.cells for ln in band), strict=True)
    )
    if len(wide) + 1 < 0.8 * valued:  # the space parts groups of rows
        return 0
    fresh = sum(
        bool(below.cells[0] and any(below.cells[1:]) and any(above.cells[1:]))
        and not any(
            _runs_on(upper, lower)
            for upper, lower in zip(above.cells, below.cells, strict=True)
            if upper and lower
        )
        for above, below in tight
    )
    return 0 if fresh > len(tight) / 2 else (least + median(wide)) / 2


def _continues(
    row: list[_Line], line: _Line, next_label: list[Word], columns: Sequence[Box], row_step: float
) -> bool:
    step = line.baseline - row[-1].baseline
    # The last printed line of each cell so far.
    above = [
        next((each.cells[n] for each in reversed(row) if each.cells[n]), [])
        for n in range(len(columns))
    ]
    stacked = [
        (upper, lower, column)
        for upper, lower, column in zip(above, line.cells, columns, strict=True)
        if upper and lower
    ]
    gaps = [step, *(lower[0].baseline - upper[0].baseline for upper, lower, _ in stacked)]
    if _stacked_figures(above, line.cells) or max(gaps) > 1.7 * line.size:
        return False
    label, running = line.cells[0], sum(_runs_on(upper, lower) for upper, lower, _ in stacked)
    # A row's cells seldom all wrap at once.
    if label and len(stacked) > max(1, 0.7 * len(columns)) and running < len(stacked) / 2:
        return False
    is_full = all(_is_full(*each) for each in stacked)
    if step < 0.8 * line.size or (step < row_step and (is_full or not label)):
        return True
    if not stacked:
        return not label and not any(above[1:])
    is_section = not any(above[1:]) and len(above[0]) == 1 and any(line.cells[1:])
    if is_section or not is_full or stacked[0][0][-1].bold != stacked[0][1][0].bold:
        return False
    if any(is_figure(upper) != is_figure(lower) for upper, lower, _ in stacked[1:]):
        return False
    if running:
        return True
    if not label:
        return len(stacked) == 1 or all(len(upper) > 1 for upper, _, _ in stacked)
    if len(stacked) > 1 or len(above[0]) < 2 or above[0][-1].text.endswith(":"):
        return False
    # A label's second line hangs alone. The rows of a section are all indented.
    indent = label[0].box.left - 1
    return above[0][0].box.left < indent and (not next_label or next_label[0].box.left < indent)


def _is_full(upper: list[Word], lower: list[Word], column: Box) -> bool:
    """Whether the next word would not have fitted on the upper line."""
    used = upper[-1].box.right - upper[0].box.left
    indent = min(upper[0].box.left - column.left, 2 * upper[0].size)
    return indent + used + lower[0].box.width + lower[0].size > column.width


def _runs_on(upper: list[Word], lower: list[Word]) -> bool:
    """Lower case alone proves nothing: "sso | yes" is a row."""
    if (len(upper) > 1 or len(upper[-1].text) > 1) and upper[-1].text.endswith(_OPEN_ENDS):
        return True
    first = lower[0].text
    is_lower = first[0] == "(" or (first[0].isalpha() and first[:2].islower())
    return is_lower and (len(upper) > 2 or not upper[0].text[0].islower())


def _spread_down(grid: Grid, rows: list[list[_Line]], columns: Sequence[Box], rules: Rules) -> None:
    """A cell that rules pass by, as they part the rows beside it, goes into each of those rows."""
    ruled = [_ruled_columns(above[-1], row[0], columns, rules) for above, row in pairwise(rows)]
    for index, column in enumerate(columns):
        # The rules may only underline sums in other columns.
        if sum(rule.left < column.x < rule.right for rule in rules.across) < 2:
            continue
        ends = [number for number, gap in enumerate(ruled, 1) if gap[index]]
        for start, end in pairwise([0, *ends, len(grid)]):
            if end - start < 2 or not all(map(any, ruled[start : end - 1])):
                continue
            filled = [row[index] for row in grid[start:end] if row[index]]
            if len(filled) == 1 or (filled and rules.down and _is_one_text(filled)):
                cell = [word for part in filled for word in part]
                for row in grid[start:end]:
                    row[index] = cell


def _is_one_text(parts: list[list[Word]]) -> bool:
    return not all(map(is_figure, parts)) and all(
        lower[0].baseline - upper[-1].baseline < 1.5 * lower[0].size
        for upper, lower in pairwise(parts)
    )


def _spread_across(cells: Row, columns: Sequence[Box], rules: Rules) -> None:
    """A cell that lies over several columns goes into each. A row's label stays in the first."""
    for index, cell in enumerate(list(cells)):
        if not cell or not index:
            continue
        box = row_box([cell])
        span = columns_under(box, columns)
        if rules.down and (len(span) != 1 or not is_figure(cell)):
            walled = walled_columns(box, columns, rules)
            has_wall_elsewhere = all(
                any(columns[a].x < rule.left < columns[b].x for rule in rules.down)
                for a, b in pairwise(walled)
            )
            if has_wall_elsewhere and sum(bool(cells[n]) for n in walled) == 1:
                span = walled
        for other in span:
            cells[other] = cells[other] or cell
