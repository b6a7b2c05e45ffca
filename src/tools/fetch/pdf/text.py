"""A PDF's text, read from the stored file page by page, and only as far as a call needs."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, takewhile

import trio

from odysseus_web_mcp.actors.extract import WARM_WORKERS
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import DAMAGED_PAGE, Heading, Link, PdfPage, Text
from odysseus_web_mcp.messages.excerpts import Places
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import LoadBody, MergePdfPages, ReadPdfPages
from odysseus_web_mcp.tools.arguments import invalid
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import LAST, parse_ranges, spell_pages

PLACE = re.compile(r"([0-9]{1,7})_([0-9]{1,12})")  # as `PdfText.place` writes it

_PAGES_PER_JOB = 24
_PAGES_PER_SKIM = 2000
_PAGES_PER_LOAD = 16
_SHARE_FOR_SKIMMING = 0.6
_SHARE_FOR_READING = 0.75  # of the time that is left
_STUCK_AFTER_S = 3.0  # a worker normally returns its pages within a second
_PAGE_LINE_CHARS = len("[Page 1]\n")


@dataclass(frozen=True, slots=True)
class PdfText:
    """The pages read so far, joined under their [Page N] lines."""

    text: Text
    links: tuple[Link, ...]
    pages: tuple[PdfPage, ...]  # those in `text`: the wanted ones, up to the first still unread
    offsets: tuple[int, ...]  # where each page starts in `text`
    next_page: int = 0  # the first wanted page that is not in `text`

    @property
    def places(self) -> Places:
        starts = zip(self.pages, self.offsets, strict=True)
        pages = (Heading(0, "", f"page={page.number}", offset) for page, offset in starts)
        return Places("section", tuple(pages))

    def pages_in(self, spans: Sequence[tuple[int, int]]) -> list[PdfPage]:
        """Those of which the spans show a part."""
        shown: set[int] = set()
        for start, end in spans:
            first = max(0, bisect_right(self.offsets, start) - 1)
            shown.update(range(first, bisect_left(self.offsets, end)))
        return [self.pages[index] for index in sorted(shown)]

    def place(self, offset: int) -> str:
        """For a cursor: the page that holds this offset, and the offset within it."""
        if offset >= len(self.text.content) and self.next_page:
            return f"{self.next_page}_0"
        index = max(0, bisect_right(self.offsets, offset) - 1)
        return f"{self.pages[index].number}_{offset - self.offsets[index]}"


def wanted_pages(selection: str, total: int) -> tuple[list[int], list[str]]:
    """The page numbers, and any warning."""
    ranges = parse_ranges(selection) or [(1, LAST)]
    numbers = list(chain(*(range(first, min(last, total) + 1) for first, last in ranges)))
    if selection and not numbers:
        raise invalid(f"`pages` is past the end: this PDF has {total} pages.")
    past_the_end = any(first > total or total < last < LAST for first, last in ranges)
    return numbers, [f"This PDF has only {total} pages."] if past_the_end else []


class PdfReader:
    """Reads until `stop_at` at the latest. What was read is kept, so the next call gets further."""

    def __init__(
        self,
        system: System,
        evidence_id: str,
        numbers: Sequence[int],
        stop_at: float,
    ) -> None:
        self._system = system
        self._id = evidence_id
        self._numbers = numbers
        self._stop_at = stop_at
        self._known: dict[int, PdfPage] = {}
        self._skims: dict[int, PdfPage] = {}
        self._body = b""
        self._most_pages = _PAGES_PER_SKIM

    async def read_start(self, chars: int) -> PdfText:
        """More than `chars` characters, unless the pages or the time end first."""
        pages: list[PdfPage] = []
        lacking = chars + 1
        await self._merge((), self._numbers[:_PAGES_PER_LOAD])
        with trio.move_on_at(self._stop_at):
            for index, number in enumerate(self._numbers):
                if lacking <= 0:
                    break
                if index and number not in self._known:
                    await self._merge((), self._numbers[index : index + _PAGES_PER_LOAD])
                while number not in self._known:
                    most = min(4 * _PAGES_PER_JOB, lacking // _PAGE_LINE_CHARS + 1)
                    await self._read(self.unread(self._numbers[index : index + most]), lacking)
                pages.append(self._known[number])
                lacking -= len(_with_page_line(pages[-1])) + len("\n\n")
        return assemble(self._numbers, pages)

    async def load(self) -> None:
        """Takes from the store the pages that earlier calls have read."""
        await self._merge((), self._numbers)

    async def read_all(self) -> PdfText:
        await self.read_these(self._numbers)
        read = takewhile(self._known.__contains__, self._numbers)
        return assemble(self._numbers, [self._known[number] for number in read])

    async def skim_all(self) -> list[PdfPage]:
        """The best copy of each page, up to the first that there was no time for."""
        unread = filterfalse(self._known.__contains__, self._numbers)
        now = trio.current_time()
        last_job_at = now + _SHARE_FOR_SKIMMING * (self._stop_at - now)
        batch: tuple[int, ...] = ()
        with trio.move_on_at(self._stop_at):
            while trio.current_time() <= last_job_at:
                batch = tuple(filterfalse(self._skims.__contains__, batch))
                if not (batch := batch or tuple(islice(unread, _PAGES_PER_SKIM))):
                    break
                await self._read(batch, skim=True)
        seen = takewhile(lambda n: n in self._known or n in self._skims, self._numbers)
        return [self.best_copy(number) for number in seen]

    def best_copy(self, number: int) -> PdfPage:
        """The page if it has been read, or else its skim."""
        return self._known.get(number) or self._skims[number]

    async def read_these(self, numbers: Sequence[int]) -> None:
        """In this order, as far as the time allows."""
        unread = filterfalse(self._known.__contains__, numbers)  # there may be a million
        batches = iter(lambda: tuple(islice(unread, _PAGES_PER_JOB)), ())
        errors: list[Exception] = []
        # The text must still be searched, and a job that is cut off costs us its worker.
        now = trio.current_time()
        last_job_at = now + _SHARE_FOR_READING * (self._stop_at - now)

        async def read_batches() -> None:
            try:
                for batch in batches:
                    while rest := self.unread(batch):
                        if trio.current_time() > last_job_at:
                            return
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

    def unread(self, numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple(number for number in numbers if number not in self._known)

    async def _read(
        self, numbers: tuple[int, ...], enough_chars: int | None = None, skim: bool = False
    ) -> None:
        """Reads some of these pages. If the job gets stuck, later jobs take fewer."""
        self._body = self._body or await self._system.store.ask(LoadBody(self._id))
        numbers = numbers[: self._most_pages]
        pages: list[PdfPage] = []
        # One slow or costly page must not cost us the other pages of its job.
        with trio.move_on_after(_STUCK_AFTER_S if len(numbers) > 1 else math.inf):
            job = ReadPdfPages(self._stop_at, self._body, numbers, enough_chars, skim)
            try:
                pages = await self._system.extract.ask(job)
            except Failure as failure:
                if failure.code not in (Code.UNREADABLE_DOCUMENT, Code.TOO_LARGE):
                    raise
                if len(numbers) == 1:  # not stored, since the worker may have died of another cause
                    damaged = PdfPage(numbers[0], "", problem=DAMAGED_PAGE)
                    self._known[damaged.number] = self._skims[damaged.number] = damaged
                    return
        if not pages:
            self._most_pages = _PAGES_PER_JOB if len(numbers) > 4 * _PAGES_PER_JOB else 1
        elif skim:
            self._skims.update((page.number, page) for page in pages)
        else:
            await self._merge(pages, sorted(page.number for page in pages))

    async def _merge(self, pages: Sequence[PdfPage], numbers: Sequence[int]) -> None:
        """Stores `pages`, and loads the stored pages from the first of `numbers` to the last."""
        request = MergePdfPages(self._id, tuple(pages), numbers[0], numbers[-1])
        self._known.update(await self._system.store.ask(request))


def page_warnings(pdf: PdfText, spans: Sequence[tuple[int, int]] | None) -> list[str]:
    """What is wrong with the pages in `spans`, or with any page."""
    by_problem: dict[str, list[int]] = {}
    for page in pdf.pages if spans is None else pdf.pages_in(spans):
        if page.problem:
            by_problem.setdefault(page.problem, []).append(page.number)
    return [f"Page {spell_pages(numbers)}: {problem}." for problem, numbers in by_problem.items()]


def _with_page_line(page: PdfPage) -> str:
    """Cursors count characters of this text, so its format must never change."""
    return f"[Page {page.number}]\n{page.text}"


def frame_chars(total_pages: int) -> int:
    """What the page lines and the blank lines between pages add to a whole PDF's text."""
    digits = sum(total_pages - 10**power + 1 for power in range(len(str(total_pages))))
    return digits + total_pages * len("[Page ]\n\n\n") - len("\n\n")


def assemble(numbers: Sequence[int], pages: Sequence[PdfPage], own_words: bool = False) -> PdfText:
    """`pages` are the first of `numbers`.

    An address is listed once, or with `own_words` once for each wording. Then a page reads the same
    with its links inline whatever pages stand before it, which a cursor relies on.
    """
    offsets, parts, spots = [], [], []
    links: dict[str | Link, tuple[int, Link]] = {}
    size = 0
    for page in pages:
        parts.append(_with_page_line(page) + ("" if page.number == numbers[-1] else "\n\n"))
        for link in page.links:
            key = link if own_words else link.url
            spots.append((size, links.setdefault(key, (len(links), link))[0]))
        offsets.append(size)
        size += len(parts[-1])
    return PdfText(
        Text("".join(parts), link_spots=tuple(spots)),
        tuple(link for _, link in links.values()),
        tuple(pages),
        tuple(offsets),
        numbers[len(pages)] if len(pages) < len(numbers) else 0,
    )
