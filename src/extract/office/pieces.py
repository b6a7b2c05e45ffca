"""Puts a file's written blocks together as a Document, after checking them against its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise
from typing import NamedTuple, TypeVar

from odysseus_web_mcp.extract import word_check
from odysseus_web_mcp.extract.data.base64_data import without_base64
from odysseus_web_mcp.extract.data.plain import hidden_text_warnings
from odysseus_web_mcp.extract.office.numerals import write_numerals
from odysseus_web_mcp.extract.office.runs import UNKNOWN_SYMBOL, Look
from odysseus_web_mcp.extract.office.writing import (
    CARRIED_COMMENT,
    CARRIED_INSERT,
    EMBEDDED_OBJECT,
    NUMBER,
    SLIDE_HEADING,
    SLIDE_START,
    STRIKE,
)
from odysseus_web_mcp.extract.positions import write_positions, write_strikes
from odysseus_web_mcp.markdown.escapes import escape, escape_lines, unescape
from odysseus_web_mcp.markdown.tables import cell
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Link, Quality, Text
from odysseus_web_mcp.text.characters import is_clean, one_line, strip_invisible
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.slugs import slug, unique_slug
from odysseus_web_mcp.text.urls import web_url

_Item = TypeVar("_Item")
_NONCHARACTER = re.compile("[\ufdd0-\ufdef]")
_BARE_URL = re.compile(r"(?<!\]\()https?://(?:[^\s<>()\[\]\"`|\\]|\([^\s()]{0,200}\)){1,2000}")
_MAX_CANDIDATES = 20
_WORD = re.compile(r"[^\W_]")
_UNSEEN = "Text that no reader sees (hidden, white, tiny or off the slide) is left out."
_UNKNOWN_SYMBOLS = "Some characters of a symbol font, such as μ, ≥ or a tick, show as \ufffd."
_NO_TEXT = "The file has no text. It may hold only pictures, which are not read."


class TextPiece(NamedTuple):
    """A block of the output."""

    markdown: str
    passages: Sequence[str] = ()  # its text as the converter gave it, for the check
    links: Sequence[tuple[str, Link]] = ()  # each with the Markdown at which it stands
    level: int = 0  # of a heading, whose marks are not in `markdown`
    flat: str | None = None  # of a table: its text for a cell of another table


@dataclass
class SecondReading:
    """What a format's own simple reader finds in a file, beside what the converter does."""

    passages: list[str] = field(default_factory=list)  # all the text that a reader sees
    margins: list[tuple[str, str]] = field(default_factory=list)  # "header" or "footer", and text
    inserts: list[list[TextPiece]] = field(default_factory=list)
    fill: Callable[[str], str] | None = None  # is given each text of the converter, in order
    has_unseen_text: bool = False
    has_embedded_objects: bool = False

    def shown(self, text: str, look: Look) -> str:
        if not look.is_unseen:
            return look.drawn(text)
        self.leave_out(text)
        return " " if not look.is_hidden and text else ""  # white text still parts two words

    def leave_out(self, text: str) -> None:
        self.has_unseen_text |= bool(_WORD.search(text))

    def blank_covered(self, texts: list[str], edges: list[int], covered: list[bool]) -> None:
        """The converter leaves out what stands under a merged cell, and it must not be put back.

        `edges` part the last `texts` into a row's cells.
        """
        for start, end in compress(pairwise(edges), covered):
            self.leave_out("".join(texts[start:end]))
            texts[start:end] = [""] * (end - start)


def written(text: str) -> str:
    """A file's own words as Markdown. Their white space stays."""
    if STRIKE in text:
        return write_strikes(STRIKE.join(map(written, text.split(STRIKE))), STRIKE)
    if not is_clean(text):  # no carried mark is printable
        text = write_numerals(text) if NUMBER in text else text
        text = _NONCHARACTER.sub("", write_positions(text))
        text = text if is_clean(text) else strip_invisible(UNKNOWN_SYMBOL.sub("\ufffd", text))
    return escape(text)


def plain_line(text: str) -> str:
    """For a paragraph that did not go through the converter."""
    comments = CARRIED_COMMENT.findall(text)
    text = " ".join([CARRIED_INSERT.sub("", CARRIED_COMMENT.sub("", text)), *comments])
    return written(" ".join(text.split())).strip()


