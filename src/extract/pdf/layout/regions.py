"""Puts each line of a page in a region, and each table in its place among them.

liteparse says which regions the page has and in what order. Each line goes to the region that it
lies in, or else stands by itself.
"""

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, union
from odysseus_web_mcp.extract.pdf.layout.drawing_order import untangle_columns
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import PageLayout, Region
from odysseus_web_mcp.extract.pdf.tables import grid as tables
from odysseus_web_mcp.extract.pdf.tables.areas import find_tables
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
    found = find_tables(lines, layout.drawing, frames)
    regions = _place_lines(lines, layout.regions)
    for region in regions:
        if region.kind == "table":
            region.kind = "paragraph"
    for listing in spaced:
        rivals = [table for table in found if not set(table.lines).isdisjoint(listing.lines)]
        if not rivals or not all(is_read_well(listing, table) for table in rivals):
            found = [table for table in found if table not in rivals]
            _add_listing(regions, listing.lines)
    grids = {}
    for table in found:
        region = Region("table", union(line.box for line in table.lines))
        _insert(regions, region, table.lines)
        grids[region] = table.grid
    return [region for region in untangle_columns(regions, lines) if region.lines], grids


def _place_lines(lines: list[TextLine], found: list[Region]) -> list[Region]:
    """Gives each region its lines, and adds regions for the lines that liteparse dropped."""
    letters = {region: letters_of(region.text) for region in found}
    dropped: dict[Region | None, list[TextLine]] = {}  # by the nearest region above them
    listing = None  # the region of the line before, if that is in a fixed-width font
    for line in lines:
        x, y, own = line.box.x, line.box.y, letters_of(line.text)
        around = [region for region in found if region.box.distance(x, y) < 0.2 * line.size]
        if not around:  # liteparse sees a form's label, but not the value after it
            first = line.words[0].box
            around = [region for region in found if region.box.holds(first)]
        if not around:
            above = (region for region in found if region.box.top < y)
            nearest = min(above, key=lambda region: region.box.distance(x, y), default=None)
            dropped.setdefault(nearest, []).append(line)
            continue
        best = min(around, key=lambda region: (own not in letters[region], region.box.area))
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
    place = first + is_after
    # Text that runs down beside it stays in one piece.
    while place < len(regions) and _is_beside(regions[place].lines, new.box):
        place += 1
    regions.insert(place, new)
    is_under = any(line.box.overlap(new.box) > 0 for line in below)
    if is_after and is_under and regions[first].kind != "table":
        rest = Region("paragraph", union(line.box for line in below))
        regions.insert(place + 1, rest)
        _move_lines(below, regions[first : first + 1], rest)


def _is_beside(lines: list[TextLine], box: Box) -> bool:
    return all(
        line.box.overlap(box) < 0 and box.top < line.box.y < box.bottom + 2 * line.size
        for line in lines
    )


def _set_monospaced(lines: list[TextLine], value: bool) -> None:
    for word in (word for line in lines for word in line.words):
        word.monospaced = value


def _move_lines(lines: list[TextLine], sources: list[Region], table: Region) -> None:
    moved = set(lines)
    for region in sources:
        region.lines = [line for line in region.lines if line not in moved]
    table.lines += lines
