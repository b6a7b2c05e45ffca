"""Ranks the sentences, table rows and code of a text against a question.

Chunks of about a paragraph are scored with BM25. A chunk's sentences then share its score by how
much of the match lies in or beside them. No sentence outscores its chunk, so a chunk is split
only when its turn comes, and the order never depends on how much of it is asked for.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from operator import add, itemgetter
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import PAGE_LINE, Block, Shape, Span
from odysseus_web_mcp.excerpts.chunks import find_chunks, introduces, sentences
from odysseus_web_mcp.excerpts.folding import fold_each
from odysseus_web_mcp.excerpts.terms import Terms

_K1, _B = 0.9, 0.5  # BM25: how soon repeats stop counting, and how much length does
_IDENTIFIER_WEIGHT = 3.0
_LEAD_IN_SHARE = 0.7  # of its score, that a lead-in passes to what it introduces
# The parts of a chunk's score that a sentence earns by its own words, and by a neighbour's.
_OWN_SHARE, _NEIGHBOUR_SHARE = 0.25, 0.15


class Passage(NamedTuple):
    score: float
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
        if number >= 0 and index.shares_a_word(number):
            for share, (start, end) in index.sentence_shares(number):
                heapq.heappush(ready, (-score * share, start, end, number))


class _TermCounter:
    """Counts a term in many strings. They are joined, so that the loop runs in C."""

    def __init__(self, strings: Sequence[str]) -> None:
        self._strings = strings
        self._joined = "".join(strings)
        self._holders: dict[str, list[int]] = {}  # of each term that few of the strings hold
        self._ends = list(accumulate(map(len, strings)))

    def count(self, term: str) -> Counter[int]:
        """How often the term occurs in each string that holds it, by the string's index.

        Ask for short terms first: a longer one is sought only where a part of it was found.
        """
        strings = self._strings
        if parts := [holders for part, holders in self._holders.items() if part in term]:
            holders = min(parts, key=len)
            return Counter({n: count for n in holders if (count := strings[n].count(term))})
        between = self._joined.split(term)[:-1]
        ends = accumulate(map(add, map(len, between), repeat(len(term))))
        counts = Counter(map(bisect_left, repeat(self._ends), ends))
        if len(counts) < len(strings) // 2:
            self._holders[term] = list(counts)
        return counts


class _Index:
    """The chunks of one text, scored against one question."""

    def __init__(self, text: str, terms: Terms) -> None:
        self._text = text
        self._terms = terms
        # Each identifier is counted as one capital letter, which folded text never holds.
        self._tokens = {name: chr(ord("A") + n) for n, name in enumerate(terms.identifiers)}
        self.chunks = find_chunks(text)
        self._bodies = self._searchable([(start, end) for start, end, _ in self.chunks])
        under = defaultdict(list)
        for number, chunk in enumerate(self.chunks):
            for span in _labels(chunk.block):
                under[span].append(number)
        spans = [span for span in under if not PAGE_LINE.match(text, span[0])]
        self._labels = dict(zip(spans, self._searchable(spans), strict=True))
        self._under_label = [under[span] for span in spans]
        self._values: dict[str, float] = {}  # of each term that occurs: its weight times rarity
        self._scores = self._score_chunks()

    def _searchable(self, spans: Sequence[Span]) -> list[str]:
        """Of each span: its folded words, then a token for each identifier that it holds."""
        sources = [self._text[start:end] for start, end in spans]
        bodies = fold_each(sources)
        if self._tokens:
            plain = [source.lower().replace("\\", "") for source in sources]
            for name, token in self._tokens.items():
                for number in [number for number, each in enumerate(plain) if name in each]:
                    bodies[number] += token
        return bodies

    def _score_chunks(self) -> list[float]:
        total = len(self._bodies)
        usual = sum(map(len, self._bodies)) / max(1, total)
        damping = [_K1 * (1 - _B + _B * max(0.5, len(body) / usual)) for body in self._bodies]
        bodies, labels = _TermCounter(self._bodies), _TermCounter(list(self._labels.values()))
        scores = [0.0] * total
        weights = self._terms.weights | dict.fromkeys(self._tokens.values(), _IDENTIFIER_WEIGHT)
        for term in sorted(weights, key=len):
            counts = bodies.count(term)
            for label in labels.count(term):
                counts.update(self._under_label[label])
            if counts:
                rarity = math.log(1 + (total - len(counts) + 0.5) / (len(counts) + 0.5))
                value = self._values[term] = weights[term] * rarity
                for number, count in counts.items():
                    scores[number] += value * count / (count + damping[number])
        return scores

    def ranked_chunks(self) -> list[tuple[float, int]]:
        ranked = []
        inherited = 0.0
        for number, own in enumerate(self._scores):
            score = inherited if inherited > own and self._is_introduced(number) else own
            if score:
                ranked.append((score, number))
            inherited = own * _LEAD_IN_SHARE
        return sorted(ranked, key=itemgetter(0), reverse=True)

    def _is_introduced(self, number: int) -> bool:
        return number > 0 and introduces(self._text, *self.chunks[number - 1 : number + 1])

    def shares_a_word(self, number: int) -> bool:
        """Whether the chunk has a word stem of the question, not just four of its letters."""
        words = self._bodies[number]
        words += "".join(self._labels.get(span, "") for span in _labels(self.chunks[number].block))
        if self._is_introduced(number):
            words += self._bodies[number - 1]
        return any(map(words.__contains__, (*self._terms.evidence, *self._tokens.values())))

    def sentence_shares(self, number: int) -> list[tuple[float, Span]]:
        """The chunk's sentences, each with the share of the chunk's score that it earns."""
        start, end, block = self.chunks[number]
        spans = list(sentences(self._text, start, end)) if block.shape is Shape.PROSE else []
        if len(spans) < 2:
            return [(1.0, (start, end))]
        present = {term: v for term, v in self._values.items() if term in self._bodies[number]}
        whole = sum(present.values())
        held = [
            sum(value for term, value in present.items() if term in body) / whole if whole else 1.0
            for body in self._searchable(spans)
        ]
        padded = [0.0, *held, 0.0]
        base = 1 - _OWN_SHARE - _NEIGHBOUR_SHARE
        return [
            (base + _OWN_SHARE * held[at] + _NEIGHBOUR_SHARE * max(padded[at : at + 3]), span)
            for at, span in enumerate(spans)
        ]


def _labels(block: Block) -> tuple[Span, ...]:
    """The headings and table header whose words count for all that is under them."""
    return block.titles + block.wrapper if block.shape is Shape.TABLE else block.titles
