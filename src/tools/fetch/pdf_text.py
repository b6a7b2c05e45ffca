"""A PDF's text, read from the stored file page by page, and only as far as a call needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import trio

from odysseus_web_mcp.actors.extract import WARM_WORKERS
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Link, PdfPage, Text
from odysseus_web_mcp.messages.requests import LoadBody, MergePdfPages, ReadPdfPages
from odysseus_web_mcp.tools.arguments import invalid
from odysseus_web_mcp.tools.fetch.page_ranges import LAST, parse_ranges, spell_pages

_PAGES_PER_JOB = 24
_STUCK_AFTER_S = 3.0  # a worker normally returns its pages within a second
_PAGE_LINE_CHARS = len("[Page 1]\n")


@dataclass(frozen=True, slots=True)
class PdfText:
    """The pages read so far, joined under their [Page N] lines."""

    text: Text
    links: tuple[Link, ...]
    pages: tuple[PdfPage, ...]  # those in `text`: the wanted ones, up to the first still unread
    offsets: tuple[int, ...]  # where each page starts in `text`


def wanted_pages(selection: str, total: int) -> tuple[list[int], list[str]]:
    """The page numbers, and any warning."""
    ranges = parse_ranges(selection) or [(1, LAST)]
    numbers = [n for first, last in ranges for n in range(first, min(last, total) + 1)]
    if selection and not numbers:
        raise invalid(f"`pages` is past the end: this PDF has {total} pages.")
    past_the_end = any(first > total or total < last < LAST for first, last in ranges)
    return numbers, [f"This PDF has only {total} pages."] if past_the_end else []


class PdfReader:
    """Reads until `stop_at` at the latest. What was read is kept, so the next call gets further."""

    def __init__(
        self, system: System, evidence_id: str, numbers: Sequence[int], stop_at: float
    ) -> None:
        self._system = system
        self._id = evidence_id
        self._numbers = numbers
        self._stop_at = stop_at
        self._known: dict[int, PdfPage] = {}
        self._body = b""
        self._one_at_a_time = False

    async def read_start(self, chars: int) -> PdfText:
        """More than `chars` characters, unless the pages or the time end first."""
        await self._merge(())
        with trio.move_on_at(self._stop_at):
            while True:
                pdf = _assemble(self._numbers, self._known)
                lacking = chars + 1 - len(pdf.text.content)
                if lacking <= 0 or len(pdf.pages) == len(self._numbers):
                    return pdf
                most = min(4 * _PAGES_PER_JOB, lacking // _PAGE_LINE_CHARS + 1)
                await self._read(self._unread(self._numbers)[:most], lacking)
        return _assemble(self._numbers, self._known)

    async def read_all(self) -> PdfText:
        await self._merge(())
        unread = self._unread(self._numbers)
        batches = (unread[i : i + _PAGES_PER_JOB] for i in range(0, len(unread), _PAGES_PER_JOB))
        errors: list[Exception] = []

        async def read_batches() -> None:
            try:
                for batch in batches:
                    while rest := self._unread(batch):
                        await self._read(rest)
            except Exception as error:
                errors.append(error)
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.cancel_scope.deadline = self._stop_at
            for _ in range(WARM_WORKERS):
                nursery.start_soon(read_batches)
        if errors:
            raise errors[0]
        return _assemble(self._numbers, self._known)

    def _unread(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple(number for number in numbers if number not in self._known)

    async def _read(self, numbers: tuple[int, ...], enough_chars: int | None = None) -> None:
        """Reads some of these pages. If the job gets stuck, later jobs take one page each."""
        self._body = self._body or await self._system.store.ask(LoadBody(self._id))
        numbers = numbers[:1] if self._one_at_a_time else numbers
        # One slow page must not cost us the other pages of its job.
        with trio.move_on_after(_STUCK_AFTER_S if len(numbers) > 1 else math.inf) as scope:
            job = ReadPdfPages(self._stop_at, self._body, numbers, enough_chars)
            pages = await self._system.extract.ask(job)
        if scope.cancelled_caught:
            self._one_at_a_time = True
        else:
            await self._merge(pages)

    async def _merge(self, pages: Sequence[PdfPage]) -> None:
        self._known.update(await self._system.store.ask(MergePdfPages(self._id, tuple(pages))))


def page_warnings(pdf: PdfText, spans: Sequence[tuple[int, int]] | None) -> list[str]:
    """What is wrong with the pages in `spans`, or with any page."""
    by_problem: dict[str, list[int]] = {}
    for page, offset in zip(pdf.pages, pdf.offsets, strict=True):
        if page.problem and (spans is None or any(a <= offset < b for a, b in spans)):
            by_problem.setdefault(page.problem, []).append(page.number)
    return [f"Page {spell_pages(numbers)}: {problem}." for problem, numbers in by_problem.items()]


def _assemble(numbers: Sequence[int], known: Mapping[int, PdfPage]) -> PdfText:
    """Cursors count characters of this text, so its format must never change."""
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
