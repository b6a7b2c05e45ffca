"""A PDF's views. Its pages are read only as far as the call needs."""

from collections.abc import Sequence
from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import DAMAGED_PAGE, Quality
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.tools.fetch import pdf_text
from odysseus_web_mcp.tools.fetch.fragments import page_in_fragment
from odysseus_web_mcp.tools.fetch.listings import show_links, show_outline
from odysseus_web_mcp.tools.fetch.page_ranges import spell_pages
from odysseus_web_mcp.tools.fetch.source import Source, window_start
from odysseus_web_mcp.tools.parameters import View
from odysseus_web_mcp.tools.replies import wrap_up_by


async def open_pdf(
    system: System, source: Source, fragment: str, window_chars: int, deadline: float
) -> None:
    reading, total = source.reading, source.document.total_pages
    if reading.view is View.OUTLINE:
        show_outline(source, total + 1, "pages")
        return
    if reading.view is View.RAW:
        source.warnings.append("A PDF has no source text, so this is the text of its pages.")
    searches = bool(reading.focus or reading.find)
    if fragment and not reading.pages and not searches:
        if page := page_in_fragment(source.document, fragment):
            reading = source.reading = replace(reading, pages=f"{page}-")
        elif fragment.lower() != "top":
            source.warnings.append(f"No place #{fragment[:80]}: use #page=1 to #page={total}.")
    numbers, warnings = pdf_text.wanted_pages(reading.pages, total)
    source.warnings += warnings
    reader = pdf_text.PdfReader(system, source.fetched.kept.id, numbers, wrap_up_by(deadline))
    pdf = await _read_in_time(source, reader, numbers, window_chars)
    if len(pdf.pages) == len(numbers) and {page.problem for page in pdf.pages} == {DAMAGED_PAGE}:
        message = "The pages of this PDF are damaged or too large to read. Look for another copy."
        raise Failure(Code.UNREADABLE_DOCUMENT, message)
    if not any(page.text.strip() for page in pdf.pages):
        source.quality = Quality.EMPTY
        source.warnings.append(
            "These pages hold no text. If the PDF is a scan it needs OCR, which this server "
            "doesn't do: look for another copy."
        )
    if reading.view is View.LINKS:
        show_links(source, pdf.links)
        return
    source.pdf = pdf
    source.show(pdf.text, pdf.links)
    if len(pdf.pages) < total:
        source.total_chars = None


async def _read_in_time(
    source: Source, reader: pdf_text.PdfReader, numbers: Sequence[int], window_chars: int
) -> pdf_text.PdfText:
    reading = source.reading
    needs_all = reading.focus or reading.find or reading.view is View.LINKS
    start = 0 if needs_all else window_start(reading)
    pdf = await (reader.read_all() if needs_all else reader.read_start(start + window_chars))
    done, size = len(pdf.pages), len(pdf.text.content)
    if done == len(numbers) or (not needs_all and size > start + window_chars):
        return pdf
    way_out = "Ask again to get further, or skip it with `pages`."
    if size <= start:
        raise Failure(Code.TIMEOUT, f"Page {numbers[done]} was not read by the deadline. {way_out}")
    read = spell_pages(numbers[:done])
    source.warnings.append(f"Only pages {read} were read in time, not {numbers[done]}. {way_out}")
    if needs_all:
        source.reading = replace(reading, pages=read)  # so that a cursor ranks the same text
    else:
        source.goes_on = True
    return pdf
