"""Finds a page's running heads and its printed number, by comparing it with the pages around it.

A margin is the outermost rows of a page, if a gap wider than usual parts them from the rest. So a
table's repeated titles are no margin. A line there runs if a page within NEAR has it at the same
height. A number is the page's if it stands apart, and counts up with the pages. Large type stays
where it is, as a slide's repeated title does. The result depends on the file alone.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from odysseus_web_mcp.extract.pdf.engines.letters import FontLetters
from odysseus_web_mcp.extract.pdf.engines.page_objects import Rect
from odysseus_web_mcp.extract.pdf.geometry import Box, split_where
from odysseus_web_mcp.extract.pdf.layout.words import turn

NEAR = 2  # facing pages have different heads
_TOP, _BOTTOM = 0.14, 0.18  # shares of the page's height, within which a margin lies
_MOST_LINES = 3000
_LARGE = 15  # points, of a line's height
_SAME_HEIGHT = 3  # points
_LINE = re.compile(r"\S(?:[^\r\n\x02\ufffe]*[^\s\x02\ufffe])?")
_NUMBER = re.compile(
    r"(?i:(?:page|pg?\.|seite|s\.|p[aá]g(?:ina|\.)|strona|sida|side|стр\.|第) *)?[-–—\[(]? *"
    r"(?P<printed>(?:(?:[A-Z]{1,2}|\d{1,2}) ?[-–] ?)?(?P<count>\d{1,4})"
    r"|(?P<roman>[ivxl]{1,7}|[IVXL]{1,7}))"
    r"(?: *(?:/|of|von|de|sur|di|van|av|z|из) *\d{1,4})?(?: *[-–—\])页頁])?"
)
_FIRST_NUMBER = re.compile(rf"{_NUMBER.pattern}(?!\S)")
_LAST_NUMBER = re.compile(rf"(?<!\S){_NUMBER.pattern}$")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_SEPARATORS = " |•·-–—/"


class MarginLine(NamedTuple):
    glyphs: range
    text: str
    place: float  # points from the page's top, or if negative from its bottom
    row: int  # from the edge
    is_large: bool
    words: str  # the text less its number
    printed: str = ""  # a number that may be the page's
    value: int = 0
    is_apart: bool = False  # the number is named as a page's, or spaced from the words


class Running(NamedTuple):
    lines: list[MarginLine]  # to leave out
    heads: list[str]  # those that no page just before has
    printed: str


class _Line(NamedTuple):
    glyphs: range
    box: Box


def body_of(page: Any) -> Rect:
    """The part of the page where no margin can be, whichever way up it is."""
    left, bottom, right, top = page.get_bbox()
    share = max(_TOP, _BOTTOM)
    if page.get_rotation() % 180:
        return left + share * (right - left), bottom, right - share * (right - left), top
    return left, bottom + share * (top - bottom), right, top - share * (top - bottom)


def read_margins(letters: FontLetters) -> list[MarginLine]:
    frame = turn(letters.page.get_bbox(), letters.page.get_rotation() // 90)
    spans = [range(*line.span()) for line in _LINE.finditer(letters.text)]
    if not 0 < len(spans) < _MOST_LINES:
        return []
    rows = _rows([_Line(span, _box(letters, span[0])) for span in spans])
    size = median_low(line.box.height for row in rows for line in row)
    gaps = [below[0].box.top - above[0].box.bottom for above, below in pairwise(rows)]
    height = frame.height
    found: dict[range, MarginLine] = {}
    for edge, side, step, share in ((frame.top, 2, 1, _TOP), (frame.bottom, 3, -1, _BOTTOM)):
        outer = [row for row in rows[::step][:side] if abs(row[0].box.y - edge) < share * height]
        for index, row in enumerate(outer[: _rows_apart(gaps[::step], len(outer), size)]):
            for glyphs, box in row:
                text = " ".join(letters.text[glyphs.start : glyphs.stop].split())
                last = _box(letters, glyphs[-1])
                own_size = min(box.height, last.height)
                is_large = own_size > max(_LARGE, 1.2 * size) or len(rows) == len(outer)
                line = MarginLine(glyphs, text, box.y - edge, index, is_large, text)
                if abs(last.y - box.y) < size:  # not one that runs sideways
                    found.setdefault(glyphs, _with_number(line, letters))
    return list(found.values())


def _box(letters: FontLetters, index: int) -> Box:
    rect = letters.text_page.get_charbox(index, loose=True)
    return turn(rect, letters.page.get_rotation() // 90)


def _rows(lines: Sequence[_Line]) -> list[list[_Line]]:
    from_top = sorted(lines, key=lambda line: line.box.y)
    return split_where(from_top, lambda row, line: line.box.y > row[0].box.bottom)


def _rows_apart(gaps: Sequence[float], most: int, size: float) -> int:
    """How many rows lie outside the innermost wide gap."""
    for count in range(most, 0, -1):
        usual = median_low(gaps[count:] or [0])
        if count > len(gaps) or gaps[count - 1] > max(0.6 * size, 1.3 * usual + 2):
            return count
    return 0


def _with_number(line: MarginLine, letters: FontLetters) -> MarginLine:
    """The 2 of "Table 2" is not set apart, so it is no page's number."""
    start = line.glyphs.start
    text = letters.text[start : line.glyphs.stop]
    for found in (_LAST_NUMBER.search(text, max(0, len(text) - 40)), _FIRST_NUMBER.match(text)):
        if not found:
            continue
        before, after = text[: found.start()].rstrip(), text[found.end() :].lstrip()
        if before:
            beside, pair = before[-1], (len(before) - 1, found.end() - len(found[0].lstrip()))
        else:
            beside, pair = after[:1], (found.end() - 1, len(text) - max(1, len(after)))
        left, right = (_box(letters, start + index) for index in pair)
        is_spaced = -left.overlap(right) > 0.7 * left.height
        is_named = found.start("printed") > found.end() - len(found[0].lstrip())
        is_apart = is_spaced or is_named or beside in _SEPARATORS
        words = " ".join((before + after).split()).strip(_SEPARATORS)
        if is_apart or (line.place < 0 and words.count(" ") > 1):
            value = int(found["count"]) if found["count"] else _roman(found["roman"].lower())
            return line._replace(
                words=words, printed=found["printed"], value=value, is_apart=is_apart
            )
    return line


