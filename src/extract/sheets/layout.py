"""Lays a sheet's cells out as tables and paragraphs.

A title above a table, or a note below it, becomes a paragraph. Empty rows and columns are dropped,
and a header of two rows becomes one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from odysseus_web_mcp.extract.office.failures import too_large
from odysseus_web_mcp.extract.office.writing import MAX_REPEATED_CHARS
from odysseus_web_mcp.extract.sheets.sheet import Sheet
from odysseus_web_mcp.markdown.escapes import escape_lines
from odysseus_web_mcp.markdown.merged import Repeat, holds_amounts, is_amount, repeated
from odysseus_web_mcp.markdown.tables import table
from odysseus_web_mcp.text.table_headers import (
    continues_header,
    count_filled,
    is_header_of,
    is_labels,
)

Row = list[str]

MAX_CHARS = 40_000_000


def laid_out(sheet: Sheet, room: int) -> str:
    blocks = [block for section in _sections(_rows(sheet, room)) for block in _blocks(section)]
    return "\n\n".join([*blocks, *map(escape_lines, dict.fromkeys(sheet.notes))])


def _rows(sheet: Sheet, room: int) -> Iterator[Row]:
    """The columns that are in use, with one empty row for each gap. Merged cells are repeated."""
    columns = sorted(set().union(*sheet.rows.values()))
    down: dict[int, list[tuple[int, int]]] = {}  # by first row: the column and the last row
    across: dict[int, list[tuple[int, int]]] = {}  # the first column and the one past the last
    for top, left, bottom, right in sheet.merged:
        if left in sheet.rows.get(top, ()):
            start = bisect_left(columns, left)
            if bottom > top:
                down.setdefault(top, []).append((start, bottom))
            if right > left:
                across.setdefault(top, []).append((start, bisect_right(columns, right)))
    merged_down = {at for spans in down.values() for at, _ in spans}
    amounts = {
        at
        for at in merged_down
        if holds_amounts(cells.get(columns[at], "") for cells in sheet.rows.values())
    }
    spanning: dict[int, tuple[int, str]] = {}
    above = -1
    row: Row = []
    for number, cells in sorted(sheet.rows.items()):
        if number > above + 1 and not sheet.hidden_rows.issuperset(range(above + 1, number)):
            yield []
        above, row_above = number, row
        if [*cells] == columns:  # the usual row, much faster
            row = [*cells.values()]
        else:
            row = [cells.get(column, "") for column in columns]
        if number in across and len(cells) > 1:  # a lone one is a title
            _repeat_across(row, across[number], row_above)
        if spanning:
            spanning = {at: last for at, last in spanning.items() if last[0] >= number}
            for column, (_, text) in spanning.items():
                row[column] = row[column] or Repeat(text)
        for column, bottom in down.get(number, ()):
            if len(row[column]) <= MAX_REPEATED_CHARS:
                spanning[column] = (bottom, repeated(row[column], column in amounts))
        room -= sum(map(len, row)) + 3 * len(row)
        if room < 0:
            raise too_large(f"has more than the limit of {MAX_CHARS:,} characters")
        yield row


def _repeat_across(row: Row, spans: list[tuple[int, int]], above: Row) -> None:
    """A label or a year merged over several columns names each. An amount would count twice.

    2000 is an amount if its columns have begun: the row above has titles or amounts in them.
    """
    done = 0
    for start, end in sorted(spans):
        text = row[start]
        has_begun = any(map(_own, above[start + 1 : end])) or any(map(is_amount, above[start:end]))
        is_label = is_labels([text]) and not is_amount(text, has_begun)
        if done <= start and len(text) <= MAX_REPEATED_CHARS and is_label:
            done = end
            for column in range(start + 1, end):
                row[column] = row[column] or Repeat(text)


def _sections(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Empty rows are dropped. They end a table only if a new header follows."""
    section: list[Row] = []
    titles: list[Row] | None = None  # after a gap: its lone cells, until a wider row decides
    for row in rows:
        if not any(row):
            titles = titles or []
        elif titles is None:
            section.append(row)
        elif count_filled(row) == 1:
            titles.append(row)
        else:
            if section and _starts_table(row, section[-1]):
                yield section
                section = []
            section += [*titles, row]
            titles = None
    if titles and section and count_filled(section[-1]) > 1:  # notes below the table
        yield from (section, *([note] for note in titles))
    elif section or titles:
        yield section + (titles or [])


def _starts_table(row: Row, above: Row) -> bool:
    """Whether it is a header that doesn't fit the row above, or shares no column with it."""
    if any(text.startswith("=") for text in row):  # a sum with no saved result
        return False
    if not any(text and upper for text, upper in zip(row, above, strict=True)):
        return True
    return is_header_of(row, above) or (
        count_filled(row) > 2 * count_filled(above) and is_labels(row)
    )


def _blocks(section: list[Row]) -> Iterator[str]:
    """The lone cells at the top as paragraphs, then a table without its empty columns."""
    start = next((n for n, row in enumerate(section) if count_filled(row) > 1), None)
    if start is None:  # one column is still a table, unless it is only a note
        start = 0 if len(section) > 1 else 1
    for row in section[:start]:
        yield escape_lines("".join(row))
    rows = section[start:]
    if rows:
        used = [column for column in range(len(rows[0])) if any(_own(r[column]) for r in rows)]
        if len(rows) > 2 and continues_header(list(map(_own, rows[0])), *rows[1:3]):
            pairs = zip(*rows[:2], strict=True)
            rows[:2] = [["\n".join(filter(None, dict.fromkeys(pair))) for pair in pairs]]
        yield table(rows if len(used) == len(rows[0]) else ([row[c] for c in used] for row in rows))


def _own(text: str) -> str:
    return "" if type(text) is Repeat else text
