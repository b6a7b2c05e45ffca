"""Tables of data as pipe tables. A table that only lays the page out stays as its blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from odysseus_web_mcp.extract.html.elements.split_amounts import SIGNS, is_one_column
from odysseus_web_mcp.extract.html.walk.blocks import (
    CODE,
    HEADING,
    PARAGRAPH,
    TABLE,
    Block,
    Element,
    Layout,
    Spot,
    join_blocks,
)
from odysseus_web_mcp.markdown import tables as pipes
from odysseus_web_mcp.markdown.escapes import escape_addresses, escape_lines, escape_tildes
from odysseus_web_mcp.markdown.marks import code_span
from odysseus_web_mcp.markdown.merged import FROM_ABOVE, FROM_LEFT, holds_amounts, repeated

TO_THE_END = 65_534  # what rowspan="0" means
_ROWS_AT_ONCE = 1000  # a cell takes far more memory as a block than as text
_MAX_NAME_CHARS = 60
_MAX_REPEATED_CHARS = 120  # a longer cell is repeated only downward, and within an allowance
_REPEATS_ALLOWED_CHARS = 20_000  # for a table. Past it, each repeat is cut short


class Cell(NamedTuple):
    """A <td> or <th>, and how many columns and rows it spans."""

    element: Element
    is_header: bool
    columns: int
    rows: int


def blank_cell(columns: int) -> Cell:
    return Cell(Element("th", "", 0, 0), False, columns, 1)


@dataclass(slots=True)
class HtmlTable:
    """A table that the walk is inside."""

    element: int
    for_layout: bool
    is_by_role: bool = False  # its rows and cells are marked by roles rather than by tags
    lost_corner: bool = False  # its first cell is hidden, and takes no space
    rows: list[list[Cell]] = field(default_factory=list)  # those not yet written
    spanned_rows: int = 0  # how many of them, and of those to come, a cell reaches
    written: list[Block] = field(default_factory=list)
    width: int = 0  # of the last rows that were written
    plain_lines: list[str] = field(default_factory=list)  # rows between `written` and `rows`

    def add_plain_row(self, texts: list[str]) -> None:
        """Writes a row of bare texts at once. Only while no other row is waiting."""
        if any(texts):
            cells = list(map(escape_tildes, texts)) + [""] * (self.width - len(texts))
            self.plain_lines.append(escape_addresses(pipes.row(cells)))

    def end_plain_rows(self) -> None:
        if self.plain_lines:
            self.written.append(Block(TABLE, "\n".join(self.plain_lines), self.element))
            self.plain_lines = []

    def add_cell(self, cell: Cell) -> None:
        self.rows[-1].append(cell)
        if cell.rows > 1:
            self.spanned_rows = max(self.spanned_rows, len(self.rows) - 1 + cell.rows)


class _Slot(NamedTuple):
    """One position in the grid of a table."""

    text: str = ""
    spots: Sequence[Spot] = ()
    is_header: bool = False
    blocks: Sequence[Block] = ()
    is_copy: bool = False  # covered by a span that began elsewhere
    mark: str = ""  # of a copy: where its value is from, should that be an amount


_EMPTY = _Slot()


def flush_rows(table: HtmlTable, layout: Layout, open_element: int) -> None:
    """Between two rows of a long table: write those so far, and forget their blocks."""
    if len(table.rows) < max(_ROWS_AT_ONCE, table.spanned_rows):
        return
    table.end_plain_rows()
    block = _write_rows(table, layout, is_whole=False)
    if block:
        table.written.append(block)
        start = layout.elements[table.element].start
        for closed in layout.elements[open_element + 1 :]:
            closed.start, closed.end = start, start + 1  # an anchor may still lead to it
        del layout.blocks[start:], layout.elements[open_element + 1 :]
    else:
        table.for_layout = not table.written
    table.rows, table.spanned_rows = [], 0


def as_block(table: HtmlTable, layout: Layout) -> Block | None:
    """The finished table as one block, or None if it holds no grid of data."""
    table.end_plain_rows()
    last = _write_rows(table, layout, is_whole=not table.written)
    if not table.written:
        return last or _as_records(table, layout)
    parts = [*table.written, last] if last else table.written
    spots = join_blocks(parts)[1]
    text = "\n".join([part.text for part in parts])
    return Block(TABLE, text, table.element, (), spots, sum(part.link_chars for part in parts))


def _write_rows(table: HtmlTable, layout: Layout, is_whole: bool) -> Block | None:
    """The rows not yet written. The first of a table also get its caption and header."""
    rows = [row for row in table.rows if row]
    if not rows or table.for_layout or not (table.written or _holds_data(rows, layout.blocks)):
        return None
    if table.lost_corner and not table.written and len(rows) > 1:
        first, second = (sum(cell.columns for cell in row) for row in rows[:2])
        if first == second - 1:
            rows[0] = [blank_cell(1), *rows[0]]
    grid = _without_blanks(_grid(rows, layout.blocks), is_whole)
    if not grid or (not table.written and max(map(len, grid)) < 2):
        return None
    if is_whole and any(slot.text in SIGNS for row in grid for slot in row):
        grid = _with_whole_amounts(grid)
    table.width = len(grid[-1])
    start = layout.elements[table.element].start
    blocks = layout.blocks[start:]
    link_chars = sum([block.link_chars for block in blocks])
    if table.written:
        places: list[Spot] = []
        return Block(TABLE, _write(grid, "", places), table.element, (), places, link_chars)
    in_cells = {i for row in rows for c in row for i in range(c.element.start, c.element.end)}
    caption, spots = join_blocks([b for i, b in enumerate(blocks, start) if i not in in_cells])
    if len(grid) > 2 and all(slot.is_copy for slot in grid[0][1:]):
        title = grid.pop(0)[0]
        caption = f"{caption} {title.text}".strip()
        spots += [(0, href) for _, href in title.spots]
    grid = _with_header(grid)
    grid.insert(1, [_Slot("---")] * len(grid[0]))
    text = _write(grid, f"{escape_lines(caption)}\n\n" if caption else "", spots)
    return Block(TABLE, text, table.element, (), spots, link_chars)


def _as_records(table: HtmlTable, layout: Layout) -> Block | None:
    """A pipe table can't hold a listing. Each row then becomes lines of "column: value"."""
    rows, blocks = [row for row in table.rows if row], layout.blocks
    if table.for_layout or len(rows) < 2 or len(rows[0]) < 2:
        return None
    start = layout.elements[table.element].start
    kinds = {block.kind for block in blocks[start:]}
    if CODE not in kinds or TABLE in kinds or HEADING in kinds or not _is_header(rows[0], blocks):
        return None
    grid = _grid(rows, blocks)
    names = [slot.text for slot in grid[0]]
    caption = blocks[start : rows[0][0].element.start]
    pieces = [(block, "\n\n") for block in caption]  # each with the text that goes before it
    for row in grid[1:]:
        gap = "\n\n"
        for column, slot in enumerate(row):
            name = names[column] if column < len(names) else ""
            for block in slot.blocks if slot.text else ():
                if name and block is slot.blocks[0]:
                    gap += escape_addresses(escape_lines(f"{name}:"))
                    gap += "\n" if block.kind == CODE else " "
                pieces.append((block, gap))
                gap = "\n"
    return _joined(pieces, table.element) if pieces else None


