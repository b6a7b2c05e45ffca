"""Reads the text of a binary Word file (.doc) as Word shows it, and edits it for the converter.

The converter finds headings, lists and tables. But it keeps deleted and hidden text, ignores fonts,
and skips text boxes, comments and forms. The file's text can't change its length. So what must read
differently becomes one `_HOLE`, and `Reading.fill` puts the right text into each hole in turn.

Our own paragraphs serve for the check, and in place of the converter's where it can't read a file.
"""

import re
import struct
from bisect import bisect_right
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from odysseus_web_mcp.extract.office import doc_file as parts
from odysseus_web_mcp.extract.office.doc_file import DocFile, Properties, Span
from odysseus_web_mcp.extract.office.fields import in_instruction, shown_by
from odysseus_web_mcp.extract.office.numerals import carried_start
from odysseus_web_mcp.extract.office.pieces import SecondReading, TextPiece, plain_line, plain_piece
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    POSITION_CODES,
    Look,
    is_symbol_font,
    is_white,
    shares_page,
)
from odysseus_web_mcp.extract.office.writing import CARRIED_INSERT, comment, insert, tick
from odysseus_web_mcp.markdown.tables import table

_HOLE, _BLANK = "`", "\x1f"  # the converter drops the second, a soft hyphen
_TOKEN = re.compile(r"[^\0-\x1f]+|.", re.DOTALL)
_FIELD_START, _FIELD_RESULT, _FIELD_END, _COMMENT, _SHAPE, _CELL_END = "\x13\x14\x15\x05\x08\x07"
_CHARACTERS = {"\t": " ", "\x0b": " ", "\x1e": "-"}
_CONVERTED = ("main", "footnotes", "endnotes")
# Paragraph properties, in Word 97 and in Word 6.
_ROW_END = re.compile(rb"\x17\x24\x01|\x18\x01\x19\x01|\x46\x66")
_IN_TABLE = re.compile(rb"\x16\x24\x01|\A..\x18\x01", re.DOTALL)
_SHADED = re.compile(rb"\x2d\x44|\x4d\xc6")
_PAGE_BEFORE, _CELLS = b"\x07\x24\x01", b"\x08\xd6"
_HIGHLIGHT, _OLD_SHADING, _SHADING = 0x2A0C, 0x4866, 0xCA71
_BLACK, _MERGE_BITS, _UNDER_MERGED = 1, 0x60, 0x20
_WHITE, _BEHIND_TEXT, _NO_CHOICE = 8, 0x40, 25


class _Paragraph(NamedTuple):
    place: int
    text: str
    is_cell_end: bool
    properties: bytes

    @property
    def is_row_end(self) -> bool:
        return self.is_cell_end and not self.text and bool(_ROW_END.search(self.properties))


@dataclass
class _Field:
    instruction: list[str] = field(default_factory=list)
    has_result: bool = False
    is_empty: bool = True
    data_at: int | None = None


