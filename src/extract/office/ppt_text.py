"""A ppt's text as it is drawn: its runs, with their inherited fonts and their links."""

import re
import struct
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.extract.office.pieces import SecondReading, TextPiece, written
from odysseus_web_mcp.extract.office.ppt_records import (
    SLIDE_ENTRY,
    Record,
    children,
    number_at,
    strings_in,
)
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    Look,
    in_drawing_fonts,
    position_at,
)
from odysseus_web_mcp.extract.office.slide_order import ShapeBox
from odysseus_web_mcp.extract.office.writing import END
from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.markdown.escapes import escape_lines
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.text.characters import one_line

_TEXT_HEADER, _WIDE_TEXT, _NARROW_TEXT = 0x0F9F, 0x0FA0, 0x0FA8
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
_SIZE, _COLOUR, _WHITE_TEXT = 0x20000, 0x40000, 0xFEFFFFFF
_SLIDE_ATOM, _MASTER_STYLES, _BASE_ROLES = 0x03EF, 0x0FA3, {5: 1, 6: 0, 7: 1, 8: 1}
_OBJECT_LIST, _LINK, _LINK_ID, _ACTION, _ACTION_RANGE = 0x0409, 0x0FD7, 0x0FD3, 0x0FF2, 0x0FDF
_LABEL, _ADDRESS = "\ufdd9", "\ufdda"  # carry a link in the text
_CARRIED_LINK = re.compile(f"{_LABEL}([^{_LABEL}{_ADDRESS}]*+){_ADDRESS}([^{END}{_LABEL}]*+){END}")

_Fonts = dict[int, str]
_Style = dict[int, int]  # by the bits of _CHARACTER_FIELDS
_MasterStyles = dict[tuple[int, int], _Style]  # by the text's role and level


class Deck(NamedTuple):
    fonts: _Fonts
    page: ShapeBox | None  # the slide's edges
    reading: SecondReading
    addresses: dict[int, str]  # of links
    masters: dict[int, _MasterStyles]
    styles: _MasterStyles  # of the slide's master
    is_bare: bool = False  # the slide and every master are white, with nothing drawn on them


class SlideText(NamedTuple):
    role: int
    text: str
    links: tuple[tuple[str, Link], ...] = ()  # of a table


def write_line(text: str, in_cell: bool = False) -> TextPiece:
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


def link_addresses(document: Record) -> dict[int, str]:
    addresses = {}
    for link in (x for each in children(document, _OBJECT_LIST) for x in children(each, _LINK)):
        texts = strings_in(link)
        url = one_line("#".join(filter(None, (texts.get(1), texts.get(3)))))
        if texts.get(1) and ("://" in url or url.startswith("mailto:")):  # not another slide
            addresses.update({number_at(atom): url for atom in children(link, _LINK_ID)})
    return addresses


def font_names(document: Record) -> _Fonts:
    return {
        font.instance: str(font.data[:64], "utf-16le", "replace").partition("\0")[0]
        for environment in children(document, _ENVIRONMENT)
        for fonts in children(environment, _FONT_LIST)
        for font in children(fonts, _FONT)
    }


def styles_by_master(
    document: Record, listing: Record | None, objects: dict[int, Record]
) -> dict[int, _MasterStyles]:
    """By each master's id. A title master has the styles of its own master."""
    masters: dict[int, _MasterStyles] = {}
    shared: _MasterStyles = {}
    for environment in children(document, _ENVIRONMENT):
        shared = _master_styles(environment)
    if listing:
        for entry in children(listing, SLIDE_ENTRY):
            with suppress(LookupError, struct.error):  # the text is still good without them
                master = objects.pop(number_at(entry))
                inherited = masters.get(master_id(master), shared)
                masters[number_at(entry, 12)] = inherited | _master_styles(master)
    return masters


def master_id(page: Record) -> int:
    return next((number_at(atom, 12) for atom in children(page, _SLIDE_ATOM)), 0)


def _master_styles(master: Record) -> _MasterStyles:
    """A level inherits from the same level of its base role, or else from the level above."""
    styles: _MasterStyles = {}
    for atom in children(master, _MASTER_STYLES):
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


def read_texts(records: list[Record], deck: Deck) -> list[SlideText]:
    starts = [at for at, record in enumerate(records) if record.type == _TEXT_HEADER]
    return [_as_drawn(records[at:end], deck) for at, end in pairwise([*starts, len(records)])]


def _as_drawn(records: list[Record], deck: Deck) -> SlideText:
    """From a text's header and the records that follow it."""
    role, text, url = number_at(records[0]), "", ""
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
                url = deck.addresses.get(number_at(record, 12), "")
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
    return SlideText(role, "".join(shown) + edges.get(len(text), ""))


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


def _run(text: str, style: _Style, deck: Deck) -> str:
    font, symbol_font = (
        deck.fonts.get(style.get(b, -1), "") for b in (_TYPEFACE, _SYMBOL_TYPEFACE)
    )
    position = position_at(str(style.get(_RAISED, 0)))
    is_tiny = 0 < style.get(_SIZE, 0) <= LARGEST_UNSEEN_SIZE
    is_white = deck.is_bare and style.get(_COLOUR) == _WHITE_TEXT
    look = Look(position=position, is_tiny=is_tiny, is_white=is_white)
    lines = in_drawing_fonts(text, font, symbol_font).split("\r")
    return "\r".join(deck.reading.shown(line, look) for line in lines)
