"""Chooses the passages of a text that answer a question."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from odysseus_web_mcp.excerpts.blocks import BlockKind, Span
from odysseus_web_mcp.excerpts.focus.chunks import Passage
from odysseus_web_mcp.excerpts.focus.question import read_question
from odysseus_web_mcp.excerpts.focus.ranking import rank
from odysseus_web_mcp.excerpts.focus.stitching import (
    Piece,
    count_fitting,
    frame_of,
    shorten,
    spans_of,
    stitch,
)
from odysseus_web_mcp.excerpts.focus.terms import Terms, terms_of
from odysseus_web_mcp.excerpts.folding import fold_each, fold_words
from odysseus_web_mcp.excerpts.views.windows import fits, json_size
from odysseus_web_mcp.messages.excerpts import RANKING_VERSION, Budget, Excerpt, Form

_MIN_SHARE_OF_BEST = 0.3  # for a passage in a search's reply, where there is little room
# The ranking's version, how many passages were shown, and how many characters of the next one.
_RESUME = re.compile(RANKING_VERSION + r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_WORD = re.compile(r"[^\s,，。、]{1,24}")
_WORDS_BEFORE_BEST = 3


def focus(
    text: str,
    question: str,
    budget: Budget,
    resume: str = "",
    main: Span | None = None,
    form: Form = Form.MARKDOWN,
) -> Excerpt | None:
    """The best passages not yet shown, in page order. None if nothing matches at all."""
    place = _RESUME.fullmatch(resume or f"{RANKING_VERSION}0")
    if not place:
        raise ValueError("not a place in a list of passages")
    shown, shown_chars = int(place[1]), int(place[2] or 0)
    terms = terms_of(question)
    ranked = islice(rank(text, read_question(question), main, form), shown, None)
    best = next(ranked, None)
    if best is None:
        return Excerpt("", ()) if resume else None

    pieces, more = _candidates(text, best, ranked, budget)
    count = 0 if shown_chars else count_fitting(text, pieces, budget)
    if count:
        more = more or count < len(pieces)
        pieces, resume = pieces[:count], str(shown + count) if more else ""
    else:
        part, shown_chars = _part_of(text, pieces[0], terms, shown_chars, budget)
        if shown_chars:
            resume = f"{shown}-{shown_chars}"
        else:
            resume = str(shown + 1) if more or len(pieces) > 1 else ""
        pieces = [part]
    return Excerpt(stitch(text, pieces), spans_of(pieces), resume and RANKING_VERSION + resume)


def top_passages(
    text: str,
    question: str,
    budget: Budget,
    limit: int,
    main: Span | None = None,
    form: Form = Form.MARKDOWN,
) -> list[str]:
    """Up to `limit` passages that each stand alone, best first, together within the budget."""
    terms = terms_of(question)
    ranked = rank(text, read_question(question), main, form)
    best = next(ranked, None)
    if best is None or limit < 1:
        return []
    groups: list[list[Piece]] = []
    for passage in islice(chain([best], ranked), 20 * limit):
        if passage.score < best.score * _MIN_SHARE_OF_BEST:
            break
        piece = Piece(passage.start, passage.end, frame_of(text, passage.block, budget, depth=1))
        grown = _grouped(text, groups, piece, passage.block.kind)
        if len(grown) <= limit and fits("".join(_stitch_each(text, grown)), budget):
            groups = grown
        elif not groups:
            return _stitch_each(text, [[_part_of(text, piece, terms, 0, budget)[0]]])
        if passage.ends_reply:
            break
    return _stitch_each(text, groups)


def _stitch_each(text: str, groups: list[list[Piece]]) -> list[str]:
    return [stitch(text, group, mark_ends=False).strip() for group in groups]


def _grouped(
    text: str, groups: list[list[Piece]], piece: Piece, kind: BlockKind
) -> list[list[Piece]]:
    """The groups with `piece` added. It joins those that it touches, or its table or code."""

    def belongs(other: Piece) -> bool:
        gap = (min(piece.end, other.end), max(piece.start, other.start))
        touches = gap[1] - gap[0] < 20 and not text[gap[0] : gap[1]].strip()
        wrapped = kind in (BlockKind.TABLE, BlockKind.CODE) and bool(piece.frame)
        return touches or (wrapped and piece.frame == other.frame)

    joined = [piece]
    result = []
    for group in groups:
        if not any(map(belongs, group)):
            result.append(group)
            continue
        if len(joined) == 1:
            result.append(joined)
        joined += group
    return result if len(joined) > 1 else [*result, joined]


def _candidates(
    text: str, best: Passage, rest: Iterator[Passage], budget: Budget
) -> tuple[list[Piece], bool]:
    """The best passages, as many as might fit, and whether others follow."""
    pieces: list[Piece] = []
    chars = size = 0
    for passage in chain([best], rest):
        if chars > budget.chars or size > (budget.json_bytes or size):
            return pieces, True
        pieces.append(Piece(passage.start, passage.end, frame_of(text, passage.block, budget)))
        chars += passage.end - passage.start
        size += json_size(text[passage.start : passage.end])
        if passage.ends_reply:
            return pieces, next(rest, None) is not None
    return pieces, False


def _part_of(text: str, piece: Piece, terms: Terms, done: int, budget: Budget) -> tuple[Piece, int]:
    """The next part of a passage too long for one reply, and the characters shown so far.

    It is read from just before its best word to its end, and then from its start.
    The count is 0 once all of it has been shown.
    """
    pivot = _best_word_start(text, piece, terms)
    length, tail = piece.end - piece.start, piece.end - pivot
    done = min(done, length - 1)
    start, end = (pivot + done, piece.end) if done < tail else (piece.start + done - tail, pivot)
    part = shorten(text, Piece(start, end, piece.frame), budget)
    rest = text[part.end : end]
    blank = len(rest) - len(rest.lstrip())
    # Skip the white space after the part, but not the next line's indentation.
    done += part.end - start + (rest.rfind("\n", 0, blank) + 1 or blank)
    return part, done % length


def _best_word_start(text: str, piece: Piece, terms: Terms) -> int:
    words = list(_WORD.finditer(text, piece.start, piece.end))
    whole = fold_words(text[piece.start : piece.end])
    values = {term: w / whole.count(term) for term, w in terms.weights.items() if term in whole}
    scores = [
        sum(value for term, value in values.items() if term in folded)
        for folded in fold_each([word[0] for word in words])
    ]
    best = scores.index(max(scores)) if scores else 0
    if not words or words[best].start() - piece.start <= 40:
        return piece.start
    line = text.rfind("\n", words[best].start() - 40, words[best].start()) + 1
    if line:
        return line
    lead = words[max(0, best - _WORDS_BEFORE_BEST) : best + 1]
    return next(word.start() for word in lead if words[best].start() - word.start() <= 30)
