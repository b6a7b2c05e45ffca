"""Writes pipe tables, and reads them back to the cells that were written.

A cell is inline Markdown: escaped words and our marks. It may hold pipes and line breaks. White
space at its edges is not kept.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.markdown.fences import lines_outside_code

_CELL_MARK = re.compile(r"(?<!\\)(\\*+)(\||<br>|\n)")
_WRITTEN_MARK = re.compile(r"(?<!\\)(\\*+)(\||<br>)")
_CELL = re.compile(r"((?:[^\\|]++|\\.?)*+)(?:\||$)")
_RULE_CELL = re.compile(r":?-+:?")


class Table(NamedTuple):
    start: int
    end: int
    rows: list[list[str]]  # the header first; all as wide as it, or shorter


def table(rows: Iterable[Sequence[str]]) -> str:
    """The first row is the header, and no other may be wider."""
    rows = iter(rows)
    header = next(rows)
    return "\n".join([row(header), row(["---"] * len(header)), *map(row, rows)])


def row(cells: Sequence[str]) -> str:
    line = " | ".join(cells)
    if line.count("|") >= len(cells) or "\n" in line or "<br>" in line:
        line = " | ".join(map(cell, cells))
    return f"| {line} |"


def cell(text: str) -> str:
    """A cell as `row` writes it."""

    def written(mark: re.Match[str]) -> str:
        return mark[1] * 2 + ("<br>" if mark[2] == "\n" else "\\" + mark[2])

    return _CELL_MARK.sub(written, text)


def read_row(line: str) -> list[str]:
    """Undoes `row`. As in other people's Markdown, the outer pipes may be missing."""

    def as_given(mark: re.Match[str]) -> str:
        pairs, is_escaped = divmod(len(mark[1]), 2)
        return "\\" * pairs + (mark[2] if is_escaped else "\n")

    line = line.strip().removeprefix("|")
    if "\\" not in line and "<br>" not in line:
        return [text.strip() for text in line.removesuffix("|").split("|")]
    return [_WRITTEN_MARK.sub(as_given, text.strip()) for text in _CELL.findall(line)[:-1]]


def read_tables(text: str) -> Iterator[Table]:
    """Every pipe table outside code, in order."""
    run: list[tuple[int, str]] = []
    for offset, line in lines_outside_code(text + "\n"):
        if "|" in line:
            run.append((offset, line))
        elif run:
            yield from _table_in(run)
            run = []


def _table_in(lines: Sequence[tuple[int, str]]) -> Iterator[Table]:
    """Lines with pipes are a table from the one above a rule that has as many cells."""
    rows = [read_row(line) for _, line in lines]
    for top, (header, rule) in enumerate(pairwise(rows)):
        if len(header) == len(rule) and all(map(_RULE_CELL.fullmatch, rule)):
            body = [cells[: len(header)] for cells in rows[top + 2 :]]
            yield Table(lines[top][0], lines[-1][0] + len(lines[-1][1]), [header, *body])
            return
