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
_SURE = 0.8  # below it, the print may be upside down
_FEWEST_TO_TURN = 20  # letters; print the wrong way up still gives many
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
    best, least = b"", _LEAST_CONFIDENCE
    for rotation in (0, 180, 90, 270):  # a sheet may have been scanned any way up
        bitmap = page.render(scale=scale, grayscale=True, rotation=rotation)
        size = (height, width) if rotation % 180 else (width, height)
        items = parser.parse(_as_file(bitmap, *size)).pages[0].text_items
        letters = sum(len(item.text) for item in items)
        confidence = sum(len(item.text) * (item.confidence or 0) for item in items) / (letters or 1)
        found = [Found(i.text, Box(i.x, i.y, i.x + i.width, i.y + i.height)) for i in items]
        if confidence >= least and not _is_sideways(found):
            rules = _rules(bitmap.to_numpy().reshape(bitmap.height, -1) < _DARK, scale)
            words = [_without_bars(word, rules) for word in found]
            best, least = typeset([word for word in words if word.text], rules, *size), confidence
        if least >= _SURE or (best and rotation) or (not rotation and letters < _FEWEST_TO_TURN):
            break
    return best


def _is_sideways(found: list[Found]) -> bool:
    """Tesseract reads words that run down the page, but their order is then lost."""
    boxes = [word.box for word in found if len(word.text) > 3 and word.text.isascii()]
    return sum(box.height > box.width for box in boxes) > max(2, len(boxes) / 2)


def _without_bars(found: Found, rules: list[Box]) -> Found:
    """Tesseract reads a table's upright line as a bar, at either end of a cell's words."""
    text, box = found.text, found.box
    if "|" not in text:
        return found
    for rule in rules:
        if rule.top < box.y < rule.bottom:
            if text.startswith("|") and abs(rule.x - box.left) < box.height / 2:
                text, box = text[1:].lstrip(), box._replace(left=rule.x + 1)
            elif text.endswith("|") and abs(rule.x - box.right) < box.height / 2:
                text, box = text[:-1].rstrip(), box._replace(right=rule.x - 1)
    return Found(text, box)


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
