"""Tells a table from what looks like one: columns of prose, a list, or the contents."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from odysseus_web_mcp.extract.pdf.geometry import TextLine, Word, group_rows, split_where
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, is_figure, row_box
from odysseus_web_mcp.text.characters import weight

_SHORTEST_PROSE = 25
_MATHS = re.compile("(?![−∗≤≥])[=→\u2200-\u22ff]")  # but for the signs that figures take


def prose_lines(lines: Sequence[TextLine]) -> set[TextLine]:
    """The lines of paragraphs: three or more long ones in a row, that a sentence runs through."""
    found: set[TextLine] = set()
    runs = split_where(lines, lambda run, line: not _is_next_line(run[-1], line))
    for before, run in pairwise([[], *runs]):
        # A cell that wraps is drawn right after the one to its left.
        is_cell = any(
            line not in found
            and line.box.right < run[0].box.left
            and run[0].box.top < line.box.y < run[-1].box.bottom + line.size
            for line in before[-1:]
        )
        lower = sum(not line.text[0].isupper() for line in run[1:])
        if len(run) > 2 and lower >= len(run) / 2 - 1 and not is_cell:
            found.update(run)
    return found


def _is_next_line(above: TextLine, line: TextLine) -> bool:
    return (
        0.8 * line.size < line.baseline - above.baseline < 2.2 * line.size
        and abs(above.box.left - line.box.left) < 4 * line.size
        and line.box.width < 1.3 * above.box.width
        and weight(above.text) >= _SHORTEST_PROSE
    )


def is_table(grid: Grid, lines: Sequence[TextLine], rules: int, is_lattice: bool) -> bool:
    """The more rules it has, the less its text must show. `lines` are in the order drawn."""
    counts = [len({id(cell) for cell in row if cell}) for row in grid]
    full = sum(count > 1 for count in counts)
    if len(grid) < 2 or _is_scattered(grid) or _is_contents(grid):
        return False
    if is_lattice:
        if sum(any(map(_is_scale, row)) for row in grid) > 0.3 * len(grid):
            return False
        return full > 1 or (counts[0] > 1 and len(grid) > 2)
    if full < (2 if rules else 3) or full < 0.4 * len(grid):
        return False
    if _is_ragged(grid, lines):
        return False
    columns = list(zip(*grid, strict=True))[1:]
    is_by_rows = _is_drawn_by_rows(grid, lines)
    if _cuts_sentences(grid) and not (is_by_rows and len(columns) > 1 and full > 3):
        return False
    if not all(_is_aligned(column[1:], 3) for column in columns):
        return False
    if rules > 2:
        return True
    if sum(bool(_MATHS.search(line.text)) for line in lines) > 0.25 * len(lines):
        return False  # a formula of several lines, or a matrix
    if _is_list(grid):
        return False
    sizes = [max(word.size for cell in row for word in cell) for row in grid if any(row)]
    if max(sizes) > 1.5 * min(sizes):
        return False
    values = [cell for row in grid[1:] for cell in row[1:] if cell]
    if sum(map(is_figure, values)) > 0.4 * len(values):
        return True
    formulas = sum(any(_MATHS.search(_text(cell)) for cell in row) for row in grid)
    if 2 * formulas > len(grid) and not all(map(all, grid)):  # fractions stand on several lines
        return False
    # Words alone may be blocks that only happen to stand side by side.
    is_aligned = all(_is_aligned(column, 2) for column in columns)
    return is_aligned and full * len(grid[0]) > 6 and is_by_rows


def _is_scale(cell: list[Word]) -> bool:
    """Figures far apart on one line, in no columns: those of an axis among a plot's grid lines."""
    apart = sum(b.box.left - a.box.right > 1.5 * a.size for a, b in pairwise(cell))
    return apart > 1 and is_figure(cell)


