"""`view: skim`: each heading with its place and its opening sentences.

The room is shared equally, and what a short section leaves goes to the others. Where a share would
be too small to say anything, only the higher headings get an opening. If the headings alone don't
fit, the cursor counts the parts that were shown.

A text with few headings or none has its long sections cut into equal parts, or a PDF's into pages.
A long PDF comes with only some of its pages: see `tools/fetch/pdf/skim.py`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import (
    NON_SPACE,
    PAGE_LINE,
    BlockKind,
    Span,
    TextBlock,
    find_blocks,
    trim_end,
)
from odysseus_web_mcp.excerpts.focus.stitching import GAP, escape_marks
from odysseus_web_mcp.excerpts.folding import fold_words
from odysseus_web_mcp.excerpts.places import name_places, places_of
from odysseus_web_mcp.excerpts.views.pages import evenly, page_number
from odysseus_web_mcp.excerpts.views.windows import (
    SENTENCE_END,
    farthest_end,
    fits,
    natural_end,
    take_window,
)
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.messages.documents import Heading, Text
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt, Form, Shown, Stored, damaged_cursor

_LEAST_OPENING = 50  # bytes; fewer say nothing
_OPENING_WHEN_PAGED = 100
_LONGEST_OPENING = 2000
_FEW_HEADINGS = 3
_EQUAL_PARTS = 20
_MOST_PAGES = 40  # as parts; more would not fit one reply
_SHORTEST_PART = 1000
_SHORTEST_PROSE = 60  # a shorter line that is no sentence is a date, a label or a running header
_BLOCKS_TO_PROSE = 6
_NO_LEVEL = 7  # of a part that has no heading
_NUMBER_CHARS = 30  # such as "## Chapter Twelve: "
_LINE = re.compile(".+")
_LAST_SENTENCE = re.compile(f"(?s:.*)(?:{SENTENCE_END}|\n)")


class _Start(NamedTuple):
    """Where a part begins."""

    offset: int  # of its text
    title: str = ""  # its heading's line
    level: int = _NO_LEVEL
    place: str = ""  # if it does not follow from the offset
    title_at: int | None = None


class _Part(NamedTuple):
    head: str  # its place and heading
    level: int
    start: int  # the text that its opening is taken from
    end: int
    goes_on: bool  # the part has more than that text


def skim(stored: Stored, shown: Shown, budget: Budget, within: Span | None) -> None:
    text, resume = shown.text.content, shown.reading.resume
    if not re.fullmatch("[0-9]{0,9}", resume):
        raise damaged_cursor()
    done = int(resume or 0)
    parts = _parts(stored, shown, within or (0, len(text)))[done:]
    count, shares = _plan(text, parts, budget)
    written = [_write(text, part, share) for part, share in zip(parts[:count], shares, strict=True)]
    content = take_window("\n\n".join(each for each, _ in written), 0, budget).content
    spans = tuple(span for _, span in written if span[0] < span[1])
    shown.excerpt = Excerpt(content, spans, str(done + count) if count < len(parts) else "")


def _plan(text: str, parts: Sequence[_Part], budget: Budget) -> tuple[int, list[int]]:
    """How many parts this reply has, and the size of each one's opening."""

    def shares(size: int, level: int, count: int) -> list[int]:
        # Text with no heading counts as the top level, or it would be a place with nothing at it.
        return [
            size if each.level <= level or each.level == _NO_LEVEL else 0 for each in parts[:count]
        ]

    def is_over(size: int, level: int, count: int) -> bool:
        pairs = zip(parts, shares(size, level, count), strict=False)
        return not fits("\n\n".join(_write(text, *pair)[0] for pair in pairs), budget)

    most = min(len(parts), budget.chars // len("[at #a]\n\n"))
    if most == len(parts):
        for level in [*sorted({part.level for part in parts}, reverse=True), 0]:
            if not is_over(_LEAST_OPENING, level, most):
                sizes = range(_LEAST_OPENING, _LONGEST_OPENING, 5)
                over = bisect_left(sizes, True, key=lambda size: is_over(size, level, most))
                return most, shares(sizes[over - 1], level, most)
    size = min(_OPENING_WHEN_PAGED, budget.chars // 3)
    count = bisect_left(range(1, most + 1), True, key=lambda n: is_over(size, _NO_LEVEL, n))
    count = min(max(1, count), len(parts))
    return count, shares(size, _NO_LEVEL, count)


def _write(text: str, part: _Part, size: int) -> tuple[str, Span]:
    """The part with an opening of at most `size` bytes, and where that stands."""
    start = part.start
    if not size or start >= part.end:
        return part.head, (start, start)
    end = farthest_end(text, start, part.end, Budget(size, size))
    if end < part.end:
        sentence = _LAST_SENTENCE.match(text, (start + end) // 2, end)
        end = sentence.end() if sentence else natural_end(text, start, end)
    end = trim_end(text, start, end)
    opening = escape_marks(text[start:end])
    if end < part.end or part.goes_on:
        opening += f"\n{GAP}" if opening.endswith(("|", "```")) else f" {GAP}"
    return f"{part.head}\n{opening}", (start, end)


def _parts(stored: Stored, shown: Shown, within: Span) -> list[_Part]:
    text = shown.text.content
    blocks = find_blocks(text, shown.form)
    is_paged = shown.form is Form.PAGED
    if stored.bookmarks:
        starts = _at_bookmarks(shown.text, blocks, stored.bookmarks)
    else:
        starts = _at_headings(text, blocks, shown.text.headings, is_paged)
    starts = [
        each for each in starts if within[0] <= _named_at(each) <= within[1] - 1 or each.place
    ]
    first = _named_at(starts[0]) if starts else within[1]
    if NON_SPACE.search(PAGE_LINE.sub("", text[within[0] : first])):
        starts.insert(0, _Start(within[0]))
    if not stored.bookmarks and len(starts) <= _FEW_HEADINGS:
        starts = _with_long_ones_cut(shown.text, starts, within, is_paged)
    places = places_of(stored, shown)
    assert places is not None
    names = name_places(text, [_named_at(each) for each in starts], places)
    ends = [_named_at(each) for each in starts[1:]] + [within[1]]
    parts = []
    for number, (start, name) in enumerate(zip(starts, names, strict=True)):
        head = f"[at {start.place or name}]\n{escape_marks(start.title)}".rstrip()
        end = ends[number]
        if stored.bookmarks:  # the pages between two bookmarks are not all here
            end = min(end, _page_end(shown.text, start.offset))
        opening = _opening(text, blocks, start.offset, end)
        goes_on = bool(stored.bookmarks or NON_SPACE.search(text, opening[1], end))
        if start.title or opening[0] < opening[1]:
            parts.append(_Part(head, start.level, *opening, goes_on))
    return parts


def _named_at(start: _Start) -> int:
    return start.offset if start.title_at is None else start.title_at


def _at_headings(
    text: str, blocks: Sequence[TextBlock], headings: Sequence[Heading], is_paged: bool
) -> list[_Start]:
    """Those that the reader recorded. A PDF or a plain file has them only in its text."""
    if headings and not is_paged:
        return [
            _Start(_line_end(text, each.offset), _line(each), each.level, title_at=each.offset)
            for each in headings
        ]
    starts = []
    for block in blocks:
        if block.kind is BlockKind.TITLE and not PAGE_LINE.match(text, block.start):
            title = text[block.start : block.end]
            level = len(title) - len(title.lstrip("#")) or len(block.titles) + 1
            starts.append(_Start(block.end, title, min(level, 6), title_at=block.start))
    return starts


def _line(heading: Heading) -> str:
    return f"{'#' * min(6, max(1, heading.level))} {escape(heading.text)}"


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _page_end(text: Text, offset: int) -> int:
    following = bisect_right(text.headings, offset, key=lambda page: page.offset)
    return text.headings[following].offset if following < len(text.headings) else len(text.content)


def _at_bookmarks(
    text: Text, blocks: Sequence[TextBlock], bookmarks: Sequence[Heading]
) -> list[_Start]:
    """A bookmark's text starts after its title, on its page. One whose page is missing has none."""
    content = text.content
    pages = {page_number(page): page.offset for page in text.headings}
    starts: list[_Start] = []
    position = 0
    for bookmark in sorted(bookmarks, key=lambda each: each.offset):
        if bookmark.offset in pages:
            top = max(position, pages[bookmark.offset])
            found = _title_among(content, blocks, top, _page_end(text, top), bookmark.text)
            title_at, offset = found or (top, top)
            position = offset
        else:
            title_at = _page_end(text, position) if position else 0
            offset = len(content)
        place = f"#{bookmark.fragment}"
        starts.append(_Start(offset, _line(bookmark), bookmark.level, place, title_at))
    return starts


def _title_among(
    text: str, blocks: Sequence[TextBlock], start: int, end: int, title: str
) -> Span | None:
    """The line that is this title, with or without a number. A heading beats a running header."""
    wanted = _letters(title)
    found = [
        (block.kind is not BlockKind.TITLE, line.span())
        for block in _blocks_in(blocks, start, end)
        for line in _LINE.finditer(text, max(start, block.start), block.end)
        if len(line[0]) < len(title) + _NUMBER_CHARS and _letters(line[0]).endswith(wanted)
    ]
    return min(found)[1] if found and wanted else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold_words(text)))


def _blocks_in(blocks: Sequence[TextBlock], start: int, end: int) -> Sequence[TextBlock]:
    first = bisect_right(blocks, start, key=lambda block: block.end)
    return blocks[first : bisect_left(blocks, end, key=lambda block: block.start)]


def _with_long_ones_cut(
    text: Text, starts: list[_Start], within: Span, is_paged: bool
) -> list[_Start]:
    total = within[1] - within[0]
    step = max(_SHORTEST_PART, total // _EQUAL_PARTS)
    pages = [page.offset for page in text.headings if within[0] <= page.offset < within[1]]
    pages = evenly(pages, _MOST_PAGES)
    result = []
    for start, following in pairwise([*starts, _Start(within[1])]):
        result.append(start)
        position, end = start.offset, _named_at(following)
        if is_paged:
            result += map(_Start, pages[bisect_right(pages, position) : bisect_left(pages, end)])
            continue
        while end - position > step * 3 // 2:
            position = natural_end(text.content, position, position + step)
            result.append(_Start(position))
    return result


def _opening(text: str, blocks: Sequence[TextBlock], start: int, end: int) -> Span:
    """The first run of prose. A part with none soon opens with its table or its code."""
    own = [each for each in _blocks_in(blocks, start, end) if each.kind is not BlockKind.TITLE]
    if not own:
        return start, start
    prose = (
        number
        for number, block in enumerate(own[:_BLOCKS_TO_PROSE])
        if block.kind is BlockKind.PROSE
        if block.end - block.start >= _SHORTEST_PROSE or text[block.end - 1] in ".!?。！？।"
    )
    first = next(prose, 0)
    last = first
    while last + 1 < len(own) and own[last].end - own[first].start < _LONGEST_OPENING:
        following = own[last + 1]
        if following.kind is BlockKind.CODE or following.titles != own[first].titles:
            break
        last += 1
    block = own[first]
    if block.kind is BlockKind.CODE:  # its first line alone, since a cut would leave a fence open
        begin = max(start, block.start)
        return begin, min(end, _line_end(text, begin))
    begin = max(start, block.wrapper[0][0] if block.wrapper else block.start)
    if text[begin] == "\n":  # the heading was this block's first line
        begin += 1
    return begin, trim_end(text, begin, min(end, own[last].end))