def _roman(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))


def find_running(own: Sequence[MarginLine], near: Mapping[int, Sequence[MarginLine]]) -> Running:
    """`near` has the other pages' margins, by how many pages later they come."""
    lines, heads, printed = [], [], ""
    reached = {True: 0, False: 0}  # at the top and at the bottom: only the outermost rows run
    for line in own:
        pairs = list(_counterparts(line, near))
        same = {distance for distance, other in pairs if other.words == line.words}
        counting = {
            d
            for d, other in pairs
            if line.printed and other.printed and other.value - line.value == d
        }
        if (
            counting & same
            or (counting and not line.words)
            or (line.is_apart and len(counting) > NEAR)
        ):
            printed, head = printed or line.printed, line.words
            if line.is_large and line.words and not counting & same:
                continue
        else:
            same = {d for d, other in pairs if other.text == line.text and _is_level(line, other)}
            head = line.text
            if not same or line.is_large or line.row > reached[line.place > 0]:
                continue
        reached[line.place > 0] = line.row + 1
        lines.append(line)
        if any(map(str.isalnum, head)) and min(same, default=1) > 0:
            heads.append(head)
    return Running(lines, heads, printed)


def is_settled(running: Running, own: Sequence[MarginLine]) -> bool:
    """Whether more pages to compare with could change nothing."""
    lacks_number = not running.printed and any(line.printed for line in own)
    return len(running.lines) == len(own) and not running.heads and not lacks_number


def _counterparts(
    line: MarginLine, near: Mapping[int, Sequence[MarginLine]]
) -> Iterator[tuple[int, MarginLine]]:
    """A number alone may stand anywhere: a chapter's first page has it at the foot."""
    for distance, others in near.items():
        for other in others:
            if not line.words or _is_level(line, other):
                yield distance, other


def _is_level(one: MarginLine, other: MarginLine) -> bool:
    return abs(one.place - other.place) < _SAME_HEIGHT
