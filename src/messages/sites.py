"""What passes between a site reader, which runs in a worker, and the actor that fetches for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from odysseus_web_mcp.messages.documents import Document
from odysseus_web_mcp.messages.requests import Job

MAX_SITE_REQUESTS = 12  # for one page


@dataclass(frozen=True, slots=True)
class ApiReply:
    """The reply to one request, or with `problem` set, why there is none."""

    url: str = ""  # after redirects
    status: int = 0
    link: str = ""  # the Link header
    body: bytes = field(default=b"", repr=False)
    problem: str = ""


class Pause(NamedTuple):
    """An API's request to be left alone."""

    seconds: float
    whole_api: bool = True  # otherwise only the method that was called


@dataclass(frozen=True, slots=True)
class SiteStep:
    """What a reader made of the replies so far: more requests, a document, or a problem."""

    wanted: tuple[str, ...] = ()  # paths on its API, or whole URLs
    document: Document | None = None
    source: bytes = field(default=b"", repr=False)  # for the `raw` view
    problem: str = ""
    not_found: bool = False  # the problem is that the API has no such item
    pauses: Mapping[str, Pause] = field(default_factory=dict)  # by request


@dataclass(frozen=True, slots=True)
class ReadSite(Job[SiteStep]):
    """Runs the reader of the page at `url` on the replies so far."""

    url: str
    replies: Mapping[str, ApiReply]  # by request
    newest: tuple[str, ...] = ()  # the requests answered since the last run
    stop: str = ""  # why no more will be sent
    post: str = ""  # the fragment of a post that must not be left out

    @property
    def size(self) -> int:
        return sum(len(reply.body) for reply in self.replies.values())
