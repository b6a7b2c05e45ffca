"""Reads an xls of any version, through xlrd."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from odysseus_web_mcp.extract.office.number_formats import BUILT_IN_FORMATS
from odysseus_web_mcp.extract.office.runs import POSITION_CODES
from odysseus_web_mcp.extract.sheets.bare_values import bare_sheets
from odysseus_web_mcp.extract.sheets.choices import with_choices
from odysseus_web_mcp.extract.sheets.protection import unlocked_stream
from odysseus_web_mcp.extract.sheets.sheet import (
    ERRORS,
    WHITE,
    Area,
    CellStyle,
    Font,
    Sheet,
    runs_of,
)
from odysseus_web_mcp.extract.sheets.workbook import read_workbook
from odysseus_web_mcp.extract.sheets.xls_records import Outline, is_scrambled
from odysseus_web_mcp.messages.documents import Document
from odysseus_web_mcp.messages.failures import Failure


def read_bare_xls(body: bytes, url: str) -> Document:
    """Before Excel 5, the records had no container."""
    return read_xls(body, body)


def read_xls(body: bytes, stream: bytes) -> Document:
    if is_scrambled(stream):
        stream = unlocked_stream(body, stream)
    try:
        outline = Outline(stream)
        sheets = _sheets(outline)
        return read_workbook(with_choices(sheets, {}) if outline.has_choices else sheets)
    except (MemoryError, Failure):
        raise
    except Exception:  # xlrd raises all kinds, also on some files that Excel opens
        return read_workbook(bare_sheets(body, [sheet for sheet, _ in Outline(stream).sheets]))


def _sheets(outline: Outline) -> Iterator[Sheet]:
    book = xlrd.open_workbook(
        file_contents=outline.for_xlrd,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    )
    fonts = {number: _font(book, font) for number, font in enumerate(book.font_list)}
    styles = {number: _style(book, style, fonts) for number, style in enumerate(book.xf_list)}
    number = 0
    for sheet, has_cells in outline.sheets or [
        (Sheet("", notes=outline.loose_notes), True) for _ in range(book.nsheets)
    ]:
        if has_cells:
            source = book.sheet_by_index(number)
            sheet.name = source.name
            _read_cells(sheet, source, styles, fonts)
            book.unload_sheet(number)
            number += 1
        sheet.warnings += outline.warnings
        yield sheet
        if not outline.has_choices:
            sheet.rows = {}  # frees them


def _font(book: Any, font: Any) -> Font:
    position = POSITION_CODES.get(font.escapement, "")
    colour = book.colour_map.get(font.colour_index)
    return Font(font.name, position, bool(font.struck_out), font.height / 20, colour)


def _style(book: Any, style: Any, fonts: dict[int, Font]) -> CellStyle:
    pattern = style.background.fill_pattern
    fill = book.colour_map.get(style.background.pattern_colour_index) if pattern == 1 else None
    saved = book.format_map.get(style.format_key)
    code = (saved and saved.format_str) or BUILT_IN_FORMATS.get(style.format_key, "")
    font = fonts.get(style.font_index, Font())
    return CellStyle(font, fill if pattern else WHITE, code, bool(book.datemode))


def _read_cells(
    sheet: Sheet, source: Any, styles: dict[int, CellStyle], fonts: dict[int, Font]
) -> None:
    plain = CellStyle(Font())
    for row in range(source.nrows):
        cells = zip(source.row_types(row), source.row_values(row), strict=True)
        for column, (kind, value) in enumerate(cells):
            if value == "":
                continue
            style = styles.get(source.cell_xf_index(row, column), plain)
            if kind == xlrd.XL_CELL_BOOLEAN:
                value = "TRUE" if value else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                value = ERRORS.get(value, "#N/A")
            elif kind == xlrd.XL_CELL_TEXT and (row, column) in source.rich_text_runlist_map:
                value = runs_of(value, source.rich_text_runlist_map[row, column], style, fonts)
            sheet.put(row, column, value, style)
    sheet.merged = [
        Area(r, c, rows - 1, columns - 1) for r, rows, c, columns in source.merged_cells
    ]
    for row, about in source.rowinfo_map.items():
        if about.hidden and not about.outline_level:
            sheet.hidden_rows.add(row)
    for column, about in source.colinfo_map.items():
        if (about.hidden or not about.width) and not about.outline_level:
            sheet.hidden_columns.add(column)
