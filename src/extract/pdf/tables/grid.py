"""Fills the grid that liteparse found with our words, and corrects its usual mistakes."""

import re
from collections.abc import Sequence
from heapq import nsmallest
from itertools import pairwise, product
from statistics import median
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import (
    Box,
    TextLine,
    Word,
    group_columns,
    group_rows,
    join_rows,
    union,
)
from odysseus_web_mcp.extract.pdf.inline import is_contents_entry, write_wrapped
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import Cell, Region
from odysseus_web_mcp.extract.pdf.layout.paragraphs import CAPTION
from odysseus_web_mcp.extract.pdf.text import letters_of
from odysseus_web_mcp.markdown import tables

Row = list[list[Word]]  # the words of each cell
Grid = list[Row]

_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")


class _Slot(NamedTuple):
    """A cell as liteparse read it, and the words that we put in it."""

    box: Box
    letters: str
    words: list[Word]


def fill_grid(table: Region) -> Grid:
    """Each word goes to a nearby cell that liteparse read it in, or else to the nearest."""
    width = max(map(len, table.cells), default=0)
    columns = [_column_box(table.cells, index) for index in range(width)]
    if not any(columns):
        return []
    rows = [_slots(*pair, columns) for pair in zip(table.cells, _bands(table), strict=True)]
    bands = [(union(slot.box for slot in row), row) for row in rows]
    for line in table.lines:
        nearest = nsmallest(3, bands, key=lambda band: band[0].distance(band[0].x, line.box.y))
        slots = [slot for _, row in nearest for slot in row]
        whole = letters_of(line.text)
        for word in line.words:
            own = letters_of(word.text)
            costs = [
                slot.box.distance(word.box.x, word.box.y)
                + (0 if own in slot.letters else 2 * word.size)
                + (0 if whole in slot.letters else word.size)
                + (0 if slot.letters else 0.1)
                for slot in slots
            ]
            slots[costs.index(min(costs))].words.append(word)
    for row in rows:
        for slot, neighbour in [*pairwise(row), *pairwise(reversed(row))]:
            _share_spanning_words(slot, neighbour)
    cells = zip(*([slot.words for slot in row] for row in rows), strict=True)
    return [list(row) for row in zip(*filter(any, cells), strict=True) if any(row)]


def _share_spanning_words(slot: _Slot, neighbour: _Slot) -> None:
    """liteparse repeats the text of a cell in each column that it spans, and so do we."""
    own = letters_of("".join(word.text for word in neighbour.words))
    if len(own) >= len(neighbour.letters):
        return
    lacking = slot.words
    if slot.letters != neighbour.letters or own:
        named = (word for word in slot.words if word.text.isalpha() and len(word.text) > 3)
        lacking = [w for w in named if w.text in neighbour.letters and w.text not in own]
    neighbour.words.extend(lacking)


def _bands(table: Region) -> list[Box]:
    """Each row's box. Rows that liteparse gives none share the space between their neighbours."""
    boxes = ([cell.box for cell in row if cell.box] for row in table.cells)
    known = [union(row) if row else None for row in boxes]
    bands: list[Box] = []
    for index, band in enumerate(known):
        if band is None:
            after = next((i for i in range(index, len(known)) if known[i]), len(known))
            top = bands[-1].bottom if bands else table.box.top
            end = next((box.top for box in known[after : after + 1] if box), table.box.bottom)
            band = table.box._replace(top=top, bottom=top + (end - top) / (after - index))
        bands.append(band)
    return bands


def _slots(cells: list[Cell], band: Box, columns: list[Box | None]) -> list[_Slot]:
    return [
        _Slot(
            cell.box or (column or band)._replace(top=band.top, bottom=band.bottom),
            letters_of(cell.text),
            [],
        )
        for cell, column in zip([*cells, *[Cell("", None)] * len(columns)], columns, strict=False)
    ]


def _column_box(cells: list[list[Cell]], index: int) -> Box | None:
    boxes = [cell.box for row in cells for cell in row[index : index + 1] if cell.box]
    if not boxes:
        return None
    return Box(median(box.left for box in boxes), 0, median(box.right for box in boxes), 0)


def is_real_table(grid: Grid, lines: Sequence[TextLine]) -> bool:
    """Not if it has one row, lists a book's contents, or is running text. Case: pdf-dev 38."""
    if len(grid) < 2 or sum(map(is_contents_entry, join_rows(lines))) > 0.4 * len(grid):
        return False
    cells = [cell for row in grid for cell in row if cell]
    running = [cell for cell in cells if len(cell) >= 5 and cell[0].text[0].islower()]
    return len(running) < 0.6 * len(cells)


def row_box(row: Row) -> Box:
    return union(word.box for cell in row for word in cell)


def column_boxes(grid: Grid) -> dict[int, Box]:
    """Of the columns that hold any words, by their index."""
    return {n: row_box([*cells]) for n, cells in enumerate(zip(*grid, strict=True)) if any(cells)}


def is_figure(cell: list[Word]) -> bool:
    return bool(_FIGURE.fullmatch("".join(word.text for word in cell)[:40]))


