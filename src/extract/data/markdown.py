"""Reads Markdown: removes what its rendered page would hide, and finds its headings and links.

The title, author and date come from front matter, or else the title is the top heading. Headings
get GitHub's fragments; `{#id}` and HTML anchors count too.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import pyromark

from odysseus_web_mcp.extract.data.base64_data import without_base64
from odysseus_web_mcp.extract.data.hidden import Span, hidden_spans
from odysseus_web_mcp.extract.data.plain import hidden_text_warnings
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Link, Quality, Text
from odysseus_web_mcp.text.characters import decode_entities, strip_invisible
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.slugs import slug, unique_slug
from odysseus_web_mcp.text.urls import web_url

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
)
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?=[\w-]+:)(.{0,8000}?)\n---[ \t]*\r?$", re.S | re.M)
_FIELD = re.compile(r"^(title|author|date):[ \t]*(.+)", re.MULTILINE)
_CUSTOM_ID = re.compile(r"\{:? ?#([\w:.-]+) ?\}$")
_BARE_URL = re.compile(rb"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]{0,200}\)){1,2000}")
_HTML_LINK = re.compile(rb"<a\s[^<>]{0,500}?href=[\"']([^\"'<>]+)[\"'][^<>]*>")
_HTML_TEXT = re.compile(rb"[^<]{0,1000}")
_HTML_ANCHOR = re.compile(rb"<\w+\s(?:[^<>]{0,200}?\s)?(?:id|name)=[\"']([^\"'<>]+)[\"']")
# A link's definition is never shown, so people write comments as one: "[//]: # (text)".
_DEFINITION = re.compile(
    rb"^ {0,3}\[(?!\^)([^\]\n]{1,999})\]:[^\r\n]*+(?:\r?\n[ \t]*+[\"'(].*)?", re.M
)


class _Parsed:
    """The parts of a Markdown text, each with its offset in bytes of UTF-8."""

    def __init__(self, source: str) -> None:
        self.data = source.encode()
        self.code: list[Span] = []
        self.html: list[Span] = []
        self.headings: list[tuple[int, int, list[str]]] = []  # offset, level, pieces of text
        self.links: list[tuple[int, str, list[str]]] = []  # offset, target, pieces of text
        self.shown: list[Span] = []  # paragraphs, lists and the other blocks
        self.labels: set[str] = set()  # of the definitions that a link or picture uses
        self._open: dict[str, list[str]] = {}  # the pieces of the current heading and link
        front = _FRONT_MATTER.match(source)
        if front:  # the parser would take it for a heading
            source = "\n" * len(front[0].encode()) + source[front.end() :]
        events: Any = pyromark.events_with_range(source, options=_OPTIONS, merge_text=True)
        for event, place in events:
            # Most events are ordinary text, so the cheapest tests come first.
            if "Text" in event:
                if self._open or "://" in event["Text"]:
                    self._leaf("Text", event["Text"], place["start"], place["end"])
            elif "End" in event:
                if self._open:
                    self._open.pop(_unpack(event["End"])[0], None)
            elif "Start" not in event:
                self._leaf(*_unpack(event), place["start"], place["end"])
            elif event["Start"] == "Paragraph":
                self.shown.append((place["start"], place["end"]))
            elif event["Start"] not in ("TableCell", "TableRow", "Item"):
                self._start(*_unpack(event["Start"]), place["start"], place["end"])

    def _start(self, name: str, details: Any, start: int, end: int) -> None:
        if name in ("Link", "Image"):
            self.labels.add(_label(details["id"]))
        elif name in ("Heading", "CodeBlock", "HtmlBlock", "List", "Table"):
            self.shown.append((start, end))
        if name == "Heading":
            self._open[name] = []
            self.headings.append((start, int(details["level"][1]), self._open[name]))
        elif name == "Link" and details["link_type"] != "Email":
            self._open[name] = []
            label = [] if details["link_type"] == "Autolink" else self._open[name]
            self.links.append((start, details["dest_url"], label))
        elif name == "CodeBlock":
            self._open[name] = []
            self.code.append((start, end))
        elif name == "HtmlBlock":
            self.html.append((start, end))

    def _leaf(self, name: str, value: Any, start: int, end: int) -> None:
        if name == "InlineHtml":
            self.html.append((start, end))
        elif name == "Code":
            self.code.append((start, end))
        if name in ("Text", "Code", "SoftBreak"):
            for pieces in self._open.values():
                pieces.append(value or " ")
        if name in ("Text", "Html") and "://" in value and self._open.keys() <= {"Heading"}:
            for found in _BARE_URL.finditer(self.data, start, end):
                if self.data[found.start() - 2 : found.start()] not in (b'="', b"='"):
                    target = found[0].decode(errors="ignore").rstrip(".,;:!?'*_")
                    self.links.append((found.start(), target.replace("&amp;", "&"), []))


def _label(text: str) -> str:
    return " ".join(text.casefold().split())


def _unpack(event: Any) -> tuple[str, Any]:
    """The parser gives "Name", or {"Name": details}."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def read_markdown(source: str, url: str) -> Document:
    if "\n" not in source:  # as old Macs end lines
        source = source.replace("\r", "\n")
    source, left_out = without_base64(source)
    parsed = _Parsed(source)
    visible = _visible_text(source, parsed)
    if visible != source:
        parsed = _Parsed(visible)
    front = _FRONT_MATTER.match(visible)
    fields = {k: v.strip().strip("\"'") for k, v in _FIELD.findall(front[1] if front else "")}
    headings, anchors = _outline(parsed)
    links, spots = _links(parsed, url)
    top = min(headings[:3], key=lambda heading: heading.level).text if headings else ""
    return Document(
        Kind.MARKDOWN,
        Quality.GOOD if visible.strip() else Quality.EMPTY,
        Text(visible, headings, anchors, spots),
        title=abridge(fields.get("title", "")) or top,
        author=abridge(fields.get("author", "")),
        published=iso_date(fields.get("date", "")),
        links=links,
        warnings=hidden_text_warnings(visible) + left_out,
    )


