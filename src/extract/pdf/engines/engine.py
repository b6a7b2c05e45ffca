"""What the PDF libraries give. Their strings come uncleaned: `reader` cleans them."""

from typing import NamedTuple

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
    printed: str = ""  # the number that the page shows
    heads: tuple[str, ...] = ()  # running heads and feet that start here; `text` has none
    is_rough: bool = False  # as in PdfPage


class NoPagesError(Exception):
    """The file is sound, but empty."""


class LockedError(Exception):
    """The file needs a password."""
