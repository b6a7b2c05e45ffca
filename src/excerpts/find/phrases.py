"""Counts a phrase in a text and shows each match in its context."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice

from odysseus_web_mcp.excerpts.blocks import (
    PAGE_LINE,
    BlockKind,
    Span,
    TextBlock,
    find_blocks,
    trim_end,
)
from odysseus_web_mcp.excerpts.csv_header import csv_blocks, is_comma_separated
from odysseus_web_mcp.excerpts.find.nearest import nearest_wording
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.excerpts.find.remembered import remembered
from odysseus_web_mcp.excerpts.focus.entries import with_terms
from odysseus_web_mcp.excerpts.focus.stitching import (
    Piece,
    count_fitting,
    frame_of,
    shorten,
    spans_of,
    stitch,
)
from odysseus_web_mcp.excerpts.json_places import records_at
from odysseus_web_mcp.excerpts.places import name_places
from odysseus_web_mcp.excerpts.views.windows import SENTENCE_END, cluster_start, fits, room_beside
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt, Form, Places

NO_MATCH = "[No match. This is the nearest wording in the text.]\n"
_CONTEXT = 160  # characters on each side, at most
_RESUME = re.compile(r"[0-9]{1,9}")  # how many matches were shown
_BREAKS = tuple(map(re.compile, (r"\n\s*\n", SENTENCE_END, r"\n", r"\s")))
_LINE_BREAKS = _BREAKS[2:]
_csv_blocks = remembered(csv_blocks)


def find_phrase(
    text: str,
    phrase: str,
    budget: Budget,
    resume: str = "",
    places: Places | None = None,
    form: Form = Form.MARKDOWN,
    within: Span | None = None,
) -> Excerpt:
    """The matches not yet shown, each under a line that names its place if `places` is given."""
    if resume and not _RESUME.fullmatch(resume):
        raise ValueError("not a place in a list of matches")
    shown = int(resume or 0)
    by = places.by if places else ""
    has_fields = by == "pointer" or (by == "line" and is_comma_separated(text))
    top, bottom = within or (0, len(text))
    found = Occurrences(text[top:bottom], phrase, has_fields)
    if not found.count:
        if within:
            return Excerpt("", (), matches=0)
        return _no_match(text, phrase, found.near_miss(), budget, places, form)
    if shown >= found.count:
        return Excerpt("", (), matches=found.count)
    matches = ((top + start, top + end) for start, end in found.spans(shown))
    pieces, count = _fitting_pieces(text, matches, budget, places, form, within)
    shown += count
    resume = str(shown) if shown < found.count else ""
    return Excerpt(stitch(text, pieces), spans_of(pieces), resume, found.count)


def _no_match(
    text: str,
    phrase: str,
    near_miss: Span | None,
    budget: Budget,
    places: Places | None,
    form: Form,
) -> Excerpt:
    room = room_beside(NO_MATCH, budget)
    has_room = room.chars >= len(NO_MATCH)
    nearest = (near_miss or nearest_wording(text, phrase, form)) if has_room else None
    if not nearest:
        return Excerpt("", (), matches=0)
    pieces, _ = _fitting_pieces(text, [nearest], room, places, form)
    return Excerpt(NO_MATCH + stitch(text, pieces), spans_of(pieces), matches=0)


def _fitting_pieces(
    text: str,
    matches: Iterable[Span],
    budget: Budget,
    places: Places | None,
    form: Form,
    within: Span | None = None,
) -> tuple[list[Piece], int]:
    """The first matches in their context, and how many of them fit: at least one."""
    contexts = _Contexts(text, budget, form, places, within)
    spans: list[Span] = []
    pieces: list[Piece] = []  # one for each match; matches that are close share their context
    chars = 0
    records = {}
    if places and places.by == "pointer" and not within:
        matches = list(islice(matches, budget.chars + 1))
        records = records_at(text, [start for start, _ in matches])
    for match in matches:
        record = records.get(match[0])
        if record and match[1] <= record[1] and chars <= budget.chars:
            piece = Piece(*record)
            chars += 0 if pieces and pieces[-1] == piece else record[1] - record[0]
        elif pieces and match[1] <= pieces[-1].end - _CONTEXT // 4:
            piece = pieces[-1]
        elif chars > budget.chars:
            break
        else:
            piece = contexts.context(match, _CONTEXT)
            chars += max(0, piece.end - max(piece.start, pieces[-1].end if pieces else 0))
        spans.append(match)
        pieces.append(piece)
        if len(pieces) > budget.chars:
            break
    blocks = {start: contexts.block_at(start) for start, _ in spans}
    names = name_places(text, [start for start, _ in spans], places, blocks) if places else []
    if names:
        pieces = _labelled(text, pieces, spans, names)
    count = count_fitting(text, pieces, budget)
    if count:
        return pieces[:count], count
    return [contexts.fitting_context(spans[0], tuple(names[:1]))], 1


def _labelled(text: str, pieces: list[Piece], matches: list[Span], names: list[str]) -> list[Piece]:
    """Names each new place before the first text that is shown for it."""
    labelled: list[Piece] = []
    label_at = shown_to = previous_end = 0
    for number, (piece, match, name) in enumerate(zip(pieces, matches, names, strict=True)):
        is_new = not number or name != names[number - 1]
        if piece.start >= shown_to:
            starts = [start for start, _ in piece.frame if start >= shown_to]
            label_at = min([piece.start, *starts]) if is_new else label_at
        elif is_new:
            line_start = text.rfind("\n", previous_end, match[0]) + 1
            label_at = line_start or label_at
        labelled.append(piece._replace(places=(name,), label_at=label_at) if is_new else piece)
        shown_to, previous_end = max(shown_to, piece.end), match[1]
    return labelled


class _Contexts:
    """Chooses the text to show around each match."""

    def __init__(
        self, text: str, budget: Budget, form: Form, places: Places | None, within: Span | None
    ) -> None:
        self._top, self._bottom = within or (0, len(text))
        self._text = text
        self._budget = budget
        is_file = places is not None and places.by == "line"
        blocks = (is_file and form is Form.PLAIN and _csv_blocks(text)) or find_blocks(text, form)
        if places and not is_file:
            blocks = with_terms(text, blocks, places.anchors)
        self._blocks = blocks or [TextBlock(0, len(text), BlockKind.PROSE, ())]
        self._starts = [(block.wrapper or [block])[0][0] for block in self._blocks]

    def block_at(self, offset: int) -> TextBlock:
        return self._blocks[self._number_at(offset)]

    def fitting_context(self, match: Span, places: tuple[str, ...]) -> Piece:
        """As much context as one reply holds. The match itself is the last thing to be cut."""
        pieces = [self.context(match, reach) for reach in (_CONTEXT, 80, 40, 20, 0)]
        labelled = [
            piece._replace(places=places, label_at=min((piece[:2], *piece.frame))[0])
            for piece in (*pieces, Piece(*match))
        ]
        for piece in (*labelled, pieces[-1], Piece(*match)):
            if fits(stitch(self._text, [piece]), self._budget):
                return piece
        return shorten(self._text, pieces[-1], self._budget)

    def context(self, match: Span, reach: int) -> Piece:
        start, end = match
        first, last = self._number_at(start), self._number_at(end - 1)
        opening, closing = self._blocks[first], self._blocks[last]
        frame = frame_of(self._text, opening, self._budget, depth=1)
        if opening.kind is BlockKind.TITLE:
            frame = tuple(span for span in frame if PAGE_LINE.match(self._text, span[0]))
        if last != first:
            frame += closing.wrapper[1:]  # or the match would leave a fence open
        floor, ceiling = self._earliest(first, start - reach), self._latest(last, end + reach)
        floor, ceiling = max(floor, self._top), min(ceiling, self._bottom)
        return Piece(
            self._context_start(start, min(start, floor), reach, opening.kind),
            self._context_end(end, max(end, ceiling), reach, closing.kind),
            frame,
        )

    def _number_at(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)

    # Context runs on through neighbouring prose, but not into another section, code or a table.

    def _earliest(self, number: int, wanted: int) -> int:
        blocks = self._blocks
        while (
            number
            and blocks[number - 1].start >= wanted
            and blocks[number].kind is blocks[number - 1].kind is BlockKind.PROSE
        ):
            number -= 1
        return blocks[number].start

    def _latest(self, number: int, wanted: int) -> int:
        blocks = self._blocks
        while (
            number + 1 < len(blocks)
            and blocks[number].kind in (BlockKind.PROSE, BlockKind.TITLE)
            and blocks[number + 1].kind is BlockKind.PROSE
            and (blocks[number + 1].end <= wanted or blocks[number].kind is BlockKind.TITLE)
        ):
            number += 1
        return blocks[number].end

    def _context_start(self, start: int, floor: int, reach: int, kind: BlockKind) -> int:
        if start - reach <= floor:
            return floor
        for pattern in _BREAKS if kind is BlockKind.PROSE else _LINE_BREAKS:
            found = pattern.search(self._text, start - reach, start)
            if found:
                return found.end()
        return cluster_start(self._text, start - reach, floor)

    def _context_end(self, end: int, ceiling: int, reach: int, kind: BlockKind) -> int:
        if end + reach >= ceiling:
            return ceiling
        for pattern in _BREAKS if kind is BlockKind.PROSE else _LINE_BREAKS:
            stops = list(pattern.finditer(self._text, end, end + reach))
            if stops:
                return trim_end(self._text, end, stops[-1].end())
        return cluster_start(self._text, end + reach, end - 1)
