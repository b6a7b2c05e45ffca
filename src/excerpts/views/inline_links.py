"""Writes links as Markdown, so that a page's own text can never close one or forge another."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from odysseus_web_mcp.messages.documents import Link, Text
from odysseus_web_mcp.text.characters import is_clean
from odysseus_web_mcp.text.edits import edited

_AFTER_ANGLE_A_LINK = r"[\w+.-]+:|[^\s<>@]+@|[aA]\s"  # <https://…>, <me@…> or <a href=…>
_SAFE_LABEL = re.compile(
    rf"(?:[^\[\]\\`<]|\[[^\[\]\\`<]*+\](?![(:\[])|`[^\[\]`]*+`|<(?!{_AFTER_ANGLE_A_LINK}))*+"
)
_SAFE_URL = re.compile(r"(?:[^()\s\\]|(?<!\])\([^()\s\\]*+\))*+")
_LABEL_MARK = re.compile(r"[\[\]\\`<]|(?<=\])\(")
_URL_MARK = re.compile(r"[()\s\\]")
_UNSAFE_IN_FRAGMENT = frozenset(' []()<>",%#\\`')
_FALSE_LINK = re.compile(r"(?<=\])(?=\()")
_PAGE_BREAK = re.compile(r"\n+\[Page \d+\]\n|\n*\Z")
_PARAGRAPH_BREAK = re.compile(r"(?: \|)?(?:\n|\Z)")
_REACH = 20_000  # how far from its recorded place a link's text is looked for


def escape_label(text: str) -> str:
    """Text such as "[1]" is harmless, and stays as it is."""
    return text if _SAFE_LABEL.fullmatch(text) else _LABEL_MARK.sub(r"\\\g<0>", text)


def escape_outline_label(text: str) -> str:
    """An outline's line ends in `(#fragment …)`, so its label may hold no link and no such mark."""
    return text.replace("](", "]\\(").replace("(#", "(\\#")


def escape_url(url: str) -> str:
    if _SAFE_URL.fullmatch(url):
        return url
    return _URL_MARK.sub(lambda mark: quote(mark[0]), url)


def as_fragment(name: str) -> str:
    """`#name`, with escapes for what is invisible, or could end a URL or one of our marks."""

    def spell(char: str) -> str:
        is_safe = char not in _UNSAFE_IN_FRAGMENT and is_clean(char)
        return char if is_safe else quote(char, errors="replace")

    is_safe = _UNSAFE_IN_FRAGMENT.isdisjoint(name) and is_clean(name)
    return "#" + (name if is_safe else "".join(map(spell, name)))


def markdown_link(link: Link) -> str:
    url = escape_url(link.url)
    return f"[{escape_label(link.text)}]({url})" if link.text else url


def inline_links(text: Text, links: Sequence[Link]) -> Text:
    """For a document that records only where its links are, such as a PDF.

    A link goes around its own words. If those aren't found it goes at the end of its line, or in a
    PDF at the end of its page. One whose address is already written there is left alone.
    """
    content = text.content
    region_end = _PAGE_BREAK if content.startswith("[Page ") else _PARAGRAPH_BREAK
    edits: list[tuple[int, int, str]] = []
    written: set[int] = set()  # the "(" of each link that the text already has
    for offset, number in text.link_spots:
        link = links[number]
        stop = region_end.search(content, offset, offset + _REACH)
        end = stop.start() if stop else offset
        spellings = (link.url, escape_url(link.url))
        if (at := max(content.find(url, offset, end) for url in spellings)) >= 0:
            written.add(at - 1)
            continue
        first = content.find("\n", offset, end) + 1 if region_end is _PAGE_BREAK else offset
        words = r"\s+".join(map(re.escape, link.text.split()[:50]))
        found = words and re.compile(words).search(content, max(first, offset), end)
        if found and not any(a < found.end() and found.start() < b for a, b, _ in edits[-100:]):
            edits.append((*found.span(), markdown_link(link)))
        else:
            edits.append((end, end, " " + markdown_link(Link(link.url, link.text or "link"))))
    false_links = (found.start() for found in _FALSE_LINK.finditer(content))
    edits += [(offset, offset, "\\") for offset in false_links if offset not in written]
    edits.sort()
    # After "!" a link would be an image, and after a backslash it would lose its bracket.
    for at, (start, end, new) in enumerate(edits):
        if new.startswith("[") and content.endswith(("!", "\\"), 0, start):
            edits[at] = (start, end, f" {new}")
    return edited(text, edits)
