"""Pages of results, as HTML. The parser loads on first use, to keep start-up quick."""

import re
from typing import TYPE_CHECKING

from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.text.tolerant import UnknownShape

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

# An HTML parser's cost grows with the square of the open elements.
# Pages of results stay far below both limits.
_MAX_TAGS = 20_000
_MAX_UNCLOSED_TAGS = 2_000


def html_of(body: bytes) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    opened = len(re.findall(rb"<[a-zA-Z][a-zA-Z0-9]*[\s>]", body))
    if opened > _MAX_TAGS or opened - body.count(b"</") > _MAX_UNCLOSED_TAGS:
        raise UnknownShape("far more markup than a page of results has")
    page = LexborHTMLParser(body.decode("utf-8", "replace"))
    page.strip_tags(["script", "style"])
    return page


def remove_all(page: "LexborHTMLParser", selector: str) -> None:
    """One at a time, since one may lie inside another."""
    node = page.css_first(selector)
    while node:
        node.decompose()
        node = page.css_first(selector)


def text_of(node: "LexborNode") -> str:
    """What a reader sees of the element."""
    return without_markup(node.inner_html or "")


def text_in(node: "LexborNode", *selectors: str) -> str:
    """The text of the first selector that finds any."""
    texts = (text_of(found).strip() for selector in selectors for found in node.css(selector))
    return next(filter(None, texts), "")


def href_of(link: "LexborNode") -> str:
    return (link.attributes.get("href") or "").strip()
