"""Counts the amount of a merged cell once, though the text has it in each row and column."""

from collections.abc import Sequence
from itertools import pairwise

from odysseus_web_mcp.excerpts.tables.columns import Column
from odysseus_web_mcp.excerpts.tables.grids import Grid
from odysseus_web_mcp.markdown.merged import (
    FROM_ABOVE,
    FROM_LEFT,
    holds_amounts,
    is_amount,
    unmarked,
)

Repeats = dict[int, str]  # a column's marks, by row


def take_marks(grid: Grid) -> dict[int, Repeats]:
    """Takes our marks off the cells. An arrow that points to another value is the page's own."""
    found: dict[int, Repeats] = {}
    for at, cells in enumerate(grid.columns):
        marked = {cell for cell in set(cells) if cell.endswith((FROM_ABOVE, FROM_LEFT))}
        if not marked:
            continue
        for row, cell in enumerate(cells):
            if cell in marked:
                mark = cell[-2:]
                if mark == FROM_ABOVE:
                    source = cells[row - 1] if row else grid.header[at]
                else:
                    source = grid.columns[at - 1][row]
                if source == unmarked(cell):
                    cells[row] = source
                    found.setdefault(at, {})[row] = mark
    return found


def count_once(column: Column, repeats: Repeats) -> None:
    column.values = [None if row in repeats else value for row, value in enumerate(column.values)]
    for mark, lines in ((FROM_ABOVE, "rows"), (FROM_LEFT, "columns")):
        if mark in repeats.values():
            column.doubts.append(
                f"has amounts merged over {lines}: each is in the first, NULL in the rest."
            )


def repeated_year(name: str, cells: Sequence[str]) -> str:
    """In a column that seems to hold years, a merged cell has no mark. Nobody adds up years."""
    again = (cell for above, cell in pairwise(cells) if cell == above and len(cell) == 4)
    year = next((cell for cell in again if is_amount(cell, True) and not is_amount(cell)), "")
    return year if year and not holds_amounts([name, *cells]) else ""
