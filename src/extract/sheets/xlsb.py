"""Reads an xlsb: an xlsx whose main parts are the records of Microsoft's [MS-XLSB]."""

import struct
from collections.abc import Iterator

from odysseus_web_mcp.extract.office.failures import broken
from odysseus_web_mcp.extract.office.number_formats import BUILT_IN_FORMATS
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.runs import POSITION_CODES
from odysseus_web_mcp.extract.sheets import attachments
from odysseus_web_mcp.extract.sheets.sheet import (
    ERRORS,
    EVERYWHERE,
    MAX_COLUMNS,
    WHITE,
    Area,
    CellStyle,
    Colour,
    Font,
    Run,
    Sheet,
    runs_of,
)

_RichText = tuple[str, list[tuple[int, int]]]  # with where each font starts

_ROW, _COLUMNS, _MERGED, _LINK, _FILTER_COLUMN, _MARGINS = 0, 60, 176, 494, 163, 479
_CONDITIONAL, _TABLE, _COMMENT, _COMMENT_TEXT = 461, 343, 635, 637
_SHEET, _BOOK, _STRING = 156, 153, 19
_FONT, _FORMAT, _FILL, _STYLE, _CELL_STYLES = 43, 44, 45, 47, 617
_SHORT_NUMBER, _SHARED, _RICH = 2, 7, 62
_ERRORS, _BOOLEANS, _NUMBERS, _TEXTS = (3, 11), (4, 10), (5, 9), (6, 8)  # typed, and calculated
_SHORT_CELLS = range(12, 19)  # kinds 1 to 7, in the next column


def xlsb_sheets(package: Package, main: str) -> Iterator[Sheet]:
    book = list(_records(package.read(main)))
    is_1904 = any(kind == _BOOK and data[0] & 1 for kind, data in book)
    styles, fonts = _styles(package.read(attachments.book_part(package, main, "styles")), is_1904)
    shared = _records(package.read(attachments.book_part(package, main, "sharedStrings")))
    strings = [_rich_text(data) for kind, data in shared if kind == _STRING]
    parts = attachments.sheet_parts(package, main)
    entries = [data for kind, data in book if kind == _SHEET]
    if not entries:
        raise broken()
    for entry in entries:
        key, name = _strings(entry, 8, 2)
        sheet, part = Sheet(name, entry[0] != 0), parts.pop(key, "")
        package.is_damaged |= bool(key) and part not in package.names
        _read_sheet(sheet, package, part, styles, fonts, strings)
        _read_related(sheet, package, part)
        attachments.add_attachments(sheet, package, part)
        yield sheet


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0

    def number() -> int:
        """Seven bits a byte, while the eighth is set."""
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value |= (part[at] & 127) << shift
            at += 1
            if part[at - 1] < 128:
                break
        return value

    while at < len(part):
        kind, size = number(), number()
        yield kind, part[at : at + size]
        at += size


def _integer(data: bytes, start: int, size: int = 4) -> int:
    return int.from_bytes(data[start : start + size], "little")


def _strings(data: bytes, start: int, count: int = 1) -> list[str]:
    found = []
    for _ in range(count):
        length = _integer(data, start)
        end = start + 4 + (0 if length == 0xFFFFFFFF else 2 * length)
        found.append(data[start + 4 : end].decode("utf-16-le", "replace"))
        start = end
    return found


def _rich_text(data: bytes) -> _RichText:
    end = 5 + 2 * _integer(data, 1)
    runs = data[end + 4 : end + 4 + 4 * _integer(data, end)] if data[0] & 1 else b""
    return _strings(data, 1)[0], list(struct.iter_unpack("<HH", runs))


def _area(data: bytes, start: int = 0) -> Area:
    top, bottom, left, right = struct.unpack_from("<4I", data, start)
    return Area(top, left, bottom, right)


def _colour(data: bytes, start: int) -> Colour | None:
    """The first bit says that it has red, green and blue. The next are 0 if it is automatic."""
    red, green, blue = data[start + 4 : start + 7]
    is_tinted = any(data[start + 2 : start + 4])
    return (red, green, blue) if data[start] & 1 and data[start] > 1 and not is_tinted else None


