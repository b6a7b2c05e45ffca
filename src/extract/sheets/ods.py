"""Reads an ods, or its flat form in one XML file, a row at a time."""

import io
import re
from collections.abc import Iterator

from lxml import etree

from odysseus_web_mcp.extract.office.elements import Element, attribute, attributes_of, local_name
from odysseus_web_mcp.extract.office.failures import too_large
from odysseus_web_mcp.extract.office.odf import DRAW, OFFICE, TABLE, TEXT, Control, control_of
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.writing import EMBEDDED_OBJECT, inline
from odysseus_web_mcp.extract.sheets.layout import MAX_CHARS
from odysseus_web_mcp.extract.sheets.ods_styles import OdsStyles
from odysseus_web_mcp.extract.sheets.sheet import (
    MAX_COLUMNS,
    MAX_ROWS,
    UNCALCULATED,
    Area,
    CellStyle,
    Font,
    Run,
    Sheet,
    areas,
    marked,
    number_in,
    stored_date,
)
from odysseus_web_mcp.extract.word_check import missing
from odysseus_web_mcp.markdown.marks import figure
from odysseus_web_mcp.text.characters import one_line

_TYPE, _VALUE, _STYLE = f"{OFFICE}value-type", f"{OFFICE}value", f"{TABLE}style-name"
_COLUMNS, _ROWS = f"{TABLE}number-columns-repeated", f"{TABLE}number-rows-repeated"
_ACROSS, _DOWN = f"{TABLE}number-columns-spanned", f"{TABLE}number-rows-spanned"
_DEFAULT_STYLE, _FORMULA = f"{TABLE}default-cell-style-name", f"{TABLE}formula"
_CELL, _COVERED, _PARAGRAPH = f"{TABLE}table-cell", f"{TABLE}covered-table-cell", f"{TEXT}p"
_WATCHED = (
    *(f"{OFFICE}{name}" for name in ("styles", "automatic-styles", "master-styles")),
    *(f"{TABLE}{name}" for name in ("table", "table-row", "table-column")),
)
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"[;)]')
_HAS_UNIT = re.compile(r"\d.*[^\d\s.,E+-]$|^-?[$€£¥]")
_CURRENCY = re.compile(r"[^\d\s.,'()+−-]{1,5}")
_FIELDS = {"page-number", "page-count", "sheet-name", "date", "time", "title", "file-name"}


def _with_unit(value: float, shown: str) -> str | float:
    """The shown text is rounded, so only its unit is taken. One in thousands is not used."""
    digits = re.search(r"\d(?:[\d.,\s]{0,30}\d)?", shown)
    rounded = int(re.sub(r"\D", "", digits[0])) if digits else 0
    if not digits or all(abs(abs(value) * 10**places - rounded) > 1 for places in range(16)):
        return value
    text = f"{shown[: digits.start()]}{abs(value):.15g}{shown[digits.end() :]}"
    return text if value >= 0 or re.search("[-−]", shown) else f"-{text}"


def ods_sheets(content: bytes, package: Package | None = None) -> Iterator[Sheet]:
    """Raises ValueError if the XML is damaged."""
    reader = _Reader(package)
    if package:
        for styles in package.xml("styles.xml").iterchildren(*_WATCHED):
            reader.add_styles(styles)
    has_frames = b"frame" in content or b"\0" in content[:4]  # the second is UTF-16
    try:
        for _, element in etree.iterparse(
            io.BytesIO(content), tag=_WATCHED, resolve_entities=False, huge_tree=True
        ):
            if has_frames and _is_in_drawing(element):
                continue
            if element.tag.startswith(OFFICE):
                reader.add_styles(element)
            else:
                yield from reader.read(element)
                element.clear()
    except etree.XMLSyntaxError as error:
        raise ValueError(error) from None


def _is_in_drawing(element: Element) -> bool:
    return next(element.iterancestors(f"{DRAW}frame"), None) is not None


def _count(element: Element, name: str) -> int:
    given = element.get(name)
    return max(int(number_in(given, 1)), 1) if given else 1


def _is_hidden(element: Element) -> bool:
    """A filtered row's visibility is "filter", and a folded one is in a group."""
    if element.get(f"{TABLE}visibility") != "collapse":
        return False
    return not any(local_name(above).endswith("-group") for above in element.iterancestors())


