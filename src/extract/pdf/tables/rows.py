"""Decides where a table's rows end. liteparse both merges rows and splits them."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word, group_rows, union
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, Row, baselines_of, is_figure, row_box


def is_regular(grid: Grid) -> bool:
    """Whether the rows under the first are evenly spaced, and each starts in the first column."""
    tops = [min(baselines_of(row)) for row in grid[1:]]
    steps = [below - above for above, below in pairwise(tops)]
    return len(steps) > 1 and max(steps) < 1.1 * min(steps) and all(row[0] for row in grid[1:])


def split_ruled_rows(grid: Grid, rules: Sequence[Box]) -> Grid:
    """A rule across the whole table always ends a row. Case: sideways-table."""
    box = union(map(row_box, grid))
    covered: Counter[int] = Counter()
    for height, left, right in {(round(r.top), round(r.left), round(r.right)) for r in rules}:
        covered[height] += max(0, int(box.overlap(Box(left, 0, right, 0))))
    heights = sorted(height for height, width in covered.items() if width > 0.95 * box.width)
    split: Grid = []
    for row in grid:
        parts: dict[int, Row] = {}
        for index, cell in enumerate(row):
            for word in cell:
                part = bisect(heights, word.baseline - 0.3 * word.size)
                parts.setdefault(part, [[] for _ in row])[index].append(word)
        split += [parts[key] for key in sorted(parts)]
    return split


def split_merged_rows(grid: Grid, rules: Sequence[Box]) -> Grid:
    """liteparse may take unruled rows for one with wrapped cells. Case: icdar us-008."""
    is_open = len(grid) < 3 or not all(_ruled_gaps(grid, rules))
    printed = [_printed_lines(row) for row in grid]
    lines = [line for row in printed for line in row]
    if is_open and is_regular(lines) and all(any(line[1:]) for line in lines):
        return lines
    pairs = (pair for row in printed for pair in pairwise(row))
    has_merged = is_open and any(below[0] and _stacked_figures(top, below) for top, below in pairs)
    split: Grid = []
    for row in printed:
        split.append(row[0])
        for above, line in pairwise(row):
            is_labelled = has_merged and line[0] and split[-1][0] and any(map(is_figure, line[1:]))
            if is_labelled or _starts_row_of_figures(above, line):
                split.append(line)
            else:
                split[-1] = _joined(split[-1], line)
    return split if len(split) > len(grid) else grid


def _starts_row_of_figures(above: Row, line: Row) -> bool:
    """A margin of error, such as "(0.3)", belongs to the figure above it."""
    return sum(cell[0].text[0] not in "([±" for cell in _stacked_figures(above, line)) > 1


def _printed_lines(row: Row) -> Grid:
    pieces = {TextLine([word]): index for index, cell in enumerate(row) for word in cell}
    lines: Grid = []
    for level in group_rows(pieces):
        lines.append([[] for _ in row])
        for piece in level:
            lines[-1][pieces[piece]] += piece.words
    return lines


def _stacked_figures(above: Row, below: Row) -> Row:
    """The figures that stand under another."""
    return [low for top, low in zip(above, below, strict=True) if is_figure(top) and is_figure(low)]


def _joined(above: Row, below: Row) -> Row:
    return [upper + lower for upper, lower in zip(above, below, strict=True)]


def _gaps(grid: Grid) -> list[tuple[float, float]]:
    """From each row's last baseline to the next row's first."""
    return [(max(baselines_of(above)), min(baselines_of(below))) for above, below in pairwise(grid)]


def _ruled_gaps(grid: Grid, rules: Sequence[Box]) -> list[bool]:
    box = union(map(row_box, grid))
    heights = [rule.top for rule in rules if rule.overlap(box) > 0.1 * box.width]
    return [any(top < height < bottom for height in heights) for top, bottom in _gaps(grid)]


def _may_wrap(cell: list[Word]) -> bool:
    return len(cell) > 2 or cell[-1].text.endswith(("-", "\xad", ",", "/"))


def join_wrapped_rows(grid: Grid, rules: Sequence[Box]) -> Grid:
    """liteparse often makes a row of each line of a cell that wraps. Case: pdf-dev 89."""
    gaps, ruled = _gaps(grid), _ruled_gaps(grid, rules)
    widest = sorted(bottom - top for top, bottom in gaps)[len(gaps) * 3 // 4]
    joined = [grid[0]]
    for row, (top, bottom), has_rule in zip(grid[1:], gaps, ruled, strict=True):
        above = joined[-1]
        size = max(word.size for cell in row for word in cell)
        stacked = [
            (upper, lower) for upper, lower in zip(above, row, strict=True) if upper and lower
        ]
        is_partial = not all(row) and not any(map(is_figure, row))
        runs_on = all(lower[0].text[0].islower() for _, lower in stacked)
        if row[0]:  # lower case alone proves nothing: "sso | yes" is a row
            runs_on = runs_on and any(_may_wrap(upper) for upper, _ in stacked)
        is_set_apart = bottom - top < 0.85 * widest or sum(ruled) >= max(2, 0.3 * len(ruled))
        is_close = bottom - top < 1.5 * size and not has_rule and not _stacked_figures(above, row)
        if is_close and ((is_set_apart and not (row[0] and all(row))) or (is_partial and runs_on)):
            joined[-1] = _joined(above, row)
        else:
            joined.append(row)
    return joined


def spread_tall_cells(grid: Grid, rules: Sequence[Box]) -> None:
    """With a rule under every row, a cell that spans rows goes into each. Case: icdar eu-021."""
    if len(grid) < 3 or not all(_ruled_gaps(grid, rules)):
        return
    between = [[rule for rule in rules if top < rule.top < bottom] for top, bottom in _gaps(grid)]
    for index, cells in enumerate(zip(*grid, strict=True)):
        if not any(cells):
            continue
        x = row_box([*cells]).x
        ends = [n for n, gap in enumerate(between, 1) if any(r.left < x < r.right for r in gap)]
        if len(ends) < 2:  # the rules may only underline sums in other columns
            continue
        for start, end in pairwise([0, *ends, len(grid)]):
            filled = [cell for cell in cells[start:end] if cell]
            if len(filled) == 1:
                for row in grid[start:end]:
                    row[index] = filled[0]