def baselines_of(row: Row) -> list[float]:
    words = [word for cell in row for word in cell]
    largest = max(word.size for word in words)
    return [word.baseline for word in words if word.size > 0.8 * largest]


def add_row_labels(grid: Grid, outside: Sequence[TextLine]) -> list[TextLine]:
    """Takes in, and returns, the labels left of a table of figures. Case: pdf-dev 46."""
    if sum(is_figure(row[0]) for row in grid) < 0.6 * len(grid):
        return []
    box = union(map(row_box, grid))
    left = [ln for ln in outside if ln.box.right < box.left and box.top < ln.box.y < box.bottom]
    if len(left) < 3 or median(len(line.words) for line in left) > 5:
        return []
    baselines = [median(baselines_of(row)) for row in grid]
    rows = {
        line: min(range(len(grid)), key=lambda row: abs(baselines[row] - line.baseline))
        for line in left
    }
    level = [line for line in left if abs(baselines[rows[line]] - line.baseline) < 0.2 * line.size]
    if len(level) < 0.8 * len(left) or len({rows[line] for line in level}) < 0.7 * len(grid):
        return []
    columns = group_columns(left)
    for index, row in enumerate(grid):
        row[:0] = [
            [w for ln in column if rows[ln] == index for w in ln.words] for column in columns
        ]
    return left


def add_header(grid: Grid, outside: Sequence[TextLine]) -> list[TextLine]:
    """Takes in, and returns, column titles just above a table. Case: icdar eu-018."""
    box = union(map(row_box, grid))
    columns = column_boxes(grid[len(grid) // 3 :])
    above = [line for line in outside if line.box.y < box.top and line.box.overlap(box) > 0]
    taken: list[TextLine] = []
    waiting: list[TextLine] = []
    top = box.top
    for row in reversed(group_rows(above)[-6:]):
        too_far = top - max(line.box.bottom for line in row) > 1.2 * row[0].size
        covered = [[i for i, col in columns.items() if col.overlap(ln.box) > 0] for ln in row]
        is_caption = any(len(under) > 1 and under[0] == min(columns) for under in covered)
        if too_far or is_caption or any(line.box.width > 0.5 * box.width for line in row):
            break
        waiting += row
        top = min(line.box.top for line in row)
        if len(row) > 1:
            taken, waiting = taken + waiting, []
    header: Row = [[] for _ in grid[0]]
    for line in taken:
        under = [index for index, column in columns.items() if column.overlap(line.box) > 0]
        for index in under or [min(columns, key=lambda i: abs(columns[i].x - line.box.x))]:
            header[index] += line.words
    if sum(map(bool, header)) < max(2, 0.6 * len(header)):
        return []
    grid.insert(0, header)
    return taken


def spread_group_titles(grid: Grid) -> None:
    """A title that is centred over several columns goes into each. Case: sideways-table."""
    top, width = list(grid[0]), len(grid[0])
    below = {index: box for index, box in column_boxes(grid[1:]).items() if index}
    if len(grid) < 3 or len(below) < width - 1:
        return
    for index in (index for index in below if top[index]):
        title, own = union(word.box for word in top[index]), below[index]
        if min(abs(title.left - own.left), abs(title.right - own.right)) < 2:
            continue
        first = last = index
        while first > 1 and not grid[0][first - 1] and grid[1][first - 1]:
            first -= 1
        while last + 1 < width and not top[last + 1] and grid[1][last + 1]:
            last += 1
        spans = product(range(first, index + 1), range(index, last + 1))
        left, right = min(
            spans,
            key=lambda s: abs((below[s[0]].left + below[s[1]].right) / 2 - title.x) + s[1] - s[0],
        )
        grid[0][left : right + 1] = [top[index]] * (right - left + 1)


def add_framed_rows(grid: Grid, outside: Sequence[TextLine], frame: Box) -> list[TextLine]:
    """Takes in, and returns, outer rows within the table's frame. Case: icdar eu-015."""
    box = union(map(row_box, grid))
    columns = column_boxes(grid)
    rows = group_rows(ln for ln in outside if not frame.distance(ln.box.x, ln.box.y))
    above = [row for row in reversed(rows) if row[0].box.y < box.top]
    below = [row for row in rows if row[0].box.y > box.bottom]
    taken = []
    for side in (above, below):
        for row in side:
            places = [[n for n, col in columns.items() if col.overlap(ln.box) > 0] for ln in row]
            if any(len(under) != 1 for under in places) or CAPTION.match(row[0].text):
                break
            cells: Row = [[] for _ in grid[0]]
            for line, (index,) in zip(row, places, strict=True):
                cells[index] += line.words
            grid.insert(0 if side is above else len(grid), cells)
            taken += row
    return taken


def write_table(grid: Grid, vocabulary: set[str]) -> str:
    rows: list[list[str]] = []
    for number, row in enumerate(grid):
        rows.append([])
        for index, words in enumerate(row):
            text = write_wrapped(join_rows(TextLine([word]) for word in words), vocabulary)
            is_spread = number > 0 and words is grid[number - 1][index]  # by `spread_tall_cells`
            rows[-1].append(tables.repeated(text) if is_spread else text)
    return tables.table(rows)
