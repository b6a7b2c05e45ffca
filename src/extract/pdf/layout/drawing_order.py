"""Uses the order in which a file draws its lines, where liteparse's geometry goes wrong.

Most programs draw a column from top to bottom, and a table row by row.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from odysseus_web_mcp.extract.pdf.geometry import TextLine, group_columns, group_rows, same_row
from odysseus_web_mcp.extract.pdf.inline import is_contents_entry
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import Region
from odysseus_web_mcp.extract.pdf.tables.grid import Grid
from odysseus_web_mcp.text.characters import weight

_LONGEST_CELL = 45
_SHORTEST_PROSE = 20


def find_tables(
    lines: Sequence[TextLine], taken: set[TextLine], row_gap: float = 1.8
) -> Iterator[tuple[list[TextLine], Grid]]:
    """Tables of short cells, drawn row by row. liteparse often reads them column by column.

    `row_gap` is the most space between two rows, as a multiple of the font's size.
    Case: icdar us-023.
    """
    drawn = {line: index for index, line in enumerate(lines)}

    def may_be_cell(line: TextLine) -> bool:
        is_other = line in taken or line.monospaced or is_contents_entry(line)
        return not is_other and weight(line.text) <= _LONGEST_CELL

    for is_cells, stretch in groupby(lines, may_be_cell):
        for rows in _runs_of_rows(list(stretch), row_gap) if is_cells else ():
            full = [row for row in rows if len(group_columns(row)) > 1]
            spans = [[drawn[line] for line in row] for row in full]
            if len(full) < max(3, 0.6 * len(rows)) or any(max(s) - min(s) >= len(s) for s in spans):
                continue
            rows = rows[rows.index(full[0]) : rows.index(full[-1]) + 1]
            cells = [line for row in rows for line in row]
            grid = _as_grid(rows, cells)
            if grid:
                yield cells, grid


def _runs_of_rows(lines: list[TextLine], row_gap: float) -> list[list[list[TextLine]]]:
    """Rows that follow one another closely. Lines that share much of their height are one row."""
    runs: list[list[list[TextLine]]] = []
    bottom = float("-inf")
    for line in sorted(lines, key=lambda line: line.box.top):
        gap = line.box.top - bottom
        if gap > row_gap * line.size:
            runs.append([])
        if gap > -0.35 * line.size:
            runs[-1].append([])
        runs[-1][-1].append(line)
        bottom = max(bottom, line.box.bottom)
    return runs


def _as_grid(rows: list[list[TextLine]], cells: list[TextLine]) -> Grid:
    """Empty unless the cells stand in clear columns, and are neither a list nor running text."""
    columns = group_columns(cells)
    lengths = [median(weight(line.text) for line in column) for column in columns]
    lone = [column[0] for column in columns if len(column) < 2]
    if len(columns) - len(lone) < 2 or min(lengths) >= _SHORTEST_PROSE:
        return []
    if lone and len(rows[0]) < len(columns):  # only a column's title may stand alone in it
        return []
    if len(columns) == 2 and lengths[0] <= 3:  # the marks of a list
        return []
    if len(columns) <= 3 and lengths[-2] > 10 and _are_page_numbers(columns[-1]):
        return []
    place = {line: index for index, column in enumerate(columns) for line in column}
    grid: Grid = [[[] for _ in columns] for _ in rows]
    for row, filled in zip(rows, grid, strict=True):
        if len({place[line] for line in row}) < len(group_columns(row)):
            return []
        for line in row:
            filled[place[line]] += line.words
    filled_cells = sum(bool(cell) for row in grid for cell in row)
    return grid if filled_cells > len(grid) * len(columns) / 2 else []


def _are_page_numbers(column: list[TextLine]) -> bool:
    texts = [line.text for line in sorted(column, key=lambda line: line.baseline)]
    roman = sum(not text.strip("ivx") for text in texts)
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 4]
    return len(numbers) + roman >= 0.5 * len(column) and numbers == sorted(numbers)


def untangle_columns(regions: list[Region], lines: Sequence[TextLine]) -> list[Region]:
    """Follows the drawing where liteparse read across columns. Case: pdf-dev 140."""
    drawn = {line: index for index, line in enumerate(lines)}
    if not any(_crosses_columns(region, drawn) for region in regions if region.kind != "table"):
        return regions
    owner = {line: region for region in regions for line in region.lines}
    flows: list[list[Region]] = []  # unbroken runs of text, each cut where its region changes
    for last, line in pairwise([lines[0], *lines]):
        region = owner[line]
        if region.kind == "table":
            continue
        if not flows or owner[last].kind == "table" or not _flows_on(last, line):
            flows.append([])
        is_same_block = owner[last] is region and line.baseline > last.baseline
        if not flows[-1] or not (is_same_block or same_row(last, line)):
            flows[-1].append(Region(region.kind, region.box, depth=region.depth))
        flows[-1][-1].lines.append(line)
    flows += [[region] for region in regions if region.kind == "table" and region.lines]
    rank = {region: index for index, region in enumerate(regions)}
    flows.sort(key=lambda flow: rank[owner[flow[0].lines[0]]])
    return [region for flow in flows for region in flow]


def _flows_on(last: TextLine, line: TextLine) -> bool:
    step = line.baseline - last.baseline
    if abs(step) < 0.6 * last.size:
        return line.box.left > last.box.left
    if abs(line.size - last.size) > 0.1 * last.size:
        return False
    is_prose = line.text[0].islower() or weight(line.text) >= _SHORTEST_PROSE
    is_next_column = step < 0 and line.box.left > last.box.right and is_prose
    return is_next_column or (0 < step < 2.6 * last.size and line.box.overlap(last.box) > -40)


def _crosses_columns(region: Region, drawn: dict[TextLine, int]) -> bool:
    return any(
        abs(drawn[left] - drawn[right]) > 2
        and min(weight(left.text), weight(right.text)) >= 8
        and max(weight(left.text), weight(right.text)) >= _SHORTEST_PROSE
        for row in group_rows(region.lines)
        for left, right in pairwise(row)
    )
