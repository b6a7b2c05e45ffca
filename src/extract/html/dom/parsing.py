"""Parses HTML into a tree."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.dom.nesting import check_nesting

_MAX_NOTICE_CHARS = 250
_TAG = re.compile(r"<[^<>]*>")
_TEXT_AFTER_TAG = re.compile(r"(?:^|>)\s*[^<\s]")


def parse(source: str) -> LexborHTMLParser:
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
