"""Reads a PDF with PDFium, which gives every word, the bookmarks, links, notes and pictures.

A page comes as Markdown. It comes as plain lines, in the order drawn, if it is right-to-left,
set from top to bottom, very long, or can't be laid out. pypdf loads only when it is needed.
"""

import ctypes
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pypdfium2
from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines import annotations, problems
from odysseus_web_mcp.extract.pdf.engines.doubts import traits_of
from odysseus_web_mcp.extract.pdf.engines.engine import SCANT_TEXT, RawPage
from odysseus_web_mcp.extract.pdf.engines.fonts import UNKNOWN, seems_shifted
from odysseus_web_mcp.extract.pdf.engines.glyphs import read_lines, read_rows
from odysseus_web_mcp.extract.pdf.engines.letters import FontLetters, spelled, unchecked_text
from odysseus_web_mcp.extract.pdf.engines.margins import (
    NEAR,
    MarginLine,
    Running,
    body_of,
    find_running,
    is_settled,
    read_margins,
)
from odysseus_web_mcp.extract.pdf.engines.ocr import read_picture
from odysseus_web_mcp.extract.pdf.geometry import Word
from odysseus_web_mcp.extract.pdf.layout.direction import RIGHT_TO_LEFT, from_the_left
from odysseus_web_mcp.extract.pdf.layout.forms import Field, fill_in
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import read_layout
from odysseus_web_mcp.extract.pdf.layout.page_markdown import page_markdown
from odysseus_web_mcp.extract.pdf.layout.words import STACKED
from odysseus_web_mcp.extract.pdf.tables.continued import PageEdges, with_titles
from odysseus_web_mcp.extract.pdf.tables.right_to_left import put_tables, read_tables, spelled_as_in
from odysseus_web_mcp.extract.pdf.text import clean_text, letters_of
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.messages.documents import GARBLED_PAGE, UNSEEN_TEXT, Picture
from odysseus_web_mcp.text.recent import Recent

if TYPE_CHECKING:
    from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import PypdfFile


_ENOUGH_DPI = 150
_ENOUGH_PIXELS = 800  # along a small page
_MOST_GLYPHS = 40_000  # laying out more would take seconds
_PAGES_REMEMBERED = 100
_MARGINS_REMEMBERED = 1000  # a search lays out pages from all over the file that it skimmed
_TABLE_AS_LINES = (
    "a right-to-left table comes as plain lines, so cells may be out of order and blank ones are "
    'lost. Check it with view "image"'
)
_DYNAMIC_FORM = (
    "This is a dynamic XFA form, and its page is only a placeholder. The captions and values that "
    "it holds are listed without their layout. Look for a flat or HTML version."
)
_SHIFTED = "a font's codes were shifted, and its text was recovered by guessing the shift"
# Older TeX draws an accent before its letter. In a skim it would cut the word in two.
_LOOSE_ACCENT = re.compile(r"[´ˆ˜¯˘˙¨˚˝ˇ¸˛](?=[^\W\d_])")
_CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