def _styles(part: bytes, is_1904: bool) -> tuple[dict[int, CellStyle], dict[int, Font]]:
    fonts: dict[int, Font] = {}
    fills: dict[int, Colour | None] = {}
    styles: dict[int, CellStyle] = {}
    codes, is_for_cells = dict(BUILT_IN_FORMATS), False
    for kind, data in _records(part):
        if kind == _FORMAT:
            codes[_integer(data, 0, 2)] = _strings(data, 2)[0]
        elif kind == _FONT:
            height, flags, _, script = struct.unpack_from("<4H", data)
            position, name = POSITION_CODES.get(script, ""), _strings(data, 21)[0]
            fonts[len(fonts)] = Font(
                name, position, bool(flags & 8), height / 20, _colour(data, 12)
            )
        elif kind == _FILL:
            fills[len(fills)] = {0: WHITE, 1: _colour(data, 4)}.get(_integer(data, 0))
        elif kind == _CELL_STYLES:
            is_for_cells = True
        elif kind == _STYLE and is_for_cells:
            _, code, font, fill = struct.unpack_from("<4H", data)
            look = fonts.get(font, Font()), fills.get(fill, WHITE), codes.get(code, "")
            styles[len(styles)] = CellStyle(*look, is_1904)
    return styles, fonts


def _read_sheet(
    sheet: Sheet,
    package: Package,
    part: str,
    styles: dict[int, CellStyle],
    fonts: dict[int, Font],
    strings: list[_RichText],
) -> None:
    targets, plain = package.targets(part), CellStyle(Font())
    row = column = 0
    for kind, data in _records(package.read(part)):
        if kind == _ROW:
            row, column = _integer(data, 0), -1
            if data[11] & 0x17 == 0x10:  # hidden, and in no group
                sheet.hidden_rows.add(row)
        elif kind < _SHORT_CELLS.stop or kind == _RICH:
            if kind in _SHORT_CELLS:
                kind, column = kind - 11, column + 1
            else:
                column, data = _integer(data, 0), data[4:]
            style = styles.get(_integer(data, 0, 3), plain)
            value: float | str | list[Run]
            if kind in (_SHARED, _RICH):
                text, runs = strings[_integer(data, 4)] if kind == _SHARED else _rich_text(data[4:])
                value = runs_of(text, runs, style, fonts) if runs else text
            else:
                value = _value(kind, data[4:])
            sheet.put(row, column, value, style)
        elif kind == _COLUMNS and _integer(data, 16, 2) & 0x701 == 1:  # hidden, and in no group
            last = min(_integer(data, 4), MAX_COLUMNS)
            sheet.hidden_columns.update(range(_integer(data, 0), last + 1))
        elif kind == _MERGED:
            sheet.merged.append(_area(data))
        elif kind == _LINK:
            key, place = _strings(data, 16, 2)
            sheet.add_link(_area(data), targets.get(key, ""), place)
        elif kind == _FILTER_COLUMN:
            sheet.filtered = [EVERYWHERE]
        elif kind == _CONDITIONAL:
            sheet.restyled += (_area(data, start) for start in range(12, len(data) - 15, 16))
        elif kind == _MARGINS:
            for name, text in zip(("header", "footer") * 3, _strings(data, 2, 6), strict=True):
                sheet.add_margin(name, text)


def _value(kind: int, data: bytes) -> float | str:
    if kind == _SHORT_NUMBER:  # an integer or a float's upper half, perhaps in hundredths
        bits = int.from_bytes(data[:4], "little", signed=True)
        number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
        return float(number / 100 if bits & 1 else number)
    if kind in _NUMBERS:
        return float(struct.unpack_from("<d", data)[0])
    if kind in _BOOLEANS:
        return "TRUE" if data[0] else "FALSE"
    if kind in _ERRORS:
        return ERRORS.get(data[0], "#N/A")
    return _strings(data, 0)[0] if kind in _TEXTS else ""


def _read_related(sheet: Sheet, package: Package, part: str) -> None:
    place = Area(0, 0, 0, 0)
    for name in {
        *package.related(part, "table").values(),
        *package.related(part, "comments").values(),
    }:
        for kind, data in _records(package.read(name)):
            if kind == _TABLE:
                place = _area(data)
                sheet.restyled.append(place)
            elif kind == _FILTER_COLUMN:
                sheet.filtered.append(place)
            elif kind == _COMMENT:
                place = _area(data, 4)
            elif kind == _COMMENT_TEXT and not package.related(part, "threadedComment"):
                sheet.add_comment(place.top, place.left, _rich_text(data)[0])
