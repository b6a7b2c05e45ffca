"""The `pages` argument: "3", "1-5", "2,7-9", or "7-" for the rest."""

import re
from collections.abc import Iterable

from odysseus_web_mcp.tools.arguments import invalid

Ranges = list[tuple[int, int]]

LAST = 999_999
MAX_RANGES = 100
_RANGE = re.compile(r"([0-9]{1,6})(?:\s*([-–—])\s*([0-9]{1,6})?)?")


def parse_ranges(text: str) -> Ranges:
    """In page order, with overlaps merged. An empty list means all pages."""
    if text.lower() == "all":
        return []
    parts = [part.strip() for part in text.split(",") if part.strip()]
    ranges = []
    for part in parts:
        match = _RANGE.fullmatch(part)
        first = int(match[1]) if match else 0
        last = int(match[3] or LAST) if match and match[2] else first
        if not 1 <= first <= last or len(parts) > MAX_RANGES:
            raise invalid(f"`pages` takes pages from 1 up, as 3, 1-5 or 2,7-9, not {text[:40]!r}.")
        ranges.append((first, last))
    return merged(ranges)


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    result: Ranges = []
    for first, last in sorted(ranges):
        if result and first <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(last, result[-1][1]))
        else:
            result.append((first, last))
    return result


def spell_ranges(ranges: Ranges) -> str:
    return ",".join(
        str(first) if first == last else f"{first}-{'' if last == LAST else last}"
        for first, last in ranges
    )


def spell_pages(numbers: Iterable[int]) -> str:
    return spell_ranges(merged((number, number) for number in numbers))
