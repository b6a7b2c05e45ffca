"""One page as Markdown.

Every word comes from PDFium's glyphs, so none can be lost. liteparse says which regions the page
has and in what order. Each line goes to the region that it lies in, or else stands by itself.
"""

from collections.abc import Sequence
from typing import Any

from odysseus_web_mcp.extract.pdf import repairs, table_rows, tables
from odysseus_web_mcp.extract.pdf.drawing_order import find_tables, untangle_columns
from odysseus_web_mcp.extract.pdf.geometry import Box, Line, join_rows, union, usual_size
from odysseus_web_mcp.extract.pdf.glyphs import PageText
from odysseus_web_mcp.extract.pdf.layout import Layout, Region, read_layout
from odysseus_web_mcp.extract.pdf.paragraphs import (
    Block,
    join_broken_blocks,
    read_region,
    write_block,
)
from odysseus_web_mcp.extract.pdf.text import letters_of, vocabulary_of

_STRAIGHT_QUOTES = str.maketrans("‘’“”„", '\'\'"""')


def page_markdown(document: Any, number: int, page: PageText) -> str:
    numbering = repairs.find_line_numbers(page.lines)
    in_margin = {line for column in numbering for line in column}
    words = [word for line in page.lines for word in line.words]
    has_unmapped = any(word.unmapped for word in words)
    margins = _margins([union(line.box for line in column) for column in numbering], page.width)
    layout = read_layout(document, number, page.turn_to, margins, has_unmapped)
    lines = [line for line in page.lines if line not in in_margin]
    if has_unmapped:
        repairs.name_unmapped_glyphs(words, layout.words)
        lines = [Line(line.words) for line in lines]
    text = write_page(lines, layout)
    spans = ", ".join(f"{column[0].text}-{column[-1].text}" for column in numbering)
    return f"{text}\n\n(Lines {spans})" if spans else text


def _margins(numbering: Sequence[Box], width: float) -> tuple[float, float]:
    left = max((box.right + 1 for box in numbering if box.x < width / 2), default=0)
    right = min((box.left - 1 for box in numbering if box.x >= width / 2), default=width)
    return left / width, 1 - right / width


def write_page(lines: list[Line], layout: Layout) -> str:
    if sum(line.monospaced for line in lines) > 0.8 * len(lines):  # typewritten, not a listing
        for word in (word for line in lines for word in line.words):
            word.monospaced = False
    repairs.mark_struck_words(lines, layout.rules)
    lines = repairs.join_drop_caps([*map(repairs.shorten_leaders, lines)])
    body_size = usual_size(word for line in lines for word in line.words)
    vocabulary = vocabulary_of("\n".join(line.text for line in lines))
    regions = _place_lines(lines, layout.regions)
    grids = _read_tables(regions)
    _add_regular_tables(regions, grids, lines)
    for missed in find_tables(lines, {line for table in grids for line in table.lines}):
        _add_table(regions, grids, *missed)
    regions = untangle_columns(regions, lines)
    regions = _join_tables(regions, grids)
    blocks: list[Block] = []
    for region in regions:
        if grid := grids.get(region):
            grid = table_rows.split_ruled_rows(grid, layout.rules)
            grid = table_rows.split_merged_rows(grid, layout.rules)
            tables.spread_group_titles(grid)
            grid = table_rows.join_wrapped_rows(grid, layout.rules)
            table_rows.spread_tall_cells(grid, layout.rules)
            blocks.append(Block("table", [], text=tables.write_table(grid, vocabulary)))
        elif region.lines:
            blocks += read_region(region, body_size)
    parts = []
    previous = ""
    depths: list[int] = []  # of the lists that are open: liteparse's depths skip levels
    for block in join_broken_blocks(blocks, body_size):
        if block.kind == "list_item":
            depths = [*(depth for depth in depths if depth < block.depth), block.depth]
            block.depth = len(depths) - 1
        if text := write_block(block, lines, body_size, vocabulary):
            parts += ["\n" if block.kind == previous == "list_item" else "\n\n", text]
            previous = block.kind
    return "".join(parts[1:]).translate(_STRAIGHT_QUOTES)