def _is_scattered(grid: Grid) -> bool:
    """A blank form is mostly empty too, but it has its titles and labels."""
    rows = [row for row in grid if any(row[1:])] or grid
    filled = sum(bool(cell) for row in rows for cell in row) / (len(rows) * len(grid[0]))
    has_titles = all(grid[0][1:]) and sum(bool(row[0]) for row in grid) > 0.7 * len(grid)
    return (filled < 0.5 and not has_titles) or not any(any(row[1:]) for row in grid[:3])


def _is_ragged(grid: Grid, lines: Sequence[TextLine]) -> bool:
    """The labels of a drawing keep to no baselines, and to no columns."""
    rows = [row for row in group_rows(lines) if len(row) > 1]
    uneven = sum(
        any(0.1 < abs(a.baseline - b.baseline) / a.size < 0.45 for a, b in pairwise(row))
        for row in rows
        if len({line.size for line in row}) == 1
    )
    untidy = sum(
        any(cell and cell is other for cell, other in pairwise(row))
        or any(
            b.box.left - a.box.right > 1.5 * a.size and a.text[-1].isalnum()
            for cell in row
            for a, b in pairwise(cell)
            if a.baseline == b.baseline
        )
        for row in grid[1:]
    )
    return uneven > 0.3 * len(rows) or untidy > 0.3 * len(grid)


def _is_aligned(column: Sequence[list[Word]], least: int) -> bool:
    """Whether half of its cells share a left edge, a middle or a right edge. Figures needn't."""
    boxes = [row_box([cell]) for cell in column[:40] if cell and not is_figure(cell)]
    if len(boxes) < max(least, len(column[:40]) / 2):
        return True
    edges = ([box.left for box in boxes], [box.x for box in boxes], [box.right for box in boxes])
    return any(sum(abs(x - other) < 2 for other in xs) > len(xs) / 2 for xs in edges for x in xs)


def _is_drawn_by_rows(grid: Grid, lines: Sequence[TextLine]) -> bool:
    """Blocks of text are drawn one after the other, but a table's columns take turns."""
    column_of = {word: index for row in grid for index, cell in enumerate(row) for word in cell}
    drawn = [column_of[word] for line in lines for word in line.words if word in column_of]
    returns = sum(other == 0 and one >= len(grid[0]) / 2 for one, other in pairwise(drawn))
    return returns >= max(2, 0.5 * (len(grid) - 1))


def _cuts_sentences(grid: Grid) -> bool:
    """Whether many cells take up a sentence that the cell above, or before, left open."""

    def runs_on(before: list[Word], cell: list[Word]) -> bool:
        if not cell or before is cell:
            return False
        is_open = len(before) > 3 and before[-1].text[-1] not in ".;:?!"
        return (
            is_open and (len(cell) > 3 or before[-1].text[-1] == "-") and cell[0].text[0].islower()
        )

    cut = sum(
        any(map(runs_on, above, row)) or any(runs_on(*pair) for pair in pairwise(row))
        for above, row in pairwise(grid)
    )
    return cut > 0.3 * (len(grid) - 1)


def _text(cell: list[Word]) -> str:
    return "".join(word.text for word in cell)


def _is_list(grid: Grid) -> bool:
    marks = [len(_text(row[0])) for row in grid if row[0]]
    return len(grid[0]) == 2 and median(marks) <= 4 and not any(is_figure(row[1]) for row in grid)


def _is_contents(grid: Grid) -> bool:
    """Titles, each with a page's number."""
    if len(grid[0]) > 3 or median(len(_text(row[-2])) for row in grid) <= 10:
        return False
    texts = [_text(row[-1]) for row in grid if row[-1]]
    if texts and texts[0].strip("ivx0123456789") and texts[0].lower() != "page":
        return False  # the title of a column
    roman = sum(not text.strip("ivx") for text in texts)
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 4]
    is_rising = numbers == sorted(numbers) and len(numbers) > 1
    return is_rising and len(numbers) + roman >= 0.7 * len(texts)
