"""Joins a PDF's pages into one text, which has a heading of level 0 where each page starts."""

from bisect import bisect_right
from collections.abc import Sequence

from odysseus_web_mcp.messages.documents import (
    Document,
    Heading,
    Kind,
    Link,
    PdfPage,
    Quality,
    Text,
)


def with_page_line(page: PdfPage) -> str:
    """Cursors count characters of this text, so its format must never change."""
    return f"[Page {page.number}]\n{page.text}\n\n"


def frame_chars(total_pages: int) -> int:
    """What the page lines and the blank lines between pages add to a whole PDF's text."""
    digits = sum(total_pages - 10**power + 1 for power in range(len(str(total_pages))))
    return digits + total_pages * len("[Page ]\n\n\n") - len("\n\n")


def paged_document(
    pages: Sequence[PdfPage], goes_on: bool = False, own_words: bool = False
) -> Document:
    """An address is listed once, or with `own_words` once for each wording.

    Then a page reads the same with its links inline whatever pages stand before it, which a cursor
    relies on.
    """
    starts, parts, spots = [], [], []
    links: dict[str | Link, tuple[int, Link]] = {}
    size = 0
    for page in pages:
        parts.append(with_page_line(page))
        for link in page.links:
            key = link if own_words else link.url
            spots.append((size, links.setdefault(key, (len(links), link))[0]))
        starts.append(Heading(0, "", f"page={page.number}", size))
        size += len(parts[-1])
    if parts and not goes_on:
        parts[-1] = parts[-1].removesuffix("\n\n")
    text = Text("".join(parts), tuple(starts), link_spots=tuple(spots))
    return Document(Kind.PDF, Quality.GOOD, text, links=tuple(link for _, link in links.values()))


def page_number(start: Heading) -> int:
    return int(start.fragment.removeprefix("page="))


def page_at(text: Text, offset: int) -> int:
    """The index of the page that holds this offset."""
    return max(0, bisect_right(text.headings, offset, key=lambda start: start.offset) - 1)


def pages_in(
    pages: Sequence[PdfPage], text: Text, spans: Sequence[tuple[int, int]]
) -> list[PdfPage]:
    """Those of which the spans show a part."""
    shown: set[int] = set()
    for start, end in spans:
        shown.update(range(page_at(text, start), page_at(text, end - 1) + 1))
    return [pages[index] for index in sorted(shown)]


def evenly(numbers: Sequence[int], count: int) -> list[int]:
    """At most `count` of them, evenly spaced from the first to the last."""
    if len(numbers) <= count:
        return list(numbers)
    return [numbers[step * (len(numbers) - 1) // max(1, count - 1)] for step in range(count)]
