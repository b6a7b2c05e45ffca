"""Finds where a page's tables are. The surest sign goes first, and takes its lines from the rest.

1. A lattice: rules that cross one another.
2. Horizontal rules of one width, with rows of cells between them.
3. Rows of short pieces of text, one under another.
4. A block that liteparse calls a table.

Each area is read in the same way, and then kept only if it passes `is_table`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, group_rows, union
from odysseus_web_mcp.extract.pdf.layout.paragraphs import CAPTION
from odysseus_web_mcp.extract.pdf.tables.charts import Charts, is_legend
from odysseus_web_mcp.extract.pdf.tables.columns import (
    columns_under,
    cut_into_pieces,
    find_columns,
    is_typed_rule,
    narrowed,
)
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, is_figure
from odysseus_web_mcp.extract.pdf.tables.header import count_title_lines, read_titles
from odysseus_web_mcp.extract.pdf.tables.lookalikes import is_table, prose_lines
from odysseus_web_mcp.extract.pdf.tables.rows import read_rows
from odysseus_web_mcp.extract.pdf.tables.rules import Rules, find_rules, lattices, stacks
from odysseus_web_mcp.text.characters import weight

Rows = list[list[TextLine]]

_MOST_AREAS = 60  # of each kind


@dataclass(eq=False)
class Table:
    lines: list[TextLine]
    grid: Grid
    is_ruled: bool  # vertical rules part its columns


def find_tables(lines: Sequence[TextLine], drawing: Drawing, hints: Sequence[Box]) -> list[Table]:
    page = _Page(lines, drawing)
    for box in lattices(page.rules)[-_MOST_AREAS:]:
        if _is_rectangular(box, page.rules):
            page.try_area(_without_notes(page.rows_in(box), box, page.rules), box)
    for stack in stacks(page.rules)[:_MOST_AREAS]:
        for box in list(_ruled_areas(stack, page)):
            page.try_area(page.rows_in(box), box)
    for rows in list(_aligned_areas(page))[:_MOST_AREAS]:
        page.try_area(rows)
    for box in hints:
        if not any(box.meets(taken) for taken in page.taken):
            page.try_area(page.rows_in(box))
    return page.tables


class _Page:
    """The tables found so far, and the lines that are still free."""

    def __init__(self, lines: Sequence[TextLine], drawing: Drawing) -> None:
        self.free = list(lines)
        self.rules = find_rules(drawing, lines)
        self.tables: list[Table] = []
        self.taken: list[Box] = []
        self._drawing = drawing
        self._charts = Charts(lines, drawing, self.rules)

    def rows_in(self, box: Box) -> Rows:
        return group_rows(line for line in self.free if box.holds(line.box))

    def try_area(self, rows: Rows, frame: Box | None = None) -> None:
        """`frame` is the box of the rules around it."""
        free = set(self.free)
        lines = [line for row in rows for line in row if line in free]
        if len(lines) < 2:
            return
        box = union([*(line.box for line in lines), *filter(None, [frame])])
        if self._charts.cover(box):
            return
        rules = self.rules.within(box)
        printed = cut_into_pieces(lines, rules)
        columns = find_columns(printed, rules) if printed else []
        if len(columns) < 2:
            return
        inner = [rule for rule in rules.down if columns[0].x < rule.left < columns[-1].x]
        has_walls, height = bool(inner), union(line.box for line in lines).height
        more = self._rows_beyond(box, columns, is_closed=has_walls, is_framed=bool(frame))
        if more:
            lines += more
            box = union([box, *(line.box for line in more)])
            rules = self.rules.within(box)
            printed = cut_into_pieces(lines, rules)
            columns = find_columns(printed, rules)
        if len(columns) < 2 or len(printed) < 2:
            return
        if not has_walls:
            rules = rules._replace(down=[])
        count = count_title_lines(printed, columns, rules)
        grid = read_titles(printed[:count], narrowed(columns, printed[count:]), rules)
        grid += read_rows(printed[count:], columns, rules)
        own = set(lines)
        lines = [line for line in self.free if line in own]
        is_lattice = bool(frame) and has_walls and max(rule.height for rule in inner) > 0.5 * height
        if not is_table(grid, lines, len(rules.across) if frame else 0, is_lattice):
            return
        is_full = is_lattice and all(map(all, grid[1:]))
        if (is_full or not self._charts.cross(box)) and (
            is_lattice or not is_legend(lines, self._drawing)
        ):
            self.tables.append(Table(lines, grid, has_walls))
            self.taken.append(box)
            self.free = [line for line in self.free if line not in own]

    def _rows_beyond(
        self, box: Box, columns: Sequence[Box], is_closed: bool, is_framed: bool
    ) -> list[TextLine]:
        """Titles above the top rule, and rows under the last, which keep to the columns."""
        near = [line for line in self.free if line.box.overlap(box) > 0]
        above = group_rows(line for line in near if line.box.y < box.top)[::-1]
        below = group_rows(line for line in near if line.box.y > box.bottom)
        found: list[TextLine] = []
        for rows, edge in ((above[:8], box.top), (below, box.bottom)):
            waiting: list[TextLine] = []
            for row in rows:
                own = union(line.box for line in row)
                is_above = own.y < box.top
                gap = edge - own.bottom if is_above else own.top - edge
                under = [columns_under(line.box, columns) for line in row]
                crosses = any(len(span) > 1 and (not span[0] or not is_above) for span in under)
                is_outside = own.left < box.left - 2 * row[0].size or own.right > box.right + 20
                if gap > 1.2 * row[0].size or crosses or is_outside or CAPTION.match(row[0].text):
                    break
                waiting += row
                edge = own.top if is_above else own.bottom
                filled = {index for span in under for index in span}
                is_title = is_above and 0 not in filled and (bool(found) or not is_framed)
                if is_title and len(filled) > 1 and len(row) == 1:  # or a centred caption
                    is_title = own.x - box.x > own.height
                if is_title or (
                    len(row) > 1 and len(filled) > (len(columns) / 2 if is_closed else 1)
                ):
                    found, waiting = found + waiting, []
                elif len(group_rows(waiting)) > 2:
                    break
        return found


def _is_rectangular(box: Box, rules: Rules) -> bool:
    """Not the boxes and arrows of a diagram."""
    across, down = rules.within(box)
    wide = sum(rule.width > 0.9 * box.width for rule in across)
    return wide > 0 and wide + sum(rule.height > 0.9 * box.height for rule in down) > 2


def _without_notes(rows: Rows, box: Box, rules: Rules) -> Rows:
    """A frame may also hold the caption and the notes, where no inner rule reaches."""
    inner = [rule for rule in rules.within(box).down if box.left + 9 < rule.left < box.right - 9]
    walled = [
        index
        for index, row in enumerate(rows)
        if any(rule.top < row[0].box.y < rule.bottom for rule in inner)
    ]
    if not walled:
        return []
    start, end = walled[0], walled[-1] + 1
    above, below = rows[:start], rows[end:]
    is_caption = len(above) > 1 or any(_is_note(row, box) for row in above)
    while start and (len(rows[start - 1]) > 1 or not is_caption):
        if CAPTION.match(rows[start - 1][0].text):
            break
        start -= 1
    cells = [n for n, row in enumerate(below, 1) if len(row) > 1 and weight(row[0].text) > 2]
    return rows[start : end + max(cells, default=0)]


def _is_note(row: list[TextLine], box: Box) -> bool:
    """A caption, or a line of prose across the table."""
    is_long = row[0].box.width > 0.7 * box.width and not is_typed_rule(row)
    return bool(CAPTION.match(row[0].text)) or (is_long and len(row) == 1)


def _ruled_areas(stack: list[Box], page: _Page) -> Iterator[Box]:
    run: list[Box] = []
    for top, bottom in pairwise(stack):
        band = union([top, bottom])
        rows = page.rows_in(band)
        notes = sum(_is_note(row, band) for row in rows)
        is_cells = (
            not any(CAPTION.match(row[0].text) for row in rows)
            and not any(taken.holds(band) or band.holds(taken) for taken in page.taken)
            and all(line.box.width - line.box.overlap(band) < 12 for row in rows for line in row)
            and _has_no_hole(rows, band)
        )
        parted = sum(len(row) > 1 for row in rows)
        # A band may also hold just a section's title, or a title over the columns of figures.
        is_title = len(rows) == 1 and rows[0][0].box.x > band.x + 10 and not notes
        if is_cells and (notes < parted / 4 or is_title or (run and len(rows) < 2)):
            run.append(band)
        elif run:
            yield _trimmed(run, page)
            run = []
    if run:
        yield _trimmed(run, page)


def _has_no_hole(rows: Rows, band: Box) -> bool:
    heights = [band.top, *(row[0].box.y for row in rows), band.bottom]
    size = rows[0][0].size if rows else 2
    return all(below - above < 5 * size for above, below in pairwise(heights))


def _trimmed(bands: list[Box], page: _Page) -> Box:
    while len(bands) > 1 and all(len(row) < 2 for row in page.rows_in(bands[-1])):
        bands.pop()
    return union(bands)


def _aligned_areas(page: _Page) -> Iterator[Rows]:
    prose = prose_lines(page.free)
    walls = [*page.taken, *(line.box for line in prose)]
    run: Rows = []
    box = Box(0, 0, 0, 0)
    for row in group_rows(line for line in page.free if line not in prose and not line.monospaced):
        own = union(line.box for line in row)
        if run:
            between = Box(box.left + 5, run[-1][0].box.y, box.right - 5, own.y)
            if (
                len(row) == 1 and len(run) > 2 and own.overlap(box) < 0
            ):  # in another column of the page
                continue
            if (
                own.top - box.bottom > 2.5 * row[0].size
                or _is_note(row, box)
                or any(wall.meets(between) and between.top < wall.y < own.y for wall in walls)
                or (len(row) == 1 and len(run) > 3 and all(len(r) == 1 for r in run[-3:]))
            ):
                yield from _ended(run)
                run = []
        if run or (len(row) > 1 and not CAPTION.match(row[0].text)):
            box = union([box, own]) if run else own
            run.append(row)
    yield from _ended(run)


def _ended(run: Rows) -> Iterator[Rows]:
    """Up to its last row of several cells, with the lines that wrap from it."""
    starts = [n for n, row in enumerate(run) if len(row) > 2 and row[0].text == run[0][0].text]
    if 1 < len(starts) < len(run) / 4 and not is_figure(run[0][0].words):  # the titles again
        for start, end in pairwise([*starts, len(run)]):
            yield from _ended(run[start:end])
        return
    full = [index for index, row in enumerate(run) if len(row) > 1]
    if len(full) < 3:
        return
    end = full[-1] + 1
    for above, (line, *_) in pairwise(run[full[-1] :]):
        is_close = line.baseline - above[0].baseline < 1.4 * line.size
        if not is_close or not line.text[0].islower() or line.size != above[0].size:
            break
        end += 1
    yield run[:end]
