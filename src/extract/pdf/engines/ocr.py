"""Reads a page's picture with the Tesseract that liteparse carries.

liteparse downloads a language that it lacks. So it is given only languages whose files are there.
It gets a file that holds our drawing of the page alone, so it reads what a viewer shows.
"""

from io import BytesIO
from pathlib import Path
from typing import Any

import liteparse
import pypdfium2

from odysseus_web_mcp.extract.pdf.text import clean_text
from odysseus_web_mcp.markdown import tables
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.messages.ocr import languages_in

_DPI = 200
_MOST_PIXELS = 6_000_000
_LEAST_CONFIDENCE = 0.6  # on average; below it, the page is a photograph or in another script


def read_picture(page: Any, folder: Path) -> str:
    """Markdown. It is empty if no text was found."""
    languages = languages_in(folder)
    if not languages:
        raise FileNotFoundError(folder)
    width, height = page.get_size()
    scale = min(_DPI / 72, (_MOST_PIXELS / (width * height)) ** 0.5)
    parser = liteparse.LiteParse(
        ocr_enabled=True,
        ocr_language="+".join(languages),
        tessdata_path=str(folder),
        ocr_failure_fatal=True,
        num_workers=1,
        dpi=72 * scale,
        output_format="markdown",
        image_mode="off",
        keep_headers_footers=True,
        extract_blocks=True,
        quiet=True,
    )
    read = parser.parse(_as_picture(page, scale)).pages[0]
    letters = sum(len(item.text) for item in read.text_items)
    sure = sum(len(item.text) * (item.confidence or 0) for item in read.text_items)
    if sure < _LEAST_CONFIDENCE * letters:
        return ""
    return "\n\n".join(filter(None, map(_write_block, read.blocks or ())))


def _as_picture(page: Any, scale: float) -> bytes:
    output = BytesIO()
    with pypdfium2.PdfDocument.new() as copy:
        image = pypdfium2.PdfImage.new(copy)
        image.set_bitmap(page.render(scale=scale, grayscale=True))
        image.set_matrix(pypdfium2.PdfMatrix().scale(*page.get_size()))
        sheet = copy.new_page(*page.get_size())
        sheet.insert_obj(image)
        sheet.gen_content()
        copy.save(output)
    return output.getvalue()


def _write_block(block: liteparse.LayoutBlock) -> str:
    """No heading is marked, since OCR only guesses at the size of type."""
    rows = [*filter(None, [block.header, *(block.rows or ())])]
    if rows:
        width = max(map(len, rows))
        cells = ([escape(clean_text(cell.text)) for cell in row] for row in rows)
        return tables.table(row + [""] * (width - len(row)) for row in cells)
    text = " ".join(filter(None, [block.marker, block.text])) or "\n".join(block.lines or ())
    return escape_lines(escape(clean_text(text)))
