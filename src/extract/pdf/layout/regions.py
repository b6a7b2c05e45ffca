"""Puts each line of a page in a region, and finds the cells of those that are tables.

liteparse says which regions the page has and in what order. Each line goes to the region that it
lies in, or else stands by itself.
"""

from collections.abc import Sequence

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, join_rows, union
from odysseus_web_mcp.extract.pdf.layout.drawing_order import find_tables, untangle_columns
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import PageLayout, Region
from odysseus_web_mcp.extract.pdf.tables import grid as tables
from odysseus_web_mcp.extract.pdf.tables import rows as table_rows
from odysseus_web_mcp.extract.pdf.tables.fixed_width import find_spaced_tables, is_read_well
from odysseus_web_mcp.extract.pdf.text import letters_of


def arrange(
    lines: list[TextLine], layout: PageLayout
) -> tuple[list[Region], dict[Region, tables.Grid]]:
    """The page's regions in reading order, and the cells of those that are tables."""
    frames = [region.box for region in layout.regions if region.kind == "table"]
    is_typewritten = sum(line.monospaced for line in lines) > 0.8 * len(lines)
    # Not only those inside: liteparse may leave a table's labels out of its frame.
    level = [line for line in lines if any(box.top <= line.box.y <= box.bottom for box in frames)]
    spaced = list(find_spaced_tables(lines if is_typewritten else level))
    if is_typewritten:  # so the font doesn't mark a listing
        _set_monospaced(lines, False)
    regions = _place_lines(lines, layout.regions)
    for table in spaced:
        if table.is_tight and not any(is_read_well(table, region) for region in regions):
            _add_listing(regions, table.lines)
    grids = _read_tables(regions)
    _add_regular_tables(regions, grids, lines)
    for missed in find_tables(lines, {line for table in grids for line in table.lines}):
        _add_table(regions, grids, *missed)
    _add_framed_rows(regions, grids, frames)
    for table in spaced:
        if not table.is_tight and all(set(table.lines).isdisjoint(r.lines) for r in grids):
            _add_listing(regions, table.lines)
    regions = [region for region in untangle_columns(regions, lines) if region.lines]
    return regions, {r: _with_true_rows(grids[r], layout.rules) for r in regions if grids.get(r)}


def _with_true_rows(grid: tables.Grid, rules: Sequence[Box]) -> tables.Grid:
    grid = table_rows.split_merged_rows(table_rows.split_ruled_rows(grid, rules), rules)
    tables.spread_group_titles(grid)
    grid = table_rows.join_wrapped_rows(grid, rules)
    table_rows.spread_tall_cells(grid, rules)
    return grid


def _place_lines(lines: list[TextLine], found: list[Region]) -> list[Region]:
    """Gives each region its lines, and adds regions for the lines that liteparse dropped."""
    letters = {region: letters_of(region.text) for region in found}
    dropped: dict[Region | None, list[TextLine]] = {}  # by the nearest region above them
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
        if region and region.lines:
            regions.append(region)
        extra = dropped.get(region)
        if extra:
            regions.append(Region("paragraph", union(line.box for line in extra), lines=extra))
    return regions


def _area(box: Box) -> float:
    return box.width * (box.bottom - box.top)


def _read_tables(regions: list[Region]) -> dict[Region, tables.Grid]:
    """A table may take lines from other regions. One that is no table becomes a paragraph."""
    grids = {}
    for region in regions:
        if region.kind == "table":
            grid = tables.fill_grid(region)
            if tables.is_real_table(grid, region.lines):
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
    regions: list[Region], grids: dict[Region, tables.Grid], lines: list[TextLine]
) -> None:
    """Evenly spaced rows of short cells are surer than liteparse's. Case: icdar us-005."""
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
    regions: list[Region],
    grids: dict[Region, tables.Grid],
    cells: list[TextLine],
    grid: tables.Grid,
) -> None:
    table = Region("table", union(line.box for line in cells))
    _insert(regions, table, cells)
    grids[table] = grid


def _add_listing(regions: list[Region], lines: list[TextLine]) -> None:
    _set_monospaced(lines, True)
    _insert(regions, Region("code", union(line.box for line in lines)), lines)


def _insert(regions: list[Region], new: Region, lines: list[TextLine]) -> None:
    """The new region takes these lines from the others, and the place of the first of them."""
    own = set(lines)
    first = next(i for i, region in enumerate(regions) if not own.isdisjoint(region.lines))
    _move_lines(lines, regions, new)
    is_after = any(line.box.y < new.box.top for line in regions[first].lines)
    below = [line for line in regions[first].lines if line.box.y > new.box.bottom]
    regions.insert(first + 1 if is_after else first, new)
    if is_after and below and new.kind == "code" and regions[first].kind != "table":
        rest = Region("paragraph", union(line.box for line in below))
        regions.insert(first + 2, rest)
        _move_lines(below, regions[first : first + 1], rest)


def _set_monospaced(lines: list[TextLine], value: bool) -> None:
    for word in (word for line in lines for word in line.words):
        word.monospaced = value


def _add_framed_rows(
    regions: list[Region], grids: dict[Region, tables.Grid], frames: list[Box]
) -> None:
    others = [region for region in regions if region not in grids and region.kind != "code"]
    for table, grid in grids.items():
        box = tables.row_box(grid[len(grid) // 2])
        for frame in (frame for frame in frames if not frame.distance(box.x, box.y)):
            outside = [line for region in others for line in region.lines]
            _move_lines(tables.add_framed_rows(grid, outside, frame), others, table)


def _move_lines(lines: list[TextLine], sources: list[Region], table: Region) -> None:
    moved = set(lines)
    for region in sources:
        region.lines = [line for line in region.lines if line not in moved]
    table.lines += lines
