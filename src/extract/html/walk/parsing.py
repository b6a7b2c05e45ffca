"""Parses HTML into a tree."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.walk.nesting import check_nesting

_MAX_NOTICE_CHARS = 250
_TAG = re.compile(r"<[^<>]*>")
_TEXT_AFTER_TAG = re.compile(r"(?:^|>)\s*[^<\s]")
_XHTML = re.compile(r"<\?xml|www\.w3\.org/1999/xhtml|DTD XHTML")
_SELF_CLOSED = re.compile(
    r"<(script|title|style|textarea|iframe|noscript|template|object|video|audio|canvas|select"
    r"|button|a|b|i|s|em|strong|del|code|pre|sup|sub|span|div|ul|ol|table|h[1-6])"
    r"(?:\s[^<>]*)?/>"
)


def _xhtml_as_html(source: str) -> str:
    """An HTML parser takes <script/> for a start tag, which then swallows the rest of the page."""
    counts = Counter(_SELF_CLOSED.findall(source))
    # Where the tag has an end tag all the same, the slash was meant to be ignored.
    unclosed = {
        tag
        for tag, count in counts.items()
        if len(re.findall(rf"<{tag}[\s/>]", source)) - source.count(f"</{tag}>") >= count
    }
    return _SELF_CLOSED.sub(
        lambda x: f"{x[0][:-2]}></{x[1]}>" if x[1] in unclosed else x[0], source
    )


def parse(source: str) -> LexborHTMLParser:
    if _XHTML.search(source, 0, 2000):
        source = _xhtml_as_html(source)
    check_nesting(source)
    # With scripting on, <noscript> holds plain text, so nothing in it can leak out of it.
    # Without WO_EVENTS, each <option> costs as much as all those before it.
    return LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS, scripting=True)


def parse_noscript(source: str) -> LexborNode | None:
    """The first node in a <noscript>. None for a tracking pixel or an "enable JavaScript" note."""
    if not _TEXT_AFTER_TAG.search(source):
        return None
    text = _TAG.sub("", source) if len(source) < 2000 else ""
    if "javascript" in text.lower() and len(" ".join(text.split())) < _MAX_NOTICE_CHARS:
        return None
    body = LexborHTMLParser(f"<body>{source}", options=LexborDocumentOptions.WO_EVENTS).body
    return body.first_child if body else None
