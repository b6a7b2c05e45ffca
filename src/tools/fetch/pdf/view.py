"""A PDF's views. Its pages are read only as far as the call needs."""

from collections.abc import Sequence
from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import (
    DAMAGED_PAGE,
    GARBLED_PAGE,
    PdfPage,
    Quality,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import MeasurePdf
from odysseus_web_mcp.tools.fetch.cursors import damaged_cursor
from odysseus_web_mcp.tools.fetch.fragments import page_in_fragment
from odysseus_web_mcp.tools.fetch.listings import show_links, show_outline
from odysseus_web_mcp.tools.fetch.pdf import text as pdf_text
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import spell_pages
from odysseus_web_mcp.tools.fetch.pdf.search import FEW_PAGES, PdfSearch
from odysseus_web_mcp.tools.fetch.source import Source, window_start
from odysseus_web_mcp.tools.parameters import View
from odysseus_web_mcp.tools.replies import wrap_up_by

_WAY_OUT = "Ask again to get further, or skip it with `pages`."


async def open_pdf(
    system: System, source: Source, fragment: str, window_chars: int, deadline: float
) -> None:
    document, view = source.document, source.reading.view
    total = document.total_pages
    has_bookmarks = document.main.headings and not source.reading.pages
    if view is View.OUTLINE and has_bookmarks:
        await show_outline(system, source, deadline)
        return
    if view is View.RAW:
        source.warnings.append("A PDF has no source text, so this is the text of its pages.")
    _go_to_fragment(source, fragment)
    wanted, warnings = pdf_text.wanted_pages(source.reading.pages, total)
    source.warnings += warnings
    numbers = _from_cursors_page(source, wanted)
    if view is View.IMAGE:
        _show_picture(source, numbers)
        return
    evidence_id = source.fetched.kept.id
    stop_at = wrap_up_by(deadline)
    reader = pdf_text.PdfReader(system, evidence_id, numbers, stop_at)
    pdf = None
    if source.reading.focus or source.reading.find or view in (View.LINKS, View.OUTLINE):
        await reader.load()
        if _is_long_search(source, len(reader.unread(numbers))):
            search = PdfSearch(system, source, reader, deadline)
            pdf = await _search(source, search, reader, numbers, window_chars)
    pdf = pdf or await _read_in_time(source, reader, numbers, window_chars)
    if len(pdf.pages) == len(wanted) and {page.problem for page in pdf.pages} == {DAMAGED_PAGE}:
        message = "The pages of this PDF are damaged or too large to read. Look for another copy."
        raise Failure(Code.UNREADABLE_DOCUMENT, message)
    _judge_quality(source, pdf.pages)
    if view is View.LINKS:
        await show_links(system, source, pdf.links, deadline)
    elif view is View.OUTLINE:
        await show_outline(system, source, deadline, pdf.pages)
    else:
        if view is View.LINKED and not (source.reading.focus or source.reading.find):
            pdf = pdf_text.assemble(numbers, pdf.pages, own_words=True)
        source.pdf = pdf
        source.show(pdf.text, pdf.links)
        if len(pdf.pages) < total or reader.unread(numbers):  # a skim has another length
            source.total_chars = None
            if len(wanted) == total:
                chars = await system.store.ask(MeasurePdf(evidence_id, total))
                source.total_chars = None if chars is None else chars + pdf_text.frame_chars(total)


def _go_to_fragment(source: Source, fragment: str) -> None:
    reading, total = source.reading, source.document.total_pages
    if not fragment or reading.pages or reading.focus or reading.find:
        return
    if page := page_in_fragment(source.document, fragment):
        source.reading = replace(reading, pages=f"{page}-")
    elif fragment.lower() != "top":
        source.warnings.append(f"No place #{fragment[:80]}: use #page=1 to #page={total}.")


def _from_cursors_page(source: Source, wanted: list[int]) -> list[int]:
    """A window's cursor names a page, so that the pages before it need not be loaded."""
    reading = source.reading
    place = pdf_text.PLACE.fullmatch(reading.resume)
    if not place or reading.focus or reading.find:
        return wanted
    if int(place[1]) not in wanted:
        raise damaged_cursor()
    source.reading = replace(reading, resume=place[2])
    return wanted[wanted.index(int(place[1])) :]


def _show_picture(source: Source, numbers: Sequence[int]) -> None:
    if source.reading.focus or source.reading.find:
        source.warnings.append("A picture can't be searched: `focus` and `find` were not used.")
    source.reading = replace(source.reading, focus="", find="", resume="")
    source.pdf = pdf_text.assemble(numbers, [PdfPage(numbers[0], "")])
    source.text, source.goes_on = source.pdf.text, len(numbers) > 1


def _judge_quality(source: Source, pages: Sequence[PdfPage]) -> None:
    garbled = sum(len(page.text) for page in pages if page.problem == GARBLED_PAGE)
    if not any(page.text.strip() for page in pages):
        source.quality = Quality.EMPTY
        source.warnings.append(
            'These pages hold no text. If they are a scan, view "image" shows each one.'
        )
    elif garbled > sum(len(page.text) for page in pages) / 2:
        source.quality = Quality.THIN
        source.warnings.append('The text could not be decoded. View "image" shows any page.')


def _is_long_search(source: Source, unread_pages: int) -> bool:
    reading = source.reading
    if reading.view in (View.LINKS, View.OUTLINE):
        return False
    if reading.find and reading.view is View.LINKED:  # it matches addresses too, which skims lack
        return False
    # A `focus` cursor names the pages that it ranks.
    return unread_pages > FEW_PAGES and bool(reading.find or not reading.resume)


async def _search(
    source: Source,
    search: PdfSearch,
    reader: pdf_text.PdfReader,
    numbers: Sequence[int],
    window_chars: int,
) -> pdf_text.PdfText:
    await search.skim()
    if len(search.numbers) < len(numbers):
        _keep_to_pages_read(source, numbers, len(search.numbers))
    if source.reading.find:
        return await search.for_find(window_chars)
    if pdf := await search.for_focus(window_chars):
        return pdf
    pdf = await reader.read_start(window_chars)  # with no match, the reply is the top
    if not pdf.pages:
        raise _not_in_time(numbers[0])
    source.goes_on = bool(pdf.next_page)
    return pdf


def _not_in_time(number: int) -> Failure:
    return Failure(Code.TIMEOUT, f"Page {number} was not read by the deadline. {_WAY_OUT}")


def _warn_of_unread(source: Source, numbers: Sequence[int], done: int) -> None:
    read = spell_pages(numbers[:done])
    source.warnings.append(f"Only pages {read} were read in time, not {numbers[done]}. {_WAY_OUT}")


def _keep_to_pages_read(source: Source, numbers: Sequence[int], done: int) -> None:
    """So that a cursor searches the same text."""
    if not done:
        raise _not_in_time(numbers[0])
    _warn_of_unread(source, numbers, done)
    if source.reading.find:
        source.warnings.append("The file has at least this many `matches`.")
    source.reading = replace(source.reading, pages=spell_pages(numbers[:done]))


async def _read_in_time(
    source: Source, reader: pdf_text.PdfReader, numbers: Sequence[int], window_chars: int
) -> pdf_text.PdfText:
    reading = source.reading
    needs_all = reading.focus or reading.find or reading.view in (View.LINKS, View.OUTLINE)
    start = 0 if needs_all else window_start(reading)
    pdf = await (reader.read_all() if needs_all else reader.read_start(start + window_chars))
    done, size = len(pdf.pages), len(pdf.text.content)
    if done == len(numbers) or (not needs_all and size > start + window_chars):
        return pdf
    if size <= start:
        raise _not_in_time(numbers[done])
    if needs_all:
        _keep_to_pages_read(source, numbers, done)
    else:
        _warn_of_unread(source, numbers, done)
        source.goes_on = True
    return pdf
