"""Restores what the workbook reader loses: number formats, errors and uncalculated formulas.

An xlsx or ods is edited so that those cells hold text. Its sheets are too large to parse as trees.
"""

import io
import re
from collections.abc import Iterator
from itertools import islice
from xml.sax.saxutils import escape

from odysseus_web_mcp.extract.office.number_formats import BUILT_IN_FORMATS, Formatter, formatter
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.runs import fix_cell_runs

CellTexts = dict[int, dict[int, str]]  # by row, then column

STORED_VALUES = "Numbers show as stored, without % or currency: 15% reads 0.15."
_UNCALCULATED = "Some formulas have no saved result, and show as =formula."
_MAX_FORMATTED_CELLS = 250_000  # about two seconds of work
_MAX_STYLES_IN_PATTERN = 50
_PREFIX = re.compile(rb"<(\w{1,9}:)worksheet\b")
# In these two, "~" stands for the sheet's namespace prefix. A literal makes the search much faster.
_FORMULA_WITHOUT_RESULT = (
    rb"<~c(?P<attributes>(?: [^<>]*+)?)>\s*+<~f\b[^<>]*+>(?:(?P<formula>[^<]*+)</~f>)?\s*+"
    rb"(?P<empty><~v ?/>|<~v></~v>)?\s*+(?=</~c>)"
)
_STYLED_NUMBER = (
    rb'<~c(?P<place>(?: r="\w++")?+)(?: t="n")?+ s="(?P<style>%b)"'
    rb'(?P<rest>(?: (?!t=")\w++="\w*+")*+)(?: t="n")?+ ?>\s*+(?:<~f\b[^<>]*+>(?:[^<]*+</~f>)?\s*+)?'
    rb"<~v>(?P<value>-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)(?=<)"
)
_RUN_FORMAT = re.compile(rb'vertAlign|val="(?:Symbol"|Wingdings|Webdings)')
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
        if _RUN_FORMAT.search(package.read(part)):
            fix_cell_runs(package.xml(part))
            package.replaced[part] = b""  # marks it as edited
    formats = _formats_by_style(package)
    warnings = []
    room = _MAX_FORMATTED_CELLS
    for part in dict.fromkeys(package.related(main, "worksheet").values()):
        sheet = _Sheet(package, part, formats)
        count = sheet.count_formatted(room + 1) if formats else 0
        if count > room:  # all or none, so that a column never mixes 15% and 0.15
            warnings.append(f"A sheet is too large to format. {STORED_VALUES}")
            count = 0
        room -= count
        sheet.edit(with_formats=count > 0)
        if sheet.lacks_results:
            warnings.append(_UNCALCULATED)
    return list(dict.fromkeys(warnings))


class _Sheet:
    """An xlsx sheet's XML, edited a megabyte at a time."""

    def __init__(self, package: Package, part: str, formats: dict[bytes, Formatter]) -> None:
        self._package, self._part, self._formats = package, part, formats
        root = _PREFIX.search(next(package.pieces(part), b""), 0, 1000)
        self._prefix = prefix = root[1] if root else b""
        styles = b"|".join(formats) if len(formats) <= _MAX_STYLES_IN_PATTERN else rb"\d+"
        self._numbers = re.compile(_STYLED_NUMBER.replace(b"~", prefix) % styles)
        self._formulas = re.compile(_FORMULA_WITHOUT_RESULT.replace(b"~", prefix))
        self.lacks_results = False

    def count_formatted(self, most: int) -> int:
        cells = (cell for rows in self._pieces() for cell in self._numbers.finditer(rows))
        return sum(1 for _ in islice((c for c in cells if c["style"] in self._formats), most))

    def edit(self, with_formats: bool) -> None:
        edited, is_changed = io.BytesIO(), False
        for saved in self._pieces():
            rows = _ERROR_TYPE.sub(b' t="str"', saved) if b' t="e"' in saved else saved
            if b"<%bf" % self._prefix in rows:
                rows = self._formulas.sub(self._formula_as_text, rows)
            if with_formats:
                rows = self._numbers.sub(self._number_as_text, rows)
            is_changed |= rows != saved
            edited.write(rows)
        if is_changed:
            self._package.replaced[self._part] = edited.getvalue()

    def _pieces(self) -> Iterator[bytes]:
        """Each ends with a whole cell."""
        waiting: list[bytes] = []
        for piece in self._package.pieces(self._part):
            whole, mark, rest = piece.rpartition(b"</%bc>" % self._prefix)
            if mark:
                yield b"".join([*waiting, whole, mark])
                waiting.clear()
            waiting.append(rest)
        yield b"".join(waiting)

    def _number_as_text(self, cell: re.Match[bytes]) -> bytes:
        place, style, rest, value = cell.groups()
        show = self._formats.get(style)
        if not show:
            return cell[0]
        return self._text_cell(place + rest, escape(show(float(value))).encode())

    def _formula_as_text(self, cell: re.Match[bytes]) -> bytes:
        if cell["empty"] and b' t="str"' in cell["attributes"]:
            return cell[0]  # its result is the empty string
        self.lacks_results = True
        formula = cell["formula"] or "…".encode()  # a shared formula is written out only once
        start = self._text_cell(_TYPE.sub(b"", cell["attributes"]), b"=" + formula)
        return b"%b</%bv>" % (start, self._prefix)

    def _text_cell(self, attributes: bytes, text: bytes) -> bytes:
        return b'<%bc%b t="str"><%bv>%b' % (self._prefix, attributes, self._prefix, text)


def _formats_by_style(package: Package) -> dict[bytes, Formatter]:
    styles = package.xml(package.related_part(package.main_part, "styles"))
    codes = BUILT_IN_FORMATS | {
        each.get("numFmtId"): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: show for number, show in enumerate(map(formatter, used)) if show}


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
                    show = formats[cell.xf_index] if cell.ctype == xlrd.XL_CELL_NUMBER else None
                    if cell.ctype == xlrd.XL_CELL_ERROR:
                        rows.setdefault(number, {})[column] = xlrd.error_text_from_code[cell.value]
                    elif show:
                        rows.setdefault(number, {})[column] = show(cell.value)
            book.unload_sheet(name)
    except MemoryError:
        raise
    except Exception:  # xlrd raises all kinds on a damaged file; the main reader judges that
        return None
    return texts
