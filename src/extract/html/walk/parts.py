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


def mark_notes(layout: Layout, cited: Mapping[str, int]) -> None:
    """`cited` has the id that each footnote mark leads to, and the mark's index among the links."""
    notes = {link: layout.anchors[name] for name, link in cited.items() if name in layout.anchors}
    if not notes:
        return
    for index, citing in enumerate(layout.blocks):
        for _, link in citing.spots:
            note = notes.get(link)
            if note and index < note.start and note.end - note.start <= _MAX_NOTE_BLOCKS:
                for block in layout.blocks[note.start : max(note.end, note.start + 1)]:
                    if not block.part and block.kind != HEADING:
                        block.part, block.group = NOTE, index
