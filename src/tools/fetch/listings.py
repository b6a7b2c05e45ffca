"""The views that list the parts of a document: `links` and `outline`."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Link, PdfPage, Text
from odysseus_web_mcp.messages.excerpt_jobs import ListHeadings, ListLinks, OutlineJson
from odysseus_web_mcp.tools.fetch.source import Source

_NO_LINK_MATCHED = "No link matched `focus`, so they are in page order."


async def show_links(
    system: System, source: Source, links: Sequence[Link], deadline: float
) -> None:
    """With `focus`, the first reply has the best few links, and its cursor gives the rest."""
    if not links:
        source.show(Text())
        source.warnings.append("This document has no links.")
        return
    reading, document = source.reading, source.document
    is_first = bool(reading.focus and not reading.resume)
    question = reading.focus if is_first else reading.links_by
    text = (document.full or document.main) if question and not document.total_pages else Text()
    listing, best_end = await system.extract.ask(ListLinks(deadline, text, tuple(links), question))
    source.show(Text(listing))
    if is_first:
        source.reading = replace(reading, focus="", links_by=question, stop=best_end)
    if question and not best_end:
        source.warnings.append(_NO_LINK_MATCHED)


async def show_json_outline(system: System, source: Source, fragment: str, deadline: float) -> None:
    """The keys of the whole, or of the value that the fragment points to."""
    if (pointer := unquote(fragment)).startswith("/"):
        source.reading = replace(source.reading, pointer=pointer)
    job = OutlineJson(deadline, source.document.main.content, source.reading.pointer)
    source.show(Text(await system.extract.ask(job)))
    if not source.text.content:
        source.warnings.append("There are no keys or items here. Use `focus` or `find`.")


async def show_outline(
    system: System, source: Source, deadline: float, pages: tuple[PdfPage, ...] = ()
) -> None:
    """The document's headings or bookmarks. Given a PDF's `pages`, the headings in their text."""
    main, total_pages = source.document.main, source.document.total_pages
    if pages:
        job = ListHeadings(deadline, (), pages[-1].number + 1, "pages", pages)
    elif total_pages:
        job = ListHeadings(deadline, main.headings, total_pages + 1, "pages")
    else:
        job = ListHeadings(deadline, main.headings, len(main.content), "chars")
    source.show(Text(await system.extract.ask(job)))
    if not source.text.content:
        source.warnings.append("This document has no headings. Use `focus` or `find`.")