def plain_piece(text: str) -> TextPiece:
    return TextPiece(escape_lines(plain_line(text)), (text,))


def pieces_of(document: Document) -> list[TextPiece]:
    """For a document inside another."""
    text = document.whole
    pieces, position = [], 0
    for heading in text.headings:
        pieces.append(TextPiece(text.content[position : heading.offset].strip("\n")))
        line = text.content[heading.offset : heading.offset + 2000].partition("\n")[0]
        pieces.append(TextPiece(line.lstrip("# "), level=heading.level))
        position = heading.offset + len(line)
    links = [(link.text, link) for link in document.links]
    return [*pieces, TextPiece(text.content[position:].strip("\n"), links=links)]


def as_document(kind: Kind, pieces: list[TextPiece], reading: SecondReading, url: str) -> Document:
    warnings = [_UNSEEN] if reading.has_unseen_text else []
    warnings += [EMBEDDED_OBJECT] if reading.has_embedded_objects else []
    margins = [
        plain_piece(f"Page {side}: {text}")
        for side, text in dict.fromkeys((side, one_line(text)) for side, text in reading.margins)
        if any(map(str.isalpha, text))  # not just a page number
    ]
    if kind is Kind.SLIDES:
        slides = list(_slides(pieces, reading.passages))
    else:
        slides = [("", _checked(pieces, reading.passages))]
    shown = [piece for hidden, slide in slides if not hidden for piece in slide] + margins
    everything = [piece for _, slide in slides for piece in slide] + margins
    if not any(_has_text(piece) for piece in everything):
        return Document(kind, Quality.EMPTY, Text(), warnings=(_NO_TEXT, *warnings))
    numbers: dict[str, int] = {}
    links: list[Link] = []
    main, full = _text(shown, url, numbers, links, warnings), None
    if len(everything) > len(shown):
        full = _text(everything, url, numbers, links, warnings)
        names = abridge(", ".join(hidden for hidden, _ in slides if hidden), 120)
        warnings.append(f'Hidden slides are left out: {names}. View "full" has them.')
    warnings += [_UNKNOWN_SYMBOLS] if "\ufffd" in main.content else []
    warnings += hidden_text_warnings(main.content)
    top = min(main.headings[:3], key=lambda heading: heading.level).text if main.headings else ""
    title = SLIDE_HEADING.sub("", top) if kind is Kind.SLIDES else top
    said = tuple(dict.fromkeys(warnings))
    return Document(kind, Quality.GOOD, main, full, title, links=tuple(links), warnings=said)


def _has_text(piece: TextPiece) -> bool:
    is_bare_heading = piece.level and SLIDE_HEADING.fullmatch(piece.markdown)
    return bool(piece.markdown.strip("-")) and not is_bare_heading


def _slides(pieces: list[TextPiece], passages: list[str]) -> Iterator[tuple[str, list[TextPiece]]]:
    """Each slide's number if it is hidden, and its pieces. No text may stray to another slide."""
    held, written_slides = _by_slide(passages, str), _by_slide(pieces, _first_passage)
    for number in sorted(held.keys() | written_slides.keys()):
        own, slide = held.get(number, []), written_slides.get(number)
        if slide is None:  # the converter lost it whole
            slide = [plain_piece(own[0])._replace(level=2)]
        heading = SLIDE_HEADING.match(slide[0].markdown)
        yield heading[1] if heading and heading[2] else "", _checked(slide, own)


def _by_slide(items: Sequence[_Item], text_of: Callable[[_Item], str]) -> dict[int, list[_Item]]:
    slides: dict[int, list[_Item]] = {}
    number = 0
    for item in items:
        start = SLIDE_START.match(text_of(item))
        number = int(start[1]) if start else number
        slides.setdefault(number, []).append(item)
    return slides


def _first_passage(piece: TextPiece) -> str:
    return piece.passages[0] if piece.passages else ""


