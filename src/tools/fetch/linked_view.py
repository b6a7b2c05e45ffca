"""`view: linked`: the main text with its links inline."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpt_jobs import InlineLinks, ReadLinked
from odysseus_web_mcp.tools.fetch.source import Source, load_raw


async def put_links_inline(system: System, source: Source, deadline: float) -> None:
    """Replaces the main text that `source` shows. Markdown has its links inline already."""
    evidence = source.fetched.kept.evidence
    if not source.text.link_spots or source.document.kind is Kind.MARKDOWN:
        return
    if source.document.kind is Kind.HTML and not source.document.via:
        html = await load_raw(system, source)
        linked = await system.extract.ask(ReadLinked(deadline, html, evidence.final_url))
        source.show(linked.main, linked.links)
        return
    text, pdf = source.text, source.pdf
    if pdf:  # as anchors, the pages' offsets move with the text
        text = replace(text, anchors={str(n): offset for n, offset in enumerate(pdf.offsets)})
    source.text = await system.extract.ask(InlineLinks(deadline, text, tuple(source.links)))
    is_whole = source.total_chars == len(text.content)  # a PDF's window holds only some pages
    source.total_chars = len(source.text.content) if is_whole else None
    source.pdf = pdf and replace(pdf, text=source.text, offsets=tuple(source.text.anchors.values()))
