"""The first ranking of passages, by shared words alone. `ranking` has replaced it.

A stored `focus` cursor with no letter in front counts passages in this order. So the order must
never change, nor the chunks, terms and BM25 scores that it is made from.
"""

import heapq
from collections.abc import Iterator
from operator import itemgetter

from odysseus_web_mcp.excerpts.blocks import Shape, Span
from odysseus_web_mcp.excerpts.focus.chunks import Passage, find_chunks, sentences
from odysseus_web_mcp.excerpts.focus.index import ChunkIndex
from odysseus_web_mcp.excerpts.focus.terms import Terms

_LEAD_IN_SHARE = 0.7  # of its score, that a lead-in passes to what it introduces
# The parts of a chunk's score that a sentence earns by its own words, and by a neighbour's.
_OWN_SHARE, _NEIGHBOUR_SHARE = 0.25, 0.15


def rank_passages(text: str, terms: Terms) -> Iterator[Passage]:
    """Every passage that matches, best first."""
    index = ChunkIndex(text, terms, find_chunks(text, underlined_headings=False))
    ready: list[tuple[float, int, int, int]] = []
    # No sentence outscores its chunk, so a chunk is cut only when its turn comes.
    for score, number in [*_ranked_chunks(index), (0.0, -1)]:
        while ready and -ready[0][0] >= score:
            negated, start, end, owner = heapq.heappop(ready)
            yield Passage(-negated, start, end, index.chunks[owner].block)
        if number >= 0 and index.shares_a_word(number):
            for share, (start, end) in _sentence_shares(text, index, number):
                heapq.heappush(ready, (-score * share, start, end, number))


def _ranked_chunks(index: ChunkIndex) -> list[tuple[float, int]]:
    ranked = []
    inherited = 0.0
    for number, own in enumerate(index.scores):
        score = inherited if inherited > own and index.is_introduced(number) else own
        if score:
            ranked.append((score, number))
        inherited = own * _LEAD_IN_SHARE
    return sorted(ranked, key=itemgetter(0), reverse=True)


def _sentence_shares(text: str, index: ChunkIndex, number: int) -> list[tuple[float, Span]]:
    """The chunk's sentences, each with the share of the chunk's score that it earns."""
    start, end, block = index.chunks[number]
    spans = list(sentences(text, start, end)) if block.shape is Shape.PROSE else []
    if len(spans) < 2:
        return [(1.0, (start, end))]
    present = {term: v for term, v in index.values.items() if term in index.bodies[number]}
    whole = sum(present.values())
    held = [
        sum(value for term, value in present.items() if term in body) / whole if whole else 1.0
        for body in index.searchable(spans)
    ]
    padded = [0.0, *held, 0.0]
    base = 1 - _OWN_SHARE - _NEIGHBOUR_SHARE
    return [
        (base + _OWN_SHARE * held[at] + _NEIGHBOUR_SHARE * max(padded[at : at + 3]), span)
        for at, span in enumerate(spans)
    ]
