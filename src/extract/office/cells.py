"""Restores what the workbook reader loses: number formats, errors and uncalculated formulas.

An xlsx or ods is edited so that those cells hold text. Its sheets are too large to parse as trees.
"""

import io
import re
from itertools import islice
from xml.sax.saxutils import escape

from odysseus_web_mcp.extract.office.number_formats import BUILT_IN_FORMATS, Formatter, formatter
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.runs import fix_cell_runs

CellTexts = dict[int, dict[int, str]]  # by row, then column

STORED_VALUES = "Numbers show as stored, without % or currency: 15% reads 0.15."
_UNCALCULATED = "Some formulas have no saved result, and show as =formula."
_MAX_FORMATTED_CELLS = 600_000  # each costs a Python call
_MAX_STYLES_IN_PATTERN = 50
_NO_RESULT = re.compile(rb"(?:</(?:\w{1,9}:)?f>|<f [^<>]*+(?<=/)>)(?!<(?:\w{1,9}:)?v>[^<])")
_FORMULA_WITHOUT_RESULT = re.compile(
    rb"<(?P<ns>(?:\w{1,9}:)?)c(?P<attributes>(?: [^<>]*+)?)>\s*+"
    rb"<(?P=ns)f\b[^<>]*+>(?:(?P<formula>[^<]*+)</(?P=ns)f>)?\s*+"
    rb"(?P<empty><(?P=ns)v ?/>|<(?P=ns)v></(?P=ns)v>)?\s*+(?=</)"
)
_TYPE = re.compile(rb' t="\w*"')
_ERROR_TYPE = re.compile(rb' t="e"(?=[^<>]{0,200}+>)')
# A percentage, an amount, a time, an error, or a number shown with a unit or leading zeros.
_ODS_CELL = re.compile(
    rb'<table:table-cell (?=[^<>]*?value-type="(?:percentage"|currency"|time"|error"|'
    rb'float"[^<>]*+>\s*+<text:p>(?:0\d|[-\d.,\sE+]*+[^<#])))[^<>]*+(?<!/)>(?=\s*+<text:p)'
)
_ODS_VALUE = re.compile(rb' (?:office|calcext):(?:value-type|(?:time-|string-)?value)="[^"]*"')


def prepare_xlsx(package: Package) -> list[str]:
    """Returns warnings."""
    main = package.main_part
    if main.endswith(".bin"):
        return [f"{STORED_VALUES} Cells with an error show as empty."]
    for part in package.related(main, "sharedStrings").values():
        if b"vertAlign" in package.read(part):
            fix_cell_runs(package.xml(part))
            package.replaced[part] = b""  # marks it as edited
    formats = _formats_by_style(package)
    warnings = []
    room = _MAX_FORMATTED_CELLS
    for part in dict.fromkeys(package.related(main, "worksheet").values()):
        sheet = saved = package.read(part)
        if b' t="e"' in sheet:
            sheet = _ERROR_TYPE.sub(b' t="str"', sheet)
        if _NO_RESULT.search(sheet):
            before, sheet = sheet, _FORMULA_WITHOUT_RESULT.sub(_formula_as_text, sheet)
            warnings += [_UNCALCULATED] * (sheet != before)
        if formats:
            pattern = _number_cells(formats)
            count = sum(1 for _ in islice(pattern.finditer(sheet), room + 1))
            if count > room:  # all or none, so that a column never mixes 15% and 0.15
                warnings.append(f"A sheet is too large to format. {STORED_VALUES}")
            elif count:
                room -= count
                sheet = pattern.sub(lambda cell: _number_as_text(cell, formats), sheet)
        if sheet != saved:
            package.replaced[part] = sheet
    return list(dict.fromkeys(warnings))


def _formats_by_style(package: Package) -> dict[bytes, Formatter]:
    styles = package.xml(package.related_part(package.main_part, "styles"))
    codes = BUILT_IN_FORMATS | {
        each.get("numFmtId"): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        b"%d" % number: show
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (show := formatter(codes.get(style.get("numFmtId"), "")))
    }


def _number_cells(formats: dict[bytes, Formatter]) -> re.Pattern[bytes]:
    styles = b"|".join(formats) if len(formats) <= _MAX_STYLES_IN_PATTERN else rb"\d+"
    return re.compile(
        rb'<(?P<ns>(?:\w{1,9}:)?)c(?P<place>(?: r="\w++")?+)(?: t="n")?+ s="(?P<style>%b)"'
        rb'(?P<rest>(?: (?!t=")\w++="\w*+"| t="n")*+) ?>\s*+'
        rb"(?:<(?P=ns)f\b[^<>]*+>(?:[^<]*+</(?P=ns)f>)?\s*+)?"
        rb"<(?P=ns)v>(?P<value>-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)(?=<)" % styles
    )


def _number_as_text(cell: re.Match[bytes], formats: dict[bytes, Formatter]) -> bytes:
    prefix, place, style, rest, value = cell.groups()
    if not (show := formats.get(style)):
        return cell[0]
    attributes = place + rest.replace(b' t="n"', b"")
    return b'<%bc%b t="str"><%bv>%b' % (
        prefix,
        attributes,
        prefix,
        escape(show(float(value))).encode(),
    )


def _formula_as_text(cell: re.Match[bytes]) -> bytes:
    if cell["empty"] and b' t="str"' in cell["attributes"]:
        return cell[0]  # its result is the empty string
    prefix, attributes = cell["ns"], _TYPE.sub(b"", cell["attributes"])
    formula = cell["formula"] or "…".encode()  # a shared formula is written out only once
    return b'<%bc%b t="str"><%bv>=%b</%bv>' % (prefix, attributes, prefix, formula, prefix)


def prepare_ods(package: Package) -> list[str]:
    """An ods stores each cell's displayed text beside its value."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        return _ODS_VALUE.sub(b"", cell[0])[:-1] + b' office:value-type="string">'

    content, count = _ODS_CELL.subn(as_text, package.read("content.xml"))
    if count:
        package.replaced["content.xml"] = content
    return []


def xls_texts(body: bytes) -> dict[str, CellTexts] | None:
    """The text of an xls's formatted numbers and errors, by sheet. None if it can't be read."""
    import xlrd

    texts: dict[str, CellTexts] = {}
    try:
        book = xlrd.open_workbook(
            file_contents=body,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
        codes = {key: each.format_str or "" for key, each in book.format_map.items()}
        formats = [formatter(codes.get(style.format_key, "")) for style in book.xf_list]
        for name in book.sheet_names():
            rows = texts[name] = {}
            for number, row in enumerate(book.sheet_by_name(name).get_rows()):
                for column, cell in enumerate(row):
                    if cell.ctype == xlrd.XL_CELL_ERROR:
                        rows.setdefault(number, {})[column] = xlrd.error_text_from_code[cell.value]
                    elif cell.ctype == xlrd.XL_CELL_NUMBER and (show := formats[cell.xf_index]):
                        rows.setdefault(number, {})[column] = show(cell.value)
            book.unload_sheet(name)
    except MemoryError:
        raise
    except Exception:  # xlrd raises all kinds on a damaged file; the main reader judges that
        return None
    return texts