def _checked(pieces: list[TextPiece], passages: list[str]) -> list[TextPiece]:
    """With what the converter lost put back."""
    # Nearly all passages are the same in both readings, and need no closer look.
    given = dict.fromkeys(text for piece in pieces for text in piece.passages)
    doubtful = [text for text in passages if text not in given and _WORD.search(text)]
    if not doubtful:
        return pieces
    held = set(passages)
    others = "\n".join(text for text in given if text not in held)
    if not word_check.missing(doubtful, others, is_exact=True):
        return pieces
    lost = word_check.places(passages, ["\n".join(x.passages) for x in pieces], is_exact=True)
    checked: list[TextPiece] = []
    waiting: list[str] = []  # what was lost since the last piece with text
    for number, piece in enumerate(pieces):
        waiting += lost.get(number, ())
        if not piece.markdown:
            continue
        # The passages of a table or a list may be lost from within it.
        after = lost.get(number + 1, []) if len(piece.passages) > 1 else []
        count = len(waiting)  # of those that come before the piece
        for remnant in (text for text in piece.passages if text not in held):
            for candidates in (waiting, after):
                piece, index = _completed(piece, remnant, candidates)
                if index is not None:
                    del candidates[index]
                    count = min(count, index) if candidates is waiting else count
                    break
        checked += [*map(plain_piece, waiting[:count]), piece]
        del waiting[:count]
    return [*checked, *map(plain_piece, [*waiting, *lost.get(len(pieces), ())])]


def _completed(piece: TextPiece, remnant: str, lost: list[str]) -> tuple[TextPiece, int | None]:
    """With the lost passage of which the converter kept only this remnant, and its index."""
    kept = word_check.words(remnant) if lost else []
    is_table = piece.flat is not None
    for index, whole in enumerate(lost[:_MAX_CANDIDATES] if len(kept) > 1 else ()):
        words = iter(word_check.words(whole))
        if not all(word in words for word in kept):
            continue
        old, new = (_with_links(plain_line(text), piece) for text in (remnant, whole))
        if is_table:
            old, new = f"| {cell(old)} |", f"| {cell(new)} |"
        elif not piece.level:
            new = escape_lines(new)
        if piece.markdown.count(old) == 1:
            return piece._replace(markdown=piece.markdown.replace(old, new)), index
    return piece, None


def _with_links(text: str, piece: TextPiece) -> str:
    """The piece's links, on the first words that are their labels."""
    done = ""
    for mark, link in piece.links[:_MAX_CANDIDATES]:
        before, label, after = text.partition(link.text) if link.text else ("", "", "")
        if label:
            done, text = done + before + mark, after
    return done + text


def _text(
    pieces: list[TextPiece],
    base: str,
    numbers: dict[str, int],
    links: list[Link],
    warnings: list[str],
) -> Text:
    """Adds to the document's links, their numbers, and its warnings."""
    writer = Writer()
    fragments: set[str] = set()
    repeats: dict[str, int] = {}
    for piece in pieces:
        content = piece.markdown
        if not content.strip():
            continue
        if len(content) > 1000 and content.count(" ") < len(content) // 20:
            content, left_out = without_base64(content)
            warnings += left_out
        if not (piece.level or piece.links or "://" in content):
            writer.block(content)
            continue
        text = Text(content)
        if piece.level:
            name = abridge(unescape(_without_links(content, piece.links)))
            fragment = unique_slug(slug(name), fragments.__contains__, repeats)
            fragments.add(fragment)
            slide = SLIDE_HEADING.match(name)
            anchors = {f"slide-{slide[1]}": 0} if slide else {}
            heading = Heading(piece.level, name, fragment, 0)
            text = Text(f"{'#' * piece.level} {content}", (heading,), anchors)
        for start, link in _link_spots(text.content, piece.links):
            url = web_url(link.url, base)
            if url and url not in numbers:
                numbers[url] = len(links)
                links.append(Link(url, abridge(link.text)))
            if url:
                writer.link(numbers[url], start)
        writer.add(text)
    return writer.finish()


def _without_links(markdown: str, links: Sequence[tuple[str, Link]]) -> str:
    for mark, link in links[:10]:
        markdown = markdown.replace(mark, link.text)
    return markdown


def _link_spots(content: str, links: Sequence[tuple[str, Link]]) -> list[tuple[int, Link]]:
    spots, position = [], 0
    for mark, link in links:
        position = max(position, content.find(mark, position, position + 100_000))
        spots.append((position, link))
    if "://" in content:
        for found in _BARE_URL.finditer(content):
            spots.append((found.start(), Link(found[0].rstrip(".,;:!?'*_"), "")))
    return sorted(spots, key=lambda spot: spot[0])