def _is_header(row: list[Cell], blocks: list[Block]) -> bool:
    inside = blocks[row[0].element.start : row[-1].element.end]
    if any(block.kind != PARAGRAPH or len(block.text) > _MAX_NAME_CHARS for block in inside):
        return False
    return len(inside) <= 2 * len(row) and (row[-1].is_header or len(inside) == len(row) > 2)


def _joined(pieces: list[tuple[Block, str]], element: int) -> Block:
    parts: list[str] = []
    spots: list[Spot] = []
    offset = 0
    for block, before in pieces:
        before = before if parts else before.lstrip("\n")
        text = block.text if block.kind == CODE else escape_addresses(escape_lines(block.text))
        spots += [(offset + len(before) + at, href) for at, href in block.spots]
        parts += [before, text]
        offset += len(before) + len(text)
    link_chars = sum(block.link_chars for block, _ in pieces)
    return Block(TABLE, "".join(parts), element, (), spots, link_chars)


def _holds_data(rows: list[list[Cell]], blocks: list[Block]) -> bool:
    has_header = any(cell.is_header for row in rows for cell in row)
    most_blocks, most_chars = (30, 3000) if has_header else (5, 700)
    for cell in (cell.element for row in rows for cell in row):
        inside = blocks[cell.start : min(cell.end, cell.start + most_blocks + 1)]
        if len(inside) > most_blocks or sum([len(block.text) for block in inside]) > most_chars:
            return False
        for block in inside:
            if block.kind == TABLE or (block.kind == CODE and block.text.count("\n") > 2):
                return False
            if block.kind == HEADING and len(inside) > 1 and not has_header:
                return False
    return has_header or len(rows) > 1


