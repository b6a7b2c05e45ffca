"""Reads the slides of a binary PowerPoint file (.ppt), as [MS-PPT] describes them.

The converter that reads the other formats keeps neither a ppt's tables nor where its slides end.
A ppt is a tree of records, each with an 8-byte header: version and instance, type, length.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from odysseus_web_mcp.extract.office.failures import locked, too_large
from odysseus_web_mcp.extract.office.pieces import Piece, Reading, plain_line, plain_piece
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    Look,
    in_drawing_fonts,
    position_at,
)
from odysseus_web_mcp.extract.office.slide_order import Box, in_reading_order
from odysseus_web_mcp.extract.office.writing import comment, in_later_row, slide_heading
from odysseus_web_mcp.markdown.escapes import escape_lines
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
_OPTIONS, _PLACE, _CLIENT_DATA, _OBJECT_REFERENCE = 0xF00B, 0xF010, 0xF011, 0x0BC1
_SHAPE_FLAGS, _HIDDEN, _WORD_ART, _SIZE = 0x03BF, 0x20002, 0xC0C0, 0x20000
_DOCUMENT_ATOM, _SHOW_SETTINGS = 0x03E9, 0x03F9
_TAGS, _TAG_DATA, _COMMENT, _STRING = 0x1388, 0x138B, 0x2EE0, 0x0FBA
_EDIT_HEADER = b"\0\0\xf5\x0f\x1c\0\0\0"
_OTHER_ROLE = 4
_MASTER, _COLOUR_SCHEME, _COLOUR, _WHITE_TEXT = 0x03F8, 0x07F0, 0x40000, 0xFEFFFFFF
_FILL_KIND, _FILL_COLOUR, _FILL_FLAGS, _PICTURE, _FIRST_OF_SCHEME = (
    0x180,
    0x181,
    0x1BF,
    0x104,
    1 << 27,
)
_ENCRYPTED = 0xF3D1C4DF
_TITLE_ROLES, _NOTES_ROLE, _LIST_ROLES = (0, 6), 2, (1, 7, 8)
_TABLE_ROLE = -1  # ours: the text is a Markdown table
_MAX_CELLS = 100_000


_Fonts = dict[int, str]


class _Deck(NamedTuple):
    fonts: _Fonts
    page: Box | None  # the slide's edges
    reading: Reading
    is_bare: bool = False  # the slide and every master are white, with nothing drawn on them


class _Record(NamedTuple):
    type: int
    instance: int
    is_container: bool
    data: memoryview


class _Text(NamedTuple):
    role: int
    text: str


def read_ppt(stream: bytes, current_user: bytes) -> tuple[list[Piece], Reading]:
    """From the file's two streams. Raises LookupError or struct.error if damaged."""
    if len(current_user) >= 20:
        token, last_edit = struct.unpack_from("<II", current_user, 12)
    else:
        token, last_edit = 0, stream.rindex(_EDIT_HEADER)
    if token == _ENCRYPTED:
        raise locked()
    document, objects = _saved_objects(memoryview(stream), last_edit)
    lists = {each.instance: each for each in _records(document.data) if each.type == _SLIDE_LIST}
    size = struct.unpack_from("<2i", _children(document, _DOCUMENT_ATOM)[0].data)
    is_bare = all(_is_bare(each) for each in objects.values() if each.type == _MASTER)
    deck = _Deck(_font_names(document), Box(0, 0, *size), Reading(), is_bare)
    notes = {}
    for _, page, texts in _pages(lists.get(2), objects, deck._replace(page=None)):
        for atom in _children(page, _NOTES_ATOM):
            notes[_number(atom)] = [each.text for each in texts if each.role == _NOTES_ROLE]
    pieces = []
    for number, (slide_id, page, texts) in enumerate(_pages(lists.get(0), objects, deck), 1):
        title = next((each for each in texts if each.role in _TITLE_ROLES), None)
        is_hidden = any(each.data[10] & 4 for each in _children(page, _SHOW_SETTINGS))
        heading = slide_heading(number, title.text.strip() if title else "", is_hidden)
        pieces.append(plain_piece(heading)._replace(level=2))
        pieces += [Piece(_block(each)) for each in texts if each is not title]
        pieces += map(plain_piece, _comments(page))
        said = filter(None, map(plain_line, notes.get(slide_id, ())))
        pieces += [Piece(f"> {escape_lines(text)}") for text in said]
    return pieces, deck.reading


