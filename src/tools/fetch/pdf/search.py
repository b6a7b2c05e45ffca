"""`find` and `focus` on a long PDF: all its pages are skimmed, and only those needed laid out.

A skim is a page's plain text, which costs a twentieth of its Markdown. A reply never shows one
without a warning, since it may have 10⁶ as 106, or a table as loose lines. A rough skim may even
hold redacted words, so it serves only to choose pages. A glance is a rough skim with no checks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.views.pages import paged_document, pages_in
from odysseus_web_mcp.messages.documents import UNMAPPED_GLYPHS, UNSEEN_TEXT, PdfPage
from odysseus_web_mcp.messages.excerpt_jobs import ChoosePages, Read
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt, Reading, Shown, Stored
from odysseus_web_mcp.tools.fetch.cursors import PAGE_PLACE
from odysseus_web_mcp.tools.fetch.pdf.loader import PdfPageLoader
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import MAX_RANGES, merged, spell_pages

_LEAST_FOR_FOCUS, _MOST_FOR_FOCUS = 8, 24  # pages
_WINDOW_CHARS_A_PAGE = 250
_LAST_LATIN = "\u024f"
_NOT_LAID_OUT = "there was no time to lay it out, so it comes as plain lines"
_NOT_CHECKED = "there was no time to read it. Ask again to get further"
_MAY_BE_HIDDEN = "Some glyphs in this file have no known character, which could hide a match."


def glance_will_do(reading: Reading) -> bool:
    """`focus` only chooses pages by their plain text, so that needs no check for unseen words.

    But only a skim mends what PDFium misreads of other scripts, and of Greek in the Symbol font.
    """
    letters = filter(str.isalpha, reading.focus.casefold())
    return not reading.find and all(letter <= _LAST_LATIN for letter in letters)


@dataclass(frozen=True)
class LongSearch:
    """Gives the pages that a search needs, out of `numbers`, which are all skimmed or read."""

    system: System
    loader: PdfPageLoader
    numbers: Sequence[int]
    warnings: list[str]
    deadline: float

    async def for_focus(self, reading: Reading, window_chars: int) -> list[PdfPage]:
        """The best pages alone, which the cursor then keeps to. Empty if no page matches."""
        loader = self.loader
        # More than a window, or the reply would take these pages for the whole file.
        chars = window_chars * 3 // 2
        count = min(_MOST_FOR_FOCUS, max(_LEAST_FOR_FOCUS, window_chars // _WINDOW_CHARS_A_PAGE))
        best = await self._lay_out_best(reading, count, chars)
        if not best:
            return []
        chosen = set(best)
        size = sum(len(page.text) for page in loader.best_copies(best))
        has_more = len(best) >= count and size > window_chars
        for page in loader.best_copies(self.numbers):
            if size <= chars and page.number not in chosen:
                chosen.add(page.number)
                size += len(page.text)
        numbers = _in_few_ranges(chosen, self.numbers)
        await loader.read_these(numbers)
        to_show = _fit_to_show(loader.best_copies(numbers), loader.unread(numbers))
        shown = await self._read(to_show, Reading(focus=reading.focus), chars)
        if not shown.reading.focus:  # only the skims had the words
            late = [p.number for p in to_show if p.problem == _NOT_CHECKED and p.number in best]
            if late:
                self.warnings.append(f"Page {spell_pages(late)}: {_NOT_CHECKED}.")
            return []
        if has_more:
            self.warnings.append(f"`focus` and its cursor keep to the {len(best)} best pages.")
        return to_show

    async def _lay_out_best(self, reading: Reading, count: int, chars: int) -> list[int]:
        """Chooses again while unseen words turn out to have won a page its place."""
        loader = self.loader
        while True:
            job = ChoosePages(
                self.deadline, loader.best_copies(self.numbers), reading, count, chars
            )
            best = await self.system.extract.ask(job)
            rough = [page.number for page in loader.best_copies(best) if page.is_rough]
            await loader.read_these(best)
            had_unseen = any(page.problem == UNSEEN_TEXT for page in loader.best_copies(rough))
            if not had_unseen or loader.unread(best):
                return best

    async def for_find(self, reading: Reading, window_chars: int) -> list[PdfPage]:
        """All the pages. Those whose count is in doubt are laid out, as far as time allows."""
        loader = self.loader
        possible = await self._lay_out_possible(reading, trusts_skims=True)
        pages, skims_were_right = await self._with_matches_laid_out(reading, window_chars)
        if not skims_were_right:
            possible = await self._lay_out_possible(reading, trusts_skims=False)
            pages, _ = await self._with_matches_laid_out(reading, window_chars)
        left = loader.unread(possible)
        if left:
            self.warnings.append(
                f"There are at least {await self._sure_matches(reading.find)} matches. Time ran "
                f"out, so {len(left)} pages were searched only as plain text. "
                "Ask again to get further."
            )
        return pages

    async def _lay_out_possible(self, reading: Reading, trusts_skims: bool) -> list[int]:
        """Gives the pages whose count needs layout, though time may have run out for some."""
        skims = self.loader.best_copies(self.loader.unread(self.numbers))
        job = ChoosePages(self.deadline, skims, reading, trusts_skims=trusts_skims)
        possible = await self.system.extract.ask(job)
        # Any other cursor counts the matches from the top, so none may be added before it.
        place = PAGE_PLACE.fullmatch(reading.resume)
        if place:
            in_order = sorted(possible, key=lambda number: number < int(place[1]))
            await self.loader.read_these(in_order)
        return possible

    async def _sure_matches(self, phrase: str) -> int:
        """Those on the pages that are laid out."""
        skimmed = set(self.loader.unread(self.numbers))
        pages = [
            PdfPage(page.number, "…") if page.number in skimmed else page
            for page in self.loader.best_copies(self.numbers)
        ]
        return (await self._find(pages, Reading(find=phrase), 1)).matches or 0

    async def _with_matches_laid_out(
        self, reading: Reading, chars: int
    ) -> tuple[list[PdfPage], bool]:
        """Laying a page out may change its matches, and so which pages the reply shows.

        The flag says that it changed no count.
        """
        loader = self.loader
        counts = set()
        while True:
            pages = loader.best_copies(self.numbers)
            excerpt = await self._find(pages, reading, chars)
            counts.add(excerpt.matches)
            shown = pages_in(pages, paged_document(pages).main, excerpt.spans)
            skimmed = loader.unread([page.number for page in shown])
            await loader.read_these(skimmed)
            if not skimmed or loader.unread(skimmed):  # all is laid out, or the time is up
                break
        marked = _fit_to_show(pages, skimmed)
        in_doubt = not excerpt.matches and any(page.problem == UNMAPPED_GLYPHS for page in marked)
        if in_doubt and _MAY_BE_HIDDEN not in self.warnings:
            self.warnings.append(_MAY_BE_HIDDEN)
        return list(map(_without_doubt, marked)), len(counts) == 1

    async def _find(self, pages: Sequence[PdfPage], reading: Reading, chars: int) -> Excerpt:
        excerpt = (await self._read(pages, reading, chars)).excerpt
        assert excerpt is not None
        return excerpt

    async def _read(self, pages: Sequence[PdfPage], reading: Reading, chars: int) -> Shown:
        stored = Stored(paged_document([replace(page, links=()) for page in pages]))
        return await self.system.extract.ask(Read(self.deadline, stored, reading, Budget(chars)))


def _fit_to_show(pages: Sequence[PdfPage], late: Sequence[int]) -> list[PdfPage]:
    """`late` are those that the reply needs, and that are still skims."""
    fit = []
    for page in pages:
        if page.number in late:
            page = replace(page, problem=_NOT_CHECKED if page.is_rough else _NOT_LAID_OUT)
        fit.append(replace(page, text="…", links=()) if page.is_rough else page)
    return fit


def _without_doubt(page: PdfPage) -> PdfPage:
    return replace(page, problem="") if page.problem == UNMAPPED_GLYPHS else page


def _in_few_ranges(chosen: set[int], numbers: Sequence[int]) -> list[int]:
    """The chosen pages, with the shortest gaps filled until `pages` can name them all."""
    places = [index for index, number in enumerate(numbers) if number in chosen]
    gaps = sorted(pairwise(places), key=lambda gap: gap[1] - gap[0], reverse=True)
    own_ranges = len(merged((number, number) for number in numbers))
    between = (numbers[i] for gap in gaps[max(0, MAX_RANGES - own_ranges) :] for i in range(*gap))
    return sorted(chosen.union(between))
