"""The `pages` argument: "3", "1-5", "2,7-9", or "7-" for the rest."""

import re
from collections.abc import Iterable
from itertools import chain

from odysseus_web_mcp.excerpts.focus.stitching import merged as merged_spans
from odysseus_web_mcp.tools.arguments import invalid

Ranges = list[tuple[int, int]]

LAST = 999_999
MAX_RANGES = 100
_PAGE_FRAGMENT = re.compile(r"(?:^|&)page=([1-9][0-9]{0,5})(?:&|$)")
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


def wanted_pages(selection: str, total: int) -> tuple[list[int], list[str]]:
    """The page numbers, and any warning."""
    ranges = parse_ranges(selection) or [(1, LAST)]
    numbers = list(chain(*(range(first, min(last, total) + 1) for first, last in ranges)))
    if selection and not numbers:
        raise invalid(f"`pages` is past the end: this PDF has {total} pages.")
    past_the_end = any(first > total or total < last < LAST for first, last in ranges)
    return numbers, [f"This PDF has only {total} pages."] if past_the_end else []


def page_in_fragment(fragment: str, total: int) -> int:
    """The N of `#page=N`, or 0 if the PDF has no such page."""
    page = _PAGE_FRAGMENT.search(fragment)
    return int(page[1]) if page and int(page[1]) <= total else 0


def merged(ranges: Iterable[tuple[int, int]]) -> Ranges:
    spans = merged_spans((first, last + 1) for first, last in ranges)
    return [(start, end - 1) for start, end in spans]


def spell_ranges(ranges: Ranges) -> str:
    return ",".join(
        str(first) if first == last else f"{first}-{'' if last == LAST else last}"
        for first, last in ranges
    )


def spell_pages(numbers: Iterable[int]) -> str:
    return spell_ranges(merged((number, number) for number in numbers))
