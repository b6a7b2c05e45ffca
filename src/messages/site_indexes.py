"""What `view: site` asks of a worker, and what it gets back."""

from dataclasses import dataclass, field

from odysseus_web_mcp.messages.archives import ARCHIVE_JOB_SIZE
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.messages.requests import Job

_PACKED = (b"\x1f\x8b", b"# Sphinx inventory")  # a few KB of these may unpack to the limit


@dataclass(frozen=True, slots=True)
class SitePage:
    """The page that names the site, its version and its language."""

    url: str
    source: bytes = field(default=b"", repr=False)  # empty unless it is HTML
    encoding: str = ""
    links: tuple[Link, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class SiteAnswer:
    via: str = ""  # the kind of index. Empty if the file is none, or has no page of this site
    best: tuple[Link, ...] = ()
    parts: tuple[str, ...] = ()  # further files that it leads to, the likeliest first
    is_stopgap: bool = False  # only links, or an index of another part of the site: look on


@dataclass(frozen=True, slots=True)
class LocateIndexes(Job[list[str]]):
    """The URLs at which the site's index may be, the likeliest first."""

    page: SitePage

    @property
    def size(self) -> int:
        return len(self.page.source) + 100 * len(self.page.links)


@dataclass(frozen=True, slots=True)
class SearchIndex(Job[SiteAnswer]):
    """Ranks the pages that the files list, each given with its URL. With none, the page's links."""

    page: SitePage
    question: str
    files: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)

    @property
    def size(self) -> int:
        sizes = (
            max(10 * len(body), ARCHIVE_JOB_SIZE) if body.startswith(_PACKED) else len(body)
            for _, body in self.files
        )
        return len(self.page.source) + 100 * len(self.page.links) + sum(sizes)
