"""Joins parts of a text into one excerpt: in page order, with headings, and the gaps marked.

A part comes with its headings, page line, table header or fences. A page's own `[…]` or `[at #…]`
gets a backslash, so that it can't pass for ours. A line of a difference that is shown from its
middle keeps its sign.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import NON_SPACE, PAGE_LINE, Span, TextBlock, trim_end
from odysseus_web_mcp.excerpts.views.windows import farthest_end, fits, natural_end, room_beside
from odysseus_web_mcp.messages.excerpts import Budget

GAP = "[…]"
_LONGEST_BLANK = 40  # more white space than this between two parts is shortened
_DIFF_MARK_CHARS = len("+ ")
_WIDEST_GAP = f"\n\n{GAP}\n\n"
# The text's own look-alikes of the marks that we add.
_FALSE_MARK = re.compile(r"\[(?=…\]|\s{0,3}(?:at\s{1,3}#|no match))", re.IGNORECASE)


class Diff(str):
    """A text that `diff` wrote. Every part of a line is shown with that line's mark."""


class Piece(NamedTuple):
    """A part of the text to show."""

    start: int
    end: int
    frame: tuple[Span, ...] = ()  # the headings, table header or fences to show with it
    places: tuple[str, ...] = ()  # where its matches are, as fragments
    label_at: int = 0  # the offset before which the places are named


def frame_of(text: str, block: TextBlock, budget: Budget, depth: int = 6) -> tuple[Span, ...]:
    """The block's wrapper, page line and nearest `depth` headings, in half the budget."""
    half = Budget(budget.chars // 2, budget.json_bytes and budget.json_bytes // 2)
    page = block.titles[:1] if block.titles and PAGE_LINE.match(text, block.titles[0][0]) else ()
    titles = block.titles[len(page) :][-depth:]
    choices = [page + titles[outermost:] + block.wrapper for outermost in range(len(titles) + 1)]
    for frame in (*choices, page or titles[-1:]):
        if sum(end - start for start, end in frame) <= half.chars and fits(
            _WIDEST_GAP.join(text[start:end] for start, end in frame), half
        ):
            return frame
    return ()


def stitch(text: str, pieces: Iterable[Piece], mark_ends: bool = True) -> str:
    pieces = list(pieces)
    spans = merged(span for piece in pieces for span in ((piece.start, piece.end), *piece.frame))
    if isinstance(text, Diff):
        return _stitch_diff(text, spans)
    labels: dict[int, list[str]] = {}
    for piece in pieces:
        if piece.places:
            labels.setdefault(piece.label_at, []).extend(piece.places)
    parts: list[str] = []
    position = 0
    for start, end in _cut_at(spans, sorted(labels)):
        skipped = NON_SPACE.search(text, position, start)
        if not parts:
            parts.append(GAP + _space_before(text, start) if skipped and mark_ends else "")
        elif skipped:
            parts.append(_space_after(text, position) + GAP + _space_before(text, start))
        elif start - position > _LONGEST_BLANK:
            parts.append(_space_after(text, position))
        else:
            parts.append(text[position:start])
        if start in labels:
            before = "".join(parts[-2:])
            opening = "\n" if before and not before.endswith("\n") else ""
            parts.append(f"{opening}[at {_spell(labels[start])}]\n")
        parts.append(escape_marks(text[start:end]))
        position = end
    if mark_ends and NON_SPACE.search(text, position):
        parts.append(_space_after(text, position) + GAP)
    return "".join(parts)


def escape_marks(text: str) -> str:
    return _FALSE_MARK.sub(r"\\[", text)


def _stitch_diff(text: str, spans: Iterable[Span]) -> str:
    """The rest of a line is written `- […] rest`. Gaps between lines have a line of their own."""
    lines: list[str] = []
    position = 0
    for start, end in spans:
        line = text.rfind("\n", 0, start) + 1
        if lines and line < position:
            skipped = NON_SPACE.search(text, position, start)
            lines[-1] += f" {GAP} " if skipped else " "
        else:
            _add_gaps(lines, text, position, line)
            head = text[line : line + _DIFF_MARK_CHARS]
            if start - line <= _DIFF_MARK_CHARS:
                start, head = line, ""
            else:
                head = f"{head if head in ('- ', '+ ') else '  '}{GAP} "
            lines.append(head)
        # A line that is only a gap mark is the diff's own, since the page's lines have a mark.
        first, *rest = (
            each if each == GAP and (number or start == line) else escape_marks(each)
            for number, each in enumerate(text[start:end].split("\n"))
        )
        lines[-1] += first
        lines += rest
        position = end
    _add_gaps(lines, text, position, len(text))
    return "\n".join(each for above, each in pairwise(["", *lines]) if not above == each == GAP)


def _add_gaps(lines: list[str], text: str, start: int, end: int) -> None:
    """Marks what is left out: the end of the last line, and whole lines after it."""
    line_end = text.find("\n", start, end) if lines else start
    line_end = end if line_end < 0 else line_end
    if NON_SPACE.search(text, start, line_end):
        lines[-1] += f" {GAP}"
    if NON_SPACE.search(text, line_end, end):
        lines.append(GAP)


def _cut_at(spans: Iterable[Span], offsets: list[int]) -> Iterator[Span]:
    for start, end in spans:
        inside = offsets[bisect_right(offsets, start) : bisect_left(offsets, end)]
        yield from pairwise([start, *inside, end])


def _spell(places: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(places))


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def spans_of(pieces: Iterable[Piece]) -> tuple[Span, ...]:
    return tuple(merged((piece.start, piece.end) for piece in pieces))


def count_fitting(
    text: str,
    pieces: Sequence[Piece],
    budget: Budget,
    label: Callable[[Sequence[Piece]], Sequence[Piece]] = list,
) -> int:
    """How many of the first pieces fit the budget, once labelled and stitched."""

    def is_over(count: int) -> bool:
        return not fits(stitch(text, label(pieces[:count])), budget)

    if not is_over(len(pieces)):
        return len(pieces)
    return bisect_left(range(1, len(pieces)), True, key=is_over)


def shorten(text: str, piece: Piece, budget: Budget) -> Piece:
    """The start of a piece, never empty, that fits the budget once stitched."""
    for frame in (piece.frame, ()):
        overhead = "".join(text[start:end] + _WIDEST_GAP for start, end in frame)
        overhead += f"{GAP}\n\n" * (4 if isinstance(text, Diff) else 2)
        reach = min(piece.end, piece.start + budget.chars)
        overhead += " " * len(_FALSE_MARK.findall(text, piece.start, reach))  # their backslashes
        room = room_beside(overhead, budget)
        if frame and (room.chars < 12 or (room.json_bytes is not None and room.json_bytes < 48)):
            continue
        end = farthest_end(text, piece.start, piece.end, room)
        if end < piece.end:
            end = natural_end(text, piece.start, end)
        last = trim_end(text, piece.start, end)
        short = Piece(piece.start, last if last > piece.start else end, frame)
        if fits(stitch(text, [short]), budget):
            break
    return short


def _space_after(text: str, offset: int) -> str:
    nearby = text[offset : offset + _LONGEST_BLANK]
    return _spacing(nearby[: len(nearby) - len(nearby.lstrip())])


def _space_before(text: str, offset: int) -> str:
    nearby = text[max(0, offset - _LONGEST_BLANK) : offset]
    return _spacing(nearby[len(nearby.rstrip()) :])


def _spacing(blank: str) -> str:
    """A space, a line break or a blank line: whichever the text itself has beside the gap."""
    return "\n" * min(2, blank.count("\n")) or " "
