"""Sums and averages that add exactly and leave out text. SQLite's own read '1,234' as 1."""

import math
import re
import sqlite3
from functools import partial

from odysseus_web_mcp.excerpts.tables.sql_text import code_of, summed

_PLAIN_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*")
_OPEN, _CLOSE = " only_number(", "/* only_number */)"


def _number(skipped: list[str], value: object) -> int | float | None:
    if type(value) is float or type(value) is int:
        return value
    if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
        return float(value)
    if value is not None and not skipped:
        skipped.append(str(value))
    return None


class _Sum:
    def __init__(self, skipped: list[str], name: str) -> None:
        self._numbers: list[int | float] = []
        self._skipped = skipped
        self._name = name

    def step(self, value: object) -> None:
        number = _number(self._skipped, value)
        if number is not None:
            self._numbers.append(number)

    def finalize(self) -> int | float | None:
        if not self._numbers:
            return None
        total = sum(self._numbers)
        if isinstance(total, float) and math.isfinite(total):
            total = math.fsum(self._numbers)
        if self._name == "avg":
            return total / len(self._numbers)
        return total if abs(total) < 2**63 else float(total)


def guard_sums(connection: sqlite3.Connection, sql: str) -> tuple[str, list[str]]:
    """The query to run, and a list that gets the first text that a sum leaves out."""
    skipped: list[str] = []
    # Python's aggregates crash on an empty window, and give NULL where `total` must give 0.
    if re.search(r"\bover\b|\btotal\s*\(", code_of(sql), re.IGNORECASE):
        connection.create_function("only_number", 1, partial(_number, skipped))
        return _with_only_numbers(sql), skipped
    for name in ("sum", "avg"):
        connection.create_aggregate(name, 1, partial(_Sum, skipped, name))  # type: ignore[arg-type]
    return sql, skipped


def _with_only_numbers(sql: str) -> str:
    inserts = [mark for start, end in summed(sql) for mark in ((start, _OPEN), (end, _CLOSE))]
    for offset, text in sorted(inserts, reverse=True):
        sql = sql[:offset] + text + sql[offset:]
    return sql


def as_asked(name: str) -> str:
    """A result's column is named by its expression, which must not show the guard."""
    return name.replace(_OPEN, "").replace(_CLOSE, "")
