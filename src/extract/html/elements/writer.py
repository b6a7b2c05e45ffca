"""Blocks to Markdown, with the places of its headings, anchors and links."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial

from odysseus_web_mcp.extract.html.walk.blocks import (
    CODE,
    EMBED,
    ENDPOINT,
    HEADING,
    IMAGE,
    PARAGRAPH,
    TABLE,
    Block,
    Frame,
    Layout,
)
from odysseus_web_mcp.markdown.escapes import escape, escape_addresses, escape_lines
from odysseus_web_mcp.markdown.tables import cell
from odysseus_web_mcp.messages.documents import Heading, Text
from odysseus_web_mcp.text.slugs import slug, unique_slug

_MAX_SLUG_CHARS = 60
_MAX_DRIFT = 60  # marks that were added before a link move it from its recorded place
_WORD = re.compile(r"[^\s|]+")


def heading_fragments(layout: Layout) -> dict[int, str]:
    """A unique fragment for each heading, by block: the page's own, or else a slug."""
    fragments: dict[int, str] = {}
    taken = {post.fragment for post in layout.posts}
    repeats: dict[str, int] = {}
    for index, block in enumerate(layout.blocks):
        if block.kind != HEADING:
            continue
        fragment = block.fragment
        if not fragment or fragment in taken or not fragment.isprintable():
            name = slug(block.text[:_MAX_SLUG_CHARS]).strip("-") or "section"
            fragment = unique_slug(name, partial(_is_taken, layout, taken, index), repeats)
        taken.add(fragment)
        fragments[index] = fragment
    return fragments


def _is_taken(layout: Layout, taken: set[str], index: int, fragment: str) -> bool:
    """Whether it names another heading, or another place in the page."""
    anchor = layout.anchors.get(fragment)
    return fragment in taken or (anchor is not None and anchor.start != index)


def write(
    layout: Layout,
    kept: Sequence[int],
    fragments: Mapping[int, str],
    link_of: Sequence[int],
    with_link_ends: bool = True,
) -> Text:
    """The blocks at `kept`, in order. `link_of` maps each href to its link, or to -1."""
    parts: list[str] = []
    offsets: list[int] = []
    headings: list[Heading] = []
    links: list[tuple[int, int, int]] = []  # start, index, end
    indents: dict[Frame, str] = {}
    previous: Block | None = None
    offset, last_post = 0, -1
    for index in kept:
        block = layout.blocks[index]
        if previous is not None:
            gap = _gap(layout, previous, block, indents) if block.frames or block.part else "\n\n"
            parts.append(gap)
            offset += len(gap)
        offsets.append(offset)
        if block.post > last_post:
            last_post = block.post
            post = layout.posts[last_post]
            headings.append(Heading(*post, offset))
            parts.append(f"{'#' * post.level} {escape(post.text)}\n\n")
            offset += len(parts[-1])
        text = block.text
        if block.kind in (PARAGRAPH, IMAGE):
            text = escape_lines(text)
        if "](" in text and block.kind not in (CODE, TABLE):
            text = escape_addresses(text)
        if block.kind == HEADING:
            headings.append(Heading(block.level, block.text, fragments[index], offset))
        if block.kind != PARAGRAPH or block.frames:
            marks, text = _marked(block, text, indents)
            parts.append(marks)
            offset += len(marks)
        end = 0
        for at, href in block.spots:
            if link_of[href] < 0:
                continue
            if block.picture and at == 0:
                start, end = 1, len("[Figure")
            elif block.part == EMBED and not block.picture:
                start, end = 0, len(text)
            elif with_link_ends and block.kind != CODE:
                label = layout.link_texts[href]
                if block.kind == TABLE and "|" in label:
                    label = cell(label)
                start, end = _find_words(text, label, at, end)
            else:
                start = end = min(at, len(text) - 1)
            links.append((offset + start, link_of[href], offset + end))
        parts.append(text)
        offset += len(text)
        previous = block
    anchors = _anchors(layout, kept, offsets)
    anchors.update((heading.fragment, heading.offset) for heading in headings)
    links.sort()
    spots = tuple([link[:2] for link in links])
    ends = tuple([link[2] for link in links]) if with_link_ends else ()
    return Text("".join(parts), tuple(headings), anchors, spots, ends)


