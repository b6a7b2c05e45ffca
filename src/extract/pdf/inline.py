"""Writes words as text: spaces, raised and lowered figures, struck words, and joined lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from odysseus_web_mcp.extract.pdf.geometry import TextLine, Word, group_columns, union
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.extract.pdf.text import clean_characters, join_split_word
from odysseus_web_mcp.extract.positions import (
    LOWERED,
    RAISED,
    in_position,
    write_positions,
    write_strikes,
)
from odysseus_web_mcp.markdown.escapes import escape

_STRIKE = "\x01"  # stands around struck words until the text is escaped; clean text never has it
_CONTENTS_ENTRY = re.compile(r"\.\.\. ?(?:\d+|[ivxlc]+)$")
TICKS = ("[ ]", "[x]")
_SIGNS = "-−–+"
_ITEM = re.compile(r"\(?(?:\d{1,3}|[a-z])[.)] ")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


def write_line(line: TextLine) -> str:
    """For a code block, where nothing needs an escape."""
    return write_strikes(_write_line(line), _STRIKE)


def _write_line(line: TextLine) -> str:
    if RIGHT_TO_LEFT.search(line.text):
        line = _join_right_to_left_words(line)
    if all(word.space_before for word in line.words[1:]) and not any(
        word.baseline != line.baseline or word.struck or word.is_field for word in line.words
    ):
        return clean_characters(line.text)  # the usual case
    pieces: list[tuple[str, bool]] = []  # text, and whether it is struck
    previous: Word | None = None
    base: Word | None = None
    for word, following in zip(line.words, [*line.words[1:], None], strict=True):
        spaced = previous is not None and _is_spaced(previous, word)
        is_near = previous is not None and (not spaced or _is_short_and_near(previous, word))
        position = _position(word, base) if base and is_near else ""
        may_lead = not position and following and not _is_spaced(word, following)
        if may_lead and following and _position(word, following) == RAISED:
            position = RAISED  # a footnote's number, or an isotope's
        if position and previous and previous is not base and previous.text[-1] in _SIGNS:
            spaced = False  # TeX leaves room after the minus of an exponent
        is_value = word.is_field and word.text not in TICKS
        if is_value and previous and not previous.is_field and previous.text[-1:].isalnum():
            pieces.append((":", False))
        if spaced:
            pieces.append((" ", word.struck and pieces[-1][1]))
        pieces.append((in_position(word.text, position), word.struck))
        previous, base = word, base if position else word
    written = ""
    for is_struck, stretch in groupby(pieces, lambda piece: piece[1]):
        text = clean_characters(write_positions("".join(piece[0] for piece in stretch)))
        written += _STRIKE + text + _STRIKE if is_struck else text
    return written


def _join_right_to_left_words(line: TextLine) -> TextLine:
    """Makes one word of each Arabic or Hebrew phrase, with its words in reading order."""
    words: list[Word] = []
    for is_reversed, group in groupby(line.words, lambda w: bool(RIGHT_TO_LEFT.search(w.text))):
        phrase = list(group)
        if is_reversed and len(phrase) > 1:
            text = join_by_gaps(sorted(phrase, key=lambda word: -word.box.x))
            phrase = [replace(phrase[0], text=text, box=union(word.box for word in phrase))]
        words += phrase
    return TextLine(words)


def join_by_gaps(words: Sequence[Word]) -> str:
    """For right-to-left lines, where the file's own spaces may be on the wrong side of a word."""
    text = words[0].text
    for last, word in pairwise(words):
        text += f" {word.text}" if -last.box.overlap(word.box) > 0.1 * last.size else word.text
    return text


def _is_spaced(left: Word, right: Word) -> bool:
    gap = -left.box.overlap(right.box)
    return right.space_before or left.space_after or gap > 0.17 * max(left.size, right.size)


def _is_short_and_near(left: Word, right: Word) -> bool:
    return len(right.text) <= 4 and -left.box.overlap(right.box) < 0.4 * left.size


def _position(word: Word, base: Word) -> str:
    """RAISED if the word is a superscript of `base`, LOWERED if a subscript, and else empty."""
    if not 0.4 * base.size <= word.size <= base.size:
        return ""
    rise = (base.baseline - word.baseline) / base.size
    if word.size > 0.9 * base.size:  # some programs raise a figure without shrinking it
        is_short = len(word.text.lstrip(_SIGNS)) < 4
        return RAISED if rise > 0.25 and is_short and not _is_spaced(base, word) else ""
    if rise > 0.15:
        return RAISED
    return LOWERED if rise < -0.08 else ""


def is_contents_entry(line: TextLine) -> bool:
    return bool(_CONTENTS_ENTRY.search(line.text[-20:]))


def _ends_on_purpose(above: TextLine, below: TextLine, right_edge: float) -> bool:
    if is_contents_entry(above) or is_contents_entry(below):
        return True
    if any(word.is_field for word in (*above.words, *below.words)):
        return True
    mark, *rest = below.words[:2]
    if rest and len(mark.text) <= 4 and -mark.box.overlap(rest[0].box) > 1.2 * mark.size:
        return not mark.text.isalpha()  # the number of a clause, set apart from its text
    is_outdented = below.box.left < above.box.left - 0.5 * below.size
    if above.text.endswith((".", ":", ";")) and (is_outdented or _ITEM.match(below.text)):
        return True
    if below.words[0].bold and below.text[0].isupper() and not any(w.bold for w in above.words):
        return above.text.endswith((".", ":")) or above.box.right < right_edge - 4 * above.size
    first = below.words[0]
    unbreakable = 2 * first.size if _UNSPACED.match(first.text) else first.box.width
    room = right_edge - above.box.right - unbreakable
    return room > first.size * (8 if first.text[0].islower() else 1.5)


def write_wrapped(lines: Sequence[TextLine], vocabulary: set[str], right_edge: float = 0) -> str:
    """Joins lines into running text. One that ends well short of `right_edge` keeps its break."""
    parts = [_write_line(lines[0])] if lines else []
    # A paragraph may run on into the next column, and the one before has its own edge.
    edges: dict[TextLine, float] = {}
    for column in group_columns(lines)[:-1]:
        edges |= dict.fromkeys(column, max(line.box.right for line in column))
    for above, line in pairwise(lines):
        text = _write_line(line)
        joined = join_split_word(parts[-1], text, vocabulary)
        if joined is not None:
            parts[-1] = joined
        elif right_edge and _ends_on_purpose(above, line, edges.get(above, right_edge)):
            parts.append("\n")
        elif not _UNSPACED.match(parts[-1][-1:] + text[:1]):
            parts.append(" ")
        parts.append(text)
    return write_strikes(escape("".join(parts).replace("\xad", "")), _STRIKE).strip()
