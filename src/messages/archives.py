"""Opening one member of an archive."""

from dataclasses import dataclass, field

from odysseus_web_mcp.messages.documents import Document
from odysseus_web_mcp.messages.requests import Job

# As a job's size, which sets its memory cap: a small archive can hold large members.
ARCHIVE_JOB_SIZE = 5_000_000


@dataclass(frozen=True, slots=True)
class Opened:
    path: str  # of a member, or with no `document` of a folder. Empty if there is neither
    document: Document | None = None
    body: bytes = field(default=b"", repr=False)
    fragment: str = ""  # what followed the path: a place in the member
    steady_path: str = ""  # by which another version of the archive has the same member
    nearest: tuple[str, ...] = ()  # the paths that may have been meant


@dataclass(frozen=True, slots=True)
class OpenMember(Job[Opened]):
    body: bytes = field(repr=False)
    url: str  # the archive's
    fragment: str = ""  # as typed
    steady_path: str = ""  # in place of `fragment`

    @property
    def size(self) -> int:
        return max(len(self.body), ARCHIVE_JOB_SIZE)
