"""Blanks the deleted and hidden text of a binary Word file (.doc), as [MS-DOC] describes it.

The converter shows both, so a tracked change from 100 to 200 would read as 100200.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator

# Each byte of blanked text becomes 0x1F: a soft hyphen, or in UTF-16 this unassigned character.
BLANK = "\u1f1f"
_DELETED, _HIDDEN, _POSITION = 0x0800, 0x083C, 0x2A48
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top three bits; 0 if it says itself
_PAGE = 512
_FORMATS_AT, _PIECES_AT = 0xFA, 0x1A2  # in the header: an offset and size in the table stream
_NARROW = 1 << 30
# Control characters stay: they end paragraphs, cells and fields.
_TEXT = {1: re.compile(rb"[^\0-\x1f]"), 2: re.compile(rb"([\0-\x1f]\0)|..", re.DOTALL)}


def table_stream_name(stream: bytes) -> str:
    return "1Table" if stream[11] & 2 else "0Table"


def without_unseen_text(stream: bytes, tables: bytes) -> tuple[bytes, bool]:
    """The stream at the same length, and whether it has superscripts.

    Raises LookupError or struct.error if damaged.
    """
    pieces = sorted(_pieces(stream, tables))
    edited = bytearray(stream)
    has_superscripts, done = False, 0
    for start, end, properties in sorted(_runs(stream, tables), key=lambda run: run[0]):
        has_superscripts |= properties.get(_POSITION) == 1
        if not (properties.get(_DELETED, 0) | properties.get(_HIDDEN, 0)) & 1:
            continue
        for index in range(max(0, bisect_right(pieces, (start, 0, 0)) - 1), len(pieces)):
            first, last, width = pieces[index]
            if first >= end or done >= end:
                break
            low, high = max(start, first, done), min(end, last)
            if low < high:
                edited[low:high] = _blanked(stream[low:high], width)
                done = high
    return bytes(edited), has_superscripts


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
    """Where each formatted run starts and ends, and the first byte of each of its properties."""
    at, size = struct.unpack_from("<II", stream, _FORMATS_AT)
    count = size // 8
    for number in set(struct.unpack_from(f"<{count}I", tables, at + 4 * (count + 1))):
        page = stream[number * _PAGE : (number + 1) * _PAGE]
        edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for run in range(page[-1]):
            if offset := 2 * page[4 * len(edges) + run]:
                listed = page[offset + 1 : offset + 1 + page[offset]]
                yield edges[run], edges[run + 1], dict(_properties(listed))


def _properties(listed: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at + 3 <= len(listed):
        name, value = struct.unpack_from("<HB", listed, at)
        yield name, value
        at += 2 + (_OPERAND_BYTES[name >> 13] or 1 + value)
