"""The tables of a JSON text: its arrays of objects, or of rows under a row of names.

A value that is itself an object or an array stays JSON, for SQLite's `->>` and `json_each`.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from odysseus_web_mcp.excerpts.json_places import escape_key, value_span
from odysseus_web_mcp.excerpts.tables.grids import Grid, is_data
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.text.characters import without_surrogates
from odysseus_web_mcp.text.json_shape import after_prefix, data_lines, is_json_lines
from odysseus_web_mcp.text.numbers import POINT

MAX_COLUMNS = 1000

_DECODER = json.JSONDecoder(strict=False)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_COMMENT = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])')
_NEXT_VALUE = re.compile(r"[\s,]*+(?=[\[{])")
_MAX_DEPTH = 16


def json_grids(text: str, pointer: str) -> list[Grid]:
    if pointer:
        span = value_span(text, pointer)
        if not span:
            message = f'No value at #{pointer[:80]}. View "outline" lists the keys.'
            raise Failure(Code.INVALID_ARGUMENT, message)
        text = text[span[0] : span[1]]
    return list(_grids_in(_parsed(text), pointer, 0))


def _parsed(text: str) -> Any:
    if is_json_lines(text):
        return [_line_value(line[0]) for line in data_lines(text)]
    try:
        return _lenient_values(text[after_prefix(text) :])
    except (ValueError, RecursionError):
        message = (
            "This JSON is cut or damaged, so its rows can't be counted. Use `find` or `focus`."
        )
        raise Failure(Code.UNREADABLE_DOCUMENT, message) from None


def _values(text: str) -> Any:
    """Several values in a row count as an array."""
    values = []
    start = re.match(r"\s*", text)
    while start:
        value, end = _DECODER.raw_decode(text, start.end())
        values.append(value)
        start = _NEXT_VALUE.match(text, end)
    return values if len(values) > 1 else values[0]


def _lenient_values(text: str) -> Any:
    try:
        return _values(text)
    except ValueError:
        return _values(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))


def _line_value(line: str) -> Any:
    """None if it is damaged, so that its table warns of an item that is left out."""
    try:
        return _lenient_values(line)
    except (ValueError, RecursionError):
        return None


def _grids_in(value: Any, pointer: str, depth: int) -> Iterator[Grid]:
    grid = _grid(value) if isinstance(value, list) else None
    if grid:
        grid.place = f"#{pointer}" if pointer else ""
        key = pointer.rpartition("/")[2]
        grid.alias = key if key.isidentifier() else ""
        yield grid
    elif isinstance(value, dict | list) and depth < _MAX_DEPTH:
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(child, dict | list):
                yield from _grids_in(child, f"{pointer}/{escape_key(str(step))}", depth + 1)


def _grid(items: list[Any]) -> Grid | None:
    records = [item for item in items if isinstance(item, dict)]
    if 2 * len(records) > len(items) - items.count(None):
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        grid = Grid(list(map(_cell, keys[:MAX_COLUMNS])), decimal_mark=POINT)
        if len(keys) > MAX_COLUMNS:
            grid.doubts.append(f"has only the first {MAX_COLUMNS:,} of {len(keys):,} keys.")
            del keys[MAX_COLUMNS:]
        grid.add_rows([_cell(record.get(key)) for key in keys] for record in records)
        if len(records) < len(items):
            grid.doubts.append(
                f"leaves out items that are no whole objects: {len(items) - len(records)}."
            )
        return grid if keys else None
    if len(items) < 2 or not all(isinstance(item, list) for item in items):
        return None
    if not items[0] or not all(isinstance(name, str) for name in items[0]):
        return None
    header, *first_rows = ([_cell(value) for value in item] for item in items[:20])
    if is_data(header, first_rows):
        return None
    grid = Grid(header, decimal_mark=POINT)
    grid.add_rows(list(map(_cell, item)) for item in items[1:])
    return grid


def _cell(value: Any) -> str:
    """True is 1, as in SQLite."""
    if type(value) in (int, float):
        return repr(value)
    if isinstance(value, bool):
        return str(int(value))
    if value is None:
        return ""
    return without_surrogates(value if isinstance(value, str) else _ENCODER.encode(value))
