"""Asks liteparse how a page is laid out: its reading order, headings, lists, code and tables.

Its text is used only to place ours. It drops some words, and reads 10⁶ as 106.
"""

from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, NamedTuple

import liteparse
import pypdfium2

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine


class Cell(NamedTuple):
    text: str
    box: Box | None


@dataclass(eq=False)
class Region:
    """A block of the page, and our lines that lie in it."""

    kind: str  # "heading", "paragraph", "list_item", "code" or "table"
    box: Box
    text: str = ""
    depth: int = 0  # of a list item
    cells: list[list[Cell]] = field(default_factory=list)
    lines: list[TextLine] = field(default_factory=list)


class PageLayout(NamedTuple):
    """Empty if liteparse fails on the page."""

    regions: list[Region]  # in reading order
    rules: list[Box]  # horizontal lines
    words: list[tuple[str, Box]]  # only if asked for


def read_layout(
    document: Any, number: int, turn_to: int | None, margins: tuple[float, float], with_words: bool
) -> PageLayout:
    """`turn_to` replaces the page's rotation.

    `margins` are the shares of the page's width to ignore on the left and on the right.
    """
    parser = liteparse.LiteParse(
        ocr_enabled=False,
        output_format="markdown",
        image_mode="off",
        extract_links=False,
        keep_headers_footers=True,
        extract_blocks=True,
        extract_vector_graphics=True,
        emit_word_boxes=with_words,
        crop_box=(0, margins[1], 0, margins[0]) if any(margins) else None,
        skip_diagonal_text=True,
        quiet=True,
    )
    try:
        page = parser.parse(_page_alone(document, number, turn_to)).pages[0]
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # a panic in Rust is no Exception
        return PageLayout([], [], [])
    lines = page.vector_graphics.lines if page.vector_graphics else []
    return PageLayout(
        [_region(block) for block in page.blocks or () if block.bbox and block.kind != "rule"],
        [
            Box(min(line.x1, line.x2), line.y1, max(line.x1, line.x2), line.y1)
            for line in lines
            if abs(line.y1 - line.y2) < 1
        ],
        [(word.text, _box(word)) for item in page.text_items if with_words for word in item.words],
    )


def _page_alone(document: Any, number: int, turn_to: int | None) -> bytes:
    """A new file of this page, turned upright.

    liteparse never gets a stranger's own bytes: if it took them for another format, it would run
    LibreOffice or ImageMagick. A page's text also stays the same whatever is read along with it.
    """
    output = BytesIO()
    with pypdfium2.PdfDocument.new() as copy:
        copy.import_pages(document, [number - 1])
        if turn_to is not None:
            copy[0].set_rotation(turn_to)
        copy.save(output)
    return output.getvalue()


def _box(rect: Any) -> Box:
    return Box(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)


def _region(block: liteparse.LayoutBlock) -> Region:
    rows = [*filter(None, [block.header, *(block.rows or ())])]
    cells = [[Cell(cell.text, _box(cell.bbox) if cell.bbox else None) for cell in r] for r in rows]
    parts = [block.marker, block.text, *(block.lines or ()), *(c.text for r in cells for c in r)]
    kind = block.kind if block.kind in ("heading", "list_item", "code", "table") else "paragraph"
    return Region(kind, _box(block.bbox), " ".join(filter(None, parts)), block.level or 0, cells)
