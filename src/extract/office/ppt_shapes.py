"""The shapes of a ppt's page: which are seen, their reading order, and the tables among them."""

import struct
from collections.abc import Iterator

from odysseus_web_mcp.extract.office.failures import too_large
from odysseus_web_mcp.extract.office.ppt_records import (
    Record,
    children,
    number_at,
    records_in,
)
from odysseus_web_mcp.extract.office.ppt_text import (
    Deck,
    SlideText,
    read_texts,
    write_line,
)
from odysseus_web_mcp.extract.office.slide_order import ShapeBox, in_reading_order
from odysseus_web_mcp.extract.office.writing import in_later_row
from odysseus_web_mcp.markdown.merged import mark_repeats
from odysseus_web_mcp.markdown.tables import table

TABLE_ROLE = -1  # ours: the text is a Markdown table

_OTHER_ROLE = 4
_GROUP, _SHAPE, _TEXT_BOX, _ANCHOR, _MORE_OPTIONS = 0xF003, 0xF004, 0xF00D, 0xF00F, 0xF122
_OPTIONS, _PLACE, _CLIENT_DATA, _OBJECT_REFERENCE = 0xF00B, 0xF010, 0xF011, 0x0BC1
_GROUP_SPACE, _SHAPE_ATOM, _FLIPPED, _ROTATION = 0xF009, 0xF00A, 0xC0, 4
_TEXT_REFERENCE, _COLOUR_SCHEME, _FIRST_OF_SCHEME = 0x0F9E, 0x07F0, 1 << 27
_SHAPE_FLAGS, _HIDDEN, _WORD_ART = 0x03BF, 0x20002, 0xC0C0
_FILL_KIND, _FILL_COLOUR, _FILL_FLAGS, _PICTURE = 0x180, 0x181, 0x1BF, 0x104
_IS_TABLE = 0x039F  # an option of a group of shapes
_MAX_CELLS = 100_000


def shape_texts(parent: Record, unplaced: dict[int, SlideText], deck: Deck) -> list[SlideText]:
    """In reading order."""
    placed: list[tuple[ShapeBox | None, list[SlideText]]] = []
    for record in records_in(parent.data):
        if record.type == _TEXT_BOX:
            texts = read_texts(list(records_in(record.data)), deck)
            references = children(record, _TEXT_REFERENCE)
            texts += [
                unplaced.pop(number_at(each), SlideText(_OTHER_ROLE, "")) for each in references
            ]
            placed.append((None, texts))
        elif record.type == _OPTIONS:
            placed.append((None, [SlideText(_OTHER_ROLE, text) for text in _word_art(record)]))
        elif record.type == _CLIENT_DATA:
            deck.reading.has_embedded_objects |= bool(children(record, _OBJECT_REFERENCE))
        elif record.is_container:
            # A group's first shape stands for the group.
            shape = (
                next(iter(children(record, _SHAPE)), record) if record.type == _GROUP else record
            )
            box, inner = _box(shape), deck
            if box and record.type == _GROUP:
                inner = deck._replace(page=_page_within(shape, box, deck.page))
            texts = _table(record, unplaced, inner) if record.type == _GROUP else []
            texts = texts or shape_texts(record, unplaced, inner)
            is_outside = box and deck.page and not box.overlaps(deck.page)
            if is_outside or _options(shape, _OPTIONS).get(_SHAPE_FLAGS, 0) & _HIDDEN == _HIDDEN:
                deck.reading.leave_out("".join(each.text for each in texts))
            elif any(each.text for each in texts):
                placed.append((box, texts))
    return [text for texts in in_reading_order(placed) for text in texts]


def _page_within(group: Record, box: ShapeBox, page: ShapeBox | None) -> ShapeBox | None:
    """The slide's edges in the units of the group's members. Unknown if the group is turned."""
    spaces = children(group, _GROUP_SPACE)
    is_flipped = any(number_at(atom, 4) & _FLIPPED for atom in children(group, _SHAPE_ATOM))
    if not page or not spaces or is_flipped or _options(group, _OPTIONS).get(_ROTATION):
        return None
    space, edges = struct.unpack_from("<4i", spaces[0].data), []
    for edge, side in zip(page, (0, 1, 0, 1), strict=True):
        outer, inner = box[side + 2] - box[side], space[side + 2] - space[side]
        if outer <= 0 or inner <= 0:
            return None
        edges.append(space[side] + (edge - box[side]) * inner / outer)
    return ShapeBox(*edges)


def is_bare_page(record: Record) -> bool:
    """Whether it has a white background, and no picture or filled shape."""
    if record.type == _COLOUR_SCHEME and record.instance == 1:
        return bytes(record.data[:3]) == b"\xff\xff\xff"
    if record.type != _SHAPE:
        return not record.is_container or all(map(is_bare_page, records_in(record.data)))
    options = _options(record, _OPTIONS)
    is_unfilled = options.get(_FILL_FLAGS, 0) & 0x100010 == 0x100000
    is_white = options.get(_FILL_COLOUR, 0xFFFFFF) in (0xFFFFFF, _FIRST_OF_SCHEME)
    return _PICTURE not in options and (is_unfilled or (is_white and not options.get(_FILL_KIND)))


def _box(shape: Record) -> ShapeBox | None:
    for anchor in children(shape, _ANCHOR):  # within its group
        return ShapeBox(*struct.unpack_from("<4i", anchor.data))
    for anchor in children(shape, _PLACE):
        form = "<4h" if len(anchor.data) < 16 else "<4i"
        top, left, right, bottom = struct.unpack_from(form, anchor.data)
        return ShapeBox(left, top, right, bottom)
    return None


def _options(shape: Record, kind: int) -> dict[int, int]:
    listed = (x.data[: 6 * min(x.instance, len(x.data) // 6)] for x in children(shape, kind))
    return {key & 0x3FFF: value for x in listed for key, value in struct.iter_unpack("<HI", x)}


def _word_art(options: Record) -> Iterator[str]:
    """An option's long value follows the list of options."""
    count = min(options.instance, len(options.data) // 6)
    at = 6 * count
    for key, size in struct.iter_unpack("<HI", options.data[:at]):
        if key | 0x4000 == _WORD_ART:
            yield str(options.data[at : at + size], "utf-16le", "replace").rstrip("\0")
        at += size if key & 0x8000 else 0


def _table(group: Record, unplaced: dict[int, SlideText], deck: Deck) -> list[SlideText]:
    """A table is a marked group of rectangles. Their corners give the rows and columns."""
    shapes = children(group, _SHAPE)
    if not shapes or _IS_TABLE not in _options(shapes[0], _MORE_OPTIONS):
        return []
    cells: dict[tuple[float, float], str] = {}
    bottoms = {}
    for shape in shapes[1:]:
        box = _box(shape)
        text = "\n".join(each.text for each in shape_texts(shape, unplaced, deck))
        if box and (text or (box.left != box.right and box.top != box.bottom)):  # not a border
            cells[box.top, box.left] = f"{cells.get((box.top, box.left), '')}\n{text}"
            bottoms[box.top, box.left] = box.bottom
    tops, lefts = sorted({top for top, _ in cells}), sorted({left for _, left in cells})
    if len(tops) * len(lefts) > _MAX_CELLS:
        raise too_large(f"has a table of more than the limit of {_MAX_CELLS:,} cells")
    rows: list[list[str]] = [[] for _ in tops]
    lines = {
        at: [write_line(x, in_cell=True) for x in text.splitlines()]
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
    return [SlideText(TABLE_ROLE, table(rows), links)] if rows else []
