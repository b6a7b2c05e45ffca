"""Reads the slides of a binary PowerPoint file (.ppt), as [MS-PPT] describes them.

The converter that reads the other formats keeps neither a ppt's tables nor where its slides end.
A ppt is a tree of records, each with an 8-byte header: version and instance, type, length.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.extract.office.failures import locked, too_large
from odysseus_web_mcp.extract.office.pieces import SecondReading, TextPiece, plain_piece, written
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    Look,
    in_drawing_fonts,
    position_at,
)
from odysseus_web_mcp.extract.office.slide_order import ShapeBox, in_reading_order
from odysseus_web_mcp.extract.office.writing import END, comment, in_later_row, slide_heading
from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.markdown.escapes import escape_lines
from odysseus_web_mcp.markdown.merged import mark_repeats
from odysseus_web_mcp.markdown.tables import table
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.text.characters import one_line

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
_SLIDE_ATOM, _MASTER_STYLES, _BASE_ROLES = 0x03EF, 0x0FA3, {5: 1, 6: 0, 7: 1, 8: 1}
_OBJECT_LIST, _LINK, _LINK_ID, _ACTION, _ACTION_RANGE = 0x0409, 0x0FD7, 0x0FD3, 0x0FF2, 0x0FDF
_GROUP_SPACE, _SHAPE_ATOM, _FLIPPED, _ROTATION = 0xF009, 0xF00A, 0xC0, 4
_LABEL, _ADDRESS = "\ufdd9", "\ufdda"  # carry a link in the text
_CARRIED_LINK = re.compile(f"{_LABEL}([^{_LABEL}{_ADDRESS}]*+){_ADDRESS}([^{END}{_LABEL}]*+){END}")


_Fonts = dict[int, str]
_Style = dict[int, int]  # by the bits of _CHARACTER_FIELDS
_MasterStyles = dict[tuple[int, int], _Style]  # by the text's role and level


class _Deck(NamedTuple):
    fonts: _Fonts
    page: ShapeBox | None  # the slide's edges
    reading: SecondReading
    addresses: dict[int, str]  # of links
    masters: dict[int, _MasterStyles]
    styles: _MasterStyles  # of the slide's master
    is_bare: bool = False  # the slide and every master are white, with nothing drawn on them


class _Record(NamedTuple):
    type: int
    instance: int
    is_container: bool
    data: memoryview


class _Text(NamedTuple):
    role: int
    text: str
    links: tuple[tuple[str, Link], ...] = ()  # of a table


def read_ppt(stream: bytes, current_user: bytes) -> tuple[list[TextPiece], SecondReading]:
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
    masters = _masters(document, lists.get(1), objects)
    deck = _Deck(
        _font_names(document),
        ShapeBox(0, 0, *size),
        SecondReading(),
        _addresses(document),
        masters,
        {},
        is_bare,
    )
    notes = {}
    for _, page, texts in _pages(lists.get(2), objects, deck._replace(page=None)):
        for atom in _children(page, _NOTES_ATOM):
            notes[_number(atom)] = [each.text for each in texts if each.role == _NOTES_ROLE]
    pieces = []
    for number, (slide_id, page, texts) in enumerate(_pages(lists.get(0), objects, deck), 1):
        title = next((each for each in texts if each.role in _TITLE_ROLES), None)
        is_hidden = any(each.data[10] & 4 for each in _children(page, _SHOW_SETTINGS))
        heading = slide_heading(number, title.text.strip() if title else "", is_hidden)
        pieces.append(_line(heading)._replace(level=2))
        pieces += [_block(each) for each in texts if each is not title]
        pieces += map(plain_piece, _comments(page))
        said = map(_line, notes.get(slide_id, ()))
        pieces += [x._replace(markdown=f"> {x.markdown}") for x in said if x.markdown]
    return pieces, deck.reading


def _line(text: str, in_cell: bool = False) -> TextPiece:
    first, *parts = _CARRIED_LINK.split(" ".join(text.split()))
    shown, links = [written(first)], []
    for label, url, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        label = written(label)
        words = label.strip()
        if words:
            links.append((marks.link(words, url), Link(url, words)))
            label = label.replace(words, links[-1][0])
        shown += [label, written(after)]
    line = "".join(shown).strip()
    return TextPiece(line if in_cell else escape_lines(line), (text,), links)


def _block(text: _Text) -> TextPiece:
    if text.role == _TABLE_ROLE:
        return TextPiece(text.text, links=text.links)
    # "*" stands for a field, such as the slide's number.
    lines = [_line(line) for line in text.text.split("\r") if line.strip() != "*"]
    mark, gap = ("- ", "\n") if text.role in _LIST_ROLES else ("", "\n\n")
    markdown = gap.join(mark + line.markdown for line in lines if line.markdown)
    return TextPiece(markdown, links=[link for line in lines for link in line.links])


def _strings(parent: _Record) -> dict[int, str]:
    return {x.instance: str(x.data, "utf-16le", "replace") for x in _children(parent, _STRING)}


def _addresses(document: _Record) -> dict[int, str]:
    addresses = {}
    for link in (x for each in _children(document, _OBJECT_LIST) for x in _children(each, _LINK)):
        texts = _strings(link)
        url = one_line("#".join(filter(None, (texts.get(1), texts.get(3)))))
        if texts.get(1) and ("://" in url or url.startswith("mailto:")):  # not another slide
            addresses.update({_number(atom): url for atom in _children(link, _LINK_ID)})
    return addresses


def _masters(
    document: _Record, listing: _Record | None, objects: dict[int, _Record]
) -> dict[int, _MasterStyles]:
    """By each master's id. A title master has the styles of its own master."""
    masters: dict[int, _MasterStyles] = {}
    shared: _MasterStyles = {}
    for environment in _children(document, _ENVIRONMENT):
        shared = _master_styles(environment)
    for entry in _children(listing, _SLIDE_ENTRY) if listing else ():
        with suppress(LookupError, struct.error):  # the text is still good without them
            master = objects.pop(_number(entry))
            inherited = masters.get(_master_id(master), shared)
            masters[_number(entry, 12)] = inherited | _master_styles(master)
    return masters


