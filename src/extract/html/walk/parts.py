"""Marks the blocks of tab panels and footnotes, once the page has been cut into blocks."""

from collections.abc import Mapping, Sequence

from odysseus_web_mcp.extract.html.walk.blocks import HEADING, NOTE, TAB, Element, Layout

_MAX_NOTE_BLOCKS = 12


def mark_tabs(layout: Layout, panels: Sequence[tuple[Element, int]]) -> None:
    """Tabs inside a panel count as part of the outer set."""
    done = 0
    for panel, number in panels:
        for block in layout.blocks[max(panel.start, done) : panel.end]:
            if not block.part:
                block.part, block.group = TAB, number
        done = max(done, panel.end)


def mark_notes(layout: Layout, cited: Mapping[str, int], described: Mapping[str, int]) -> None:
    """`cited` has the id that each footnote mark leads to, and the mark's index among the links.

    `described` has the same for marks that are no links, with the index of the mark's block.
    """
    names = {link: name for name, link in cited.items()}
    citations = list(described.items())
    for index, citing in enumerate(layout.blocks if names else ()):
        citations += [(names[link], index) for _, link in citing.spots if link in names]
    for name, index in citations:
        note = layout.anchors.get(name)
        if note and index < note.start and note.end - note.start <= _MAX_NOTE_BLOCKS:
            for block in layout.blocks[note.start : max(note.end, note.start + 1)]:
                if not block.part and block.kind != HEADING:
                    block.part, block.group = NOTE, index
