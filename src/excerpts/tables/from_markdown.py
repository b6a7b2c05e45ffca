"""The tables of a page, workbook or document, from its stored Markdown.

A page's main part comes first, then the tables outside it. A PDF's table goes on from the page
before if only a running head or foot stands between, and its columns and titles are the same.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from odysseus_web_mcp.excerpts.tables.grids import Grid, is_data, leaves_out_units, two_row_header
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment
from odysseus_web_mcp.markdown.escapes import unescape
from odysseus_web_mcp.markdown.tables import Table, read_tables
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Text
from odysseus_web_mcp.text.numbers import COMMA, POINT

_MARKED = re.compile(r"(\*\*|__|`)((?:(?!\1).)+)\1")
_LINK = re.compile(r"(?<!\\)\[([^\[\]]+)\]\([^()\s]*+\)")
_PAGE_BREAK = re.compile(r"^\[Page \d+\]$", re.MULTILINE)
_CONTINUED = re.compile(r"\bcont(?:inued|'d|d?\.)", re.IGNORECASE)
_NEW_TABLE = re.compile(r"^(?:#|\W*tab(?:le|elle|la|\.)\w* ?\d)", re.IGNORECASE | re.MULTILINE)
_MOST_MARGIN_LINES = 8
_ENGLISH = re.compile(r"\b(?:the|and|of|with)\b", re.IGNORECASE)
_DECIMALS = {
    mark: re.compile(rf"(?<![\d.,])\d+[{mark}]\d\d?(?![.,]?\d)") for mark in (POINT, COMMA)
}
_SAMPLE_CHARS = 100_000
_HIDDEN = " (hidden)"


def markdown_grids(document: Document) -> list[Grid]:
    if document.kind is Kind.SPREADSHEET:
        return _sheets(document.whole)
    main, full = document.main, document.full
    tables = list(read_tables(main.content))
    grids = list(_grids(main, tables, document.kind))
    if full:
        known = {main.content[table.start : table.end] for table in tables}
        tables = [
            t for t in read_tables(full.content) if full.content[t.start : t.end] not in known
        ]
        for grid in _grids(full, tables, document.kind):
            grid.place = f"{grid.place} in view full".strip()
            grids.append(grid)
    mark = _usual_mark(document.whole.content[:_SAMPLE_CHARS])
    for grid in grids:
        grid.decimal_mark = mark
    return grids


def _usual_mark(text: str) -> str:
    """By its prose: a numbered section or a version has a point in any language."""
    if len(_ENGLISH.findall(text)) > len(text) // 1000:
        return POINT
    return COMMA if _DECIMALS[COMMA].search(text) and not _DECIMALS[POINT].search(text) else ""


def _sheets(text: Text) -> list[Grid]:
    grids = []
    tables = read_tables(text.content)
    for heading, group in groupby(tables, lambda table: _heading_above(text, table)):
        own = [_grid(table, Kind.SPREADSHEET) for table in group]
        name = unescape(heading.text) if heading else ""
        for grid in own:
            grid.place, grid.decimal_mark = _place(heading), POINT
            if name.endswith(_HIDDEN):
                grid.doubts.append("is on a hidden sheet.")
        largest = max(own, key=lambda grid: grid.height)
        largest.alias = name.removesuffix(_HIDDEN)
        if len(own) > 1:
            largest.doubts.append(f'is one of {len(own)} tables on its sheet: see view "outline".')
        grids += own
    return grids


def _grids(text: Text, tables: list[Table], kind: Kind) -> Iterator[Grid]:
    grid, above, titles = None, None, None
    for table in tables:
        first = _plain_row(table.rows[0], kind)
        if grid and above and kind is Kind.PDF and _is_next_page(text, above, table):
            rows = [_plain_row(row, kind) for row in table.rows]
            repeats_titles = first in (grid.header, titles) or not any(first)
            if len(first) == len(grid.header) and (repeats_titles or is_data(first, rows[1:])):
                skipped = 2 if two_row_header(rows[:22]) == grid.header else int(repeats_titles)
                grid.add_rows(rows[skipped:])
                above = table
                continue
            grid.doubts.append("ends a page, and may go on as the next table.")
        grid, above, titles = _grid(table, kind), table, first
        grid.place = _place(_heading_above(text, table))
        yield grid


def _is_next_page(text: Text, above: Table, below: Table) -> bool:
    between = text.content[above.end : below.start]
    if len(_PAGE_BREAK.findall(between)) != 1:
        return False
    if _CONTINUED.search(between):
        return True
    lines = [line for line in between.split("\n") if line]
    return len(lines) <= _MOST_MARGIN_LINES and not _NEW_TABLE.search(between)


def _grid(table: Table, kind: Kind) -> Grid:
    header = _plain_row(table.rows[0], kind)
    first_rows = [_plain_row(row, kind) for row in table.rows[1:21]]
    grid, start = Grid(list(header)), 1
    joined = two_row_header([header, *first_rows])
    if joined:
        grid.header, start = joined, 2
    elif is_data(header, first_rows):
        grid.drop_header()
        start = 0
    elif kind is Kind.SPREADSHEET and leaves_out_units(grid, first_rows):
        start = 2
    rows = (_plain_row(row, kind) for row in table.rows[start:] if any(row))
    grid.add_rows(row for row in rows if not start or row != header)
    return grid


def _plain_row(row: list[str], kind: Kind) -> list[str]:
    """A sheet's cells have no marks of ours, and only a Markdown file has links inline."""
    whole = "".join(row)
    if kind is not Kind.SPREADSHEET and ("**" in whole or "`" in whole or "](" in whole):
        row = [_unmarked(_LINK.sub(r"\1", cell)) for cell in row]
    return list(map(unescape, row)) if "\\" in whole else row


def _unmarked(cell: str) -> str:
    marked = _MARKED.fullmatch(cell)
    return marked[2] if marked else cell


def _heading_above(text: Text, table: Table) -> Heading | None:
    index = bisect_right(text.headings, table.start, key=lambda heading: heading.offset)
    return text.headings[index - 1] if index else None


def _place(heading: Heading | None) -> str:
    return as_fragment(heading.fragment) if heading else ""
