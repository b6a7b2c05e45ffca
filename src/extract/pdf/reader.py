"""Opens a PDF, and reads its pages on demand. No PDF library is imported before it is needed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from odysseus_web_mcp.extract.pdf.engines.engine import (
    SCANT_TEXT,
    LockedError,
    NoPagesError,
    RawPage,
)
from odysseus_web_mcp.extract.pdf.text import clean_text, disarm_page_lines
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.messages.documents import (
    DAMAGED_PAGE,
    GARBLED_PAGE,
    IMAGES_ONLY_PAGE,
    MOSTLY_IMAGES_PAGE,
    NO_OCR_TEXT_PAGE,
    OCR_FAILED_PAGE,
    OCR_PAGE,
    PAGES_FOR_OCR,
    Document,
    Heading,
    Kind,
    Link,
    PdfPage,
    Picture,
    Quality,
    Text,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.urls import web_url

if TYPE_CHECKING:
    from odysseus_web_mcp.extract.pdf.engines.pdfium_engine import PdfFile
    from odysseus_web_mcp.extract.pdf.engines.portfolio import Portfolio

_File: TypeAlias = "PdfFile | Portfolio"

_MOST_BOOKMARKS = 5000
_LONGEST_TITLE_LINE = 150
_OUR_NOTES = _PRINTED, _RUNNING = "(printed ", "(Running head: "
# Before a heading, a table or code, or after a line that ends a sentence.
_FIRST_PAUSE = re.compile(r"^(?:#|\||```|\(Table )|(?<=[.!?。])$|\Z", re.MULTILINE)
# What programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"untitled(?: document)?|unknown|title|none"
    r"|.*\.(?:docx?|dvi|html?|indd|odt|pdf|pptx?|qxd|rtf|tex)",
    re.IGNORECASE,
)


def read_pdf(body: bytes, url: str = "") -> Document:
    """The file's metadata and outline. Its text comes from `read_pages`."""
    file = _open(body)
    headings = _outline(file)
    title = _metadata(file, "Title")
    if not title or _NO_TITLE.fullmatch(title):
        title = _first_line(file) or title
    return Document(
        Kind.PDF,
        Quality.GOOD if file.is_whole else Quality.PARTIAL,
        Text("", headings, {heading.fragment: heading.offset for heading in headings}),
        title=title,
        author=_metadata(file, "Author"),
        published=iso_date(_metadata(file, "CreationDate")),
        warnings=tuple(file.warnings),
        total_pages=file.page_count,
    )


def read_pages(
    body: bytes,
    numbers: Iterable[int],
    enough_chars: int | None = None,
    ocr_data: Path | None = None,
) -> list[PdfPage]:
    """Those pages in order, or the first of them whose text reaches `enough_chars`."""
    file = _open(body)
    pages = []
    chars = 0
    for number in numbers:
        page = _read_page(file, number)
        if ocr_data and page.problem in PAGES_FOR_OCR:
            page = _with_ocr(file, page, ocr_data)
        pages.append(page)
        chars += len(pages[-1].text)
        if enough_chars is not None and chars >= enough_chars:
            break
    return pages


def _with_ocr(file: _File, page: PdfPage, folder: Path) -> PdfPage:
    try:
        found = file.ocr(page.number, folder)
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # a panic in Rust is no Exception
        return replace(page, problem=OCR_FAILED_PAGE)
    if not found.text.strip():
        return page if page.problem == GARBLED_PAGE else replace(page, problem=NO_OCR_TEXT_PAGE)

    def read(number: int) -> RawPage:
        own = file.page(number)  # for its links, fields and notes
        text, is_markdown = found.text, found.is_markdown
        return own._replace(text=text, is_markdown=is_markdown, image_share=0, problem=OCR_PAGE)

    return _finished_page(file, read, page.number)


def skim_pages(body: bytes, numbers: Iterable[int], glance: bool = False) -> list[PdfPage]:
    """Those pages as plain text."""
    file = _open(body)
    read = file.glance if glance else file.skim
    return [_finished_page(file, read, number) for number in numbers]


def draw_page(body: bytes, number: int) -> Picture:
    file = _open(body)
    try:
        return file.picture(number)
    except (MemoryError, Failure):
        raise
    except Exception as error:
        raise _unreadable(f"is damaged: page {number} can't be drawn. Read its text") from error


@lru_cache(maxsize=1)  # callers usually ask for several windows of one file in a row
def _open(body: bytes) -> _File:
    from odysseus_web_mcp.extract.pdf.engines.portfolio import Portfolio

    file = _open_alone(body)
    return Portfolio(file) if file.is_portfolio() else file


