"""What goes into `excerpts.read`, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Literal, NamedTuple

from odysseus_web_mcp.messages.documents import Document, Heading, Link, Text
from odysseus_web_mcp.messages.failures import Code, Failure

# A `focus` cursor starts with this letter, and counts passages in the ranking's order. Take the
# next letter when a release changes that order, so that older cursors start again.
RANKING_VERSION = "d"


class View(StrEnum):
    MAIN = "main"
    FULL = "full"
    LINKED = "linked"
    OUTLINE = "outline"
    SKIM = "skim"
    SITE = "site"
    LINKS = "links"
    RAW = "raw"
    IMAGE = "image"


class Form(Enum):
    """Which marks in a text mean something. It follows from the document's kind and the view."""

    MARKDOWN = auto()
    PAGED = auto()  # Markdown under [Page N] lines
    PLAIN = auto()  # a file as it was written, where "#" starts no heading


@dataclass(frozen=True, slots=True)
class Stored:
    """A document, as `read` takes it. A PDF's main text is the pages that the call needs."""

    document: Document
    body: bytes = field(default=b"", repr=False)  # only for the views that are made from it
    is_diff: bool = False  # the main text is a comparison of two copies, in the reading's view
    bookmarks: tuple[Heading, ...] = field(default=(), repr=False)  # of a PDF, for a skim
    url: str = ""  # its ending says whether a text is meant as a table


@dataclass(frozen=True, slots=True)
class Reading:
    """Which part of a stored document to show. A cursor holds the fields down to `checksum`."""

    view: View = View.MAIN
    pages: str = ""
    focus: str = ""
    find: str = ""
    resume: str = ""
    stop: int = 0  # a window goes no further than this offset, such as a section's end
    since: str = ""  # the evidence id to compare with
    links_by: str = ""  # the question that the `links` view is sorted by
    pointer: str = ""  # the JSON value that the `outline` view is of, or an archive's folder
    sql: str = ""  # a query, whose result is the text
    with_ocr: bool = False  # a PDF's scanned pages have the text that OCR read
    checksum: str = ""  # of the text that `resume` counts in, if that is not stored
    fragment: str = ""  # of the URL, as typed. A cursor holds it too if it `needs_room`
    is_route: bool = False  # the fragment is an app's route (#/inbox), and need name no place
    passages: int = 0  # `focus` gives so many passages that each stand alone, for grounding

    @property
    def is_search(self) -> bool:
        return bool(self.focus or self.find)

    @property
    def needs_room(self) -> bool:
        """Whether the worker picks what to show, for which it must know the reply's size."""
        return self.is_search or self.view is View.SKIM


@dataclass(frozen=True, slots=True)
class Budget:
    chars: int
    json_bytes: int | None = None  # as UTF-8 inside a JSON string, escapes counted, quotes not
    link_bytes: int = 0  # so many of `json_bytes` may go to the reply's `links`


@dataclass(frozen=True, slots=True)
class Excerpt:
    content: str
    spans: tuple[tuple[int, int], ...]  # the stretches of the source text that it shows
    resume: str = ""  # short ASCII, for the cursor: where to go on. Empty at the end
    matches: int | None = None  # of a phrase, in the whole text
    passages: tuple[str, ...] = ()
    is_entry: bool = False  # it is the section or definition that the question names


class MemberStart(NamedTuple):
    """Where a member is in a text that joins several."""

    title: int
    first_line: int
    path: str


@dataclass(frozen=True, slots=True)
class Places:
    """How to name a place in a text, as a fragment that can be put on its URL."""

    by: Literal["section", "line", "pointer"]
    sections: tuple[Heading, ...] = ()  # the headings, or a PDF's pages, by offset
    main: str = field(default="", repr=False)  # the main part, if the text has more than that
    anchors: Mapping[str, int] = field(default_factory=dict, repr=False)  # to cite a definition
    members: tuple[MemberStart, ...] = field(default=(), repr=False)
    cues: tuple[tuple[int, str], ...] = field(default=(), repr=False)  # offset and name
    may_be_yaml: bool = False  # if it is, a line is named with its pointer


@dataclass(frozen=True, slots=True)
class TableFacts:
    name: str
    alias: str  # a sheet's own name, if it has one
    summary: str  # its size and columns, for the outline and for errors
    doubts: tuple[tuple[str, str], ...]  # a column, or "" for all, and the warning for its use
    sum_doubts: tuple[tuple[str, str], ...]  # a column, and the warning for adding it up


@dataclass(frozen=True, slots=True)
class Database:
    """A document's tables, as a SQLite file."""

    data: bytes = field(repr=False)
    tables: tuple[TableFacts, ...]


@dataclass(slots=True)
class Shown:
    """One view of a document, and what a search found in it. Each step of `read` adds to it."""

    reading: Reading  # as it was carried out, so a cursor goes on from it
    text: Text = field(default_factory=Text, repr=False)
    links: Sequence[Link] = field(default=(), repr=False)  # those that `text` points to
    form: Form = Form.MARKDOWN
    is_stored: bool = False  # the caller has this text already, so a worker doesn't send it
    excerpt: Excerpt | None = None  # None if the reply is a plain window of `text`
    matching_links: list[int] | None = None  # indexes, best first. None without a search
    warnings: list[str] = field(default_factory=list)
    database: Database | None = field(default=None, repr=False)  # what `sql` is to run on
    rows: int | None = None  # in the whole result of `sql`


def nothing_in_part(fragment: str) -> str:
    return f"Nothing matched in #{fragment[:80]}, so the whole document was searched."


def damaged_cursor() -> Failure:
    message = "`cursor` is damaged. Pass a reply's `next_cursor` unchanged, or fetch again."
    return Failure(Code.INVALID_ARGUMENT, message)
