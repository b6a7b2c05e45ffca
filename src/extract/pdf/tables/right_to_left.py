"""Tables on a right-to-left page, whose other text comes from pypdf as plain lines.

Mirrored, the page is like any other to the code that finds tables. A table replaces pypdf's lines
only if the two readings have the same words. Case: test_a_right_to_left_table.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from odysseus_web_mcp.extract.pdf.engines.engine import Table
from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, Word, group_rows, same_row
from odysseus_web_mcp.extract.pdf.inline import join_by_gaps
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT, unmirror_brackets
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import PageLayout
from odysseus_web_mcp.extract.pdf.tables.areas import find_tables
from odysseus_web_mcp.extract.pdf.tables.grid import is_figure, row_box
from odysseus_web_mcp.extract.pdf.text import clean_characters, letters_of
from odysseus_web_mcp.markdown import tables as markdown_tables
from odysseus_web_mcp.markdown.escapes import escape

_WORD = re.compile(f"(?:{RIGHT_TO_LEFT.pattern}[\u0591-\u05c7\u064b-\u065f]*)+")


def read_tables(lines: Sequence[TextLine], layout: PageLayout) -> tuple[tuple[Table, ...], bool]:
    """Each table, with its columns from the right, and whether other lines look like one."""
    frames = [_mirrored(region.box) for region in layout.regions if region.kind == "table"]
    strokes, shades, curves = layout.drawing
    drawing = Drawing(
        [*map(_mirrored, strokes)],
        [(colour, _mirrored(box)) for colour, box in shades],
        [*map(_mirrored, curves)],
    )
    mirrored = _mirrored_lines(lines)
    found = find_tables(mirrored, drawing, frames)
    grids, taken = [table.grid for table in found], {ln for table in found for ln in table.lines}
    rows = group_rows(line for line in mirrored if line not in taken)
    tables = tuple([list(map(_write_cell, row)) for row in grid] for grid in grids)
    return tables, sum(map(_looks_like_cells, rows)) >= 3


def spelled_as_in(text: str, lines: str) -> str:
    """With each word's letters in the order that they have in pypdf's `lines`."""
    spellings = _spellings(text, lines)
    return _WORD.sub(lambda word: spellings.get(word[0], word[0]), text)


def _looks_like_cells(row: list[TextLine]) -> bool:
    """Columns of running text have neither short lines nor bare figures."""
    is_short = sum(len(line.words) <= 3 for line in row) >= 2
    return is_short or (len(row) > 1 and any(is_figure(line.words) for line in row[1:]))


def put_tables(text: str, tables: Iterable[Table]) -> tuple[str, bool]:
    """The text with the tables in place of their lines, and whether all of them were placed."""
    lines, has_all = text.split("\n"), True
    letters = [Counter(letters_of(line)) for line in lines]
    for table in tables:
        start, end = _lines_with(Counter(letters_of("".join(map("".join, table)))), letters)
        respelled = _respelled(table, "\n".join(lines[start:end])) if end else None
        if respelled:
            lines[start:end] = [f"\n{markdown_tables.table(respelled)}\n"]
            letters[start:end] = [Counter("|")]
        else:
            has_all = False
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n"), has_all


def _lines_with(wanted: Counter[str], letters: Sequence[Counter[str]]) -> tuple[int, int]:
    """The first run of lines that has just these letters, or (0, 0)."""
    held: Counter[str] = Counter()
    start = 0
    for end, line in enumerate(letters, 1):
        held += line
        while start < end and (not letters[start] or not held <= wanted):
            held -= letters[start]
            start += 1
        if held and held == wanted:
            return start, end
    return 0, 0


def _respelled(table: Table, lines: str) -> Table | None:
    text = " ".join(map(" ".join, table))
    spellings = _spellings(text, lines)
    if not spellings.keys() >= set(_WORD.findall(text)):
        return None
    return [[_WORD.sub(lambda word: spellings[word[0]], cell) for cell in row] for row in table]


def _spellings(text: str, lines: str) -> dict[str, str]:
    """PDFium may swap the letters of a ligature, so each word is spelled as in `lines`."""
    known = set(_WORD.findall(lines))
    anagrams: dict[str, list[str]] = {}
    for word in known:
        anagrams.setdefault("".join(sorted(word)), []).append(word)
    spellings = {}
    for word in _WORD.findall(text):
        choices = [word] if word in known else anagrams.get("".join(sorted(word)), [])
        if len(choices) == 1:
            spellings[word] = choices[0]
    return spellings


def _mirrored(box: Box) -> Box:
    return box._replace(left=-box.right, right=-box.left)


def _mirrored_lines(lines: Sequence[TextLine]) -> list[TextLine]:
    """Joins again the lines that a number or a Latin word cut in two."""
    joined: list[TextLine] = []
    for line in lines:
        words = [replace(word, box=_mirrored(word.box)) for word in line.words]
        is_near = joined and joined[-1].box.overlap(row_box([words])) > -0.9 * line.size
        if is_near and same_row(joined[-1], line):
            words += joined.pop().words
        joined.append(TextLine(sorted(words, key=lambda word: word.box.left)))
    return joined


def _write_cell(words: list[Word]) -> str:
    rows = group_rows(TextLine([word]) for word in words)
    text = " ".join(_write_row([line.words[0] for line in row]) for row in rows)
    return escape(unmirror_brackets(clean_characters(text).replace("\xad", "")))


def _write_row(words: list[Word]) -> str:
    """`words` are from the right. Numbers and Latin words among them read from the left."""
    runs = groupby(words, lambda word: bool(RIGHT_TO_LEFT.search(word.text)))
    parts = []
    for is_right_to_left, group in runs:
        parts.append(join_by_gaps(list(group) if is_right_to_left else list(group)[::-1]))
    return " ".join(parts)
