"""Reads a table's column titles, which may wrap, and may stand over several columns.

Titles come in rows, as printed. One that stands over several columns is in each, and one that is
as tall as several rows is in each.
"""

import re
from collections.abc import Sequence
from itertools import product, takewhile

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, Word
from odysseus_web_mcp.extract.pdf.tables.columns import (
    columns_under,
    nearest_column,
    walled_columns,
)
from odysseus_web_mcp.extract.pdf.tables.grid import Grid, is_figure
from odysseus_web_mcp.extract.pdf.tables.rules import Rules

_MOST_LINES = 12
_NO_VALUE = re.compile(r"[-–—.…*†‡#]+|\(?n[./]?a\.?\)?", re.IGNORECASE)
_YEARS = re.compile(r"(?:19|20)\d\d(?:\W+\d{1,4})*\W*")


def count_title_lines(rows: Sequence[list[TextLine]], columns: Sequence[Box], rules: Rules) -> int:
    """They end at the first rule across every column, or else where figures start or bold ends."""

    def has_label(row: list[TextLine]) -> bool:
        return row[0].box.left < columns[0].right

    def is_data(row: list[TextLine]) -> bool:
        values = row[1:] if has_label(row) else row
        amounts = [p for p in values if is_figure(p.words) and not _YEARS.fullmatch(p.text)]
        blanks = sum(bool(_NO_VALUE.fullmatch(piece.text)) for piece in values)
        return len(amounts) >= max(1, (len(values) - blanks) / 2)

    top = rows[: _MOST_LINES + 1]
    data = [index for index, row in enumerate(top) if is_data(row)]
    for end in range(1, len(top)):
        if sum(index < end and has_label(top[index]) for index in data) > 1:
            break
        under = rules.between(top[end - 1][0].middle, top[end][0].middle)
        is_ruled = all(any(r.left < col.x < r.right for r in under) for col in columns)
        if is_ruled and any(len(row) > 1 for row in top[:end]):
            if rules.down or end <= max(2, 0.6 * len(rows)):
                return end
            break
    labelled = next((index for index, row in enumerate(top) if has_label(row)), 0)
    end = data[0] if data and data[0] <= 5 else min(labelled + 1, 4)
    bold = len(list(takewhile(lambda row: all(piece.bold for piece in row), top)))
    if not data and 1 < bold < min(6, len(rows) / 2):
        end = bold
    while end > 1 and len(top[end - 1]) == 1 and has_label(top[end - 1]):  # a section's title
        end -= 1
    return max(end, 1) if end < len(rows) else 0


def read_titles(rows: Sequence[list[TextLine]], columns: Sequence[Box], rules: Rules) -> Grid:
    stacks: list[list[list[Word]]] = [[] for _ in columns]  # each column's titles, from the top
    spans: dict[int, tuple[list[int], TextLine]] = {}  # each column's last piece, and its columns
    for number, row in enumerate(rows):
        below = [piece for later in rows[number + 1 :] for piece in later]
        for piece, span in zip(row, _spans(row, below, columns, rules), strict=True):
            above_span, above = spans.get(span[0], ([], piece))
            is_same = all(spans.get(index, ([],))[0] == span for index in span)
            if above_span and is_same and not _is_ruled_off(above, piece, rules):
                stacks[span[0]][-1] += piece.words
            else:
                cell = list(piece.words)
                depth = max(len(stacks[index]) for index in span)
                for index in span:
                    _lengthen(stacks[index], depth)
                    stacks[index].append(cell)
            spans |= dict.fromkeys(span, (span, piece))
    depth = max(map(len, stacks))
    for stack in stacks:
        _lengthen(stack, depth)
    return [list(row) for row in zip(*stacks, strict=True)]


def _lengthen(stack: list[list[Word]], depth: int) -> None:
    stack += [stack[-1] if stack else []] * (depth - len(stack))


