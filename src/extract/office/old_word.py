"""Edits the text of a binary Word file (.doc) to be what Word shows, as [MS-DOC] describes it.

The converter keeps deleted and hidden text, so a tracked change from 100 to 200 would read as
100200. It also ignores fonts, so 5 μg would read as 5 mg.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator

from odysseus_web_mcp.extract.office.runs import LEAST_LIFT, in_font, is_symbol_font

# Each byte of blanked text becomes 0x1F: a soft hyphen, or in UTF-16 this unassigned character.
BLANK = "\u1f1f"
_DELETED, _HIDDEN, _POSITION, _FONT, _SYMBOL = 0x0800, 0x083C, 0x2A48, 0x4A4F, 0x6A09
_LIFT, _EXPONENT_BYTES = 0x4845, 8  # a lift is signed, in half points
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top three bits; 0 if it says itself
_PAGE = 512
# In the header: an offset and size in the table stream.
_FORMATS_AT, _FONTS_AT, _PIECES_AT = 0xFA, 0x112, 0x1A2
_NAME_IN_FONT = 40
_NARROW = 1 << 30
# Control characters stay: they end paragraphs, cells and fields.
_TEXT = {1: re.compile(rb"[^\0-\x1f]"), 2: re.compile(rb"([\0-\x1f]\0)|..", re.DOTALL)}
_FLAT_SUPERSCRIPTS = "Superscripts in this file read as ordinary text: 10⁶ shows as 106."
_LATIN_SYMBOLS = 'Characters of a symbol font show wrongly in this file: μ as m or "(", ≥ as ³.'


def table_stream_name(stream: bytes) -> str:
    return "1Table" if stream[11] & 2 else "0Table"


def as_shown(stream: bytes, tables: bytes) -> tuple[bytes, list[str]]:
    """The stream at the same length, and warnings of what could not be put right.

    Raises LookupError or struct.error if damaged.
    """
    pieces = sorted(_pieces(stream, tables))
    fonts = {n: name for n, name in enumerate(_font_names(stream, tables)) if is_symbol_font(name)}
    edited = bytearray(stream)
    warnings, done = set(), 0
    for start, end, properties in sorted(_runs(stream, tables), key=lambda run: run[0]):
        is_lifted = LEAST_LIFT <= properties.get(_LIFT, 0) < 0x8000
        if properties.get(_POSITION) == 1 or (is_lifted and end - start <= _EXPONENT_BYTES):
            warnings.add(_FLAT_SUPERSCRIPTS)
        is_unseen = (properties.get(_DELETED, 0) | properties.get(_HIDDEN, 0)) & 1
        code, font = divmod(properties.get(_SYMBOL, properties.get(_FONT, 0xFFFF)), 0x10000)
        if not (is_unseen or code or font in fonts):
            continue
        for index in range(max(0, bisect_right(pieces, (start, 0, 0)) - 1), len(pieces)):
            first, last, width = pieces[index]
            if first >= end or done >= end:
                break
            low, high = max(start, first, done), min(end, last)
            if low >= high:
                continue
            text, done = stream[low:high], high
            if is_unseen:
                edited[low:high] = _blanked(text, width)
                continue
            try:
                edited[low:high] = _drawn(text, width, fonts.get(font, ""), code)
            except UnicodeError:
                warnings.add(_LATIN_SYMBOLS)
    return bytes(edited), sorted(warnings)


def _drawn(text: bytes, width: int, font: str, code: int) -> bytes:
    """The characters that the font draws. Raises UnicodeError if they don't fit in the same bytes.

    An inserted symbol is stored as "(", with its `code` as a property.
    """
    encoding = "utf-16le" if width == 2 else "latin-1"
    typed = text.decode(encoding)
    return in_font(typed.replace("(", chr(code)) if code else typed, font).encode(encoding)


def _font_names(stream: bytes, tables: bytes) -> Iterator[str]:
    at, size = struct.unpack_from("<II", stream, _FONTS_AT)
    listed, at = tables[at : at + size], 4
    while at < len(listed):
        end = at + 1 + listed[at]
        yield listed[at + _NAME_IN_FONT : end].decode("utf-16le", "replace").partition("\0")[0]
        at = end


def _blanked(text: bytes, width: int) -> bytes:
    return _TEXT[width].sub(lambda found: found[0] if found.lastindex else b"\x1f" * width, text)


def _pieces(stream: bytes, tables: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each piece of text starts and ends, and its bytes per character."""
    (at,) = struct.unpack_from("<I", stream, _PIECES_AT)
    while tables[at] == 1:  # lists of properties come first
        at += 3 + struct.unpack_from("<H", tables, at + 1)[0]
    count = struct.unpack_from("<I", tables, at + 1)[0] // 12
    edges = struct.unpack_from(f"<{count + 1}I", tables, at + 5)
    for number in range(count):
        (place,) = struct.unpack_from("<I", tables, at + 11 + 4 * count + 8 * number)
        start, width = ((place ^ _NARROW) // 2, 1) if place & _NARROW else (place, 2)
        yield start, start + width * (edges[number + 1] - edges[number]), width


def _runs(stream: bytes, tables: bytes) -> Iterator[tuple[int, int, dict[int, int]]]:
    """Where each formatted run starts and ends, and the value of each of its properties."""
    at, size = struct.unpack_from("<II", stream, _FORMATS_AT)
    count = size // 8
    for number in set(struct.unpack_from(f"<{count}I", tables, at + 4 * (count + 1))):
        page = stream[number * _PAGE : (number + 1) * _PAGE]
        edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for run in range(page[-1]):
            offset = 2 * page[4 * len(edges) + run]
            if offset:
                listed = page[offset + 1 : offset + 1 + page[offset]]
                yield edges[run], edges[run + 1], dict(_properties(listed))


def _properties(listed: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at + 3 <= len(listed):
        name, value = struct.unpack_from("<HB", listed, at)
        size = _OPERAND_BYTES[name >> 13]
        yield name, int.from_bytes(listed[at + 2 : at + 2 + size], "little")
        at += 2 + (size or 1 + value)
