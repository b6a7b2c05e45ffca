"""The tables of a CSV or TSV file, less its titles, empty rows, repeated headers and notes."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import mode

from odysseus_web_mcp.excerpts.csv_header import separator_of, table_starts
from odysseus_web_mcp.excerpts.tables.columns import kind_of
from odysseus_web_mcp.excerpts.tables.grids import (
    Grid,
    has_values,
    is_data,
    leaves_out_units,
    two_row_header,
)
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.numbers import POINT
from odysseus_web_mcp.text.table_headers import count_filled

Row = list[str]

_HEAD_ROWS = 60
_COMMENT = re.compile(r"#+ (?!of )|##")
_NOTE = re.compile(r"[#*©†]|(?:sources?|notes?|quelle|generated|exported|end of)\b", re.IGNORECASE)
_CODE_OR_PROSE = re.compile(r"[={}]|^[^(]*\)|\([^)]*$|\w \w+ \w+[.!]$")
_EXCEL_TEXT = re.compile(r'(?<![^\n,;\t])=(?="[^"\n]*"(?![^\r\n,;\t]))')  # ="00501"


def csv_grids(text: str, is_named_so: bool) -> list[Grid]:
    """A file that is named as a table always has one. Any other text must look like one."""
    csv.field_size_limit(2**30)
    text = text.replace("\0", "")
    if '="' in text:
        text = _EXCEL_TEXT.sub("", text)
    separator = "\0" if _is_one_column(text) else separator_of(text)
    if not separator and is_named_so:
        separator = _separator_of_header(text)
    if not separator:
        return []
    starts = [*table_starts(text, separator), len(text)]
    grids = [_grid(text[start:end], separator) for start, end in pairwise(starts)]
    tables = [grid for grid in grids if grid and (is_named_so or _is_table(grid, text, separator))]
    if len(tables) > 1 and _is_preamble(tables[0], tables[1]):
        del tables[0]
    if len(tables) > 1:
        for grid in tables:
            grid.doubts.append(f'is one of {len(tables)} tables in this file: see view "outline".')
    return tables


def _is_preamble(grid: Grid, below: Grid) -> bool:
    """An export's account, source or date, as names and values above a wider table."""
    used = [cells for cells in grid.columns if any(cells)]
    if len(used) != 2 or sum(map(bool, below.header)) <= 2:
        return False
    names, values = used
    is_one_fact = len(values) == 1 and kind_of(values[0]) == "date"
    return is_one_fact or all(name.endswith(":") for name in names)


def _separator_of_header(text: str) -> str:
    """For rows that show none. If the first line has none either, there is one column."""
    header = text[:4000].lstrip().partition("\n")[0]
    return max("\0,;\t|", key=header.count)


def _is_table(grid: Grid, text: str, separator: str) -> bool:
    """Prose, code and logs have commas and semicolons too, but no column of numbers."""
    columns = [list(filter(None, cells[:_HEAD_ROWS])) for cells in grid.columns]
    height = min(grid.height, _HEAD_ROWS)
    kinds = {mode(map(kind_of, cells)) for cells in columns if 2 * len(cells) >= height and cells}
    if separator == "\0" or "number" in kinds:
        return True
    has_second = sum(2 * len(cells) >= height > 0 for cells in columns) > 1
    names = [name for name in grid.header if name]
    if not has_second or len(names) < 2 or any(map(_CODE_OR_PROSE.search, names)):
        return False
    sample = text[:4000]
    is_spaced = separator in ",;" and 2 * sample.count(f"{separator} ") > sample.count(separator)
    return "date" in kinds or not is_spaced or not any(" " in name for name in names)


def _is_one_column(text: str) -> bool:
    """Under a name, numbers or dates alone. Their commas separate nothing."""
    lines = [line.strip('" ') for line in text[:4000].splitlines()[:_HEAD_ROWS] if line.strip()]
    if len(lines) < 2 or re.search("[,;\t|]", lines[0]):
        return False
    return sum(kind_of(line) != "text" for line in lines[1:]) > 0.7 * len(lines[1:])


