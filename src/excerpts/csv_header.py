"""Finds the header row of a text that is CSV, with any common separator."""

import csv
import io
import re
from contextlib import suppress
from itertools import dropwhile, islice
from statistics import mode
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import NON_SPACE, Block, Shape, trim_end
from odysseus_web_mcp.text.table_headers import continues_header, is_labels

_SEPARATORS = "\t;|,"
_SAMPLE_CHARS = 65_536
_SAMPLE_ROWS = 60
_MAX_HEADER_CHARS = 4000
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*%?")


class _Row(NamedTuple):
    cells: list[str]
    start: int
    end: int


def csv_header(text: str) -> tuple[int, int] | None:
    """Where the header row is, below any title. None if it has none, or is no table."""
    sample = text[:_SAMPLE_CHARS]
    found = [row for mark in _SEPARATORS if mark in sample and (row := _header(sample, mark))]
    best = max(found, key=lambda row: len(row.cells), default=None)
    if best is None:
        return None
    return best.start, len(sample[: best.end].rstrip("\r\n"))


def csv_blocks(text: str) -> list[Block]:
    """Any title, and then one table under its header. Empty if the text is not CSV."""
    if not (header := csv_header(text)):
        return []
    rows = NON_SPACE.search(text, header[1])
    start = rows.start() if rows else header[0]
    table = Block(start, trim_end(text, 0, len(text)), Shape.TABLE, (), (header,))
    title_end = trim_end(text, 0, header[0])
    return [Block(0, title_end, Shape.PROSE, ()), table] if title_end else [table]


def _header(sample: str, separator: str) -> _Row | None:
    rows = _rows(sample, separator)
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
    # Later columns may be named like "1/22/20" or "18-24". A bare number is data.
    is_data = not is_labels([header.cells[0], *filter(_NUMBER.fullmatch, header.cells)])
    is_markdown = sample.startswith("|", header.start)
    fits = header.end - header.start <= _MAX_HEADER_CHARS
    return header if is_regular and fits and not (is_data or is_markdown) else None


def _rows(sample: str, separator: str) -> list[_Row]:
    """The first rows, less those that are empty or comments."""
    lines = io.StringIO(sample, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    with suppress(csv.Error):
        for record in islice(reader, _SAMPLE_ROWS):
            cells = [cell.strip() for cell in record]
            if any(cells) and not sample.startswith("# ", start):
                rows.append(_Row(cells, start, lines.tell()))
            start = lines.tell()
    return rows
