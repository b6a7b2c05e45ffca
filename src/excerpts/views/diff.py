"""Shows what changed between two texts: only the lines that differ, under their headings.

    ## Version 2.1

    - Fixed a crash.
    + Fixed a crash on empty files.

Blank lines, trailing spaces and a PDF's page lines are not compared.

A very long line is compared by its sentences. Each change comes under its headings and its table's
header, and a bare value, such as "Down", with the short line before it.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from odysseus_web_mcp.excerpts.blocks import PAGE_LINE, BlockKind, Span, TextBlock, find_blocks
from odysseus_web_mcp.excerpts.csv_header import csv_blocks
from odysseus_web_mcp.excerpts.focus.stitching import GAP
from odysseus_web_mcp.excerpts.views.windows import SENTENCE_END
from odysseus_web_mcp.messages.excerpts import Form

# Whatever a reader may show as a line break ends a line, or the next one would lack its mark.
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_PRINTED = re.compile(r"\(printed .{1,30}\)")  # a page's own number, under its page line
_LONGEST_UNIT = 600
# A long line is cut where its own content says, so an edit doesn't move the later cuts.
_CUTS = tuple(map(re.compile, (rf"{SENTENCE_END}|[}}\]],", r"[,>，、]", r"\s")))
_LONGEST_LABEL = 100
_LONGEST_CONTEXT = 500
_WINDOW = 8000  # units aligned at a time; the cost of each alignment is the square of this

Change = tuple[range, range]  # the units removed, and those added in their place


class _Side:
    """One of the two texts, cut into the units that are compared: lines, or parts of long ones."""

    def __init__(self, text: str, form: Form, is_file: bool) -> None:
        self.text = text
        lines = (x for x in _LINE.finditer(text) if form is not Form.PAGED or not _names_page(x[0]))
        self.spans = [span for line in lines for span in _units(text, *line.span())]
        self.units = [text[start:end].rstrip() for start, end in self.spans]
        blocks = (is_file and csv_blocks(text)) or find_blocks(text, form)
        self._blocks = blocks or [TextBlock(0, 0, BlockKind.PROSE, ())]
        self._starts = [(block.wrapper or [block])[0][0] for block in self._blocks]

    def lines(self, numbers: range) -> Iterator[tuple[int, str]]:
        """These units, with the parts of one line joined again. Each has its first's number."""
        spans = self.spans
        firsts = [n for n in numbers if n == numbers.start or spans[n - 1][1] != spans[n][0]]
        for first, after in pairwise([*firsts, numbers.stop]):
            yield first, self.text[spans[first][0] : spans[after - 1][1]].rstrip()

    def block(self, number: int) -> TextBlock:
        return self._blocks[max(0, bisect_right(self._starts, self.spans[number][0]) - 1)]

    def context(self, number: int) -> list[str]:
        """The first line of each heading and table header above a unit."""
        block = self.block(number)
        header = block.wrapper if block.kind is BlockKind.TABLE else ()
        return [
            self.first_line(span)
            for span in (*block.titles, *header)
            if span[1] <= self.spans[number][0]
        ]

    def first_line(self, span: Span) -> str:
        lines = self.text[span[0] : min(span[1], span[0] + _LONGEST_CONTEXT)].splitlines()
        return next((line for line in lines if line.strip("=")), "").rstrip()

    def keys(self, repeated: set[str]) -> list[object]:
        """A line that occurs often, such as "### Fixed", is told apart by its nearest headings."""
        return [
            (unit, *self._sections(number)) if unit in repeated else unit
            for number, unit in enumerate(self.units)
        ]

    def _sections(self, number: int) -> list[str]:
        titles = map(self.first_line, self.block(number).titles[-2:])
        return [title for title in titles if not title.startswith(("# ", "[Page "))]


def diff(old: str, new: str, form: Form = Form.MARKDOWN, is_file: bool = False) -> str:
    """Empty if nothing differs. A text that `is_file` may be CSV."""
    if old == new:
        return ""
    before, after = _Side(old, form, is_file), _Side(new, form, is_file)
    repeated = {
        unit for side in (before, after) for unit, n in Counter(side.units).items() if n > 1
    }
    ids: dict[object, int] = {}
    old_ids, new_ids = (
        [ids.setdefault(key, len(ids)) for key in side.keys(repeated)] for side in (before, after)
    )
    writer = _Writer(repeated)
    for removed, added in _changes(old_ids, new_ids):
        if before.units[removed.start : removed.stop] != after.units[added.start : added.stop]:
            writer.write((before, removed, "-"), (after, added, "+"))
    return "\n".join(writer.lines).strip("\n")


