"""Chooses the view of a stored document that a call asked for."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Kind, Quality, Text
from odysseus_web_mcp.messages.excerpt_jobs import LookOutside
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import Fetched
from odysseus_web_mcp.tools.fetch.cursors import Reading
from odysseus_web_mcp.tools.fetch.fragments import go_to_fragment, redirect_fragment
from odysseus_web_mcp.tools.fetch.linked_view import put_links_inline
from odysseus_web_mcp.tools.fetch.listings import show_json_outline, show_links, show_outline
from odysseus_web_mcp.tools.fetch.pdf.view import open_pdf
from odysseus_web_mcp.tools.fetch.source import Source, load_raw
from odysseus_web_mcp.tools.parameters import View

_PACKED_KINDS = (Kind.WORD, Kind.SPREADSHEET, Kind.SLIDES, Kind.EBOOK)


async def open_source(
    system: System,
    fetched: Fetched,
    reading: Reading,
    deadline: float,
    fragment: str = "",
    max_chars: int | None = None,
) -> Source:
    document = fetched.kept.evidence.document
    source = Source(fetched, reading, document.quality)
    if document.quality is Quality.NEEDS_RENDER and not fetched.warnings:
        source.warnings.append("This copy is a script shell: the page's text is not in it.")
    without_unused_focus(source)
    if document.kind is Kind.IMAGE:
        source.reading = Reading()
        source.show(document.main)
        return source
    if reading.view is View.IMAGE and document.kind is not Kind.PDF:
        source.reading = replace(source.reading, view=View.MAIN)
        source.warnings.append('View "image" was not used: this is not a PDF or an image.')
    if not fragment and (fragment := redirect_fragment(fetched, reading)):
        source.warnings.append(
            f"This starts at #{fragment[:80]}, where a redirect led. For the top, add #top."
        )
    if document.kind is Kind.PDF:
        await open_pdf(system, source, fragment, max_chars or DEFAULT_REPLY_BYTES, deadline)
    else:
        await _open_text(system, source, fragment, deadline)
    if reading.view is View.LINKED:
        await put_links_inline(system, source, deadline)
    if fragment and document.kind is not Kind.PDF and not (reading.focus or reading.find):
        await go_to_fragment(system, source, fragment, deadline)
    return source


def without_unused_focus(source: Source) -> None:
    if source.reading.find and source.reading.focus:
        source.reading = replace(source.reading, focus="")
        source.warnings.append("`focus` was not used: give it or `find`, not both.")


async def _open_text(system: System, source: Source, fragment: str, deadline: float) -> None:
    document = source.document
    if source.reading.pages:
        source.reading = replace(source.reading, pages="")
        source.warnings.append("`pages` was not used: this is not a PDF.")
    if source.reading.view is View.RAW and not document.encoding and document.kind in _PACKED_KINDS:
        source.reading = replace(source.reading, view=View.FULL)
        source.warnings.append('View "raw" was not used: the source of this file is not text.')
    reading = source.reading
    if reading.view is View.MAIN and reading.focus and not reading.resume and document.full:
        job = LookOutside(deadline, document.full.content, document.main.content, reading.focus)
        if await system.extract.ask(job):
            reading = source.reading = replace(reading, view=View.FULL)
    match reading.view:
        case View.RAW:
            source.show(Text(await load_raw(system, source, deadline)))
        case View.LINKS:
            await show_links(system, source, document.links, deadline)
        case View.OUTLINE if document.kind is Kind.JSON:
            await show_json_outline(system, source, fragment, deadline)
        case View.OUTLINE:
            await show_outline(system, source, deadline)
        case View.LINKED:
            source.show(document.main, document.links)
        case View.MAIN if not reading.find:
            source.show(document.main, document.links)
        case _:
            source.show(document.full or document.main, document.links)
