"""A PDF as a document that `read` takes. Its pages are read only as far as the call needs.

This is all that the rest of the tool knows of a PDF's pages.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.views.pages import frame_chars, page_at, paged_document, pages_in
from odysseus_web_mcp.excerpts.views.plain import LISTINGS
from odysseus_web_mcp.messages import ocr
from odysseus_web_mcp.messages.documents import (
    DAMAGED_PAGE,
    GARBLED_PAGE,
    PAGES_FOR_OCR,
    SCANNED_PAGES,
    Document,
    Heading,
    PdfPage,
    Quality,
    Text,
)
from odysseus_web_mcp.messages.evidence import Kept
from odysseus_web_mcp.messages.excerpt_jobs import Read
from odysseus_web_mcp.messages.excerpts import (
    Budget,
    Reading,
    Stored,
    View,
    damaged_cursor,
    nothing_in_part,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import MeasurePdf
from odysseus_web_mcp.tools.fetch.cursors import PAGE_PLACE, window_start
from odysseus_web_mcp.tools.fetch.pdf.loader import NOT_YET_OCR, PdfPageLoader
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import page_in_fragment, spell_pages, wanted_pages
from odysseus_web_mcp.tools.fetch.pdf.search import LongSearch, glance_will_do
from odysseus_web_mcp.tools.fetch.pdf.skim import pages_to_skim
from odysseus_web_mcp.tools.replies import wrap_up_by

_FEW_PAGES = 40  # so many are laid out in about a second
_WAY_OUT = "Ask again to get further, or skip it with `pages`."
_NO_TEXT = 'These pages hold no text. If they are a scan, view "image" shows each one.'

Spans = Sequence[tuple[int, int]]


class PagedSource:
    """`load` gives the document. The other methods take its text, as the view then made it."""

    def __init__(
        self, system: System, kept: Kept, reading: Reading, warnings: list[str], deadline: float
    ) -> None:
        self._system = system
        self._kept = kept
        self._ocr_data = ocr.find_data(system.settings.ocr_data)
        # A cursor goes on in the text that it was made for.
        is_new = self._ocr_data and not reading.resume
        self._reading = replace(reading, with_ocr=True) if is_new else reading
        self._warnings = warnings
        self._deadline = deadline
        self._numbers: list[int] = []  # the pages to show, from the cursor's on
        self._pages: Sequence[PdfPage] = ()  # the first of those, as far as they were loaded
        self._loaded_chars = 0
        self._total_chars: int | None = None
        self._is_whole = False
        self.bookmarks: tuple[Heading, ...] = ()  # those that a skim or an outline goes by

    async def load(self, window_chars: int) -> tuple[Document, Reading]:
        document, view = self._kept.evidence.document, self._reading.view
        total = document.total_pages
        if view is View.OUTLINE and document.main.headings and not self._reading.pages:
            if total > _FEW_PAGES:
                return document, self._reading  # its bookmarks alone
            self.bookmarks = document.main.headings  # the pages are read for their tables
        if view is View.RAW:
            self._warnings.append("A PDF has no source text, so this is the text of its pages.")
        await self._go_to_fragment(total)
        wanted, warnings = wanted_pages(self._reading.pages, total)
        self._warnings += warnings
        self._numbers = self._from_cursors_page(wanted)
        if view is View.IMAGE:
            return self._blank_page(), self._reading
        loader = self._loader(self._numbers)
        self._pages = pages = await self._load_pages(loader, window_chars)
        if len(pages) == len(wanted) and {page.problem for page in pages} == {DAMAGED_PAGE}:
            cause = "The pages of this PDF are damaged or too large to read."
            raise Failure(Code.UNREADABLE_DOCUMENT, f"{cause} Look for another copy.")
        # A skim has another length than its page will have.
        self._is_whole = len(pages) == total and not loader.unread(self._numbers)
        if len(wanted) == total and not self._is_whole:
            chars = await self._system.store.ask(MeasurePdf(self._kept.id, total))
            # The store measures pages without what OCR read on them.
            if chars is not None and not await loader.has_ocr_text():
                self._total_chars = chars + frame_chars(total)
        own_words = view is View.LINKED and not self._reading.is_search
        paged = paged_document(pages, self.goes_on, own_words)
        self._loaded_chars = len(paged.main.content)
        return replace(paged, quality=self._quality(document.quality)), self._reading

    @property
    def goes_on(self) -> bool:
        """Whether wanted pages follow the end of the text."""
        return len(self._pages) < len(self._numbers)

    def total_chars(self, text: Text) -> int | None:
        if self._is_whole:
            return len(text.content)
        # What the store measured has no links inline.
        return self._total_chars if len(text.content) == self._loaded_chars else None

    def cursor_place(self, text: Text, offset: int) -> str:
        """The page that holds this offset, and the offset within it."""
        if offset >= len(text.content) and self.goes_on:
            return f"{self._numbers[len(self._pages)]}_0"
        index = page_at(text, offset)
        return f"{self._pages[index].number}_{offset - text.headings[index].offset}"

    def page_warnings(self, text: Text, spans: Spans) -> list[str]:
        """What is wrong with the pages that are shown, or with any that `find` searched."""
        return self.problems(None if self._reading.find else pages_in(self._pages, text, spans))

    def problems(self, among: Sequence[PdfPage] | None = None) -> list[str]:
        """What is wrong with these pages, or with all that were loaded."""
        by_problem = defaultdict(list)
        for page in self._pages if among is None else among:
            if page.problem:
                by_problem[page.problem].append(page.number)
        warnings = [f"Page {spell_pages(pages)}: {cause}." for cause, pages in by_problem.items()]
        if not self._ocr_data and not by_problem.keys().isdisjoint(PAGES_FOR_OCR):
            warnings.append(f"To have such pages read by OCR, run `{ocr.INSTALL_COMMAND}`.")
        return warnings

    def page_to_draw(self, text: Text, spans: Spans) -> int | None:
        if self._reading.find:
            return None
        for page in pages_in(self._pages, text, spans):
            if page.problem in SCANNED_PAGES or self._reading.view is View.IMAGE:
                return page.number
        return None

    def _loader(self, numbers: Sequence[int]) -> PdfPageLoader:
        stop_at, with_ocr = wrap_up_by(self._deadline), self._reading.with_ocr
        return PdfPageLoader(self._system, self._kept, numbers, stop_at, with_ocr, self._ocr_data)

    async def _go_to_fragment(self, total: int) -> None:
        fragment = self._reading.fragment
        self._reading = reading = replace(self._reading, fragment="")
        page = page_in_fragment(fragment, total)
        if fragment and not page and fragment.lower() != "top":
            self._warnings.append(f"No place #{fragment[:80]}: use #page=1 to #page={total}.")
        if not page or reading.pages:
            return
        if not reading.is_search or reading.view in (*LISTINGS, View.IMAGE):
            self._reading = replace(reading, pages=f"{page}-")
        elif await self._matches_on(page):
            self._reading = replace(reading, pages=str(page))
        else:
            self._warnings.append(nothing_in_part(f"page={page}"))

    async def _matches_on(self, page: int) -> bool:
        loader = self._loader([page])
        await loader.load_stored()
        stored = Stored(paged_document(await loader.read_all()))
        job = Read(self._deadline, stored, self._reading, Budget(DEFAULT_REPLY_BYTES))
        shown = await self._system.extract.ask(job)
        return bool(shown.reading.focus or (shown.excerpt and shown.excerpt.matches))

    def _from_cursors_page(self, wanted: list[int]) -> list[int]:
        """A window's cursor names a page, so that the pages before it need not be loaded."""
        place = PAGE_PLACE.fullmatch(self._reading.resume)
        if not place or self._reading.needs_room:
            return wanted
        if int(place[1]) not in wanted:
            raise damaged_cursor()
        self._reading = replace(self._reading, resume=place[2])
        return wanted[wanted.index(int(place[1])) :]

    def _blank_page(self) -> Document:
        """The text that goes with a page's picture is its page line alone."""
        if self._reading.is_search:
            self._warnings.append("A picture can't be searched: `focus` and `find` were not used.")
        self._reading = replace(self._reading, focus="", find="", resume="")
        self._pages = [PdfPage(self._numbers[0], "")]
        quality = self._kept.evidence.document.quality
        return replace(paged_document(self._pages, self.goes_on), quality=quality)

    async def _load_pages(self, loader: PdfPageLoader, window_chars: int) -> Sequence[PdfPage]:
        if self._reading.sql:
            return await self._load_every_page(loader)
        if self._reading.view is View.SKIM:
            return await self._load_skim(loader, window_chars)
        if not (self._reading.is_search or self._reading.view in LISTINGS):
            return await self._load_window(loader, window_start(self._reading), window_chars)
        await loader.load_stored()
        if not self._can_skim() or len(loader.unread(self._numbers)) <= _FEW_PAGES:
            return self._keep_to(await loader.read_all())
        skimmed = self._keep_to(await loader.skim_all(glance_will_do(self._reading)))
        late = [page.number for page in skimmed if page.problem == NOT_YET_OCR]
        if late and not self._reading.find:  # `find` names every page that has a problem
            self._warnings.append(f"Page {spell_pages(late)}: {NOT_YET_OCR}.")
        search = LongSearch(self._system, loader, self._numbers, self._warnings, self._deadline)
        if self._reading.find:
            resume = self._reading.resume or f"{self._numbers[0]}_0"
            self._reading = replace(self._reading, resume=resume)
            return await search.for_find(self._reading, window_chars)
        pages = await search.for_focus(self._reading, window_chars)
        if not pages:  # with no match, the reply is the top
            return await self._load_window(loader, 0, window_chars)
        self._numbers = [page.number for page in pages]
        self._reading = replace(self._reading, pages=spell_pages(self._numbers))
        return pages

    async def _load_every_page(self, loader: PdfPageLoader) -> list[PdfPage]:
        """Or fails: a sum over some of a table's pages would be wrong."""
        await loader.load_stored()
        pages = await loader.read_all()
        if len(pages) < len(self._numbers):
            self._out_of_time(len(pages), has_text=False)
        return pages

    async def _load_skim(self, loader: PdfPageLoader, window_chars: int) -> list[PdfPage]:
        bookmarks = self._kept.evidence.document.main.headings
        chosen, self.bookmarks = pages_to_skim(self._numbers, bookmarks, window_chars)
        await loader.load_stored()
        await loader.read_these(chosen)
        late = loader.unread(chosen)
        if len(late) == len(chosen):
            self._out_of_time(0, has_text=False)
        if late:
            self._warnings.append(f"{len(late)} pages were not read in time. Ask again for more.")
        elif not self.bookmarks and len(chosen) < len(self._numbers):
            self._warnings.append(f"This skims {len(chosen)} evenly spaced pages. See `pages`.")
        self._numbers = [number for number in chosen if number not in late]
        return list(loader.best_copies(self._numbers))

    def _can_skim(self) -> bool:
        reading = self._reading
        if reading.view in LISTINGS:
            return False
        if reading.find:
            return reading.view is not View.LINKED  # that matches addresses too, which skims lack
        return not reading.resume  # a `focus` cursor names the pages that it ranks

    async def _load_window(self, loader: PdfPageLoader, start: int, chars: int) -> list[PdfPage]:
        pages = (await loader.read_start(start + chars))[: len(self._numbers)]
        if len(pages) < len(self._numbers):
            size = len(paged_document(pages, goes_on=True).main.content)
            if size <= start + chars:
                self._out_of_time(len(pages), has_text=size > start)
        return pages

    def _keep_to(self, pages: list[PdfPage]) -> list[PdfPage]:
        """Out of time, the reading keeps to these pages, so that its cursor has the same text."""
        if len(pages) < len(self._numbers):
            self._out_of_time(len(pages), has_text=bool(pages))
            if self._reading.find:
                self._warnings.append("The file has at least this many `matches`.")
            self._numbers = self._numbers[: len(pages)]
            self._reading = replace(self._reading, pages=spell_pages(self._numbers))
        return pages

    def _out_of_time(self, done: int, has_text: bool) -> None:
        unread = self._numbers[done]
        if not has_text:
            raise Failure(Code.TIMEOUT, f"Page {unread} was not read by the deadline. {_WAY_OUT}")
        read = spell_pages(self._numbers[:done])
        self._warnings.append(f"Only pages {read} were read in time, not {unread}. {_WAY_OUT}")

    def _quality(self, otherwise: Quality) -> Quality:
        if not any(page.text.strip() for page in self._pages):
            self._warnings.append(_NO_TEXT)
            return Quality.EMPTY
        garbled = sum(len(page.text) for page in self._pages if page.problem == GARBLED_PAGE)
        if garbled > sum(len(page.text) for page in self._pages) / 2:
            self._warnings.append('The text could not be decoded. View "image" shows any page.')
            return Quality.THIN
        return otherwise
