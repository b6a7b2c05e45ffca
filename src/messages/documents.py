"""What reading a page yields. Offsets count characters of the text that they stand beside."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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


class Quality(StrEnum):
    GOOD = "good"
    THIN = "thin"
    EMPTY = "empty"
    NEEDS_RENDER = "needs_render"
    BLOCKED = "blocked"


class Link(NamedTuple):
    url: str  # absolute, http(s)
    text: str


class Heading(NamedTuple):
    level: int
    text: str
    fragment: str  # without "#"; unique in its document. In a PDF: "page=N"
    offset: int  # where its line starts. In a PDF: the page number


@dataclass(frozen=True, slots=True)
class Text:
    """One view of a document, with the places in it."""

    content: str = ""
    headings: tuple[Heading, ...] = ()
    anchors: Mapping[str, int] = field(default_factory=dict)  # each fragment, headings' too
    link_spots: tuple[tuple[int, int], ...] = ()  # (offset, index in Document.links), in order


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
    encoding: str = ""  # what decoded the source; empty for a PDF
    refresh_url: str = ""  # where a prompt <meta http-equiv=refresh> leads
    total_pages: int = 0


@dataclass(frozen=True, slots=True)
class PdfPage:
    number: int  # from 1
    text: str  # without the "[Page N]" line
    links: tuple[Link, ...] = ()
    problem: str = ""  # why the text is missing or partial


DAMAGED_PAGE = "it is damaged or too large to read"  # a PdfPage.problem; stores hold these words
