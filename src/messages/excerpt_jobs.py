"""Work on a stored text that is too long, or too open to abuse, for the event loop."""

from dataclasses import dataclass, field
from typing import NamedTuple

from odysseus_web_mcp.messages.documents import Heading, Kind, Link, PdfPage, Text
from odysseus_web_mcp.messages.requests import Job, Reply


@dataclass(frozen=True, slots=True)
class OnText(Job[Reply]):
    text: str = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.text)


@dataclass(frozen=True, slots=True)
class LookOutside(OnText[bool]):
    """Whether a question needs all of `text`, and not only its main part."""

    main: str = field(repr=False)
    question: str


@dataclass(frozen=True, slots=True)
class Locate(OnText[tuple[int, int] | None]):
    """The span of some lines (`L10-L20`), or of a JSON value (`/a/0/b`)."""

    fragment: str


@dataclass(frozen=True, slots=True)
class OutlineJson(OnText[str]):
    pointer: str


@dataclass(frozen=True, slots=True)
class Copy:
    """One side of a comparison: the text that is shown, and what lies behind it."""

    kind: Kind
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
    """The diff from one copy to the other."""

    earlier: Copy
    later: Copy

    @property
    def size(self) -> int:
        return self.earlier.size + self.later.size


@dataclass(frozen=True, slots=True)
class OnBody(Job[Reply]):
    body: bytes = field(repr=False)
    encoding: str

    @property
    def size(self) -> int:
        return len(self.body)


@dataclass(frozen=True, slots=True)
class Decode(OnBody[str]):
    pass


@dataclass(frozen=True, slots=True)
class FindSectionEnd(Job[int]):
    text: Text = field(repr=False)
    start: int

    @property
    def size(self) -> int:
        return len(self.text.content) + 100 * len(self.text.anchors)


@dataclass(frozen=True, slots=True)
class ListHeadings(Job[str]):
    """The outline of `headings`, and of those in the text of `pages`."""

    headings: tuple[Heading, ...] = field(repr=False)
    end: int  # where the last section ends
    unit: str
    pages: tuple[PdfPage, ...] = field(default=(), repr=False)

    @property
    def size(self) -> int:
        return 100 * len(self.headings) + sum(len(page.text) for page in self.pages)


@dataclass(frozen=True, slots=True)
class OnPages(Job[Reply]):
    pages: tuple[PdfPage, ...] = field(repr=False)
    term: str

    @property
    def size(self) -> int:
        return sum(len(page.text) + 100 for page in self.pages)


@dataclass(frozen=True, slots=True)
class ChoosePages(OnPages[list[int]]):
    """The numbers of the pages that best answer a question: at least so many, and so long."""

    count: int
    chars: int


class PagesWithPhrase(NamedTuple):
    """The numbers of the pages that may hold a phrase, once they are laid out."""

    plain: list[int]  # their plain text has it
    likely: list[int]  # it has its words, next to each other or at the ends of lines
    unlikely: list[int]  # it has its words somewhere


@dataclass(frozen=True, slots=True)
class LookForPhrase(OnPages[PagesWithPhrase]):
    pass


@dataclass(frozen=True, slots=True)
class OnLinks(Job[Reply]):
    text: Text = field(repr=False)
    links: tuple[Link, ...] = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.text.content) + 100 * len(self.links)


@dataclass(frozen=True, slots=True)
class InlineLinks(OnLinks[Text]):
    pass


@dataclass(frozen=True, slots=True)
class RankLinks(OnLinks[list[int]]):
    """The indexes of the links that match, best first."""

    term: str
    is_phrase: bool = False


@dataclass(frozen=True, slots=True)
class ListLinks(OnLinks[tuple[str, int]]):
    """The `links` view, and where the best matches for `question` end in it."""

    question: str
