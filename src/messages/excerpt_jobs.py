"""Work on a stored text that is too long, or too open to abuse, for the event loop."""

from dataclasses import dataclass, field

from odysseus_web_mcp.messages.archives import ARCHIVE_JOB_SIZE
from odysseus_web_mcp.messages.documents import Kind, PdfPage
from odysseus_web_mcp.messages.excerpts import Budget, Database, Reading, Shown, Stored
from odysseus_web_mcp.messages.requests import Job


@dataclass(frozen=True, slots=True)
class Read(Job[Shown]):
    """Any view of a stored document, and any search of it."""

    stored: Stored = field(repr=False)
    reading: Reading
    budget: Budget = field(default=Budget(0))  # only a search uses it
    evidence_id: str = ""  # only `sql` uses it, to find a database that is already built

    @property
    def text(self) -> str:
        return self.stored.document.whole.content

    @property
    def size(self) -> int:
        document = self.stored.document
        if document.kind is Kind.ARCHIVE and self.stored.body:
            return max(len(self.stored.body), ARCHIVE_JOB_SIZE)
        parts = len(document.links) + len(document.main.headings) + len(document.main.anchors)
        return len(self.text) + len(self.stored.body) + 100 * parts


@dataclass(frozen=True, slots=True)
class RunQuery(Job[Shown]):
    """Runs the reading's `sql`. A `Read` with `sql` only builds the database for this."""

    database: Database
    reading: Reading

    @property
    def size(self) -> int:
        return len(self.database.data)


@dataclass(frozen=True, slots=True)
class ChoosePages(Job[list[int]]):
    """Of a long PDF's skimmed pages, those to lay out for a search, the likeliest first."""

    pages: tuple[PdfPage, ...] = field(repr=False)
    reading: Reading
    count: int = 0  # `focus` wants at least so many pages, and so many characters
    chars: int = 0
    trusts_skims: bool = False  # `find` leaves out the pages whose skim settles their count

    @property
    def size(self) -> int:
        return sum(len(page.text) + 100 for page in self.pages)


@dataclass(frozen=True, slots=True)
class Compare(Job[Shown]):
    """The diff from one reading to the other. It also opens their bodies, for the pictures."""

    earlier: Read
    later: Read

    @property
    def size(self) -> int:
        return self.earlier.size + self.later.size
