"""What the store keeps of a page or a search."""

import hashlib
import math
from dataclasses import dataclass
from typing import NamedTuple

from odysseus_web_mcp.messages.documents import Document

# Raise it when the same bytes would read differently, so that cached pages are read anew.
READER_VERSION = 6
REDIRECT_STATUSES = (301, 302, 303, 307, 308)


class Hop(NamedTuple):
    url: str
    status: int


@dataclass(frozen=True, slots=True)
class Evidence:
    """A document and how it was fetched. A search is kept as a JSON document with no URL."""

    document: Document
    url: str = ""
    final_url: str = ""
    http_status: int = 0
    redirects: tuple[Hop, ...] = ()
    rendered: bool = False


@dataclass(frozen=True, slots=True)
class Kept:
    """Evidence that has been stored, with its id."""

    id: str
    evidence: Evidence
    fetched_at: float  # when these bytes last arrived
    problem: str = ""  # why it is in memory only; such an id is not handed out


@dataclass(frozen=True, slots=True)
class Validators:
    """When to ask a site whether a cached page has changed, and with which headers."""

    etag: str = ""
    last_modified: str = ""
    lifetime_s: float = math.inf  # as the site states it
    ends_on_a_date: bool = False  # so a 304 alone doesn't renew it


@dataclass(frozen=True, slots=True)
class CacheEntry:
    kept: Kept
    validators: Validators
    age_s: float


class Listing(NamedTuple):
    """One line in the list of stored evidence."""

    id: str
    url: str
    title: str
    size: int  # compressed
    fetched_at: float


@dataclass(frozen=True, slots=True)
class Inventory:
    newest: tuple[Listing, ...]
    items: int
    size: int
    problem: str = ""  # why nothing can be added


def cache_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