def _block(text: _Text) -> str:
    if text.role == _TABLE_ROLE:
        return text.text
    # "*" stands for a field, such as the slide's number.
    lines = map(plain_line, text.text.split("\r"))
    shown = [escape_lines(line) for line in lines if line not in ("", "*")]
    if text.role in _LIST_ROLES:
        return "\n".join(f"- {line}" for line in shown)
    return "\n\n".join(shown)


def _comments(page: _Record) -> Iterator[str]:
    tags = (tag for each in _children(page, _TAGS) for tag in _records(each.data))
    for data in (data for tag in tags for data in _children(tag, _TAG_DATA)):
        for said in _children(data, _COMMENT):
            texts = {
                x.instance: str(x.data, "utf-16le", "replace") for x in _children(said, _STRING)
            }
            yield comment(texts.get(0, ""), texts.get(1, ""))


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
    listing: _Record | None, objects: dict[int, _Record], deck: _Deck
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
        own = deck._replace(is_bare=deck.is_bare and _is_bare(page))
        unplaced = dict(enumerate(_texts(records, own)))
        texts = _shape_texts(page, unplaced, own)
        yield _number(entry, 12), page, [*texts, *unplaced.values()]


def _texts(records: list[_Record], deck: _Deck) -> list[_Text]:
    texts = []
    for record in records:
        if record.type == _TEXT_HEADER:
            texts.append(_Text(_number(record), ""))
        elif texts and record.type in (_WIDE_TEXT, _NARROW_TEXT):
            encoding = "utf-16le" if record.type == _WIDE_TEXT else "latin-1"
            texts[-1] = _Text(texts[-1].role, str(record.data, encoding, "replace"))
        elif texts and record.type == _TEXT_STYLES:
            with suppress(struct.error):  # the text is still good without its styles
                texts[-1] = _Text(texts[-1].role, _as_drawn(texts[-1].text, record.data, deck))
    return texts


def _as_drawn(text: str, styles: memoryview, deck: _Deck) -> str:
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
                (values[bits],) = struct.unpack_from("<h" if length == 2 else "<I", styles, offset)
                offset += length
        run, start = text[start : start + count], start + count
        font, symbol_font = (
            deck.fonts.get(values.get(b, -1), "") for b in (_TYPEFACE, _SYMBOL_TYPEFACE)
        )
        position = position_at(str(values.get(_RAISED, 0)))
        is_tiny = 0 < values.get(_SIZE, 0) <= LARGEST_UNSEEN_SIZE
        is_white = deck.is_bare and values.get(_COLOUR) == _WHITE_TEXT
        look = Look(position=position, is_tiny=is_tiny, is_white=is_white)
        lines = in_drawing_fonts(run, font, symbol_font).split("\r")
        runs.append("\r".join(deck.reading.shown(line, look) for line in lines))
    return "".join(runs)


def _shape_texts(parent: _Record, unplaced: dict[int, _Text], deck: _Deck) -> list[_Text]:
    """In reading order."""
    placed: list[tuple[Box | None, list[_Text]]] = []
    for record in _records(parent.data):
        if record.type == _TEXT_BOX:
            texts = _texts(list(_records(record.data)), deck)
            references = _children(record, _TEXT_REFERENCE)
            texts += [unplaced.pop(_number(each), _Text(_OTHER_ROLE, "")) for each in references]
            placed.append((None, texts))
        elif record.type == _OPTIONS:
            placed.append((None, [_Text(_OTHER_ROLE, text) for text in _word_art(record)]))
        elif record.type == _CLIENT_DATA:
            deck.reading.has_embedded_objects |= bool(_children(record, _OBJECT_REFERENCE))
        elif record.is_container:
            rows = _table_rows(record, unplaced, deck) if record.type == _GROUP else []
            texts = (
                [_Text(_TABLE_ROLE, table(rows))] if rows else _shape_texts(record, unplaced, deck)
            )
            # A group's first shape stands for the group.
            shape = (
                next(iter(_children(record, _SHAPE)), record) if record.type == _GROUP else record
            )
            box = _box(shape)
            is_outside = (
                box and deck.page and _children(shape, _PLACE) and not box.overlaps(deck.page)
            )
            if is_outside or _options(shape, _OPTIONS).get(_SHAPE_FLAGS, 0) & _HIDDEN == _HIDDEN:
                deck.reading.leave_out("".join(each.text for each in texts))
            elif any(each.text for each in texts):
                placed.append((box, texts))
    return [text for texts in in_reading_order(placed) for text in texts]


