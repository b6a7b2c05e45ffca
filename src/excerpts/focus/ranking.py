"""Ranks a text's sentences, table rows and code by how likely each is to answer a question.

Shared words are only part of it. People ask without having seen the text, so the answer is often
beside the words that they used, under a heading that has them, or in the introduction.

Chunks are scored first. The best are then cut into sentences and scored again, a batch at a time,
so a long text costs little more than its first batch. The order never depends on a reply's size.

Code gains from a match just before it in the same section. If only a few chunks match well, and
one has every word, only they and the text beside them are shown.
"""

import heapq
import math
import re
from collections.abc import Iterator, Sequence

from odysseus_web_mcp.excerpts.blocks import BlockKind, Span
from odysseus_web_mcp.excerpts.focus.chunks import Chunk, Passage, find_chunks, sentences
from odysseus_web_mcp.excerpts.focus.index import ChunkIndex
from odysseus_web_mcp.excerpts.focus.question import Question
from odysseus_web_mcp.excerpts.folding import fold_words
from odysseus_web_mcp.excerpts.views.windows import json_size
from odysseus_web_mcp.messages.excerpts import Form, Places

# What each sign adds to a score. A sign runs from 0 to 1. Fitted on `benchmarks/focus_asked.py`.
_CHUNK = 1.0  # the match of the whole chunk, where the text's best is 1
_STANDING_OUT = 1.5  # more for that match, the further the best chunk leads
_SENTENCE = 1.0  # the match of the sentence alone
_HEADING = 1.6  # the match of the headings above
_SENTENCE_BEFORE, _SENTENCE_AFTER = 0.45, 0.3
_NEAR_MATCH = 0.25  # the best match nearby, fading with its distance
_INTRODUCTION = 0.8  # being near the top, if the question is about the text's own subject
_NUMBER = 0.9  # holding a number, if the question asks for one
_FIRST_SENTENCE = 0.15
_LONG_CHUNK = -0.2  # for each factor of e in its length; long chunks match by chance

_SPREAD = 2.0  # how much more the introduction counts if every chunk matches
_NEAR_CHARS = 600
_INTRODUCTION_CHARS = 6000
_SUBJECT_CHARS = 400  # a text names its subject within these
_SHORT_CHUNK_CHARS = 150
_SHORT_MAIN_CHARS = 8000
_CHUNKS_BEFORE_CODE = 3
_INHERITED_SHARE = 0.7
_LEAST_SCORE = 0.02
_STRONG_MATCH = 0.3
_FEW = 5
_RUNNER_UP = 4
_BATCH_BYTES = 16_000
_HAS_NUMBER = re.compile(r"\d(?<![A-Za-z\d\[^]\d)")  # but not "[12]" or "mp3"


def rank(
    text: str,
    question: Question,
    form: Form,
    places: Places | None = None,
    within: Span | None = None,
) -> Iterator[Passage]:
    """The passages worth showing, best first. There are none if no word of the question occurs.

    Only the text `within` counts.
    """
    main = _main_span(text, places.main) if places and places.main else None
    top, bottom = within or (0, len(text))
    chunks = [
        Chunk(max(start, top), min(end, bottom), block)
        for start, end, block in find_chunks(text, form)
        if start < bottom and end > top
    ]
    index = ChunkIndex(text, question.terms, chunks)
    if not any(score and index.shares_a_word(n) for n, score in enumerate(index.scores)):
        return
    ranker = _Ranker(text, question, index, main)
    clear = [] if main and main[1] - main[0] < _SHORT_MAIN_CHARS else ranker.clear_answers()
    passages = ranker.passages(clear)
    yield from passages[:-1]
    yield from (passage._replace(ends_reply=True) for passage in passages[-1:])
    batch: list[int] = []
    size = 0
    for number in ranker.chunks_by_score():
        if number in clear:
            continue
        batch.append(number)
        size += json_size(text[index.chunks[number].start : index.chunks[number].end])
        if size > _BATCH_BYTES:
            yield from ranker.passages(batch)
            batch, size = [], 0
    yield from ranker.passages(batch)


def _main_span(full: str, main: str) -> Span:
    start = max(0, full.find(main[:40].partition("\n")[0]))
    end = full.rfind(main[-40:].rpartition("\n")[2])
    return start, end + 1 if end >= start else len(full)


