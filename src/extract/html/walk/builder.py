"""Gathers text into blocks, and blocks into elements, during the walk over the tree."""

import re
from collections.abc import Callable, Sequence

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.blocks import (
    CODE,
    ENDPOINT,
    HEADING,
    IMAGE,
    PARAGRAPH,
    Block,
    Element,
    Frame,
    Layout,
    join_blocks,
)
from odysseus_web_mcp.extract.html.walk.line import Line
from odysseus_web_mcp.extract.html.walk.visibility import Attributes
from odysseus_web_mcp.markdown.escapes import escape_tildes
from odysseus_web_mcp.text.characters import one_line

Closer = Callable[[], None]  # what to do when an element ends
Opener = Callable[[LexborNode, str, Attributes], Closer | None]

_MAX_HEADING_CHARS = 300  # past this, a heading tag is only a way to get large type
_MAX_LINK_TEXT = 200
_METHOD_NAMES = ("GET", "POST", "PUT", "PATCH", "DELETE", "DEL", "HEAD", "OPTIONS")
_HTTP_METHODS = {form for name in _METHOD_NAMES for form in (name, name.lower(), name.title())}
_PATH = re.compile(r"`?(?:/|https?://|\{\w+\}/)")
_PAGE_WRAPPERS = frozenset({"root", "app", "__next", "page", "main", "content", "main-content"})