class PdfFile:
    def __init__(self, body: bytes) -> None:
        self._body = body
        self._document = pypdfium2.PdfDocument(body)
        self._edges = Recent[int, PageEdges](_PAGES_REMEMBERED)
        self._plain_pages = Recent[int, RawPage](_PAGES_REMEMBERED)
        self._margins = Recent[int, list[MarginLine]](_MARGINS_REMEMBERED)
        self._rough: set[int] = set()  # pages whose margins may hold unseen text
        self._traits = traits_of(body)
        self.page_count = len(self._document)
        self.is_dynamic_form = annotations.is_dynamic_form(self._document)
        self.is_whole = not self.is_dynamic_form
        self.warnings = [_DYNAMIC_FORM] if self.is_dynamic_form else []

    def metadata(self, key: str) -> str:
        value = str(self._document.get_metadata_value(key))
        if not value and key == "Title" and b"dc:title" in self._body:  # PDFium reads no XMP
            return self._pypdf.xmp_title()
        return value

    def is_portfolio(self) -> bool:
        with suppress(Exception):  # if pypdf can't tell, the pages are still worth reading
            return self._document.count_attachments() > 0 and self._pypdf.is_portfolio()
        return False

    def attachments(self) -> Iterator[Any]:
        return map(self._document.get_attachment, range(self._document.count_attachments()))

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

    def _running(self, number: int, own: list[MarginLine] | None = None) -> Running:
        """Heads often start after the title page. Given there, they cut no sentence."""
        running = self._own_running(number, own)
        opening = range(1, min(1 + NEAR, self.page_count) + 1)
        if number not in opening:
            return running
        heads = (head for page in opening if number == 1 for head in self._seen_heads(page))
        return running._replace(heads=list(heads))

    def _exact_running(self, number: int, letters: FontLetters) -> Running:
        own = read_margins(letters)
        if not letters.has_unseen:
            if any(UNKNOWN in line.text for line in own):
                return self._running(number)  # spelled as roughly as the pages around it are
            if 1 not in letters.unmapped:
                self._margins[number] = own  # a rough reading would find the same
        return self._running(number, own)

    def _seen_heads(self, number: int) -> list[str]:
        heads = self._own_running(number).heads
        if heads and number in self._rough:
            with closing(self._document[number - 1]) as page:
                letters = FontLetters(page, self._traits)
                if letters.has_unseen:
                    return self._own_running(number, read_margins(letters)).heads
        return heads

    def _own_running(self, number: int, own: list[MarginLine] | None = None) -> Running:
        if own is None:
            own = self._margins_of(number) if self.page_count > 1 else []
        running, near = Running([], [], ""), {}
        for distance in (*range(-1, -NEAR - 1, -1), *range(1, NEAR + 1)):
            if is_settled(running, own):  # each further page would have to be opened
                break
            if 1 <= number + distance <= self.page_count:
                near[distance] = self._margins_of(number + distance)
                running = find_running(own, near)
        return running

    def _margins_of(self, number: int) -> list[MarginLine]:
        if number not in self._margins:
            with suppress(Exception), closing(self._document[number - 1]) as page:  # it is damaged
                letters = FontLetters(page, self._traits, False, unchecked=body_of(page))
                self._keep_margins(number, letters)
        return self._margins.get(number, [])

    def _keep_margins(self, number: int, letters: FontLetters) -> None:
        self._margins[number] = read_margins(letters)
        if letters.is_rough:
            self._rough.add(number)

    def glance(self, number: int) -> RawPage:
        """PDFium's own text, which is only fit to choose pages by. Or a skim, where it must be."""
        with closing(self._document[number - 1]) as page:
            text_page = page.get_textpage()
            text = unchecked_text(text_page)
            problem = problems.skim_problem(text, text_page)
            if (
                len(text.strip()) >= SCANT_TEXT
                and problem != GARBLED_PAGE
                and annotations.has_only_links(page)
                and not self.is_dynamic_form
                and not seems_shifted(text_page, spelled(text_page, is_exact=False))
            ):
                return RawPage(_LOOSE_ACCENT.sub("", text), problem=problem, is_rough=True)
        return self.skim(number)

    def skim(self, number: int) -> RawPage:
        """The page without its layout."""
        for later in range(number + 1, min(number + NEAR, self.page_count) + 1):
            with suppress(Exception):  # for its margins, so that each page is opened only once
                self._plain(later)
        page, running = self._plain(number), self._running(number)
        left_out = {line.text for line in running.lines}
        lines = (line for line in page.text.split("\r\n") if " ".join(line.split()) not in left_out)
        text, accents = _LOOSE_ACCENT.subn("", "\n".join(lines))
        is_rough = page.is_rough or bool(accents or page.fields)
        return page._replace(text=text, heads=tuple(running.heads), is_rough=is_rough)

    def _plain(self, number: int) -> RawPage:
        def finish(plain: RawPage, _number: int, letters: FontLetters) -> RawPage:
            self._keep_margins(number, letters)
            if problems.may_have_ruled_table(letters.objects):
                plain = plain._replace(is_rough=True)
            if STACKED.search(plain.text):  # PDFium cuts such words, and moves their marks
                plain = plain._replace(text=_mended_lines(letters), is_rough=True)
            return plain._replace(problem=problems.skim_problem(plain.text, letters.text_page))

        if number not in self._plain_pages:
            self._plain_pages[number] = self._read(number, finish, is_exact=False)
        return self._plain_pages[number]

    def _read(
        self,
        number: int,
        finish: Callable[[RawPage, int, FontLetters], RawPage],
        is_exact: bool = True,
    ) -> RawPage:
        with closing(self._document[number - 1]) as page:
            letters = FontLetters(page, self._traits, is_exact)
            running = self._exact_running(number, letters) if is_exact else Running([], [], "")
            letters.leave_out([index for line in running.lines for index in line.glyphs])
            text = letters.plain
            is_scant = len(text.strip()) < SCANT_TEXT
            share = problems.image_share(page, letters.objects) if is_scant else 0.0
            result = RawPage(
                text, tuple(self._links(letters)), (), share, is_rough=letters.is_rough
            )
            if is_exact:
                printed = running.printed or self._label(number)
                result = result._replace(printed=printed, heads=tuple(running.heads))
            with suppress(ArithmeticError, LookupError, ValueError):  # plain text beats none
                result = result._replace(notes=tuple(annotations.read_notes(page)))
                if number == 1 and self.is_dynamic_form:
                    fields = tuple(annotations.read_dynamic_form(self._document))
                    result = result._replace(fields=fields)
                result = finish(result, number, letters)
            has_fields = annotations.has_fields(page)
            if not result.is_markdown and len(RIGHT_TO_LEFT.findall(text)) > 3:
                with suppress(Exception):  # what PDFium read is still better than nothing
                    result = result._replace(text=self._right_to_left(number, letters, running))
        # PDFium shows fields only to a form filler.
        if has_fields and not result.is_markdown:
            result = _with_fields(result, self._fields(number))
        if not result.problem and letters.is_shifted:
            return result._replace(problem=_SHIFTED)
        if not result.problem and is_exact and letters.has_hidden_words:
            return result._replace(problem=UNSEEN_TEXT)
        return result

    def _right_to_left(self, number: int, letters: FontLetters, running: Running) -> str:
        """PDFium may give such words backwards. pypdf doesn't, but it can't tell what is seen."""
        second = self._pypdf.page(number).text
        if not RIGHT_TO_LEFT.search(second):
            return letters.plain
        if not letters.has_unseen:
            return _without(second, running.lines)
        text = "\n".join(map(from_the_left, read_rows(letters)))
        return spelled_as_in(clean_text(text), clean_text(second))

    def _add_layout(self, plain: RawPage, number: int, letters: FontLetters) -> RawPage:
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
        if annotations.has_fields(letters.page):
            rotation = letters.page.get_rotation() if glyphs.turn_to is None else glyphs.turn_to
            fields, bounds = self._fields(number), letters.page.get_bbox()
            lines, left_over = fill_in(glyphs.lines, fields, bounds, rotation)
            glyphs, plain = glyphs._replace(lines=lines), _with_fields(plain, left_over)
        text, edges = page_markdown(self._document, number, glyphs)
        self._edges[number] = edges
        problem = problems.decoding_problem(words)
        return plain._replace(text=text, is_markdown=True, problem=problem)

    def _label(self, number: int) -> str:
        with suppress(ValueError):  # it is no UTF-16
            return str(self._document.get_page_label(number - 1))
        return ""

    def ocr(self, number: int, folder: Path) -> RawPage:
        with closing(self._document[number - 1]) as page:
            words = read_picture(page, folder)
        if not words:
            return RawPage("")
        file = PdfFile(words)
        with closing(file._document):
            return file.page(1)

    def _fields(self, number: int) -> list[Field]:
        with suppress(Exception):  # the page's own text is still better than nothing
            return self._pypdf.fields(number)
        return []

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

    def _links(self, letters: FontLetters) -> Iterator[tuple[str, str]]:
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