class _Ranker:
    """Holds each chunk's score, and works out its sentences' scores on demand."""

    def __init__(self, text: str, question: Question, index: ChunkIndex, main: Span | None) -> None:
        self._text = text
        self._question = question
        self._index = index
        self._chunks = index.chunks
        best = max(index.scores)
        self._matches = [score / best for score in index.scores]
        self._inherited = self._inherited_matches()
        # A chunk that stands far above the rest is likely to hold the answer, in any sentence.
        lead = 1 - heapq.nlargest(_RUNNER_UP, self._matches)[-1]
        weight = _CHUNK + _STANDING_OUT * lead * lead
        self._scores = [
            weight * max(match, inherited) + _HEADING * heading / best + _NEAR_MATCH * near + place
            for match, inherited, heading, near, place in zip(
                self._matches,
                [self._inherited.get(number, 0.0) for number in range(len(self._chunks))],
                index.heading_scores(),
                self._matches_nearby(),
                self._place_scores(main),
                strict=True,
            )
        ]

    def chunks_by_score(self) -> list[int]:
        worthy = [number for number, score in enumerate(self._scores) if score > _LEAST_SCORE]
        return sorted(worthy, key=self._scores.__getitem__, reverse=True)

    def clear_answers(self) -> list[int]:
        """If only a few chunks match well and one has every word: those, and the text beside them.

        More would only cost tokens.
        """
        strong = [number for number, match in enumerate(self._matches) if match > _STRONG_MATCH]
        words = self._question.words
        found = (self._question.words_in(self._index.words_of(number)) for number in strong)
        if len(strong) > _FEW or not any(len(each) == len(words) for each in found):
            return []
        beside = [
            other
            for number in strong
            for other in range(max(0, number - 1), min(number + 2, len(self._chunks)))
            if self._are_together(number, other)
            and self._chunks[other].block.kind is BlockKind.PROSE
            if self._chunks[number].block.kind is not BlockKind.TABLE
        ]
        inherited = [number for number, match in self._inherited.items() if match > _STRONG_MATCH]
        return list({*strong, *beside, *inherited})

    def passages(self, numbers: Sequence[int]) -> list[Passage]:
        """The sentences of these chunks, best first."""
        parts = [(number, span) for number in sorted(numbers) for span in self._cut(number)]
        matches = self._index.score_spans([span for _, span in parts])
        best = max(matches, default=0.0) or 1.0
        matches = [match / best for match in matches]
        passages = []
        for at, (number, (start, end)) in enumerate(parts):
            chunk = self._chunks[number]
            length = max(_SHORT_CHUNK_CHARS, chunk.end - chunk.start) / _SHORT_CHUNK_CHARS
            score = self._scores[number] + _LONG_CHUNK * math.log(length)
            words = _SENTENCE * matches[at]
            if chunk.block.kind is BlockKind.PROSE:
                for other, weight in ((at - 1, _SENTENCE_BEFORE), (at + 1, _SENTENCE_AFTER)):
                    if 0 <= other < len(parts) and self._are_together(number, parts[other][0]):
                        words += weight * matches[other]
            score += max(words, _SENTENCE * self._inherited.get(number, 0.0))
            if start == chunk.start:
                score += _FIRST_SENTENCE
            if self._question.wants_number and _HAS_NUMBER.search(self._text, start, end):
                score += _NUMBER * min(1.0, 2 * self._scores[number])
            passages.append(Passage(score, start, end, chunk.block))
        return sorted(passages, key=lambda passage: -passage.score)

    def _cut(self, number: int) -> Iterator[Span]:
        start, end, block = self._chunks[number]
        is_prose = block.kind is BlockKind.PROSE
        return sentences(self._text, start, end) if is_prose else iter([(start, end)])

    def _are_together(self, one: int, other: int) -> bool:
        titles = self._chunks[one].block.titles
        return abs(one - other) <= 1 and titles == self._chunks[other].block.titles

    def _inherited_matches(self) -> dict[int, float]:
        """Code has few of a question's words, so it shares the match of the prose before it.

        So does whatever follows a lead-in such as "Run this:".
        """
        inherited: dict[int, float] = {}
        for number, match in enumerate(self._matches):
            if match < _STRONG_MATCH or self._chunks[number].block.kind is not BlockKind.PROSE:
                continue
            for later in range(
                number + 1, min(number + 1 + _CHUNKS_BEFORE_CODE, len(self._chunks))
            ):
                if not self._are_together(later - 1, later):
                    break
                is_code = self._chunks[later].block.kind is BlockKind.CODE
                if is_code or (later == number + 1 and self._index.is_introduced(later)):
                    inherited[later] = max(_INHERITED_SHARE * match, inherited.get(later, 0.0))
                if is_code:
                    break
        return inherited

    def _matches_nearby(self) -> list[float]:
        """For each chunk of prose, the best match among the others, faded by the text between."""
        # A table's row says nothing about the next one, so no match is carried over it.
        steps = [
            (0.0, 0.0)
            if block.kind is BlockKind.TABLE
            else (match, math.exp((start - end) / _NEAR_CHARS))
            for match, (start, end, block) in zip(self._matches, self._chunks, strict=True)
        ]
        before, after = _carried(steps), _carried(steps[::-1])[::-1]
        return list(map(max, before, after))

    def _place_scores(self, main: Span | None) -> list[float]:
        top, bottom = main or (0, len(self._text))
        opening = fold_words(self._text[top : top + _SUBJECT_CHARS])
        words = self._question.words
        on_subject = len(self._question.words_in(opening)) / max(1, len(words))
        # The more chunks match about equally, the less a match says, and the more the place does.
        spread = sum(match > _STRONG_MATCH for match in self._matches) / len(self._chunks)
        weight = _INTRODUCTION * on_subject * (1 + _SPREAD * spread)
        # A short main part would have been shown whole, so all of it stays worth showing.
        least = 2 * _LEAST_SCORE if main and bottom - top < _SHORT_MAIN_CHARS else 0.0
        return [
            least + weight * math.exp((top - start) / _INTRODUCTION_CHARS)
            if end > top and start < bottom
            else 0.0
            for start, end, _ in self._chunks
        ]


def _carried(steps: Sequence[tuple[float, float]]) -> list[float]:
    """What reaches each chunk from those before it, given each one's match and its fading."""
    reaching = []
    carried = 0.0
    for match, fading in steps:
        reaching.append(carried if fading else 0.0)
        carried = match if match > carried * fading else carried * fading
    return reaching