def _is_ruled_off(above: TextLine, piece: TextLine, rules: Rules) -> bool:
    return any(r.left < piece.box.x < r.right for r in rules.between(above.middle, piece.middle))


def _spans(
    row: list[TextLine], below: list[TextLine], columns: Sequence[Box], rules: Rules
) -> list[list[int]]:
    """The columns that each piece of a printed row stands over."""
    spans = [columns_under(p.box, columns) or [nearest_column(p.box, columns)] for p in row]
    groups = _even_groups(row, columns) if below and not rules.down else []
    if groups:
        return groups
    for index, piece in enumerate(row):
        walled = walled_columns(piece.box, columns, rules)
        rivals = {n for span in spans[:index] + spans[index + 1 :] for n in span}
        has_walls = 0 < len(walled) < len(columns)
        if has_walls and (len(walled) == 1 or rivals.isdisjoint(walled)):
            # Under one pair of rules, a first line may still belong to one column.
            if len(walled) == 1 or below or not _lines_up(piece, columns[spans[index][0]]):
                spans[index] = walled
            continue
        if not below or spans[index] == [0]:
            own = [n for n in spans[index] if n not in rivals]
            spans[index] = own or [nearest_column(piece.box, columns)]
            continue
        rule = _rule_under(piece, below, rules)
        if rule:
            room = [n for n, column in enumerate(columns) if rule.left < column.x < rule.right]
            if room and rivals.isdisjoint(room) and (room[0] or len(row) == 1):
                spans[index] = room
                continue
        elif len(spans[index]) == 1 and _lines_up(piece, columns[spans[index][0]], below):
            continue
        spans[index] = _centred(piece, spans[index], rivals | {0}, columns)
    return spans


def _even_groups(row: list[TextLine], columns: Sequence[Box]) -> list[list[int]]:
    """Titles that are each centred over the same number of columns, as most are. Or nothing."""
    labels = [[0]] if row[0].box.left < columns[0].right else []
    titles = row[len(labels) :]
    if len(titles) < 2 or len(columns) - 1 < 2 * len(titles) or (len(columns) - 1) % len(titles):
        return []
    width = (len(columns) - 1) // len(titles)
    groups = [list(range(start, start + width)) for start in range(1, len(columns), width)]
    for title, group in zip(titles, groups, strict=True):
        first, last = columns[group[0]], columns[group[-1]]
        is_between = first.x + 2 < title.box.x < last.x - 2
        if not is_between or _lines_up(title, last) or _lines_up(title, first):
            return []
    return labels + groups


def _lines_up(piece: TextLine, column: Box, below: Sequence[TextLine] = ()) -> bool:
    boxes = [column, *(other.box for other in below if other.box.overlap(piece.box) > 0)]
    own = piece.box
    return any(
        min(abs(own.left - box.left), abs(own.x - box.x), abs(own.right - box.right)) < 2.5
        for box in boxes
    )


def _rule_under(piece: TextLine, below: list[TextLine], rules: Rules) -> Box | None:
    """One that comes before any more text."""
    lower = [other.middle for other in below if other.box.overlap(piece.box) > 0]
    under = rules.between(piece.middle, min(lower, default=below[-1].middle))
    return next((rule for rule in under if rule.left < piece.box.x < rule.right), None)


def _centred(
    piece: TextLine, span: list[int], taken: set[int], columns: Sequence[Box]
) -> list[int]:
    """The widest run of free columns that has the piece over its middle."""
    first, last = span[0], span[-1]
    while first - 1 not in taken and first > 0:
        first -= 1
    while last + 1 not in taken and last + 1 < len(columns):
        last += 1

    def cost(ends: tuple[int, int]) -> float:
        left, right = columns[ends[0]].left, columns[ends[1]].right
        return abs((left + right) / 2 - piece.box.x) - 0.5 * piece.size * (ends[1] - ends[0])

    start, end = min(product(range(first, span[0] + 1), range(span[-1], last + 1)), key=cost)
    return list(range(start, end + 1))
