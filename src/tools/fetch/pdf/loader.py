"""Reads a PDF's pages from the stored file, and keeps them in the store.

A stored page never changes, since cursors count its characters. So what OCR reads on page N is
stored beside it, as page -N. Only a reading `with_ocr` sees it, and its cursors say so.
Its skim is stored further down, as page -(2**31 + N), where no release looks for a page.
A glance at it, which is a skim with no checks, is page -(2**32 + N).
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse, islice, takewhile
from pathlib import Path

import trio

from odysseus_web_mcp.actors.extract import WARM_WORKERS
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.views.pages import with_page_line
from odysseus_web_mcp.messages.documents import (
    DAMAGED_PAGE,
    GARBLED_PAGE,
    OCR_FAILED_PAGE,
    PAGES_FOR_OCR,
    PdfPage,
)
from odysseus_web_mcp.messages.evidence import Kept
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import LoadBody, MergePdfPages, ReadPdfPages
from odysseus_web_mcp.tools.progress import now_doing

_PAGES_PER_JOB = 24
_PAGES_PER_SKIM = 250
_FIRST_SKIM_ROW, _FIRST_GLANCE_ROW = -(2**31), -(2**32)
_PAGES_PER_LOAD = 16
_DENSEST_PAGE_CHARS = 100_000
_JOBS_IN_LONG_WORK = 4  # fewer end before another worker has started
_SHARE_FOR_SKIMMING = 0.6
_SHARE_FOR_READING = 0.75  # of the time that is left
_STUCK_AFTER_S = 3.0  # a worker normally returns its pages within a second
_PAGE_FAULTS = (Code.UNREADABLE_DOCUMENT, Code.TOO_LARGE)
NOT_YET_OCR = "there was no time to read it by OCR. Ask again to get further"
_PAGE_LINE_CHARS = len("[Page 1]\n")


class PdfPageLoader:
    """Reads until `stop_at` at the latest. What was read is kept, so the next call gets further."""

    def __init__(
        self,
        system: System,
        kept: Kept,
        numbers: Sequence[int],
        stop_at: float,
        with_ocr: bool,
        ocr_data: Path | None,
    ) -> None:
        self._system = system
        self._id = kept.id
        self._total_pages = kept.evidence.document.total_pages
        self._numbers = numbers
        self._stop_at = stop_at
        self._with_ocr = with_ocr
        self._ocr_data = ocr_data if with_ocr else None
        self._known: dict[int, PdfPage] = {}
        self._awaiting_ocr: dict[int, PdfPage] = {}
        self._skims: dict[int, PdfPage] = {}
        self._glances = False
        self._body = b""
        self._most_pages = _PAGES_PER_SKIM

    async def read_start(self, chars: int) -> list[PdfPage]:
        """More than `chars` characters, unless the pages or the time end first."""
        pages: list[PdfPage] = []
        lacking = chars + 1
        if chars > _DENSEST_PAGE_CHARS * len(self._numbers):  # all are needed, so share the work
            await self.load_stored()
            await self.read_these(self._numbers)
        else:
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
                lacking -= len(with_page_line(pages[-1]))
        return pages

    async def load_stored(self) -> None:
        """Takes from the store the pages that earlier calls have read."""
        await self._merge((), self._numbers)

    async def read_all(self) -> list[PdfPage]:
        await self.read_these(self._numbers)
        read = takewhile(self._known.__contains__, self._numbers)
        return [self._known[number] for number in read]

    async def skim_all(self, glance: bool) -> list[PdfPage]:
        """The best copy of each page, up to the first that there was no time for."""
        await self._merge_skims((), self._numbers, glance=False)
        self._glances = glance
        if glance and not all(map(self._is_seen, self._numbers)):
            await self._merge_skims((), self._numbers, glance=True)
        await self._read_in_batches(self._numbers, skim=True)
        seen = list(takewhile(self._is_seen, self._numbers))
        # Layout may yet name the glyphs of these, or OCR read them.
        hopeful = PAGES_FOR_OCR if self._ocr_data else (GARBLED_PAGE,)
        unknown = [page.number for page in self.best_copies(seen) if page.problem in hopeful]
        await self.read_these(unknown)
        if self._ocr_data:
            for number in self.unread(unknown):
                self._skims[number] = replace(self._skims[number], problem=NOT_YET_OCR)
        return list(self.best_copies(seen))

    async def has_ocr_text(self) -> bool:
        if not self._with_ocr:
            return False
        request = MergePdfPages(self._id, (), -self._total_pages, -1)
        return bool(await self._system.store.ask(request))

    def best_copies(self, numbers: Sequence[int]) -> tuple[PdfPage, ...]:
        """Each page if it has been read, or else its skim."""
        return tuple(self._known.get(number) or self._skims[number] for number in numbers)

    async def read_these(self, numbers: Sequence[int]) -> None:
        """In this order, as far as the time allows."""
        await self._read_in_batches(numbers, skim=False)

    def _is_seen(self, number: int) -> bool:
        return number in self._known or number in self._skims

    async def _read_in_batches(self, numbers: Sequence[int], skim: bool) -> None:
        is_done = self._is_seen if skim else self._known.__contains__
        size = _PAGES_PER_SKIM if skim else _PAGES_PER_JOB
        share = _SHARE_FOR_SKIMMING if skim else _SHARE_FOR_READING
        to_do = filterfalse(is_done, numbers)  # there may be a million
        batches = iter(lambda: tuple(islice(to_do, size)), ())
        beyond = islice(filterfalse(is_done, numbers), (_JOBS_IN_LONG_WORK - 1) * size, None)
        is_long = any(beyond)
        errors: list[Exception] = []
        # The text must still be searched, and a job that is cut off costs us its worker.
        now = trio.current_time()
        last_job_at = now + share * (self._stop_at - now)

        async def read_batches() -> None:
            try:
                for batch in batches:
                    while not all(map(is_done, batch)):
                        if trio.current_time() > last_job_at:
                            return
                        left = tuple(filterfalse(is_done, batch))
                        await self._read(left, skim=skim, is_long=is_long)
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
        self,
        numbers: tuple[int, ...],
        enough_chars: int | None = None,
        skim: bool = False,
        is_long: bool = False,
    ) -> None:
        """Reads some of these pages. If the job gets stuck, later jobs take fewer."""
        self._body = self._body or await self._system.store.ask(LoadBody(self._id))
        place = f"page {numbers[0]} of {self._total_pages}"
        if not skim and numbers[0] in self._awaiting_ocr:
            now_doing(f"Reading {place} by OCR")
            await self._read_by_ocr(self._awaiting_ocr[numbers[0]])
            return
        now_doing(f"Searching {place}" if skim else f"Reading {place}")
        numbers = numbers[: self._most_pages]
        pages: list[PdfPage] = []
        # One slow or costly page must not cost us the other pages of its job.
        with trio.move_on_after(_STUCK_AFTER_S if len(numbers) > 1 else math.inf):
            job = ReadPdfPages(
                self._stop_at,
                self._body,
                numbers,
                enough_chars,
                skim,
                is_long_work=is_long,
                glance=self._glances,
            )
            try:
                pages = await self._system.extract.ask(job)
            except Failure as failure:
                if failure.code not in _PAGE_FAULTS:
                    raise
                if len(numbers) == 1:  # not stored, since the worker may have died of another cause
                    damaged = PdfPage(numbers[0], "", problem=DAMAGED_PAGE)
                    self._known[damaged.number] = self._skims[damaged.number] = damaged
                    return
        if not pages:
            if self._glances and not skim:  # if these are never laid out, a skim may be shown
                self._glances = False
                await self._read(numbers, skim=True)
            self._most_pages = _PAGES_PER_JOB if len(numbers) > 4 * _PAGES_PER_JOB else 1
        elif skim:
            await self._merge_skims(pages, sorted(page.number for page in pages), job.glance)
        else:
            await self._merge(pages, sorted(page.number for page in pages))

    async def _read_by_ocr(self, scan: PdfPage) -> None:
        """One page a job, since it takes about a second."""
        page = failed = replace(scan, problem=OCR_FAILED_PAGE)
        job = ReadPdfPages(self._stop_at, self._body, (scan.number,), ocr_data=self._ocr_data)
        try:
            page = (await self._system.extract.ask(job))[0]
        except Failure as failure:
            if failure.code not in _PAGE_FAULTS:
                raise
        if page.problem == OCR_FAILED_PAGE:  # not stored, since the data may be mended
            self._known[scan.number] = failed
        else:
            await self._merge_ocr([replace(page, number=-scan.number)], [scan.number])

    async def _merge(self, pages: Sequence[PdfPage], numbers: Sequence[int]) -> None:
        """Stores `pages`, and loads the stored pages from the first of `numbers` to the last."""
        request = MergePdfPages(self._id, tuple(pages), numbers[0], numbers[-1])
        stored = await self._system.store.ask(request)
        new = [page for number, page in stored.items() if number not in self._known]
        scans = {p.number: p for p in new if self._with_ocr and p.problem in PAGES_FOR_OCR}
        self._known.update((page.number, page) for page in new if page.number not in scans)
        if scans:
            await self._merge_ocr((), sorted(scans))
        for number, page in scans.items():
            (self._awaiting_ocr if self._ocr_data else self._known).setdefault(number, page)

    async def _merge_skims(
        self, pages: Sequence[PdfPage], numbers: Sequence[int], glance: bool
    ) -> None:
        top = _FIRST_GLANCE_ROW if glance else _FIRST_SKIM_ROW
        rows = tuple(replace(page, number=top - page.number) for page in pages)
        request = MergePdfPages(self._id, rows, top - numbers[-1], top - numbers[0])
        for row, page in (await self._system.store.ask(request)).items():
            if not (glance and top - row in self._skims):
                self._skims[top - row] = replace(page, number=top - row)

    async def _merge_ocr(self, pages: Sequence[PdfPage], numbers: Sequence[int]) -> None:
        request = MergePdfPages(self._id, tuple(pages), -numbers[-1], -numbers[0])
        for number, page in (await self._system.store.ask(request)).items():
            self._known[-number] = replace(page, number=-number)
