"""Reads the cells of an xlsx or xlsm.

A tree of a million cells takes too long, so a pattern reads the usual cells and strings, a piece
at a time. Any other, and all that surrounds them, goes to the XML parser.
"""

import codecs
import html
import re
from collections.abc import Iterator

from lxml import etree

from odysseus_web_mcp.extract.office.elements import Element, attribute, is_on, parse_leniently
from odysseus_web_mcp.extract.office.failures import broken
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.sheets import attachments
from odysseus_web_mcp.extract.sheets.sheet import (
    EVERYWHERE,
    MAX_COLUMNS,
    UNCALCULATED,
    Area,
    CellStyle,
    Font,
    Place,
    Run,
    Sheet,
    areas,
    column_number,
    number_in,
    plain_text,
    stored_date,
)
from odysseus_web_mcp.extract.sheets.xlsx_styles import XlsxStyles
from odysseus_web_mcp.text.charset import choose_encoding

_ROW_OR_CELL = re.compile(
    r'<(?:c(?=[\s/>])(?: r="([A-Z]{1,3})[0-9]++")?+([^<>]*+)(?:(?<=/)>|>(?:'
    r"(<f\b[^<>]*+(?:(?<=/)>|>[^<]*+</f>))?+(?:<v>([^<]++)</v>|<is><t>([^<]++)</t></is>)</c>"
    r"|((?:[^<]++|<(?!/?c[\s>]))*+)</c\s*+>))|(row\b[^<>]*+)>)"
)
_STRING = re.compile(
    r'<si><t(?: xml:space="preserve")?>([^<]*+)</t></si>'
    r"|<si\b[^<>]*+(?:(?<=/)>|>((?:[^<]++|<(?!/?si\b))*+)</si\s*+>)"
)
_PREFIX = re.compile(r"(?:(?<=<)|(?<=</))[\w.-]++:")
_ATTRIBUTE = re.compile(r"""([\w:]++)\s*+=\s*+["']([^"']*+)""")
_ROW_NUMBER = re.compile(r"""\sr\s*+=\s*+["']([0-9]{1,9})""")
_CODED_CHARACTER = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)
_IS_TIDY = re.compile(r"-?[1-9][0-9]*+(?:\.[0-9]*[1-9])?").fullmatch  # as `plain_number` writes it
_PLAIN = CellStyle(Font())
_XLSXWRITER = "124519"  # the calcId of its files


class _Items:
    """The XML inside one long element of a part, in pieces that each end with a whole item."""

    def __init__(self, package: Package, part: str, parent: str, item: str) -> None:
        self._package, self._part, self._parent, self._item = package, part, parent, item
        self.surroundings = ""  # the rest of the part, once the pieces are read

    def __iter__(self) -> Iterator[str]:
        decoder, start, prefix, waiting = None, None, "", ""
        for piece in self._package.pieces(self._part):
            decoder = decoder or codecs.getincrementaldecoder(_encoding(piece))("replace")
            waiting += decoder.decode(piece)
            if start is None:
                start = re.search(rf"<([\w.-]++:)?{self._parent}\b[^<>]*+(?<!/)>", waiting)
                if start is None:
                    continue
                prefix = start[1] or ""
                self.surroundings, waiting = waiting[: start.end()], waiting[start.end() :]
            if f"</{prefix}{self._parent}" not in waiting:
                whole, mark, waiting = waiting.rpartition(f"</{prefix}{self._item}>")
                yield _without_prefixes(whole + mark)
        if start is not None:
            last, mark, rest = waiting.partition(f"</{prefix}{self._parent}")
            self._package.is_damaged |= not mark
            waiting = mark + rest
            yield _without_prefixes(last)
        self.surroundings += waiting


def _encoding(start: bytes) -> str:
    """XML is UTF-8 unless it says otherwise."""
    is_wide = b"\0" in start[:4]
    declared = re.match(rb"<\?xml[^>]*encoding=.(?!utf-?8)", start, re.IGNORECASE)
    return choose_encoding(start, "application/xml") if is_wide or declared else "utf-8"


def _without_prefixes(xml: str) -> str:
    """A file that two programs wrote may have one on only some elements."""
    has_any = ":" in xml and any(f":{name}>" in xml for name in ("row", "c", "si"))
    return _PREFIX.sub("", xml) if has_any else xml


def _parsed(xml: str) -> Element:
    xml = re.sub(r"^\ufeff?\s*<\?xml[^>]*>", "", xml)
    return parse_leniently(f"<root>{xml}</root>".encode(errors="replace"))


def _decoded(text: str) -> str:
    """Excel writes a control character as _x000D_."""
    return _CODED_CHARACTER.sub(lambda c: chr(int(c[1], 16)), text) if "_x" in text else text


