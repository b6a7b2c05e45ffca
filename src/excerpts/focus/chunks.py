"""Cuts a text into chunks of about a paragraph, and a chunk of prose into sentences."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import (
    MOST_BLOCKS,
    PAGE_LINE,
    BlockKind,
    Span,
    TextBlock,
    find_blocks,
    trim_end,
)
from odysseus_web_mcp.excerpts.views.windows import SENTENCE_END, natural_end
from odysseus_web_mcp.messages.excerpts import Form

_LONGEST_CHUNK = 1200
_LONGEST_SENTENCE = 320
_SHORTEST_SENTENCE = 40  # a shorter one is likely an abbreviation or a list's number
_LONGEST_LEAD_IN = 120

_ROW = re.compile(r".+")
_SENTENCE_BREAK = re.compile(rf"{SENTENCE_END}|\n(?=[ \t]*(?:[-*+•]|\d+[.)]) )")


class Chunk(NamedTuple):
    start: int
    end: int
    block: TextBlock


class Passage(NamedTuple):
    """A sentence, table row or piece of code, with its score for a question."""

    score: float
    start: int
    end: int
    block: TextBlock
    ends_reply: bool = False  # those after it are much weaker, and are left for the cursor


def find_chunks(text: str, form: Form) -> list[Chunk]:
    """Paragraphs, lists, code and table rows, the long ones in parts."""
    blocks = find_blocks(text, form)
    chunks: list[Chunk] = []
    for following, block in enumerate(blocks, 1):
        start, end, kind, titles, _ = block
        if kind is BlockKind.TITLE:
            # A heading is shown with what is under it, unless there is nothing.
            has_body = following < len(blocks) and len(blocks[following].titles) > len(titles)
            if has_body or PAGE_LINE.match(text, start):
                continue
        elif kind is BlockKind.TABLE:
            for row in _ROW.finditer(text, start, end):
                if len(chunks) >= MOST_BLOCKS:
                    break
                chunks += [Chunk(*span, block) for span in _cut(text, *row.span(), _LONGEST_CHUNK)]
                start = row.end() + 1
        if end - start > _LONGEST_CHUNK:
            chunks += [Chunk(*span, block) for span in _cut(text, start, end, _LONGEST_CHUNK)]
        elif start < end:
            chunks.append(Chunk(start, end, block))
    return chunks


def introduces(text: str, chunk: Chunk, following: Chunk) -> bool:
    """Whether `chunk` is only a lead-in: "Run this:", a signature, a FAQ's question."""
    if chunk.block.kind is not BlockKind.PROSE or chunk.block.titles != following.block.titles:
        return False
    last = text[chunk.end - 1]
    return last in ":：" or (chunk.end - chunk.start <= _LONGEST_LEAD_IN and last not in ".。।!！")


def sentences(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _SENTENCE_BREAK.finditer(text, start, end):
        stop = found.end()
        if stop - start >= _SHORTEST_SENTENCE and end - stop >= _SHORTEST_SENTENCE // 2:
            yield from _cut(text, start, stop, _LONGEST_SENTENCE)
            start = stop
    yield from _cut(text, start, end, _LONGEST_SENTENCE)


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """The span in parts of about equal length, none longer than `longest`, none blank."""
    while start < end:
        stop = end
        if end - start > longest:
            parts = math.ceil((end - start) / longest)
            stop = natural_end(text, start, start + min(longest, (end - start) * 6 // 5 // parts))
        last = trim_end(text, start, stop)
        if last > start:
            yield start, last
        start = stop
