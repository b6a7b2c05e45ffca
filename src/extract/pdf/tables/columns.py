"""Finds a table's columns, from its vertical rules and the white space that runs down it.

Lines are cut into pieces at each rule and each gap that is wider than a space. White space parts
two columns if at least as many rows have a piece on each side of it as have one across it.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import accumulate, pairwise

from odysseus_web_mcp.extract.pdf.geometry import (
    Box,
    TextLine,
    Word,
    group_rows,
    split_where,
    union,
)
from odysseus_web_mcp.extract.pdf.layout.paragraphs import BULLET
from odysseus_web_mcp.extract.pdf.tables.grid import is_figure
from odysseus_web_mcp.extract.pdf.tables.rules import Rules

_FILLER = re.compile(r"\.{3,}|[-_=]{5,}")  # leader dots, and a typed rule
_PREFIX = re.compile(r"[$€£¥<>≤≥±]")
_SUFFIX = re.compile(r"%|\)|\*+")
_ITEM_MARK = re.compile(r"\(?\w{1,2}[.)]|[^\w\s]|o")
_MOST_GUTTERS = 80


def cut_into_pieces(lines: Sequence[TextLine], rules: Rules) -> list[list[TextLine]]:
    """The printed rows from the top, each as its pieces from the left."""
    rows = []
    for row in group_rows(lines):
        walls = rules.walls(row[0].box.y)
        pieces: list[list[Word]] = []
        for line in row:
            words = [word for word in line.words if not _is_filler(word, row)]
            for word in words:
                if not pieces or _is_cut(pieces[-1], word, walls, word is words[0]):
                    pieces.append([])
                pieces[-1].append(word)
        whole = {tuple(line.words): line for line in row}
        if pieces:
            rows.append([whole.get(tuple(words)) or TextLine(words) for words in pieces])
    return rows


def has_cells(row: Sequence[TextLine]) -> bool:
    """Whether a printed row has wide gaps, or figures that stand closely side by side."""
    if len(row) > 1:
        return True
    pairs = pairwise(row[0].words[-4:])
    return sum(b.box.left - a.box.right > 0.4 * a.size and is_figure([b]) for a, b in pairs) > 1


def is_typed_rule(row: Sequence[TextLine]) -> bool:
    return all(_FILLER.fullmatch(word.text) for line in row for word in line.words)


def _is_filler(word: Word, row: Sequence[TextLine]) -> bool:
    """Three dots alone are a value: "not applicable"."""
    if not _FILLER.fullmatch(word.text):
        return False
    if word.text[0] == ".":
        return word.box.width > 2 * word.size
    return is_typed_rule(row)


def _is_cut(piece: list[Word], word: Word, walls: list[float], starts_line: bool) -> bool:
    last = piece[-1]
    if walls and bisect(walls, last.box.x) != bisect(walls, word.box.x):
        return True
    gap = (word.box.left - last.box.right) / max(word.size, last.size)
    if gap < 0.4 and not starts_line:
        return False
    if _PREFIX.fullmatch(last.text) and is_figure([word]):
        return False
    is_mark = BULLET.fullmatch(last.text) or (walls and _ITEM_MARK.fullmatch(last.text))
    if is_mark and gap < 2.5 and len(piece) == 1 and not is_figure([word]):
        return False
    if gap < 1.5 and _SUFFIX.fullmatch(word.text) and is_figure([last]):
        return False
    if starts_line or gap > 0.9 or (is_figure([last]) and is_figure([word])):
        return True
    advances = (each.box.width / len(each.text) / each.size for each in (last, word))
    if all(abs(advance - gap) < 0.05 for advance in advances):  # one space of a fixed-width font
        return False
    return not last.space_after and (gap > 0.5 or is_figure([word]))


def find_columns(rows: Sequence[list[TextLine]], rules: Rules) -> list[Box]:
    """From the left, each as the box of the pieces that lie in it alone."""
    levels = _levels(rows)
    pieces = [piece for level in levels for piece in level]
    whole = union(piece.box for piece in pieces)
    inner = (rule for rule in rules.down if whole.left < rule.left < whole.right)
    walls = sorted({rule.left for rule in inner if rule.meets(whole)})
    # A title across the table says nothing about its columns.
    voters = [level for level in levels if len(level) > 1]
    edges = list(walls)
    for left, right in pairwise([whole.left - 1, *walls, whole.right + 1]):
        inside = [
            [piece for piece in level if left - 1 < piece.box.left and piece.box.right < right + 1]
            for level in voters
        ]
        edges += _gutters([level for level in inside if level], is_ruled=bool(walls))
    edges.sort()
    columns: dict[int, list[Box]] = {}
    for piece in pieces if walls else (piece for level in voters for piece in level):
        first, last = _reach(piece, edges)
        if first == last:
            columns.setdefault(first, []).append(piece.box)
    return [union(columns[index]) for index in sorted(columns)]


def narrowed(columns: Sequence[Box], rows: Sequence[list[TextLine]]) -> list[Box]:
    """The same columns, as wide as these rows alone make them."""
    boxes: dict[int, list[Box]] = {}
    for piece in (piece for row in rows[:30] for piece in row):
        under = columns_under(piece.box, columns)
        if len(under) == 1:
            boxes.setdefault(under[0], []).append(piece.box)
    return [union(boxes.get(index, [column])) for index, column in enumerate(columns)]


def _levels(rows: Sequence[list[TextLine]]) -> list[list[TextLine]]:
    """Rows that share some height are one: a figure may be centred beside a label of two lines."""
    levels = split_where(
        rows, lambda above, row: row[0].baseline - above[-1][0].baseline > 0.8 * row[0].size
    )
    return [[piece for row in level for piece in row] for level in levels]


def _reach(piece: TextLine, edges: Sequence[float]) -> tuple[int, int]:
    slack = min(1.5, piece.box.width / 2)
    return bisect(edges, piece.box.left + slack), bisect(edges, piece.box.right - slack)


def _valleys(levels: Sequence[list[TextLine]]) -> Iterator[tuple[float, float]]:
    """The middle and the width of each place where fewer pieces lie than on either side."""
    changes = sorted(
        change
        for level in levels
        for piece in level
        for change in ((piece.box.left, 1), (piece.box.right, -1))
    )
    depths = list(accumulate(step for _, step in changes))
    for depth, ((left, step), (right, next_step)) in zip(depths, pairwise(changes), strict=False):
        if step < 0 < next_step and depth <= len(levels) / 2:
            yield (left + right) / 2, right - left


def _gutters(levels: Sequence[list[TextLine]], is_ruled: bool) -> list[float]:
    if all(len(level) < 2 for level in levels):
        return []
    widths = dict(_valleys(levels))
    edges = sorted(nlargest(_MOST_GUTTERS, widths, key=widths.__getitem__))
    while edges:
        crossed: Counter[int] = Counter()
        parted: Counter[int] = Counter()
        titled: set[int] = set()
        for level in levels:
            reaches = {_reach(piece, edges) for piece in level}
            crossed.update({index for first, last in reaches for index in range(first, last)})
            filled = {first for first, last in reaches if first == last}
            parted.update(index for index in filled if index + 1 in filled)
            if is_ruled and not any(is_figure(piece.words) for piece in level):
                titled.update(index for index in filled if index + 1 in filled)
        # Between two rules, it takes a clear gap through several rows to part them again.
        least, margin = (max(2, 0.3 * len(levels)), 3) if is_ruled else (1, 1)
        weak = [n for n in range(len(edges)) if parted[n] < max(least, margin * crossed[n])]
        if is_ruled and not weak:  # "12 (3%)" is one cell, unless each part has its title
            weak = [n for n, x in enumerate(edges) if n not in titled and widths[x] < 12]
        if not weak:
            break
        worst = max(weak, key=lambda n: (crossed[n], -parted[n], -widths[edges[n]]))
        del edges[worst]
    return edges


def columns_under(box: Box, columns: Sequence[Box]) -> list[int]:
    left, right = box.left + 0.5, box.right - 0.5
    return [n for n, column in enumerate(columns) if column.left < right and left < column.right]


def nearest_column(box: Box, columns: Sequence[Box]) -> int:
    return max(range(len(columns)), key=lambda index: columns[index].overlap(box))


def walled_columns(box: Box, columns: Sequence[Box], rules: Rules) -> list[int]:
    """Those between the vertical rules to the left and right of the box."""
    walls = rules.walls(box.y)
    own = bisect(walls, box.x)
    return [index for index, column in enumerate(columns) if bisect(walls, column.x) == own]
