"""Finds the lines that a fragment such as #L10-L20 names."""

import re
from itertools import islice

# GitHub adds columns, as in L10C5-L20C8. They are ignored.
_RANGE = re.compile(r"L([0-9]{1,9})(?:C[0-9]+)?(?:-L?([0-9]{1,9})(?:C[0-9]+)?)?", re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def line_ending(text: str) -> str:
    return "\n" if "\n" in text else "\r"  # as old Macs end lines


def line_span(text: str, fragment: str) -> tuple[int, int] | None:
    """Whole lines, counted from 1. None if it names no lines, or starts past the last one."""
    found = _RANGE.fullmatch(fragment)
    if not found:
        return None
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    text = text.replace(line_ending(text), "\n")
    span = None
    for line in islice(_LINE.finditer(text), max(first - 1, 0), last):
        span = (span[0] if span else line.start(), line.end())
    return span
