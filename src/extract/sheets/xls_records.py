"""Reads from an xls's records what xlrd skips or stumbles on: links, comments, shapes and margins.

The records are those of Microsoft's [MS-XLS].
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from odysseus_web_mcp.extract.office.writing import inline
from odysseus_web_mcp.extract.sheets.sheet import EVERYWHERE, Area, Sheet, column_name
from odysseus_web_mcp.markdown.marks import figure
from odysseus_web_mcp.text.characters import one_line

BOF = (0x9, 0x209, 0x409, 0x809)
FILEPASS, SHEET, UNUSED = 0x2F, 0x85, b"\xff\x7f"
_EOF, _CONTINUE, _FORMULA, _CODE_PAGE = 0xA, 0x3C, 0x6, 0x42
_HEADER, _FOOTER, _NOTE, _OBJECT, _DRAWING, _TEXT = 0x14, 0x15, 0x1C, 0x5D, 0xEC, 0x1B6
_LINK, _FILTERED, _CONDITIONAL, _CHART_TEXT = 0x1B8, 0x9B, 0x1B0, 0x100D
_TEXT_BOX, _BUTTON, _CHECKBOX, _RADIO, _COMMENT = 6, 7, 11, 12, 25  # kinds of object
_LIST_BOX, _DROP_DOWN = 18, 20
_REFERENCES, _LIST = 0x17, 0x13  # the second is a part of an object
_AREA, _AREA_ON_SHEET = 0x05, 0x1B  # in a formula
# xlrd refuses a whole file over a flaw in one of these, and no cell needs them. The rest are names,
# other books, named styles, the author, the country, page breaks, windows, tips and tables.
_NOT_FOR_XLRD = {
    *(_NOTE, _OBJECT, _DRAWING, _TEXT, _LINK, _CONDITIONAL, 0x1B1, 0x18, 0x218, 0x15F, 0x17, 0x23),
    *(0x223, 0x1AE, 0x293, 0x5C, 0x8C, 0x1A, 0x1B, 0x41, 0xA0, 0xAB, 0x23E, 0x800, 0x872),
}
_RECORD = struct.Struct("<HH")
_URL_MONIKER = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
_ANCHOR = b"\x00\x00\x10\xf0\x12\x00\x00\x00"
_LINK_FORMULA = re.compile(rb"\x17(.\x00https?://.*)[\x22\x42\x62][\x01\x02]\x67\x01", re.DOTALL)
_EMPTY_RESULT = b"\x03\x00\x00\x00\x00\x00\xff\xff"
_NO_END = "The last sheet stops before its end, so some rows may be missing."
_NO_RESULTS = "Formulas have no saved result, so their cells are empty."


def records(stream: bytes, start: int = 0) -> Iterator[tuple[int, int, bytes]]:
    """Each one's offset, kind and data."""
    while start + 4 <= len(stream):
        kind, size = _RECORD.unpack_from(stream, start)
        yield start, kind, stream[start + 4 : start + 4 + size]
        start += 4 + size


def is_scrambled(stream: bytes) -> bool:
    return any(kind == FILEPASS for _, kind, _ in islice(records(stream), 8))