def _visible_text(source: str, parsed: _Parsed) -> str:
    """Code stays as it is. So do line breaks, which keeps the source's line numbers."""
    data, code = parsed.data, parsed.code
    hidden = list(hidden_spans(data, parsed.html))
    hidden += _unused_definitions(parsed) if b"]:" in data else ()
    if not hidden and strip_invisible(source, keep="\r") == source:
        return source
    spans = sorted([(*span, True) for span in hidden] + [(*span, False) for span in code])
    parts, position = [], 0
    for start, end, is_hidden in [*spans, (len(data), len(data), False)]:
        if start > position:
            parts.append(strip_invisible(data[position:start].decode(), keep="\r"))
        part = data[max(start, position) : end].decode()
        parts.append("\n" * part.count("\n") if is_hidden else part)
        position = max(position, end)
    return "".join(parts)


def _unused_definitions(parsed: _Parsed) -> Iterator[Span]:
    starts = [start for start, _ in parsed.shown]
    ends = list(accumulate((end for _, end in parsed.shown), max))  # blocks can nest
    for found in _DEFINITION.finditer(parsed.data):
        before = bisect_right(starts, found.start(1))
        is_shown = before and ends[before - 1] > found.start(1)
        if not is_shown and _label(found[1].decode()) not in parsed.labels:
            yield found.span()


def _in_characters(data: bytes, offsets: Iterable[int]) -> dict[int, int]:
    """Each offset in bytes, as an offset in characters."""
    converted, previous, count = {}, 0, 0
    for offset in sorted(offsets):
        count += len(data[previous:offset].decode())
        converted[offset], previous = count, offset
    return converted


def _outline(parsed: _Parsed) -> tuple[tuple[Heading, ...], dict[str, int]]:
    named = [found for span in parsed.html for found in _HTML_ANCHOR.finditer(parsed.data, *span)]
    starts = [start for start, _, _ in parsed.headings] + [found.start() for found in named]
    offset_of = _in_characters(parsed.data, starts)
    headings = []
    anchors: dict[str, int] = {}
    repeats: dict[str, int] = {}
    for start, level, pieces in parsed.headings:
        text = "".join(pieces).rstrip()[:1000]
        custom = _CUSTOM_ID.search(text)
        text = abridge(text[: custom.start()] if custom else text)
        if text:
            name = custom[1] if custom else slug(text)
            fragment = unique_slug(name, anchors.__contains__, repeats)
            anchors[fragment] = offset_of[start]
            headings.append(Heading(level, text, fragment, offset_of[start]))
    for found in named:
        anchors.setdefault(found[1].decode(), offset_of[found.start()])
    return tuple(headings), anchors


def _links(parsed: _Parsed, base: str) -> tuple[tuple[Link, ...], tuple[tuple[int, int], ...]]:
    found = [(start, target, "".join(label)) for start, target, label in parsed.links]
    for span in parsed.html:
        for tag in _HTML_LINK.finditer(parsed.data, *span):
            text = _HTML_TEXT.match(parsed.data, tag.end())
            label = decode_entities(text[0].decode(errors="ignore")) if text else ""
            found.append((tag.start(), tag[1].decode().replace("&amp;", "&"), label))
    offset_of = _in_characters(parsed.data, [start for start, _, _ in found])
    links: list[Link] = []
    numbers: dict[str, int] = {}
    spots = []
    for start, target, label in sorted(found):
        url = "" if target.startswith("#") else web_url(target, base)
        if url:
            if url not in numbers:
                numbers[url] = len(links)
                links.append(Link(url, abridge(label)))
            spots.append((offset_of[start], numbers[url]))
    return tuple(links), tuple(spots)
