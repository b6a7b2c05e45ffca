"""A table as the words of its cells. A cell that spans several places is the same list in each."""

import re

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word, join_rows, union
from odysseus_web_mcp.extract.pdf.inline import write_wrapped
from odysseus_web_mcp.markdown import tables
from odysseus_web_mcp.markdown.merged import Repeat, mark_repeats

Row = list[list[Word]]  # the words of each cell
Grid = list[Row]

_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")


def row_box(row: Row) -> Box:
    return union(word.box for cell in row for word in cell)


def is_figure(cell: list[Word]) -> bool:
    """A footnote's mark may follow it."""
    if len(cell) == 1:
        return bool(_FIGURE.fullmatch(cell[0].text[:40]))
    text = "".join([word.text for word in cell[:9] if word.size > 0.85 * cell[0].size])
    return bool(_FIGURE.fullmatch(text[:40]))


def write_table(grid: Grid, vocabulary: set[str]) -> str:
    rows: list[list[str]] = []
    for number, row in enumerate(grid):
        rows.append([])
        for index, words in enumerate(row):
            text = write_wrapped(join_rows(TextLine([word]) for word in words), vocabulary)
            is_spread = number > 0 and words is grid[number - 1][index]
            rows[-1].append(Repeat(text) if is_spread else text)
    mark_repeats(rows)
    return tables.table(rows)