class Builder:
    """The layout so far, and the line of text that is being written."""

    def __init__(self) -> None:
        self.layout = Layout(elements=[Element("html", "", 0, 0)])
        self.line = Line()
        self.node: LexborNode | None = None  # the one that the walk is at
        self.element = 0  # the innermost open one
        self.frames: tuple[Frame, ...] = ()
        self.link = -1  # the open link, as an index in Layout.hrefs
        self._link_is_placed = False
        self._last_anchor = ""
        self._methods: list[int] = []  # blocks that start with an HTTP method

    def add_text(self, source: str) -> None:
        line = self.line
        text = line.add(source)
        if text and self.link >= 0:
            line.link_chars += len(text)
            if not self._link_is_placed:
                line.spots.append((line.length - len(text), self.link))
                self._link_is_placed = True
                self.layout.link_texts[self.link] = text[:_MAX_LINK_TEXT]
            elif len(self.layout.link_texts[self.link]) < _MAX_LINK_TEXT:
                so_far = self.layout.link_texts[self.link]
                apart = len(line.parts) == 1 or line.parts[-2] in (" ", "\n")
                joined = f"{so_far} {text}" if apart else so_far + text
                self.layout.link_texts[self.link] = joined[:_MAX_LINK_TEXT]

    def open_link(self, href: str) -> None:
        self.link = len(self.layout.hrefs)
        self.layout.hrefs.append(href)
        self.layout.link_texts.append("")
        self._link_is_placed = False

    def close_link(self, label: str | None) -> None:
        if label and self.link >= 0 and not self.layout.link_texts[self.link]:
            self.layout.link_texts[self.link] = one_line(label[:_MAX_LINK_TEXT])
        self.link = -1

    def end_line(self) -> None:
        line = self.line
        if line.parts:
            if line.parts[0] in _HTTP_METHODS:
                self._note_method(line)
            text = "".join(line.parts)
            spots, names = line.spots or (), line.names
            block = Block(PARAGRAPH, text, self.element, self.frames, spots, line.link_chars, names)
            self.layout.blocks.append(block)
            self.line = Line()
        else:
            line.names = line.gap = ""

    def _note_method(self, line: Line) -> None:
        if len(line.parts) > 1 and line.parts[1][0] == "/":
            line.parts.insert(1, " ")
        self._methods.append(len(self.layout.blocks))

    def add_block(self, kind: int, text: str) -> None:
        self.end_line()
        if kind != CODE:
            text = escape_tildes(text)
        link_chars = len(text) if self.link >= 0 else 0
        self.layout.blocks.append(Block(kind, text, self.element, self.frames, (), link_chars))

    def place_links(self, links: Sequence[tuple[str, str]]) -> None:
        """Give the last block these links, each where its text next appears."""
        block = self.layout.blocks[-1]
        spots = []
        offset = 0
        for href, text in links:
            offset = max(offset, block.text.find(text, offset, offset + 10_000))
            spots.append((offset, len(self.layout.hrefs)))
            self.layout.hrefs.append(href)
            self.layout.link_texts.append(one_line(text[:_MAX_LINK_TEXT]))
        block.spots = spots

    def open_element(self, tag: str, names: str) -> Element:
        if self.line.parts or self.line.names:
            self.end_line()
        elements = self.layout.elements
        element = Element(tag, names, self.element, len(self.layout.blocks), 0, self.node)
        self.element = len(elements)
        elements.append(element)
        return element

    def close_element(self) -> None:
        line, layout = self.line, self.layout
        if line.parts or line.names:
            self.end_line()
        element = layout.elements[self.element]
        element.end = end = len(layout.blocks)
        self.element = element.parent
        is_empty = element.start == end and element is layout.elements[-1]
        if is_empty and layout.anchors.get(self._last_anchor) is not element:
            layout.elements.pop()

    def open_marker(self, tag: str) -> Element:
        """An inline element that has an id. It starts in the block being written."""
        start = len(self.layout.blocks)
        marker = Element(tag, "", self.element, start, start)
        self.layout.elements.append(marker)
        return marker

    def name(self, anchor: str, element: Element) -> None:
        if self.layout.anchors.setdefault(anchor, element) is element:
            self._last_anchor = anchor

    def is_at_start_of_cell(self, tag: str = "td") -> bool:
        elements = self.layout.elements
        holder = elements[self.element]
        cell = holder if holder.tag == tag else elements[holder.parent]
        return cell.tag == tag and cell.start == len(self.layout.blocks) and not self.line.parts

    def anchor_at(self, start: int) -> str:
        """The latest id, if it marks a section or a spot that starts with this block."""
        element = self.layout.anchors.get(self._last_anchor)
        if element is None or element.start != start:
            return ""
        is_page_wrapper = element.tag in ("body", "main") or self._last_anchor in _PAGE_WRAPPERS
        return "" if is_page_wrapper else self._last_anchor

    def close_heading(self, level: int, fragment: str) -> None:
        self.end_line()
        layout, index = self.layout, self.element
        start = layout.elements[index].start
        inside = layout.blocks[start : start + 5]
        if len(inside) == 1 and inside[0].kind == IMAGE and not inside[0].part:
            inside[0].text, inside[0].kind = inside[0].text[2:-1], PARAGRAPH
        inside = [block for block in inside if block.kind != IMAGE]
        if inside and all(block.kind == PARAGRAPH for block in inside):
            heading = inside[0]
            is_in_parts = 1 < len(layout.blocks) - start < 5
            if is_in_parts and sum(len(x.text) + 1 for x in inside) - 1 <= _MAX_HEADING_CHARS:
                heading.text, heading.spots = join_blocks(inside)
                heading.link_chars = sum(block.link_chars for block in inside)
                layout.merge_blocks(index, heading)
            if len(heading.text) <= _MAX_HEADING_CHARS:
                heading.kind, heading.level = HEADING, level
                heading.text = heading.text.replace("\n", " ")
                heading.fragment = fragment or self.anchor_at(start)
        self.close_element()

    def finish(self) -> Layout:
        self.end_line()
        blocks = self.layout.blocks
        self.layout.elements[0].end = len(blocks)
        for index in self._methods:
            pair = blocks[index : index + 2]
            method, _, rest = pair[0].text.partition(" ") if pair else ("", "", "")
            if method in _HTTP_METHODS and _PATH.match(rest or pair[-1].text):
                for block in pair[: 1 if rest else 2]:
                    block.part, block.group = ENDPOINT, index
        return self.layout
