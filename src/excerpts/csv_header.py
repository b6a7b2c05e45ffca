"""Finds the header rows of a text that is CSV, with any common separator.

A file may hold several tables. An empty row alone doesn't start one, since people also put those
between groups of rows. The row after it must read as a header too: all labels, and under a title,
or of a new width, or with words where the rows beside it have numbers.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice, pairwise
from statistics import mode
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import NON_SPACE, BlockKind, Span, TextBlock, trim_end
from odysseus_web_mcp.text.table_headers import continues_header, is_labels

_SEPARATORS = "\t;|,"
_SAMPLE_CHARS = 65_536
_SAMPLE_ROWS = 60
_MAX_HEADER_CHARS = 4000
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*%?")
_AMOUNT = re.compile(r"\W{0,2}\d")
_NO_VALUE = re.compile(r"\W*|n/?a|nan|null|none|unknown|tb[acd]", re.IGNORECASE)
_EMPTY_ROW = re.compile(r"\n[ \t;,|]*\r?\n")
_MOST_TITLE_PARTS = 5
_MOST_TABLES = 10_000


class _Row(NamedTuple):
    cells: list[str]
    start: int
    end: int
    follows_gap: bool = False

    @property
    def width(self) -> int:
        """Less the empty cells with which a spreadsheet pads a narrow table."""
        return max(number for number, cell in enumerate(self.cells, 1) if cell)


class _Table(NamedTuple):
    start: int  # of its title, if it has one
    header: Span


def csv_header(text: str) -> Span | None:
    """Where the header row is, below any title. None if it has none, or is no table."""
    found = _best_header(text[:_SAMPLE_CHARS])
    return _span(text, found[0]) if found else None


def is_comma_separated(text: str) -> bool:
    found = _first_header(text)
    return found is not None and found[1] == ","


def separator_of(text: str) -> str:
    """The one that makes most rows as wide as the row above. Empty if the text is no table."""
    sample = text[:_SAMPLE_CHARS]

    def regular_share(separator: str) -> float:
        rows = list(islice(_rows(sample, separator), _SAMPLE_ROWS))
        widths = [len(row.cells) for row in rows]
        regular = sum(above == below > 1 for above, below in pairwise(widths))
        has_cells = sum(width > 1 for width in widths)
        has_numbers = all(any(map(_NUMBER.fullmatch, row.cells)) for row in rows[1:])
        if has_cells == len(rows) > 1 and has_numbers:
            regular = len(rows) - 1  # some programs leave out a row's last empty cells
        return (regular + has_cells / 100) / len(rows) if regular else 0

    shares = {mark: regular_share(mark) for mark in _SEPARATORS if mark in sample}
    best = max(shares, key=shares.__getitem__, default="")
    return best if best and (shares[best] >= 0.5 or _header(sample, best)) else ""


def table_starts(text: str, separator: str) -> list[int]:
    """Where each table starts, with its title. A later one must stand after an empty row."""
    found = _first_header(text) if _EMPTY_ROW.search(text.rstrip()) else None
    tables = _several_tables(text) if found and found[1] == separator else []
    # Files that were joined repeat their header, with no title.
    return [0] + [
        table.start
        for above, table in pairwise(tables)
        if text[table.start : table.header[1]] != text[above.header[0] : above.header[1]]
    ]


def csv_blocks(text: str) -> list[TextBlock]:
    """Each table under its header, after any title. Empty if the text is not CSV."""
    tables = _several_tables(text)
    if not tables:
        only_header = csv_header(text)
        tables = [_Table(0, only_header)] if only_header else []
    blocks = []
    for number, (start, header) in enumerate(tables, 1):
        title_end = trim_end(text, start, header[0])
        if title_end > start:
            blocks.append(TextBlock(start, title_end, BlockKind.PROSE, ()))
        end = tables[number].start if number < len(tables) else len(text)
        rows = NON_SPACE.search(text, header[1], end)
        first = rows.start() if rows else header[0]
        blocks.append(TextBlock(first, trim_end(text, start, end), BlockKind.TABLE, (), (header,)))
    return blocks


def _span(text: str, row: _Row) -> Span:
    return row.start, row.start + len(text[row.start : row.end].rstrip("\r\n"))


def _best_header(sample: str) -> tuple[_Row, str] | None:
    """With its separator."""
    headers = [(_header(sample, mark), mark) for mark in _SEPARATORS if mark in sample]
    found = [(row, mark) for row, mark in headers if row]
    return max(found, key=lambda each: len(each[0].cells), default=None)


def _first_header(text: str) -> tuple[_Row, str] | None:
    """Judged by the rows up to an empty one, since a later table may have another width."""
    sample = text[:_SAMPLE_CHARS]
    gaps = (gap.start() for gap in islice(_EMPTY_ROW.finditer(sample), _MOST_TITLE_PARTS))
    return next(filter(None, (_best_header(sample[:end]) for end in (*gaps, len(sample)))), None)


def _several_tables(text: str) -> list[_Table]:
    """Empty unless there are at least two, and nearly all rows fit their table."""
    found = _first_header(text)
    if not found:
        return []
    header, separator = found
    tables = [_Table(0, _span(text, header))]
    rows = dropwhile(lambda row: row.start < found[0].end, _rows(text, separator))
    above, title = header, None
    regular = count = 0
    for row, below in pairwise(chain(rows, [None])):
        assert row is not None
        if not any(row.cells[1:]):
            title = title or row
            continue
        is_apart = row.follows_gap or title is not None or len(row.cells) != len(above.cells)
        has_title = title is not None and title.follows_gap
        if is_apart and below and _starts_table(row, header, above, below, has_title):
            header = row
            tables.append(_Table((title or row).start, _span(text, row)))
            if len(tables) == _MOST_TABLES:
                break
        regular += len(row.cells) == len(header.cells)
        count += 1
        above, title = row, None
    return tables if len(tables) > 1 and regular >= 0.8 * count else []


def _starts_table(row: _Row, header: _Row, above: _Row, below: _Row, has_title: bool) -> bool:
    labels = row.cells[: row.width]
    if row.end - row.start > _MAX_HEADER_CHARS or above is header:
        return False
    if any(map(_NO_VALUE.fullmatch, labels[1:])) or not _are_labels(labels):
        return False
    # A column that a header names with a number, such as a year, tells nothing.
    heads_numbers = any(
        _AMOUNT.match(cell) and not _AMOUNT.match(label)
        for beside in (above, below)
        for label, cell in zip(labels, beside.cells, strict=False)
    )
    is_new_width = row.width == below.width and row.width not in (header.width, above.width)
    if not (row.follows_gap or has_title):
        return heads_numbers and (is_new_width or row.width == below.width == header.width)
    has_numbers = any(map(_AMOUNT.match, labels))
    return heads_numbers or is_new_width or (has_title and not has_numbers)


def _are_labels(cells: list[str]) -> bool:
    """Later columns may be named like "1/22/20" or "18-24". A bare number is data."""
    return is_labels([cells[0], *filter(_NUMBER.fullmatch, cells)])


def _header(sample: str, separator: str) -> _Row | None:
    rows = list(islice(_rows(sample, separator), _SAMPLE_ROWS))
    width = mode(len(row.cells) for row in rows) if rows else 0

    def is_title(row: _Row) -> bool:
        return sum(map(bool, row.cells)) < max(2, width / 2) or abs(len(row.cells) - width) > 1

    table = list(dropwhile(is_title, rows))
    if width < 2 or len(table) < 2 + (len(rows) - len(table)) // 2:
        return None
    header, *body = table
    if len(body) > 1 and continues_header(header.cells, body[0].cells, body[1].cells):
        header = header._replace(end=body.pop(0).end)
    is_regular = sum(len(row.cells) == width for row in body) >= 0.8 * len(body)
    is_data = not _are_labels(header.cells)
    is_markdown = sample.startswith("|", header.start)
    fits = header.end - header.start <= _MAX_HEADER_CHARS
    return header if is_regular and fits and not (is_data or is_markdown) else None


def _rows(text: str, separator: str) -> Iterator[_Row]:
    """Less those that are empty or comments."""
    lines = io.StringIO(text, newline="")
    start, follows_gap = 0, False
    with suppress(csv.Error):
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            cells = list(map(str.strip, record))
            is_row = any(cells) and not text.startswith("# ", start)
            if is_row:
                yield _Row(cells, start, lines.tell(), follows_gap)
            start, follows_gap = lines.tell(), not is_row
