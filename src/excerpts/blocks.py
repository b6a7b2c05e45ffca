"""Cuts a Markdown, plain or PDF text into headings, paragraphs, code blocks and tables.

After MOST_BLOCKS, the rest of a text counts as plain prose, without its headings.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from odysseus_web_mcp.markdown.fences import OPENING_MARKS, Fence, fence_at
from odysseus_web_mcp.messages.excerpts import Form

Span = tuple[int, int]


class BlockKind(Enum):
    PROSE = auto()
    TITLE = auto()  # a heading or a page line
    CODE = auto()
    TABLE = auto()


class TextBlock(NamedTuple):
    start: int
    end: int
    kind: BlockKind
    titles: tuple[Span, ...]  # the headings or page line above it, outermost first
    wrapper: tuple[Span, ...] = ()  # a table's header, or the fences around code


# Past this many, the rest of a text counts as plain prose, to bound time and memory.
MOST_BLOCKS = 50_000
PAGE_LINE = re.compile(r"\[Page \d+\](?=[ \t\r]*$)", re.MULTILINE)
NON_SPACE = re.compile(r"\S")
_HEADING = re.compile(r"(#{1,6})[ \t]+\S.{0,300}$", re.MULTILINE)
# A line with "===" or "---" under it, and in reStructuredText perhaps over it too.
_UNDERLINED = re.compile(
    r"(?:={3,}\r?\n)?(?![-*+>|] |[-=`~]{3}).{1,300}+\n {0,3}(?:(=)=+|--+)[ \t\r]*$", re.MULTILINE
)
_UNDERLINE = re.compile(r"\n {0,3}(?:==|--)")
_TABLE_HEADER = re.compile(r".*+\n(?=[^\n|]*+\|)(?=[^\n-]*+-)[ \t|:-]+(?=\r?\n[^\n|]*\|)")
_TABLE_END = re.compile(r"\n(?![^\n|]*\|)")
_MARKDOWN_START = r"#{1,6}[ \t]|" + OPENING_MARKS
_PROSE_ENDS = {
    Form.PLAIN: re.compile(r"\n[ \t\r]*[\n|]"),
    Form.MARKDOWN: re.compile(rf"\n[ \t\r]*(?:[\n|]|{_MARKDOWN_START})"),
    Form.PAGED: re.compile(rf"\n[ \t\r]*(?:[\n|]|{_MARKDOWN_START}|\[Page \d)"),
}


def find_blocks(text: str, form: Form = Form.MARKDOWN) -> list[TextBlock]:
    """A plain text has no "#" headings or fences, but may underline a title or rule a table."""
    underlined = form is not Form.PAGED and bool(_UNDERLINE.search(text))
    has_tables = "|" in text
    blocks: list[TextBlock] = []
    titles: tuple[Span, ...] = ()
    levels: list[int] = []
    position = 0
    while True:
        first = _next(NON_SPACE, text, position)
        if first == len(text):
            return blocks
        line = max(position, text.rfind("\n", position, first) + 1)
        if len(blocks) >= MOST_BLOCKS:
            return [*blocks, TextBlock(line, trim_end(text, first, len(text)), BlockKind.PROSE, ())]
        title = _title_at(text, first, form, underlined) if first - line <= 3 else None
        if title:
            level, position = title
            levels = [outer for outer in levels if outer < level]
            titles = titles[: len(levels)]
            span = (first, trim_end(text, first, position))
            blocks.append(TextBlock(*span, BlockKind.TITLE, titles))
            titles += (span,)
            levels.append(level)
            continue
        fence = None if form is Form.PLAIN else fence_at(text, line)
        header = _TABLE_HEADER.match(text, first) if has_tables else None
        if fence:
            block, position = _code(text, fence, titles), fence.end
        elif header:
            position = _next(_TABLE_END, text, header.end())
            rows = text.index("\n", header.end()) + 1
            end = trim_end(text, rows, position)
            block = TextBlock(rows, end, BlockKind.TABLE, titles, (header.span(),))
        else:
            position = _next(_PROSE_ENDS[form], text, first)
            block = TextBlock(line, trim_end(text, first, position), BlockKind.PROSE, titles)
        blocks.append(block)


def trim_end(text: str, start: int, end: int) -> int:
    while end > start and text[end - 1].isspace():
        tail = text[max(start, end - 256) : end]
        end -= len(tail) - len(tail.rstrip())
    return end


def _title_at(text: str, start: int, form: Form, underlined: bool) -> tuple[int, int] | None:
    """The level and end of the heading at `start`. A page line has level 0."""
    found = PAGE_LINE.match(text, start) if form is Form.PAGED else None
    if found:
        return 0, found.end()
    found = None if form is Form.PLAIN else _HEADING.match(text, start)
    if found:
        return len(found[1]), found.end()
    found = _UNDERLINED.match(text, start) if underlined else None
    # In a plain file, exactly three dashes part YAML's documents, or a mail from its patch.
    if found and not (form is Form.PLAIN and found[0].rstrip().endswith("\n---")):
        return 1 if found[1] else 2, found.end()
    return None


def _next(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.search(text, position)
    return found.start() if found else len(text)


def _code(text: str, fence: Fence, titles: tuple[Span, ...]) -> TextBlock:
    wrapper: tuple[Span, ...] = ((fence.start, trim_end(text, fence.start, fence.code_start)),)
    if fence.code_end < fence.end:
        wrapper += ((fence.code_end, fence.end),)
    end = trim_end(text, fence.code_start, fence.code_end)
    if end == fence.code_start:
        return TextBlock(fence.start, wrapper[-1][1], BlockKind.PROSE, titles)
    return TextBlock(fence.code_start, end, BlockKind.CODE, titles, wrapper)
