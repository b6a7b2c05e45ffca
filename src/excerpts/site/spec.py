"""What every kind of index is read into."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_INDEX_BYTES, MB


class Entry(NamedTuple):
    """A page, or a place in one. A page's first entry gives it its title."""

    url: str  # may be relative to the index's root
    title: str
    text: str = ""
    is_name: bool = False  # the title is an identifier that is defined here


class File(NamedTuple):
    url: str
    body: bytes
    page_html: str  # of the page that was given

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", errors="replace")


@dataclass(frozen=True, slots=True)
class IndexKind:
    name: str  # the reply's `via`
    read: Callable[[File], list[Entry]]  # finds nothing in a file of another kind
    named_by: Callable[[str], list[str]]  # where a page's HTML says that it is
    root: str = "."  # what its entries are relative to, from the file
    mixes_versions: bool = False  # the others are built for one version of a site


def inflate(packed: bytes) -> bytes:
    """Unpacks gzip or zlib."""
    body = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, MAX_INDEX_BYTES + 1)
    if len(body) > MAX_INDEX_BYTES:
        raise Failure(Code.TOO_LARGE, f"It unpacks to over {MAX_INDEX_BYTES // MB} MB.")
    return body
