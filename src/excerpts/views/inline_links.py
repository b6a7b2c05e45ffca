"""Writes links as Markdown, so that a page's own text can never close one or forge another."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from urllib.parse import quote

from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.markdown.escapes import CODE_SPAN, escape_matches
from odysseus_web_mcp.markdown.fences import find_fences, lines_outside_code
from odysseus_web_mcp.messages.documents import Link, Text
from odysseus_web_mcp.text.characters import is_clean
from odysseus_web_mcp.text.edits import Edit, edited

_UNSAFE_IN_FRAGMENT = frozenset(' []()<>",%#\\`')
# A lone backtick would pair with a later one, and make code of the link between them.
_BESIDE_LINK = re.compile(CODE_SPAN + r"|(?P<mark>(?<=\])[(:]|(?<!\\)`)")
_INSIDE_LINK = re.compile(CODE_SPAN + r"|\\[\\(|~<]|(?P<mark>[\[\]\\`])")
_BRACKETED = re.compile(r"\[[^\[\]\\`]+\]")  # such as "[1]" or "[Embedded: a map]"
_PAGE_BREAK = re.compile(r"\n+\[Page \d+\]\n|\n*\Z")
_PARAGRAPH_BREAK = re.compile(r"(?: \|)?(?:\n|\Z)")
_LINE_BREAK = re.compile(r"\n[\s>]*")
_REACH = 20_000  # how far from its recorded place a link's text is looked for


def escape_outline_label(text: str) -> str:
    """An outline's line ends in `(#fragment …)`, so its label may hold no link and no such mark."""
    return text.replace("](", "]\\(").replace("(#", "(\\#")


def as_fragment(name: str) -> str:
    """`#name`, with escapes for what is invisible, or could end a URL or one of our marks."""

    def spell(char: str) -> str:
        is_safe = char not in _UNSAFE_IN_FRAGMENT and is_clean(char)
        return char if is_safe else quote(char, errors="replace")

    is_safe = _UNSAFE_IN_FRAGMENT.isdisjoint(name) and is_clean(name)
    return "#" + (name if is_safe else "".join(map(spell, name)))


def inline_links(text: Text, links: Sequence[Link], is_paged: bool = False) -> Text:
    """The text with each link around its own words. Fenced code stays as it is.

    A PDF, and a page that an older release stored, records only where a link starts. Its words
    are then looked for. Failing that it goes at the end of its line, or in a PDF of its page.
    Such a link is left alone if its address is already written there.
    """
    content = text.content
    fences = [(fence.start, fence.end) for fence in find_fences(content)]
    code, false_marks = _code_and_marks(content)
    edits: list[Edit] = []
    for start, end, number in text.link_spans():
        link = links[number]
        if _span_at(fences, start):
            continue
        if start == end:
            stop = (_PAGE_BREAK if is_paged else _PARAGRAPH_BREAK).search(
                content, start, start + _REACH
            )
            end = stop.start() if stop else start
            written = max(
                content.find(url, start, end) for url in (link.url, marks.escape_url(link.url))
            )
            if written >= 0:
                false_marks -= {written - 1, written - 2}  # the "(" or ":" before it
                continue
            if is_paged:
                start = max(start, content.find("\n", start, end) + 1)
            words = r"\s+".join(map(re.escape, link.text.split()[:50]))
            found = re.compile(words).search(content, start, end) if words else None
            if not found or _span_at(fences, found.start()) or _overlaps(edits, *found.span()):
                edits.append((end, end, " " + marks.link(link.text or "link", link.url)))
                continue
            start, end = found.span()
        start = (_span_at(code, start) or (start, end))[0]
        end = (_span_at(code, end - 1) or (start, end))[1]
        false_marks.difference_update(range(start, end))
        edits.append((start, end, _as_link(content, start, end, link.url)))
    edits += [(offset, offset, "\\") for offset in false_marks]
    return edited(text, sorted(edits))


def _as_link(content: str, start: int, end: int, url: str) -> str:
    label = _LINE_BREAK.sub(" ", content[start:end])
    if not _BRACKETED.fullmatch(label):
        label = f"[{escape_matches(_INSIDE_LINK, label)}]"
    # After "!" a link would be an image, and after a backslash it would lose its bracket.
    gap = " " if content.endswith(("!", "\\"), 0, start) else ""
    return f"{gap}{label}({marks.escape_url(url)})"


def _code_and_marks(content: str) -> tuple[list[tuple[int, int]], set[int]]:
    """The code spans, and the characters outside code that could make or break a link."""
    code, false_marks = [], set()
    for offset, line in lines_outside_code(content):
        if "`" in line or "]" in line:
            for found in _BESIDE_LINK.finditer(line):
                if found["mark"]:
                    false_marks.add(offset + found.start())
                else:
                    code.append((offset + found.start(), offset + found.end()))
    return code, false_marks


def _span_at(spans: Sequence[tuple[int, int]], offset: int) -> tuple[int, int] | None:
    index = bisect_right(spans, offset, key=lambda span: span[0]) - 1
    return spans[index] if index >= 0 and offset < spans[index][1] else None


def _overlaps(edits: Sequence[Edit], start: int, end: int) -> bool:
    return any(left < end and start < right for left, right, _ in edits[-100:])