def _is_bare(record: _Record) -> bool:
    """Whether it has a white background, and no picture or filled shape."""
    if record.type == _COLOUR_SCHEME and record.instance == 1:
        return bytes(record.data[:3]) == b"\xff\xff\xff"
    if record.type != _SHAPE:
        return not record.is_container or all(map(_is_bare, _records(record.data)))
    options = _options(record, _OPTIONS)
    is_unfilled = options.get(_FILL_FLAGS, 0) & 0x100010 == 0x100000
    is_white = options.get(_FILL_COLOUR, 0xFFFFFF) in (0xFFFFFF, _FIRST_OF_SCHEME)
    return _PICTURE not in options and (is_unfilled or (is_white and not options.get(_FILL_KIND)))


def _box(shape: _Record) -> Box | None:
    for anchor in _children(shape, _ANCHOR):  # within its group
        return Box(*struct.unpack_from("<4i", anchor.data))
    for anchor in _children(shape, _PLACE):
        form = "<4h" if len(anchor.data) < 16 else "<4i"
        top, left, right, bottom = struct.unpack_from(form, anchor.data)
        return Box(left, top, right, bottom)
    return None


def _options(shape: _Record, kind: int) -> dict[int, int]:
    listed = (x.data[: 6 * min(x.instance, len(x.data) // 6)] for x in _children(shape, kind))
    return {key & 0x3FFF: value for x in listed for key, value in struct.iter_unpack("<HI", x)}


def _word_art(options: _Record) -> Iterator[str]:
    """An option's long value follows the list of options."""
    count = min(options.instance, len(options.data) // 6)
    at = 6 * count
    for key, size in struct.iter_unpack("<HI", options.data[:at]):
        if key | 0x4000 == _WORD_ART:
            yield str(options.data[at : at + size], "utf-16le", "replace").rstrip("\0")
        at += size if key & 0x8000 else 0


def _table_rows(group: _Record, unplaced: dict[int, _Text], deck: _Deck) -> list[list[str]]:
    """A table is a marked group of rectangles. Their corners give the rows and columns."""
    shapes = _children(group, _SHAPE)
    if not shapes or _IS_TABLE not in _options(shapes[0], _MORE_OPTIONS):
        return []
    cells: dict[tuple[float, float], str] = {}
    bottoms = {}
    for shape in shapes[1:]:
        box = _box(shape)
        text = "\n".join(each.text for each in _shape_texts(shape, unplaced, deck))
        if box and (text or (box.left != box.right and box.top != box.bottom)):  # not a border
            cells[box.top, box.left] = f"{cells.get((box.top, box.left), '')}\n{text}"
            bottoms[box.top, box.left] = box.bottom
    tops, lefts = sorted({top for top, _ in cells}), sorted({left for _, left in cells})
    if len(tops) * len(lefts) > _MAX_CELLS:
        raise too_large(f"has a table of more than the limit of {_MAX_CELLS:,} cells")
    rows: list[list[str]] = [[] for _ in tops]
    for left in lefts:
        text, bottom = "", 0.0
        for row, top in zip(rows, tops, strict=True):
            if (top, left) in cells:
                text = "\n".join(filter(None, map(plain_line, cells[top, left].splitlines())))
                bottom = bottoms[top, left]
                row.append(text)
            else:
                row.append(in_later_row(text) if top + 1 < bottom else "")
    return rows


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
