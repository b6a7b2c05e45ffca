"""Says where in a text each match is: `#install`, `#page=3`, `#L12` or `#/a/0/b`."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Literal

from odysseus_web_mcp.excerpts.blocks import BlockKind, TextBlock
from odysseus_web_mcp.excerpts.json_places import pointers_at
from odysseus_web_mcp.excerpts.line_ranges import line_ending
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, has_escapes, has_lines
from odysseus_web_mcp.excerpts.yaml_values import yaml_pointers
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpts import MemberStart, Places, Shown, Stored

_LONGEST_FRAGMENT = 300
_LONGEST_YAML = 1_000_000  # a longer one takes too long to parse, only to name a place


def places_of(stored: Stored, shown: Shown) -> Places | None:
    """How to name a place in the view's text. A listing or a diff has no places."""
    if shown.reading.view in LISTINGS or stored.is_diff:
        return None
    if has_escapes(stored, shown.reading):
        return Places("pointer")
    document, text = stored.document, shown.text
    if document.kind is Kind.TEXT and len(text.content) <= _LONGEST_YAML:
        return Places("line", text.headings, anchors=text.anchors, may_be_yaml=True)
    main = document.main.content if text is document.full else ""
    by: Literal["line", "section"] = "line" if has_lines(stored, shown.reading) else "section"
    return Places(by, text.headings, main, text.anchors)


def name_places(
    text: str, offsets: Sequence[int], places: Places, blocks: Mapping[int, TextBlock] | None = None
) -> list[str]:
    """A name for each of these rising offsets. With its block, one may be named by its term."""
    if places.members:
        return list(_in_members(text, offsets, places.members))
    if places.cues:
        starts = [start for start, _ in places.cues]
        return [places.cues[max(0, bisect_right(starts, offset) - 1)][1] for offset in offsets]
    line_end = line_ending(text)
    counts = (text.count(line_end, start, end) for start, end in pairwise([0, *offsets]))
    names = [f"#L{count + 1}" for count in accumulate(counts)]
    if places.by == "pointer":
        pointers = pointers_at(text, offsets)
        return [_fragment(pointer) or line for pointer, line in zip(pointers, names, strict=True)]
    if places.may_be_yaml:
        pointers = list(map(_fragment, yaml_pointers(text, offsets)))
        names = [", ".join(filter(None, pair)) for pair in zip(pointers, names, strict=True)]
    sections = places.sections
    starts = [section.offset for section in sections]
    terms = _term_anchors(blocks, places) if blocks else {}
    for number, offset in enumerate(offsets):
        section = bisect_right(starts, offset) - 1
        fragment = _fragment(sections[section].fragment) if section >= 0 else ""
        fragment = _fragment(terms.get(offset, "")) or fragment
        names[number] = fragment or (names[number] if places.by == "line" else "#top")
    return _marked_outside_main(text, offsets, names, places.main) if places.main else names


def _term_anchors(blocks: Mapping[int, TextBlock], places: Places) -> dict[int, str]:
    """For each offset in a definition, the anchor of the innermost term that has one."""
    anchors = {offset: name for name, offset in reversed(list(places.anchors.items()))}
    headings = {heading.offset for heading in places.sections}
    terms: dict[int, str] = {}
    for offset, block in blocks.items():
        own = [block.start] if block.kind is BlockKind.TITLE else []
        for start in (*(start for start, _ in block.titles), *own):
            if start in headings:
                terms.pop(offset, None)
            elif start in anchors:
                terms[offset] = anchors[start]
    return terms


def _in_members(text: str, offsets: Sequence[int], members: Sequence[MemberStart]) -> Iterator[str]:
    counted_to, line = -1, 1
    for offset in offsets:
        member = members[bisect_right(members, offset, key=lambda each: each.title) - 1]
        if counted_to < member.first_line:
            counted_to, line = member.first_line, 1
        line += text.count("\n", counted_to, offset)
        counted_to = max(counted_to, offset)
        yield f"{as_fragment(member.path)}#L{line}"


def _fragment(name: str) -> str:
    return as_fragment(name) if 0 < len(name) <= _LONGEST_FRAGMENT else ""


def _marked_outside_main(
    text: str, offsets: Sequence[int], names: Sequence[str], main: str
) -> list[str]:
    """A menu or footer is in no section of the main view, so its place needs the full one."""
    main_lines = set(main.split("\n"))
    marked = []
    end, is_main = -1, True
    for offset, name in zip(offsets, names, strict=True):
        if offset > end:
            end = text.find("\n", offset)
            if end < 0:
                end = len(text)
            is_main = text[text.rfind("\n", 0, offset) + 1 : end] in main_lines
        marked.append(name if is_main else f"{name} in view full")
    return marked
