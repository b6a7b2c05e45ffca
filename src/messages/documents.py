"""What reading a page yields. An offset is a character position in its `Text.content`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    HTML = "html"
    PDF = "pdf"
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
    XML = "xml"
    FEED = "feed"
    WORD = "word"
    SPREADSHEET = "spreadsheet"
    SLIDES = "slides"
    EBOOK = "ebook"
    NOTEBOOK = "notebook"
    IMAGE = "image"
    ARCHIVE = "archive"


class Quality(StrEnum):
    """How far the content can be trusted to be the page that was asked for."""

    GOOD = "good"
    THIN = "thin"
    EMPTY = "empty"
    NEEDS_RENDER = "needs_render"
    BLOCKED = "blocked"
    PARTIAL = "partial"  # a paywall's teaser, a page whose substance needs a script, a cut body
    NOT_FOUND = "not_found"  # an error page sent as a success


class Link(NamedTuple):
    url: str  # absolute, http(s)
    text: str

    def __reduce__(self) -> tuple[type["Link"], tuple[str, str]]:
        # Several times faster than the default, and a worker sends hundreds for each page.
        return Link, (self.url, self.text)


class Heading(NamedTuple):
    level: int
    text: str
    fragment: str  # without "#"; unique in its document. In a PDF: "page=N"
    offset: int  # where its line starts. In a PDF: the page number


@dataclass(frozen=True, slots=True)
class Text:
    """One view of a document, with the positions of its headings, anchors and links."""

    content: str = ""
    headings: tuple[Heading, ...] = ()
    anchors: Mapping[str, int] = field(default_factory=dict)  # fragment to offset
    link_spots: tuple[tuple[int, int], ...] = ()  # (offset, index in Document.links), in order
    link_ends: tuple[int, ...] = ()  # where each of those links' words end; empty if not recorded

    def link_spans(self) -> list[tuple[int, int, int]]:
        """Each link's start, end and index. One whose end is unknown ends where it starts."""
        ends = self.link_ends or [start for start, _ in self.link_spots]
        return [(start, end, n) for (start, n), end in zip(self.link_spots, ends, strict=True)]


@dataclass(frozen=True, slots=True)
class Document:
    kind: Kind
    quality: Quality
    main: Text  # a PDF has only its outline here: its text comes page by page
    full: Text | None = None  # all visible text, main's included; None if that is just `main`
    title: str = ""
    author: str = ""
    published: str = ""  # ISO 8601
    links: tuple[Link, ...] = ()  # unique, in page order
    warnings: tuple[str, ...] = ()
    encoding: str = ""  # the source's character encoding; empty for a PDF
    refresh_url: str = ""  # the target of an immediate <meta http-equiv=refresh>
    total_pages: int = 0
    needs_script: bool = False  # a browser may show more: a shell, a bot check or a partial page
    via: str = ""  # the site reader that supplied it
    next_page: str = ""  # the URL of the next page of a paged article, thread or list
    is_cut: bool = False  # the body shows its own cut, so it is not cached. Not stored

    @property
    def whole(self) -> Text:
        """All its visible text."""
        return self.full or self.main

    def with_warnings(self, *warnings: str) -> "Document":
        return replace(self, warnings=(*self.warnings, *warnings))


@dataclass(frozen=True, slots=True)
class PdfPage:
    number: int  # from 1
    text: str  # without the "[Page N]" line
    links: tuple[Link, ...] = ()
    problem: str = ""  # why the text is missing or partial
    is_rough: bool = False  # a skim whose words may not be its page's: never show or count it


class Picture(NamedTuple):
    """An image that is ready to send to a model."""

    mime_type: str
    width: int
    height: int
    data: bytes


# How the `Document.warnings` start that hold only for the main view. Stores hold these words.
LEFT_OUT_WARNING = "Text that may be content was left out. view: full has all of the page's text."
THIN_WARNING = "The main part of the page is very short. view: full has all of its text."
MAIN_VIEW_WARNINGS = (LEFT_OUT_WARNING, THIN_WARNING)
# How the warnings start that name a workbook's hidden parts. Stores hold these words.
HIDDEN_ROWS_WARNING = 'Hidden rows are only in view "full":'
HIDDEN_SHEETS_WARNING = "Hidden sheets are left out:"

# Values of `PdfPage.problem` that the tools act on. Stores hold these words.
DAMAGED_PAGE = "it is damaged or too large to read"
GARBLED_PAGE = "its fonts don't say which characters they draw"
IMAGES_ONLY_PAGE = "it holds only images, with no text layer"
MOSTLY_IMAGES_PAGE = "it is nearly all images, and any text in them can't be read"
UNMAPPED_GLYPHS = "some of its glyphs have no known character"  # only of a skim
UNSEEN_TEXT = "text that a viewer doesn't show was left out"
OCR_PAGE = "its text was read by OCR, which may misread figures and words"
NO_OCR_TEXT_PAGE = "it is nearly all images, in which OCR found no text that it could read"
OCR_FAILED_PAGE = "OCR failed on it. Check the language data that `doctor` names"
PAGES_FOR_OCR = (IMAGES_ONLY_PAGE, MOSTLY_IMAGES_PAGE, GARBLED_PAGE)
# A reply has the picture of such a page.
SCANNED_PAGES = (IMAGES_ONLY_PAGE, MOSTLY_IMAGES_PAGE, OCR_PAGE, NO_OCR_TEXT_PAGE, OCR_FAILED_PAGE)
