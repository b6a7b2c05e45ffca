"""`find` and `focus` on a long PDF: all its pages are skimmed, and only those needed laid out.

A skim is a page's plain text, which costs a twentieth of its Markdown. A reply never shows one
without a warning, since it may have 10⁶ as 106, or a table as loose lines.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import GARBLED_PAGE, UNMAPPED_GLYPHS, PdfPage
from odysseus_web_mcp.messages.excerpt_jobs import ChoosePages, LookForPhrase
from odysseus_web_mcp.messages.excerpts import Budget
from odysseus_web_mcp.messages.requests import Find, Focus
from odysseus_web_mcp.tools.fetch.cursors import damaged_cursor
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import MAX_RANGES, merged, spell_pages
from odysseus_web_mcp.tools.fetch.pdf.text import PLACE, PdfReader, PdfText, assemble
from odysseus_web_mcp.tools.fetch.source import Source

FEW_PAGES = 40  # so many are laid out in about a second
_PAGES_FOR_FOCUS = 24
_PAGES_IN_DOUBT = 8
_SCRIPT_MARK = re.compile(r"(?<=\w)(?:\^[({]?|_[({]?(?=\w\b))")  # a skim has 10^6 as 106
_LIGATURE = re.compile("f[filt]+|t[ti]+|Th")  # a skim lacks one that its font doesn't name
_NOT_LAID_OUT = "there was no time to lay it out, so it comes as plain lines"
_MAY_BE_HIDDEN = "Some glyphs in this file have no known character, which could hide a match."


class PdfSearch:
    """Searches the first of `numbers`, as far as they could be skimmed in time."""

    def __init__(self, system: System, source: Source, reader: PdfReader, deadline: float) -> None:
        self._system = system
        self._source = source
        self._reader = reader
        self._deadline = deadline
        self.numbers: list[int] = []

    async def skim(self) -> None:
        pages = await self._reader.skim_all()
        self.numbers = [page.number for page in pages]
        # Layout may yet name the glyphs of these.
        await self._reader.read_these([p.number for p in pages if p.problem == GARBLED_PAGE])

    async def for_focus(self, window_chars: int) -> PdfText | None:
        """The best pages alone, which the cursor then keeps to. None if no page matches."""
        source, reader = self._source, self._reader
        pages = tuple(map(reader.best_copy, self.numbers))
        # More than a window, or the reply would take these pages for the whole file.
        chars = window_chars * 3 // 2
        best = await self._best_pages(pages, chars)
        if not best:
            return None
        await reader.read_these(best)
        chosen = set(best)
        size = sum(len(reader.best_copy(number).text) for number in chosen)
        has_more = len(best) >= _PAGES_FOR_FOCUS and size > window_chars
        for page in pages:
            if size <= chars and page.number not in chosen:
                chosen.add(page.number)
                size += len(page.text)
        numbers = _in_few_ranges(chosen, self.numbers)
        await reader.read_these(numbers)
        pdf = assemble(numbers, [self._to_show(number) for number in numbers])
        job = Focus(self._deadline, pdf.text.content, source.reading.focus, Budget(chars), "")
        if not await self._system.extract.ask(job):  # only the skims had the words
            return None
        if has_more:
            source.warnings.append(f"`focus` and its cursor keep to the {len(best)} best pages.")
        source.reading = replace(source.reading, pages=spell_pages(numbers))
        return pdf

    async def _best_pages(self, pages: tuple[PdfPage, ...], chars: int) -> list[int]:
        """Also those that have a word of the question as only a skim would spell it."""
        question, ask = self._source.reading.focus, self._system.extract.ask
        best = await ask(ChoosePages(self._deadline, pages, question, _PAGES_FOR_FOCUS, chars))
        unmapped = tuple(page for page in pages if page.problem == UNMAPPED_GLYPHS)
        for among, lost in ((pages, _SCRIPT_MARK), (unmapped, _LIGATURE)):
            words = (lost.sub("", word) for word in question.split() if lost.search(word))
            if among and (term := " ".join(words).strip()):
                best += await ask(ChoosePages(self._deadline, among, term, _PAGES_IN_DOUBT, 0))
        return list(dict.fromkeys(best))

    async def for_find(self, window_chars: int) -> PdfText:
        """All the pages. Those that may hold the phrase are laid out, as far as time allows."""
        source, reader = self._source, self._reader
        skims = tuple(map(reader.best_copy, reader.unread(self.numbers)))
        job = LookForPhrase(self._deadline, skims, source.reading.find)
        plain, likely, unlikely = await self._system.extract.ask(job)
        possible = sorted({*plain, *likely, *await self._without_ligatures(skims)})
        possible += sorted(set(unlikely).difference(possible))
        if not source.reading.resume:
            source.reading = replace(source.reading, resume=f"{self.numbers[0]}_0")
        # Any other cursor counts the matches from the top, so none may be added before it.
        if place := PLACE.fullmatch(source.reading.resume):
            await reader.read_these(sorted(possible, key=lambda number: number < int(place[1])))
        pdf = await self._with_matches_laid_out(Budget(window_chars))
        if left := reader.unread(possible):
            source.warnings.append(
                f"There are at least {await self._sure_matches()} matches. Time ran out, so "
                f"{len(left)} pages were searched only as plain text. Ask again to get further."
            )
        return pdf

    async def _sure_matches(self) -> int:
        """Those on the pages that are laid out."""
        skimmed = set(self._reader.unread(self.numbers))
        pages = [
            PdfPage(n, "…") if n in skimmed else self._reader.best_copy(n) for n in self.numbers
        ]
        text = assemble(self.numbers, pages).text.content
        job = Find(self._deadline, text, self._source.reading.find, Budget(1), "")
        return (await self._system.extract.ask(job)).matches or 0

    async def _without_ligatures(self, skims: Sequence[PdfPage]) -> list[int]:
        """The pages that have the phrase less its ligatures, which their fonts may not name."""
        phrase, count = _LIGATURE.subn("", self._source.reading.find)
        unmapped = tuple(page for page in skims if page.problem == UNMAPPED_GLYPHS)
        if not (count and unmapped):
            return []
        found = await self._system.extract.ask(LookForPhrase(self._deadline, unmapped, phrase))
        return found.plain + found.likely

    async def _with_matches_laid_out(self, budget: Budget) -> PdfText:
        """Laying a page out may change its matches, and so which pages the reply shows."""
        reading, reader = self._source.reading, self._reader
        while True:
            pages = list(map(reader.best_copy, self.numbers))
            pdf = assemble(self.numbers, pages)
            text, resume = pdf.text.content, reading.resume
            job = Find(self._deadline, text, reading.find, budget, resume, places=pdf.places)
            try:
                excerpt = await self._system.extract.ask(job)
            except ValueError:
                raise damaged_cursor() from None
            shown = reader.unread([page.number for page in pdf.pages_in(excerpt.spans)])
            await reader.read_these(shown)
            if not shown or reader.unread(shown):  # all is laid out, or the time is up
                pages = [_late(page) if page.number in shown else page for page in pages]
                if not excerpt.matches and any(p.problem == UNMAPPED_GLYPHS for p in pages):
                    self._source.warnings.append(_MAY_BE_HIDDEN)
                return replace(pdf, pages=tuple(map(_without_doubt, pages)))

    def _to_show(self, number: int) -> PdfPage:
        page = self._reader.best_copy(number)
        return _late(page) if self._reader.unread([number]) else page


def _late(page: PdfPage) -> PdfPage:
    return replace(page, problem=_NOT_LAID_OUT)


def _without_doubt(page: PdfPage) -> PdfPage:
    return replace(page, problem="") if page.problem == UNMAPPED_GLYPHS else page


def _in_few_ranges(chosen: set[int], numbers: Sequence[int]) -> list[int]:
    """The chosen pages, with the shortest gaps filled until `pages` can name them all."""
    places = [index for index, number in enumerate(numbers) if number in chosen]
    gaps = sorted(pairwise(places), key=lambda gap: gap[1] - gap[0], reverse=True)
    own_ranges = len(merged((number, number) for number in numbers))
    between = (numbers[i] for gap in gaps[max(0, MAX_RANGES - own_ranges) :] for i in range(*gap))
    return sorted(chosen.union(between))
