"""Writes words as text: spaces, raised and lowered figures, struck words, and joined lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from odysseus_web_mcp.extract.inline_marks import escape_inline
from odysseus_web_mcp.extract.pdf.geometry import Line, Word, group_columns, union
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.extract.pdf.text import clean_characters, join_split_word
from odysseus_web_mcp.markdown.marks import lowered, raised

_STRIKE = "\x01"  # stands for our "~~" until the file's own are escaped; clean text never has it
_CONTENTS_ENTRY = re.compile(r"\.\.\. ?(?:\d+|[ivxlc]+)$")
_ITEM = re.compile(r"\(?(?:\d{1,3}|[a-z])[.)] ")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


def write_line(line: Line) -> str:
    """For a code block, where nothing needs an escape."""
    return _write_line(line).replace(_STRIKE, "~~")


def _write_line(line: Line) -> str:
    if RIGHT_TO_LEFT.search(line.text):
        line = _join_right_to_left_words(line)
    if all(word.space_before for word in line.words[1:]) and not any(
        word.baseline != line.baseline or word.struck for word in line.words
    ):
        return clean_characters(line.text)  # the usual case
    pieces: list[tuple[str, int, bool]] = []  # text, 1 if raised or -1 if lowered, struck
    previous: Word | None = None
    base: Word | None = None
    for word, following in zip(line.words, [*line.words[1:], None], strict=True):
        spaced = previous is not None and _is_spaced(previous, word)
        is_near = previous is not None and (not spaced or _is_short_and_near(previous, word))
        level = _level(word, base) if base and is_near else 0
        if not level and following and not _is_spaced(word, following):
            level = max(0, _level(word, following))  # a footnote's number, or an isotope's
        pieces += [(" ", 0, word.struck and pieces[-1][2])] if spaced else []
        pieces.append((word.text, level, word.struck))
        previous, base = word, base if level else word
    written = ""
    for struck, stretch in groupby(pieces, lambda piece: piece[2]):
        text = ""
        after_script = False
        for level, group in groupby(stretch, lambda piece: piece[1]):
            part = "".join(piece[0] for piece in group)
            if level:
                part = (raised if level > 0 else lowered)(part, (written[-20:] + text)[-20:])
            elif after_script and part[:1].isalnum() and part[:1].isascii():
                part = " " + part
            after_script = bool(level) and part[:1] in ("^", "_")
            text += part
        written += _STRIKE * struck + clean_characters(text) + _STRIKE * struck
    return written


def _join_right_to_left_words(line: Line) -> Line:
    """Makes one word of each Arabic or Hebrew phrase, with its words in reading order."""
    words: list[Word] = []
    for is_reversed, group in groupby(line.words, lambda w: bool(RIGHT_TO_LEFT.search(w.text))):
        phrase = list(group)
        if is_reversed and len(phrase) > 1:
            first, *rest = ordered = sorted(phrase, key=lambda word: -word.box.x)
            gaps = (-a.box.overlap(b.box) > 0.1 * a.size for a, b in pairwise(ordered))
            text = first.text + "".join(" " * g + w.text for g, w in zip(gaps, rest, strict=True))
            phrase = [replace(phrase[0], text=text, box=union(word.box for word in phrase))]
        words += phrase
    return Line(words)


def _is_spaced(left: Word, right: Word) -> bool:
    gap = -left.box.overlap(right.box)
    return right.space_before or left.space_after or gap > 0.17 * max(left.size, right.size)


def _is_short_and_near(left: Word, right: Word) -> bool:
    return len(right.text) <= 4 and -left.box.overlap(right.box) < 0.4 * left.size


def _level(word: Word, base: Word) -> int:
    """1 if the word is a superscript of `base`, -1 if a subscript, and else 0."""
    if not 0.4 * base.size <= word.size <= base.size:
        return 0
    rise = (base.baseline - word.baseline) / base.size
    if word.size > 0.9 * base.size:  # some programs raise a figure without shrinking it
        return int(rise > 0.25 and len(word.text) < 4 and not _is_spaced(base, word))
    return 1 if rise > 0.15 else -1 if rise < -0.08 else 0


def is_contents_entry(line: Line) -> bool:
    return bool(_CONTENTS_ENTRY.search(line.text[-20:]))


def _ends_on_purpose(above: Line, below: Line, right_edge: float) -> bool:
    if is_contents_entry(above) or is_contents_entry(below):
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


def write_wrapped(lines: Sequence[Line], vocabulary: set[str], right_edge: float = 0) -> str:
    """Joins lines into running text. One that ends well short of `right_edge` keeps its break."""
    parts = [_write_line(lines[0])] if lines else []
    # A paragraph may run on into the next column, and the one before has its own edge.
    edges: dict[Line, float] = {}
    for column in group_columns(lines)[:-1]:
        edges |= dict.fromkeys(column, max(line.box.right for line in column))
    for above, line in pairwise(lines):
        text = _write_line(line)
        if (joined := join_split_word(parts[-1], text, vocabulary)) is not None:
            parts[-1] = joined
        elif right_edge and _ends_on_purpose(above, line, edges.get(above, right_edge)):
            parts.append("\n")
        elif not _UNSPACED.match(parts[-1][-1:] + text[:1]):
            parts.append(" ")
        parts.append(text)
    return escape_inline("".join(parts).replace("\xad", "")).replace(_STRIKE, "~~").strip()
