"""What a PDF library must offer. Its strings come as they are: `pdf` tidies them."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class RawPage(NamedTuple):
    text: str
    links: tuple[tuple[str, str], ...] = ()  # target and text
    fields: tuple[tuple[str, str], ...] = ()  # a form's names and values
    has_images: bool = False  # need only be known where there is no text


class Bookmark(NamedTuple):
    level: int  # from 1
    title: str
    page: int  # from 1


class PdfFile(Protocol):
    page_count: int

    def metadata(self, key: str) -> str:
        """An entry of the information dictionary, such as "Title"."""

    def bookmarks(self) -> Iterator[Bookmark]: ...

    def page(self, number: int) -> RawPage: ...


class LockedError(Exception):
    """The file needs a password."""