def xlsx_sheets(package: Package, main: str) -> Iterator[Sheet]:
    entries = package.xml(main).findall("{*}sheets/{*}sheet")
    if not entries:
        raise broken()
    book = _Book(package, main)
    parts = attachments.sheet_parts(package, main)
    for entry in entries:
        sheet = Sheet(_decoded(entry.get("name", "")), "hidden" in entry.get("state", "").lower())
        part = parts.pop(attribute(entry, "id"), "")
        if part in package.names:
            book.read(sheet, part)
            attachments.add_attachments(sheet, package, part)
        elif attribute(entry, "id"):
            package.is_damaged = True
        yield sheet


class _Book:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        root = package.xml(main)
        is_1904 = any(is_on(each.get("date1904")) for each in root.iterfind("{*}workbookPr"))
        styles, theme, strings = (
            attachments.book_part(package, main, kind)
            for kind in ("styles", "theme", "sharedStrings")
        )
        self._styles = XlsxStyles(package, styles, theme, is_1904)
        self._strings: list[str | list[tuple[str, Font | None]]] = [
            self._runs(_parsed(rich)) if rich else _decoded(html.unescape(plain))
            for piece in _Items(package, strings, "sst", "si")
            for plain, rich in _STRING.findall(piece)
        ]
        self._usual = {  # the strings that are Markdown as they stand
            str(number): string
            for number, string in enumerate(self._strings)
            if isinstance(string, str) and string and plain_text(string) == string
        }
        self._calculation = dict(next(root.iterfind("{*}calcPr"), etree.Element("none")).attrib)
        self._zeros: dict[Place, str] = {}  # the sheet's formulas whose result is 0
        self._arrays: list[Area] = []  # the cells that each array formula fills
        self._has_results = False

    def read(self, sheet: Sheet, part: str) -> None:
        self._zeros, self._arrays = {}, []
        items = _Items(self._package, part, "sheetData", "row")
        self._read_cells(sheet, items)
        # A library that can't calculate saves 0, and asks Excel to calculate on opening.
        if is_on(self._calculation.get("fullCalcOnLoad")) and (
            self._calculation.get("calcId") == _XLSXWRITER or not self._has_results
        ):
            for area in self._arrays:
                if (area.top, area.left) in self._zeros:
                    _blank_array(sheet, area)
            for place, formula in self._zeros.items():
                _put_formula(sheet, place, formula)
        _read_surroundings(sheet, _parsed(items.surroundings), self._package, part)

    def _read_cells(self, sheet: Sheet, items: _Items) -> None:
        looks: dict[str, tuple[str, CellStyle]] = {}  # a cell's type and style, by its attributes
        row = column = -1
        cells: dict[int, str] = {}
        for piece in items:
            for name, attributes, formula, value, text, other, tag in _ROW_OR_CELL.findall(piece):
                if tag:
                    number = _ROW_NUMBER.search(tag)
                    row, column = int(number[1]) - 1 if number else row + 1, -1
                    cells = sheet.rows.setdefault(row, {})
                    if ("hidden" in tag or 'ht="0' in tag) and _is_hidden(_attributes(tag), "ht"):
                        sheet.hidden_rows.add(row)
                    continue
                column = column_number(name) if name else column + 1
                look = looks.get(attributes)
                if look is None:
                    look, column = self._look(attributes, column, looks)
                kind, style = look
                if other:
                    self._put_other(sheet, (row, column), look, _parsed(other))
                elif formula:
                    if 't="array"' in formula:
                        self._arrays += areas(_attributes(formula.partition(">")[0]).get("ref", ""))
                    written = html.unescape(formula.partition(">")[2].removesuffix("</f>"))
                    self._put(sheet, (row, column), look, html.unescape(value or text), written)
                elif text and style.is_plain and "&" not in text and "_x" not in text:
                    text = plain_text(text)  # this case and the next two save calls
                    if text:
                        cells[column] = text
                elif kind == "n" and style.is_number_plain and len(value) < 16 and _IS_TIDY(value):
                    cells[column] = value
                elif kind == "s" and style.is_plain and value in self._usual:
                    cells[column] = self._usual[value]
                elif value or text:
                    self._put(sheet, (row, column), look, html.unescape(value or text), None)
        sheet.rows = {number: cells for number, cells in sheet.rows.items() if cells}

    def _look(
        self, attributes: str, column: int, looks: dict[str, tuple[str, CellStyle]]
    ) -> tuple[tuple[str, CellStyle], int]:
        """Also the cell's column, which some writers give after its other attributes."""
        given = _attributes(attributes)
        look = given.get("t", "n"), self._styles.by_number.get(given.get("s", "0"), _PLAIN)
        if "r" not in given:
            looks[attributes] = look
        return look, next((area.left for area in areas(given.get("r", ""))), column)

    def _put_other(
        self, sheet: Sheet, place: Place, look: tuple[str, CellStyle], cell: Element
    ) -> None:
        kind, style = look
        string, formula, value = cell.find("{*}is"), cell.findtext("{*}f"), cell.findtext("{*}v")
        if string is not None:
            sheet.put(*place, _in_style(self._runs(string), style), style)
        elif value:
            self._put(sheet, place, look, value, formula)
        elif formula is not None and (value is None or kind != "str"):  # "" is a result
            _put_formula(sheet, place, formula)

    def _put(
        self,
        sheet: Sheet,
        place: Place,
        look: tuple[str, CellStyle],
        value: str,
        formula: str | None,
    ) -> None:
        kind, style = look
        if formula is not None:
            _add_link(sheet, place, formula)
            if value in ("0", "0.0"):
                self._zeros[place] = formula
            else:
                self._has_results = True
        shown: float | str | list[Run]
        try:
            if kind == "s":
                shown = _in_style(self._strings[int(value)], style)
            elif kind == "b":
                shown = "TRUE" if is_on(value.strip().lower()) else "FALSE"
            elif kind == "d":
                shown = stored_date(value)
            elif kind == "n" and not (len(value) > 15 and value.isdigit()):  # an id stays whole
                shown = float(value)
            else:
                shown = _decoded(value)
        except ValueError:  # text, though its type says otherwise
            shown = value
        except IndexError:
            self._package.is_damaged = True
            return
        sheet.put(*place, shown, style)

    def _runs(self, string: Element) -> list[tuple[str, Font | None]]:
        """Without the readings that Japanese text carries. None stands for the cell's font."""
        runs = []
        for text in string.iter("{*}t"):
            parent = text.getparent()
            if not parent.tag.endswith("rPh"):
                font = parent.find("{*}rPr")
                words = _decoded("".join(text.itertext()))
                runs.append((words, None if font is None else self._styles.font(font)))
        return runs


