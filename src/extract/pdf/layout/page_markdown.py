"""One page as Markdown. Every word comes from PDFium's glyphs, so none can be lost.

Curly quotes become straight, and a margin's line numbers one last line, such as "(Lines 1-28)".
A formula comes as its characters, so a fraction loses its bar.
"""

from collections.abc import Sequence
from typing import Any

from odysseus_web_mcp.extract.pdf.engines.glyphs import PageText
from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, union, usual_size
from odysseus_web_mcp.extract.pdf.inline import write_wrapped
from odysseus_web_mcp.extract.pdf.layout import repairs
from odysseus_web_mcp.extract.pdf.layout.angles import Layer
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import PageLayout, read_layout
from odysseus_web_mcp.extract.pdf.layout.paragraphs import (
    PageBlock,
    join_broken_blocks,
    read_region,
    write_block,
)
from odysseus_web_mcp.extract.pdf.layout.regions import arrange
from odysseus_web_mcp.extract.pdf.tables import grid as tables
from odysseus_web_mcp.extract.pdf.tables.continued import PageEdges, page_edges
from odysseus_web_mcp.extract.pdf.text import vocabulary_of
from odysseus_web_mcp.markdown.escapes import escape_lines

_STRAIGHT_QUOTES = str.maketrans("‘’“”„", '\'\'"""')


def page_markdown(document: Any, number: int, page: PageText) -> tuple[str, PageEdges]:
    numbering = repairs.find_line_numbers(page.lines)
    in_margin = {line for column in numbering for line in column}
    words = [word for line in page.lines for word in line.words]
    has_unmapped = any(word.unmapped for word in words)
    margins = _margins([union(line.box for line in column) for column in numbering], page.width)
    layout = read_layout(document, number, page.turn_to, margins, has_unmapped)
    lines = [line for line in page.lines if line not in in_margin]
    if has_unmapped:
        repairs.name_unmapped_glyphs(words, layout.words)
        lines = [TextLine(line.words) for line in lines]
    text, edges = _write_page(lines, layout, page.height)
    spans = ", ".join(f"{column[0].text}-{column[-1].text}" for column in numbering)
    apart = dict.fromkeys(_write_apart(document, number, layer) for layer in page.apart)
    parts = [text, *apart, f"(Lines {spans})" if spans else ""]
    return "\n\n".join(filter(None, parts)), edges


def _write_apart(document: Any, number: int, layer: Layer) -> str:
    if layer.is_slanted:  # a tiled watermark is given once
        texts = dict.fromkeys(write_wrapped([line], set()) for line in layer.lines)
        return escape_lines("\n".join(texts))
    layout = read_layout(document, number, layer.rotation, (0, 0), False)
    return _write_page(layer.lines, layout, layer.height)[0]


def _margins(numbering: Sequence[Box], width: float) -> tuple[float, float]:
    left = max((box.right + 1 for box in numbering if box.x < width / 2), default=0)
    right = min((box.left - 1 for box in numbering if box.x >= width / 2), default=width)
    return left / width, 1 - right / width


def _write_page(lines: list[TextLine], layout: PageLayout, height: float) -> tuple[str, PageEdges]:
    repairs.mark_struck_words(lines, layout.drawing.strokes)
    lines = repairs.join_drop_caps([*map(repairs.shorten_leaders, lines)])
    body_size = usual_size(word for line in lines for word in line.words)
    vocabulary = vocabulary_of("\n".join(line.text for line in lines))
    regions, grids = arrange(lines, layout)
    blocks: list[PageBlock] = []
    written: dict[PageBlock, tables.Grid] = {}
    for region in regions:
        if region in grids:
            grid = grids[region]
            text = tables.write_table(grid, vocabulary).translate(_STRAIGHT_QUOTES)
            blocks.append(PageBlock("table", [], text=text))
            written[blocks[-1]] = grid
        else:
            blocks += read_region(region, body_size)
    parts = []
    previous = ""
    depths: list[int] = []  # of the lists that are open: liteparse's depths skip levels
    blocks = join_broken_blocks(blocks, body_size)
    for block in blocks:
        if block.kind == "list_item":
            depths = [*(depth for depth in depths if depth < block.depth), block.depth]
            block.depth = len(depths) - 1
        text = write_block(block, lines, body_size, vocabulary)
        if text:
            parts += ["\n" if block.kind == previous == "list_item" else "\n\n", text]
            previous = block.kind
    return "".join(parts[1:]).translate(_STRAIGHT_QUOTES), page_edges(blocks, written, height)
