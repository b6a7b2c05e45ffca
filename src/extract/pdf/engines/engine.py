"""What a PDF library must offer. Its strings come uncleaned: `reader` cleans them."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

SCANT_TEXT = 40  # characters: no more than a page number or a scanner's stamp

Table = list[list[str]]  # the text of each cell, by row


class RawPage(NamedTuple):
    text: str
    links: tuple[tuple[str, str], ...] = ()  # target and text
    fields: tuple[tuple[str, str], ...] = ()  # a form's names and values
    image_share: float = 0.0  # of the page's area; needed only on pages with little text
    notes: tuple[str, ...] = ()  # text typed on the page, and comments
    is_markdown: bool = False  # if so, `text` is clean already
    problem: str = ""
    tables: tuple[Table, ...] = ()  # that `text` holds as plain lines


class Bookmark(NamedTuple):
    level: int  # from 1
    title: str
    page: int  # from 1


class PdfFile(Protocol):
    page_count: int
    is_dynamic_form: bool

    def metadata(self, key: str) -> str:
        """An entry of the information dictionary, such as "Title"."""

    def bookmarks(self) -> Iterator[Bookmark]: ...

    def page(self, number: int) -> RawPage: ...

    def skim(self, number: int) -> RawPage:
        """The page without its layout."""

    def __hash__(self) -> int: ...


class LockedError(Exception):
    """The file needs a password."""