class Outline:
    """The sheets, with all but their cells, and the stream as xlrd should get it."""

    def __init__(self, stream: bytes) -> None:
        self._is_97 = stream[:2] == b"\x09\x08" and stream[4:6] == b"\x00\x06"
        self.sheets: list[tuple[Sheet, bool]] = []  # and whether it is one of cells
        self._sheet = Sheet("")
        self._corner: tuple[int, int] | None = None  # of the last shape
        self._object, self._is_ticked = (0, 0), False  # the last one's kind and id
        self._comments: dict[int, str] = {}  # by the object's id
        self._results: set[bool] = set()  # whether each formula has one
        self._references = b""  # the sheets that formulas point to
        self.has_choices = False
        by_offset: dict[int, Sheet] = {}
        cleaned, depth = bytearray(stream), 0
        for start, kind, data in records(stream):
            if kind in BOF:
                depth += 1
                self._sheet = by_offset.pop(start, self._sheet)
            elif kind == _EOF:
                depth -= 1
            elif kind == SHEET and len(data) > 6 and stream[:2] == b"\x09\x08":
                name = _string(data, 7, data[6]) if self._is_97 else data[7:].decode("latin-1")
                sheet = by_offset[int.from_bytes(data[:4], "little")] = Sheet(name, data[4] & 3 > 0)
                self.sheets.append((sheet, data[5] == 0))
            elif depth > 0 and kind in _READ:
                with suppress(struct.error, IndexError):
                    self._read(kind, data, stream, start)
            if kind in _NOT_FOR_XLRD or (kind == _CODE_PAGE and self._is_97):
                cleaned[start : start + 2] = UNUSED
        self.loose_notes = [] if self.sheets else self._sheet.notes  # before Excel 5
        self.for_xlrd = bytes(cleaned) + _RECORD.pack(_EOF, 0)  # some writers leave out the last
        self.warnings = [_NO_RESULTS] if self._results == {False} else []
        if depth > 0:
            self.warnings.append(_NO_END)

    def _read(self, kind: int, data: bytes, stream: bytes, start: int) -> None:
        sheet = self._sheet
        if kind == _FORMULA:
            self._results.add(data[6:14] != _EMPTY_RESULT)
            found = _LINK_FORMULA.search(data, 22) if b"http" in data else None
            if found and data[22] == 0x17:
                row, column = _RECORD.unpack_from(data)
                label = found[1][2 + found[1][0] :]
                is_typed = label[:1] == b"\x17" and len(label) == 3 + label[1] * (1 + label[2])
                if is_typed or b"\x08" not in label:  # that would join more to the address
                    sheet.add_link(
                        Area(row, column, row, column), _string(found[1], 1, found[1][0])
                    )
        elif kind == _FILTERED:
            sheet.filtered = [EVERYWHERE]
        elif not self._is_97:
            _read_old(sheet, kind, data)
        elif kind in (_HEADER, _FOOTER):
            text = _string(data, 2, int.from_bytes(data[:2], "little"))
            sheet.add_margin("header" if kind == _HEADER else "footer", text)
        elif kind == _CONDITIONAL:
            sheet.restyled.append(_area(data, 4))
        elif kind == _LINK and _URL_MONIKER in data:
            sheet.add_link(_area(data, 0), *_address(data.partition(_URL_MONIKER)[2]))
        elif kind == _CHART_TEXT and one_line(_string(data, 3, data[2])):
            sheet.notes.append(figure(one_line(_string(data, 3, data[2]))))
        else:
            self._read_shape(kind, data, stream, start)

    def _read_shape(self, kind: int, data: bytes, stream: bytes, start: int) -> None:
        if kind in (_DRAWING, _CONTINUE) and _ANCHOR in data:
            column, _, row = struct.unpack_from("<3H", data, data.rindex(_ANCHOR) + 10)
            self._corner = row, column
        elif kind == _OBJECT:
            self._object = _RECORD.unpack_from(data, 4)
            self._is_ticked = b"\x12\x00\x08\x00\x01\x00" in data
            if self._object[0] in (_LIST_BOX, _DROP_DOWN):
                self._add_choice(data)
        elif kind == _REFERENCES:
            self._references = data[2:]
        elif kind == _TEXT:
            self._add_text(_object_text(stream, start))
        elif kind == _NOTE:
            row, column, _, number = struct.unpack_from("<4H", data)
            self._sheet.add_comment(row, column, self._comments.pop(number, ""))

    def _add_choice(self, data: bytes) -> None:
        """The list's part has a formula for its entries, their count, and the chosen one."""
        at = 4 + next((start for start, kind, _ in records(data) if kind == _LIST), len(data))
        (size,) = struct.unpack_from("<H", data, at)
        _, chosen = _RECORD.unpack_from(data, at + 2 + size)
        if not (size and chosen and self._corner):  # a filter's arrow has no formula
            return
        formula, source = data[at + 8 :], ""
        kind = formula[0] & 0x1F
        if kind == _AREA_ON_SHEET:
            entry = 6 * int.from_bytes(formula[1:3], "little")
            _, number = _RECORD.unpack_from(self._references, entry)
            formula, source = formula[2:], f"{self.sheets[number][0].name}!"
        if kind in (_AREA, _AREA_ON_SHEET):
            area = _area(formula, 1)
            source += f"{column_name(area.left & 0xFF)}{area.top + 1}"
        self._sheet.choices.append((self._corner, source or "a named list", chosen))
        self.has_choices = True

    def _add_text(self, text: str) -> None:
        kind, number = self._object
        if kind == _COMMENT:
            self._comments[number] = text
        elif kind in (_CHECKBOX, _RADIO):
            self._sheet.add_tick(self._corner, self._is_ticked, text)
        else:
            self._sheet.add_note("Text box", text)


def _read_old(sheet: Sheet, kind: int, data: bytes) -> None:
    """Before Excel 97, a character is one byte."""
    text = data.decode("cp1252", "replace")
    if kind in (_HEADER, _FOOTER):
        sheet.add_margin("header" if kind == _HEADER else "footer", text[1:])
    elif kind == _NOTE:  # a long one goes on in a record whose row is -1
        row, column = _RECORD.unpack_from(data)
        if row == 0xFFFF:
            sheet.notes[-1] += inline(text[6:])
        else:
            sheet.add_comment(row, column, text[6:])
    elif kind == _OBJECT and data[4] in (_TEXT_BOX, _BUTTON):
        length, _, run_bytes = struct.unpack_from("<3H", data, 44)  # the text, then its fonts
        end = len(data) - run_bytes - length % 2
        if end - length >= 70:
            sheet.add_note("Text box", text[end - length : end])


_READ = {
    *(_FORMULA, _FILTERED, _HEADER, _FOOTER, _CONDITIONAL, _LINK, _CHART_TEXT, _DRAWING),
    *(_CONTINUE, _OBJECT, _TEXT, _NOTE, _REFERENCES),
}


def _string(data: bytes, start: int, length: int) -> str:
    """The first byte says whether a character takes two bytes, or one."""
    if data[start] & 1:
        return data[start + 1 : start + 1 + 2 * length].decode("utf-16-le", "replace")
    return data[start + 1 : start + 1 + length].decode("latin-1")


def _object_text(stream: bytes, start: int) -> str:
    following = records(stream, start)
    (length,) = struct.unpack_from("<H", next(following)[2], 10)
    text = ""
    for _, kind, data in following:
        if kind != _CONTINUE or len(text.encode("utf-16-le")) >= 2 * length:
            break
        text += _string(data, 0, length - len(text))
    return text


def _area(data: bytes, start: int) -> Area:
    top, bottom, left, right = struct.unpack_from("<4H", data, start)
    return Area(top, left, bottom, right)


def _address(moniker: bytes) -> tuple[str, str]:
    """And the fragment, which is stored after it."""
    end = 4 + int.from_bytes(moniker[:4], "little")
    url, fragment = (
        part.decode("utf-16-le", "replace").partition("\0")[0]
        for part in (moniker[4:end], moniker[end + 4 :])
    )
    return url, fragment
