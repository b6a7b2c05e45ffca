"""Ranks the sentences, table rows and code of a text against a question.

Paragraph-sized chunks are scored with BM25. A chunk's sentences then share its score by how much
of the match lies in or beside them. No sentence outscores its chunk, so a chunk is split only
when its turn comes, and the order never depends on how much of it is asked for.
"""

import heapq
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from odysseus_web_mcp.ranking.blocks import PAGE_LINE, Block, Shape, Span, find_blocks, trim_end
from odysseus_web_mcp.ranking.folding import fold_words
from odysseus_web_mcp.ranking.terms import Terms
from odysseus_web_mcp.ranking.windows import SENTENCE_END, natural_end

P = dict(
    chunk=1200, k=0.9, b=0.5, own=0.35, near=0.2, title=1.0, lead=0.7, long=320, short=40, gate=1
)
_IDENTIFIER_WEIGHT = 3.0
_LONGEST_LEAD_IN = 120

_SENTENCE_BREAK = re.compile(rf"{SENTENCE_END}|\n(?=[ \t]*(?:[-*+•]|\d+[.)]) )")
_INK = re.compile(r"\S")


class Passage(NamedTuple):
    score: float
    start: int
    end: int
    block: Block


class _Chunk(NamedTuple):
    start: int
    end: int
    block: Block


def rank_passages(text: str, terms: Terms) -> Iterator[Passage]:
    """Every passage that matches, best first."""
    index = _Index(text, terms)
    ready: list[tuple[float, int, int, int]] = []
    for score, number in [*index.ranked_chunks(), (0.0, -1)]:
        while ready and -ready[0][0] >= score:
            negated, start, end, owner = heapq.heappop(ready)
            yield Passage(-negated, start, end, index.chunks[owner].block)
        if number >= 0 and index.truly_matches(number):
            for share, (start, end) in index.sentence_shares(number):
                heapq.heappush(ready, (-score * share, start, end, number))


