"""Chooses the passages of a text that answer a question."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from odysseus_web_mcp.excerpts.blocks import BlockKind, Span
from odysseus_web_mcp.excerpts.focus.chunks import Passage, Stop
from odysseus_web_mcp.excerpts.focus.citing import cited, places_by_start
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
from odysseus_web_mcp.excerpts.json_places import records_at
from odysseus_web_mcp.excerpts.places import name_places
from odysseus_web_mcp.excerpts.views.windows import fits, json_size, take_window
from odysseus_web_mcp.messages.excerpts import RANKING_VERSION, Budget, Excerpt, Form, Places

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
    form: Form = Form.MARKDOWN,
    places: Places | None = None,
    within: Span | None = None,
) -> Excerpt | None:
    """The best passages not yet shown, in page order. None if nothing matches at all."""
    place = _RESUME.fullmatch(resume or f"{RANKING_VERSION}0")
    if not place:
        raise ValueError("not a place in a list of passages")
    shown, shown_chars = int(place[1]), int(place[2] or 0)
    ranked = islice(rank(text, read_question(question), form, places, within), shown, None)
    passages, more = _candidates(text, ranked, budget)
    if not passages:
        return Excerpt("", ()) if resume else None

    pieces = [Piece(each.start, each.end, frame_of(text, each.block, budget)) for each in passages]
    if places and places.by == "pointer" and not within:
        pieces = _whole_records(text, pieces)
        passages = [each._replace(start=p.start) for each, p in zip(passages, pieces, strict=True)]
    names = places_by_start(text, passages, places)
    hits = _hits_in_data(text, pieces, question, places)

    def label(some: Sequence[Piece]) -> list[Piece]:
        run = cited(text, some, names)
        named = {each.places for each in run}
        return run + [hits[e] for e in some if e in hits and hits[e].places not in named]

    count = 0 if shown_chars else count_fitting(text, pieces, budget, label)
    if count:
        more = more or count < len(pieces)
        pieces, resume = label(pieces[:count]), str(shown + count) if more else ""
    else:
        part, shown_chars = _cited_part(text, pieces[0], names, question, shown_chars, budget)
        if shown_chars:
            resume = f"{shown}-{shown_chars}"
        else:
            resume = str(shown + 1) if more or len(pieces) > 1 else ""
        pieces = [part]
    resume = resume and RANKING_VERSION + resume
    is_entry = passages[-1].stop is Stop.ENTRY
    return Excerpt(stitch(text, pieces), spans_of(pieces), resume, is_entry=is_entry)


def _whole_records(text: str, pieces: list[Piece]) -> list[Piece]:
    """A piece of JSON that starts or ends in a small record takes in all of it."""
    records = records_at(text, [end for each in pieces for end in (each.start, each.end - 1)])
    return [
        each._replace(
            start=records.get(each.start, each)[0], end=records.get(each.end - 1, each)[1]
        )
        for each in pieces
    ]


def _hits_in_data(
    text: str, pieces: list[Piece], question: str, places: Places | None
) -> dict[Piece, Piece]:
    """A piece of JSON may span several records, so the one with its best word is named too."""
    if not places or places.by != "pointer":
        return {}
    terms = terms_of(question)
    words = [_best_word(text, piece, terms) for piece in pieces]
    records = records_at(text, words)
    starts = {}
    for piece, word in zip(pieces, words, strict=True):
        start = records[word][0] if word in records else text.rfind("\n", piece.start, word) + 1
        if start >= piece.start:
            starts[piece] = start
    offsets = sorted(starts.values())
    names = dict(zip(offsets, name_places(text, offsets, places), strict=True))
    return {piece: Piece(at, at, (), (names[at],), at) for piece, at in starts.items()}


def top_passages(
    text: str,
    question: str,
    budget: Budget,
    limit: int,
    form: Form = Form.MARKDOWN,
    places: Places | None = None,
) -> list[str]:
    """Up to `limit` passages that each stand alone, best first, together within the budget."""
    passages = list(islice(rank(text, read_question(question), form, places), 10 * limit))
    names = places_by_start(text, passages, places)

    def stitch_each(groups: list[list[Piece]]) -> list[str]:
        return [stitch(text, cited(text, each, names), mark_ends=False).strip() for each in groups]

    groups: list[list[Piece]] = []
    is_entry = any(passage.stop is Stop.ENTRY for passage in passages)
    for passage in passages:
        if not is_entry and passage.score < passages[0].score * _MIN_SHARE_OF_BEST:
            break
        piece = Piece(passage.start, passage.end, frame_of(text, passage.block, budget, depth=1))
        grown = _grouped(text, groups, piece, passage.block.kind)
        if len(grown) <= limit and fits("".join(stitch_each(grown)), budget):
            groups = grown
        elif not groups:
            part, _ = _cited_part(text, piece, names, question, 0, budget)
            return [stitch(text, [part], mark_ends=False).strip()]
        if passage.stop:
            break
    return stitch_each(groups)


def opening(text: str, budget: Budget, places: Places | None) -> str:
    """The top of a text, as a passage."""
    end = len(take_window(text, 0, budget).content)
    names = tuple(name_places(text, [0], places)) if places else ()
    return stitch(text, [Piece(0, end, places=names)], mark_ends=False).strip()


def cited_whole(text: str, budget: Budget, places: Places) -> Excerpt | None:
    """All of a short text, with each section's place. If those don't fit, the text matters more."""
    starts = sorted({0, *(section.offset for section in places.sections)})
    if places.by == "pointer":  # it would name only the first value
        places = Places("line")
    names = dict(zip(starts, name_places(text, starts, places), strict=True))
    pieces = cited(text, [Piece(*span) for span in pairwise([*starts, len(text)])], names)
    content = stitch(text, pieces)
    return Excerpt(content, spans_of(pieces)) if fits(content, budget) else None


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


def _candidates(text: str, ranked: Iterator[Passage], budget: Budget) -> tuple[list[Passage], bool]:
    """The best passages, as many as might fit, and whether others follow."""
    passages: list[Passage] = []
    chars = size = 0
    for passage in ranked:
        if chars > budget.chars or size > (budget.json_bytes or size):
            return passages, True
        passages.append(passage)
        chars += passage.end - passage.start
        size += json_size(text[passage.start : passage.end])
        if passage.stop:
            return passages, next(ranked, None) is not None
    return passages, False


def _cited_part(
    text: str, piece: Piece, names: dict[int, str], question: str, done: int, budget: Budget
) -> tuple[Piece, int]:
    """`_part_of`, under its place unless that would take half the room."""
    name = names.get(piece.start, "")
    size = json_size(f"\n[at {name}]\n")
    if not name or 2 * size > min(budget.chars, budget.json_bytes or budget.chars):
        return _part_of(text, piece, terms_of(question), done, budget)
    room = Budget(budget.chars - size, budget.json_bytes and budget.json_bytes - size)
    part, done = _part_of(text, piece, terms_of(question), done, room)
    return cited(text, [part], {part.start: name})[0], done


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


def _best_word(text: str, piece: Piece, terms: Terms) -> int:
    """Where the word starts that has the piece's rarest terms."""
    words = list(_WORD.finditer(text, piece.start, piece.end))
    whole = fold_words(text[piece.start : piece.end])
    values = {term: w / whole.count(term) for term, w in terms.weights.items() if term in whole}
    scores = [
        sum(value for term, value in values.items() if term in folded)
        for folded in fold_each([word[0] for word in words])
    ]
    return words[scores.index(max(scores))].start() if scores else piece.start


def _best_word_start(text: str, piece: Piece, terms: Terms) -> int:
    best = _best_word(text, piece, terms)
    if best - piece.start <= 40:
        return piece.start
    line = text.rfind("\n", best - 40, best) + 1
    if line:
        return line
    lead = [word.start() for word in _WORD.finditer(text, piece.start, best)][-_WORDS_BEFORE_BEST:]
    return next(start for start in (*lead, best) if best - start <= 30)
