"""Work on a stored text that is too long, or too open to abuse, for the event loop."""

from dataclasses import dataclass, field

from odysseus_web_mcp.messages.documents import Kind, Link, PdfPage
from odysseus_web_mcp.messages.excerpts import Budget, Form, Reading, Shown, Stored
from odysseus_web_mcp.messages.requests import Job


@dataclass(frozen=True, slots=True)
class Read(Job[Shown]):
    """Any view of a stored document, and any search of it."""

    stored: Stored = field(repr=False)
    reading: Reading
    budget: Budget

    @property
    def text(self) -> str:
        document = self.stored.document
        return (document.full or document.main).content

    @property
    def size(self) -> int:
        document = self.stored.document
        parts = len(document.links) + len(document.main.headings) + len(document.main.anchors)
        return len(self.text) + len(self.stored.body) + 100 * parts


@dataclass(frozen=True, slots=True)
class ChoosePages(Job[list[int]]):
    """Of a long PDF's skimmed pages, those to lay out for a search, the likeliest first."""

    pages: tuple[PdfPage, ...] = field(repr=False)
    reading: Reading
    count: int = 0  # `focus` wants at least so many pages, and so many characters
    chars: int = 0

    @property
    def size(self) -> int:
        return sum(len(page.text) + 100 for page in self.pages)


@dataclass(frozen=True, slots=True)
class Copy:
    """One side of a comparison: the text that is shown, and what lies behind it."""

    kind: Kind
    form: Form
    text: str = field(repr=False)
    has_inline_links: bool = False  # that a reader wrote, and that are not a file's own text
    links: tuple[Link, ...] = field(default=(), repr=False)  # those of the text, in its order
    whole_text: str = field(default="", repr=False)  # of a feed
    body: bytes = field(default=b"", repr=False)  # of a file that may hold pictures or data
    encoding: str = ""
    pages: tuple[int, ...] = field(default=(), repr=False)

    @property
    def size(self) -> int:
        return len(self.text) + len(self.whole_text) + len(self.body) + 100 * len(self.links)


@dataclass(frozen=True, slots=True)
class Compare(Job[str]):
    """The diff from one copy to the other. It opens their files, for the pictures in them."""

    earlier: Copy
    later: Copy

    @property
    def size(self) -> int:
        return self.earlier.size + self.later.size
