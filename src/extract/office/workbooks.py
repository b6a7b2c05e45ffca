"""Reads a workbook (xlsx, xlsb, xls or ods): a heading for each sheet, then its tables.

A title above a table, or a note below it, becomes a paragraph. Empty rows and columns are dropped,
and a header of two rows becomes one. Hidden rows are shown, but hidden sheets only in view "full".
"""

import io
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time, timedelta

import python_calamine as calamine

from odysseus_web_mcp.extract.office.cells import (
    STORED_VALUES,
    CellTexts,
    prepare_ods,
    prepare_xlsx,
    xls_texts,
)
from odysseus_web_mcp.extract.office.failures import broken, locked, too_large
from odysseus_web_mcp.extract.office.number_formats import plain_number
from odysseus_web_mcp.extract.office.package import Package, attribute, text_of
from odysseus_web_mcp.extract.office.writing import cell_text, inline
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.markdown.tables import repeated, table
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.text.characters import is_clean
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.table_headers import continues_header, is_header_of, is_labels

Row = list[str]
_Spans = dict[int, list[tuple[int, int]]]

_MAX_CHARS = 40_000_000
_MAX_REPEATED_CHARS = 200


class _Repeated(str):
    """The text of a merged cell, in another row or column that the cell covers."""


def read_workbook(body: bytes, package: Package | None) -> Document:
    texts = {} if package else xls_texts(body)
    warnings = [STORED_VALUES] if texts is None else []
    comments = _comments(package) if package else {}
    if package:
        warnings += (prepare_ods if "content.xml" in package.names else prepare_xlsx)(package)
        if package.replaced:
            body = package.repacked()
        else:
            package.check_sizes()
    try:
        shown, hidden = _sheets(body, comments, texts or {})
    except calamine.PasswordError:
        raise locked() from None
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            raise too_large("has a sheet that spans more than 100 million cells") from None
        raise broken() from None
    if hidden:
        names = abridge(", ".join(hidden), 120)
        warnings.append(f'Hidden sheets are left out: {names}. View "full" has them.')
    has_cells = any(shown.values())
    return Document(
        Kind.SPREADSHEET,
        Quality.GOOD if has_cells else Quality.EMPTY,
        _joined(shown),
        _joined(shown | {f"{name} (hidden)": hidden[name] for name in hidden}) if hidden else None,
        warnings=tuple(warnings if has_cells else [*warnings, "The workbook has no values."]),
    )


def _comments(package: Package) -> dict[str, list[str]]:
    """The comments on an xlsx's cells, by sheet."""
    main = package.main_part
    parts = package.related(main, "worksheet")
    return {
        sheet.get("name"): [
            inline(f"Comment on {comment.get('ref')}: {text_of(comment)}")
            for part in package.related(parts.pop(attribute(sheet, "id"), ""), "comments").values()
            for comment in package.xml(part).iter("{*}comment")
        ]
        for sheet in package.xml(main).iterfind("{*}sheets/{*}sheet")
    }


def _sheets(
    body: bytes, comments: Mapping[str, list[str]], texts: Mapping[str, CellTexts]
) -> tuple[dict[str, str], dict[str, str]]:
    """The Markdown of the visible sheets and of the hidden ones, by name."""
    shown: dict[str, str] = {}
    hidden: dict[str, str] = {}
    room = _MAX_CHARS
    with calamine.CalamineWorkbook.from_filelike(io.BytesIO(body)) as workbook:
        for index, about in enumerate(workbook.sheets_metadata):
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            rows = _rows(workbook.get_sheet_by_index(index), texts.get(about.name, {}), room)
            blocks = [block for section in _sections(rows) for block in _blocks(section)]
            text = "\n\n".join([*blocks, *comments.get(about.name, ())])
            sheets = shown if about.visible == calamine.SheetVisibleEnum.Visible else hidden
            sheets[about.name] = text
            room -= len(text)
    return shown, hidden


