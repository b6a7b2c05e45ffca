"""Reads a PDF with PDFium, which gives every word, the bookmarks, links, notes and pictures.

A page comes as Markdown. It comes as plain lines, in the order drawn, if it is right-to-left,
set from top to bottom, very long, or can't be laid out. pypdf loads only when it is needed.
"""

import ctypes
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING

import pypdfium2
from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines import annotations, problems
from odysseus_web_mcp.extract.pdf.engines.engine import SCANT_TEXT, RawPage
from odysseus_web_mcp.extract.pdf.engines.glyphs import read_lines
from odysseus_web_mcp.extract.pdf.engines.letters import Letters
from odysseus_web_mcp.extract.pdf.geometry import Word
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import read_layout
from odysseus_web_mcp.extract.pdf.layout.page_markdown import page_markdown
from odysseus_web_mcp.extract.pdf.tables.continued import PageEdges, with_titles
from odysseus_web_mcp.extract.pdf.tables.right_to_left import put_tables, read_tables
from odysseus_web_mcp.extract.pdf.text import clean_text, letters_of
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.messages.documents import Picture

if TYPE_CHECKING:
    from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import PypdfFile

_ENOUGH_DPI = 150
_ENOUGH_PIXELS = 800  # along a small page
_MOST_GLYPHS = 40_000  # laying out more would take seconds
_MOST_EDGES = 100
_TABLE_AS_LINES = (
    "a right-to-left table comes as plain lines, so cells may be out of order and blank ones are "
    'lost. Check it with view "image"'
)
_UNSEEN = "text that a viewer doesn't show was left out"
_SHIFTED = "a font's codes were shifted, and its text was recovered by guessing the shift"
# PDFium doesn't say which layer a form is in. A form's dictionary is never compressed.
_LAYERED_FORM = re.compile(rb"/OC\s{0,9}(?:\d{1,9}\s{1,9}\d{1,9}\s{1,9}R|<<)")
# Older TeX draws an accent before its letter. In a skim it would cut the word in two.
_LOOSE_ACCENT = re.compile(r"[´ˆ˜¯˘˙¨˚˝ˇ¸˛](?=[^\W\d_])")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