def _grid(text: str, separator: str) -> Grid | None:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    head = [list(map(str.strip, row)) for row in islice(rows, _HEAD_ROWS)]
    places = [number for number, row in enumerate(head) if any(row)]
    if not places:
        return None
    filled = [head[place] for place in places]
    top = _top_row(filled)
    header, *body = filled[top:]
    grid = Grid(list(header), decimal_mark=POINT if separator == "," else "")
    start = places[top] + 1
    joined = two_row_header([header, *body])
    if is_data(header, body):
        grid.drop_header()
        header, start = [], places[top]
    elif joined:
        grid.header, start = joined, places[top + 1] + 1
    elif leaves_out_units(grid, body):
        start = places[top + 1] + 1
    if header and header[0].startswith("# ") and not header[0].startswith("# of"):
        grid.header[0] = header[0][2:]
    width = len(grid.header)
    grid.add_rows(_data_rows(chain(head[start:], rows), header, grid))
    _check_shape(grid, width, separator)
    return grid


def _top_row(rows: Sequence[Row]) -> int:
    """The header, or the first row of data if there is none. Titles and settings stand above."""
    width = mode([count_filled(row) for row in rows if count_filled(row) > 1] or [1])
    top = 0
    for number, (row, below) in enumerate(pairwise(rows)):
        is_comment = _COMMENT.match(row[0]) and (len(row) != len(below) or not has_values([below]))
        is_lone = count_filled(row) == 1 and width > 1 and not (width == 2 and not row[0])
        is_narrow = count_filled(row) < width and (
            len(row) < width - 1 or _has_header(rows[number:])
        )
        if not is_lone and any(row[2:]) and two_row_header(rows[number:]) and not is_comment:
            break
        is_setting = row[0].endswith(":") or "date" in map(kind_of, row)
        is_setting = is_setting and has_values([row]) and _heads_values(rows[number + 1 :])
        if not (is_comment or is_lone or is_narrow or is_setting):
            break
        top = number + 1
    return top


def _has_header(rows: Sequence[Row]) -> bool:
    """Whether the first row that is wider than this one heads columns of numbers or dates."""
    wider = next(
        (n for n, row in enumerate(rows) if count_filled(row) > count_filled(rows[0])), None
    )
    if wider is None or is_data(rows[wider], rows[wider + 1 :]):
        return False
    return has_values(rows[wider + 1 :][:3]) or rows[0][0].endswith(":")


def _heads_values(rows: Sequence[Row]) -> bool:
    return all(kind_of(cell) == "text" for cell in rows[0]) and has_values(rows[1:4])


def _data_rows(rows: Iterator[Row], header: Row, grid: Grid) -> Iterator[Row]:
    """A lone first cell is a note if it is a comment, or is last and set apart or worded so."""
    width = len(grid.header)
    waiting: list[Row] = []
    is_apart = False
    for row in rows:
        if len(row) > 1 and row[1].strip() and not waiting:  # nearly every row
            is_apart = False
            if row != header:
                yield row
        elif not "".join(row).strip():
            is_apart = True
        elif width == 1 or "".join(row[1:]).strip() or "\n" in row[0]:
            yield from waiting
            waiting, is_apart = [], False
            if row != header:
                yield row
        elif row[0].startswith(("# ", "```")):
            continue
        elif waiting or is_apart or len(row) == 1 or _NOTE.match(row[0]):
            waiting.append(row)
        else:
            yield row
    if waiting:
        grid.doubts.append(f"leaves out the notes at its end, from '{abridge(waiting[0][0], 40)}'.")


def _check_shape(grid: Grid, width: int, separator: str) -> None:
    """Warns of a separator or a quote that was typed as it is, and has moved cells."""
    past = zip(*grid.columns[width:], strict=True)
    long_rows = [number for number, cells in enumerate(past, 1) if any(cells)]
    if long_rows:
        grid.doubts.append(
            f"has more cells than its header in {len(long_rows):,} of its rows, first at rowid "
            f"{long_rows[0]}. Their values may be in the wrong columns."
        )
    for column in grid.columns:
        if "\n" in "".join(column):
            for number, cell in enumerate(column, 1):
                lines = cell.split("\n")[1:]
                are_rows = all(line.count(separator) == width - 1 for line in lines[:-1] or lines)
                if lines and width > 1 and are_rows:
                    doubt = f"may have lost rows to an unclosed quote, at rowid {number}."
                    grid.doubts.append(doubt)
                    return
