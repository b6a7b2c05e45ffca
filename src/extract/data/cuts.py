"""Bodies that show their own cut, though HTTP called them whole.

A value that the cut may have shortened ends in `CUT_MARK`, so that no view shows it as whole.
"""

import re
from dataclasses import replace

from odysseus_web_mcp.messages.documents import Document, Quality

CUT_MARK = "…cut-short"
_WARNING = (
    "The body stops before its end, so the rest is missing. A value that ends in "
    f"{CUT_MARK} is not whole. Fetch it again, or use another source."
)
# Markup that holds no elements, whatever it looks like.
_NO_ELEMENTS = (
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<\?[^>]*+"
    r"|<!DOCTYPE[^\[>]*+(?:\[.*?(?:\]\s*+>|\Z))?"
)
_FIRST_ELEMENT = re.compile(rf"{_NO_ELEMENTS}|<(?P<name>[^\W\d][\w:.-]{{0,200}})", re.DOTALL)
_REST_OF_EMPTY_TAG = re.compile(r"""(?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+')*+/>""")


def as_cut(document: Document) -> Document:
    warnings = (_WARNING, *document.warnings)
    return replace(document, quality=Quality.PARTIAL, warnings=warnings, is_cut=True)


def is_cut_xml(source: str) -> bool:
    """Whether the root is never closed. A parser would stop at any earlier flaw."""
    root = next((tag for tag in _FIRST_ELEMENT.finditer(source) if tag["name"]), None)
    if root is None:
        return source.lstrip().startswith("<")
    name = re.escape(root["name"])
    root_tags = rf"{_NO_ELEMENTS}|(?P<opens><{name}(?![\w:.-]))|(?P<closes></{name}\s*+>)"
    depth = 0
    for tag in re.compile(root_tags, re.DOTALL | re.IGNORECASE).finditer(source, root.start()):
        if tag["closes"]:
            depth -= 1
        elif tag["opens"] and not _REST_OF_EMPTY_TAG.match(source, tag.end()):
            depth += 1
    return depth > 0