def _in_style(string: str | list[tuple[str, Font | None]], style: CellStyle) -> str | list[Run]:
    if isinstance(string, str):
        return string
    return [(text, font or style.font) for text, font in string]


def _put_formula(sheet: Sheet, place: Place, formula: str) -> None:
    """A shared formula is written out only in its first cell."""
    _add_link(sheet, place, formula)
    sheet.rows.setdefault(place[0], {})[place[1]] = plain_text(f"={formula.lstrip('=') or '…'}")
    if UNCALCULATED not in sheet.warnings:
        sheet.warnings.append(UNCALCULATED)


def _blank_array(sheet: Sheet, area: Area) -> None:
    """Its other cells have a placeholder too, but no formula of their own."""
    for row in range(area.top, area.bottom + 1):
        for column in range(area.left, max(area.left, area.right) + 1):
            if sheet.rows.get(row, {}).get(column, "=…") == "=…":
                return  # a writer fills each cell, and once
            _put_formula(sheet, (row, column), "")


def _add_link(sheet: Sheet, place: Place, formula: str) -> None:
    target = _LINK_FORMULA.search(formula)
    if target:
        sheet.add_link(Area(*place, *place), target[1])


def _attributes(tag: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(tag))


def _is_hidden(given: dict[str, str], size: str) -> bool:
    """Of a row or a column. One in a group is only folded away."""
    is_hidden = is_on(given.get("hidden")) or (
        number_in(given.get(size), 1) == 0
        and is_on(given.get("customHeight", given.get("customWidth")))
    )
    return is_hidden and not number_in(given.get("outlineLevel"))


def _read_surroundings(sheet: Sheet, root: Element, package: Package, part: str) -> None:
    for columns in root.findall("*/{*}cols/{*}col")[:MAX_COLUMNS]:
        if _is_hidden(columns.attrib, "width"):
            first, last = (int(number_in(columns.get(end))) for end in ("min", "max"))
            sheet.hidden_columns.update(range(max(first - 1, 0), min(last, MAX_COLUMNS)))
    for merged in root.iter("{*}mergeCell"):
        sheet.merged += areas(merged.get("ref", ""))
    targets = package.targets(part)
    for link in root.iter("{*}hyperlink"):
        url, place = targets.get(attribute(link, "id"), ""), link.get("location", "")
        for area in areas(link.get("ref", "")):
            sheet.add_link(area, url, place)
    for rule in root.iter("{*}conditionalFormatting"):
        sheet.restyled += areas(rule.get("sqref") or rule.findtext("{*}sqref") or "")
    if root.find("*/{*}picture") is not None:  # a background
        sheet.restyled.append(EVERYWHERE)
    tables = [package.xml(name) for name in package.related(part, "table").values()]
    for table in tables:
        sheet.restyled += areas(table.get("ref", ""))
    for owner in (*root, *tables):
        for each in owner.iterfind("{*}autoFilter[{*}filterColumn]"):
            sheet.filtered += areas(each.get("ref", ""))
    if not sheet.filtered and any(is_on(e.get("filterMode")) for e in root.iter("{*}sheetPr")):
        sheet.filtered.append(EVERYWHERE)  # an advanced filter
    for margin in root.iterfind("*/{*}headerFooter/*"):
        sheet.add_margin(margin.tag[-6:].lower(), _decoded(margin.text or ""))
