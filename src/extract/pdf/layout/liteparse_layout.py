"""Asks liteparse how a page is laid out: its reading order, headings, lists, code and tables.

Its text is used only to place ours. It drops some words, and reads 10⁶ as 106.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from typing import Any, NamedTuple

import liteparse
import pypdfium2

from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, union

_THICKEST_RULE = 3.0
_WHITE = "ffffffff"


@dataclass(eq=False)
class Region:
    """A block of the page, and our lines that lie in it."""

    kind: str  # "heading", "paragraph", "list_item", "code" or "table"
    box: Box
    text: str = ""
    depth: int = 0  # of a list item
    lines: list[TextLine] = field(default_factory=list)


class PageLayout(NamedTuple):
    """Empty if liteparse fails on the page."""

    regions: list[Region]  # in reading order
    drawing: Drawing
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
        return PageLayout([], Drawing(), [])
    return PageLayout(
        [_region(block) for block in page.blocks or () if block.bbox and block.kind != "rule"],
        _drawing(page.vector_graphics) if page.vector_graphics else Drawing(),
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
    parts = [block.marker, block.text, *(block.lines or ()), *(c.text for r in rows for c in r)]
    kind = block.kind if block.kind in ("heading", "list_item", "code", "table") else "paragraph"
    return Region(kind, _box(block.bbox), " ".join(filter(None, parts)), block.level or 0)


def _drawing(graphics: Any) -> Drawing:
    """liteparse's lines include the edges of filled shapes, which show only if the fill does."""
    strokes, shades, curves = [], [], []
    edges = set()
    for line in graphics.lines:
        box = Box(*map(min, _ends(line)), *map(max, _ends(line)))
        if line.stroke:
            strokes.append(box)
        elif line.fill_color != _WHITE:
            edges.add(box)
    heights = {round(line.y1) for line in graphics.lines if abs(line.y1 - line.y2) < 1}
    for shape in graphics.shapes:
        x, y, width, height = shape.bbox
        box = Box(x, y, x + width, y + height)
        if min(width, height) <= _THICKEST_RULE:
            if shape.fill and not shape.stroke:
                strokes.append(box)
        elif shape.has_curve or heights.isdisjoint(range(round(y) - 1, round(y) + 4)):
            curves.append(box)
        elif shape.fill and shape.fill_color != _WHITE:
            shades.append((shape.fill_color, box))
    return Drawing([*strokes, *_thin_bars(edges)], shades, curves)


def _ends(line: Any) -> tuple[tuple[float, float], tuple[float, float]]:
    return (line.x1, line.x2), (line.y1, line.y2)


def _thin_bars(edges: set[Box]) -> Iterator[Box]:
    """Two like edges side by side. One shape may hold all of a table's rules, filled as bars."""
    across = sorted((round(b.left), round(b.right), b.top, b) for b in edges if b.height < 1)
    down = sorted((round(b.top), round(b.bottom), b.left, b) for b in edges if b.width < 1)
    for one, other in (*pairwise(across), *pairwise(down)):
        if one[:2] == other[:2] and 0.05 < other[2] - one[2] <= _THICKEST_RULE:
            yield union([one[3], other[3]])
