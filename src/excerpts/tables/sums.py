"""`sum` and `avg` that add exactly and leave out text. SQLite's own read '1,234' as 1."""

import math
import re
import sqlite3
from functools import partial

_PLAIN_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*")


class _Sum:
    def __init__(self, skipped: list[str], is_average: bool) -> None:
        self._numbers: list[int | float] = []
        self._skipped = skipped
        self._is_average = is_average

    def step(self, value: object) -> None:
        if type(value) is float or type(value) is int:
            self._numbers.append(value)
        elif isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
            self._numbers.append(float(value))
        elif value is not None and not self._skipped:
            self._skipped.append(str(value))

    def finalize(self) -> int | float | None:
        if not self._numbers:
            return None
        total = sum(self._numbers)
        if isinstance(total, float) and math.isfinite(total):
            total = math.fsum(self._numbers)
        if self._is_average:
            return total / len(self._numbers)
        return total if abs(total) < 2**63 else float(total)


def replace_sums(connection: sqlite3.Connection) -> list[str]:
    """The list that is returned gets the first text that a sum leaves out."""
    skipped: list[str] = []
    for name in ("sum", "avg"):
        connection.create_aggregate(name, 1, partial(_Sum, skipped, name == "avg"))  # type: ignore[arg-type]
    return skipped
