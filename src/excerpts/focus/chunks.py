"""Cuts a text into the chunks that are scored: windows of prose, pieces of code and table rows.

A window is 150 to 590 characters of whole sentences, within one section. Short paragraphs are
joined to make one, and a long one is cut.
"""

import math
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import (
    MOST_BLOCKS,
    PAGE_LINE,
    BlockKind,
    Span,
    TextBlock,
    trim_end,
)
from odysseus_web_mcp.excerpts.views.windows import SENTENCE_END, natural_end

SHORTEST_WINDOW, LONGEST_WINDOW = 150, 590
_LONGEST_CHUNK = 1200  # of code, or of a table's row
_LONGEST_LEAD_IN = 120

_ROW = re.compile(r".+")
# The leading ".*" makes the engine search from the far end.
_LAST_SENTENCE_END = re.compile(rf"(?s:.*)(?:{SENTENCE_END}|\n(?=[ \t]*(?:[-*+•]|\d+[.)]) ))")


class Chunk(NamedTuple):
    start: int
    end: int
    block: TextBlock  # the first, if it joins several
    is_outside: bool = False  # of the page's main part


class Stop(Enum):
    """Why a reply ends after a passage, and leaves the rest for the cursor."""

    ENTRY = auto()  # the entry that the question names is complete
    WEAKER = auto()  # the rest match much less


class Passage(NamedTuple):
    """A chunk, with its score for a question."""

    score: float
    start: int
    end: int
    block: TextBlock
    stop: Stop | None = None


def find_chunks(
    text: str, blocks: Sequence[TextBlock], main: str = "", within: Span | None = None
) -> list[Chunk]:
    """`main` is the main part, if `text` also has the menus and footer around it."""
    top, bottom = within or (0, len(text))
    main_lines = set(main.split("\n"))
    chunks: list[Chunk] = []
    for following, block in enumerate(blocks, 1):
        start, end, kind = max(block.start, top), min(block.end, bottom), block.kind
        if start >= end:
            continue
        is_outside = bool(main) and text[block.start : end].partition("\n")[0] not in main_lines
        if kind is BlockKind.TITLE:
            # A heading is shown with what is under it, unless there is nothing.
            after = blocks[following].titles if following < len(blocks) else ()
            if len(after) > len(block.titles) or PAGE_LINE.match(text, start):
                continue
        elif kind is BlockKind.TABLE:
            for row in _ROW.finditer(text, start, end):
                if len(chunks) >= MOST_BLOCKS:
                    break
                chunks += [
                    Chunk(*span, block, is_outside) for span in _cut(text, *row.span(), kind)
                ]
                start = row.end() + 1
        for span in _cut(text, start, end, kind):
            chunk = Chunk(*span, block, is_outside)
            if chunks and _joins(chunks[-1], chunk):
                chunks[-1] = chunks[-1]._replace(end=chunk.end)
            else:
                chunks.append(chunk)
    return chunks


def _joins(last: Chunk, chunk: Chunk) -> bool:
    return (
        last.end - last.start < SHORTEST_WINDOW
        and chunk.end - last.start <= LONGEST_WINDOW
        and last.block.kind is chunk.block.kind is BlockKind.PROSE
        and last.block.titles == chunk.block.titles
        and last.is_outside == chunk.is_outside
    )


def introduces(text: str, chunk: Chunk, following: Chunk) -> bool:
    """Whether `chunk` is only a lead-in: "Run this:", a signature, a FAQ's question."""
    if chunk.block.kind is not BlockKind.PROSE or chunk.block.titles != following.block.titles:
        return False
    last = text[chunk.end - 1]
    return last in ":：" or (chunk.end - chunk.start <= _LONGEST_LEAD_IN and last not in ".。।!！")


def _cut(text: str, start: int, end: int, kind: BlockKind) -> Iterator[Span]:
    """The span in parts of about equal length, none too long and none blank."""
    is_prose = kind is BlockKind.PROSE
    longest = LONGEST_WINDOW if is_prose else _LONGEST_CHUNK
    while start < end:
        stop = end
        if end - start > longest:
            parts = math.ceil((end - start) / longest)
            limit = start + min(longest, (end - start) * 6 // 5 // parts)
            found = is_prose and _LAST_SENTENCE_END.match(text, start + SHORTEST_WINDOW, limit)
            stop = found.end() if found else natural_end(text, start, limit)
        last = trim_end(text, start, stop)
        if last > start:
            yield start, last
        start = stop
