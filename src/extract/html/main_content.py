"""Which blocks are the page's main content."""

from .blocks import Layout
from .metadata import Metadata


def choose_blocks(layout: Layout, metadata: Metadata, url: str) -> list[int]:
    is_chrome = [False]
    for element in layout.elements[1:]:
        is_chrome.append(is_chrome[element.parent] or element.tag in ("nav", "footer", "aside"))
    kept = [
        index
        for index, block in enumerate(layout.blocks)
        if not is_chrome[block.element] and 2 * block.link_chars <= len(block.text)
    ]
    return kept or list(range(len(layout.blocks)))
