"""Ranks a text's chunks by how likely each is to answer a question.

Shared words are only part of it. People ask without having seen the text, so the answer is often
beside the words that they used, under a heading that has them, or in the introduction. Code gains
from a match just before it. The order never depends on a reply's size.

The first reply stops early in two cases: after the entry that the question names, and when only a
few chunks match well and one has every word.

Menus and footers, if they are searched, get no more than a third of the room while the main part
has anything to show.
"""

import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from odysseus_web_mcp.excerpts.blocks import BlockKind, Span, find_blocks
from odysseus_web_mcp.excerpts.focus.chunks import SHORTEST_WINDOW, Passage, Stop, find_chunks
from odysseus_web_mcp.excerpts.focus.entries import with_terms
from odysseus_web_mcp.excerpts.focus.index import ChunkIndex
from odysseus_web_mcp.excerpts.focus.named import named_entries
from odysseus_web_mcp.excerpts.focus.question import Question
from odysseus_web_mcp.excerpts.folding import fold_words
from odysseus_web_mcp.messages.excerpts import Form, Places

# What each sign adds to the chunk's own match, where the text's best is 1. A sign runs from 0 to 1.
# Fitted on `benchmarks/focus_asked.py` and `benchmarks/focus.py`.
_HEADING = 1.0  # the match of the headings above
_NEAR_MATCH = 0.25  # the best match nearby, fading with its distance
_PARAGRAPH = 0.3  # how much better its whole paragraph matches: a cut may part the words
_OPENS_SECTION = 0.05  # being the first prose under its heading
_INTRODUCTION = 0.45  # being near the top, if the question is about the text's own subject
_NUMBER = 0.3  # holding a number, if the question asks for one
_LONG_CHUNK = -0.25  # for each factor of e in its length; it takes the room of several

_SPREAD = 2.0  # how much more the introduction counts if every chunk matches
_NEAR_CHARS = 600
_INTRODUCTION_CHARS = 6000
_SUBJECT_CHARS = 400  # a text names its subject within these
_SHORT_MAIN_CHARS = 8000
_CHUNKS_BEFORE_CODE = 3
_INHERITED_SHARE = 0.7
_LEAST_SCORE = 0.01
_STRONG_MATCH, _WEAK_MATCH = 0.3, 0.15
_FEW = 5
_RIVALS = 3  # chunks that are shown beside a named entry, if they rank above it
_PRICES = 2  # the first amounts are the page's own; later ones are of other goods
_HAS_NUMBER = re.compile(r"\d(?<![A-Za-z\d\[^]\d)")  # but not "[12]" or "mp3"
_CURRENCY = r"(?:[$€£¥￥₹₩₽₺円元]|\b(?:USD|EUR|GBP|CHF|Rs|kr|zł)\b)"
_HAS_AMOUNT = re.compile(rf"{_CURRENCY}\.?\s?\d|\d\s?{_CURRENCY}")


def rank(
    text: str,
    question: Question,
    form: Form,
    places: Places | None = None,
    within: Span | None = None,
) -> Iterator[Passage]:
    """The passages worth showing, best first. There are none if no word of the question occurs."""
    blocks = find_blocks(text, form)
    if form is not Form.PLAIN:
        blocks = with_terms(text, blocks, places.anchors if places else {})
    chunks = find_chunks(text, blocks, places.main if places else "", within)
    index = ChunkIndex(text, question.terms, chunks)
    if not any(score and index.shares_a_word(n) for n, score in enumerate(index.scores)):
        return
    ranker = _Ranker(text, question, index)
    order = ranker.order()
    first, stop = ranker.named(order), Stop.ENTRY
    if not first:
        first, stop = ranker.clear_answers(order), Stop.WEAKER
    for number in dict.fromkeys(first + order):
        start, end, block, _ = chunks[number]
        is_last = bool(first) and number == first[-1]
        yield Passage(ranker.scores[number], start, end, block, stop if is_last else None)


