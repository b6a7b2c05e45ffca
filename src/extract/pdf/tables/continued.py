"""Gives a table that runs on from the page before its column titles.

It gets "(Table continued from page 3)" and that page's titles. If they are too far back, or the
columns differ, it gets a warning. Case: test_hard_tables.py.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box
from odysseus_web_mcp.extract.pdf.layout.paragraphs import PageBlock
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, is_figure, row_box
from odysseus_web_mcp.markdown import tables

_MOST_PAGES_BACK = 8  # each must be laid out, if it hasn't been
_MOST_MARGIN_LINES = 3  # a running head or foot, and the page's number
_NEW_TABLE = re.compile(r"tab(?:le|elle|la|\.)\w* ?\d(?!.*(?:cont|fort|suite))", re.IGNORECASE)
_INITIAL = re.compile(r"\| (\w)")
_NO_TITLES = "its first table seems to go on from earlier pages, so its top row may be data"


class EdgeTable(NamedTuple):
    """A table at the top or the bottom of its page."""

    text: str
    columns: tuple[Box | None, ...]
    has_titles: bool  # its first row is unlike the others
    has_figures: bool  # in its first row
    title_rows: int  # a title over several columns has a row of titles under it

    @property
    def first_row(self) -> str:
        return self.text.partition("\n")[0]


class PageEdges(NamedTuple):
    top: EdgeTable | None = None
    bottom: EdgeTable | None = None  # the same object as `top`, if the table fills the page


def page_edges(
    blocks: Sequence[PageBlock], grids: dict[PageBlock, Grid], height: float
) -> PageEdges:
    places = [index for index, block in enumerate(blocks) if block in grids]
    if not places:
        return PageEdges()
    first, last = blocks[places[0]], blocks[places[-1]]
    edges = {block: _describe(block.text, grids[block]) for block in (first, last)}
    before, after = blocks[: places[0]], blocks[places[-1] + 1 :]
    is_new = any(b.kind == "heading" or _NEW_TABLE.match(b.lines[0].text) for b in before)
    is_top = _is_margin(before) and row_box(grids[first][0]).top < 0.25 * height and not is_new
    is_bottom = _is_margin(after) and row_box(grids[last][-1]).bottom > 0.7 * height
    return PageEdges(edges[first] if is_top else None, edges[last] if is_bottom else None)


def _is_margin(blocks: Sequence[PageBlock]) -> bool:
    return sum(len(block.lines) for block in blocks) <= _MOST_MARGIN_LINES


def _describe(text: str, grid: Grid) -> EdgeTable:
    def is_bold(rows: Grid) -> bool:
        return all(word.bold for row in rows for cell in row for word in cell)

    grouped = takewhile(lambda row: any(a and a is b for a, b in pairwise(row)), grid[:-2])
    depth = len(list(grouped)) + 1
    columns = [[cell for cell in cells if cell] for cells in zip(*grid[depth:], strict=True)]
    titled = (
        bool(title and cells) and not is_figure(title) and all(map(is_figure, cells))
        for title, cells in zip(grid[0], columns, strict=False)
    )
    has_figures = any(map(is_figure, grid[0]))
    return EdgeTable(
        text,
        tuple(row_box(cells) if cells else None for cells in columns),
        (is_bold(grid[:1]) and not is_bold(grid[depth:])) or (any(titled) and not has_figures),
        has_figures,
        depth,
    )


def with_titles(text: str, number: int, edges_of: Callable[[int], PageEdges]) -> tuple[str, str]:
    """The page's text, with the titles that its first table lacks, and any problem."""
    own = table = edges_of(number).top
    if not own or own.has_titles:
        return text, ""
    start = None  # the earliest page that is known to hold a part of the table
    for earlier in range(number - 1, number - 1 - _MOST_PAGES_BACK, -1):
        edges = edges_of(earlier) if earlier else PageEdges()
        if not edges.bottom or not table:
            break
        if edges.bottom.first_row == table.first_row:  # the titles are printed on each page
            break
        if not _has_same_columns(edges.bottom, table):  # perhaps one is blank on a whole page
            if table.has_figures:
                return text, _NO_TITLES
            break
        start, table = earlier, edges.bottom
        if table.has_titles or edges.top is not table:
            break
    else:
        return text, _NO_TITLES
    if not (start and table):
        return text, ""
    first, rule, *rest = own.text.split("\n")
    is_untitled = not table.has_titles and any(map(str.islower, _INITIAL.findall(table.first_row)))
    titles = tables.row([""] * len(own.columns)) if is_untitled else table.first_row
    lower = table.text.split("\n")[2 : table.title_rows + 1]
    rows = [f"(Table continued from page {start})", "", titles, rule, *lower, first, *rest]
    return text.replace(own.text, "\n".join(rows), 1), ""


def _has_same_columns(above: EdgeTable, below: EdgeTable) -> bool:
    """Facing pages may have different margins, so the first columns are taken to line up."""
    if len(above.columns) != len(below.columns):
        return False
    pairs = [(a, b) for a, b in zip(above.columns, below.columns, strict=True) if a and b]
    return len(pairs) > 1 and any(
        all(a.left - 2 < b.right + shift and b.left + shift < a.right + 2 for a, b in pairs)
        for shift in (0, pairs[0][0].left - pairs[0][1].left)
    )
