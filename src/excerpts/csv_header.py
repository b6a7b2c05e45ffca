"""Finds the header row of a text that is CSV, with any common separator."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

_SEPARATORS = "\t;|,"
_SAMPLE_CHARS = 65_536
_SAMPLE_ROWS = 60
_MAX_HEADER_CHARS = 4000
_NUMBER = re.compile(r"[-+]?[0-9][0-9.,]*%?")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")


class _Row(NamedTuple):
    cells: list[str]
    start: int
    end: int


def csv_header(text: str) -> tuple[int, int] | None:
    """Where the header row is, below any title. None if it has none, or is no table."""
    sample = text[:_SAMPLE_CHARS]
    found = [row for mark in _SEPARATORS if mark in sample and (row := _header(sample, mark))]
    best = max(found, key=lambda row: len(row.cells), default=None)
    return (
        (best.start, best.start + len(sample[best.start : best.end].rstrip("\r\n")))
        if best
        else None
    )


def _header(sample: str, separator: str) -> _Row | None:
    rows = _rows(sample, separator)
    if len(rows) < 2:
        return None
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    # Titles and notes above the table fill only a cell or two.
    enough = max(2, (width + 1) // 2)
    first = next(
        (
            n
            for n, row in enumerate(rows)
            if sum(map(bool, row.cells)) >= enough and abs(len(row.cells) - width) <= 1
        ),
        None,
    )
    if first is None or width < 2:
        return None
    header, *body = rows[first:]
    is_table = len(body) > first // 2 and sum(len(r.cells) == width for r in body) >= 0.8 * len(
        body
    )
    is_data = header.cells[0][:1].isdigit() and not _YEAR.fullmatch(header.cells[0])
    is_data |= any(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in header.cells)
    is_markdown = sample.startswith("|", header.start)
    fits = header.end - header.start <= _MAX_HEADER_CHARS
    return header if is_table and fits and not (is_data or is_markdown) else None


def _rows(sample: str, separator: str) -> list[_Row]:
    """The first rows that are not empty."""
    lines = io.StringIO(sample, newline="")
    rows, start = [], 0
    with suppress(csv.Error):
        for cells in islice(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), _SAMPLE_ROWS
        ):
            if any(cells := [cell.strip() for cell in cells]) and not sample.startswith(
                "# ", start
            ):
                rows.append(_Row(cells, start, lines.tell()))
            start = lines.tell()
    return rows