def _master_id(page: _Record) -> int:
    return next((_number(atom, 12) for atom in _children(page, _SLIDE_ATOM)), 0)


def _master_styles(master: _Record) -> _MasterStyles:
    """A level inherits from the same level of its base role, or else from the level above."""
    styles: _MasterStyles = {}
    for atom in _children(master, _MASTER_STYLES):
        role, offset = atom.instance, 2
        for level in range(5 if role <= 8 else 0):
            own: _Style = {}
            with suppress(struct.error):  # it lists fewer levels
                offset = _paragraph_end(atom.data, offset + (2 if role in _BASE_ROLES else 0))
                own, offset = _character_style(atom.data, offset)
            base = (_BASE_ROLES[role], level) if role in _BASE_ROLES else (role, level - 1)
            fonts = {bits: own[bits] for bits in (_TYPEFACE, _SYMBOL_TYPEFACE) if bits in own}
            styles[role, level] = styles.get(base, {}) | fonts
    return styles


def _comments(page: _Record) -> Iterator[str]:
    tags = (tag for each in _children(page, _TAGS) for tag in _records(each.data))
    for data in (data for tag in tags for data in _children(tag, _TAG_DATA)):
        for said in _children(data, _COMMENT):
            texts = _strings(said)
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
        styles = deck.masters.get(_master_id(page), {})
        own = deck._replace(is_bare=deck.is_bare and _is_bare(page), styles=styles)
        unplaced = dict(enumerate(_texts(records, own)))
        texts = _shape_texts(page, unplaced, own)
        yield _number(entry, 12), page, [*texts, *unplaced.values()]


def _texts(records: list[_Record], deck: _Deck) -> list[_Text]:
    starts = [at for at, record in enumerate(records) if record.type == _TEXT_HEADER]
    return [_as_drawn(records[at:end], deck) for at, end in pairwise([*starts, len(records)])]


def _as_drawn(records: list[_Record], deck: _Deck) -> _Text:
    """From a text's header and the records that follow it."""
    role, text, url = _number(records[0]), "", ""
    levels: dict[int, int] = {0: 0}  # all three are by where they start in the text
    styles: dict[int, _Style] = {0: {}}
    edges: dict[int, str] = {}  # of links
    for record in records:
        with suppress(struct.error):  # the text is still good without its styles
            if record.type in (_WIDE_TEXT, _NARROW_TEXT):
                encoding = "utf-16le" if record.type == _WIDE_TEXT else "latin-1"
                text = str(record.data, encoding, "replace")
            elif record.type == _TEXT_STYLES:
                levels, styles = _runs(record.data, len(text))
            elif record.type == _ACTION:
                url = deck.addresses.get(_number(record, 12), "")
            elif record.type == _ACTION_RANGE and url:
                start, end = struct.unpack_from("<II", record.data)
                end = start + len(text[start : min(end, start + 2000)].partition("\r")[0])
                if end > start:
                    edges[start] = edges.get(start, "").rstrip(_LABEL) + _LABEL
                    edges[end] = _ADDRESS + url[:2000] + END + edges.get(end, "").rpartition(END)[2]
    shown, level, own = [], 0, styles[0]
    for start, end in pairwise(sorted({*levels, *styles, *edges, len(text)})):
        level, own = levels.get(start, level), styles.get(start, own)
        inherited = deck.styles.get((role, level)) or deck.styles.get(
            (_BASE_ROLES.get(role, role), level), {}
        )
        shown += [edges.get(start, ""), _run(text[start:end], inherited | own, deck)]
    return _Text(role, "".join(shown) + edges.get(len(text), ""))


def _runs(data: memoryview, length: int) -> tuple[dict[int, int], dict[int, _Style]]:
    """The styles are runs over the text: those of its paragraphs, then of its characters."""
    levels, styles = {}, {0: _Style()}
    offset = start = 0
    while start <= length:
        count, levels[start] = struct.unpack_from("<IH", data, offset)
        offset, start = _paragraph_end(data, offset + 6), start + count
    start = 0
    while start < length:
        (count,) = struct.unpack_from("<I", data, offset)
        styles[start], offset = _character_style(data, offset + 4)
        start += count
    return levels, styles


