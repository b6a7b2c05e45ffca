"""Reads a page's picture with the Tesseract that liteparse carries.

liteparse downloads a language that it lacks. So it is given only languages whose files are there.
It gets a file that holds our drawing of the page alone, so it reads what a viewer shows.
"""

from io import BytesIO
from pathlib import Path
from typing import Any

import liteparse
import numpy as np
import pypdfium2

from odysseus_web_mcp.extract.pdf.engines.typesetting import Found, typeset
from odysseus_web_mcp.extract.pdf.geometry import Box
from odysseus_web_mcp.messages.ocr import languages_in

_DPI = 200
_MOST_PIXELS = 6_000_000
_DARK = 180  # of 255
_SHORTEST_RULE = 24  # points
_MOST_RULES = 1000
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
    bitmap = page.render(scale=scale, grayscale=True)
    read = parser.parse(_as_file(bitmap, width, height)).pages[0]
    letters = sum(len(item.text) for item in read.text_items)
    sure = sum(len(item.text) * (item.confidence or 0) for item in read.text_items)
    if not letters or sure < _LEAST_CONFIDENCE * letters:
        return b""
    found = [Found(i.text, Box(i.x, i.y, i.x + i.width, i.y + i.height)) for i in read.text_items]
    rules = _rules(bitmap.to_numpy().reshape(bitmap.height, -1) < _DARK, scale)
    return typeset([word for word in found if word.text], rules, width, height)


def _rules(dark: Any, scale: float) -> list[Box]:
    """The lines of its tables."""
    across = [Box(start, y, end, y) for y, start, end in _thin_runs(dark, scale)]
    down = [Box(x, start, x, end) for x, start, end in _thin_runs(dark.T, scale)]
    return across + down if len(across) + len(down) <= _MOST_RULES else []


def _thin_runs(dark: Any, scale: float) -> list[list[float]]:
    """The row, start and end of each long run of dark pixels, in points."""
    rows, edges = np.nonzero(np.diff(dark, axis=1, prepend=False, append=False))
    runs = np.stack([rows[::2], edges[::2], edges[1::2]], axis=1)
    runs = runs[runs[:, 2] - runs[:, 1] > _SHORTEST_RULE * scale]
    thin = []
    for row, start, end in runs.tolist():
        around = dark[max(0, row - 1) : row + round(3 * scale) + 1, start:end]
        if around[0].mean() < 0.5 and around[-1].mean() < 0.5:  # its top row, and no block's
            thin.append([row / scale, start / scale, end / scale])
    return thin


def _as_file(bitmap: Any, width: float, height: float) -> bytes:
    output = BytesIO()
    with pypdfium2.PdfDocument.new() as copy:
        image = pypdfium2.PdfImage.new(copy)
        image.set_bitmap(bitmap)
        image.set_matrix(pypdfium2.PdfMatrix().scale(width, height))
        sheet = copy.new_page(width, height)
        sheet.insert_obj(image)
        sheet.gen_content()
        copy.save(output)
    return output.getvalue()
