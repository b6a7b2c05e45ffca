"""Reads a piece of HTML that is all content, such as a post from a site's API."""

from odysseus_web_mcp.extract.html.elements.figures import write_marks
from odysseus_web_mcp.extract.html.elements.openers import cut_snippet
from odysseus_web_mcp.extract.html.elements.writer import heading_fragments, write
from odysseus_web_mcp.extract.html.meta.links import resolve_links
from odysseus_web_mcp.extract.html.walk.blocks import join_blocks
from odysseus_web_mcp.markdown.escapes import unescape
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.failures import Failure


def read_snippet(source: str, url: str) -> Document:
    """All its visible text, and its links. Raises Failure if it is nested too deeply."""
    layout = cut_snippet(source)
    write_marks(layout)
    links, link_of = resolve_links(layout, url, url)
    text = write(layout, range(len(layout.blocks)), heading_fragments(layout), link_of)
    return Document(Kind.HTML, Quality.GOOD, text, links=links)


def visible_line(source: str) -> str:
    """Its visible text on one line, without the marks of blocks. "" if it is nested too deeply."""
    try:
        return unescape(join_blocks(cut_snippet(source).blocks)[0])
    except Failure:
        return ""
