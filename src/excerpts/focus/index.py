"""Scores the chunks of a text against a question's terms, with BM25."""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from operator import add

from odysseus_web_mcp.excerpts.blocks import PAGE_LINE, BlockKind, Span, TextBlock
from odysseus_web_mcp.excerpts.focus.chunks import Chunk, introduces
from odysseus_web_mcp.excerpts.focus.terms import Terms
from odysseus_web_mcp.excerpts.folding import fold_each

_K1, _B = 1.2, 0.75  # BM25: how soon repeats stop counting, and how much length does
_IDENTIFIER_WEIGHT = 3.0
_MOST_OF_TEXT = 0.8
_MOST_PARAGRAPHS = 10


class _TermCounter:
    """Counts a term in many strings. They are joined, so that the loop runs in C."""

    def __init__(self, strings: Sequence[str]) -> None:
        joined = "".join(strings)
        # One wide character makes all of a string wide, and slower to search.
        self._narrows = not joined.isascii() and len(joined.encode()) < len(joined) * 1.1
        self._strings = strings = list(map(_narrow, strings)) if self._narrows else strings
        self._joined = "".join(strings)
        self._holders: dict[str, list[int]] = {}  # of each term that few of the strings hold
        self._ends = list(accumulate(map(len, strings)))

    def count(self, term: str) -> Counter[int]:
        """How often the term occurs in each string that holds it, by the string's index.

        Ask for short terms first: a longer one is sought only where a part of it was found.
        """
        strings, term = self._strings, _narrow(term) if self._narrows else term
        parts = [holders for part, holders in self._holders.items() if part in term]
        if parts:
            holders = [number for number in min(parts, key=len) if term in strings[number]]
            return Counter({number: strings[number].count(term) for number in holders})
        between = self._joined.split(term)[:-1]
        ends = accumulate(map(add, map(len, between), repeat(len(term))))
        counts = Counter(map(bisect_left, repeat(self._ends), ends))
        if len(counts) < len(strings) // 2:
            self._holders[term] = list(counts)
        return counts