class _Reader:
    def __init__(self, package: Package | None) -> None:
        self._package = package
        self._styles = OdsStyles()
        self._pages: dict[str, Element] = {}
        self._controls: dict[str, Control] = {}
        self._sheet = Sheet("")
        self._row = 0
        self._column_styles: dict[int, str] = {}
        self._room = MAX_CHARS // 4  # in cells: a few bytes can repeat one without end

    def add_styles(self, styles: Element) -> None:
        if styles.tag == f"{OFFICE}master-styles":
            self._pages = {attribute(page, "name"): page for page in styles.iterchildren("{*}*")}
        else:
            self._styles.add(styles)

    def read(self, element: Element) -> Iterator[Sheet]:
        if element.tag == f"{TABLE}table-row":
            self._read_row(element)
        elif element.tag == f"{TABLE}table-column":
            first = len(self._column_styles)
            columns = range(first, min(first + _count(element, _COLUMNS), MAX_COLUMNS))
            self._column_styles |= dict.fromkeys(columns, element.get(_DEFAULT_STYLE, "Default"))
            if _is_hidden(element):
                self._sheet.hidden_columns.update(columns)
        else:
            yield self._finished(element)
            self._sheet, self._row, self._column_styles = Sheet(""), 0, {}

    def _finished(self, table: Element) -> Sheet:
        sheet, style = self._sheet, self._styles.properties(table.get(_STYLE, ""))
        sheet.name = table.get(f"{TABLE}name", "")
        sheet.is_hidden = style.get("display") == "false"
        for shape in table.iterfind(f"{TABLE}shapes/*"):
            self._read_shape(shape, None)
        for rule in table.iter("{*}conditional-format"):
            ranges = attributes_of(rule).get("target-range-address", "")
            sheet.restyled += areas(re.sub(r"(?:'[^']*'|[^\s:'.]*)\.", "", ranges))
        for margin in self._pages.get(style.get("master-page-name", ""), ()):
            side = local_name(margin).partition("-")[0]
            if side in ("header", "footer") and attribute(margin, "display") != "false":
                lines = (self._runs(line, Font()) for line in margin.iter(_PARAGRAPH))
                text = "\n".join("".join(words for words, _ in line) for line in lines)
                sheet.add_margin(side, text.replace("&", "&&").replace("\0", "&"))
        return sheet

    def _read_row(self, element: Element) -> None:
        sheet, row, column = self._sheet, self._row, 0
        default = element.get(_DEFAULT_STYLE)
        for cell in element:
            if cell.tag not in (_CELL, _COVERED):  # faster than a filter in `iterchildren`
                continue
            given = dict(cell.items())  # much faster than asking the element for each
            count = _count(cell, _COLUMNS) if _COLUMNS in given else 1
            if _TYPE in given or _FORMULA in given or len(cell):
                name = given.get(_STYLE) or default
                is_single = count == 1 and column < MAX_COLUMNS  # as nearly all are
                for at in (column,) if is_single else range(MAX_COLUMNS)[column : column + count]:
                    self._read_cell(cell, given, row, at, name or self._column_styles.get(at, ""))
            column += count
        self._row += _count(element, _ROWS)
        rows = range(row, min(self._row, MAX_ROWS))
        cells = sheet.rows.get(row)
        if cells:
            self._room -= len(cells) * len(rows)
            if self._room < 0:
                raise too_large(f"has more than the limit of {MAX_CHARS:,} characters")
            unseen = [at for at in cells if (row, at) in sheet.as_seen] if len(rows) > 1 else []
            for again in rows[1:]:
                sheet.rows[again] = dict(cells)
                sheet.as_seen.update(((again, at), sheet.as_seen[row, at]) for at in unseen)
        if _is_hidden(element):
            sheet.hidden_rows.update(rows)

    def _read_cell(
        self, cell: Element, given: dict[str, str], row: int, column: int, style_name: str
    ) -> None:
        sheet, kind = self._sheet, given.get(_TYPE, "")
        style = self._styles.cell(style_name, kind, _currency(cell) if kind == "currency" else "")
        if _ACROSS in given or _DOWN in given:
            bottom, right = row + _count(cell, _DOWN) - 1, column + _count(cell, _ACROSS) - 1
            sheet.merged.append(Area(row, column, bottom, right))
        value: float | str | list[Run] | None = _value(cell, given, kind)
        only = cell[0] if len(cell) == 1 else None
        is_simple = only is not None and only.tag == _PARAGRAPH and not len(only)
        shown = only.text or "" if only is not None and is_simple else ""
        if value is None and is_simple:
            value = shown
        elif isinstance(value, float) and shown != given.get(_VALUE):
            has_format = kind in ("percentage", "time") or self._styles.has_format(style_name)
            if not has_format and _HAS_UNIT.search(shown[:100]):  # a script wrote only the text
                value = _with_unit(value, shown)
        if value is None:
            value = self._text(cell, style, Area(row, column, row, column))
        formula = given.get(_FORMULA)
        if formula:
            for url in _LINK_FORMULA.findall(formula)[:1]:
                sheet.add_link(Area(row, column, row, column), url)
            if not kind and not value and cell.find(_PARAGRAPH) is None:
                value = "=" + re.sub(r"\[\.|(?<=:)\.|\]", "", formula.partition("=")[2])
                sheet.warnings = list(dict.fromkeys([*sheet.warnings, UNCALCULATED]))
        sheet.put(row, column, value, style)
        if cell.tag == _COVERED and column in sheet.rows.get(row, ()):  # a merged cell hides it
            sheet.as_seen[row, column] = ""
        for child in () if is_simple else cell:
            if child.tag == _PARAGRAPH:
                continue
            if child.tag == f"{OFFICE}annotation":
                sheet.add_comment(row, column, " ".join(self._lines(child)))
            elif local_name(child) != "h":
                self._read_shape(child, (row, column))

    def _text(self, cell: Element, style: CellStyle, place: Area) -> str | list[Run]:
        runs: list[Run] = []
        for paragraph in cell.iterchildren(_PARAGRAPH, f"{TEXT}h"):
            runs += [*self._runs(paragraph, style.font, in_cell=True), ("\n", style.font)]
            for link in paragraph.iter(f"{TEXT}a"):
                self._sheet.add_link(place, attributes_of(link).get("href", ""))
        return runs or cell.get(f"{OFFICE}string-value", "")

    def _runs(self, element: Element, around: Font, in_cell: bool = False) -> list[Run]:
        tag = local_name(element)
        if tag in ("s", "tab", "line-break"):
            return [("\n" if tag == "line-break" else " ", around)]
        if tag in _FIELDS and not in_cell:  # in a margin, as Excel's codes
            return [({"page-number": "\0P", "page-count": "\0N"}.get(tag, ""), around)]
        font = around
        if tag == "span":
            font = self._styles.font(attribute(element, "style-name"), around)
        runs = [(element.text or "", font)]
        for child in element:
            runs += self._runs(child, font, in_cell) if local_name(child) else []
            runs.append((child.tail or "", font))
        return runs

    def _lines(self, element: Element) -> list[str]:
        paragraphs = element.iter(_PARAGRAPH, f"{TEXT}h")
        return [marked(self._runs(paragraph, Font(), in_cell=True)) for paragraph in paragraphs]

    def _read_shape(self, shape: Element, corner: tuple[int, int] | None) -> None:
        sheet = self._sheet
        if shape.tag == f"{DRAW}control":
            self._read_control(shape, corner)
            return
        if shape.find(f".//{DRAW}object-ole") is not None:
            sheet.warnings.append(EMBEDDED_OBJECT)
        inner = [shape] if shape.find(f".//{OFFICE}document") is not None else []
        if self._package:
            for drawn in shape.iter(f"{DRAW}object"):
                folder = attribute(drawn, "href").removeprefix("./").rstrip("/")
                inner.append(self._package.xml(f"{folder}/content.xml"))
        if not inner:
            sheet.add_note("Text box", " ".join(self._lines(shape)))
        captions = [about.text or "" for about in shape.iterfind("{*}desc")]
        for root in inner:  # a chart, whose numbers are in the cells
            for title in root.iter("{*}title", "{*}subtitle"):
                captions += self._lines(title)
        caption = "; ".join(filter(None, map(one_line, captions)))
        if caption:
            sheet.notes.append(figure(caption))
        for root in inner:  # any other object, such as a piece of a text document
            if root.find(".//{*}chart") is None:
                sheet.notes += map(inline, missing(self._lines(root), caption))

    def _read_control(self, shape: Element, corner: tuple[int, int] | None) -> None:
        key = shape.get(f"{DRAW}control")
        if key not in self._controls:
            table = next(shape.iterancestors(f"{TABLE}table"), shape)
            forms = table.iterfind(f"{OFFICE}forms//*")
            self._controls |= {attributes_of(x).get("id", ""): control_of(x) for x in forms}
        control = self._controls.setdefault(key, Control())
        if control.kind in ("checkbox", "radio"):
            self._sheet.add_tick(corner, control.is_ticked, control.label)
        elif control.chosen and corner:
            self._sheet.ticks.append((corner, inline(control.chosen)))
        elif control.chosen:
            self._sheet.add_note("Drop-down", control.chosen)
        else:
            self._sheet.add_note("Text box", control.typed or control.label)


def _currency(cell: Element) -> str:
    shown = "".join(text for line in cell.iterchildren(_PARAGRAPH) for text in line.itertext())
    sign = _CURRENCY.search(shown[:100])
    return sign[0] if sign else ""


def _value(cell: Element, given: dict[str, str], kind: str) -> float | str | None:
    """None if the cell's text is its value."""
    if kind in ("float", "percentage", "currency"):
        try:
            number = float(given.get(_VALUE, ""))
        except ValueError:
            return None
        if given.get(_FORMULA) in ("of:=TRUE()", "of:=FALSE()"):
            return "TRUE" if number else "FALSE"
        shown = (cell.findtext(_PARAGRAPH) or "") if given.get(_FORMULA) else ""
        is_error = shown.startswith(("#", "Err:"))
        return None if is_error and not number else number
    if kind == "date":
        return stored_date(given.get(f"{OFFICE}date-value", "")) or None
    if kind == "boolean":
        return given.get(f"{OFFICE}boolean-value", "").upper() or None
    found = _DURATION.fullmatch(given.get(f"{OFFICE}time-value", "")) if kind == "time" else None
    if not found:
        return None
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    return (days + hours / 24 + minutes / 1440 + seconds / 86_400) * (-1 if found[1] else 1)