def _find_words(text: str, label: str, at: int, previous_end: int) -> tuple[int, int]:
    """Where a link's words are. Marks may stand between them, and the block may end first."""
    if at >= previous_end and text.startswith(label, at):
        return at, at + len(label)
    near = max(at - 2, previous_end)
    start = text.find(label, near, near + len(label) + _MAX_DRIFT)
    if start >= 0:
        return start, start + len(label)
    first, *others = label.split()
    start = text.find(first, near, near + len(first) + _MAX_DRIFT)
    if start < 0:
        word = _WORD.search(text, at, at + 200)
        return word.span() if word else (min(at, len(text) - 1),) * 2
    end = start + len(first)
    for other in others:
        found = text.find(other, end, end + len(other) + 4)
        if found < 0 or "| " in text[end:found]:
            break
        end = found + len(other)
    return start, end


def _gap(layout: Layout, previous: Block, block: Block, indents: Mapping[Frame, str]) -> str:
    """The items of a list, and a term and its definition, are on lines that follow each other."""
    if block.kind != PARAGRAPH or previous.kind != PARAGRAPH or block.post != previous.post:
        return "\n\n"
    if not block.frames:
        is_path = block.part == previous.part == ENDPOINT and block.group == previous.group
        return " " if is_path else "\n\n"
    inner = block.frames[-1]
    if inner.marker != "> " and inner not in indents:
        if previous.frames and previous.frames[-1].group == inner.group:
            return "\n"
        if inner.marker == ": " and layout.elements[previous.element].tag == "dt":
            return "\n"
    if block.frames[0].marker == "> " and previous.frames[:1] == block.frames[:1]:
        return "\n>\n"
    return "\n\n"


def _marked(block: Block, text: str, indents: dict[Frame, str]) -> tuple[str, str]:
    """The marks before a block, and its text. Records the indent of each frame that it opens."""
    if block.kind in (HEADING, CODE, TABLE):
        # These start at the margin, even in a list: code keeps its exact white space.
        opened = [frame for frame in block.frames if frame not in indents and frame.marker != "> "]
        indents.update(dict.fromkeys(opened, ""))
        if block.kind == HEADING:
            return "#" * block.level + " ", text
        is_step = opened and opened[-1].marker[0].isalnum()
        return (opened[-1].marker.rstrip() + "\n\n" if is_step else ""), text
    if not block.frames:
        return "", text
    marks, inner = "", block.frames[-1]
    for frame in block.frames:
        if frame in indents:
            marks += indents[frame]
        elif frame.marker == "> ":
            marks += indents.setdefault(frame, "> ")
        elif frame.marker == "- " and frame is not inner and inner.marker != "> ":
            indents[frame] = ""  # an item that holds nothing but a list
        else:
            marks += frame.marker
            indents[frame] = " " * len(frame.marker)
    if "\n" in text:
        text = text.replace("\n", "\n" + "".join([indents[frame] for frame in block.frames]))
    return marks, text


def _anchors(layout: Layout, kept: Sequence[int], offsets: Sequence[int]) -> dict[str, int]:
    """An id leads to its heading, or else its first kept block; an empty marker to the next."""
    anchors = {}
    for name, element in layout.anchors.items():
        heading = layout.heading_in(element) if element.end - element.start > 1 else None
        place = bisect_left(kept, heading or element.start)
        if place < len(kept):
            if kept[place] < element.end or element.start == element.end:
                anchors[name] = offsets[place]
        elif kept and element.start == len(layout.blocks) == kept[-1] + 1:
            anchors[name] = offsets[-1]
    return anchors
