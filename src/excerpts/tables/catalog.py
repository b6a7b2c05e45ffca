"""Names a document's tables and their columns, and gives each column its type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.json_places import Value
from odysseus_web_mcp.excerpts.tables.columns import Column, as_text, marks_shown, read_column
from odysseus_web_mcp.excerpts.tables.from_csv import csv_grids
from odysseus_web_mcp.excerpts.tables.from_json import MAX_COLUMNS, json_grids
from odysseus_web_mcp.excerpts.tables.from_markdown import markdown_grids
from odysseus_web_mcp.excerpts.tables.grids import Grid, as_typed
from odysseus_web_mcp.excerpts.tables.labels import label_doubts
from odysseus_web_mcp.excerpts.tables.repeats import count_once, repeated_year, take_marks
from odysseus_web_mcp.excerpts.tables.totals import totals_doubt
from odysseus_web_mcp.excerpts.yaml_values import as_json, yaml_root
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.excerpts import Reading, Stored, TableFacts

_TABLE_NAME = re.compile(r"[.=/][ct]sv(?:\.gz)?(?:$|[?&#])", re.IGNORECASE)
_NEVER_MERGED = (Kind.TEXT, Kind.MARKDOWN, Kind.JSON)


class TypedTable(NamedTuple):
    facts: TableFacts
    columns: list[Column]


def with_pointer(document: Document, reading: Reading) -> Reading:
    """A cursor keeps no fragment, so the JSON value that one picks becomes the `pointer`."""
    pointer = unquote(reading.fragment)
    if pointer.startswith("/") and (document.kind is Kind.JSON or _yaml(document)):
        return replace(reading, pointer=pointer, fragment="")
    return reading


def typed_tables(stored: Stored, pointer: str) -> Iterator[TypedTable]:
    grids = _grids(stored, pointer)
    names = [f"t{number}" for number in range(1, len(grids) + 1)]
    taken = set(names)
    owners = {grid.alias.lower(): name for name, grid in zip(names, grids, strict=True)}
    for name, grid in zip(names, grids, strict=True):
        alias = grid.alias
        if alias.lower() in taken or alias.lower().startswith("sqlite_"):
            alias = ""
        taken.add(alias.lower())
        # A sheet may itself be called T2.
        if owners.get(name, name) != name:
            grid.doubts.append(f"is not the sheet of that name, which is {owners[name]}.")
        yield _typed(name, alias, grid, stored.document.kind not in _NEVER_MERGED)


def _yaml(document: Document) -> Value | None:
    return yaml_root(document.main.content) if document.kind is Kind.TEXT else None


def _grids(stored: Stored, pointer: str) -> list[Grid]:
    document = stored.document
    if document.kind is Kind.JSON:
        return json_grids(document.main.content, pointer)
    if document.kind is Kind.XML:
        return []
    root = _yaml(document)
    if root:
        grids = json_grids(as_json(document.main.content, root), pointer)
        if grids or pointer:
            return grids
    grids = markdown_grids(document)
    if document.kind is Kind.TEXT and not grids:
        return csv_grids(document.main.content, bool(_TABLE_NAME.search(stored.url)))
    return grids


def _typed(name: str, alias: str, grid: Grid, may_merge: bool) -> TypedTable:
    used = [n for n, cells in enumerate(grid.columns) if grid.header[n] or any(cells)] or [0]
    if len(used) > MAX_COLUMNS:
        grid.doubts.append(f"has only the first {MAX_COLUMNS:,} of {len(used):,} columns.")
        del used[MAX_COLUMNS:]
    repeats = take_marks(grid) if may_merge else {}
    cells = [grid.columns[number] for number in used]
    names = _distinct([grid.header[number] for number in used])
    shown = set().union(*map(marks_shown, cells))
    mark = "".join(shown) or grid.decimal_mark  # both together settle nothing
    columns = [read_column(*each, mark) for each in zip(names, cells, strict=True)]
    for number, column in zip(used, columns, strict=True):
        if number in repeats and column.type != "text":
            count_once(column, repeats[number])
    totals = totals_doubt(name, cells, columns)
    doubts = [
        ("", f"{name} {doubt}") for doubt in [*grid.doubts, totals, _header_doubt(columns)] if doubt
    ]
    sum_doubts = []
    for number, (column, own) in enumerate(list(zip(columns, cells, strict=True))):
        if column.type == "text":
            column.doubts += label_doubts(own, is_first=number == 0)
        year = repeated_year(column.name, own) if may_merge and column.type != "text" else ""
        if year:
            doubt = f"repeats {year}. If that is one merged cell, this sum counts it twice."
            sum_doubts.append((column.name, f'"{column.name}" in {name} {doubt}'))
        doubts += [(column.name, f'"{column.name}" in {name} {text}') for text in column.doubts]
        if column.has_strays and f"{column.name} (as typed)" not in names:
            columns.append(as_text(f"{column.name} (as typed)", own))
    summary = _summary(name, alias, grid, columns)
    return TypedTable(TableFacts(name, alias, summary, tuple(doubts), tuple(sum_doubts)), columns)


def _header_doubt(columns: Sequence[Column]) -> str:
    """A lone year over amounts of its own size may be an amount too."""
    typed = [column for column in columns if column.type != "text"]
    if len(typed) != 1 or typed[0].type != "integer" or not re.fullmatch(r"\d{4}", typed[0].name):
        return ""
    year = int(typed[0].name)
    if any(isinstance(value, int) and year / 10 < value < year * 10 for value in typed[0].values):
        return f"takes {year} for a column's name. If it has no header, that row is missing."
    return ""


def _distinct(header: Sequence[str]) -> list[str]:
    """A missing name is `column3`, and a repeated one `Name_2`. SQLite ignores their case."""
    names = [" ".join(as_typed(text).replace("\0", "").split()) for text in header]
    own = {name.lower() for name in names}
    taken: set[str] = set()
    for number, name in enumerate(names):
        base = candidate = name or f"column{number + 1}"
        repeat = 1
        while candidate.lower() in taken or (candidate != name and candidate.lower() in own):
            repeat += 1
            candidate = f"{base}_{repeat}"
        names[number] = candidate
        taken.add(candidate.lower())
    return names


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _summary(name: str, alias: str, grid: Grid, columns: Sequence[Column]) -> str:
    size = f"{grid.height:,} {'row' if grid.height == 1 else 'rows'}"
    about = ", ".join(filter(None, [grid.place, size]))
    listed = ", ".join(
        f"{column.name if column.name.isidentifier() else quoted(column.name)} {column.type}"
        + (f" ({column.note})" if column.note else "")
        for column in columns
    )
    return f"{name}{f' or {quoted(alias)}' if alias else ''} ({about}): {listed}"