def _place_lines(lines: list[Line], found: list[Region]) -> list[Region]:
    """Gives each region its lines, and adds regions for the lines that liteparse dropped."""
    letters = {region: letters_of(region.text) for region in found}
    dropped: dict[Region | None, list[Line]] = {}  # by the nearest region above them
    listing = None  # the region of the line before, if that is in a fixed-width font
    for line in lines:
        x, y, own = line.box.x, line.box.y, letters_of(line.text)
        around = [region for region in found if region.box.distance(x, y) < 0.2 * line.size]
        if not around:
            above = (region for region in found if region.box.top < y)
            nearest = min(above, key=lambda region: region.box.distance(x, y), default=None)
            dropped.setdefault(nearest, []).append(line)
            continue
        best = min(around, key=lambda region: (own not in letters[region], _area(region.box)))
        if listing and line.monospaced and best.kind != "table":
            best = listing  # liteparse takes the columns of a listing for columns of the page
        best.lines.append(line)
        listing = best if line.monospaced and best.kind != "table" else None
    regions = []
    for region in (None, *found):
        regions += [region] if region and region.lines else []
        if extra := dropped.get(region):
            regions.append(Region("paragraph", union(line.box for line in extra), lines=extra))
    return regions


def _area(box: Box) -> float:
    return box.width * (box.bottom - box.top)


def _read_tables(regions: list[Region]) -> dict[Region, tables.Grid]:
    """A table may take lines from other regions. One that is no table becomes a paragraph."""
    grids = {}
    for region in regions:
        if region.kind == "table":
            if tables.is_real_table(grid := tables.fill_grid(region), region.lines):
                grids[region] = grid
            else:
                region.kind = "paragraph"
    others = [region for region in regions if region not in grids]
    for table, grid in grids.items():
        for extend in (tables.add_row_labels, tables.add_header):
            taken = extend(grid, [line for region in others for line in region.lines])
            _move_lines(taken, others, table)
    return grids


def _add_regular_tables(
    regions: list[Region], grids: dict[Region, tables.Grid], lines: list[Line]
) -> None:
    """Evenly spaced rows of short cells are surer than liteparse, unless its table holds more."""
    for cells, grid in find_tables(lines, set()) if grids else ():
        own = set(cells)
        rivals = [table for table in grids if own.intersection(table.lines)]
        rest = [line for table in rivals for line in table.lines if line not in own]
        box, second = union(line.box for line in cells), [row[1] for row in grid]
        if not table_rows.is_regular(grid) or not all(
            line.box.y > box.bottom and line.box.right < tables.row_box(second).left
            for line in rest
        ):
            continue
        for line in join_rows(rest):  # the last rows may hold only a label
            grid.append([[*line.words], *([] for _ in grid[0][1:])])
        for table in rivals:
            del grids[table]
        _add_table(regions, grids, cells + rest, grid)


def _add_table(
    regions: list[Region], grids: dict[Region, tables.Grid], cells: list[Line], grid: tables.Grid
) -> None:
    table = Region("table", union(line.box for line in cells))
    first = next(i for i, region in enumerate(regions) if set(region.lines) & set(cells))
    _move_lines(cells, regions, table)
    is_after = any(line.box.y < table.box.top for line in regions[first].lines)
    regions.insert(first + is_after, table)
    grids[table] = grid


def _join_tables(regions: list[Region], grids: dict[Region, tables.Grid]) -> list[Region]:
    """One table may have been found in pieces, and each piece's first row would pass for titles."""
    kept: list[Region] = []
    for region in (region for region in regions if region.lines):
        above, grid = grids.get(kept[-1]) if kept else None, grids.get(region)
        if above and grid and table_rows.continues_table(above, grid):
            above += grid
        else:
            kept.append(region)
    return kept


def _move_lines(lines: list[Line], sources: list[Region], table: Region) -> None:
    moved = set(lines)
    for region in sources:
        region.lines = [line for line in region.lines if line not in moved]
    table.lines += lines
