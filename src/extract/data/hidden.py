"""Finds the HTML that a reader would not see, inside Markdown or a feed's field.

Offsets count bytes of UTF-8, as the Markdown parser's do.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.walk.sheets import StyleSheets
from odysseus_web_mcp.extract.html.walk.visibility import Visibility

Span = tuple[int, int]

# A quote opens a value only after "=". Browsers read <?…> and <!…> as comments.
_MARKUP = re.compile(
    rb"""<!--|(?P<other><[?!][^<>]*+>)|<(?P<slash>/?)(?P<name>[a-z][\w-]*+)
    (?P<rest>(?:[^<>=]|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)>""",
    re.IGNORECASE | re.VERBOSE,
)
_STYLE_SHEET = re.compile(rb"<style\b[^<>]*>[^<]*</style>", re.IGNORECASE)
_PARAGRAPH_END = re.compile(rb"\n[ \t\r]*\n|\Z")
_MAY_HIDE = re.compile(rb"style|hidden|class|id\s*=", re.IGNORECASE)
_NEVER_SHOWN = (b"script", b"style", b"template", b"noembed", b"noframes")
_VOID = (b"img", b"br", b"hr", b"input", b"source", b"meta", b"link", b"embed")
_CONTAINERS = (b"div", b"section", b"aside", b"details")  # these can hold many paragraphs


def without_hidden_html(markup: str) -> str:
    data = markup.encode()
    edges = [0, *(edge for span in hidden_spans(data, [(0, len(data))]) for edge in span), None]
    return b"".join(data[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)).decode()


def hidden_spans(data: bytes, html: Iterable[Span]) -> Iterator[Span]:
    """The comments, scripts and hidden elements that start within the `html` spans, in order."""
    html = list(html)
    hides = _visibility_test(b"".join(s for at in html for s in _STYLE_SHEET.findall(data, *at)))
    tags = list(_tags(data, html))
    ends = _element_ends(tags)
    done = 0
    for start, end, name, rest in tags:
        if start < done or rest is None:
            continue
        if not name or (name in _NEVER_SHOWN and start in ends):
            done = ends.get(start, end)
        elif name == b"iframe" and start in ends:  # its address may be wanted; its text never shows
            start, done = end, data.rindex(b"<", end, ends[start])
        elif _MAY_HIDE.search(rest) and hides(rest):
            done = end if name in _VOID else ends.get(start, 0)
            if not done:  # never closed
                blank = None if name in _CONTAINERS else _PARAGRAPH_END.search(data, end)
                done = blank.start() if blank else len(data)
        else:
            continue
        yield start, done


def _tags(data: bytes, html: list[Span]) -> Iterator[tuple[int, int, bytes, bytes | None]]:
    """Start, end, name and attributes. A comment has no name, and a closing tag no attributes."""
    position = 0
    for start, end in html:
        found = _MARKUP.search(data, max(start, position), end)
        while found:
            position = found.end()
            if found["name"]:
                rest = None if found["slash"] else found["rest"]
                yield found.start(), position, found["name"].lower(), rest
            elif found["other"]:
                yield found.start(), position, b"", b""
            else:  # a comment can run on past the span that it starts in
                close = data.find(b"-->", found.start() + 2)
                position = close + 3 if close >= 0 else len(data)
                yield found.start(), position, b"", b""
            found = _MARKUP.search(data, position, end)


def _element_ends(tags: list[tuple[int, int, bytes, bytes | None]]) -> dict[int, int]:
    """Where each closed element ends, by where it starts."""
    ends: dict[int, int] = {}
    open_tags: dict[bytes, list[int]] = {}
    for start, end, name, rest in tags:
        if rest is not None:
            open_tags.setdefault(name, []).append(start)
        elif open_tags.get(name):
            ends[open_tags[name].pop()] = end
    return ends


def _visibility_test(style_sheets: bytes) -> Callable[[bytes], bool]:
    """Tells from a tag's attributes whether it is hidden, by the rules for HTML pages."""
    root = LexborHTMLParser(style_sheets).root
    sheets = StyleSheets(root) if root else None

    @cache
    def hides(attributes: bytes) -> bool:
        tree = LexborHTMLParser(b"<div %b>text</div>" % attributes)
        node = tree.css_first("div")
        if node is not None and sheets is not None:
            sheets.apply(node)
        return node is not None and Visibility(tree).hides(node, node.attributes)

    return hides
