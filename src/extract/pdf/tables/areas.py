"""Finds where a page's tables are. The surest sign goes first, and takes its lines from the rest.

1. A lattice: rules that cross one another.
2. Horizontal rules of one width, with rows of cells between them.
3. Rows of short pieces of text, one under another.
4. A block that liteparse calls a table. Only then may it have just one column.

Each area is read in the same way, and then kept only if it passes `is_table`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, group_rows, union
from odysseus_web_mcp.extract.pdf.layout.paragraphs import CAPTION
from odysseus_web_mcp.extract.pdf.tables.charts import Charts, is_legend, is_on_grid_lines
from odysseus_web_mcp.extract.pdf.tables.columns import (
    cut_into_pieces,
    find_columns,
    has_cells,
    is_typed_rule,
    narrowed,
)
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, is_figure
from odysseus_web_mcp.extract.pdf.tables.header import count_title_lines, read_titles
from odysseus_web_mcp.extract.pdf.tables.lookalikes import is_table, prose_lines
from odysseus_web_mcp.extract.pdf.tables.outskirts import labels_beside, rows_below, titles_above
from odysseus_web_mcp.extract.pdf.tables.rows import read_rows
from odysseus_web_mcp.extract.pdf.tables.rules import Rules, find_rules, lattices, stacks
from odysseus_web_mcp.text.characters import weight

Rows = list[list[TextLine]]

_MOST_AREAS = 60  # of each kind


@dataclass(eq=False)
class PdfTable:
    lines: list[TextLine]
    grid: Grid
    is_ruled: bool  # vertical rules part its columns


def find_tables(
    lines: Sequence[TextLine], drawing: Drawing, hints: Sequence[Box]
) -> list[PdfTable]:
    page = _Page(lines, drawing)
    frames = [
        box for box in lattices(page.rules)[-_MOST_AREAS:] if _is_rectangular(box, page.rules)
    ]
    for box in frames:
        page.try_area(_without_notes(page.rows_in(box), box, page.rules), box)
    for stack in stacks(page.rules)[:_MOST_AREAS]:
        for box in list(_ruled_areas(stack, page)):
            page.try_area(page.rows_in(box), box)
    for rows in list(_aligned_areas(page))[:_MOST_AREAS]:
        page.try_area(rows)
    for box in hints[:_MOST_AREAS]:
        if not any(box.meets(taken) for taken in page.taken):
            page.try_area(page.rows_in(box))
    for box in frames:
        if any(map(box.holds, hints)):
            page.try_one_column(box)
    return page.tables


class _Area(NamedTuple):
    lines: list[TextLine]  # in the order drawn
    box: Box
    rules: Rules  # of the vertical ones, only those between columns
    printed: Rows
    columns: list[Box]


class _Page:
    """The tables found so far, and the lines that are still free."""

    def __init__(self, lines: Sequence[TextLine], drawing: Drawing) -> None:
        self.free = list(lines)
        self.rules = find_rules(drawing, lines)
        self.tables: list[PdfTable] = []
        self.taken: list[Box] = []
        self._drawing = drawing
        self._charts = Charts(lines, drawing, self.rules)

    def rows_in(self, box: Box) -> Rows:
        return group_rows(line for line in self.free if box.holds(line.box))

    def try_area(self, rows: Rows, frame: Box | None = None) -> None:
        """`frame` is the box of the rules around it."""
        own = {line for row in rows for line in row}
        if frame:
            own.update(labels_beside(rows, frame, self.free))
        area = self._measure(own, frame)
        if not area:
            return
        least = len(area.columns) / 2 if area.rules.down else 1
        more = titles_above(area.box, area.columns, self.free, least, bool(frame))
        more += rows_below(area.box, area.columns, self.free, least, area.printed[0][0].text)
        if more:
            area = self._measure(own.union(more), frame) or area
        lines, box, rules, printed, columns = area
        count = count_title_lines(printed, columns, rules)
        grid = read_titles(printed[:count], narrowed(columns, printed[count:]), rules)
        grid += read_rows(printed[count:], columns, rules)
        is_lattice = bool(frame) and any(rule.height > 0.5 * box.height for rule in rules.down)
        if not is_table(grid, lines, len(rules.across) if frame else 0, is_lattice):
            return
        if is_lattice and is_on_grid_lines(lines, self.rules.within(box)):
            return
        cells = [cell for row in grid for cell in row]
        is_sure = is_lattice and sum(map(bool, cells)) > 0.85 * len(cells)
        is_drawing = self._charts.cross(box) or (not is_lattice and is_legend(lines, self._drawing))
        if is_sure or not is_drawing:
            self._take(PdfTable(lines, grid, bool(rules.down)), box)

    def try_one_column(self, box: Box) -> None:
        """A framed list, with a rule under each entry."""
        across, down = self.rules.within(box)
        bands = [self.rows_in(union(pair)) for pair in pairwise(across)]
        entries = [[line for row in rows for line in row] for rows in bands if rows]
        if len(down) == 2 and len(entries) > 3 and max(map(len, entries)) < 3:
            grid = [[[word for line in entry for word in line.words]] for entry in entries]
            self._take(PdfTable([line for entry in entries for line in entry], grid, True), box)

    def _take(self, table: PdfTable, box: Box) -> None:
        self.tables.append(table)
        self.taken.append(box)
        own = set(table.lines)
        self.free = [line for line in self.free if line not in own]

    def _measure(self, own: set[TextLine], frame: Box | None) -> _Area | None:
        """None unless the lines have two rows and two columns, and are no chart's."""
        lines = [line for line in self.free if line in own]
        if len(lines) < 2:
            return None
        box = union([*(line.box for line in lines), *([frame] if frame else [])])
        if self._charts.cover(box):
            return None
        rules = self.rules.within(box)
        printed = cut_into_pieces(lines, rules)
        columns = find_columns(printed, rules) if len(printed) > 1 else []
        if len(columns) < 2:
            return None
        inner = [rule for rule in rules.down if columns[0].x < rule.left < columns[-1].x]
        return _Area(lines, box, rules._replace(down=inner), printed, columns)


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
    return bool(CAPTION.match(row[0].text)) or (is_long and not has_cells(row))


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
        parted = sum(map(has_cells, rows))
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
    while len(bands) > 1 and not any(map(has_cells, page.rows_in(bands[-1]))):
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
            if len(row) == 1 and len(run) > 2 and own.overlap(box) < 0:
                continue  # it is in another column of the page
            if (
                own.top - box.bottom > 2.5 * row[0].size
                or _is_note(row, box)
                or any(wall.meets(between) and between.top < wall.y < own.y for wall in walls)
                or (len(run) > 3 and not any(map(has_cells, [*run[-3:], row])))
            ):
                yield from _ended(run)
                run = []
        if run or (has_cells(row) and not CAPTION.match(row[0].text)):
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
    full = [index for index, row in enumerate(run) if has_cells(row)]
    if len(full) < 3:
        return
    end = full[-1] + 1
    for above, (line, *_) in pairwise(run[full[-1] :]):
        is_close = line.baseline - above[0].baseline < 1.4 * line.size
        if not is_close or not line.text[0].islower() or line.size != above[0].size:
            break
        end += 1
    yield run[:end]