class ChunkIndex:
    """The chunks of one text, scored against one question."""

    def __init__(self, text: str, terms: Terms, chunks: list[Chunk]) -> None:
        self._text = text
        self._terms = terms
        # Each identifier is counted as one capital letter, which folded text never holds.
        self._tokens = {name: chr(ord("A") + n) for n, name in enumerate(terms.identifiers)}
        self.chunks = chunks
        self.bodies = self.searchable([(chunk.start, chunk.end) for chunk in chunks])
        under = defaultdict(list)
        for number, chunk in enumerate(self.chunks):
            for span in _labels(chunk.block):
                under[span].append(number)
        spans = [span for span in under if not PAGE_LINE.match(text, span[0])]
        self._labels = dict(zip(spans, self.searchable(spans), strict=True))
        self._under_label = [under[span] for span in spans]
        self.values: dict[str, float] = {}  # of each term that occurs: its weight times rarity
        self.scores = self._score_chunks()

    def searchable(self, spans: Sequence[Span]) -> list[str]:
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
        total = len(self.bodies)
        damping = _damping(self.bodies)
        bodies, labels = _TermCounter(self.bodies), _TermCounter(list(self._labels.values()))
        scores = [0.0] * total
        weights = self._terms.weights | dict.fromkeys(self._tokens.values(), _IDENTIFIER_WEIGHT)
        for term in sorted(weights, key=len):
            counts = bodies.count(term)
            for label in labels.count(term):
                counts.update(self._under_label[label])
            if counts:
                value = self.values[term] = weights[term] * rarity(len(counts), total)
                for number, count in counts.items():
                    scores[number] += value * count / (count + damping[number])
        return scores

    def heading_scores(self) -> list[float]:
        """For each chunk, the score of its headings alone. The title of the whole is left out."""
        scores = [0.0] * len(self.chunks)
        for score, under in zip(self._label_scores, self._under_label, strict=True):
            if score and len(under) < len(scores) * _MOST_OF_TEXT:
                for number in under:
                    scores[number] = max(score, scores[number])
        return scores

    def paragraph_scores(self) -> dict[int, float]:
        """For the chunks of the likeliest paragraphs, the score of the whole paragraph."""
        paragraphs = defaultdict(list)
        for number, chunk in enumerate(self.chunks):
            if chunk.block.kind is BlockKind.PROSE:
                paragraphs[chunk.block.start].append(number)
        likeliest = heapq.nlargest(
            _MOST_PARAGRAPHS, paragraphs.values(), key=lambda own: max(self.scores[n] for n in own)
        )
        size = sum(len(self.bodies[number]) for own in paragraphs.values() for number in own)
        bodies = ["".join(self.bodies[number] for number in own) for own in likeliest]
        scores = self._score_bodies(bodies, size / max(1, len(paragraphs)))
        return {n: score for own, score in zip(likeliest, scores, strict=True) for n in own}

    def matching_titles(self, most: int) -> list[tuple[Span, list[int]]]:
        """The headings and terms that match, best first, each with the chunks under it."""
        labels = zip(self._label_scores, self._labels, self._under_label, strict=True)
        return [
            (span, under)
            for score, span, under in heapq.nlargest(most, labels, key=lambda label: label[0])
            if score and span in self.chunks[under[0]].block.titles
        ]

    @cached_property
    def _label_scores(self) -> list[float]:
        return self._score_bodies(list(self._labels.values()))

    def _score_bodies(self, bodies: Sequence[str], usual: float = 0) -> list[float]:
        counter, damping = _TermCounter(bodies), _damping(bodies, usual)
        scores = [0.0] * len(bodies)
        for term, value in self.values.items():
            for number, count in counter.count(term).items():
                scores[number] += value * count / (count + damping[number])
        return scores

    def is_introduced(self, number: int) -> bool:
        return number > 0 and introduces(self._text, *self.chunks[number - 1 : number + 1])

    def words_of(self, number: int) -> str:
        """The folded words of a chunk, its headings and its table's header."""
        labels = _labels(self.chunks[number].block)
        return self.bodies[number] + "".join(self._labels.get(span, "") for span in labels)

    def shares_a_word(self, number: int, with_lead_in: bool = True) -> bool:
        """Whether the chunk has a word stem of the question, not just four of its letters."""
        words = self.words_of(number)
        if with_lead_in and self.is_introduced(number):
            words += self.bodies[number - 1]
        return any(map(words.__contains__, (*self._terms.evidence, *self._tokens.values())))


def rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def score_strings(strings: Sequence[str], terms: Terms) -> list[float]:
    """For strings that are no parts of one text. One that shares no word gets 0."""
    no_block = TextBlock(0, 0, BlockKind.PROSE, ())
    edges = accumulate(map(len, strings), initial=0)
    index = ChunkIndex(
        "".join(strings), terms, [Chunk(*span, no_block) for span in pairwise(edges)]
    )
    return [
        score if score and index.shares_a_word(number, with_lead_in=False) else 0.0
        for number, score in enumerate(index.scores)
    ]


def _narrow(text: str) -> str:
    """The text's UTF-8, at one byte a character."""
    return text.encode().decode("latin-1")


def _damping(bodies: Sequence[str], usual: float = 0) -> list[float]:
    """`usual` is a body's usual length, if these are only a selection."""
    usual = usual or sum(map(len, bodies)) / max(1, len(bodies))
    return [_K1 * (1 - _B + _B * max(0.5, len(body) / usual)) for body in bodies]


def _labels(block: TextBlock) -> tuple[Span, ...]:
    """The headings and table header whose words count for all that is under them."""
    return block.titles + block.wrapper if block.kind is BlockKind.TABLE else block.titles
