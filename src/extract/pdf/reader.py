"""Opens a PDF, and reads its pages on demand. No PDF library is imported before it is needed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice

from odysseus_web_mcp.extract.pdf.engine import SCANT_TEXT, LockedError, PdfFile
from odysseus_web_mcp.extract.pdf.text import clean_text
from odysseus_web_mcp.messages.documents import (
    DAMAGED_PAGE,
    Document,
    Heading,
    Kind,
    Link,
    PdfPage,
    Quality,
    Text,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.urls import web_url

_MOST_BOOKMARKS = 5000
_LONGEST_TITLE_LINE = 150
# What programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"untitled(?: document)?|unknown|title|none|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|qxd|rtf|tex)",
    re.IGNORECASE,
)


def warm_up() -> None:
    """Imports the engine, so that the first PDF need not wait for it."""
    _preferred_engine()


def read_pdf(body: bytes, url: str = "") -> Document:
    """The file's metadata and outline. Its text comes from `read_pages`."""
    file = _open(body)
    headings = _outline(file)
    title = _metadata(file, "Title")
    if not title or _NO_TITLE.fullmatch(title):
        title = _first_line(file) or title
    return Document(
        Kind.PDF,
        Quality.GOOD,
        Text("", headings, {heading.fragment: heading.offset for heading in headings}),
        title=title,
        author=_metadata(file, "Author"),
        published=iso_date(_metadata(file, "CreationDate")),
        total_pages=file.page_count,
    )


def read_pages(
    body: bytes, numbers: Iterable[int], enough_chars: int | None = None
) -> list[PdfPage]:
    """Those pages in order, or the first of them whose text reaches `enough_chars`."""
    file = _open(body)
    pages = []
    chars = 0
    for number in numbers:
        pages.append(_read_page(file, number))
        chars += len(pages[-1].text)
        if enough_chars is not None and chars >= enough_chars:
            break
    return pages


def _pypdf() -> Callable[[bytes], PdfFile]:
    from odysseus_web_mcp.extract.pdf.pypdf_engine import PypdfFile

    return PypdfFile


@cache
def _preferred_engine() -> Callable[[bytes], PdfFile]:
    try:
        from odysseus_web_mcp.extract.pdf.pdfium_engine import PdfiumFile
    except (ImportError, OSError):
        return _pypdf()
    return PdfiumFile


@lru_cache(maxsize=1)  # callers usually ask for several windows of one file in a row
def _open(body: bytes) -> PdfFile:
    # Both libraries raise many kinds of exception on a bad file.
    try:
        try:
            file = _preferred_engine()(body)
        except Exception:
            if _preferred_engine() is _pypdf():
                raise
            file = _pypdf()(body)  # it repairs other damage, and says what is wrong
    except LockedError:
        raise _unreadable("is locked with a password. Look for an unlocked copy") from None
    except Exception as error:
        if b"/Encrypt" in body and isinstance(error, NotImplementedError):
            raise _unreadable(
                "is locked with a certificate or DRM. Look for an open copy"
            ) from None
        state = "damaged" if b"%%EOF" in body[-2048:] else "damaged or cut short"
        raise _unreadable(f"is {state}. Try fresh: true, or look for another copy") from error
    if not file.page_count:
        raise _unreadable("has no pages, so it may be damaged. Look for another copy")
    return file


def _unreadable(what: str) -> Failure:
    return Failure(Code.UNREADABLE_DOCUMENT, f"The PDF {what}.")


def _metadata(file: PdfFile, key: str) -> str:
    with suppress(Exception):
        return abridge(file.metadata(key))
    return ""


def _outline(file: PdfFile) -> tuple[Heading, ...]:
    headings = []
    with suppress(Exception):  # keep what came before the damage
        for level, title, page in islice(file.bookmarks(), _MOST_BOOKMARKS):
            if (text := abridge(clean_text(title))) and 1 <= page <= file.page_count:
                headings.append(Heading(min(level, 6), text, f"page={page}", page))
    return tuple(headings)


def _first_line(file: PdfFile) -> str:
    lines = _read_page(file, 1).text.splitlines()[:5]
    worded = (line for line in lines if sum(map(str.isalpha, line)) >= 3)
    return abridge(next(worded, ""), _LONGEST_TITLE_LINE)


@lru_cache(maxsize=1)  # the first page may have been read for its title
def _read_page(file: PdfFile, number: int) -> PdfPage:
    if not 1 <= number <= file.page_count:
        return PdfPage(number, "", problem=f"the PDF has pages 1 to {file.page_count} only")
    try:
        page = file.page(number)
    except Exception:
        return PdfPage(number, "", problem=DAMAGED_PAGE)
    text = clean_text(page.text)
    filled = [(abridge(name), abridge(value, 10_000)) for name, value in page.fields]
    if lines := [f"- {name}: {value}" for name, value in dict.fromkeys(filled) if value]:
        text = "\n".join([text, "", "Form fields:", *lines]).lstrip("\n")
    links: dict[str, Link] = {}
    for target, label in page.links:
        if url := web_url(target):
            links.setdefault(url, Link(url, abridge(clean_text(label))))
    problem = ""
    if not text and page.image_share:
        problem = "it holds only images, with no text layer"
    elif len(text) < SCANT_TEXT and page.image_share > 0.7:
        problem = "it is nearly all images, and any text in them can't be read"
    elif not text and page.text.strip():
        problem = "its fonts don't say which characters they draw"
    return PdfPage(number, text, tuple(links.values()), problem)
