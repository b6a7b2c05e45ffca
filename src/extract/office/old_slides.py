"""Reads the slides of a binary PowerPoint file (.ppt), as [MS-PPT] describes them.

The converter that reads the other formats keeps neither a ppt's tables nor where its slides end.
A ppt is a tree of records, each with an 8-byte header: version and instance, type, length.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from odysseus_web_mcp.extract.office.failures import locked, too_large
from odysseus_web_mcp.extract.office.runs import in_drawing_fonts, position_at
from odysseus_web_mcp.extract.office.writing import cell_text, inline, slide_heading
from odysseus_web_mcp.extract.positions import in_position
from odysseus_web_mcp.markdown.escapes import escape_lines, escape_tags
from odysseus_web_mcp.markdown.tables import table

_NOTES_ATOM, _SLIDE_ENTRY, _SLIDE_LIST = 0x03F1, 0x03F3, 0x0FF0
_TEXT_REFERENCE, _TEXT_HEADER, _WIDE_TEXT, _NARROW_TEXT = 0x0F9E, 0x0F9F, 0x0FA0, 0x0FA8
_GROUP, _SHAPE, _TEXT_BOX, _ANCHOR, _MORE_OPTIONS = 0xF003, 0xF004, 0xF00D, 0xF00F, 0xF122
_TEXT_STYLES, _ENVIRONMENT, _FONT_LIST, _FONT = 0x0FA1, 0x03F2, 0x07D5, 0x0FB7
# A style has a mask, and then a field of this many bytes for each group of bits that is set.
_TAB_STOPS, _RAISED, _TYPEFACE, _SYMBOL_TYPEFACE = 0x100000, 0x80000, 0x10000, 0x800000
_PARAGRAPH_FIELDS = {0xF: 2, 0x20: 4} | {
    1 << bit: 2 for bit in (4, 6, 7, 8, 10, 11, 12, 13, 14, 15)
}
_LATER_PARAGRAPH_FIELDS = {0x10000: 2, 0xE0000: 2, 0x200000: 2}
_CHARACTER_FIELDS = {  # in the order in which they are stored
    0xFFFF: 2,
    **{1 << bit: 2 for bit in (16, 21, 22, 23, 17)},
    0x40000: 4,
    _RAISED: 2,
}
_IS_TABLE = 0x039F  # an option of a group of shapes
_ENCRYPTED = 0xF3D1C4DF
_TITLE_ROLES, _NOTES_ROLE, _LIST_ROLES = (0, 6), 2, (1, 7, 8)
_TABLE_ROLE = -1  # ours: the text is a Markdown table
_MAX_CELLS = 100_000


_Fonts = dict[int, str]


class _Record(NamedTuple):
    type: int
    instance: int
    is_container: bool
    data: memoryview


class _Text(NamedTuple):
    role: int
    text: str


def read_ppt(stream: bytes, current_user: bytes) -> str:
    """Markdown from the file's two streams. Raises LookupError or struct.error if damaged."""
    token, last_edit = struct.unpack_from("<II", current_user, 12)
    if token == _ENCRYPTED:
        raise locked()
    document, objects = _saved_objects(memoryview(stream), last_edit)
    lists = {each.instance: each for each in _records(document.data) if each.type == _SLIDE_LIST}
    fonts = _font_names(document)
    notes = {}
    for _, page, texts in _pages(lists.get(2), objects, fonts):
        for atom in _children(page, _NOTES_ATOM):
            notes[_number(atom)] = [each.text for each in texts if each.role == _NOTES_ROLE]
    blocks = []
    for number, (slide_id, _, texts) in enumerate(_pages(lists.get(0), objects, fonts), 1):
        title = next((each for each in texts if each.role in _TITLE_ROLES), None)
        blocks.append(f"## {slide_heading(number, inline(title.text) if title else '')}")
        blocks += [_block(each) for each in texts if each is not title]
        blocks += [
            f"> {escape_lines(inline(text))}" for text in notes.get(slide_id, ()) if text.strip()
        ]
    return escape_tags("\n\n".join(filter(None, blocks))).replace("\\<br>", "<br>")


def _block(text: _Text) -> str:
    if text.role == _TABLE_ROLE:
        return text.text
    # "*" stands for a field, such as the slide's number.
    lines = map(inline, text.text.split("\r"))
    shown = [escape_lines(line) for line in lines if line not in ("", "*")]
    if text.role in _LIST_ROLES:
        return "\n".join(f"- {line}" for line in shown)
    return "\n\n".join(shown)


def _saved_objects(stream: memoryview, edit_at: int) -> tuple[_Record, dict[int, _Record]]:
    """The document, and every object by its id. Each save appends the objects that it changed."""
    objects: dict[int, _Record] = {}
    document_id = _number(_record_at(stream, edit_at), 16)
    visited = {0}
    while edit_at not in visited:
        visited.add(edit_at)
        edit = _record_at(stream, edit_at)
        index = _record_at(stream, _number(edit, 12)).data
        numbers = (number for (number,) in struct.iter_unpack("<I", index))
        for run in numbers:  # a count and a first id, followed by that many offsets
            for step, offset in zip(range(run >> 20), numbers, strict=False):
                objects.setdefault((run & 0xFFFFF) + step, _record_at(stream, offset))
        edit_at = _number(edit, 8)
    return objects[document_id], objects


def _font_names(document: _Record) -> _Fonts:
    return {
        font.instance: str(font.data[:64], "utf-16le", "replace").partition("\0")[0]
        for environment in _children(document, _ENVIRONMENT)
        for fonts in _children(environment, _FONT_LIST)
        for font in _children(fonts, _FONT)
    }