def _paragraph_end(data: memoryview, offset: int) -> int:
    def size(fields: dict[int, int]) -> int:
        return sum(length for bits, length in fields.items() if mask & bits)

    (mask,) = struct.unpack_from("<I", data, offset)
    offset += 4 + size(_PARAGRAPH_FIELDS)
    if mask & _TAB_STOPS:
        offset += 2 + 4 * struct.unpack_from("<H", data, offset)[0]
    return offset + size(_LATER_PARAGRAPH_FIELDS)


def _character_style(data: memoryview, offset: int) -> tuple[_Style, int]:
    """And where it ends."""
    (mask,) = struct.unpack_from("<I", data, offset)
    offset, style = offset + 4, {}
    for bits, length in _CHARACTER_FIELDS.items():
        if mask & bits:
            (style[bits],) = struct.unpack_from("<h" if length == 2 else "<I", data, offset)
            offset += length
    return style, offset


def _run(text: str, style: _Style, deck: _Deck) -> str:
    font, symbol_font = (
        deck.fonts.get(style.get(b, -1), "") for b in (_TYPEFACE, _SYMBOL_TYPEFACE)
    )
    position = position_at(str(style.get(_RAISED, 0)))
    is_tiny = 0 < style.get(_SIZE, 0) <= LARGEST_UNSEEN_SIZE
    is_white = deck.is_bare and style.get(_COLOUR) == _WHITE_TEXT
    look = Look(position=position, is_tiny=is_tiny, is_white=is_white)
    lines = in_drawing_fonts(text, font, symbol_font).split("\r")
    return "\r".join(deck.reading.shown(line, look) for line in lines)


def _shape_texts(parent: _Record, unplaced: dict[int, _Text], deck: _Deck) -> list[_Text]:
    """In reading order."""
    placed: list[tuple[ShapeBox | None, list[_Text]]] = []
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
            # A group's first shape stands for the group.
            shape = (
                next(iter(_children(record, _SHAPE)), record) if record.type == _GROUP else record
            )
            box, inner = _box(shape), deck
            if box and record.type == _GROUP:
                inner = deck._replace(page=_page_within(shape, box, deck.page))
            texts = _table(record, unplaced, inner) if record.type == _GROUP else []
            texts = texts or _shape_texts(record, unplaced, inner)
            is_outside = box and deck.page and not box.overlaps(deck.page)
            if is_outside or _options(shape, _OPTIONS).get(_SHAPE_FLAGS, 0) & _HIDDEN == _HIDDEN:
                deck.reading.leave_out("".join(each.text for each in texts))
            elif any(each.text for each in texts):
                placed.append((box, texts))
    return [text for texts in in_reading_order(placed) for text in texts]


def _page_within(group: _Record, box: ShapeBox, page: ShapeBox | None) -> ShapeBox | None:
    """The slide's edges in the units of the group's members. Unknown if the group is turned."""
    spaces = _children(group, _GROUP_SPACE)
    is_flipped = any(_number(atom, 4) & _FLIPPED for atom in _children(group, _SHAPE_ATOM))
    if not page or not spaces or is_flipped or _options(group, _OPTIONS).get(_ROTATION):
        return None
    space, edges = struct.unpack_from("<4i", spaces[0].data), []
    for edge, side in zip(page, (0, 1, 0, 1), strict=True):
        outer, inner = box[side + 2] - box[side], space[side + 2] - space[side]
        if outer <= 0 or inner <= 0:
            return None
        edges.append(space[side] + (edge - box[side]) * inner / outer)
    return ShapeBox(*edges)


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


def _box(shape: _Record) -> ShapeBox | None:
    for anchor in _children(shape, _ANCHOR):  # within its group
        return ShapeBox(*struct.unpack_from("<4i", anchor.data))
    for anchor in _children(shape, _PLACE):
        form = "<4h" if len(anchor.data) < 16 else "<4i"
        top, left, right, bottom = struct.unpack_from(form, anchor.data)
        return ShapeBox(left, top, right, bottom)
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


def _table(group: _Record, unplaced: dict[int, _Text], deck: _Deck) -> list[_Text]:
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
    lines = {
        at: [_line(x, in_cell=True) for x in text.splitlines()]
        for at, text in sorted(cells.items())
    }
    for left in lefts:
        text, bottom = "", 0.0
        for row, top in zip(rows, tops, strict=True):
            if (top, left) in cells:
                text = "\n".join(line.markdown for line in lines[top, left] if line.markdown)
                bottom = bottoms[top, left]
                row.append(text)
            else:
                row.append(in_later_row(text) if top + 1 < bottom else "")
    mark_repeats(rows)
    links = tuple(link for cell in lines.values() for line in cell for link in line.links)
    return [_Text(_TABLE_ROLE, table(rows), links)] if rows else []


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