def _rows(sheet: calamine.CalamineSheet, texts: CellTexts, room: int) -> Iterator[Row]:
    """Each row's cells as text. A cell merged down several rows is repeated in each."""
    if not sheet.height:
        return
    end = sheet.end[1] + 1 if sheet.end else 0  # columns count back from here: rows may start late
    down, across = _merged_cells(sheet, end)
    spanning: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        row = [  # the two common cases cost no call
            value.strip()
            if type(value) is str
            else f"{value:.15g}"
            if type(value) is float and -1e15 < value < 1e15
            else _shown(value)
            for value in values
        ]
        for column, text in texts.get(number, {}).items():
            if -len(row) <= column - end < 0:
                row[column - end] = text
        whole = "".join(row)  # one test for the row is much faster than one a cell
        if not is_clean(whole) or escape(whole) != whole:
            row = list(map(cell_text, row))
        if number in across and _filled(row) > 1:  # a lone one is a title
            _repeat_across(row, across[number])
        if spanning and any(row):
            spanning = {at: last for at, last in spanning.items() if last[0] >= number}
            for column, (_, text) in spanning.items():
                row[column] = row[column] or _Repeated(text)
        for column, bottom in down.get(number, ()):
            if -len(row) <= column < 0 and len(row[column]) <= _MAX_REPEATED_CHARS:
                spanning[column] = (bottom, repeated(row[column]))
        if any(row):
            room -= sum(map(len, row)) + 3 * len(row)
        if room < 0:
            raise too_large(f"has more than the limit of {_MAX_CHARS:,} characters")
        yield row


def _merged_cells(sheet: calamine.CalamineSheet, end: int) -> tuple[_Spans, _Spans]:
    """By first row: the column and last row of those going down, the columns of those across."""
    down: _Spans = {}
    across: _Spans = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if bottom > top:
            down.setdefault(top, []).append((left - end, bottom))
        if right > left:
            across.setdefault(top, []).append((left - end, right - end))
    return down, across


def _repeat_across(row: Row, spans: list[tuple[int, int]]) -> None:
    """A label or a year merged over several columns names each. An amount would count twice."""
    done = -len(row)
    for left, right in sorted(spans):
        if done <= left < 0 and len(row[left]) <= _MAX_REPEATED_CHARS and is_labels([row[left]]):
            done = min(right + 1, 0)
            for column in range(left + 1, done):
                row[column] = row[column] or _Repeated(row[left])


def _shown(value: object) -> str:
    if isinstance(value, float):
        return plain_number(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _sections(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Empty rows are dropped. They end a table only if a new header follows."""
    section: list[Row] = []
    titles: list[Row] | None = None  # after a gap: its lone cells, until a wider row decides
    for row in rows:
        if not any(row):
            titles = titles or []
        elif titles is None:
            section.append(row)
        elif _filled(row) == 1:
            titles.append(row)
        else:
            if section and _starts_table(row, section[-1]):
                yield section
                section = []
            section += [*titles, row]
            titles = None
    if titles and section and _filled(section[-1]) > 1:  # notes below the table
        yield from (section, *([note] for note in titles))
    elif section or titles:
        yield section + (titles or [])


def _starts_table(row: Row, above: Row) -> bool:
    """Whether it is a header that doesn't fit the row above, or shares no column with it."""
    if not any(text and upper for text, upper in zip(row, above, strict=True)):
        return True
    return is_header_of(row, above) or (_filled(row) > 2 * _filled(above) and is_labels(row))


def _blocks(section: list[Row]) -> Iterator[str]:
    """The lone cells at the top as paragraphs, then a table without its empty columns."""
    start = next((n for n, row in enumerate(section) if _filled(row) > 1), None)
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
    return "" if type(text) is _Repeated else text


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _joined(sheets: Mapping[str, str]) -> Text:
    writer = Writer()
    for name, text in sheets.items():
        writer.heading(2, abridge(name) or "Sheet")
        writer.add(Text(text))
    return writer.finish()
