"""Reads a PDF's pages as Markdown, and says when their text can't be trusted."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

from pypdfium2 import raw

from odysseus_web_mcp.extract.inline_marks import escape_inline
from odysseus_web_mcp.extract.pdf.engines import annotations
from odysseus_web_mcp.extract.pdf.engines.engine import RawPage
from odysseus_web_mcp.extract.pdf.engines.glyphs import PageText, read_lines
from odysseus_web_mcp.extract.pdf.engines.pdfium_engine import PdfiumFile, image_share
from odysseus_web_mcp.extract.pdf.geometry import Word
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import read_layout
from odysseus_web_mcp.extract.pdf.layout.page_markdown import page_markdown
from odysseus_web_mcp.extract.pdf.tables.continued import PageEdges, with_titles
from odysseus_web_mcp.extract.pdf.tables.right_to_left import put_tables, read_tables
from odysseus_web_mcp.extract.pdf.text import clean_text, escape_marks
from odysseus_web_mcp.messages.documents import GARBLED_PAGE, UNMAPPED_GLYPHS

_MOST_GLYPHS = 40_000  # laying out more would take seconds
_MOST_EDGES = 100
_FEW_HIDDEN_CHARS = 10
_GLYPHS_PER_SAMPLE = 7
_TABLE_AS_LINES = (
    "a right-to-left table comes as plain lines, so cells may be out of order and blank ones are "
    'lost. Check it with view "image"'
)
_MEANINGLESS = re.compile("[\x00-\x1f\ue000-\uefff\ufffd\U000f0000-\U0010ffff]")
_SYMBOL_FONT = re.compile("[\uf000-\uf8ff]")  # one alone is a bullet or an icon
# Older TeX draws an accent before its letter. In a skim it would cut the word in two.
_LOOSE_ACCENT = re.compile(r"[´ˆ˜¯˘˙¨˚˝ˇ¸˛](?=[^\W\d_])")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


class MarkdownFile(PdfiumFile):
    """A page that can't be laid out keeps the plain text of `PdfiumFile`."""

    def __init__(self, body: bytes) -> None:
        super().__init__(body)
        self._edges: dict[int, PageEdges] = {}  # of the pages that were laid out last

    def page(self, number: int) -> RawPage:
        page = super().page(number)
        if page.tables:
            plain = escape_marks(escape_inline(clean_text(page.text)))
            text, has_all = put_tables(plain, page.tables)
            problem = page.problem if has_all else _TABLE_AS_LINES
            return page._replace(text=text, is_markdown=True, problem=problem)
        if not page.is_markdown:
            return page
        text, problem = with_titles(page.text, number, self._edges_of)
        return page._replace(text=text, problem=page.problem or problem)

    def _edges_of(self, number: int) -> PageEdges:
        if number not in self._edges:
            with suppress(Exception):  # a damaged page has no table to go on from
                super().page(number)
        return self._edges.setdefault(number, PageEdges())

    def skim(self, number: int) -> RawPage:
        page = self._read(number, self._add_doubts)
        return page._replace(text=_LOOSE_ACCENT.sub("", page.text))

    def _add_notes(self, plain: RawPage, number: int, page: Any) -> RawPage:
        if number == 1 and self.is_dynamic_form:
            plain = plain._replace(fields=tuple(annotations.read_dynamic_form(self._document)))
        return plain._replace(notes=tuple(annotations.read_notes(page)))

    def _add_doubts(self, plain: RawPage, number: int, page: Any, text_page: Any) -> RawPage:
        """Asks about only some of the glyphs, since a call for each would double the cost."""
        plain = self._add_notes(plain, number, page)
        text = plain.text.replace("\r\n", " ").replace("\n", " ").replace("\t", " ")
        sample = range(0, text_page.count_chars(), _GLYPHS_PER_SAMPLE)
        errors = [*map(partial(raw.FPDFText_HasUnicodeMapError, text_page.raw), sample)].count(1)
        meaningless = len(_MEANINGLESS.findall(text))
        unmapped = 0 if errors and _reads_as_text(text.replace(" ", "")) else errors
        if max(unmapped * _GLYPHS_PER_SAMPLE, meaningless) > 0.2 * len(text):
            return plain._replace(problem=GARBLED_PAGE)
        return plain._replace(problem=UNMAPPED_GLYPHS if errors or meaningless else "")

    def _add_layout(self, plain: RawPage, number: int, page: Any, text_page: Any) -> RawPage:
        plain = self._add_notes(plain, number, page)
        letters = sum(map(str.isalpha, plain.text))
        is_right_to_left = len(RIGHT_TO_LEFT.findall(plain.text)) > max(3, letters // 10)
        if not plain.text.strip() or len(plain.text) > _MOST_GLYPHS:
            return plain
        glyphs = read_lines(page, text_page)
        if is_right_to_left and glyphs.lines:
            layout = read_layout(self._document, number, glyphs.turn_to, (0, 0), False)
            tables, has_more = read_tables(glyphs.lines, layout)
            return plain._replace(tables=tables, problem=_TABLE_AS_LINES * has_more)
        words = [word for line in glyphs.lines for word in line.words]
        if not words or _is_vertical(words):
            return plain
        if len(self._edges) > _MOST_EDGES:
            del self._edges[next(iter(self._edges))]
        text, self._edges[number] = page_markdown(self._document, number, glyphs)
        problem = _decoding_problem(words)
        if not problem and _has_invisible_text(page, glyphs):
            problem = "some of its text is invisible in a viewer"
        return plain._replace(text=text, is_markdown=True, problem=problem)


def _has_invisible_text(page: Any, glyphs: PageText) -> bool:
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
            unseen += chars * (max(shades, default=0) - min(shades, default=0) < 12)
    return unseen


def _is_vertical(words: Sequence[Word]) -> bool:
    """Chinese or Japanese set from top to bottom. The order of drawing is right for it."""
    narrow = [w for w in words if w.box.width < 1.5 * w.size and _CJK.match(w.text)]
    return sum(len(word.text) for word in narrow) > 0.5 * sum(len(word.text) for word in words)


def _decoding_problem(words: Sequence[Word]) -> str:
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
