"""Finds the title, headings and links of a document that is Markdown already."""

import re
from collections.abc import Iterator
from html import unescape

from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Link, Quality, Text
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.slugs import slug, unique_slug
from odysseus_web_mcp.text.urls import web_url

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?=[\w-]+:)(.{0,8000}?)\n---[ \t]*\r?$", re.S | re.M)
_FIELD = re.compile(r"^(title|author|date):[ \t]*(.+)", re.MULTILINE)
_LINE = re.compile(r"([^\r\n]+)([\r\n]*)")
_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)")
_ATX = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.{0,999})")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*")
_NOT_A_PARAGRAPH = re.compile(r" {4}|\s*(?:[|>#<]|[-*+] |\d+[.)] |[-=*_]{3})")
_CUSTOM_ID = re.compile(r"\{:? ?#([\w:.-]+) ?\}$")
_DEFINITION = re.compile(r" {0,3}\[([^\]^][^\]]{0,200})\]:[ \t]*<?([^\s>]+)")
_LABEL = r"(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,500}"
_TARGET = r"<[^<>]{0,2000}>|(?:[^()\s]|\([^()\s]{0,200}\)){0,2000}"
_LINK_SYNTAX = (
    rf"(?P<image>!)?\[(?P<label>{_LABEL})\]"
    rf"(?:\( ?(?P<target>{_TARGET})(?: +[\"'][^\n]{{0,200}}?[\"'])? ?\)"
    r"|\[(?P<name>[^\[\]]{0,200})\])"
)
_LINKED_TEXT = re.compile(_LINK_SYNTAX)
_INLINE = re.compile(
    rf"`[^`]{{1,500}}`|{_LINK_SYNTAX}|\[(?P<shortcut>[^\[\]]{{1,200}})\]"
    r"|<a\s[^<>]{0,500}?href=[\"'](?P<href>[^\"'<>]+)[\"'][^<>]*>(?P<inner>[^<]*)"
    r"|<img\s[^<>]*>|(?P<bare>https?://(?:[^\s<>()\[\]\"`]|\([^\s()]{0,200}\)){1,2000})"
)
_HTML_ANCHOR = re.compile(r"<\w+\s(?:[^<>]{0,200}?\s)?(?:id|name)=[\"']([^\"'<>]+)[\"']")
_MARKS = re.compile(r"`([^`]*)`|\\(\W|_)|</?\w[^<>]*>|\*+|~~|(?<!\w)_+|_+(?!\w)")


def read_markdown(source: str, url: str) -> Document:
    front = _FRONT_MATTER.match(source)
    fields = (
        {name: value.strip().strip("\"'") for name, value in _FIELD.findall(front[1])}
        if front
        else {}
    )
    lines = list(_lines_outside_code(source, front.end() if front else 0))
    headings, anchors = _outline(lines)
    links, spots = _links(lines, url)
    top = min(headings[:3], key=lambda heading: heading.level).text if headings else ""
    return Document(
        Kind.MARKDOWN,
        Quality.GOOD,
        Text(source, headings, anchors, spots),
        title=abridge(fields.get("title", "")) or top,
        author=abridge(fields.get("author", "")),
        published=iso_date(fields.get("date", "")),
        links=links,
    )


def _lines_outside_code(source: str, start: int) -> Iterator[tuple[int, str]]:
    """Each line with its offset. A run of blank lines or of code counts as one empty line."""
    fence = ""
    for found in _LINE.finditer(source, start):
        line = found[1]
        marks = _FENCE.match(line[:1000])
        if fence:
            if marks and marks[1].startswith(fence) and not marks[2].strip():
                fence = ""
        elif marks:
            fence = marks[1]
            yield found.start(), ""
        else:
            yield found.start(), line.rstrip()
            if found[2].count("\n") > 1 or found[2].count("\r") > 1:
                yield found.end(), ""


def _plain(markup: str) -> str:
    for _ in range(2):  # an image may be the text of a link
        markup = _LINKED_TEXT.sub(r"\g<label>", markup)
    return abridge(unescape(_MARKS.sub(lambda mark: mark[1] or mark[2] or "", markup)))


def _titles(lines: list[tuple[int, str]]) -> Iterator[tuple[int, int, str]]:
    """The offset, level and markup of each heading."""
    above_offset, above = 0, ""
    for offset, line in lines:
        if atx := _ATX.match(line):
            markup = atx[2].rstrip()
            unclosed = markup.rstrip("#")
            yield offset, len(atx[1]), unclosed.rstrip() if unclosed.endswith(" ") else markup
        elif (
            0 < len(above) < 1000
            and (underline := _UNDERLINE.fullmatch(line))
            and not _NOT_A_PARAGRAPH.match(above)
        ):
            yield above_offset, 1 if underline[1] else 2, above.strip()
        above_offset, above = offset, line


def _outline(lines: list[tuple[int, str]]) -> tuple[tuple[Heading, ...], dict[str, int]]:
    headings = []
    anchors: dict[str, int] = {}
    repeats: dict[str, int] = {}
    for offset, level, markup in _titles(lines):
        custom = _CUSTOM_ID.search(markup)
        text = _plain(markup[: custom.start()] if custom else markup)
        fragment = unique_slug(custom[1] if custom else slug(text), anchors.__contains__, repeats)
        if text:
            anchors[fragment] = offset
            headings.append(Heading(level, text, fragment, offset))
    for offset, line in lines:
        for name in _HTML_ANCHOR.findall(line):
            anchors.setdefault(name, offset)
    return tuple(headings), anchors


def _links(
    lines: list[tuple[int, str]], base: str
) -> tuple[tuple[Link, ...], tuple[tuple[int, int], ...]]:
    defined: dict[str, str] = {}
    prose = []
    for offset, line in lines:
        if definition := _DEFINITION.match(line):
            defined.setdefault(definition[1].casefold(), definition[2])
        elif "[" in line or "://" in line or "<a" in line:
            prose.append((offset, line))
    links: list[Link] = []
    numbers: dict[str, int] = {}
    spots = []
    for offset, line in prose:
        for found in _INLINE.finditer(line):
            label = found["label"] or found["shortcut"] or found["inner"] or ""
            target = found["target"] or found["href"] or (found["bare"] or "").rstrip(".,;:!?'*_")
            target = target.strip("<>") or defined.get((found["name"] or label).casefold(), "")
            if found["image"] or target.startswith("#"):
                continue
            if url := web_url(target.replace("&amp;", "&"), base):
                if url not in numbers:
                    numbers[url] = len(links)
                    links.append(Link(url, _plain(label)))
                spots.append((offset + found.start(), numbers[url]))
    return tuple(links), tuple(spots)
