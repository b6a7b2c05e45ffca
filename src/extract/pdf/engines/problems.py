"""Says when a page's text can't be trusted, or may be in its pictures."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.fonts import UNKNOWN
from odysseus_web_mcp.extract.pdf.engines.page_objects import Drawn, area
from odysseus_web_mcp.extract.pdf.geometry import Word
from odysseus_web_mcp.messages.documents import GARBLED_PAGE, UNMAPPED_GLYPHS

_GLYPHS_PER_SAMPLE = 7
_SEGMENTS_OF_A_DRAWING = 2000
_SEGMENTS_OF_A_TABLE = 8  # the ends of four rules
_SOME_UNKNOWN = (
    "a font doesn't say which characters it draws, so some may be wrong or show as \ufffd"
)


def skim_problem(text: str, text_page: Any) -> str:
    """Asks about only some of the glyphs, since a call for each would double the cost."""
    text = text.replace("\r\n", " ").replace("\n", " ").replace("\t", " ")
    sample = range(0, text_page.count_chars(), _GLYPHS_PER_SAMPLE)
    errors = [*map(partial(raw.FPDFText_HasUnicodeMapError, text_page.raw), sample)].count(1)
    meaningless = text.count(UNKNOWN)
    unmapped = 0 if errors and _reads_as_text(text.replace(" ", "")) else errors
    if max(unmapped * _GLYPHS_PER_SAMPLE, meaningless) > 0.2 * len(text):
        return GARBLED_PAGE
    return UNMAPPED_GLYPHS if errors or meaningless else ""


def decoding_problem(words: Sequence[Word]) -> str:
    total = sum(len(word.text) for word in words)
    marked = sum(word.text.count(UNKNOWN) for word in words)
    guessed = "".join(word.text for word in words if word.unmapped)
    unknown = max(marked, 0 if _reads_as_text(guessed) else sum(word.unmapped for word in words))
    if unknown > 0.5 * total:
        return GARBLED_PAGE
    return _SOME_UNKNOWN if marked or unknown > min(20, 0.02 * total) else ""


def _reads_as_text(text: str) -> bool:
    """A font with no character map may still use ASCII's codes, as TeX's bitmap fonts do."""
    lower, vowels = sum(map(str.islower, text)), sum(map(text.count, "aeiou"))
    common = sum(map(text.count, "etaoinsr"))
    return lower > max(40, 0.7 * len(text)) and vowels > 0.3 * lower and common > 0.55 * lower


def image_share(page: Any, objects: Sequence[Drawn]) -> float:
    """How much of the page its images cover. Many paths count too: they may be drawn letters."""
    if _segments(objects) > _SEGMENTS_OF_A_DRAWING:
        return 1.0
    covered = sum(area(item.rect) for item in objects if item.kind == raw.FPDF_PAGEOBJ_IMAGE)
    return float(covered / max(1.0, page.get_width() * page.get_height()))


def may_have_ruled_table(objects: Sequence[Drawn]) -> bool:
    """Its merged cells stand in each of their rows, so layout may repeat words."""
    return _segments(objects) >= _SEGMENTS_OF_A_TABLE


def _segments(objects: Sequence[Drawn]) -> int:
    paths = (item.handle for item in objects if item.kind == raw.FPDF_PAGEOBJ_PATH)
    return sum(map(raw.FPDFPath_CountSegments, paths))
