"""`view: linked`: the main text with its links inline."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpt_jobs import InlineLinks
from odysseus_web_mcp.tools.fetch.source import Source


async def put_links_inline(system: System, source: Source, deadline: float) -> None:
    """Replaces the main text that `source` shows. Markdown has its links inline already."""
    if not source.text.link_spots or source.document.kind is Kind.MARKDOWN:
        return
    text, pdf = source.text, source.pdf
    if pdf:  # as anchors, the pages' offsets move with the text
        text = replace(text, anchors={str(n): offset for n, offset in enumerate(pdf.offsets)})
    source.text = await system.extract.ask(InlineLinks(deadline, text, tuple(source.links)))
    is_whole = source.total_chars == len(text.content)  # a PDF's window holds only some pages
    source.total_chars = len(source.text.content) if is_whole else None
    source.pdf = pdf and replace(pdf, text=source.text, offsets=tuple(source.text.anchors.values()))
