"""Says when a reply shows only a part of a large table, so that nobody adds up a sample.

Windows must join to exactly the whole text, so a header that one lacks is given in the warning.
This runs in the server: it looks only at the text's start and around the ends of what is shown.
"""

import re

from odysseus_web_mcp.excerpts.csv_header import csv_header
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpts import Excerpt, Shown, View
from odysseus_web_mcp.text.clipping import abridge

_LARGE_ROWS = 30
_RULE = re.compile(r"\n\|[-:| ]++(?=\r?\n)")
_RECORDS = re.compile(r'(?:\A|\[)\s*+\{\s*+("[^"]{1,80}")')
_NEAR_CHARS = 2000
_SAMPLE_CHARS = 65_536
_MOST_SPANS = 4


def part_warnings(kind: Kind, shown: Shown, excerpt: Excerpt) -> list[str]:
    text, reading = shown.text.content, shown.reading
    if reading.since or reading.view not in (View.MAIN, View.FULL, View.SKIM) or not excerpt.spans:
        return []
    if sum(end - start for start, end in excerpt.spans) >= len(text):
        return []
    if kind is Kind.JSON and not reading.sql:
        header = None if reading.fragment or not _has_records(text) else ""
    elif kind is Kind.TEXT and not reading.sql:
        span = csv_header(text) if text.count("\n", 0, _SAMPLE_CHARS) >= _LARGE_ROWS else None
        header = text[span[0] : span[1]] if span else None
    else:
        header = _cut_table(text, excerpt)
    if header is None:
        return []
    is_shown = header in excerpt.content
    named = "" if is_shown else f" Its header: {abridge(header, 400)}"
    if reading.sql:
        return [] if is_shown else [f"This is part of the result.{named}"]
    return [f"This is only part of a table. To count, add up or rank its rows, use `sql`.{named}"]


def _has_records(text: str) -> bool:
    """Whether it starts with many objects that have the same first key."""
    first = _RECORDS.search(text, 0, _NEAR_CHARS)
    if first and not first.start() and text.count(first[1], 0, _SAMPLE_CHARS) < _LARGE_ROWS:
        first = _RECORDS.search(text, 1, _NEAR_CHARS)
    return first is not None and text.count(first[1], 0, _SAMPLE_CHARS) >= _LARGE_ROWS


def _cut_table(text: str, excerpt: Excerpt) -> str | None:
    """The header of a large pipe table in which one of the longest spans starts or ends."""
    spans = sorted(excerpt.spans, key=lambda span: span[0] - span[1])[:_MOST_SPANS]
    for offset in (offset for start, end in spans for offset in (start, end - 1)):
        if not text.startswith("|", text.rfind("\n", 0, max(offset, 0)) + 1):
            continue
        top = text.rfind("\n\n", 0, offset) + 1
        end = text.find("\n\n", offset)
        end = len(text) if end < 0 else end
        found = _RULE.search(text, top, min(end, top + _SAMPLE_CHARS))
        if not found:
            continue
        rule = found.start()
        seen = sum(max(0, min(stop, end) - max(start, rule)) for start, stop in excerpt.spans)
        is_large = text.count("\n", rule, min(end, rule + _SAMPLE_CHARS)) > _LARGE_ROWS
        if is_large and seen < end - found.end() - 1:
            return text[text.rfind("\n", 0, rule) + 1 : rule]
    return None