class PdfFile:
    def __init__(self, body: bytes) -> None:
        self._body = body
        self._document = pypdfium2.PdfDocument(body)
        self._edges: dict[int, PageEdges] = {}  # of the pages that were laid out last
        self._has_layered_forms = bool(_LAYERED_FORM.search(body))
        self.page_count = len(self._document)
        self.is_dynamic_form = annotations.is_dynamic_form(self._document)

    def metadata(self, key: str) -> str:
        value = str(self._document.get_metadata_value(key))
        if not value and key == "Title" and b"dc:title" in self._body:  # PDFium reads no XMP
            return self._pypdf.xmp_title()
        return value

    def bookmarks(self) -> Iterator[tuple[int, str, int]]:
        """Each one's level, title and page. Levels and pages count from 1."""
        for item in self._document.get_toc():
            target = item.get_dest()
            index = target.get_index() if target else None
            if index is not None:
                yield item.level + 1, item.get_title(), index + 1

    def page(self, number: int) -> RawPage:
        page = self._read(number, self._add_layout)
        if page.tables:
            plain = escape_lines(escape(clean_text(page.text)))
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
                self._read(number, self._add_layout)
        return self._edges.setdefault(number, PageEdges())

    def skim(self, number: int) -> RawPage:
        """The page without its layout."""

        def add_problem(plain: RawPage, _number: int, letters: Letters) -> RawPage:
            return plain._replace(problem=problems.skim_problem(plain.text, letters.text_page))

        page = self._read(number, add_problem, is_exact=False)
        return page._replace(text=_LOOSE_ACCENT.sub("", page.text))

    def _read(
        self, number: int, finish: Callable[[RawPage, int, Letters], RawPage], is_exact: bool = True
    ) -> RawPage:
        with closing(self._document[number - 1]) as page:
            letters = Letters(page, self._has_layered_forms, is_exact)
            text = letters.plain
            is_scant = len(text.strip()) < SCANT_TEXT
            share = problems.image_share(page, letters.objects) if is_scant else 0.0
            result = RawPage(text, tuple(self._links(letters)), (), share)
            with suppress(ArithmeticError, LookupError, ValueError):  # plain text beats none
                result = result._replace(notes=tuple(annotations.read_notes(page)))
                if number == 1 and self.is_dynamic_form:
                    fields = tuple(annotations.read_dynamic_form(self._document))
                    result = result._replace(fields=fields)
                result = finish(result, number, letters)
            has_fields = annotations.has_fields(page)
        # PDFium may give right-to-left words backwards, and shows fields only to a form filler.
        backwards = not result.is_markdown and len(RIGHT_TO_LEFT.findall(text)) > 3
        if backwards or has_fields:
            with suppress(Exception):  # what PDFium read is still better than nothing
                second = self._pypdf.page(number)
                if backwards and RIGHT_TO_LEFT.search(second.text):
                    result = result._replace(text=_without(second.text, letters.unseen_words))
                result = result._replace(fields=result.fields + second.fields)
        if not result.problem and letters.is_shifted:
            return result._replace(problem=_SHIFTED)
        if not result.problem and is_exact and len(letters_of("".join(letters.unseen_words))) > 1:
            return result._replace(problem=_UNSEEN)
        return result

    def _add_layout(self, plain: RawPage, number: int, letters: Letters) -> RawPage:
        alphabetic = sum(map(str.isalpha, plain.text))
        is_right_to_left = len(RIGHT_TO_LEFT.findall(plain.text)) > max(3, alphabetic // 10)
        if not plain.text.strip() or len(plain.text) > _MOST_GLYPHS:
            return plain
        glyphs = read_lines(letters)
        if is_right_to_left and glyphs.lines:
            layout = read_layout(self._document, number, glyphs.turn_to, (0, 0), False)
            tables, has_more = read_tables(glyphs.lines, layout)
            return plain._replace(tables=tables, problem=_TABLE_AS_LINES if has_more else "")
        words = [word for line in glyphs.lines for word in line.words]
        if not words or _is_vertical(words):
            return plain
        if len(self._edges) > _MOST_EDGES:
            del self._edges[next(iter(self._edges))]
        text, self._edges[number] = page_markdown(self._document, number, glyphs)
        problem = problems.decoding_problem(words)
        return plain._replace(text=text, is_markdown=True, problem=problem)

    def picture(self, number: int) -> Picture:
        from odysseus_web_mcp.extract.picture import encode_picture, fitting_scale

        # A file of its own, since loading the form changes what the pages hold.
        with closing(pypdfium2.PdfDocument(self._body)) as document:
            document.init_forms()
            page = document[number - 1]
            size = page.get_size()
            enough = max(_ENOUGH_DPI / 72, _ENOUGH_PIXELS / max(size))
            scale = min(enough, 0.998 * fitting_scale(*size))  # PDFium rounds the size up
            return encode_picture(page.render(scale=scale).to_pil())

    @cached_property
    def _pypdf(self) -> "PypdfFile":
        from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import PypdfFile

        return PypdfFile(self._body)

    def _links(self, letters: Letters) -> Iterator[tuple[str, str]]:
        position, link, box = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
        while raw.FPDFLink_Enumerate(letters.page, position, link):
            action = raw.FPDFLink_GetAction(link)
            if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
                continue
            size = raw.FPDFAction_GetURIPath(self._document, action, None, 0)
            target = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(self._document, action, target, size)
            raw.FPDFLink_GetAnnotRect(link, box)
            label = letters.within((box.left, box.bottom, box.right, box.top))
            yield target.value.decode("utf-8", "ignore"), label


def _without(text: str, unseen_words: Sequence[str]) -> str:
    """pypdf reads unseen words too. It may spell them in another order than PDFium."""
    unseen = Counter("".join(sorted(letters_of(word))) for word in unseen_words)

    def shown(word: re.Match[str]) -> str:
        key = "".join(sorted(letters_of(word[0])))
        unseen[key] -= 1
        return "" if key and unseen[key] >= 0 else word[0]

    return re.sub(r"\S+", shown, text) if unseen else text


def _is_vertical(words: Sequence[Word]) -> bool:
    """Chinese or Japanese set from top to bottom. Case: test_vertical_text_is_not_read_across."""
    narrow = [w for w in words if w.box.width < 1.5 * w.size and _CJK.match(w.text)]
    return sum(len(word.text) for word in narrow) > 0.5 * sum(len(word.text) for word in words)
