"""What the store keeps of a page or a search."""

from dataclasses import dataclass
from typing import NamedTuple

from .documents import Document


class Hop(NamedTuple):
    url: str
    status: int


@dataclass(frozen=True, slots=True)
class Evidence:
    """A search is kept as a JSON document with no URL, so that it reads like any page."""

    document: Document
    url: str = ""
    final_url: str = ""
    http_status: int = 0
    redirects: tuple[Hop, ...] = ()
    rendered: bool = False


@dataclass(frozen=True, slots=True)
class Kept:
    id: str
    evidence: Evidence
    fetched_at: float  # when these bytes last arrived
    problem: str = ""  # why it is in memory only; such an id is not handed out


@dataclass(frozen=True, slots=True)
class Validators:
    etag: str = ""
    last_modified: str = ""
    always_revalidate: bool = False


@dataclass(frozen=True, slots=True)
class CacheEntry:
    kept: Kept
    validators: Validators
    age_s: float
