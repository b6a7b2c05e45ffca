"""Says when a page's text can't be trusted: its font names no characters, or it is not seen.

Text that is drawn with no ink, white on white or far too small is kept, as in a viewer's search,
with a warning unless images cover the page. Text under a picture or a box gets no warning.
"""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.glyphs import PageText
from odysseus_web_mcp.extract.pdf.geometry import Word
from odysseus_web_mcp.messages.documents import GARBLED_PAGE, UNMAPPED_GLYPHS

_FEW_HIDDEN_CHARS = 10
_GLYPHS_PER_SAMPLE = 7
_SEGMENTS_OF_A_DRAWING = 2000
_MEANINGLESS = re.compile("[\x00-\x1f\ue000-\uefff\ufffd\U000f0000-\U0010ffff]")
_SYMBOL_FONT = re.compile("[\uf000-\uf8ff]")  # one alone is a bullet or an icon


def skim_problem(text: str, text_page: Any) -> str:
    """Asks about only some of the glyphs, since a call for each would double the cost."""
    text = text.replace("\r\n", " ").replace("\n", " ").replace("\t", " ")
    sample = range(0, text_page.count_chars(), _GLYPHS_PER_SAMPLE)
    errors = [*map(partial(raw.FPDFText_HasUnicodeMapError, text_page.raw), sample)].count(1)
    meaningless = len(_MEANINGLESS.findall(text))
    unmapped = 0 if errors and _reads_as_text(text.replace(" ", "")) else errors
    if max(unmapped * _GLYPHS_PER_SAMPLE, meaningless) > 0.2 * len(text):
        return GARBLED_PAGE
    return UNMAPPED_GLYPHS if errors or meaningless else ""


def has_invisible_text(page: Any, glyphs: PageText) -> bool:
    """Not on a scan, where such text is the OCR layer."""
    hidden = glyphs.hidden_chars
    if hidden + sum(chars for chars, _ in glyphs.pale) <= _FEW_HIDDEN_CHARS:
        return False
    if image_share(page) >= 0.3:
        return False
    return hidden > _FEW_HIDDEN_CHARS or hidden + _unseen_chars(page, glyphs) > _FEW_HIDDEN_CHARS


def _unseen_chars(page: Any, glyphs: PageText) -> int:
    """Draws the page, and counts the pale text where the picture is of one shade."""
    scale = 800 / max(page.get_size())
    unseen = 0
    with closing(page.render(scale=scale, grayscale=True, may_draw_forms=False)) as bitmap:
        pixels, to_bitmap = bytes(bitmap.buffer), bitmap.get_posconv(page).to_bitmap
        for chars, (left, bottom, right, top) in glyphs.pale[:200]:
            (x1, y1), (x2, y2) = sorted([to_bitmap(left, bottom), to_bitmap(right, top)])
            start = min(max((y1 + y2) // 2, 0), bitmap.height - 1) * bitmap.stride  # its middle
            shades = pixels[start + max(x1, 0) : start + min(x2, bitmap.width)]
            if max(shades, default=0) - min(shades, default=0) < 12:
                unseen += chars
    return unseen


def decoding_problem(words: Sequence[Word]) -> str:
    total = sum(len(word.text) for word in words)
    guessed = "".join(word.text for word in words if word.unmapped)
    unknown = 0 if _reads_as_text(guessed) else sum(word.unmapped for word in words)
    for word in words:
        if not word.unmapped and not word.text.isascii():
            unknown += len(_MEANINGLESS.findall(word.text))
            unknown += max(0, len(_SYMBOL_FONT.findall(word.text)) - 1)
    if unknown > 0.5 * total:
        return GARBLED_PAGE
    if unknown > min(20, 0.02 * total):
        return "a font doesn't say which characters it draws, so some may be wrong or missing"
    return ""


def _reads_as_text(text: str) -> bool:
    """A font with no character map may still use ASCII's codes, as TeX's bitmap fonts do."""
    lower, vowels = sum(map(str.islower, text)), sum(map(text.count, "aeiou"))
    common = sum(map(text.count, "etaoinsr"))
    return lower > max(40, 0.7 * len(text)) and vowels > 0.3 * lower and common > 0.55 * lower


def image_share(page: Any) -> float:
    """How much of the page its images cover. Many paths count too: they may be drawn letters."""
    area = 0.0
    paths = 0
    for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if item.type == raw.FPDF_PAGEOBJ_PATH:
            paths += raw.FPDFPath_CountSegments(item)
            if paths > _SEGMENTS_OF_A_DRAWING:
                return 1.0
            continue
        rect, form = item.get_bounds(), item.container
        while form is not None:  # bounds are in the space of the form that holds the image
            rect, form = form.get_matrix().on_rect(*rect), form.container
        area += (rect[2] - rect[0]) * (rect[3] - rect[1])
    return float(area / max(1.0, page.get_width() * page.get_height()))