def _slot(cell: Cell, blocks: list[Block]) -> _Slot:
    own = blocks[cell.element.start : cell.element.end]
    if len(own) == 1 and own[0].kind == PARAGRAPH:
        return _Slot(own[0].text.replace("\n", " "), own[0].spots, cell.is_header, own)
    inside = [
        Block(b.kind, code_span(" ".join(b.text.split("\n")[1:-1])), b.element)
        if b.kind == CODE
        else b
        for b in own
    ]
    text, spots = join_blocks(inside)
    if any(block.frames for block in inside[1:]):
        text = "; ".join([block.text for block in inside]).replace("\n", " ")
    return _Slot(text, spots, cell.is_header, own)


def _grid(rows: list[list[Cell]], blocks: list[Block]) -> list[list[_Slot]]:
    """A slot for each place, so that every row can be read alone. Spans stop at a budget."""
    if all(cell.rows == cell.columns == 1 for row in rows for cell in row):
        return [[_slot(cell, blocks) for cell in row] for row in rows]
    budget = 2000 + 4 * sum(map(len, rows))
    allowance = _REPEATS_ALLOWED_CHARS + 200 * len(rows)
    widest = max(24, 4 * max(map(len, rows)))  # colspan="100" only means "all the way"
    placed: list[dict[int, _Slot]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in placed[top]:
                left += 1
            slot = _slot(cell, blocks)
            height, width = min(cell.rows, len(rows) - top), min(cell.columns, widest)
            if 1 < height * width <= budget:
                budget -= height * width
                text, is_long = slot.text, len(slot.text) > _MAX_REPEATED_CHARS
                if is_long and len(text) * (height - 1) > allowance:
                    text = text[:_MAX_REPEATED_CHARS].rsplit(" ", 1)[0] + " …"
                elif is_long:
                    allowance -= len(text) * (height - 1)
                copy = _Slot(text, (), slot.is_header, slot.blocks, is_copy=True)
                beside = copy._replace(text="") if len(row) == 1 or is_long else copy
                for line in placed[top : top + height]:
                    mark = FROM_LEFT if line is placed[top] else FROM_ABOVE
                    beside = beside._replace(mark=mark)
                    line.update(dict.fromkeys(range(left + 1, left + width), beside))
                    line[left] = copy._replace(mark=mark)
            placed[top][left] = slot
            left += 1
    _mark_amounts(placed)
    if sum(max(line) for line in placed) > 2000 + 8 * sum(map(len, rows)):
        return [[line[column] for column in sorted(line)] for line in placed]
    return [[line.get(column, _EMPTY) for column in range(max(line) + 1)] for line in placed]


def _mark_amounts(placed: list[dict[int, _Slot]]) -> None:
    columns: dict[int, list[_Slot]] = {}
    for line in placed:
        for at, slot in line.items():
            columns.setdefault(at, []).append(slot)
    amounts = {
        at
        for at, slots in columns.items()
        if any(slot.mark for slot in slots) and holds_amounts(slot.text for slot in slots)
    }
    for line in placed:
        is_titles = all(slot.is_header or not slot.text for slot in line.values())
        for at, slot in line.items():
            if slot.mark and not (is_titles if slot.mark == FROM_LEFT else slot.is_header):
                among_amounts = at in amounts and line is not placed[0]
                line[at] = slot._replace(text=repeated(slot.text, among_amounts, slot.mark))


def _without_blanks(grid: list[list[_Slot]], is_whole: bool) -> list[list[_Slot]]:
    """Drops the rows and columns that are empty or only copies, and pads the rest."""
    used = {i for row in grid for i, slot in enumerate(row) if slot.text and not slot.is_copy}
    if not is_whole:  # rows that are written apart may use any column
        used = set(range(max(map(len, grid))))
    grid = [
        [slot for i, slot in enumerate(row) if i in used]
        for row in grid
        if any(slot.text and not slot.is_copy for slot in row)
    ]
    if len(used) * len(grid) > 2000 + 4 * sum(map(len, grid)):  # Markdown allows short rows
        return [grid[0] + [_EMPTY] * (len(used) - len(grid[0])), *grid[1:]]
    return [row + [_EMPTY] * (len(used) - len(row)) for row in grid]


def _with_whole_amounts(grid: list[list[_Slot]]) -> list[list[_Slot]]:
    def own(slot: _Slot) -> str:
        return "" if slot.is_copy else slot.text

    def joined(left: _Slot, right: _Slot) -> _Slot:
        if not (own(left) and own(right)):
            return right if own(right) else left
        spots = [*left.spots, *((len(left.text) + at, href) for at, href in right.spots)]
        return left._replace(text=left.text + right.text, spots=spots)

    if len(set(map(len, grid))) > 1:
        return grid
    columns: list[Sequence[_Slot]] = []
    for column in zip(*grid, strict=True):
        pairs = list(zip(columns[-1], column, strict=True)) if columns else []
        if is_one_column([(own(left), own(right)) for left, right in pairs]):
            columns[-1] = [joined(left, right) for left, right in pairs]
        else:
            columns.append(column)
    return [list(row) for row in zip(*columns, strict=True)] if len(columns) > 1 else grid


def _with_header(grid: list[list[_Slot]]) -> list[list[_Slot]]:
    """Markdown has exactly one header row: stacked ones are merged, and a missing one is blank."""
    depth = 0
    while depth < min(3, len(grid)) and all(s.is_header or not s.text for s in grid[depth]):
        depth += 1
    if depth == 0 and (len(grid[0]) == 2 or (grid[0][0].is_header and grid[0][0].text)):
        return [[_EMPTY] * len(grid[0]), *grid]  # names and values: the first pair is no header
    if depth < 2 or depth == len(grid) or any(len(row) != len(grid[0]) for row in grid[:depth]):
        return grid
    stacks = list(zip(*grid[:depth], strict=True))
    fill_gaps = all(sum(bool(slot.text) for slot in stack) < 2 for stack in stacks)
    if not (fill_gaps or any(slot.is_copy for stack in stacks for slot in stack)):
        return grid
    header = [
        _Slot(
            " ".join(dict.fromkeys(slot.text for slot in column if slot.text)),
            [(0, href) for slot in column for _, href in slot.spots],
        )
        for column in stacks
    ]
    return [header, *grid[depth:]]


def _write(grid: list[list[_Slot]], caption: str, spots: list[Spot]) -> str:
    lines = [pipes.row([slot.text for slot in row]) for row in grid]
    line_start = len(caption)
    for row, line in zip(grid, lines, strict=True):
        offset = line_start + 2
        for slot in row:
            if slot.spots:
                spots += [(offset + at, href) for at, href in slot.spots]
            offset += len(pipes.cell(slot.text) if "|" in slot.text else slot.text) + 3
        line_start += len(line) + 1
    return escape_addresses(caption + "\n".join(lines))
