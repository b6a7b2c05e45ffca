"""Edits an EPUB so that the converter keeps superscripts, and drops hidden text."""

import re
from xml.sax.saxutils import escape

from odysseus_web_mcp.extract.data.hidden import without_hidden_html
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.positions import with_html_positions
from odysseus_web_mcp.text.charset import decode

_XML_DECLARATION = re.compile(r"\A\s*<\?xml\s[^<>]*>")
_SELF_CLOSED = re.compile(r"<(a|span|div|p|script|style)(\s[^<>]*)/>")
_CDATA = re.compile(r"<!\[CDATA\[([^<>]*?)\]\]>")  # text in XHTML, but a comment in HTML


def prepare_epub(package: Package) -> None:
    for name in package.names:
        if name.lower().endswith((".xhtml", ".html", ".htm")):
            # The chapter is written back as UTF-8, whatever it declared.
            source = _XML_DECLARATION.sub("", decode(package.read(name)))
            source = _CDATA.sub(lambda found: escape(found[1]), source)
            source = without_hidden_html(_SELF_CLOSED.sub(r"<\1\2></\1>", source))
            package.replaced[name] = with_html_positions(source).encode()