class DocText:
    """Raises LookupError or struct.error if the file is damaged."""

    def __init__(self, file: DocFile, data: bytes) -> None:
        self._file, self._data = file, data
        self.reading = SecondReading(fill=self._fill)
        self.edited = bytearray(file.stream)
        self._holes: deque[str] = deque()
        self._has_spare_hole = False
        self._paragraphs: dict[str, list[_Paragraph]] = {}
        self._fields: list[_Field] = []
        self._parts: list[str] = []
        self._story = ""
        places, shapes = file.listed(parts.SHAPES_AT, 26)
        self._shapes = {place: shape[:4] for place, shape in zip(places, shapes, strict=False)}
        self._backdrops = sorted(
            at for at, x in zip(places, shapes, strict=False) if x[21] & _BEHIND_TEXT
        )
        # The converter writes its own mark for a note's first character, even a typed "*".
        listed = () if file.is_old else parts.NOTE_MARKS_AT
        self._note_marks = {place for at in listed for place in file.listed(at, 2)[0][:-1]}
        self._comments: dict[int, str] = {}  # by the place of their marks
        self._boxes: dict[bytes, list[TextPiece]] = {}  # by their shapes
        self._inserts: dict[int, list[TextPiece]] = {}
        self._last_start = 0  # of the character before the current token
        self.rest: list[TextPiece] = []
        self._read_stories(file.spans_by_story())

    def _read_stories(self, stories: dict[str, list[Span]]) -> None:
        for name in ("comments", "boxes", "margins", "margin boxes"):
            self._read(name, stories[name])
        self._find_comments()
        places, entries = self._file.listed(parts.BOXES_AT, 22)
        for number, paragraphs in self._divided("boxes", places or (0,)).items():
            shape = entries[number][14:18] if number < len(entries) else b""
            self._boxes.setdefault(shape, []).extend(_pieces(paragraphs))
        for shape in self._file.hidden_shapes():
            self.reading.leave_out("".join(x.markdown for x in self._boxes.pop(shape, ())))
        self._find_margins()
        for name in _CONVERTED:
            self._read(name, stories[name])
        # Boxes in a group of shapes have no mark of their own.
        self.rest = [piece for pieces in self._boxes.values() for piece in pieces]
        self.reading.passages = [x for name in _CONVERTED for x in self._uncovered(name)]

    def _uncovered(self, story: str) -> list[str]:
        """Its paragraphs, but for those under a merged cell."""
        texts: list[str] = []
        edges = [0]  # of the row's cells, among the texts
        for paragraph in self._paragraphs[story]:
            texts.append(paragraph.text)
            if not paragraph.is_cell_end:
                edges = edges if _IN_TABLE.search(paragraph.properties) else [len(texts)]
            elif not paragraph.is_row_end:
                edges.append(len(texts))
            else:
                covered = _covered_cells(paragraph.properties, len(edges) - 1)
                self.reading.blank_covered(texts, edges, covered)
                edges = [len(texts)]
        return texts

    @property
    def is_filled(self) -> bool:
        """Whether the converter gave back just the holes that were made."""
        return not self._holes and not self._has_spare_hole

    def _fill(self, text: str) -> str:
        if _HOLE not in text:
            return text
        first, *others = text.split(_HOLE)
        self._has_spare_hole |= len(others) > len(self._holes)
        return first + "".join((self._holes.popleft() if self._holes else "") + x for x in others)

    def pieces(self) -> list[TextPiece]:
        """Without the converter: paragraphs and tables, but no headings or list numbers."""
        pieces = []
        for piece in _pieces([x for name in _CONVERTED for x in self._paragraphs[name]]):
            pieces.append(piece)
            for number in map(int, CARRIED_INSERT.findall("".join(piece.passages))):
                pieces += self._inserts.pop(number, ())
        return pieces

    def _divided(self, story: str, places: tuple[int, ...]) -> dict[int, list[_Paragraph]]:
        start = self._file.stories[story].start
        divided: dict[int, list[_Paragraph]] = {}
        for paragraph in self._paragraphs[story]:
            number = max(0, bisect_right(places, paragraph.place - start) - 1)
            divided.setdefault(number, []).append(paragraph)
        return divided

    def _find_comments(self) -> None:
        file = self._file
        places, marks = file.listed(parts.COMMENT_MARKS_AT, 20 if file.is_old else 30)
        names = file.table(parts.AUTHORS_AT)
        authors: list[str] = []
        while names and len(authors) < 1000:
            end = 2 + 2 * int.from_bytes(names[:2], "little")
            authors.append(names[2:end].decode("utf-16le", "replace"))
            names = names[end:]
        texts = self._divided("comments", file.listed(parts.COMMENTS_AT, 0)[0])
        for number, mark in enumerate(marks):
            index = int.from_bytes(mark[20:22], "little")
            author = authors[index] if index < len(authors) else ""
            self._comments[places[number]] = comment(author, _joined(texts.get(number, [])))

    def _find_margins(self) -> None:
        """After six separators, each section has two headers, two footers, a header, a footer."""
        places = self._file.listed(parts.MARGINS_AT, 0)[0]
        for number, paragraphs in self._divided("margins", places).items():
            side = "header" if number % 6 in (0, 1, 4) else "footer"
            side = "header or footer" if self._file.is_old else side
            self.reading.margins.append((side, _joined(paragraphs)))
        self.reading.margins.append(("header or footer", _joined(self._paragraphs["margin boxes"])))

    def _read(self, story: str, spans: list[Span]) -> None:
        self._story, self._fields, self._parts, self._paragraphs[story] = story, [], [], []
        for span in spans:
            font = span.properties.get(parts.SYMBOL, span.properties.get(parts.FONT, 0)) & 0xFFFF
            look = self._look(span, font)
            encoding = "latin-1" if look.font else self._file.encoding(font)
            text = self._file.stream[span.start : span.end].decode(
                "utf-16le" if span.width == 2 else encoding, "replace"
            )
            start, is_ascii = span.start, text.isascii()
            for token in _TOKEN.findall(text):
                is_plain = span.width == 1 or is_ascii
                size = len(token) if is_plain else len(token.encode("utf-16le")) // 2
                self._token(token, span, start, start + size * span.width, look)
                start += size * span.width
        if self._parts and spans:
            self._end_paragraph("\r", spans[-1], spans[-1].start)

    def _look(self, span: Span, font: int) -> Look:
        def is_set(switch: int) -> bool:
            return bool(found.get(switch, 0) & 1)

        found: Properties = span.properties
        name = self._file.fonts[font][0] if font < len(self._file.fonts) else ""
        colour = found.get(parts.EXACT_COLOUR, 0xFFFFFF if found.get(parts.COLOUR) == _WHITE else 0)
        return Look(
            name if is_symbol_font(name) and {parts.FONT, parts.SYMBOL} & found.keys() else "",
            POSITION_CODES.get(found.get(parts.POSITION, 0), ""),
            found.get(parts.LIFT, 0) if found.get(parts.LIFT, 0) < 0x8000 else 0,
            is_hidden=is_set(parts.HIDDEN),
            is_tiny=0 < found.get(parts.SIZE, 0) <= 2 * LARGEST_UNSEEN_SIZE,
            is_white=_is_blacked_out(found)
            or (is_white(f"{colour:06X}") and not self._is_backed(span)),
            is_struck=is_set(parts.STRUCK_TWICE) and not is_set(parts.STRUCK),
        )

    def _is_backed(self, span: Span) -> bool:
        """Whether anything may be behind the text. A table or a style may have shading."""
        has_own_style = span.paragraph[:2].strip(b"\0")
        return bool(
            (self._backdrops and shares_page(span.place, self._backdrops, self._page_breaks))
            or self._story != "main"
            or has_own_style
            or _IN_TABLE.search(span.paragraph)
            or _SHADED.search(span.paragraph)
            or any(name in span.properties for name in (_HIGHLIGHT, _OLD_SHADING, _SHADING))
        )

    @cached_property
    def _page_breaks(self) -> list[float]:
        """A section ends with the same character as a page, but may go on below."""
        sections = {end - 1 for end in self._file.listed(parts.SECTIONS_AT, 12)[0]}
        breaks: list[float] = []
        is_start = True  # of a paragraph
        for span in self._file.spans_by_story()["main"]:
            data = self._file.stream[span.start : span.end]
            text = data.decode("utf-16le" if span.width == 2 else "latin-1", "replace")
            if is_start and _PAGE_BEFORE in span.paragraph:
                breaks.append(span.place - 0.5)
            breaks += (span.place + found.start() for found in re.finditer("\x0c", text))
            is_start = text.endswith(("\r", _CELL_END))
        return [place for place in breaks if place not in sections]

    def _token(self, token: str, span: Span, start: int, end: int, look: Look) -> None:
        is_deleted = span.properties.get(parts.DELETED, 0) & 1
        is_gone, fields = is_deleted or look.is_hidden, self._fields
        place = span.place + (start - span.start) // span.width
        if token == _FIELD_START:
            fields.append(_Field())
        elif token == _FIELD_RESULT and fields:
            fields[-1].has_result = True
        elif token == _FIELD_END and fields:
            ended = fields.pop()
            shown = self._result(ended) if ended.is_empty and not is_gone else ""
            if shown and all(each.has_result for each in fields[-9:]):
                # The converter shows only what follows the field, so its end moves back by one.
                before = start - span.width
                if self.edited[before] not in (0x13, 0x15) and before == self._last_start:
                    self.edited[before:start] = self.edited[start:end]
                    self._replace(shown, span, start, end)
        elif token in ("\r", _CELL_END, "\x0c", "\x0e"):
            if is_gone and token == "\r" and not _IN_TABLE.search(span.paragraph):
                self._replace("", span, start, end)  # it runs on, and so loses its number
            else:
                self._end_paragraph(token, span, start)
        elif not all(each.has_result for each in fields[-9:]):
            fields[-1].instruction.append(in_instruction(fields[-1].instruction, token, look))
            fields[-1].data_at = span.properties.get(parts.DATA_AT, fields[-1].data_at)
        elif token == _COMMENT and place in self._comments and not is_deleted:
            self._replace(self._comments.pop(place), span, start, end)
        elif token == _SHAPE and self._shapes.get(place) in self._boxes:
            pieces = self._boxes.pop(self._shapes[place])
            if not is_gone:
                self._inserts[len(self.reading.inserts)] = pieces
                self.reading.inserts.append(pieces)
                self._replace(insert(len(self.reading.inserts) - 1), span, start, end)
        elif place in self._note_marks and len(token) < 4:
            pass
        elif token >= " " or token in _CHARACTERS:
            self._text(token, span, start, end, None if is_deleted else look)
        self._last_start = end - span.width

    def _text(self, token: str, span: Span, start: int, end: int, look: Look | None) -> None:
        typed = text = _CHARACTERS.get(token, token)
        code = span.properties.get(parts.SYMBOL, 0) >> 16
        if code and not 0xD800 <= code < 0xE000:  # an inserted symbol is stored as "("
            text = text.replace("(", chr(code))
        shown = "" if look is None else self.reading.shown(text, look) if any(look) else text
        if self._fields and shown.strip():
            self._fields[-1].is_empty = False
        if shown == typed and _HOLE not in shown:
            self._parts.append(shown)
        else:
            self._replace(shown, span, start, end)

    def _replace(self, shown: str, span: Span, start: int, end: int) -> None:
        self._parts.append(shown)
        if self._story in _CONVERTED and end <= span.end:
            text = (_HOLE if shown else "").ljust((end - start) // span.width, _BLANK)
            self.edited[start:end] = text.encode("utf-16le" if span.width == 2 else "ascii")
            if shown:
                self._holes.append(shown)

    def _end_paragraph(self, mark: str, span: Span, start: int) -> None:
        place = span.place + (start - span.start) // span.width
        paragraph = _Paragraph(place, "".join(self._parts), mark == _CELL_END, span.paragraph)
        self._paragraphs[self._story].append(paragraph)
        self._parts = []
        self._fields = [each for each in self._fields[-9:] if each.has_result]

    def _result(self, ended: _Field) -> str:
        """Of a field that stores none."""
        instruction = "".join(ended.instruction)
        self.reading.has_embedded_objects |= instruction.lstrip().startswith("EMBED")
        if ended.data_at is None or not instruction.lstrip().startswith("FORM"):
            return shown_by(instruction)
        with suppress(LookupError, struct.error):
            return _form_value(self._data, ended.data_at)
        return ""


def _is_blacked_out(found: Properties) -> bool:
    """Whether the text has the colour of its own highlight or shading."""
    colour = found.get(parts.EXACT_COLOUR, 0 if found.get(parts.COLOUR) == _BLACK else None)
    if colour is None or colour > 0xFFFFFF:  # automatic
        return False
    if found.get(_HIGHLIGHT):
        return found[_HIGHLIGHT] == _BLACK and colour == 0
    return _SHADING in found and found[_SHADING] >> 32 == colour  # its fill, with no pattern


def _covered_cells(row: bytes, count: int) -> list[bool]:
    """A row lists its size, its number of cells, their edges, and then 20 bytes for each."""
    cells = row.partition(_CELLS)[2]
    if not cells[2:] or cells[2] != count:
        return []
    flags = cells[5 + 2 * count : 1 + int.from_bytes(cells[:2], "little") : 20]
    return [flag & _MERGE_BITS == _UNDER_MERGED for flag in flags]


def with_carried_numerals(file: DocFile, tables: bytes) -> bytes:
    edited = bytearray(tables)
    with suppress(LookupError, struct.error):
        for at in list(file.list_levels()):
            start, code = struct.unpack_from("<iB", tables, at)
            struct.pack_into("<i", edited, at, carried_start(code, start))
    return bytes(edited)


def _form_value(data: bytes, at: int) -> str:
    def text() -> str:
        nonlocal at
        start, at = at + 2, at + 2 + 2 * struct.unpack_from("<H", data, at)[0]
        return data[start:at].decode("utf-16le", "replace")

    at += struct.unpack_from("<H", data, at + 4)[0]
    (flags,) = struct.unpack_from("<H", data, at + 4)
    kind, chosen = flags & 3, flags >> 2 & 31
    at += 10
    text()  # its name
    (default,) = struct.unpack_from("<H", data, at + 2)
    chosen = default if chosen == _NO_CHOICE else chosen
    if kind != 2:
        return tick(chosen == 1) if kind == 1 else ""
    at += 4
    for _ in range(5):  # its format, two texts of help, and two macros
        text()
        at += 2
    (count,) = struct.unpack_from("<H", data, at + 2)
    at += 6
    entries: list[str] = [text() for _ in range(min(count, _NO_CHOICE))]
    return entries[int(chosen)]


def _joined(paragraphs: list[_Paragraph]) -> str:
    return " ".join(" ".join(paragraph.text for paragraph in paragraphs).split())


def _pieces(paragraphs: list[_Paragraph]) -> list[TextPiece]:
    pieces = []
    for is_table, group in groupby(
        paragraphs, lambda each: each.is_cell_end or bool(_IN_TABLE.search(each.properties))
    ):
        run = list(group)
        if not is_table:
            pieces += [plain_piece(paragraph.text) for paragraph in run]
            continue
        rows: list[list[str]] = [[""]]
        for paragraph in run:
            if paragraph.is_row_end:
                rows[-1].pop()
                rows.append([""])
            else:
                rows[-1][-1] = f"{rows[-1][-1]}\n{plain_line(paragraph.text)}".strip()
                if paragraph.is_cell_end:
                    rows[-1].append("")
        rows = [row for row in rows if any(row)]
        if rows:
            rows[0] += [""] * (max(map(len, rows)) - len(rows[0]))
            flat = "\n".join(" / ".join(row) for row in rows)
            pieces.append(TextPiece(table(rows), [each.text for each in run], flat=flat))
    return pieces
