"""The parts of a binary Word file (.doc) of Word 6, 95 or later, as [MS-DOC] describes them.

A place in the text counts characters, and a place in the stream counts bytes. Anything here raises
LookupError or struct.error if the file is damaged.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from odysseus_web_mcp.extract.office.fields import CODE_PAGES

Properties = dict[int, int]
DELETED, HIDDEN, POSITION, FONT, SYMBOL, LIFT = 0x0800, 0x083C, 0x2A48, 0x4A4F, 0x6A09, 0x4845
SIZE, COLOUR, EXACT_COLOUR, STYLE, DATA_AT = 0x4A43, 0x2A42, 0x6870, 0x4A30, 0x6A03
STRUCK, STRUCK_TWICE = 0x0837, 0x2A53
# In the header of Word 97: where each table's offset and size stand.
STYLES_AT, COMMENT_MARKS_AT, COMMENTS_AT, _RUNS_AT, _PARAGRAPHS_AT = 0xA2, 0xBA, 0xC2, 0xFA, 0x102
NOTE_MARKS_AT = (0xAA, 0x20A)  # of footnotes, and of endnotes
MARGINS_AT, _FONTS_AT, AUTHORS_AT, _PIECES_AT = 0xF2, 0x112, 0x1BA, 0x1A2
SHAPES_AT, BOXES_AT, _LISTS_AT = 0x1DA, 0x25A, 0x2E2
SECTIONS_AT, _DRAWINGS_AT = 0xCA, 0x22A
_SHAPE_OPTIONS = re.compile(rb"\x0a\xf0\x08\0\0\0(.{4}).{4}(..)\x0b\xf0.{4}", re.DOTALL)
_SHAPE_FLAGS, _HIDDEN_SHAPE, _MAX_OPTIONS = 0x03BF, 0x20002, 200
_STORIES = (
    "main",
    "footnotes",
    "margins",
    "macros",
    "comments",
    "endnotes",
    "boxes",
    "margin boxes",
)
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top three bits; 0 if it says itself
# Word 6 numbers its properties with one byte. Those that are not listed take one more.
_OLD_BYTES = {
    **dict.fromkeys((68, 74, 81, 82, 103, 105, 106, 108), 0),
    **dict.fromkeys((69, 72, 80, 93, 96, 97, 99, 101, 107, 109, 110), 2),
    70: 4,
    73: 3,
    95: 3,
}
_OLD_NAMES = {65: DELETED, 92: HIDDEN, 104: POSITION, 93: FONT, 101: LIFT, 99: SIZE, 74: SYMBOL}
_CHARSETS = {  # by the language, for a font that names none
    **dict.fromkeys((0x02, 0x19, 0x22, 0x23), 204),
    **dict.fromkeys((0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x24), 238),
    0x01: 178,
    0x04: 134,
    0x08: 161,
    0x0D: 177,
    0x11: 128,
    0x12: 129,
    0x1E: 222,
    0x1F: 162,
}
_PAGE, _NARROW, _MAX_STYLE_DEPTH = 512, 1 << 30, 12


class Span(NamedTuple):
    """Text of one format, within one paragraph."""

    place: int  # in the text
    start: int  # in the stream
    end: int
    width: int  # bytes for each character
    properties: Properties
    paragraph: bytes  # its paragraph's properties, as stored


class DocFile:
    def __init__(self, stream: bytes, tables: bytes) -> None:
        self.stream = stream
        self.is_old = self._number("<H", 2) < 0x6A
        self._tables = stream if self.is_old else tables
        sizes = struct.unpack_from("<8I", stream, 0x34 if self.is_old else 0x4C)
        if not sizes[0]:  # some programs give only the text's start and end
            sizes = (len(stream), *sizes[1:])
        edges = [0, *accumulate(sizes)]
        self.stories = {name: range(*edges[n : n + 2]) for n, name in enumerate(_STORIES)}
        self.fonts: list[tuple[str, int]] = []  # each with its character set
        self._styles: dict[int, Properties] = {}
        with suppress(LookupError, struct.error):
            self.fonts = list(self._fonts())
            self._styles = {} if self.is_old else self._read_styles()

    def _number(self, form: str, at: int) -> int:
        return int(struct.unpack_from(form, self.stream, at)[0])

    def table(self, at: int) -> bytes:
        if self.is_old and at > _PIECES_AT:
            return b""
        start, size = struct.unpack_from("<II", self.stream, at - 0x42 if self.is_old else at)
        return self._tables[start : start + size]

    def listed(self, at: int, size: int) -> tuple[tuple[int, ...], list[bytes]]:
        """A table of places, and of an entry of `size` bytes between each two."""
        return _listed(self.table(at), size)

    def list_levels(self) -> Iterator[int]:
        """Where each level of each list stands in the table stream."""
        start, size = struct.unpack_from("<II", self.stream, _LISTS_AT)
        count = struct.unpack_from("<H", self._tables, start)[0] if size else 0
        at = start + 2 + 28 * count
        for number in range(count):
            for _ in range(1 if self._tables[start + 28 + 28 * number] & 1 else 9):
                yield at
                at += 28 + self._tables[at + 24] + self._tables[at + 25]
                at += 2 + 2 * struct.unpack_from("<H", self._tables, at)[0]

    def hidden_shapes(self) -> Iterator[bytes]:
        """Their ids. A shape's options follow its id."""
        drawings = self.table(_DRAWINGS_AT)
        for shape in _SHAPE_OPTIONS.finditer(drawings):
            count = min(int.from_bytes(shape[2], "little") >> 4, _MAX_OPTIONS)
            listed = drawings[shape.end() : shape.end() + 6 * count].ljust(6 * count)
            options = dict(struct.iter_unpack("<HI", listed))
            if options.get(_SHAPE_FLAGS, 0) & _HIDDEN_SHAPE == _HIDDEN_SHAPE:
                yield shape[1]

    def encoding(self, font: int) -> str:
        """Of text that has one byte for each character."""
        if not self.is_old:
            return "cp1252"
        if self._number("<H", 0x14) == 256:
            return "mac_roman"
        language = self._number("<H", 6)
        usual = 136 if language == 0x404 else _CHARSETS.get(language & 0x3FF, 0)
        named = self.fonts[font][1] if font < len(self.fonts) else 0
        return CODE_PAGES.get(named) or CODE_PAGES.get(usual, "cp1252")

    def spans_by_story(self) -> dict[str, list[Span]]:
        """The main text, the footnotes, the headers and the rest are stored one after another."""
        found: dict[str, list[Span]] = {name: [] for name in self.stories}
        stories = [*self.stories.items()][::-1]
        for span in self._spans():
            while stories:
                name, places = stories[-1]
                cut = span.start + max(0, places.stop - span.place) * span.width
                if cut >= span.end:
                    found[name].append(span)
                    break
                found[name].append(span._replace(end=cut))
                span = span._replace(place=max(span.place, places.stop), start=cut)
                stories.pop()
        return found

    def _spans(self) -> Iterator[Span]:
        """All the text, in order."""
        runs, paragraphs = self._formats(_RUNS_AT), self._formats(_PARAGRAPHS_AT)
        run_ends, paragraph_ends = sorted(runs), sorted(paragraphs)
        known: dict[tuple[bytes, bytes], Properties] = {}
        left = len(self.stream)  # pieces that overlap could make far more text than that
        for place, start, last, width in self._pieces():
            left -= last - start
            if left < 0 or last > len(self.stream):
                raise IndexError
            while start < last:
                run_end, run = _at(runs, run_ends, start, last)
                end, paragraph = _at(paragraphs, paragraph_ends, start, run_end)
                key = (paragraph[:2], run)
                if key not in known:
                    known[key] = self._resolved(*key)
                yield Span(place, start, end, width, known[key], paragraph)
                place, start = place + (end - start) // width, end

    def _resolved(self, style: bytes, run: bytes) -> Properties:
        own = dict(self._properties(run))
        found = self._styles.get(int.from_bytes(style, "little"), {})
        return _over(own, _over(self._styles.get(own.get(STYLE, -1), {}), found))

    def _pieces(self) -> Iterator[tuple[int, int, int, int]]:
        """Each piece's place in the text, its start and end, and its bytes per character."""
        table, at = self.table(_PIECES_AT), 0
        if not table or (self.is_old and not self.stream[10] & 4):
            yield 0, self._number("<I", 0x18), self._number("<I", 0x1C), 1 + self._is_wide
            return
        while table[at] == 1:  # lists of properties come first
            at += 3 + struct.unpack_from("<H", table, at + 1)[0]
        edges, entries = _listed(table[at + 5 :][: struct.unpack_from("<I", table, at + 1)[0]], 8)
        for number, entry in enumerate(entries):
            (place,) = struct.unpack_from("<I", entry, 2)
            start, width = ((place ^ _NARROW) // 2, 1) if place & _NARROW else (place, 2)
            width = 1 + self._is_wide if self.is_old else width
            size = max(0, edges[number + 1] - edges[number])
            yield edges[number], start, start + width * size, width

    @property
    def _is_wide(self) -> bool:
        count = self.stories["margin boxes"].stop
        is_double = self._number("<I", 0x1C) - self._number("<I", 0x18) >= 2 * count > 0
        return bool(self.stream[11] & 0x10) and is_double

    def _formats(self, at: int) -> dict[int, bytes]:
        """The stored properties of each run or paragraph, by where it ends."""
        is_run = at == _RUNS_AT
        entries = self.listed(at, 2 if self.is_old else 4)[1]
        numbers = [int.from_bytes(entry, "little") for entry in entries]
        if self.is_old and numbers:  # its table may list only the first pages
            count = self._number("<H", 0x18E if is_run else 0x190)
            numbers += range(numbers[-1] + 1, numbers[-1] + 1 + count - len(numbers))
        found = {}
        for page in (self.stream[n * _PAGE : (n + 1) * _PAGE] for n in dict.fromkeys(numbers)):
            with suppress(LookupError, struct.error):  # the text is still good without it
                edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
                step = 1 if is_run else 7 if self.is_old else 13
                for number, end in enumerate(edges[1:]):
                    start = 2 * page[4 * len(edges) + step * number]
                    if start and not is_run and not page[start]:  # a byte of padding
                        start += 1
                    size = page[start] * (1 if is_run else 2) if start else 0
                    found[end] = page[start + 1 : start + 1 + size]
        return found

    def _properties(self, listed: bytes) -> Iterator[tuple[int, int]]:
        at, name_bytes = 0, 1 if self.is_old else 2
        while at + name_bytes < len(listed):
            name = int.from_bytes(listed[at : at + name_bytes], "little")
            at += name_bytes
            size = _OLD_BYTES.get(name, 1) if self.is_old else _OPERAND_BYTES[name >> 13]
            if not size:
                at, size = at + 1, listed[at]
            value = int.from_bytes(listed[at : at + size], "little")
            yield _OLD_NAMES.get(name, 0) if self.is_old else name, value
            at += size

    def _fonts(self) -> Iterator[tuple[str, int]]:
        table, at = self.table(_FONTS_AT), 2 if self.is_old else 4
        name_at, encoding = (6, "latin-1") if self.is_old else (40, "utf-16le")
        while at < len(table):
            end = at + 1 + table[at]
            name = table[at + name_at : end].decode(encoding, "replace")
            yield name.partition("\0")[0], table[at + 4]
            at = end

    def _read_styles(self) -> dict[int, Properties]:
        table = self.table(STYLES_AT)
        head_size, count, base_size = struct.unpack_from("<3H", table)
        at, own, parents = 2 + head_size, {}, {}
        for number in range(count):
            (size,) = struct.unpack_from("<H", table, at)
            style, at = table[at + 2 : at + 2 + size], at + 2 + size
            with suppress(struct.error):
                parents[number], kind = divmod(struct.unpack_from("<H", style, 2)[0], 16)
                start = base_size + 4 + 2 * struct.unpack_from("<H", style, base_size)[0]
                if kind == 1:  # a paragraph's style has that paragraph's properties first
                    start += 2 + struct.unpack_from("<H", style, start)[0]
                    start += start % 2
                (size,) = struct.unpack_from("<H", style, start)
                own[number] = dict(self._properties(style[start + 2 : start + 2 + size]))

        def inherited(number: int, depth: int) -> Properties:
            if number not in parents or depth > _MAX_STYLE_DEPTH:
                return {}
            return _over(own.get(number, {}), inherited(parents[number], depth + 1))

        return {number: inherited(number, 0) for number in parents}


def _over(own: Properties, inherited: Properties) -> Properties:
    """A switch may be stored as 128 for "as the style has it", or 129 for the opposite."""
    merged = inherited | own
    if own.get(HIDDEN, 0) > 1:
        merged[HIDDEN] = (own[HIDDEN] ^ inherited.get(HIDDEN, 0)) & 1
    return merged


def _at(formats: dict[int, bytes], ends: list[int], start: int, last: int) -> tuple[int, bytes]:
    index = bisect_right(ends, start)
    return (min(ends[index], last), formats[ends[index]]) if index < len(ends) else (last, b"")


def _listed(table: bytes, size: int) -> tuple[tuple[int, ...], list[bytes]]:
    if len(table) < 4:
        return (), []
    count = (len(table) - 4) // (4 + size)
    starts = (4 * (count + 1) + size * number for number in range(count))
    return struct.unpack_from(f"<{count + 1}I", table), [table[at : at + size] for at in starts]