class _Ranker:
    def __init__(self, text: str, question: Question, index: ChunkIndex) -> None:
        self._text = text
        self._question = question
        self._index = index
        self._chunks = index.chunks
        self._main = [number for number, chunk in enumerate(self._chunks) if not chunk.is_outside]
        self._has_outside = len(self._main) < len(self._chunks)
        best = max(index.scores)
        self._matches = [score / best for score in index.scores]
        if question.wants_price:  # a price is seldom called one
            priced = (number for number in self._main if self._has(_HAS_AMOUNT, number))
            for number in islice(priced, _PRICES):
                self._matches[number] += 1
        self._inherited = self._inherited_matches()
        signs = zip(index.heading_scores(), self._matches_nearby(), self._places(), strict=True)
        self.scores = [
            self._own_score(number) + _HEADING * heading / best + _NEAR_MATCH * near + place
            for number, (heading, near, place) in enumerate(signs)
        ]
        for number, score in index.paragraph_scores().items():
            self.scores[number] += _PARAGRAPH * max(0.0, score / best - self._matches[number])
        for number in filter(self._opens_section, self._main):
            if self.scores[number] > _LEAST_SCORE:
                self.scores[number] += _OPENS_SECTION

    def order(self) -> list[int]:
        """The chunks that are worth showing, best first."""

        def worth(number: int) -> float:
            start, end, _, _ = self._chunks[number]
            length = max(1, (end - start) / SHORTEST_WINDOW)
            # Less for a weak match, or a short chunk with none would pass it.
            score = self.scores[number]
            return score + _LONG_CHUNK * math.log(length) * min(1.0, 1.5 * score)

        worthy = [number for number, score in enumerate(self.scores) if score > _LEAST_SCORE]
        ranked = sorted(worthy, key=worth, reverse=True)
        if not self._has_outside:
            return ranked
        needless = list(filter(self._is_needless, ranked))
        left_out = set(needless)
        return self._main_first([number for number in ranked if number not in left_out]) + needless

    def named(self, order: list[int]) -> list[int]:
        """The entries that the question names, each from its start, and any better chunks."""
        entries = named_entries(self._text, self._question, self._index, order)
        own = set(entries.numbers)
        if not own or entries.is_whole_question:
            return entries.numbers
        # In a small reply, the best parts of a long entry matter more than its order.
        rest = sorted(entries.numbers[1:], key=self.scores.__getitem__, reverse=True)
        rivals = islice(takewhile(lambda number: number not in own, order), _RIVALS)
        return [entries.numbers[0], *rivals, *rest]

    def clear_answers(self, order: list[int]) -> list[int]:
        """If only a few chunks match well and one has every word: those, and the text beside them.

        More would only cost tokens. So would text from outside the main part that adds nothing.
        """
        if self._has_outside:
            return [number for number in order if not self._is_needless(number)]
        strong = [number for number, match in enumerate(self._matches) if match > _STRONG_MATCH]
        words = self._question.words
        found = (self._question.words_in(self._index.words_of(number)) for number in strong)
        if sum(match > _WEAK_MATCH for match in self._matches) > _FEW:
            return []
        # A lone keyword is what is sought. A question's one word may be missing from its answer.
        is_vague = len(words) == 1 and self._question.text.rstrip().endswith("?")
        if is_vague or all(len(each) < len(words) for each in found):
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
        clear = {*strong, *beside, *inherited}
        return [number for number in order if number in clear]

    def _own_score(self, number: int) -> float:
        match = max(self._matches[number], self._inherited.get(number, 0.0))
        if match and self._question.wants_number and self._has(_HAS_NUMBER, number):
            return match + _NUMBER * min(1.0, 2 * match)
        return match

    def _opens_section(self, number: int) -> bool:
        is_prose = self._chunks[number].block.kind is BlockKind.PROSE
        return is_prose and not (number and self._are_together(number - 1, number))

    def _is_needless(self, number: int) -> bool:
        """Whether a chunk from outside has only words that the main part has, and no more at once.

        Shops keep "Out of stock" ready there, whatever the product's state.
        """
        if not self._chunks[number].is_outside:
            return False
        words = self._index.words_of(number)
        if self._index.is_introduced(number):
            words += self._index.bodies[number - 1]
        found = self._question.words_in(words)
        in_main, most = self._words_in_main
        return found <= in_main and len(found) <= most

    @cached_property
    def _words_in_main(self) -> tuple[set[int], int]:
        """The question's words in the main part, and the most of them in one chunk."""
        matching = (number for number in self._main if self._matches[number])
        found = [self._question.words_in(self._index.words_of(number)) for number in matching]
        return set().union(*found), max(map(len, found), default=0)

    def _has(self, pattern: re.Pattern[str], number: int) -> bool:
        return bool(pattern.search(self._text, *self._chunks[number][:2]))

    def _main_first(self, ranked: list[int]) -> list[int]:
        """The same order, but a chunk from outside waits until the main part has had its share."""
        order: list[int] = []
        waiting: deque[int] = deque()
        credit = 0
        for number in ranked:
            start, end, _, is_outside = self._chunks[number]
            if is_outside:
                waiting.append(number)
            else:
                order.append(number)
                credit += end - start
            while waiting and credit >= 0:
                order.append(waiting.popleft())
                credit -= 2 * (self._chunks[order[-1]].end - self._chunks[order[-1]].start)
        return order + list(waiting)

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
            for match, (start, end, block, _) in zip(self._matches, self._chunks, strict=True)
        ]
        before, after = _carried(steps), _carried(steps[::-1])[::-1]
        return list(map(max, before, after))

    def _places(self) -> list[float]:
        """What each chunk gains from being near the top of the main part."""
        scores = [0.0] * len(self._chunks)
        if not self._main:
            return scores
        first = self._chunks[self._main[0]]
        top = min([first.start, *(start for start, _ in first.block.titles[-1:])])
        opening = fold_words(self._text[top : top + _SUBJECT_CHARS])
        on_subject = len(self._question.words_in(opening)) / max(1, len(self._question.words))
        # The more chunks match about equally, the less a match says, and the more the place does.
        spread = sum(match > _STRONG_MATCH for match in self._matches) / len(self._chunks)
        weight = _INTRODUCTION * on_subject * (1 + _SPREAD * spread)
        above = 0
        for number in self._main:
            scores[number] = weight * math.exp(-above / _INTRODUCTION_CHARS)
            # What a plain fetch would have shown stays worth showing.
            if self._has_outside and above < _SHORT_MAIN_CHARS:
                scores[number] += 2 * _LEAST_SCORE
            above += self._chunks[number].end - self._chunks[number].start
        return scores


def _carried(steps: Sequence[tuple[float, float]]) -> list[float]:
    """What reaches each chunk from those before it, given each one's match and its fading."""
    reaching = []
    carried = 0.0
    for match, fading in steps:
        reaching.append(carried if fading else 0.0)
        carried = match if match > carried * fading else carried * fading
    return reaching
