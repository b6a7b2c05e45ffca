"""Finds tables that are set with spaces in a fixed-width font.

One space may part two cells or two words, so unless such a table reads well, it is safest
as a listing, spaces and all. Case: test_a_table_set_with_single_spaces_keeps_its_columns.
"""

import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import TextLine, group_rows, union
from odysseus_web_mcp.extract.pdf.tables.areas import PdfTable
from odysseus_web_mcp.extract.pdf.tables.grid import is_figure

_WIDEST = 400  # characters
_LEAST_ROWS = 3
_LEAST_GUTTERS = 2
_LEAST_SHARE_OF_GAPS = 0.3  # in running text, few of a line's spaces are under those above


class SpacedTable(NamedTuple):
    lines: list[TextLine]
    is_tight: bool  # a single space parts two of its columns


def is_read_well(spaced: SpacedTable, table: PdfTable) -> bool:
    """Whether its rows are whole, and no cell joins a figure to what stands before it."""
    if table.is_ruled or not spaced.is_tight:
        return True
    box = union(line.box for line in table.lines)
    if not {ln for ln in spaced.lines if box.top < ln.box.y < box.bottom}.issubset(table.lines):
        return False
    # A label such as "Under 18" is an exception among those of its column.
    for column in zip(*table.grid[1:], strict=True):
        joined = sum(len(cell) > 1 and is_figure(cell[-1:]) for cell in column)
        has_figures = any(len(cell) == 1 and is_figure(cell) for cell in column)
        if joined > (0 if has_figures else 0.25 * len(column)):
            return False
    return True


def find_spaced_tables(lines: Sequence[TextLine]) -> Iterator[SpacedTable]:
    rows = group_rows(line for line in lines if line.monospaced)
    if len(rows) < _LEAST_ROWS:
        return
    words = [word for row in rows for line in row for word in line.words]
    left = min(word.box.left for word in words)
    advance = max(1.0, median(word.box.width / len(word.text) for word in words if word.text))
    masks = [_filled_places(row, left, advance) for row in rows]
    start = 0
    while start < len(rows):
        end, filled = start + 1, masks[start]
        while end < len(rows) and _is_next(rows[end - 1][0], rows[end][0]):
            if len(_gutters(filled | masks[end])) < _LEAST_GUTTERS:
                break
            end, filled = end + 1, filled | masks[end]
        gaps, gutters = [len(_gutters(mask)) for mask in masks[start:end] if mask], _gutters(filled)
        # The lines of a list or of indented code have too few gaps to be rows.
        is_table = sum(count >= _LEAST_GUTTERS for count in gaps) >= _LEAST_ROWS
        if is_table and len(gutters) >= _LEAST_SHARE_OF_GAPS * max(gaps):
            yield SpacedTable([line for row in rows[start:end] for line in row], "0" in gutters)
            start = end
        else:
            start += 1


def _filled_places(row: list[TextLine], left: float, advance: float) -> int:
    """A bit for each character place that holds ink. A line of dashes holds none."""
    if not any(char.isalnum() for line in row for char in line.text):
        return 0
    mask = 0
    for word in (word for line in row for word in line.words):
        first = min(_WIDEST, round((word.box.left - left) / advance))
        mask |= ((1 << min(_WIDEST, max(1, round(word.box.width / advance)))) - 1) << first
    return mask


def _gutters(filled: int) -> list[str]:
    return re.findall("0+", f"{filled:b}".rstrip("0"))


def _is_next(above: TextLine, below: TextLine) -> bool:
    return below.baseline - above.baseline < 2.6 * above.size