def _names_page(line: str) -> bool:
    return bool(PAGE_LINE.match(line) or _PRINTED.fullmatch(line))


def _units(text: str, start: int, end: int, level: int = 0) -> Iterator[Span]:
    if end - start <= _LONGEST_UNIT or level == len(_CUTS):
        if not text[start:end].isspace():
            yield start, end
        return
    cuts = (found.end() for found in _CUTS[level].finditer(text, start, end))
    for first, last in pairwise([start, *cuts, end]):
        if first < last:
            yield from _units(text, first, last, level + 1)


def _changes(old: Sequence[int], new: Sequence[int]) -> Iterator[Change]:
    old_at = new_at = 0
    for old_same, new_same in (*_unchanged(old, new), (len(old), len(new))):
        if old_at < old_same or new_at < new_same:
            yield range(old_at, old_same), range(new_at, new_same)
        old_at, new_at = old_same + 1, new_same + 1


def _unchanged(old: Sequence[int], new: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Pairs of equal units, in order. A window at a time, so the cost is linear in the length."""
    shared = set(old) & set(new)
    old_kept = [number for number, unit in enumerate(old) if unit in shared]
    new_kept = [number for number, unit in enumerate(new) if unit in shared]
    i = j = 0
    while i < len(old_kept) and j < len(new_kept):
        left = [old[number] for number in old_kept[i : i + _WINDOW]]
        right = [new[number] for number in new_kept[j : j + _WINDOW]]
        from rapidfuzz.distance import Indel  # `focus` should not wait for it to load

        blocks = Indel.editops(left, right).as_matching_blocks()
        pairs = [(block.a + n, block.b + n) for block in blocks for n in range(block.size)]
        is_last = len(left) < _WINDOW and len(right) < _WINDOW
        # The far half of a window is aligned again, with what follows it.
        sure = [pair for pair in pairs if is_last or max(pair) < _WINDOW // 2]
        rest = pairs[len(sure) :]
        yield from ((old_kept[i + a], new_kept[j + b]) for a, b in sure)
        if is_last:
            return
        if rest:
            i, j = i + rest[0][0], j + rest[0][1]
        else:
            a, b = sure[-1] if sure else (-1, -1)
            i += _WINDOW // 2 if len(left) == _WINDOW else a + 1
            j += _WINDOW // 2 if len(right) == _WINDOW else b + 1


class _Writer:
    """Collects the lines of the diff, and adds each heading that is not yet above them."""

    def __init__(self, repeated: set[str]) -> None:
        self.lines: list[str] = []
        self._repeated = repeated
        self._above: list[str] = []

    def write(self, *parts: tuple[_Side, range, str]) -> None:
        is_first = True
        for side, numbers, sign in parts:
            for number, line in side.lines(numbers):
                has_context = self._add_context(side, number)
                if is_first and not has_context and self.lines:
                    self.lines.append(GAP)
                if is_first:
                    self._add_label(side, number)
                is_first = False
                self.lines.append(f"{sign} {line}")

    def _add_context(self, side: _Side, number: int) -> bool:
        context, block = side.context(number), side.block(number)
        known = next(
            (n for n, line in enumerate(context) if self._above[n : n + 1] != [line]), len(context)
        )
        missing = context[known:]
        if block.kind is BlockKind.TITLE:
            context.append(side.first_line((block.start, block.end)))
        elif block.kind is BlockKind.TABLE and side.spans[number][0] < block.start:
            context.append(side.first_line(block.wrapper[0]))
        elif not missing and any(line.startswith("#") for line in self._above[len(context) :]):
            missing = context[-1:]  # this is not part of the subsection that was shown last
        self._above = context
        if missing:
            self.lines += ["", *map(_as_context, missing)]
        return bool(missing)

    def _add_label(self, side: _Side, number: int) -> None:
        """A bare value such as "Down" means little without the short line before it."""
        unit, label = side.units[number], side.units[number - 1] if number else ""
        is_bare = unit in self._repeated or (len(unit) < 20 and unit.isascii() and " " not in unit)
        is_prose = side.block(number).kind is BlockKind.PROSE
        if is_bare and is_prose and 0 < len(label) <= _LONGEST_LABEL and label not in self._above:
            self.lines.append(f"  {label}")


def _as_context(line: str) -> str:
    """Indented unless it is a heading, so that it can't pass for a change."""
    return line if line.startswith(("#", "[Page ")) else f"  {line}"
