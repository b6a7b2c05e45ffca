"""Tells a header from data in a CSV or a sheet, where nothing marks it."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"[-+(]?(?:[A-Z]{0,2}[$€£¥] ?|[^\w\s])?\d")
YEAR = re.compile(r"(?:19|20)\d\d")


def is_labels(row: Sequence[str]) -> bool:
    """Whether it has only words and years."""
    return all(YEAR.fullmatch(cell) or not _NUMBER.match(cell) for cell in row)


def is_header_of(row: Sequence[str], data: Sequence[str]) -> bool:
    """Whether it has only labels, and a word in some column where `data` has a number."""
    pairs = zip(row, data, strict=False)
    return is_labels(row) and any(a and not _NUMBER.match(a) and _NUMBER.match(b) for a, b in pairs)


def continues_header(first: Sequence[str], second: Sequence[str], data: Sequence[str]) -> bool:
    """Whether `first` names groups of columns, and `second` the columns in them."""
    fills_gap = any(b and not a for a, b in list(zip(first, second, strict=False))[1:])
    return fills_gap and is_header_of(second, data)


def count_filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")
