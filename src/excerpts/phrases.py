"""Counts a phrase in a text and shows each match in its context."""

import re
from bisect import bisect_right

from odysseus_web_mcp.excerpts.blocks import Block, Shape, Span, find_blocks, trim_end
from odysseus_web_mcp.excerpts.quotes import Occurrences
from odysseus_web_mcp.excerpts.stitching import (
    Piece,
    count_fitting,
    frame_of,
    shorten,
    spans_of,
    stitch,
)
from odysseus_web_mcp.excerpts.windows import SENTENCE_END, cluster_start, fits
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt

_CONTEXT = 160  # characters on each side, at most
_RESUME = re.compile(r"[0-9]{1,9}")  # how many matches were shown
_BREAKS = tuple(map(re.compile, (r"\n\s*\n", SENTENCE_END, r"\n", r"\s")))
_LINE_BREAKS = _BREAKS[2:]


def find_phrase(text: str, phrase: str, budget: Budget, resume: str = "") -> Excerpt:
    if resume and not _RESUME.fullmatch(resume):
        raise ValueError("not a place in a list of matches")
    shown = int(resume or 0)
    found = Occurrences(text, phrase)
    if shown >= found.count:
        return Excerpt("", (), matches=found.count)

    contexts = _Contexts(text, budget)
    pieces: list[Piece] = []
    reached: list[int] = []  # for each piece, the number of the last match in it
    chars = 0
    for number, match in enumerate(found.spans(shown), shown + 1):
        if pieces and match[1] <= pieces[-1].end - _CONTEXT // 4:
            reached[-1] = number
            continue
        if chars > budget.chars:
            break
        piece = contexts.context(match, _CONTEXT) if pieces else contexts.fitting_context(match)
        chars += max(0, piece.end - max(piece.start, pieces[-1].end if pieces else 0))
        pieces.append(piece)
        reached.append(number)

    count = count_fitting(text, pieces, budget) or 1
    shown = reached[count - 1]
    return Excerpt(
        stitch(text, pieces[:count]),
        spans_of(pieces[:count]),
        str(shown) if shown < found.count else "",
        found.count,
    )


class _Contexts:
    """Chooses the text to show around each match."""

    def __init__(self, text: str, budget: Budget) -> None:
        self._text = text
        self._budget = budget
        self._blocks = find_blocks(text) or [Block(0, len(text), Shape.PROSE, ())]
        self._starts = [(block.wrapper or [block])[0][0] for block in self._blocks]

    def fitting_context(self, match: Span) -> Piece:
        """As much context as one reply holds. The match itself is the last thing to be cut."""
        pieces = [self.context(match, reach) for reach in (_CONTEXT, 80, 40, 20, 0)]
        for piece in (*pieces, Piece(*match)):
            if fits(stitch(self._text, [piece]), self._budget):
                return piece
        return shorten(self._text, pieces[-1], self._budget)

    def context(self, match: Span, reach: int) -> Piece:
        start, end = match
        first, last = self._block_at(start), self._block_at(end - 1)
        opening, closing = self._blocks[first], self._blocks[last]
        frame = frame_of(self._text, opening, self._budget, depth=1)
        if opening.shape is Shape.TITLE:
            frame = ()
        if last != first:
            frame += closing.wrapper[1:]  # or the match would leave a fence open
        floor, ceiling = self._earliest(first, start - reach), self._latest(last, end + reach)
        return Piece(
            self._context_start(start, min(start, floor), reach, opening.shape),
            self._context_end(end, max(end, ceiling), reach, closing.shape),
            frame,
        )

    def _block_at(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    # Context runs on through neighbouring prose, but not into another section, code or a table.

    def _earliest(self, number: int, wanted: int) -> int:
        blocks = self._blocks
        while (
            number
            and blocks[number - 1].start >= wanted
            and blocks[number].shape is blocks[number - 1].shape is Shape.PROSE
        ):
            number -= 1
        return blocks[number].start

    def _latest(self, number: int, wanted: int) -> int:
        blocks = self._blocks
        while (
            number + 1 < len(blocks)
            and blocks[number].shape in (Shape.PROSE, Shape.TITLE)
            and blocks[number + 1].shape is Shape.PROSE
            and (blocks[number + 1].end <= wanted or blocks[number].shape is Shape.TITLE)
        ):
            number += 1
        return blocks[number].end

    def _context_start(self, start: int, floor: int, reach: int, shape: Shape) -> int:
        if start - reach <= floor:
            return floor
        for pattern in _BREAKS if shape is Shape.PROSE else _LINE_BREAKS:
            if found := pattern.search(self._text, start - reach, start):
                return found.end()
        return cluster_start(self._text, start - reach, floor)

    def _context_end(self, end: int, ceiling: int, reach: int, shape: Shape) -> int:
        if end + reach >= ceiling:
            return ceiling
        for pattern in _BREAKS if shape is Shape.PROSE else _LINE_BREAKS:
            if stops := list(pattern.finditer(self._text, end, end + reach)):
                return trim_end(self._text, end, stops[-1].end())
        return cluster_start(self._text, end + reach, end - 1)