def _pages(
    listing: _Record | None, objects: dict[int, _Record], fonts: _Fonts
) -> Iterator[tuple[int, _Record, list[_Text]]]:
    """Each page's id, record and texts. The list holds the text of placeholders."""
    entries: list[tuple[_Record, list[_Record]]] = []
    for record in _records(listing.data) if listing else ():
        if record.type == _SLIDE_ENTRY:
            entries.append((record, []))
        elif entries:
            entries[-1][1].append(record)
    for entry, records in entries:
        page = objects.pop(_number(entry))
        unplaced = dict(enumerate(_texts(records, fonts)))
        texts = list(_shape_texts(page, unplaced, fonts))
        yield _number(entry, 12), page, [*texts, *unplaced.values()]


def _texts(records: list[_Record], fonts: _Fonts) -> list[_Text]:
    texts = []
    for record in records:
        if record.type == _TEXT_HEADER:
            texts.append(_Text(_number(record), ""))
        elif texts and record.type in (_WIDE_TEXT, _NARROW_TEXT):
            encoding = "utf-16le" if record.type == _WIDE_TEXT else "latin-1"
            texts[-1] = _Text(texts[-1].role, str(record.data, encoding, "replace"))
        elif texts and record.type == _TEXT_STYLES:
            with suppress(struct.error):  # the text is still good without its styles
                texts[-1] = _Text(texts[-1].role, _as_drawn(texts[-1].text, record.data, fonts))
    return texts


def _as_drawn(text: str, styles: memoryview, fonts: _Fonts) -> str:
    """The styles are runs over the text: those of its paragraphs, then of its characters."""

    def size(mask: int, fields: dict[int, int]) -> int:
        return sum(length for bits, length in fields.items() if mask & bits)

    offset = covered = 0
    while covered <= len(text):
        count, _, mask = struct.unpack_from("<IHI", styles, offset)
        offset += 10 + size(mask, _PARAGRAPH_FIELDS)
        if mask & _TAB_STOPS:
            offset += 2 + 4 * struct.unpack_from("<H", styles, offset)[0]
        offset += size(mask, _LATER_PARAGRAPH_FIELDS)
        covered += count
    runs, start = [], 0
    while start < len(text):
        count, mask = struct.unpack_from("<II", styles, offset)
        offset, values = offset + 8, {}
        for bits, length in _CHARACTER_FIELDS.items():
            if mask & bits:
                (values[bits],) = struct.unpack_from("<h", styles, offset)
                offset += length
        run, start = text[start : start + count], start + count
        font, symbol_font = (
            fonts.get(values.get(b, -1), "") for b in (_TYPEFACE, _SYMBOL_TYPEFACE)
        )
        position = position_at(str(values.get(_RAISED, 0)))
        runs.append(in_position(in_drawing_fonts(run, font, symbol_font), position))
    return "".join(runs)


def _shape_texts(parent: _Record, unplaced: dict[int, _Text], fonts: _Fonts) -> Iterator[_Text]:
    for record in _records(parent.data):
        if record.type == _TEXT_BOX:
            yield from _texts(list(_records(record.data)), fonts)
            for reference in _children(record, _TEXT_REFERENCE):
                yield unplaced.pop(_number(reference), _Text(0xFF, ""))
        elif record.is_container:
            rows = _table_rows(record, unplaced, fonts) if record.type == _GROUP else []
            if rows:
                yield _Text(_TABLE_ROLE, table(rows))
            else:
                yield from _shape_texts(record, unplaced, fonts)


def _table_rows(group: _Record, unplaced: dict[int, _Text], fonts: _Fonts) -> list[list[str]]:
    """A table is a marked group of rectangles. Their corners give the rows and columns."""
    shapes = _children(group, _SHAPE)
    options = _children(shapes[0], _MORE_OPTIONS) if shapes else []
    ids = (_number(o, 6 * n) & 0x3FFF for o in options for n in range(o.instance))
    if _IS_TABLE not in ids:
        return []
    cells: dict[tuple[int, int], str] = {}
    for shape in shapes[1:]:
        for anchor in _children(shape, _ANCHOR):
            left, top, right, bottom = struct.unpack_from("<4i", anchor.data)
            text = "\n".join(each.text for each in _shape_texts(shape, unplaced, fonts))
            if text or (left != right and top != bottom):  # the others are borders
                cells[top, left] = f"{cells.get((top, left), '')}\n{text}"
    tops, lefts = sorted({top for top, _ in cells}), sorted({left for _, left in cells})
    if len(tops) * len(lefts) > _MAX_CELLS:
        raise too_large(f"has a table of more than the limit of {_MAX_CELLS:,} cells")
    return [[cell_text(cells.get((top, left), "")) for left in lefts] for top in tops]


def _record_at(data: memoryview, offset: int) -> _Record:
    head, kind, length = struct.unpack_from("<HHI", data, offset)
    return _Record(kind, head >> 4, head & 0xF == 0xF, data[offset + 8 : offset + 8 + length])


def _records(data: memoryview) -> Iterator[_Record]:
    offset = 0
    while offset + 8 <= len(data):
        record = _record_at(data, offset)
        yield record
        offset += 8 + len(record.data)


def _children(parent: _Record, kind: int) -> list[_Record]:
    return [record for record in _records(parent.data) if record.type == kind]


def _number(record: _Record, offset: int = 0) -> int:
    return int(struct.unpack_from("<I", record.data, offset)[0])
