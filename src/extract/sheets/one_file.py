"""Reads a workbook that is one XML file: XML Spreadsheet 2003, or a flat ods."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from odysseus_web_mcp.extract.data.cuts import as_cut
from odysseus_web_mcp.extract.office.elements import (
    Element,
    attributes_of,
    is_on,
    local_name,
    parse_leniently,
)
from odysseus_web_mcp.extract.office.number_formats import cell_formatter
from odysseus_web_mcp.extract.office.runs import POSITIONS
from odysseus_web_mcp.extract.positions import LOWERED, RAISED
from odysseus_web_mcp.extract.sheets.ods import ods_sheets
from odysseus_web_mcp.extract.sheets.sheet import (
    EVERYWHERE,
    MAX_COLUMNS,
    MAX_ROWS,
    UNCALCULATED,
    WHITE,
    Area,
    CellStyle,
    Font,
    Run,
    Sheet,
    colour_of,
    number_in,
    stored_date,
)
from odysseus_web_mcp.extract.sheets.workbook import read_workbook
from odysseus_web_mcp.messages.documents import Document
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import abridge

_BARE = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|(&(?!#\w+;|(?:amp|lt|gt|quot|apos);)|<(?![A-Za-z/!?]))", re.DOTALL
)
_FILTERS = ("{*}AutoFilter/{*}AutoFilterColumn", "{*}WorksheetOptions/{*}FilterOn")
_NAMED_FORMATS = {
    **dict.fromkeys(("General Date", "Long Date", "Medium Date", "Short Date"), "y-m-d"),
    **dict.fromkeys(("Long Time", "Medium Time", "Short Time"), "h:mm:ss"),
    **dict.fromkeys(("General Number", "Fixed", "Standard", "Scientific", "Currency"), ""),
    "Percent": "0%",
    "Euro Currency": "€0",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}


def read_xml_workbook(text: str, url: str) -> Document | None:
    """None if it turns out to be other XML."""
    body = text[max(text.find("?>"), -2) + 2 :] if text.lstrip().startswith("<?xml") else text
    if "opendocument.spreadsheet" in body[:8192]:
        with suppress(ValueError):
            return read_workbook(ods_sheets(body.encode()))
        return None
    # Scripts that write these files often leave an & or a < bare.
    root = parse_leniently(_BARE.sub(lambda c: f"&#{ord(c[1])};" if c[1] else c[0], body).encode())
    if root.find("{*}Worksheet") is None:
        return None
    document = read_workbook(_sheets(root))
    about = {
        local_name(each): one_line(each.text or "")
        for each in root.iterfind("{*}DocumentProperties/*")
    }
    document = replace(
        document, title=abridge(about.get("Title", "")), author=abridge(about.get("Author", ""))
    )
    return document if "Workbook>" in body[-2000:] else as_cut(document)


def _styles(root: Element) -> dict[str, CellStyle]:
    given: dict[str, dict[str, str]] = {}  # by the style's id, then such as "Font Color"
    for style in root.iterfind("{*}Styles/{*}Style"):
        about = attributes_of(style)
        own = {
            f"{local_name(part)} {k}": v
            for part in style.iter("{*}*")
            for k, v in attributes_of(part).items()
        }
        given[about.get("ID", "")] = given.get(about.get("Parent", "Default"), {}) | own
    return {name: _style(properties) for name, properties in given.items()}


def _style(given: dict[str, str]) -> CellStyle:
    font = Font(
        given.get("Font FontName", ""),
        POSITIONS.get(given.get("Font VerticalAlign", "").lower(), ""),
        is_on(given.get("Font StrikeThrough")),
        number_in(given.get("Font Size"), 10),
        colour_of(given.get("Font Color", "")),
    )
    fill = colour_of(given["Interior Color"]) if "Interior Color" in given else WHITE
    code = given.get("NumberFormat Format", "")
    return CellStyle(font, fill, _NAMED_FORMATS.get(code, code))


def _placed(
    parent: Element, tag: str, span: str, limit: int
) -> Iterator[tuple[range, Element, dict[str, str]]]:
    """Each child with the rows or columns that it covers, and its attributes."""
    start = 0
    for child in parent.iterchildren(f"{{*}}{tag}"):
        given = attributes_of(child)
        start = max(int(number_in(given.get("Index"))) - 1, start)
        end = start + 1 + max(int(number_in(given.get(span))), 0)
        yield range(start, min(end, limit)), child, given
        start = end


def _sheets(root: Element) -> Iterator[Sheet]:
    styles = {"Default": CellStyle(Font())} | _styles(root)
    for source in root.iterfind("{*}Worksheet"):
        state = source.findtext("{*}WorksheetOptions/{*}Visible") or ""
        sheet = Sheet(attributes_of(source).get("Name", ""), "Hidden" in state)
        for table in source.iterfind("{*}Table"):
            _read_table(sheet, table, styles)
        if any(source.find(path) is not None for path in _FILTERS):
            sheet.filtered = [EVERYWHERE]
        if source.find("{*}ConditionalFormatting") is not None:
            sheet.restyled = [EVERYWHERE]
        for margin in source.iterfind("{*}WorksheetOptions/{*}PageSetup/{*}*"):
            sheet.add_margin(local_name(margin).lower(), attributes_of(margin).get("Data", ""))
        yield sheet


def _read_table(sheet: Sheet, table: Element, styles: dict[str, CellStyle]) -> None:
    by_column: dict[int, str | None] = {}
    for columns, _, given in _placed(table, "Column", "Span", MAX_COLUMNS):
        by_column |= dict.fromkeys(columns, given.get("StyleID"))
        if is_on(given.get("Hidden")):
            sheet.hidden_columns.update(columns)
    for rows, element, about in _placed(table, "Row", "Span", MAX_ROWS):
        if is_on(about.get("Hidden")):
            sheet.hidden_rows.update(rows)
        for columns, cell, given in _placed(element, "Cell", "MergeAcross", MAX_COLUMNS):
            row, column = rows.start, columns.start
            name = given.get("StyleID") or about.get("StyleID") or by_column.get(column) or ""
            style, data = styles.get(name, styles["Default"]), cell.find("{*}Data")
            if data is not None and (data.text or len(data)):
                sheet.put(row, column, _value(data, style), style)
            elif "Formula" in given and (
                data is None or attributes_of(data).get("Type") != "String"
            ):
                sheet.put(row, column, given["Formula"], style)
                sheet.warnings = [UNCALCULATED]
            down = int(number_in(given.get("MergeDown")))
            if down or len(columns) > 1:
                sheet.merged.append(Area(row, column, row + down, columns.stop - 1))
            if "HRef" in given:
                sheet.add_link(Area(row, column, row, column), given["HRef"])
            for comment in cell.iterchildren("{*}Comment"):
                sheet.add_comment(row, column, "".join(comment.itertext()))


def _value(data: Element, style: CellStyle) -> float | str | list[Run]:
    if len(data):
        return _runs(data, style.font)
    kind, text = attributes_of(data).get("Type"), data.text
    if kind == "Boolean":
        return "TRUE" if is_on(text.strip().lower()) else "FALSE"
    with suppress(ValueError, TypeError):
        if kind == "Number" and not (len(text) > 15 and text.isdigit()):  # an id stays whole
            return float(text)
        if kind == "DateTime" and text < "1900-03":  # a time, or a duration
            days = (datetime.fromisoformat(text) - datetime(1899, 12, 31)) / timedelta(days=1)
            return cell_formatter("h:mm:ss.0")(days)
    return stored_date(text) if kind == "DateTime" else str(text)


def _runs(element: Element, font: Font) -> list[Run]:
    """A cell's runs are marked as in HTML."""
    tag = local_name(element)
    font = font._replace(
        name=attributes_of(element).get("Face", font.name) if tag else font.name,
        position={"Sup": RAISED, "Sub": LOWERED}.get(tag, font.position),
        is_struck=font.is_struck or tag == "S",
        colour=colour_of(attributes_of(element).get("Color", "")) or font.colour,
    )
    runs = [(element.text or "", font)]
    for child in element:
        runs += _runs(child, font) if local_name(child) else []
        runs.append((child.tail or "", font))
    return runs
