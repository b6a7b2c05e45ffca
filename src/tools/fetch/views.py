"""Chooses the view of a stored document that a call asked for."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.extract.charset import decode_as
from odysseus_web_mcp.messages.documents import Kind, Quality, Text
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import Fetched, LoadBody
from odysseus_web_mcp.tools.fetch.cursors import Reading
from odysseus_web_mcp.tools.fetch.fragments import go_to_fragment, redirect_fragment
from odysseus_web_mcp.tools.fetch.listings import show_links, show_outline
from odysseus_web_mcp.tools.fetch.pdf_view import open_pdf
from odysseus_web_mcp.tools.fetch.source import Source
from odysseus_web_mcp.tools.parameters import View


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
    if reading.find and reading.focus:
        source.reading = replace(reading, focus="")
        source.warnings.append("`focus` was not used: give it or `find`, not both.")
    if not fragment and (fragment := redirect_fragment(fetched, reading)):
        source.warnings.append(
            f"This starts at #{fragment[:80]}, where a redirect led. For the top, add #top."
        )
    if document.kind is Kind.PDF:
        await open_pdf(system, source, fragment, max_chars or DEFAULT_REPLY_BYTES, deadline)
        return source
    if reading.pages:
        source.reading = replace(source.reading, pages="")
        source.warnings.append("`pages` was not used: this is not a PDF.")
    if fragment and reading.view in (View.MAIN, View.FULL) and not (reading.focus or reading.find):
        go_to_fragment(source, fragment)
    match source.reading.view:
        case View.RAW:
            body = await system.store.ask(LoadBody(fetched.kept.id))
            source.show(Text(decode_as(body, document.encoding or "utf-8")))
        case View.LINKS:
            show_links(source, document.links)
        case View.OUTLINE:
            show_outline(source, len(document.main.content), "chars")
        case View.MAIN if not reading.find:
            source.show(document.main, document.links)
        case _:
            source.show(document.full or document.main, document.links)
    return source
