"""Reads a page's picture with the Tesseract that liteparse carries.

liteparse downloads a language that it lacks. So it is given only languages whose files are there.
It gets a file that holds our drawing of the page alone, so it reads what a viewer shows.
"""

from io import BytesIO
from pathlib import Path
from typing import Any

import liteparse
import pypdfium2

from odysseus_web_mcp.extract.pdf.engines.typesetting import Found, typeset
from odysseus_web_mcp.extract.pdf.geometry import Box
from odysseus_web_mcp.messages.ocr import languages_in

_DPI = 200
_MOST_PIXELS = 6_000_000
_LEAST_CONFIDENCE = 0.6  # on average; below it, the page is a photograph or in another script


def read_picture(page: Any, folder: Path) -> bytes:
    """A PDF of the words in their places. It is empty if none were found."""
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
        keep_headers_footers=True,
        quiet=True,
    )
    read = parser.parse(_as_picture(page, scale)).pages[0]
    letters = sum(len(item.text) for item in read.text_items)
    sure = sum(len(item.text) * (item.confidence or 0) for item in read.text_items)
    if not letters or sure < _LEAST_CONFIDENCE * letters:
        return b""
    found = [Found(i.text, Box(i.x, i.y, i.x + i.width, i.y + i.height)) for i in read.text_items]
    return typeset([word for word in found if word.text], width, height)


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
