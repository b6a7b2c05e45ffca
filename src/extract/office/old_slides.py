"""Reads the slides of a binary PowerPoint file (.ppt), as [MS-PPT] describes them.

The converter that reads the other formats keeps neither a ppt's tables nor where its slides end.
"""

import struct
from collections.abc import Iterator

from odysseus_web_mcp.extract.office.failures import locked
from odysseus_web_mcp.extract.office.pieces import SecondReading, TextPiece, plain_piece
from odysseus_web_mcp.extract.office.ppt_records import (
    SLIDE_ENTRY,
    Record,
    children,
    number_at,
    records_in,
    saved_objects,
    strings_in,
)
from odysseus_web_mcp.extract.office.ppt_shapes import TABLE_ROLE, is_bare_page, shape_texts
from odysseus_web_mcp.extract.office.ppt_text import (
    Deck,
    SlideText,
    font_names,
    link_addresses,
    master_id,
    read_texts,
    styles_by_master,
    write_line,
)
from odysseus_web_mcp.extract.office.slide_order import ShapeBox
from odysseus_web_mcp.extract.office.writing import comment, slide_heading

_NOTES_ATOM, _SLIDE_LIST, _MASTER = 0x03F1, 0x0FF0, 0x03F8
_DOCUMENT_ATOM, _SHOW_SETTINGS = 0x03E9, 0x03F9
_TAGS, _TAG_DATA, _COMMENT = 0x1388, 0x138B, 0x2EE0
_EDIT_HEADER = b"\0\0\xf5\x0f\x1c\0\0\0"
_ENCRYPTED = 0xF3D1C4DF
_TITLE_ROLES, _NOTES_ROLE, _LIST_ROLES = (0, 6), 2, (1, 7, 8)


def read_ppt(stream: bytes, current_user: bytes) -> tuple[list[TextPiece], SecondReading]:
    """From the file's two streams. Raises LookupError or struct.error if damaged."""
    if len(current_user) >= 20:
        token, last_edit = struct.unpack_from("<II", current_user, 12)
    else:
        token, last_edit = 0, stream.rindex(_EDIT_HEADER)
    if token == _ENCRYPTED:
        raise locked()
    document, objects = saved_objects(memoryview(stream), last_edit)
    lists = {each.instance: each for each in records_in(document.data) if each.type == _SLIDE_LIST}
    size = struct.unpack_from("<2i", children(document, _DOCUMENT_ATOM)[0].data)
    is_bare = all(is_bare_page(each) for each in objects.values() if each.type == _MASTER)
    masters = styles_by_master(document, lists.get(1), objects)
    deck = Deck(
        font_names(document),
        ShapeBox(0, 0, *size),
        SecondReading(),
        link_addresses(document),
        masters,
        {},
        is_bare,
    )
    notes = {}
    for _, page, texts in _pages(lists.get(2), objects, deck._replace(page=None)):
        for atom in children(page, _NOTES_ATOM):
            notes[number_at(atom)] = [each.text for each in texts if each.role == _NOTES_ROLE]
    pieces = []
    for number, (slide_id, page, texts) in enumerate(_pages(lists.get(0), objects, deck), 1):
        title = next((each for each in texts if each.role in _TITLE_ROLES), None)
        is_hidden = any(each.data[10] & 4 for each in children(page, _SHOW_SETTINGS))
        heading = slide_heading(number, title.text.strip() if title else "", is_hidden)
        pieces.append(write_line(heading)._replace(level=2))
        pieces += [_block(each) for each in texts if each is not title]
        pieces += map(plain_piece, _comments(page))
        said = map(write_line, notes.get(slide_id, ()))
        pieces += [x._replace(markdown=f"> {x.markdown}") for x in said if x.markdown]
    return pieces, deck.reading


def _pages(
    listing: Record | None, objects: dict[int, Record], deck: Deck
) -> Iterator[tuple[int, Record, list[SlideText]]]:
    """Each page's id, record and texts. The list holds the text of placeholders."""
    entries: list[tuple[Record, list[Record]]] = []
    if listing:
        for record in records_in(listing.data):
            if record.type == SLIDE_ENTRY:
                entries.append((record, []))
            elif entries:
                entries[-1][1].append(record)
    for entry, records in entries:
        page = objects.pop(number_at(entry))
        styles = deck.masters.get(master_id(page), {})
        own = deck._replace(is_bare=deck.is_bare and is_bare_page(page), styles=styles)
        unplaced = dict(enumerate(read_texts(records, own)))
        texts = shape_texts(page, unplaced, own)
        yield number_at(entry, 12), page, [*texts, *unplaced.values()]


def _block(text: SlideText) -> TextPiece:
    if text.role == TABLE_ROLE:
        return TextPiece(text.text, links=text.links)
    # "*" stands for a field, such as the slide's number.
    lines = [write_line(line) for line in text.text.split("\r") if line.strip() != "*"]
    mark, gap = ("- ", "\n") if text.role in _LIST_ROLES else ("", "\n\n")
    markdown = gap.join(mark + line.markdown for line in lines if line.markdown)
    return TextPiece(markdown, links=[link for line in lines for link in line.links])


def _comments(page: Record) -> Iterator[str]:
    tags = (tag for each in children(page, _TAGS) for tag in records_in(each.data))
    for data in (data for tag in tags for data in children(tag, _TAG_DATA)):
        for said in children(data, _COMMENT):
            texts = strings_in(said)
            yield comment(texts.get(0, ""), texts.get(1, ""))