def _open_alone(body: bytes) -> "PdfFile":
    from odysseus_web_mcp.extract.pdf.engines.pdfium_engine import PdfFile

    try:
        return PdfFile(body)
    except MemoryError:
        raise
    except Exception as error:  # both libraries raise many kinds on a bad file
        code = getattr(error, "err_code", None)
    from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import PypdfFile

    try:  # pypdf mends some files that PDFium refuses, and says better what is wrong with others
        return PdfFile(PypdfFile(body).rewritten())
    except MemoryError:
        raise
    except Exception as error:
        raise _refusal(body, error, code) from error


def _refusal(body: bytes, error: Exception, pdfium_code: int | None) -> Failure:
    from pypdfium2 import raw

    if isinstance(error, NoPagesError):
        return _unreadable("has no pages. Look for another copy")
    if isinstance(error, LockedError):
        return _unreadable("is locked with a password. Look for an unlocked copy")
    is_refused = pdfium_code in (raw.FPDF_ERR_SECURITY, raw.FPDF_ERR_PASSWORD)
    if b"/Encrypt" in body and (is_refused or isinstance(error, NotImplementedError)):
        return _unreadable("is locked with a certificate or DRM. Look for an open copy")
    state = "damaged" if b"%%EOF" in body[-2048:] else "damaged or cut short"
    return _unreadable(f"is {state}. Try fresh: true, or look for another copy")


def _unreadable(what: str) -> Failure:
    return Failure(Code.UNREADABLE_DOCUMENT, f"The PDF {what}.")


def _metadata(file: _File, key: str) -> str:
    with suppress(Exception):
        return abridge(file.metadata(key))
    return ""


def _outline(file: _File) -> tuple[Heading, ...]:
    headings = []
    with suppress(Exception):  # keep what came before the damage
        for level, title, page in islice(file.bookmarks(), _MOST_BOOKMARKS):
            text = abridge(clean_text(title))
            if text and 1 <= page <= file.page_count:
                headings.append(Heading(min(level, 6), text, f"page={page}", page))
    return tuple(headings)


def _first_line(file: _File) -> str:
    lines = _read_page(file, 1).text.splitlines()[:7]
    lines = [line for line in lines if not line.startswith(_OUR_NOTES)]
    worded = [line for line in lines if sum(map(str.isalpha, line)) >= 3]
    headings = [line for line in worded if line.startswith("#")]
    return abridge(next(iter(headings + worded), "").strip("#|\\ "), _LONGEST_TITLE_LINE)


@lru_cache(maxsize=1)  # the first page may have been read for its title
def _read_page(file: _File, number: int) -> PdfPage:
    return _finished_page(file, file.page, number)


def _finished_page(file: _File, read: Callable[[int], RawPage], number: int) -> PdfPage:
    if not 1 <= number <= file.page_count:
        return PdfPage(number, "", problem=f"the PDF has pages 1 to {file.page_count} only")
    try:
        page = read(number)
    except Exception:
        return PdfPage(number, "", problem=DAMAGED_PAGE)
    text = page.text if page.is_markdown else escape_lines(escape(clean_text(page.text)))
    fields = ((abridge(name), abridge(value, 10_000)) for name, value in page.fields)
    filled = [f"{name}: {value}".removeprefix(": ") for name, value in fields if value]
    notes = [abridge(note, 10_000) for note in page.notes]
    for label, items in (("Form fields:", filled), ("Notes on the page:", notes)):
        lines = [f"- {escape_lines(escape(item))}" for item in dict.fromkeys(items) if item]
        if lines:
            text = "\n".join([text, "", label, *lines]).lstrip("\n")
    links: dict[str, Link] = {}
    for target, label in page.links:
        url = web_url(target)
        if url:
            links.setdefault(url, Link(url, abridge(clean_text(label))))
    marked = disarm_page_lines(_with_margins(text, page, number))
    return PdfPage(number, marked, tuple(links.values()), _problem(page, text), page.is_rough)


def _with_margins(text: str, page: RawPage, number: int) -> str:
    """What the margins say stands first. But a head waits for the last page's sentence to end."""
    printed = escape(abridge(clean_text(page.printed), 30))
    heads = escape("; ".join(clean_text(head) for head in dict.fromkeys(page.heads)))
    notes = [f"{_PRINTED}{printed})"] if text and printed not in ("", str(number)) else []
    pause = _FIRST_PAUSE.search(text) if heads and number > 1 else None
    if pause and pause.start():
        before, after = text[: pause.start()].rstrip("\n"), text[pause.start() :].lstrip("\n")
        text = "\n\n".join(filter(None, [before, f"{_RUNNING}{heads})", after]))
    elif heads:
        notes.append(f"{_RUNNING}{heads})")
    return "\n\n".join(filter(None, ["\n".join(notes), text]))


def _problem(page: RawPage, text: str) -> str:
    if not text and page.image_share:
        return IMAGES_ONLY_PAGE
    if len(text) < SCANT_TEXT and page.image_share > 0.7:
        return MOSTLY_IMAGES_PAGE
    return page.problem or (GARBLED_PAGE if not text and page.text.strip() else "")
