"""What can be asked of the actors. A request's last type parameter is the type of its reply.

Only the caller runs a timer. A `deadline` (on Trio's clock) is data: an actor uses it to
decide whether a wait is worth starting.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Generic, TypeVar

from odysseus_web_mcp.messages.documents import Document, PdfPage, Picture
from odysseus_web_mcp.messages.evidence import (
    CacheEntry,
    Evidence,
    Hop,
    Inventory,
    Kept,
    Validators,
)
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.search import Answer, ProviderConfig, ProviderReply, Query

Reply = TypeVar("Reply", covariant=True)
Family = TypeVar("Family")


class Request(Generic[Reply]):
    """A message to an actor, whose reply has the type `Reply`."""

    __slots__ = ()


class RequestOf(Request[Reply], Generic[Family, Reply]):
    """A request that only a `Mailbox[Family]` takes. mypy refuses it anywhere else."""

    __slots__ = ()


# ProviderActor


@dataclass(frozen=True, slots=True)
class Search(RequestOf["Search", Answer]):
    query: Query
    deadline: float
    last_resort: bool = False  # nobody else answered, so a merely slow provider should try


# FetchActor


class RenderMode(StrEnum):
    AUTO = "auto"
    NEVER = "never"
    ALWAYS = "always"


@dataclass(frozen=True, slots=True)
class Fetched:
    kept: Kept
    cache: str = ""  # "miss", "hit" or "revalidated"; empty when read by id
    warnings: tuple[str, ...] = ()
    reader_warnings: tuple[str, ...] = ()  # of a failed site reader: true of a rendered page too


@dataclass(frozen=True, slots=True)
class Fetch(RequestOf["Fetch", Fetched]):
    """Gets a URL from the cache or the network, and stores it as evidence."""

    url: str
    deadline: float
    render: RenderMode = RenderMode.AUTO
    fresh: bool = False


@dataclass(frozen=True, slots=True)
class FetchIndex(Fetch):
    """Gets a file that may be a site's index. Its bytes are stored, and not read."""

    max_redirects: int = 0


# RenderActor


@dataclass(frozen=True, slots=True)
class Rendered:
    final_url: str
    status: int
    html: bytes = field(repr=False)  # the settled DOM, as UTF-8
    redirects: tuple[Hop, ...] = ()
    warnings: tuple[str, ...] = ()
    lifetime_s: float = math.inf  # the shortest that the page, its redirects or its data state
    finished: bool = True  # if not, another try may well show more


@dataclass(frozen=True, slots=True)
class Render(RequestOf["Render", Rendered]):
    """Opens a URL in the browser. Fails as `unsupported_content` if it is not an HTML page."""

    url: str
    deadline: float


# ExtractActor: work on untrusted bytes, or long work, for a process that can be killed


@dataclass(frozen=True, slots=True)
class Job(RequestOf["Job[object]", Reply]):
    """Work for a parser process. `size` is that of its input, and sets its memory limit."""

    deadline: float

    @property
    def size(self) -> int:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class ReadDocument(Job[Document]):
    body: bytes = field(repr=False)
    content_type: str
    url: str
    nosniff: bool = False  # the site vouches for its Content-Type
    refresh: str = ""  # the Refresh header

    @property
    def size(self) -> int:
        if self.body.startswith(b"\x28\xb5\x2f\xfd"):  # zstd's window alone may take 128 MB
            return max(len(self.body), 2 * MB)
        # A ZIP, such as a workbook, needs memory for what it unpacks to.
        return len(self.body) * (10 if self.body.startswith(b"PK") else 1)


@dataclass(frozen=True, slots=True)
class ReadPdfPages(Job[list[PdfPage]]):
    """Reads these pages in order. It may stop early, but returns at least one."""

    body: bytes = field(repr=False)
    numbers: tuple[int, ...]
    enough_chars: int | None = None
    skim: bool = False  # only their plain text, to choose the pages that are worth laying out
    ocr_data: Path | None = None  # Tesseract's languages, for the pages that have no text
    is_long_work: bool = False  # one of many such jobs, which are worth a worker each
    glance: bool = False  # with `skim`: unchecked text, which costs a quarter as much

    @property
    def size(self) -> int:
        return len(self.body)


@dataclass(frozen=True, slots=True)
class DrawPicture(Job[Picture]):
    """A page of a PDF, or with page 0 an image file."""

    body: bytes = field(repr=False)
    page: int

    @property
    def size(self) -> int:
        """It sets the worker's memory cap, and a small file can hold many pixels."""
        return max(len(self.body), 4_000_000)


@dataclass(frozen=True, slots=True)
class ReadProviderReply(Job[Answer]):
    query: Query
    config: ProviderConfig
    now: float
    variant: str
    reply: ProviderReply = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.reply.body)


# EvidenceStoreActor


class StoreRequest(RequestOf["StoreRequest[object]", Reply]):
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Keep(StoreRequest[Kept]):
    evidence: Evidence
    body: bytes = field(repr=False)
    cache_key: str = ""
    validators: Validators | None = None  # None drops whatever `cache_key` pointed to


@dataclass(frozen=True, slots=True)
class Load(StoreRequest[Kept]):
    evidence_id: str


@dataclass(frozen=True, slots=True)
class LoadBody(StoreRequest[bytes]):
    evidence_id: str


@dataclass(frozen=True, slots=True)
class LookUp(StoreRequest[CacheEntry | None]):
    """Finds a cache entry, however old it is."""

    cache_key: str


@dataclass(frozen=True, slots=True)
class Confirm(StoreRequest[None]):
    """The origin says that the cached copy is still current, or with None that it is not."""

    cache_key: str
    validators: Validators | None


@dataclass(frozen=True, slots=True)
class MergePdfPages(StoreRequest[Mapping[int, PdfPage]]):
    """Adds pages, and returns those known from `first` to `last`. None is ever replaced."""

    evidence_id: str
    pages: tuple[PdfPage, ...] = ()
    first: int = 1
    last: int = 2**31


@dataclass(frozen=True, slots=True)
class MeasurePdf(StoreRequest[int | None]):
    """The characters in all pages' texts, or None while a page is unread."""

    evidence_id: str
    total_pages: int


@dataclass(frozen=True, slots=True)
class TakeInventory(StoreRequest[Inventory]):
    limit: int


@dataclass(frozen=True, slots=True)
class Prune(StoreRequest[int]):
    """Removes what is past the size cap, or unused for this long. Replies with the count."""

    unused_for_s: float | None