def _mended_lines(letters: FontLetters) -> str:
    glyphs = read_lines(letters)
    layers = (glyphs.lines, *(layer.lines for layer in glyphs.apart))
    return "\r\n".join(line.text for lines in layers for line in lines)


def _with_fields(page: RawPage, fields: Sequence[Field]) -> RawPage:
    return page._replace(fields=(*page.fields, *((field.name, field.value) for field in fields)))


def _without(text: str, running: Sequence[MarginLine]) -> str:
    """pypdf reads running lines too, perhaps two as one, and their letters in another order."""
    lines = text.split("\n")
    letters = [sorted(letters_of(line)) for line in lines]
    for _, group in groupby(running, lambda line: (line.place > 0, line.row)):
        row = list(group)
        whole = "".join(line.text for line in row)
        parts = [whole] if sorted(letters_of(whole)) in letters else [line.text for line in row]
        for wanted in filter(None, (sorted(letters_of(part)) for part in parts)):
            found = [index for index, own in enumerate(letters) if own == wanted]
            if found:  # a cell may be like the page's number, but margins are drawn first or last
                index = min(found, key=lambda index: min(index, len(lines) - 1 - index))
                lines[index], letters[index] = "", []
    return "\n".join(lines)


def _is_vertical(words: Sequence[Word]) -> bool:
    """Chinese or Japanese set from top to bottom. Case: test_vertical_text_is_not_read_across."""
    narrow = [w for w in words if w.box.width < 1.5 * w.size and _CJK.match(w.text)]
    return sum(len(word.text) for word in narrow) > 0.5 * sum(len(word.text) for word in words)