class _Index:
    """The chunks of one text, and how the terms of one question fall on them."""

    def __init__(self, text: str, terms: Terms) -> None:
        self._text = text
        self._terms = terms
        self.chunks = list(_chunks(text))
        self._bodies = [self._searchable(chunk.start, chunk.end) for chunk in self.chunks]
        # The chunks under each heading or table header, whose words count for them all.
        self._under: dict[Span, list[int]] = {}
        for number, chunk in enumerate(self.chunks):
            for span in _labels(chunk.block):
                self._under.setdefault(span, []).append(number)
        self._labels = {
            span: "" if PAGE_LINE.match(text, span[0]) else self._searchable(*span)
            for span in self._under
        }
        self._values: dict[str, float] = {}  # of each term that occurs: its weight times rarity
        self._scores = self._score_chunks()

    def _searchable(self, start: int, end: int) -> str:
        """The folded words, then a token for each identifier that is there as it was typed."""
        source = self._text[start:end]
        folded = fold_words(source)
        if self._terms.identifiers:
            plain = source.lower().replace("\\", "")
            folded += "".join(_token(name) for name in self._terms.identifiers if name in plain)
        return folded

    def _score_chunks(self) -> list[float]:
        bodies, total = self._bodies, len(self._bodies)
        usual = sum(map(len, bodies)) / max(1, total)
        k, b = P["k"], P["b"]
        damping = [k * (1 - b + b * max(0.5, len(body) / usual)) for body in bodies]
        scores = [0.0] * total
        tokens = dict.fromkeys(map(_token, self._terms.identifiers), _IDENTIFIER_WEIGHT)
        for term, weight in (self._terms.weights | tokens).items():
            counts: dict[int, float] = {
                number: body.count(term) for number, body in enumerate(bodies) if term in body
            }
            for span in [span for span, label in self._labels.items() if term in label]:
                for number in self._under[span]:
                    counts[number] = counts.get(number, 0) + P["title"]
            if counts:
                rarity = math.log(1 + (total - len(counts) + 0.5) / (len(counts) + 0.5))
                value = self._values[term] = weight * rarity
                for number, count in counts.items():
                    scores[number] += value * count / (count + damping[number])
        return scores

    def ranked_chunks(self) -> list[tuple[float, int]]:
        ranked = []
        for number, score in enumerate(self._scores):
            if self._is_introduced(number):
                score = max(score, P["lead"] * self._scores[number - 1])
            if score > 0:
                ranked.append((score, number))
        return sorted(ranked, key=lambda entry: -entry[0])

    def _is_introduced(self, number: int) -> bool:
        """Whether the chunk before is a lead-in: "Run this:", a signature, a FAQ's question."""
        if number == 0:
            return False
        before, chunk = self.chunks[number - 1], self.chunks[number]
        if before.block.shape is not Shape.PROSE or before.block.titles != chunk.block.titles:
            return False
        last = self._text[before.end - 1]
        is_short = before.end - before.start <= _LONGEST_LEAD_IN
        return last in ":：" or (is_short and last not in ".。।!！")

    def truly_matches(self, number: int) -> bool:
        places = [self._bodies[number]]
        places += [self._labels[span] for span in _labels(self.chunks[number].block)]
        if self._is_introduced(number):
            places.append(self._bodies[number - 1])
        signs = (*self._terms.evidence, *map(_token, self._terms.identifiers))
        return not P["gate"] or any(sign in place for place in places for sign in signs)

    def sentence_shares(self, number: int) -> list[tuple[float, Span]]:
        """The chunk's sentences, each with the share of the chunk's score that it earns."""
        start, end, block = self.chunks[number]
        sentences = list(_sentences(self._text, start, end)) if block.shape is Shape.PROSE else []
        if len(sentences) < 2:
            return [(1.0, (start, end))]
        present = {term: v for term, v in self._values.items() if term in self._bodies[number]}
        whole = sum(present.values())
        bodies = [self._searchable(*span) for span in sentences]
        # What the headings match is true of every sentence alike.
        held = [
            sum(value for term, value in present.items() if term in body) / whole if whole else 1.0
            for body in bodies
        ]
        padded = [0.0, *held, 0.0]
        own, near = P["own"], P["near"]
        return [
            (1 - own - near + own * held[place] + near * max(padded[place : place + 3]), span)
            for place, span in enumerate(sentences)
        ]


def _token(identifier: str) -> str:
    """A string that no folded word can match."""
    return f"\0{identifier.encode().hex().translate(_TOKEN_DIGITS)}\0"


_TOKEN_DIGITS = str.maketrans("0123456789abcdef", "ABCDEFGHIJKLMNOP")


def _labels(block: Block) -> tuple[Span, ...]:
    return block.titles + block.wrapper if block.shape is Shape.TABLE else block.titles


def _chunks(text: str) -> Iterator[_Chunk]:
    blocks = find_blocks(text)
    for number, block in enumerate(blocks, 1):
        if block.shape is Shape.TITLE:
            # A heading is shown with what is under it, unless there is nothing.
            has_body = number < len(blocks) and len(blocks[number].titles) > len(block.titles)
            if not has_body and not PAGE_LINE.match(text, block.start):
                yield _Chunk(block.start, block.end, block)
            continue
        spans = [(block.start, block.end)]
        if block.shape is Shape.TABLE:
            spans = [row.span() for row in _ROW.finditer(text, block.start, block.end)]
        for span in spans:
            for start, end in _cut(text, *span, P["chunk"]):
                yield _Chunk(start, end, block)


_ROW = re.compile(r".+")


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    """The stretch in parts of about equal length, none longer than `longest`, none blank."""
    while start < end:
        stop = end
        if end - start > longest:
            parts = math.ceil((end - start) / longest)
            stop = natural_end(text, start, start + min(longest, (end - start) * 6 // 5 // parts))
        if (inked := trim_end(text, start, stop)) > start:
            yield start, inked
        start = stop


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    for found in _SENTENCE_BREAK.finditer(text, start, end):
        # A very short one is likely an abbreviation or a list's number.
        if found.end() - start >= P["short"] and end - found.end() >= P["short"] // 2:
            yield from _cut(text, start, found.end(), P["long"])
            start = found.end()
    yield from _cut(text, start, end, P["long"])
