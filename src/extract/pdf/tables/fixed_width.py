"""Finds tables that are set with spaces in a fixed-width font.

One space may part two cells or two words, so unless liteparse reads such a table well, it is safest
as a listing, spaces and all. Case: test_a_table_set_with_single_spaces_keeps_its_columns.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import TextLine, group_rows, same_row
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import Region
from odysseus_web_mcp.extract.pdf.tables.grid import fill_grid, is_figure

_WIDEST = 400  # characters
_LEAST_ROWS = 3
_LEAST_GUTTERS = 2
_LEAST_SHARE_OF_GAPS = 0.3  # in running text, few of a line's spaces are under those above


class SpacedTable(NamedTuple):
    lines: list[TextLine]
    is_tight: bool  # a single space parts two of its columns


def is_read_well(table: SpacedTable, region: Region) -> bool:
    """Whether liteparse's table has these rows whole, and no cell with two figures side by side."""
    beside = {line for line in table.lines if region.box.top < line.box.y < region.box.bottom}
    if region.kind != "table" or not beside or not beside.issubset(region.lines):
        return False
    pairs = (pair for row in fill_grid(region) for cell in row for pair in pairwise(cell))
    return not any(same_row(a, b) and is_figure([a]) and is_figure([b]) for a, b in pairs)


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
