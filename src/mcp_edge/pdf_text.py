"""A PDF's text, read from the stored file page by page, and only as far as a call needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import trio

from ..actors.extract import WARM_WORKERS
from ..actors.system import System
from ..messages.documents import Link, PdfPage, Text
from ..messages.requests import LoadBody, MergePdfPages, ReadPdfPages
from .loose import invalid
from .page_ranges import LAST, parse_ranges, spell_pages

_PAGES_PER_JOB = 24
_PAGE_LINE_CHARS = len("[Page 1]\n")


@dataclass(frozen=True, slots=True)
class PdfText:
    text: Text
    links: tuple[Link, ...]
    pages: tuple[PdfPage, ...]  # those in `text`: the wanted ones, up to the first still unread
    offsets: tuple[int, ...]


def wanted_pages(selection: str, total: int) -> tuple[list[int], list[str]]:
    """The page numbers, and any warning."""
    ranges = parse_ranges(selection) or [(1, LAST)]
    numbers = [n for first, last in ranges for n in range(first, min(last, total) + 1)]
    if selection and not numbers:
        raise invalid(f"`pages` is past the end: this PDF has {total} pages.")
    past_the_end = any(first > total or total < last < LAST for first, last in ranges)
    return numbers, [f"This PDF has only {total} pages."] if past_the_end else []


async def read_start(
    system: System, evidence_id: str, numbers: Sequence[int], chars: int, deadline: float
) -> PdfText:
    """More than `chars` characters, unless the pages end first."""
    known = dict(await system.store.ask(MergePdfPages(evidence_id)))
    body = b""
    while True:
        pdf = _assemble(numbers, known)
        lacking = chars + 1 - len(pdf.text.content)
        if lacking <= 0 or len(pdf.pages) == len(numbers):
            return pdf
        body = body or await system.store.ask(LoadBody(evidence_id))
        unread = [n for n in numbers[len(pdf.pages) :] if n not in known]
        batch = tuple(unread[: min(4 * _PAGES_PER_JOB, lacking // _PAGE_LINE_CHARS + 1)])
        pages = await system.extract.ask(ReadPdfPages(deadline, body, batch, lacking))
        known |= await system.store.ask(MergePdfPages(evidence_id, tuple(pages)))


async def read_all(
    system: System, evidence_id: str, numbers: Sequence[int], stop_at: float
) -> PdfText:
    """As many as there is time for. What was read is kept, so the next call gets further."""
    known = dict(await system.store.ask(MergePdfPages(evidence_id)))
    unread = [n for n in numbers if n not in known]
    batches = (tuple(unread[i : i + _PAGES_PER_JOB]) for i in range(0, len(unread), _PAGES_PER_JOB))
    errors: list[Exception] = []

    async def read_batches(body: bytes) -> None:
        try:
            for batch in batches:
                pages = await system.extract.ask(ReadPdfPages(stop_at, body, batch))
                known.update(await system.store.ask(MergePdfPages(evidence_id, tuple(pages))))
        except Exception as error:
            errors.append(error)
            nursery.cancel_scope.cancel()

    if unread:
        body = await system.store.ask(LoadBody(evidence_id))
        async with trio.open_nursery() as nursery:
            nursery.cancel_scope.deadline = stop_at
            for _ in range(WARM_WORKERS):
                nursery.start_soon(read_batches, body)
    if errors:
        raise errors[0]
    return _assemble(numbers, known)


def page_warnings(pdf: PdfText, spans: Sequence[tuple[int, int]] | None) -> list[str]:
    """What is wrong with the pages in `spans`, or with any page."""
    troubled: dict[str, list[int]] = {}
    for page, offset in zip(pdf.pages, pdf.offsets, strict=True):
        if page.problem and (spans is None or any(a <= offset < b for a, b in spans)):
            troubled.setdefault(page.problem, []).append(page.number)
    return [f"Page {spell_pages(numbers)}: {problem}." for problem, numbers in troubled.items()]


def _assemble(numbers: Sequence[int], known: Mapping[int, PdfPage]) -> PdfText:
    """Cursors count characters of this text, so its form must never change."""
    pages, offsets, parts, spots = [], [], [], []
    links: dict[str, tuple[int, Link]] = {}
    size = 0
    for number in numbers:
        if (page := known.get(number)) is None:
            break
        part = f"[Page {number}]\n{page.text}" + ("" if number == numbers[-1] else "\n\n")
        for link in page.links:
            spots.append((size, links.setdefault(link.url, (len(links), link))[0]))
        pages.append(page)
        offsets.append(size)
        parts.append(part)
        size += len(part)
    text = Text("".join(parts), link_spots=tuple(spots))
    return PdfText(text, tuple(link for _, link in links.values()), tuple(pages), tuple(offsets))
